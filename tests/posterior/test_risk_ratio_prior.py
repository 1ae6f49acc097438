"""Normal priors on the log risk ratio, against Gauss–Legendre rules on the two log risks."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

import oddsbox as ob
from oddsbox.priors.grammar import from_spec

MEAN, SD = -0.2, 0.6
PRIOR = ob.Normal(MEAN, SD, on="rr")


def rule(low, high, size=90):
    nodes, weights = special.roots_legendre(size)
    half = (np.asarray(high) - low)[..., None] / 2
    return np.asarray(low)[..., None] + half * (nodes + 1), half * weights


def integral(counts, top=1.0, boundary=lambda second: 1e-5, function=lambda first, second: 1):
    """Over second risks up to `top`, and first risks above `boundary(second)`."""
    u2, outer = rule(math.log(1e-5), math.log(top))
    u1, inner = rule(np.log(boundary(np.exp(u2))) + 0 * u2, 0.0)
    first, second = np.exp(u1), np.exp(u2)[:, None]
    a, b, c, d = counts
    kernel = first**a * (1 - first) ** b * second**c * (1 - second) ** d
    return outer @ (
        inner * kernel * stats.norm(MEAN, SD).pdf(u1 - u2[:, None]) * function(first, second)
    ).sum(1)


@pytest.mark.parametrize("counts", [(7, 5, 3, 8), (4, 0, 2, 1), (0, 6, 4, 2), (3, 0, 2, 0)])
def test_every_measure_agrees_with_direct_integration(counts):
    def share(**more):
        return integral(counts, **more) / integral(counts)

    odds, ratio, difference = (ob.analyze(ob.Table(*counts), PRIOR, name) for name in ("or", "rr", "rd"))
    beyond = share(top=1 / 1.2, boundary=lambda p: 1.2 * p)
    assert ratio.probability(1.2).lower == approx(beyond, abs=1e-9)
    assert ratio.quantile(1 - beyond).lower == approx(1.2, rel=1e-7)
    assert ratio.mean().lower == approx(share(function=np.divide), rel=1e-8)
    assert odds.probability(2).lower == approx(share(boundary=lambda p: 2 * p / (1 + p)), abs=1e-9)
    assert odds.cdf(0.5).lower == approx(1 - share(boundary=lambda p: p / (2 - p)), abs=1e-9)
    assert difference.probability(0.2).lower == approx(share(top=0.8, boundary=lambda p: p + 0.2), abs=1e-9)
    assert difference.mean().lower == approx(mean := share(function=np.subtract), abs=1e-9)
    assert difference.variance().lower == approx(share(function=lambda p, q: (p - q - mean) ** 2), rel=1e-7)


def test_the_marginal_likelihood_weighs_a_mixture():
    counts, other = (7, 5, 3, 8), ob.Normal(0.9, 0.3, on="rr")

    def reweighted(p, q):
        return stats.norm(0.9, 0.3).pdf(np.log(p / q)) / stats.norm(MEAN, SD).pdf(np.log(p / q))

    def mixed(p, q):
        return 0.25 + 0.75 * reweighted(p, q)

    expected = integral(counts, 1 / 1.5, lambda p: 1.5 * p, mixed) / integral(counts, function=mixed)
    found = ob.analyze(ob.Table(*counts), ob.Mixture(PRIOR, other, 0.25), "rr").probability(1.5)
    assert found.lower == approx(expected, abs=1e-8)


def test_the_odds_ratio_has_moments_up_to_one_more_than_the_non_events():
    result = ob.analyze(ob.Table(4, 1, 3, 2), PRIOR, "or")
    odds_ratio = integral((4, 1, 3, 2), function=lambda p, q: p * (1 - q) / (q * (1 - p)))
    assert result.mean().lower == approx(odds_ratio / integral((4, 1, 3, 2)), rel=1e-8)
    assert result.variance().lower == result.moment(2).lower == result.moment(-3).lower == math.inf
    assert math.isfinite(result.moment(1.9).lower + result.moment(-2.9).lower)


@pytest.mark.parametrize("counts", [(0, 9, 0, 4), (0, 0, 3, 4)])
def test_with_no_events_or_an_empty_group_the_ratio_keeps_its_prior(counts):
    result, prior = ob.analyze(ob.Table(*counts), PRIOR, "rr"), stats.lognorm(SD, scale=math.exp(MEAN))
    assert result.quantile(0.9).lower == approx(prior.ppf(0.9), rel=1e-9)
    assert result.probability(1).lower == approx(prior.sf(1), abs=1e-10)
    assert "expected_log_or" not in result.summary().index
    for refused in (result.expected_log_or, lambda: ob.analyze(ob.Table(*counts), PRIOR, "rd")):
        with pytest.raises(ValueError, match="empty group or no events"):
            refused()


def test_a_batch_mixes_silent_tables_with_others():
    frame = pd.DataFrame([(0, 9, 0, 4), (7, 5, 3, 8)], columns=list("abcd"))
    found = ob.analyze_many(frame, PRIOR, "rr")["p_greater_lower"].tolist()
    beyond = integral((7, 5, 3, 8), boundary=lambda p: p) / integral((7, 5, 3, 8))
    assert found == approx([stats.norm(MEAN, SD).sf(0), beyond], abs=1e-9)


def test_the_scale_is_stated_only_where_it_is_not_the_odds_ratio():
    assert repr(ob.Normal(0, 1)) == "Normal(mean=0, sd=1)"
    assert ob.Normal(0, 1, on="or").spec() == {"kind": "Normal", "mean": 0, "sd": 1}
    for priors in (
        PRIOR,
        ob.Normal.named("optimistic", "weak", 0.7, on="rr"),
        ob.Normal.spanning(0.7, on="rr"),
    ):
        assert repr(priors).endswith("on='rr')")
        assert from_spec(priors.spec()) == priors != ob.Normal(priors.mean, priors.sd)
    with pytest.raises(ValueError, match="on must be 'or' or 'rr'"):
        ob.Normal(0, 1, on="rd")


@pytest.mark.parametrize(
    ("priors", "measure", "is_said"),
    [
        (ob.Normal(0, 1), "rr", True),
        (PRIOR, "rr", False),
        (ob.Normal(0, 1), "or", False),
        (None, "rr", False),
    ],
)
def test_a_prior_on_the_odds_ratio_is_pointed_out_beside_a_risk_ratio(priors, measure, is_said):
    assert ("--on rr" in " ".join(repr(ob.analyze(ob.Table(7, 5, 3, 8), priors, measure)).split())) == is_said
