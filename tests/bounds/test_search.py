"""Searched bounds, against SciPy's optimisers on closed forms and plain integrals."""

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, optimize, special, stats

import oddsbox as ob


def test_the_greatest_expected_log_or_is_not_at_a_vertex():
    bounds = ob.analyze(ob.Table(3, 2, 1, 3), ob.Dirichlet(3), "log_or").mean()
    assert bounds.upper == approx(special.digamma([4.5, 2, 1, 4.5]) @ [1, -1, -1, 1], rel=1e-14)
    assert (bounds.upper_prior, bounds.method) == (ob.Dirichlet(3, [0.5, 0, 0, 0.5]), "theorem")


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


def test_the_attaining_prior_for_the_risk_ratio_moves_with_the_threshold():
    def chance_below(share, x):
        first, second = stats.beta(4 + 4 * share, 3), stats.beta(2, 5 + 4 * (1 - share))
        return integrate.quad(lambda p: first.pdf(p) * second.sf(p / x), 0, 1, epsabs=1e-13)[0]

    result, shares = ob.analyze(ob.Table(4, 3, 2, 5), ob.Dirichlet(4), "rr"), []
    for x in (0.7, 1.2):
        best = optimize.minimize_scalar(chance_below, bounds=(0, 1), args=(x,), options={"xatol": 1e-6})
        assert result.cdf(x).lower == approx(best.fun, rel=1e-8)
        shares.append(result.cdf(x).lower_prior.t[0])
    assert shares[0] - shares[1] > 0.1


def test_a_narrow_ridge_is_found_where_the_grid_underflows():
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
    joint = priors.for_table()
    bounds = ask(ob.analyze(ob.Table(*counts), priors, measure))
    for values in joint.spread(np.random.default_rng(0).random((10, len(joint.ranges)))).tolist():
        assert (
            bounds.lower
            <= ask(ob.analyze(ob.Table(*counts), joint.member(values), measure)).lower
            <= bounds.upper
        )
