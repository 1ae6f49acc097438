"""Bounds over missing outcomes, against the analysis of each completed table."""

import itertools
import pickle

import numpy as np
import pytest
from scipy.stats import fisher_exact

import oddsbox as ob

FISHER, UNIFORM = ob.Beta.from_mean((0, 1), 1), ob.Beta(1, 1)
ORDINARY, SPARSE = ob.Table(9, 4, 5, 11), ob.Table(0, 6, 1, 3)


@pytest.mark.parametrize(
    ("priors", "measure", "table", "question", "arguments", "standing"),
    [
        (ob.Dirichlet(2), "or", SPARSE, "cdf", [1.5], "theorem"),
        (ob.Dirichlet((1, 9)), "or", ORDINARY, "quantile", [0.025], "proved"),
        (ob.Dirichlet(2), "rd", ORDINARY, "probability", [0.1, 0.4], "proved"),
        (ob.Dirichlet(2), "log_or", ORDINARY, "variance", [], "searched"),
        (ob.Beta((0.5, 2), (0.5, 2)), "or", ORDINARY, "probability", [2, 6], "proved"),
        (ob.Beta.from_mean((0.1, 0.5), (1, 9)), "rd", SPARSE, "variance", [], "searched"),
        (ob.Kumaraswamy((0.5, 2), (0.5, 2)), "rr", SPARSE, "mean", [], "theorem"),
        (
            ob.Arms(UNIFORM, ob.Mixture(ob.Beta(11, 32), UNIFORM, (0.5, 0.9))),
            "rd",
            ORDINARY,
            "cdf",
            [0.2],
            "theorem",
        ),
        (ob.NearIgnorance(2.5), "rd", SPARSE, "mean", [], "searched"),
        (ob.NearIgnorance((0.5, 1)), "or", ob.Table(0, 6, 0, 4), "cdf", [2], "searched"),
        (ob.Normal((-0.5, 0.5), 1), "or", ob.Table(0, 6, 0, 4), "quantile", [0.5], "theorem"),
        # With the odds ratio held, more events in either group bring the risk ratio towards 1.
        (ob.Normal(1, 0.05), "rr", ORDINARY, "cdf", [1.6], "proved"),
        (ob.Normal(0.2, (0.3, 1), on="rr"), "rr", ORDINARY, "cdf", [1], "proved"),
        (ob.Normal(0.7, 0.1, on="rr"), "rd", SPARSE, "cdf", [0.2], "proved"),
        (ob.Normal(0.2, 1, on="rr"), "rd", SPARSE, "probability", [-0.1, 0.1], "bracketed"),
        (ob.LogLinear([0, 0, 0.3], np.eye(3) / 20), "rd", ORDINARY, "cdf", [0.2], "proved"),
        (ob.DensityRatio(UNIFORM, 2), "rr", ORDINARY, "quantile", [0.9], "theorem"),
        (ob.Contaminated(ob.Beta(9, 1), 0.1), "or", ORDINARY, "cdf", [2], "searched"),
        (ob.AnyOf([UNIFORM, ob.NearIgnorance(1)]), "or", ORDINARY, "mean", [], "theorem"),
    ],
    ids=str,
)
def test_no_completion_passes_a_bound_and_one_attains_it(
    priors, measure, table, question, arguments, standing
):
    def ask(data, priors=priors):
        return getattr(ob.analyze(data, priors, measure), question)(*arguments)

    data = ob.Incomplete(table, missing=(4, 2))
    found = ask(data)
    assert found.standing == standing
    for shares in itertools.product([0, 0.5, 1], repeat=2):
        each = ask(data.completed(*shares))
        assert found.lower <= each.lower + 1e-8 and each.upper <= found.upper + 1e-8
    assert ask(found.lower_table, found.lower_prior).lower == pytest.approx(found.lower, rel=1e-7)
    assert ask(found.upper_table, found.upper_prior).upper == pytest.approx(found.upper, rel=1e-7)


@pytest.mark.parametrize(("tie", "standing"), [(0, "theorem"), (0.4, "proved")])
def test_only_an_uncorrelated_association_is_ordered_by_its_mean(tie, standing):
    def median(mean):
        priors = ob.LogLinear([1, -1, mean], [[1, 0.5, 0], [0.5, 1, tie], [0, tie, 0.5]])
        return ob.analyze(SPARSE, priors).quantile(0.5)

    found, each = median((-1, 1)), [median(mean).lower for mean in np.linspace(-1, 1, 5)]
    assert (found.lower, found.upper) == pytest.approx((min(each), max(each)))
    assert found.standing == standing


def test_opposite_completions_are_not_always_extreme():
    result = ob.analyze(ob.Incomplete(ORDINARY, missing=(4, 2)), ob.Normal(1, 0.05), "rr")
    assert result.mean().upper_table == ob.Table(9, 8, 5, 13)


def test_tipping_point_and_context_cover_the_worst_completion():
    data, worst = ob.Incomplete(ob.Table(54, 68, 14, 51), missing=(3, 5)), ob.Table(54, 71, 19, 51)
    result, expected = ob.analyze(data), pytest.approx(ob.tipping_point(worst).value)
    assert result.tipping_point().value == ob.tipping_point(data).value == expected
    least = result.context()["interval_lower"][["this analysis", "complete cases"]].tolist()
    assert least == pytest.approx([ob.analyze(each).interval().lower for each in (worst, data.table)])


def test_shares_bound_the_completions():
    data = ob.Incomplete(ORDINARY, missing=(4, 10), first=(0.25, 0.5), second=0.15)
    result = pickle.loads(pickle.dumps(ob.analyze(data, UNIFORM, "rd")))
    mean = result.mean()
    assert (mean.lower, mean.upper) == pytest.approx(np.array([11, 12]) / 19 - 7.5 / 28)
    assert (mean.lower_table, mean.upper_table) == (ob.Table(10, 7, 6.5, 19.5), ob.Table(11, 6, 6.5, 19.5))
    sweep = result.sweep(interior=8)
    assert sweep["mean"].tolist() == pytest.approx((10 + 4 * sweep["missing_share_1"]) / 19 - 7.5 / 28)
    assert result.verify()["agrees"].all()
    assert result.pbox().upper_quantile(0.5) == pytest.approx(
        ob.analyze(mean.upper_table, UNIFORM, "rd").quantile(0.5).upper
    )


@pytest.mark.parametrize("missing", [(9, 12), (0, 25), (60, 0), (0, 0)])
def test_map_and_nearest_overturn_follow_fishers_test(missing):
    result = ob.analyze(ob.Incomplete(ob.Table(30, 30, 15, 45), missing), FISHER)
    holds = {
        (a, c): fisher_exact([[30 + a, 30 + missing[0] - a], [15 + c, 45 + missing[1] - c]], "greater")[1]
        <= 0.025
        for a, c in np.ndindex(missing[0] + 1, missing[1] + 1)
    }
    runs = result.completions().itertuples(index=False)
    assert {(a, c): v == "greater" for c, low, high, v in runs for a in range(low, high + 1)} == holds
    tip, expected = result.overturn(), (round(missing[0] / 2), round(missing[1] / 4))
    distances = [np.abs(np.subtract(events, expected)).sum() for events in holds if not holds[events]]
    assert (tip.verdict, tip.expected, tip.differing) == ("greater", expected, len(distances))
    assert tip.changes == min(distances, default=None)
    assert (result.verdict() == "greater") == (tip.events is None)
    assert not holds.get(tip.events)


def test_of_equally_near_overturns_one_within_the_shares_is_named():
    table = ob.Table(30, 30, 15, 45)
    steps = {
        (a, c): abs(a - 4) + abs(c - 3)
        for a, c in np.ndindex(10, 13)
        if fisher_exact([[30 + a, 39 - a], [15 + c, 57 - c]], "greater")[1] > 0.025
    }
    ties = [events for events in steps if steps[events] == min(steps.values())]
    assert len(ties) > 1
    for a, c in ties:
        data = ob.Incomplete(table, (9, 12), first=a / 9, second=c / 12)
        assert ob.analyze(data, FISHER).overturn().events == (a, c)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"missing": (-1, 2)}, "whole numbers of patients, 0 or more; got -1 for group 1"),
        ({"missing": (1, 2.5)}, "got 2.5 for group 2"),
        ({"missing": (1, np.nan)}, "got nan"),
        ({"missing": (1, 1e13)}, "too large"),
        ({"missing": 3}, "two numbers"),
        ({}, "missing is needed"),
        ({"missing": (1, 2), "first": 50}, "from 0 to 1; got 50"),
        ({"missing": (1, 2), "second": (0.5, 0.2)}, "second is a reversed"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        ob.Incomplete(ORDINARY, **options)


def test_weighted_records_may_lack_a_fraction_of_a_patient():
    assert "missing: 2 in group 1" in " ".join(
        repr(ob.analyze(ob.Table(9, 4, 5, 11, missing=(1.5, 0)))).split()
    )


def test_a_completion_with_no_posterior_is_refused():
    with pytest.raises(ValueError, match=r"can be completed to .* 0/7 v .* 0/6"):
        ob.analyze(ob.Incomplete(ob.Table(0, 6, 0, 4), (1, 2)), ob.Normal(0, 1), "rd")
