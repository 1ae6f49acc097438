"""Outer bounds, against SciPy's integrals at sampled members and its optimisers."""

import itertools

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, optimize, special, stats

import oddsbox as ob
from oddsbox.bounds import outer
from oddsbox.priors.ranges import Range, Region


def chance_below(shapes, x, measure="rd"):
    a, b, c, d = shapes
    edge = {"rd": lambda p: p + x, "rr": lambda p: p * x, "or": lambda p: x * p / (1 - p + x * p)}[measure]
    return integrate.quad(
        lambda u: special.betainc(a, b, np.clip(edge(special.betaincinv(c, d, u)), 0, 1)), 0, 1, epsabs=1e-11
    )[0]


def greatest(function, axes):
    starts = sorted(itertools.product(*[(0.0, 0.5, 1.0)] * axes), key=function)[-2:]
    return max(-optimize.minimize(lambda u: -function(u), u, bounds=[(0, 1)] * axes).fun for u in starts)


@pytest.mark.parametrize(("measure", "x"), [("rd", 0.1), ("rr", 1.3), ("or", 0.7)])
def test_one_vertex_is_enough_for_a_tail(one_vertex, measure, x):
    def chance(u, mean):
        first, second = 30 ** np.asarray(u) * np.array([[mean[0], mean[1]], [1 - mean[0], 1 - mean[1]]])
        return chance_below([2 + first[0], 3 + second[0], 30 + first[1], 50 + second[1]], x, measure)

    priors = ob.Beta.from_mean((0.5, 0.6), (1, 30))
    bounds = ob.analyze(ob.Table(2, 3, 30, 50), priors, measure).cdf(x)
    want = -greatest(lambda u: -chance(u, (0.6, 0.5)), 2), greatest(lambda u: chance(u, (0.5, 0.6)), 2)
    assert (bounds.lower, bounds.upper) == approx(want, abs=1e-6)
    assert bounds.outer[0] <= want[0] and want[1] <= bounds.outer[1]
    assert (bounds.outer, bounds.standing) == (approx(want, abs=1e-6), "proved")


def test_one_vertex_is_enough_for_a_verdict(one_vertex):
    counts = pd.DataFrame([[12, 8, 4, 16], [18, 2, 2, 18], [10, 10, 10, 10]], columns=list("abcd"))
    # The least and the greatest risks that the set allows are at these corners.
    corners = [
        [1 - chance_below(row + added, 0.02) for added in ([0, 3, 3, 0], [3, 0, 0, 3])]
        for row in counts.values
    ]
    assert corners[0][0] < 0.975 < corners[0][1] and corners[1][0] > 0.975
    assert corners[2][0] > 0.025 and corners[2][1] < 0.975
    rows = ob.analyze_many(counts, ob.Beta.from_mean((0, 1), (1, 3)), "rd", threshold=0.02)
    assert rows["verdict"].tolist() == ["depends on prior", "greater", "inconclusive"]


@pytest.mark.parametrize("counts", [(9, 0, 6, 4), (0, 22, 1, 20), (5, 4, 3, 6)])
@pytest.mark.parametrize(("measure", "ends"), [("rr", (0.8, 2)), ("rd", (-0.05, 0.3))])
def test_no_member_passes_an_outer_bound(counts, measure, ends):
    result = ob.analyze(ob.Table(*counts), ob.Dirichlet(2), measure)
    tail, between, median = result.cdf(ends[0]), result.probability(*ends), result.quantile(0.5)
    assert [each.standing for each in (tail, between, median)] == ["proved"] * 3
    for shapes in counts + 2 * np.random.default_rng(0).dirichlet([0.6] * 4, 6):
        low, high = (chance_below(shapes, end, measure) for end in ends)
        assert tail.outer[0] <= low <= tail.outer[1]
        assert between.outer[0] <= high - low <= between.outer[1]
        assert (
            chance_below(shapes, median.outer[0], measure)
            <= 0.5
            <= chance_below(shapes, median.outer[1], measure)
        )


def test_a_range_of_strengths_is_cut_where_the_extreme_prior_changes_course(one_vertex):
    # Below a strength of 6 all the weight goes to cell d, and above it the rest is shared with cell a.
    result = ob.analyze(ob.Table(7, 4, 5, 1), ob.Dirichlet((1, 20)))
    assert result.cdf(1.5).outer[0] == approx(chance_below([14, 4, 5, 14], 1.5, "or"), abs=1e-6)
    region = result.families[""].extreme_regions(result.measure.link, 1)[0]
    with np.errstate(all="ignore"):
        assert np.isclose(region.kinks(result.data), np.log(6) / np.log(20)).any()


def test_means_and_densities_are_proved_where_the_same_argument_serves(one_vertex):
    result = ob.analyze(ob.Table(4, 3, 3, 5), ob.Dirichlet(4), "rd")
    most = greatest(lambda u: (4 + 4 * u[0]) / (7 + 4 * u[0]) - 3 / (12 - 4 * u[0]), 1)
    assert result.mean().upper <= result.mean().outer[1] == approx(most, abs=1e-6)
    ratio = ob.analyze(ob.Table(4, 3, 3, 5), ob.Dirichlet(4), "rr").mean()
    least = -greatest(lambda u: -4 / (7 + 4 * u[0]) * (11 - 4 * u[0]) / (6 - 4 * u[0]), 1)
    assert ratio.lower >= ratio.outer[0] == approx(least, rel=1e-6)
    unseen = ob.analyze(ob.Table(0, 0, 0, 0), ob.Normal(0, (0.5, 4)), "log_or").density(1)
    assert unseen.outer == approx((stats.norm(0, 4).pdf(1), stats.norm(0, 1).pdf(1)), rel=1e-6)


def test_a_quantile_that_every_prior_shares_is_proved():
    median = ob.analyze(ob.Table(0, 12, 0, 15), ob.Normal(0, (0.2, 5)), "log_or").quantile(0.5)
    assert median.standing == "proved"
    assert 0 < stats.norm(0, 5).cdf(median.outer[1]) - 0.5 < 1e-6


@pytest.mark.parametrize("measure", ["or", "rr"])
def test_an_interval_is_proved_where_neither_group_had_an_event(measure):
    bounds = ob.analyze(ob.Table(0, 12, 0, 15), ob.Dirichlet(2), measure).probability(0.8, 1.25)
    even = np.diff([chance_below([0.95, 12, 1.05, 15], end, measure) for end in (0.8, 1.25)])[0]
    assert bounds.standing == "proved"
    assert even < bounds.upper < even + 0.002


def test_a_bound_that_needs_no_proof_claims_none(one_vertex):
    assert ob.analyze(ob.Table(30, 2, 2, 30), ob.Normal(0, (0.9, 10))).cdf(1).outer[0] == 0


def test_a_better_prior_is_refined_on_both_edges_of_a_neighbourhood(one_vertex):
    base = np.diff([chance_below([10, 5, 4, 11], end, "or") for end in (1, 2)])[0]
    bounds = ob.analyze(ob.Table(5, 4, 3, 6), ob.DensityRatio(ob.Beta((1, 5), (1, 5)), 2)).probability(1, 2)
    assert bounds.standing == "proved"
    assert bounds.lower == approx(base / (base + 2 * (1 - base)), abs=1e-9)


def test_one_vertex_is_enough_for_a_tipping_point(one_vertex):
    s = ob.tipping_point(ob.Table(30, 10, 10, 30), "rd", 0.1).value
    doubt = greatest(lambda u: chance_below([30, 10 + s * u[0], 10 + s * (1 - u[0]), 30], 0.1), 1)
    assert doubt == approx(0.025, abs=1e-6)


def test_a_batch_and_a_single_table_agree_at_a_level_near_one():
    counts, level = pd.DataFrame([[44, 6, 8, 42]], columns=list("abcd")), 1 - 1e-12
    verdict = ob.analyze_many(counts, ob.Dirichlet(2), "rd", level, 0.05)["verdict"][0]
    assert verdict == ob.analyze(ob.Table(44, 6, 8, 42), ob.Dirichlet(2), "rd").verdict(0.05, level)


def test_what_is_out_of_reach_has_no_outer_bound():
    result = ob.analyze(ob.Table(5, 4, 3, 6), ob.Kumaraswamy((0.5, 2), 2))
    for bounds in result.probability(1, 2), result.variance():
        assert (bounds.outer, bounds.standing, bounds.method) == (None, "searched", "search")
    assert result.cdf(1).outer == (result.cdf(1).lower, result.cdf(1).upper)


def test_a_kumaraswamy_group_at_its_corner_is_in_reach():
    priors = ob.Arms(ob.Kumaraswamy((0.5, 2), (0.5, 2)), ob.Beta.from_history(45, 300, (0, 1)))
    assert ob.analyze(ob.Table(5, 14, 3, 16), priors).interval().standing == "proved"


def test_a_proof_that_runs_out_gives_the_wider_pair_that_it_proved(monkeypatch):
    def ask():
        result = ob.analyze(ob.Table(3, 4, 5, 6), ob.Dirichlet((1, 30)), "rr")
        return result.probability(0.8, 1.25), result.quantile(0.5)

    _, median = ask()
    monkeypatch.setattr(outer, "BUDGET", 12)
    between, rough = ask()
    assert between.standing == rough.standing == "bracketed"
    assert between.outer[1] > between.upper + 1e-3
    assert rough.outer[0] <= median.outer[0] and median.outer[1] <= rough.outer[1]


def test_a_verdict_that_cannot_be_proved_is_not_given(monkeypatch):
    monkeypatch.setattr(outer, "BUDGET", 0)
    with pytest.raises(ob.ConvergenceError, match="could not be proved"):
        ob.analyze(ob.Table(5, 5, 5, 5), ob.Normal(0, (0.01, 10))).verdict()


def test_a_grid_keeps_both_ends_of_every_axis():
    assert Region.box([Range.linear((0.0, 1.0))] * 12).coarsened(1000).points == (2,) * 12
