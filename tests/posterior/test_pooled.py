"""A pool's posteriors under one prior, against plain sums, closed forms and the reference route."""

import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats
from scipy.special import expit, log_expit, logit

import oddsbox as ob
from oddsbox.posterior.pooled.conditional import Studies
from oddsbox.posterior.pooled.marginals import NewStudy
from oddsbox.posterior.pooled.mesh import Priors
from oddsbox.posterior.pooled.pool import Pool
from oddsbox.posterior.pooled.spreads import Fixed

SMALL = [[3, 17, 8, 11], [0, 9, 2, 10], [12, 30, 10, 35]]
ONE_SIDE = [[0, 20, 3, 17], [0, 100, 1, 99]]
GIANT = [[10_000, 90_000, 10_100, 89_900], [2, 40, 9, 35], [1, 25, 7, 20], [4, 60, 13, 50]]
ONE, NOTHING = [[12, 30, 5, 40]], [[0, 20, 0, 17]]


def pool(tables, mean=0, sd=2, spread=0, measure="log_or", **options):
    frame = pd.DataFrame(tables, columns=list("abcd"))
    return ob.pool(frame, ob.Normal(mean, sd), heterogeneity=spread, measure=measure, **options)


def chances(table, x):
    """The conditional likelihood, term by term."""
    a, b, c, d = table
    others = np.arange(a + c + 1)
    terms = stats.hypergeom.pmf(others, a + b + c + d, a + b, a + c) * np.exp(
        np.multiply.outer(x, others - a)
    )
    return terms[..., a] / terms.sum(axis=-1)


@pytest.mark.parametrize(
    "table", [[3, 53, 207, 3], [0, 9, 2, 10], [1, 0, 0, 1], [7, 4e10, 130, 2], [40, 1e12, 25, 1e12]]
)
def test_the_likelihood_is_the_noncentral_hypergeometric(table):
    a, b, c, d = map(int, table)
    studies = Studies(np.array([table], float))
    x = studies.centre + np.array([0, 0.3, -1, 3, -8, 40, -150])
    with mpmath.workdps(40):
        ways = {u: mpmath.binomial(a + b, u) * mpmath.binomial(c + d, a + c - u) for u in range(a + c + 1)}
        logs = [
            -mpmath.log(sum(n * mpmath.exp((u - a) * mpmath.mpf(at)) for u, n in ways.items())) for at in x
        ]
        expected = [float(each - logs[0]) for each in logs]
    found = studies.log_likelihood(np.zeros(len(x), int), x)
    assert found - found[0] == pytest.approx(expected, rel=1e-11, abs=1e-9)


def test_both_routes_agree_with_a_plain_grid():
    mean, (unit, weights) = np.arange(-6, 5, 0.2), np.polynomial.legendre.leggauss(28)
    tau, z = 1.1 * (1 + unit), np.arange(-8, 8.01, 1 / 3)
    points = mean[:, None, None] + tau[:, None] * z
    mass = math.prod(chances(table, points) @ stats.norm.pdf(z) for table in SMALL)
    mass *= stats.norm.pdf(mean, 0.2, 1)[:, None] * stats.norm.pdf(tau, 0, 0.3) * weights
    mass /= mass.sum()
    result = pool(SMALL, 0.2, 1, ob.HalfNormal(0.3), "or", baseline=0.2)
    risks = pool(SMALL, 0.2, 1, ob.HalfNormal(0.3), "rd", baseline=0.2)
    ratio, new = np.exp(mean)[:, None], np.exp(mean[:, None] + tau**2 / 2)
    for about, question, expected in [
        (result, "mean", (mass * ratio).sum()),
        (result, "variance", (mass * ratio**2).sum() - (mass * ratio).sum() ** 2),
        (result.new_study, "mean", (mass * new).sum()),
        (result.tau, "mean", (mass * tau).sum()),
        (risks, "mean", mass.sum(axis=1) @ expit(logit(0.2) + mean) - 0.2),
        (risks.new_study, "mean", (mass * (expit(logit(0.2) + points) @ stats.norm.pdf(z))).sum() / 3 - 0.2),
    ]:
        bounds = getattr(about, question)()
        exact = getattr(about.exact(bounds.members[0], about.measure.name, 9, 1), question)()
        assert [bounds.lower, float(exact)] == pytest.approx([expected] * 2, rel=1e-8)
    assert result.new_study.expectation(lambda x: x).lower == pytest.approx((mass * new).sum(), rel=1e-8)


@pytest.mark.parametrize(
    ("tables", "mean", "sd", "spread", "of"),
    [
        (GIANT, 0, 2, ob.HalfCauchy(0.02), "effect"),
        (GIANT, 0, 2, ob.HalfNormal(0.5), "new_study"),
        (GIANT, -2, 1e-4, ob.HalfNormal(0.5), "tau"),
        (ONE_SIDE, 0, 1e4, 0.7, "effect"),
        (ONE_SIDE, 0, 2, ob.HalfCauchy(1), "effect"),
        (ONE, 0.5, 100, ob.LogNormal(-1, 0.9), "effect"),
        (SMALL, 0, 0.02, 1e-5, "new_study"),
        (SMALL, 0, 4, 30, "effect"),
    ],
)
def test_hard_cases_against_the_reference_route(tables, mean, sd, spread, of):
    result = getattr(pool(tables, mean, sd, spread), of)
    near, far = result.quantile(0.1), result.quantile(1 - 1e-7).lower
    exact = result.exact(near.members[0], "log_or", 9, 1)
    assert float(exact.cdf(near.lower)) == pytest.approx(0.1, abs=1e-9)
    assert float(exact.survival(far)) == pytest.approx(1e-7, rel=1e-6)
    assert float(exact.density(near.lower)) == pytest.approx(result.density(near.lower).lower, rel=1e-7)


def test_matched_pairs_are_a_binomial_of_the_discordant_ones():
    pairs = np.repeat([[1, 0, 0, 1], [0, 1, 1, 0], [1, 0, 1, 0]], [30_000, 27_000, 43_000], axis=0)

    def kernel(x):
        return math.exp(30_000 * log_expit(x) + 27_000 * log_expit(-x) + 39_430 - x * x / 8)

    below, whole = (integrate.quad(kernel, 0, end, epsabs=0, epsrel=1e-11)[0] for end in (0.1, 0.21))
    assert pool(pairs).cdf(0.1).lower == pytest.approx(below / whole, abs=1e-9)


def test_huge_studies_are_nearly_normal():
    first = np.round(1e7 * expit(np.linspace(-0.5, 0.1, 120)))
    tables = np.column_stack([first, 1e7 - first, np.full((120, 2), 5e6)])
    logs, weights = np.log(tables) @ [1, -1, -1, 1], 1 / ((1 / tables).sum(axis=1) + 0.04)
    normal = stats.norm(weights @ logs / (weights.sum() + 0.25), (weights.sum() + 0.25) ** -0.5)
    assert pool(tables, spread=0.2).quantile(0.025).lower == pytest.approx(normal.ppf(0.025), abs=1e-6)


def test_a_new_studys_quantiles_under_many_priors_at_once():
    def cdf(x, mean, sd, log_tau):
        def given(z):
            return stats.norm.pdf(z) * stats.norm.cdf(x, mean, math.hypot(sd, math.exp(log_tau + 0.9 * z)))

        return integrate.quad(given, -9, 9, epsabs=1e-12)[0]

    result = pool(NOTHING, (-0.2, 0.4), (0.05, 0.5), ob.LogNormal((-2, 0), 0.9)).new_study
    for row in result.sweep(8, n_jobs=1).itertuples():
        assert cdf(row.interval_upper, row.prior_mean, row.prior_sd, row.log_tau_mean) == pytest.approx(
            0.975, abs=1e-9
        )


def test_a_table_of_many_tails_keeps_their_digits_in_a_steep_panel():
    tables = np.full((400, 4), 5e5)
    priors = Priors(np.zeros(2), np.full(2, 4.0), Fixed(np.array([[0.01], [1.0]])))
    x = np.linspace(-5.5, -3, 41)
    with np.errstate(all="ignore"):
        below = NewStudy(Pool(tables).evidence, priors).tails(np.ones(len(x), int), x, True)[0]
    # Each study is normal about 0, with a variance of 8e-6.
    variance = 1 + 1 / (1 / 16 + 400 / (1 + 8e-6))
    assert below == pytest.approx(stats.norm.cdf(x, 0, math.sqrt(variance)), rel=1e-6, abs=0)


def test_a_narrow_ratios_variance_includes_a_far_tail():
    result = pool([[30, 170, 30, 170]] * 9, 0, 4, ob.HalfCauchy(0.5), "or")
    assert result.variance().upper == pytest.approx(
        result.moment(2).upper - result.mean().upper ** 2, rel=1e-7
    )


def test_narrow_posteriors_that_lie_far_apart_keep_their_variances():
    tables = np.array([[5e11, 5e11, 5e11, 5e11], [30, 10, 10, 30]])
    variance = pool(tables, 1, 0.5, (0, 2)).variance()
    assert variance.lower == pytest.approx(4 / 5e11, rel=1e-8)


@pytest.mark.parametrize("tables", [SMALL, ONE_SIDE])
def test_a_contaminated_pool_puts_its_point_where_the_likelihood_is_greatest(tables):
    def likelihood(x):
        return math.prod(chances(table, x) for table in tables)

    def mass(low, high):
        return 0.9 * integrate.quad(lambda x: likelihood(x) * stats.norm.pdf(x), low, high, epsabs=0)[0]

    peak = max(-optimize.minimize_scalar(lambda x: -likelihood(x), bounds=(-3, 0)).fun, likelihood(-30.0))
    below, above = mass(-12, 0), mass(0, 12)
    frame = pd.DataFrame(tables, columns=list("abcd"))
    found = ob.pool(frame, ob.Contaminated(ob.Normal(0, 1), 0.1), heterogeneity=0).cdf(1)
    expected = [below / (below + above + 0.1 * likelihood(0.0)), 1 - above / (below + above + 0.1 * peak)]
    assert [found.lower, found.upper] == pytest.approx(expected, abs=1e-9)


def test_with_no_information_the_priors_come_back():
    result = pool(NOTHING, 0.3, 0.5, ob.HalfCauchy(0.4))
    assert result.cdf(-5).lower == pytest.approx(stats.norm.cdf(-5, 0.3, 0.5), rel=1e-7)
    assert result.tau.probability(1e6).lower == pytest.approx(stats.halfcauchy.sf(1e6, 0, 0.4), rel=1e-6)
    assert pool(NOTHING, 0.3, 0.5, 1.2).new_study.cdf(1).lower == pytest.approx(stats.norm.cdf(1, 0.3, 1.3))
    narrow = pool(NOTHING, 0, 1e-4, 2e-4, "or").new_study.variance().lower
    assert narrow == pytest.approx(stats.lognorm.var(math.hypot(1e-4, 2e-4)), rel=1e-7)
    risk = pool(NOTHING, 0.3, 0.5, 1.2, "rr", baseline=0.1).new_study
    assert risk.moment(-1).lower == pytest.approx(0.1 + 0.9 * math.exp(-0.3 + 1.3**2 / 2), rel=1e-8)
    assert risk.quantile(0.5).lower == pytest.approx(10 * expit(logit(0.1) + 0.3))


@pytest.mark.parametrize(
    ("tables", "spread", "of", "finite"),
    [
        (ONE_SIDE, ob.HalfCauchy(1), "tau", [False, False]),
        (ONE, ob.HalfCauchy(1), "tau", [True, False]),
        (SMALL, ob.HalfCauchy(1), "tau", [True, True]),
        (SMALL, ob.LogNormal(-2, 0.3), "new_study", [False, False]),
        (SMALL, ob.HalfNormal(1), "new_study", [True, False]),
        (ONE, ob.HalfNormal(1), "new_study", [False, False]),
        (ONE, ob.HalfNormal(0.49), "new_study", [True, True]),
    ],
)
def test_a_moment_that_does_not_exist_is_infinite(tables, spread, of, finite):
    result = getattr(pool(tables, spread=spread, measure="or"), of)
    mean = result.mean()
    assert np.isfinite([mean.lower, result.variance().lower]).tolist() == finite
    assert mean.lower == pytest.approx(float(result.exact(mean.members[0], "or", 9, 1).mean()), rel=1e-7)
