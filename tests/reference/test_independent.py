"""The reference route for independent groups, against closed forms."""

import mpmath
import pytest
from mpmath import mp

from oddsbox.reference import Independent, Risk


@pytest.fixture(autouse=True)
def precise_expectations():
    with mp.workdps(40):
        yield


def beta(alpha, beta):
    return Risk(0, 0, alpha, beta, "beta")


def close(value, expected, digits=10):
    return abs(value - expected) <= abs(expected) * mp.mpf(10) ** -digits


UNIFORM = beta(1, 1)
AT_ZERO, AT_ONE, AT_EITHER = beta(0, 5), beta(5, 0), beta(0, 0)


@pytest.mark.parametrize(
    ("measure", "x", "cdf", "density"),
    [
        ("or", 2, lambda x: x * (x - 1 - mp.ln(x)) / (x - 1) ** 2, lambda x: 3 * mp.ln(x) - 2),
        ("rr", 1e-100, lambda x: x / 2, lambda x: 0.5),
        ("rr", 3, lambda x: 1 - 1 / (2 * x), lambda x: 1 / (2 * x**2)),
        ("rd", -0.999999, lambda x: (1 + x) ** 2 / 2, lambda x: 1 + x),
        ("rd", 0.25, lambda x: 1 - (1 - x) ** 2 / 2, lambda x: 1 - x),
    ],
)
def test_uniform_risks(measure, x, cdf, density):
    posterior, x = Independent(UNIFORM, UNIFORM, measure, 10), mp.mpf(x)
    assert close(posterior.cdf(x), cdf(x))
    assert close(posterior.survival(x), 1 - cdf(x))
    assert close(posterior.density(x), density(x))


@pytest.mark.parametrize(("a", "c", "x"), [(0.001, 0.002, -2e5), (1e12, 3e12, -1e-10), (1e9, 0.01, -1e-8)])
def test_log_rr_of_power_laws_is_asymmetric_laplace(a, c, x):
    posterior = Independent(
        Risk(0, 0, a, 1, "kumaraswamy") if a < 1 else beta(a, 1), beta(c, 1), "log_rr", 12
    )
    a, c = mp.mpf(a), mp.mpf(c)
    assert close(posterior.cdf(x), c / (a + c) * mp.exp(a * x), 12)
    assert close(posterior.variance(), a**-2 + c**-2, 12)


def test_a_far_tail_is_fishers_p_value():
    a, b, c, d = 400, 30, 25, 380
    fisher = mp.fsum(mp.binomial(a + b, k) * mp.binomial(c + d, a + c - k) for k in range(a, a + c + 1))
    posterior = Independent(Risk(a, b, 0, 1, "beta"), Risk(c, d, 1, 0, "beta"), "rd")
    assert close(posterior.cdf(0), fisher / mp.binomial(a + b + c + d, a + c), 15)


@pytest.mark.parametrize("measure", ["or", "log_or", "log_rr"])
def test_kumaraswamy_moments_with_alpha_one_are_betas_on_huge_counts(measure):
    found, expected = (
        Independent(Risk(1e12, 3, 1, 0.3, family), Risk(7e11, 2e11, 1, 2.5, family), measure, 12)
        for family in ("kumaraswamy", "beta")
    )
    assert close(found.mean(), expected.mean(), 12)
    assert close(found.variance(), expected.variance(), 12)


@pytest.mark.parametrize("start", [0.0, float("inf"), 0.05 * (1 + 1e-9), 40.0])
def test_quantile_from_any_start(start):
    assert close(Independent(UNIFORM, UNIFORM, "rr", 6).quantile(0.025, start), 2 * mp.mpf(0.025), 6)


def test_more_digits_without_touching_the_global_precision():
    with mp.workdps(15):
        value = Independent(UNIFORM, UNIFORM, "or", digits=24).cdf(2)
        assert mp.dps == 15
    assert isinstance(value, mpmath.mpf)
    assert close(value, 2 - 2 * mp.ln(2), 24)


def test_one_risk_at_an_end_leaves_the_other():
    other = beta(2, 1)  # its CDF is θ²
    assert close(Independent(AT_ZERO, other, "rd").cdf(-0.5), 0.75)
    assert close(Independent(other, AT_ONE, "rd").quantile(0.25), -0.5)
    assert close(Independent(AT_ONE, other, "rr").survival(4), 1 / 16)
    assert close(Independent(AT_ONE, other, "rr").cdf(4), 15 / 16)
    assert close(Independent(other, AT_ONE, "rr").survival(0.25), 15 / 16)
    assert close(Independent(other, AT_ONE, "log_rr").quantile(0.25), mp.ln(0.5))
    assert close(Independent(other, AT_ONE, "rr").density(0.25), 0.5)
    assert Independent(AT_ONE, other, "rr").quantile(0) == 1
    assert Independent(AT_ZERO, other, "or").quantile(0.975) == 0
    assert Independent(AT_ONE, other, "log_or").variance() == mp.inf


@pytest.mark.parametrize("lean", [1, -1])
def test_the_lean_chooses_among_limits(lean):
    assert Independent(AT_ZERO, AT_ZERO, "log_or", lean=lean).mean() == lean * mp.inf
    assert Independent(AT_ZERO, AT_ZERO, "rd", lean=lean).cdf(0) == (lean < 0)
    assert Independent(AT_ONE, AT_ONE, "rr", lean=lean).quantile(0.3) == 1
    assert Independent(AT_EITHER, AT_EITHER, "rd", lean=lean).mean() == lean
    assert Independent(AT_ZERO, beta(1, 15), "or", lean=lean).mean() == mp.inf


def test_infinite_moments_and_densities():
    posterior = Independent(Risk(3, 1, 2, 0.5, "kumaraswamy"), beta(4, 4), "or")
    assert posterior.moment(1.4) < posterior.moment(1.5) == posterior.variance() == mp.inf
    assert Independent(beta(0.5, 3), beta(0.5, 3), "rd").density(0) == mp.inf
