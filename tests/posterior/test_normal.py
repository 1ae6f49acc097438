"""Normal priors, against plain Gauss–Legendre rules on the model as it is first written down."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

import oddsbox as ob
from oddsbox.reference import LogLinearPosterior

COV = np.array([[1.0, 0.4, -0.3], [0.4, 0.9, 0.2], [-0.3, 0.2, 0.6]])
MEAN = np.array([0.2, -0.4, 0.3])


def rule(low, high, size):
    nodes, weights = special.roots_legendre(size)
    half = (np.asarray(high) - low)[..., None] / 2
    return np.asarray(low)[..., None] + half * (nodes + 1), half * weights


def normal_kernel(counts, z1, z2):
    logs = special.log_expit([z1, -z1, z2, -z2])
    return np.exp(np.tensordot(counts, logs, 1)) * stats.norm(0.3, 0.8).pdf(z1 - z2)


def loglinear_kernel(counts, z1, z2):
    theta1, weights = rule(-7.0, 7.0, 90)
    theta1, theta2, theta3 = np.broadcast_arrays(theta1, -(z1 + z2)[..., None] / 2, (z1 - z2)[..., None] / 2)
    logs = special.log_softmax([0 * theta1, theta2 - theta3, theta1 - theta3, theta1 + theta2], axis=0)
    prior = stats.multivariate_normal(MEAN, COV).pdf(np.stack([theta1, theta2, theta3], axis=-1))
    return (np.exp(np.tensordot(counts, logs, 1)) * prior) @ weights


def integral(kernel, counts, top, boundary, function=lambda first, second: 1):
    """Over second risks up to `top`, and first risks above `boundary(second)`."""
    z2, outer = rule(-11.0, special.logit(top) if top < 1 else 9.0, 130)
    z1, inner = rule(np.clip(special.logit(boundary(special.expit(z2))), -11, 9), 9.0, 110)
    z2 = np.broadcast_to(z2[:, None], z1.shape)
    return outer @ (inner * kernel(counts, z1, z2) * function(*special.expit([z1, z2]))).sum(axis=1)


@pytest.mark.parametrize(
    ("prior", "kernel", "counts"),
    [
        (ob.Normal(0.3, 0.8), normal_kernel, (7, 5, 3, 8)),
        (ob.Normal(0.3, 0.8), normal_kernel, (6, 6, 0, 9)),
        (ob.LogLinear(MEAN, COV), loglinear_kernel, (5, 6, 0, 7)),
    ],
)
def test_every_measure_agrees_with_direct_integration(prior, kernel, counts):
    def share(top=1, boundary=lambda second: 0 * second, **more):
        return integral(kernel, counts, top, boundary, **more) / total

    total = integral(kernel, counts, 1, lambda second: 0 * second)
    odds, ratio, difference = (ob.analyze(ob.Table(*counts), prior, name) for name in ("or", "rr", "rd"))
    assert odds.probability(2).lower == approx(share(1, lambda p: 2 * p / (1 + p)), abs=1e-8)
    assert ratio.probability(1.5).lower == approx(beyond := share(1 / 1.5, lambda p: 1.5 * p), abs=1e-8)
    assert ratio.quantile(1 - beyond).lower == approx(1.5, rel=1e-7)
    assert difference.probability(0.2).lower == approx(share(0.8, lambda p: p + 0.2), abs=1e-8)
    assert difference.mean().lower == approx(mean := share(function=np.subtract), abs=1e-8)
    assert difference.variance().lower == approx(share(function=lambda p, q: (p - q - mean) ** 2), rel=1e-7)
    assert ratio.moment(0.5).lower == approx(share(function=lambda p, q: np.sqrt(p / q)), rel=1e-7)


def test_the_negative_side_mirrors_the_positive_one():
    forward = ob.analyze(ob.Table(7, 5, 3, 8), ob.Normal(0.3, 0.8), "rd")
    backward = ob.analyze(ob.Table(3, 8, 7, 5), ob.Normal(-0.3, 0.8), "rd")
    for x in (-0.9, -0.1, 0.2, 0.95):
        assert forward.cdf(x).lower == approx(backward.probability(-x).lower, rel=1e-7, abs=0)
        assert forward.density(x).lower == approx(backward.density(-x).lower, rel=1e-7, abs=0)


@pytest.mark.parametrize("counts", [(0, 0, 3, 4), (0, 9, 0, 4), (0, 0, 0, 0)])
def test_with_an_empty_row_or_column_the_posterior_is_the_prior(counts):
    result, prior = (
        ob.analyze(ob.Table(*counts), ob.Normal(0.4, 1.5)),
        stats.lognorm(1.5, scale=math.exp(0.4)),
    )
    assert result.quantile(0.9).lower == approx(prior.ppf(0.9), rel=1e-9)
    assert result.cdf(1e-12).lower == approx(prior.cdf(1e-12), rel=1e-7, abs=0)
    assert (result.mean().lower, result.variance().lower) == approx((prior.mean(), prior.var()), rel=1e-9)
    vacuous = ob.analyze(ob.Table(*counts), ob.NearIgnorance(1))
    assert (vacuous.mean().lower, vacuous.mean().upper, vacuous.cdf(2).lower, vacuous.cdf(2).upper) == (
        0,
        math.inf,
        0,
        1,
    )
    for priors in (ob.Normal(0, 1), ob.NearIgnorance(1)):
        with pytest.raises(ValueError, match="empty row or column"):
            ob.analyze(ob.Table(*counts), priors, "rd")


@pytest.mark.parametrize("measure", ["log_or", "rd"])
def test_wide_normal_priors_converge_to_near_ignorance(measure):
    table = ob.Table(12, 7, 4, 15)
    limit = ob.analyze(table, ob.NearIgnorance(1.5), measure).quantile(0.2).upper
    gaps = [
        abs(ob.analyze(table, ob.Normal(1.5 * sd**2, sd), measure).quantile(0.2).upper - limit)
        for sd in (10, 100, 1000)
    ]
    assert gaps[0] < 0.05
    assert gaps[1:] == approx([gaps[0] / 100, gaps[0] / 10_000], rel=0.05)  # as 1 / sd²


@pytest.mark.parametrize("prior", [ob.Normal(0.3, 0.12), ob.LogLinear(MEAN, COV)])
@pytest.mark.parametrize("scale", [1e9, 1e11])
def test_huge_counts_leave_a_normal_posterior(prior, scale):
    a, b, c, d = scale * np.array([0.04, 0.05, 1.07, 1.8])
    sd = math.sqrt(b / a / (a + b) + d / c / (c + d))
    interval = ob.analyze(ob.Table(a, b, c, d), prior, "log_rr").interval()
    assert interval.upper - interval.lower == approx(2 * stats.norm.ppf(0.975) * sd, rel=1e-5)


def test_a_conflict_beyond_double_precision_is_refused():
    with pytest.raises(ob.ConvergenceError, match="standard deviations apart"):
        ob.analyze(ob.Table(1e9, 1e9, 1e9, 1e9), ob.Normal(5, 1e-4)).mean()


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_vague_prior_on_an_empty_cell_leaves_half_a_normal(mirrored):
    # The likelihood is flat beyond a log OR of about 4, and falls steeply short of it.
    counts = (902, 98, 0, 5) if mirrored else (5, 0, 98, 902)
    median = ob.analyze(ob.Table(*counts), ob.Normal(0, 1e4), "log_or").quantile(0.5).lower
    assert median == approx(stats.halfnorm(scale=1e4).median(), abs=5)


@pytest.mark.parametrize(("on", "measure"), [("or", "log_rr"), ("or", "rd"), ("rr", "log_or")])
def test_equal_groups_under_a_neutral_prior_have_a_mean_of_zero(on, measure):
    assert ob.analyze(ob.Table(5, 5, 5, 5), ob.Normal(0, 1, on=on), measure).mean().lower == approx(
        0, abs=1e-12
    )


def test_a_plateau_is_integrated_up_to_its_cliffs():
    # On a line the likelihood is flat for a length δ, which is half-normal, and RD > x on the middle.
    x = 1 - 2.0**-20
    gaps, weights = rule(np.array(4 * math.atanh(x)), np.array(9e4), 4000)
    reach = gaps / 2 + np.log((1 - x) / x) + np.log1p(-np.exp(-gaps) * (1 + x) / (1 - x))
    result = ob.analyze(ob.Table(1, 0, 0, 1), ob.Normal(0, 1e4), "rd")
    expected = weights @ (2 * reach * stats.halfnorm(scale=1e4).pdf(gaps)) / stats.halfnorm(scale=1e4).mean()
    assert result.probability(x).lower == approx(expected, abs=1e-7)


def test_a_high_moment_counts_a_second_peak_across_the_null():
    counts, order = (3, 4, 5, 6), 420
    gaps, outer = rule(np.array(-3.0), np.array(4.0), 400)
    z2, inner = rule(np.array(-14.0), np.array(12.0), 400)
    logs = special.log_expit([z1 := z2 + gaps[:, None], -z1, z2 + 0 * z1, -z2 + 0 * z1])
    kernel = np.tensordot(counts, logs, 1) + stats.norm(-2, 0.1).logpdf(gaps)[:, None]
    tilted, plain = (
        special.logsumexp(kernel + r * (logs[0] - logs[2]), b=np.outer(outer, inner)) for r in (order, 0)
    )
    found = ob.analyze(ob.Table(*counts), ob.Normal(-2, 0.1), "rr").moment(order).lower
    assert found == approx(math.exp(tilted - plain), rel=1e-7)


@pytest.mark.parametrize(("on", "measure"), [("or", "rr"), ("or", "rd"), ("rr", "or"), ("rr", "rd")])
def test_no_inner_mean_beats_the_ends_of_its_range(on, measure):
    result = ob.analyze(ob.Table(2, 0, 1, 3), ob.Normal((-2, 2), 0.7, on=on), measure)
    medians = [
        ob.analyze(result.table, ob.Normal(m, 0.7, on=on), measure).quantile(0.5).lower for m in range(-2, 3)
    ]
    assert medians == sorted(medians)
    assert (result.quantile(0.5).lower, result.quantile(0.5).upper) == approx((medians[0], medians[-1]))


def test_before_any_data_a_log_linear_box_gives_its_own_normal_interval():
    priors = ob.LogLinear([(-1, 1), (-2, 0), (-0.5, 0.25)], [[1, 0.3, 0.2], [0.3, 1, 0.4], [0.2, 0.4, 1]])
    found = ob.analyze(ob.Table(0, 0, 0, 0), priors, "log_or").interval()
    reach = 2 * 1.959963984540054
    assert [found.lower, found.upper] == pytest.approx([-1 - reach, 0.5 + reach], abs=1e-7)
    assert found.standing == "proved"


def test_a_nearly_singular_covariance_keeps_its_digits():
    mean = [0.07203832374901481, 1.0027958171071754, -0.0850740870902932]
    cov = [
        [28.748693910037026, 40.32566603244171, -14.846287928649524],
        [40.32566603244171, 56.56464877206283, -20.82481932201067],
        [-14.846287928649524, -20.82481932201067, 7.666866475120241],
    ]
    found = ob.analyze(ob.Table(2091, 3248, 1, 1), ob.LogLinear(mean, cov)).mean()
    assert found.lower == pytest.approx(1.89822986258, rel=1e-9)  # by Gauss–Hermite in three dimensions


def test_a_level_curve_that_crosses_a_narrow_prior_twice_counts_both():
    cov = [
        [12.228172663127191, -7.621688960351149, -0.8185770378889247],
        [-7.621688960351149, 4.750524631805907, 0.5102053140623672],
        [-0.8185770378889247, 0.5102053140623672, 0.054801054267850376],
    ]
    mean = [0.1220931480666279, 1.2969637073177407, -1.7155579915427133]
    expected = LogLinearPosterior([2, 0, 1, 0], mean, cov, "rd", 10).density(-0.6611)
    found = ob.analyze(ob.Table(2, 0, 1, 0), ob.LogLinear(mean, cov), "rd").density(-0.6611)
    assert found.lower == pytest.approx(float(expected), rel=1e-8)
