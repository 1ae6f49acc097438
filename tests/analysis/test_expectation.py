"""Expectations of a user's function, against SciPy's quadrature and closed forms."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, special, stats

import oddsbox as ob

TABLE, ECMO, FLAT = ob.Table(7, 13, 4, 21), ob.Table(9, 0, 6, 4), ob.Beta(1, 1)
FIRST, SECOND = stats.beta(8, 14), stats.beta(5, 22)


def over_second(inner):
    return integrate.quad(lambda q: SECOND.pdf(q) * inner(q), 0, 1, points=[0.5, 0.9], epsabs=1e-12)[0]


def test_a_kink_and_a_step_of_the_effect_and_of_the_risks():
    gain = over_second(lambda q: 8 / 22 * stats.beta.sf(q + 0.1, 9, 14) - (q + 0.1) * FIRST.sf(q + 0.1))
    doubled = over_second(lambda q: FIRST.sf(2 * q))
    rd, rr = ob.analyze(TABLE, FLAT, "rd"), ob.analyze(TABLE, FLAT, "rr")
    assert rd.expectation(lambda x: np.maximum(x - 0.1, 0)).lower == approx(gain, abs=1e-10)
    assert rd.expectation(lambda p, q: np.maximum(p - q - 0.1, 0), of="risks").lower == approx(gain, abs=1e-9)
    assert rr.expectation(lambda x: x > 2).lower == approx(doubled, abs=1e-10)
    assert rd.expectation(lambda p, q: p > 2 * q, of="risks").lower == approx(doubled, abs=1e-9)


def test_a_narrow_window_is_not_missed():
    want = over_second(lambda q: FIRST.sf(2 * q) - FIRST.sf(2.01 * q))
    assert ob.analyze(TABLE, FLAT, "rr").expectation(lambda x: (x > 2) & (x < 2.01)).lower == approx(want)


def test_heavy_tails_normal_tails_and_huge_counts():
    assert ob.analyze(ECMO, ob.Beta(1.3, 1.3)).expectation(lambda x: x).lower == approx(
        10.3 / 0.3 * 5.3 / 6.3, rel=1e-9
    )
    assert ob.analyze(ECMO, ob.Normal(0, 2)).before().expectation(lambda x: x).lower == approx(
        math.exp(2), rel=1e-9
    )
    huge = ob.analyze(ob.Table(3e8, 7e8, 3e8, 7e8), FLAT, "log_or").expectation(np.square)
    assert huge.lower == approx(2 * special.polygamma(1, [3e8 + 1, 7e8 + 1]).sum(), rel=1e-8)


def test_mass_piled_against_no_effect_stays_on_its_side():
    result = ob.analyze(ob.Table(15, 0, 15, 0), ob.Beta(0.1, 0.1), "rr")
    assert result.expectation(lambda x: x > 1).lower == approx(0.5, abs=1e-9)
    with pytest.raises(ob.ConvergenceError, match="floating point"):
        result.expectation(lambda p, q: p > q, of="risks")


def test_sets_are_searched_to_their_limits():
    result = ob.analyze(ECMO, ob.Beta.from_mean((0, 1), 2), "rd")
    for bounds in (result.expectation(lambda x: x), result.expectation(lambda p, q: p - q, of="risks")):
        assert (bounds.lower, bounds.upper) == approx((9 / 11 - 8 / 12, 1 - 6 / 12), abs=1e-9)


def test_dependent_risks_and_neighbourhoods_agree_with_the_effects_own_route():
    for priors in (ob.Normal(0, 1), ob.Contaminated(FLAT, 0.1), ob.DensityRatio(FLAT, 3)):
        result = ob.analyze(TABLE, priors, "rr")
        got, want = result.expectation(lambda p, q: p > 2 * q, of="risks"), result.probability(2)
        assert (got.lower, got.upper) == approx((want.lower, want.upper), abs=1e-9)


def test_a_function_is_called_afresh_each_time():
    result, scale = ob.analyze(TABLE, FLAT), [1.0]
    assert result.expectation(constant := lambda x: scale[0]).lower == 1
    scale[0] = 2.0
    assert result.expectation(constant).lower == 2


@pytest.mark.parametrize(
    ("table", "measure", "f", "error", "words"),
    [
        (TABLE, "log_or", np.log, ValueError, "NaN at log OR = -"),
        (ECMO, "or", lambda x: x, ob.ConvergenceError, "does not converge"),
        (TABLE, "rd", lambda x: (x - 0.2) ** -2, ob.ConvergenceError, "does not converge"),
        (ob.Table(54, 68, 14, 51), "log_or", lambda x: np.exp(x * x), ob.ConvergenceError, "not converge"),
        (TABLE, "or", math.exp, TypeError, "work on each element"),
        (TABLE, "or", lambda p, q: p - q, TypeError, 'of="risks"'),
        (TABLE, "or", np.max, TypeError, "one real number for each"),
        (TABLE, "or", 3, TypeError, "f must be a function"),
    ],
)
def test_a_function_that_cannot_serve_gets_a_clear_error(table, measure, f, error, words):
    with pytest.raises(error, match=words):
        ob.analyze(table, FLAT, measure).expectation(f)


def test_a_function_of_the_risks_converges_next_to_a_limit():
    shares = np.array([1e-6, 0.3, 0.4, 0.3 - 1e-6])
    a, b, c, d = np.array([0, 36, 4, 27]) + 2 * shares

    def excess(second):  # E[max(first − second, 0)]
        return a / (a + b) * special.betaincc(a + 1, b, second) - second * special.betaincc(a, b, second)

    expected = integrate.quad(lambda p: excess(p) * (1 - p) * stats.beta.pdf(p, c, d), 0, 1, epsabs=0)[0]
    result = ob.analyze(ob.Table(0, 36, 4, 27), ob.Dirichlet(2, shares))
    found = result.expectation(lambda p, q: np.maximum(p - q, 0) * (1 - q), of="risks")
    assert found.lower == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "priors",
    [
        ob.Dirichlet(3),
        ob.Beta.from_mean((0.1, 0.6), 5),
        ob.Normal((-1, 0.5), (0.5, 1)),
        ob.DensityRatio(ob.Beta((1, 3), 1), 2),
    ],
    ids=repr,
)
def test_a_monotone_function_has_the_bounds_of_the_mean_that_it_restates(priors, sign):
    result = ob.analyze(ob.Table(3, 9, 6, 5), priors, "rd")
    mean = result.mean()
    for found in (
        result.expectation(lambda x: sign * x),
        result.expectation(lambda first, second: sign * (first - second), of="risks"),
    ):
        assert [found.lower, found.upper] == pytest.approx(sorted([sign * mean.lower, sign * mean.upper]))
        assert (found.standing, found.outer) == ("searched", None)
        at = ob.analyze(result.table, found.upper_prior, "rd").mean()
        assert sign * at.lower == pytest.approx(found.upper)


def test_a_narrow_bump_on_a_rising_function_is_searched_for():
    def f(x):
        return x / 100 + 50 * (np.abs(x - 0.01) < 0.0005)

    priors, table = ob.Arms(ob.Beta.from_mean((0.05, 0.95), 400), ob.Beta(1, 1)), ob.Table(50, 50, 500, 500)
    inside = ob.analyze(table, ob.Arms(ob.Beta.from_mean(0.5125, 400), ob.Beta(1, 1)), "rd")
    expected = inside.mean().lower / 100 + 50 * inside.probability(0.0095, 0.0105).lower
    assert ob.analyze(table, priors, "rd").expectation(f).upper == pytest.approx(expected, rel=1e-4)


def test_a_difference_under_a_normal_prior_keeps_its_digits_beside_the_pole():
    result = ob.analyze(ob.Table(1, 0, 0, 1), ob.Normal(0.5, 2), "rd")
    square = result.variance().lower + result.mean().lower ** 2
    assert result.expectation(lambda x: x * x).lower == pytest.approx(square, rel=1e-9)


@pytest.mark.parametrize(
    ("events", "means", "inside"), [(100, (0.002, 0.03), 0.0104), (10**4, (0.008, 0.0125), 0.0103)]
)
def test_a_narrow_band_of_one_risk_is_searched_for(events, means, inside):
    size = 100 * events
    priors = ob.Arms(ob.Beta.from_mean(means, size), ob.Beta(1, 1))
    risk = stats.beta(events + inside * size, size + (1 - inside) * size)
    found = ob.analyze(ob.Table(events, size, events, size), priors).expectation(
        lambda p, q: p + ((p > 0.01) & (p < 0.0102)), of="risks"
    )
    assert found.upper == pytest.approx(risk.mean() + risk.cdf(0.0102) - risk.cdf(0.01), rel=1e-3)


@pytest.mark.parametrize("centre", [0.33, 0.41, 0.5, 0.59])
def test_a_band_of_a_fifth_of_an_sd_is_integrated(centre):
    result = ob.analyze([[3, 7], [5, 5]], ob.Beta(20, 20))
    found = result.expectation(lambda p, q: np.abs(p - centre) < 0.0075, of="risks")
    assert found.lower == pytest.approx(np.ptp(stats.beta.cdf([centre - 0.0075, centre + 0.0075], 23, 27)))


def test_a_point_mass_that_was_searched_for_claims_no_proof():
    result = ob.analyze([[3, 7], [5, 5]], ob.Contaminated(ob.Beta(5, 5), 0.1))
    found = result.expectation(lambda p, q: p * q, of="risks")
    assert (found.standing, found.outer) == ("searched", None)
