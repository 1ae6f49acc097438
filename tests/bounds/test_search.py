"""Searched bounds, against SciPy's optimisers on closed forms and plain integrals."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, optimize, special, stats

import oddsbox as ob


def test_the_greatest_expected_log_or_is_not_at_a_vertex():
    bounds = ob.analyze(ob.Table(3, 2, 1, 3), ob.Dirichlet(3), "log_or").mean()
    assert bounds.upper == approx(special.digamma([4.5, 2, 1, 4.5]) @ [1, -1, -1, 1], rel=1e-14)
    assert (bounds.upper_prior, bounds.method) == (ob.Dirichlet(3, [0.5, 0, 0, 0.5]), "theorem")


@pytest.mark.filterwarnings("ignore:Values in x were outside bounds")  # from an old SciPy's optimiser
@pytest.mark.parametrize("seed", range(4))
def test_the_variance_over_a_cut_box(seed):
    rng = np.random.default_rng(seed)
    counts, centre = rng.integers(1, 7, 4), rng.dirichlet([2] * 4)
    box = np.array([centre * rng.random(4), centre + (1 - centre) * rng.random(4) / 2]).T
    priors = ob.Dirichlet(12, box)

    def variance(t):
        return special.polygamma(1, counts + 12 * t).sum(axis=-1)

    # It is convex, so one local search finds its least value, and a vertex has its greatest.
    on_simplex = {"type": "eq", "fun": lambda t: t.sum() - 1}
    least = optimize.minimize(variance, centre, bounds=box, constraints=on_simplex, tol=1e-15).fun
    corners = [
        optimize.linprog(way, A_eq=[[1] * 4], b_eq=[1], bounds=box).x for way in rng.normal(size=(90, 4))
    ]
    bounds = ob.analyze(ob.Table(*counts), priors, "log_or").variance()
    assert (bounds.lower, bounds.upper) == approx((least, variance(np.array(corners)).max()), rel=1e-9)
    assert bounds.method == "search"


def test_the_attaining_prior_for_the_risk_ratio_moves_with_the_threshold(either_search):
    def chance_below(share, x):
        first, second = stats.beta(4 + 4 * share, 3), stats.beta(2, 5 + 4 * (1 - share))
        return integrate.quad(lambda p: first.pdf(p) * second.sf(p / x), 0, 1, epsabs=1e-13)[0]

    result, shares = ob.analyze(ob.Table(4, 3, 2, 5), ob.Dirichlet(4), "rr"), []
    for x in (0.7, 1.2):
        best = optimize.minimize_scalar(chance_below, bounds=(0, 1), args=(x,), options={"xatol": 1e-6})
        assert result.cdf(x).lower == approx(best.fun, rel=1e-8)
        shares.append(result.cdf(x).lower_prior.t[0])
    assert shares[0] - shares[1] > 0.1


def test_a_narrow_ridge_is_found_where_the_grid_underflows(either_search):
    # Each posterior has an sd of 0.0005, and the grid's are hundreds of those from the interval.
    priors = ob.Arms(ob.Beta.from_mean((0.05, 0.95), 1e6), ob.Beta(1e9, 1e9))
    chance = ob.analyze(ob.Table(0, 0, 0, 0), priors, "rd").probability(0.1, 0.11)
    assert (chance.lower, chance.upper) == approx((0, 1), abs=1e-9)


def test_an_interval_probability_is_tighter_than_the_p_box_implies():
    result = ob.analyze(ob.Table(3, 4, 5, 6), ob.Dirichlet(3))
    chance, low, high = result.probability(0.8, 1.25), result.cdf(0.8), result.cdf(1.25)
    assert max(high.lower - low.upper, 0) < chance.lower < chance.upper < high.upper - low.lower - 0.1


def test_a_bound_can_lie_inside_a_range_of_strengths():
    # The prior pulls both risks up, and the small group yields first.
    counts, shares = np.array([1, 2, 100, 200]), np.array([0.45, 0.05, 0.45, 0.05])
    best = optimize.minimize_scalar(
        lambda s: special.digamma(counts + s * shares) @ [-1, 1, 1, -1],
        bounds=(0.1, 500),
        options={"xatol": 1e-9},
    )
    bounds = ob.analyze(ob.Table(*counts), ob.Dirichlet((0.1, 500), shares), "log_or").mean()
    assert 5 < best.x < 200
    assert (bounds.upper, bounds.upper_prior.s) == (approx(-best.fun, abs=1e-10), approx(best.x, rel=1e-4))


@pytest.mark.parametrize(
    ("counts", "priors", "measure", "ask"),
    [
        ((0, 0, 4, 0), ob.Beta.from_mean((0, 1), (6.2, 6.5)), "rd", lambda result: result.density(-0.21)),
        ((2, 7, 1, 0), ob.Dirichlet(4.8), "rr", lambda result: result.variance()),
        ((0, 0, 4, 0), ob.Dirichlet(2), "rr", lambda result: result.variance()),
        ((4, 1, 0, 0), ob.Dirichlet(7), "rr", lambda result: result.density(1)),
    ],
)
def test_the_search_settles_at_cliffs_and_singular_corners(counts, priors, measure, ask):
    joint = priors.families()[""]
    bounds = ask(ob.analyze(ob.Table(*counts), priors, measure))
    for values in joint.spread(np.random.default_rng(0).random((10, len(joint.ranges)))).tolist():
        assert (
            bounds.lower
            <= ask(ob.analyze(ob.Table(*counts), joint.member(values), measure)).lower
            <= bounds.upper
        )


def test_a_sliver_of_weight_on_a_huge_history_is_not_missed(either_search):
    # The upper end of the interval peaks where the history is worth about ten patients.
    def end(weight):
        first, second = stats.beta(290, 712), stats.beta(4 + 3e7 * weight, 3 + 7e7 * weight)
        p = first.ppf((np.arange(2000) + 0.5) / 2000)
        return optimize.brentq(lambda x: second.cdf(p / x).mean() - 0.025, 0.5, 3)

    priors = ob.Arms(ob.Beta(1, 1), ob.Beta.from_history(3e7, 1e8, (0, 1)))
    result = ob.analyze(ob.Table(289, 711, 3, 2), priors, "rr")
    peak = optimize.minimize_scalar(lambda power: -end(10**power), bounds=(-8, -5))
    assert result.interval().upper == approx(-peak.fun, rel=1e-4)
    assert result.verdict(1.4) == "depends on prior"


def test_a_probability_of_one_on_the_whole_grid_still_leads_to_the_bound(either_search):
    counts, s, x = np.array([9e7, 9e7, 1e7, 2e7]), 3e8, -0.6179

    def score(share):  # the posteriors are normal to four digits
        first, second = (
            stats.beta(counts[0], counts[1] + s * share),
            stats.beta(counts[2] + s * (1 - share), counts[3]),
        )
        return (first.mean() - second.mean() - x) / np.hypot(first.std(), second.std())

    want = stats.norm.cdf(optimize.minimize_scalar(score, bounds=(0, 1), options={"xatol": 1e-8}).fun)
    rows = ob.analyze_many(pd.DataFrame([counts], columns=list("abcd")), ob.Dirichlet(s), "rd", threshold=x)
    single = ob.analyze(ob.Table(*counts), ob.Dirichlet(s), "rd").probability(x)
    assert 0.1 < want < 0.2
    assert [single.lower, rows["p_greater_lower"][0]] == approx([want, want], abs=1e-4)


def test_a_limit_at_infinity_does_not_lure_the_search_from_a_narrow_ridge(either_search):
    priors = ob.Arms(ob.Beta.from_mean((0, 1), 1e6), ob.Beta.from_mean(0.003, 1e6))
    assert ob.analyze(ob.Table(0, 500, 44, 9956), priors).probability(0.8, 1.25).upper == approx(1)


def test_the_search_follows_a_narrow_curved_ridge():
    # The density at 1 peaks at the least variance with that mean, where t₀₀ = t₁₁, t₀₁ = t₁₀.
    share = special.expit(0.5) / 2
    want = stats.norm(0, np.sqrt((2 / share + 2 / (0.5 - share)) / 1e6)).pdf(0)
    assert ob.analyze(ob.Table(0, 0, 0, 0), ob.Dirichlet(1e6), "log_or").density(1).upper == approx(
        want, rel=1e-5
    )


def test_a_ridge_between_grid_points_is_found_where_no_slope_leads_to_it(either_search):
    # Vague priors sit on the data, at 5.8. Firm ones pass −3 between two means of the grid.
    table = ob.Table(5001069, 4998931, 3, 997)
    firmest = ob.analyze(table, ob.Normal((-3.2, -3), 0.01), "log_or").density(-3).upper
    assert firmest == approx(stats.norm(0, 0.01).pdf(0), rel=0.01)
    assert ob.analyze(table, ob.Normal((-20, 20), (0.01, 100)), "log_or").density(-3).upper == approx(firmest)


def test_a_value_that_no_member_comes_near_ends_the_search():
    chance = ob.analyze(ob.Table(0, 2, 9000760, 999240), ob.Dirichlet((0.01, 1e4)), "rr").cdf(2.718)
    assert (chance.lower, chance.upper) == (1, 1)


@pytest.mark.parametrize(
    ("totals", "s"), [((0, 1, 62, 1162), 2), ((0, 7, 106, 12024), 10), ((0, 5, 20, 1000), 100)]
)
def test_the_variance_settles_in_a_curved_valley(totals, s):
    table = ob.Table.from_totals(*totals)

    def variance(weights):
        a, b, c, d = table.counts + s * special.softmax(weights)
        return a * b / (a + b) ** 2 / (a + b + 1) + c * d / (c + d) ** 2 / (c + d + 1)

    options = {"xatol": 1e-7, "fatol": 1e-16, "maxfev": 4000}
    most = optimize.minimize(lambda w: -variance(w), [-3, -3, 0, 0], method="Nelder-Mead", options=options)
    assert ob.analyze(table, ob.Dirichlet(s), "rd").variance().upper == approx(-most.fun, rel=1e-7)
