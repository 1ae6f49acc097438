import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

import oddsbox as ob

UNIFORM, NO_DATA = ob.Beta(1, 1), ob.Table(0, 0, 0, 0)


@pytest.mark.parametrize("x", [-0.999, -0.4, 0, 1e-200, 0.25, 0.9])
def test_the_difference_of_two_uniform_risks_is_triangular(x):
    result = ob.analyze(NO_DATA, UNIFORM, "rd")
    triangle = stats.triang(0.5, loc=-1, scale=2)
    assert result.cdf(x).lower == approx(triangle.cdf(x), rel=1e-9)
    assert result.density(x).lower == approx(triangle.pdf(x), rel=1e-9)


@pytest.mark.parametrize("x", [1e-80, 0.3, 1, 7, 1e90])
def test_the_ratio_of_two_uniform_risks(x):
    result = ob.analyze(NO_DATA, UNIFORM, "rr")
    tail = result.cdf(x) if x <= 1 else result.probability(x)
    assert tail.lower == approx(min(x, 1 / x) / 2, rel=1e-8, abs=0)
    assert result.density(x).lower == approx(min(1, x**-2) / 2, rel=1e-8, abs=0)


@pytest.mark.parametrize("shape", [0.5 + 1e-9, 0.501, 0.6, 3])
def test_the_density_of_no_difference_gathers_from_the_corners(shape):
    # ∫ f² for f = Beta(shape, 2), which grows without bound as the shape falls to ½.
    want = math.exp(special.betaln(2 * shape - 1, 3) - 2 * special.betaln(shape, 2))
    assert ob.analyze(NO_DATA, ob.Beta(shape, 2), "rd").density(0).lower == approx(want, rel=1e-7)


def test_the_density_of_no_difference_can_be_infinite():
    assert ob.analyze(NO_DATA, ob.Beta(0.5, 2), "rd").density(0).lower == math.inf


@pytest.mark.parametrize("prior", [ob.Beta(1, 1), ob.Kumaraswamy(2, 1.5)])
def test_a_moment_is_infinite_from_the_tail_rate_on(prior):
    result = ob.analyze(ob.Table(9, 1, 8, 9), prior)
    rate = 1 + prior.beta
    assert result.moment(rate).lower == math.inf
    assert result.moment(rate - 1e-6).upper < math.inf
    assert result.moment(0).lower == 1


def test_the_expected_log_or_is_the_digamma_formula():
    want = special.digamma([3.5, 3, 2, 3.5]) @ [1, -1, -1, 1]
    result = ob.analyze(ob.Table(3, 2, 1, 3), ob.Dirichlet(3, [1 / 6, 1 / 3, 1 / 3, 1 / 6]), "log_or")
    assert result.mean().lower == approx(want, rel=1e-14)


def test_a_short_series_is_not_spoilt_by_a_longer_one_beside_it():
    # Two equally wide groups need more terms than a wide one against a narrow one.
    frame = pd.DataFrame(
        [[2e6, 4e5, 5e11, 9e11], [4e6, 4e6, 4e6, 4e6], [60, 60, 60, 60]], columns=list("abcd")
    )
    threshold = (2e6 / 4e5) / (5e11 / 9e11) * 1.001
    exact = ob.Arms(UNIFORM, UNIFORM).exact(frame.iloc[0].tolist(), "or", 12, 1)
    row = ob.analyze_many(frame, UNIFORM, threshold=threshold).iloc[0]
    assert row["p_greater_lower"] == approx(float(exact.survival(threshold)), abs=1e-10)
    assert float(exact.cdf(row["interval_lower"])) == approx(0.025, abs=1e-10)


def test_the_variance_of_a_ratio_that_hardly_varies():
    # Var[RR] is Var[θ₁] + Var[θ₂] to ten digits here, and near 1 the prior acts as a Beta(·, 1.5).
    result = ob.analyze(ob.Table(1e12, 1, 1e12, 4), ob.Kumaraswamy(3, 1.5), "rr")
    assert result.variance().lower == approx(np.sum([2.5, 5.5]) / 1e24, rel=1e-8, abs=0)


def test_the_density_when_one_risk_is_nearly_a_coin_toss():
    # The first risk is 0 or 1 at even odds, so the difference is 0.25 when the second is 0.75.
    result = ob.analyze(ob.Table(0, 0, 14, 8), ob.Dirichlet(1, [1e-16, 1e-16, 0.5, 0.5]), "rd")
    assert result.density(0.25).lower == approx(stats.beta(14.5, 8.5).pdf(0.75) / 2, rel=1e-8)
