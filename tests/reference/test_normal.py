"""The reference route under normal priors, where their posteriors are known another way."""

from itertools import product

import pytest
from mpmath import mp

from oddsbox.reference import Independent, LogLinearPosterior, NormalPosterior, Risk

COV = [[1.0, 0.3, -0.2], [0.3, 0.8, 0.25], [-0.2, 0.25, 0.5]]


@pytest.mark.parametrize(
    ("counts", "measure", "x"),
    [
        ((54, 68, 14, 51), "rd", -0.3),
        ((54, 68, 14, 51), "rr", 1.8),
        ((5e8, 1e9, 4e8, 1e9), "log_or", 0.22314),
    ],
)
def test_a_flat_prior_gives_beta_posteriors(counts, measure, x):
    found = NormalPosterior(counts, 0, 1e8, measure, digits=5)
    expected = Independent(Risk(*counts[:2], 0, 0, "beta"), Risk(*counts[2:], 0, 0, "beta"), measure, 8)
    assert abs(found.cdf(x) / expected.cdf(x) - 1) < 1e-5
    assert abs(found.density(x) / expected.density(x) - 1) < 1e-5
    assert abs(found.variance() / expected.variance() - 1) < 1e-5


def test_an_empty_column_leaves_the_prior():
    posterior = NormalPosterior((0, 15, 0, 12), 0.5, 2, "or", digits=12)
    assert abs(posterior.moment(-3) / mp.exp(-1.5 + 18) - 1) < 1e-12
    assert abs(posterior.survival(mp.exp(44.5)) / mp.ncdf(-22) - 1) < 1e-12
    assert abs(posterior.quantile(mp.ncdf(1)) / mp.exp(2.5) - 1) < 1e-12
    with pytest.raises(ValueError, match="empty row or column"):
        NormalPosterior((0, 15, 0, 12), 0.5, 2, "rd")


def test_one_observation_reweights_the_log_linear_prior():
    # After one count in cell a, the OR has the mean E[p_a · OR] / E[p_a], a plain Gaussian integral.
    mean, factor = mp.matrix([0.1, -0.4, 0.3]), mp.cholesky(mp.matrix(COV) / 4)
    nodes = list(zip(*mp.gauss_quadrature(10, "hermite"), strict=True))
    top = bottom = 0
    for (u, wu), (v, wv), (w, ww) in product(nodes, repeat=3):
        one, two, three = mean + factor * mp.matrix([u, v, w]) * mp.sqrt(2)
        weight = wu * wv * ww / (1 + mp.exp(two - three) + mp.exp(one - three) + mp.exp(one + two))
        top, bottom = top + weight * mp.exp(2 * three), bottom + weight
    cov = [[value / 4 for value in row] for row in COV]
    posterior = LogLinearPosterior((1, 0, 0, 0), list(mean), cov, "or", digits=6)
    assert abs(posterior.mean() * bottom / top - 1) < 1e-6


@pytest.mark.parametrize(("measure", "x"), [("or", 0.7), ("rd", 0.2), ("log_rr", -0.1)])
def test_a_flat_prior_on_the_log_risks_adds_a_non_event_to_each_group(measure, x):
    found = NormalPosterior((9, 4, 6, 7), 0, 1e8, measure, digits=7, on="rr")
    expected = Independent(Risk(9, 5, 0, 0, "beta"), Risk(6, 8, 0, 0, "beta"), measure, 9)
    for question, *given in [("cdf", x), ("survival", x), ("density", x), ("mean",), ("variance",)]:
        assert abs(getattr(found, question)(*given) / getattr(expected, question)(*given) - 1) < 1e-7


def test_a_variance_keeps_its_digits_on_huge_counts():
    counts = (1e11, 2e11, 9e10, 2.1e11)
    expected = Independent(Risk(*counts[:2], 0, 0, "beta"), Risk(*counts[2:], 0, 0, "beta"), "rr")
    assert abs(NormalPosterior(counts, 0, 1e8, "rr").variance() / expected.variance() - 1) < 1e-11


@pytest.mark.parametrize("x", [0.2, 1e-3, 1e-9])
def test_a_tight_prior_meets_a_curve_of_the_difference_twice(x):
    # With the log OR at 1, the RD is x at two logits z of the second risk, one on each side of −1/2.
    def kernel(z):
        return expit(z + 1) * expit(-z - 1) * expit(z) * expit(-z) ** 2

    def expit(z):
        return 1 / (1 + mp.exp(-z))

    reach = 2 * mp.asinh(mp.sqrt((mp.sinh(0.5) / x - mp.cosh(0.5) - 1) / 2))
    slope = x * x * mp.sinh(reach) / mp.sinh(0.5)
    expected = (kernel(reach - 0.5) + kernel(-reach - 0.5)) / slope / mp.quad(kernel, [-40, -4, 0, 4, 40])
    assert abs(NormalPosterior((1, 1, 1, 2), 1, 1e-6, "rd").density(x) / expected - 1) < 1e-8


def test_more_digits_are_all_right():
    found = NormalPosterior((4, 3, 2, 6), 0, 1e14, "or", digits=22)
    # The odds of Beta(4, 3) have the mean 4 / 2, and the inverse odds of Beta(2, 6) the mean 6 / 1.
    assert abs(found.mean() - 12) < 1e-20
