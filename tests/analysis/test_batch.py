import numpy as np
import pandas as pd
import pytest
from pytest import approx

import oddsbox as ob
from oddsbox.bounds.envelope import Envelope

TABLES = pd.DataFrame(
    [[54, 68, 14, 51], [9, 0, 6, 4], [2, 19000, 480, 6e7], [3, 2, 1, 3]], columns=list("abcd")
)


@pytest.mark.parametrize(
    ("priors", "measure", "threshold"),
    [
        (None, "or", None),
        (None, "rd", -0.1),
        (ob.Dirichlet((1, 5)), "log_or", 0.2),
        (ob.Kumaraswamy((0.5, 2), (0.5, 2)), "rr", 1.2),
        (ob.Arms(ob.Beta(1, 1), ob.Beta.from_history(45, 300, (0, 1))), "log_rr", None),
        (ob.Normal((-0.5, 0.5), (0.3, 2)), "or", None),
        (ob.Normal(0, 1), "rd", 0.1),
        (ob.LogLinear([0, 0, (-1, 1)], np.eye(3)), "or", None),
        (ob.NearIgnorance(1), "rr", None),
    ],
    ids=str,
)
def test_a_batch_gives_the_numbers_of_single_analyses(priors, measure, threshold):
    rows = ob.analyze_many(TABLES, priors, measure, level=0.9, threshold=threshold)
    for _, row in rows.iterrows():
        one = ob.analyze(ob.Table(*row[list("abcd")]), priors, measure)
        beyond = one.probability(one.measure.null if threshold is None else threshold)
        for name, want in {
            "mean": one.mean(),
            "median": one.quantile(0.5),
            "interval": one.interval(0.9),
            "p_greater": beyond,
        }.items():
            assert (row[f"{name}_lower"], row[f"{name}_upper"]) == approx(
                (want.lower, want.upper), rel=1e-8, abs=1e-9
            )
        assert row["verdict"] == one.verdict(threshold, 0.9)


def test_the_frame_is_kept_and_bad_rows_are_reported():
    frame = pd.DataFrame(
        {"trial": list("wxyz"), "ai": [5, None, 12, 5], "n1i": [10, 9, 10, 10], "ci": 2, "n2i": 11},
        index=[7, 7, 3, 1],
    )
    before = frame.copy()
    rows = ob.analyze_many(frame)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(rows[frame.columns], before)
    assert rows["problem"].notna().tolist() == rows["verdict"].isna().tolist() == [False, True, True, False]
    assert rows["mean_lower"].iloc[0] == rows["mean_lower"].iloc[3] == approx(5 / 4 * 9 / 3)


def test_a_refused_or_unconverged_row_does_not_stop_the_others():
    frame = pd.DataFrame([[5, 5, 3, 7], [0, 5, 0, 7], [1e9, 1e9, 1e9, 1e9]], columns=list("abcd"))
    rows = ob.analyze_many(frame, ob.Normal(5, 1e-4), "rd")
    assert rows["verdict"][0] == "greater"
    assert "empty row or column" in rows["problem"][1]
    assert "standard deviations apart" in rows["problem"][2]


def test_repeated_tables_are_computed_once(monkeypatch):
    seen, set_up = [], Envelope.__init__
    monkeypatch.setattr(
        Envelope,
        "__init__",
        lambda self, priors, counts: (seen.append(len(counts)), set_up(self, priors, counts))[1],
    )
    assert len(ob.analyze_many(pd.concat([TABLES] * 500))) == 2000
    assert seen == [4]


def test_no_rows_give_no_rows():
    assert ob.analyze_many(TABLES.iloc[:0]).shape == (0, 15)
