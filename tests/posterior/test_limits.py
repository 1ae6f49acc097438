import itertools
import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import oddsbox as ob

INF = math.inf
MEASURES = ["or", "log_or", "rr", "log_rr", "rd"]


def ends(bounds):
    return bounds.lower, bounds.upper


def test_a_zero_cell_gives_an_infinite_odds_ratio_and_a_finite_difference():
    ecmo = ob.Table(9, 0, 6, 4)
    median = ob.analyze(ecmo).quantile(0.5)
    assert median.upper == INF
    assert "limit" in str(median.upper_prior)
    assert ob.analyze(ecmo, median.upper_prior).quantile(0.5).upper == INF
    assert ends(ob.analyze(ecmo, ob.Beta.from_mean((0, 1), 2), "rd").mean()) == approx((9 / 11 - 8 / 12, 0.5))


def test_walleys_lower_probability_for_ecmo():
    result = ob.analyze(ob.Table(9, 0, 6, 4), ob.Beta.from_mean((0, 1), 2), "rd")
    assert result.probability(0).lower == approx(0.815, abs=5e-4)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("priors", [ob.Dirichlet(2), ob.Beta.from_mean((0, 1), 2)])
def test_the_empty_table_is_vacuous(priors, measure):
    result = ob.analyze(ob.Table(0, 0, 0, 0), priors, measure)
    assert ends(result.quantile(0.3)) == result.measure.support
    assert ends(result.cdf(0.5)) == ends(result.cdf(result.measure.null)) == (0, 1)


def test_every_member_can_have_an_infinite_mean_although_the_ratio_can_vanish():
    table = ob.Table(0, 15, 0, 15)
    assert ends(ob.analyze(table, ob.Dirichlet(1)).mean()) == (INF, INF)
    assert ends(ob.analyze(table, ob.Dirichlet(2)).mean()) == (0, INF)
    assert ob.analyze(table, ob.Dirichlet(1)).quantile(0.5).lower == 0


def test_a_point_on_the_boundary_stands_for_all_its_limits():
    result = ob.analyze(ob.Table(0, 15, 0, 15), ob.Dirichlet(2, [0, 0.5, 0, 0.5]), "log_or")
    assert ends(result.mean()) == (-INF, INF)
    assert ends(result.cdf(0)) == (0, 1)


@pytest.mark.parametrize(
    ("counts", "measure", "x", "want"),
    [
        ((0, 5, 3, 4), "rd", -0.3, stats.beta(3, 6).sf(0.3)),
        ((5, 0, 3, 4), "rd", 0.7, stats.beta(3, 6).sf(0.3)),
        ((5, 0, 3, 4), "rr", 4, stats.beta(3, 6).sf(0.25)),
        ((3, 4, 0, 4), "rd", 0.3, stats.beta(3, 4).cdf(0.3)),
    ],
)
def test_with_one_risk_at_an_end_the_other_decides(counts, measure, x, want):
    result = ob.analyze(ob.Table(*counts), ob.Dirichlet(2, [0, 0, 0, 1]), measure)
    assert result.cdf(x).lower == approx(want, abs=1e-10)
    assert result.quantile(want).lower == approx(x, rel=1e-8)


def test_an_empty_row_varies_most_as_a_coin_toss():
    # The first risk is 0 or 1 at even odds, and the second is Beta(2, 3) or Beta(3, 2).
    result = ob.analyze(ob.Table(0, 0, 2, 2), ob.Dirichlet(1), "rd")
    assert result.variance().upper == approx(0.25 + stats.beta(2.5, 2.5).var(), rel=1e-9)


def test_a_finite_variance_is_found_in_a_sliver_of_the_set():
    # It needs both b and c above 2, so the two must share nearly all of s.
    assert ob.analyze(ob.Table(5, 0, 0, 6), ob.Dirichlet(4.05)).variance().lower < INF
    assert ob.analyze(ob.Table(5, 0, 0, 6), ob.Dirichlet(4)).variance().lower == INF


@pytest.mark.parametrize("measure", ["or", "rr", "rd"])
@pytest.mark.parametrize(
    "priors", [ob.Dirichlet(2), ob.Beta.from_mean((0, 1), 1), ob.Kumaraswamy(0.5, (0.5, 2))]
)
def test_no_pattern_of_empty_cells_gives_nan(priors, measure):
    frame = pd.DataFrame(itertools.product((0, 3), repeat=4), columns=list("abcd"))
    rows = ob.analyze_many(frame, priors, measure)
    assert rows["problem"].isna().all()
    assert not np.isnan(rows.filter(regex="_(lower|upper)$").to_numpy()).any()
    assert (rows["interval_lower"] <= rows["median_lower"]).all()


@pytest.mark.parametrize("measure", ["or", "rr", "rd"])
def test_a_vanishing_shape_gives_a_tail_in_proportion_to_it(measure):
    def chance(shape):
        priors = ob.Arms(ob.Beta(1, 1), ob.Beta.from_mean(shape, 1))
        return ob.analyze(ob.Table(23, 3, 0, 2), priors, measure).cdf(0.001).upper

    assert chance(1e-45) / 1e-45 == pytest.approx(chance(1e-9) / 1e-9, rel=1e-6)
