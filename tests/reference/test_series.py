"""Andrade's series against each other, closed forms and quadrature."""

import pytest
from mpmath import mp

from oddsbox.errors import ConvergenceError
from oddsbox.reference import Independent, Risk, finite_integral, series_cdf, series_integral

FIRST, SECOND = Risk(54, 68, 1.1, 1.1, "kumaraswamy"), Risk(14, 51, 1.1, 1.1, "kumaraswamy")


@pytest.mark.parametrize(
    "risk", [FIRST, Risk(2.5, 40, 0.6, 0.2, "kumaraswamy"), Risk(9, 30, 2, 80, "kumaraswamy")]
)
def test_the_series_equals_its_finite_form(risk):
    assert (
        abs(series_integral(risk, 0.5, -1, digits=20) / finite_integral(risk, 0.5, -1, digits=20) - 1) < 1e-15
    )


def test_the_prior_integrates_to_one():
    prior = Risk(0, 0, 0.7, 4, "kumaraswamy")
    assert abs(series_integral(prior) - 1) < 1e-15
    assert abs(finite_integral(prior) - 1) < 1e-15


def test_moments_agree_with_quadrature():
    def by_series(r):
        first, second = (
            series_integral(risk, k, -k, 18) / series_integral(risk, digits=18)
            for risk, k in ((FIRST, r), (SECOND, -r))
        )
        return first * second

    quadrature = Independent(FIRST, SECOND, "or")
    with mp.workdps(30):
        assert mp.almosteq(by_series(-0.5), quadrature.moment(-0.5), 1e-15)
        assert mp.almosteq(by_series(2) - by_series(1) ** 2, quadrature.variance(), 1e-15)


@pytest.mark.parametrize(
    ("first", "second", "x", "digits"),
    [
        (FIRST, SECOND, 2, 6),
        (Risk(3.5, 20, 0.8, 3, "kumaraswamy"), Risk(6, 25.5, 0.5, 0.5, "beta"), 0.05, 12),
        (Risk(30, 40, 1.5, 2, "kumaraswamy"), Risk(1, 60, 0.7, 3, "kumaraswamy"), 1.5, 15),
    ],
)
def test_the_cdf_agrees_with_quadrature(first, second, x, digits):
    quadrature = Independent(first, second, "or").cdf(x)
    assert abs(series_cdf(first, second, x, digits) / quadrature - 1) < 10**-digits


def test_a_slow_series_is_an_error():
    slow = Risk(3, 0, 1.1, 0.5, "kumaraswamy")
    with pytest.raises(ConvergenceError, match="more than 100 terms"):
        series_integral(slow, max_terms=100)
    with pytest.raises(ConvergenceError):
        series_cdf(slow, slow, 0.5, max_terms=1000)


@pytest.mark.parametrize("series", [True, False])
def test_two_like_groups_have_a_median_odds_ratio_of_1_by_either_route(series):
    group = Risk(0, 3, 1, 1, "kumaraswamy")
    assert float(Independent(group, group, "or", 10, series=series).cdf(1)) == pytest.approx(0.5, abs=1e-9)
