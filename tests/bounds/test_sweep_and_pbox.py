import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pytest import approx
from scipy import special
from scipy.stats import qmc

import oddsbox as ob

MAMMOGRAPHY = ob.Table(54, 68, 14, 51)
BOX = ob.Kumaraswamy((0.5, 2), (0.5, 2))


def test_a_sweep_holds_vertices_extremal_priors_and_interior_points():
    rows = ob.analyze(ob.Table(3, 2, 1, 3), ob.Dirichlet(3)).sweep(interior=50)
    assert rows["kind"].value_counts().to_dict() == {"interior": 50, "vertex": 4, "extremal": 2}
    shapes = [3, 2, 1, 3] + 3 * rows[["t00", "t01", "t10", "t11"]].to_numpy()
    assert shapes.sum(axis=1) == approx(12)
    assert rows["expected_log_or"].to_numpy() == approx(special.digamma(shapes) @ [1, -1, -1, 1])
    by_kind = rows.groupby("kind")["expected_log_or"].max()
    assert (by_kind["extremal"], by_kind["vertex"]) == approx((2.93217, 2.78333), abs=5e-6)


def test_a_sweep_is_the_same_on_two_workers():
    result = ob.analyze(MAMMOGRAPHY, BOX)
    alone = result.sweep(interior=2100, n_jobs=1)
    with parallel_config("loky", n_jobs=2):
        pd.testing.assert_frame_equal(result.sweep(interior=2100), alone, check_exact=True)


def test_a_vertex_with_no_single_limit_is_missing_and_says_why():
    rows = ob.analyze(ob.Table(0, 15, 0, 15)).sweep(interior=4)
    unsettled = rows[(rows["t00"] == 0) & (rows["t10"] == 0)]
    assert unsettled["expected_log_or"].tolist() == [pd.NA] * 2
    assert unsettled["note"].str.contains("No single limit").all()
    assert rows.drop(unsettled.index).notna().all(axis=None)


@pytest.mark.parametrize("measure", ["or", "rr", "rd"])
def test_the_p_box_is_the_bound_at_every_point(measure):
    result = ob.analyze(ob.Table(4, 3, 2, 5), ob.Dirichlet(4), measure)
    box = result.pbox()
    frame = box.to_frame(box.values(7))
    for row in frame.itertuples():
        assert (row.lower_cdf, row.upper_cdf) == approx(
            (result.cdf(row.value).lower, result.cdf(row.value).upper), abs=1e-9
        )
    p = np.array([0.01, 0.4, 0.9])
    assert box.upper_cdf(box.lower_quantile(p)) == approx(p, abs=1e-9)
    assert box.lower_cdf(box.upper_quantile(p)) == approx(p, abs=1e-9)


def test_quantile_arrays_never_decrease():
    lower, upper = ob.analyze(ob.Table(4, 3, 2, 5), ob.Dirichlet(4), "rd").pbox().quantiles()
    assert len(lower) == 200
    assert (np.diff([lower, upper]) >= 0).all()
    assert (lower < upper).all()


def test_interior_points_are_haltons():
    frame = ob.analyze([[5, 6], [3, 9]], ob.Beta.from_mean((0.1, 0.9), 2)).sweep(40)
    means = frame[frame["kind"] == "interior"].filter(regex=r"^mean_\d").to_numpy()
    assert means == pytest.approx(0.1 + 0.8 * qmc.Halton(4, scramble=False).random(41)[1:, ::2])
