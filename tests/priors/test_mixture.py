"""Mixtures, against sums over their components weighted by SciPy's beta-binomial or by a grid."""

import mpmath
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, special, stats

import oddsbox as ob
from oddsbox.priors.grammar import from_spec

TABLE = ob.Table.from_totals(12, 60, 22, 60)
HISTORY, FLAT = ob.Beta(11, 32), ob.Beta(1, 1)
OUTSIDE = pd.DataFrame([dict.fromkeys(ob.Arms(FLAT, ob.Mixture(FLAT, FLAT, 1)).ranges, 2.5)])


def borrowing(weight, history=HISTORY):
    return ob.Arms(FLAT, ob.Mixture(history, FLAT, weight))


def weight_after(weight, events=22, total=60, shapes=(11, 32)):
    odds = weight / (1 - weight) * stats.betabinom.pmf(events, total, *shapes) * (total + 1)
    return odds / (1 + odds)


def widest(first, second):
    """The greatest variance of any mixture of two distributions, from their means and variances."""
    share = np.linspace(0, 1, 100_001)
    return max(share * first[1] + (1 - share) * second[1] + share * (1 - share) * (first[0] - second[0]) ** 2)


def test_the_posterior_mixes_its_parts_by_their_marginal_likelihoods():
    result, share = ob.analyze(TABLE, borrowing(0.8), "rd"), weight_after(0.8)
    first, parts = stats.beta(13, 49), [(share, stats.beta(33, 70)), (1 - share, stats.beta(23, 39))]
    mean = sum(w * part.mean() for w, part in parts)
    variance = sum(w * part.moment(2) for w, part in parts) - mean**2
    below = integrate.quad(lambda p: sum(w * part.pdf(p) for w, part in parts) * first.cdf(p - 0.1), 0, 1)[0]
    assert result.posterior_weight().lower == approx(share, abs=1e-12)
    assert result.mean().upper == approx(first.mean() - mean, abs=1e-12)
    assert result.variance().lower == approx(first.var() + variance, rel=1e-10)
    assert result.cdf(-0.1).lower == approx(below, abs=1e-9)
    assert result.quantile(below).lower == approx(-0.1, abs=1e-8)


def test_a_range_of_weights_has_its_bounds_at_its_ends():
    result = ob.analyze(TABLE, borrowing((0.2, 0.9)))
    weights, bounds = result.posterior_weight(), result.quantile(0.5)
    assert (weights.lower, weights.upper) == approx((weight_after(0.2), weight_after(0.9)))
    assert (bounds.method, bounds.lower_prior, bounds.upper_prior) == (
        "theorem",
        borrowing(0.2),
        borrowing(0.9),
    )


def test_the_greatest_variance_is_found_very_near_an_end_of_the_weights():
    # The history is so unlikely that the parts share the posterior only at a weight within 1e-8 of 1.
    result = ob.analyze(ob.Table.from_totals(30, 60, 75, 120), borrowing((0, 1), ob.Beta(20, 80)), "rd")
    greatest = widest(stats.beta(95, 125).stats(), stats.beta(76, 46).stats())
    assert result.variance().upper == approx(stats.beta(31, 31).var() + greatest, rel=1e-8)


@pytest.mark.parametrize("size", [3, 30, 3e4])
@pytest.mark.parametrize("order", [1, -1])
def test_the_greatest_variance_is_found_where_no_float_is_the_weight(size, order):
    # The history fits about e^36, e^360 and e^360000 times worse than the flat prior.
    table = ob.Table(30, 30, 75 * size, 45 * size)
    mixture = ob.Mixture(*(ob.Beta(20 * size, 80 * size), FLAT)[::order], (0, 1))
    parts = [stats.beta(95 * size, 125 * size), stats.beta(75 * size + 1, 45 * size + 1)]
    result = ob.analyze(table, ob.Arms(FLAT, mixture), "rd")
    bounds = result.variance()
    greatest = stats.beta(31, 31).var() + widest(*(part.stats() for part in parts))
    assert bounds.upper == approx(greatest, rel=1e-8)
    again = from_spec(bounds.upper_prior.spec())
    assert ob.analyze(table, again, "rd").variance().upper == approx(greatest, rel=1e-8)
    assert result.sweep()["weight_2"].between(0, 1).all()


def test_the_greatest_variance_of_nested_normal_mixtures_in_conflict():
    far, near = ob.Normal(30, 0.01), ob.Normal(0, 1)
    parts = [ob.analyze(TABLE, each, "log_or") for each in (far, near)]
    greatest = widest(*((part.mean().lower, part.variance().lower) for part in parts))
    priors = ob.Mixture(ob.Mixture(far, near, (0.5, 1)), near, (0.2, 1))
    bounds = ob.analyze(TABLE, priors, "log_or").variance()
    assert bounds.upper == approx(greatest, rel=1e-8)
    assert ob.analyze(TABLE, bounds.upper_prior, "log_or").variance().upper == approx(greatest, rel=1e-8)


def test_the_greatest_variance_is_found_with_missing_outcomes_too():
    data = ob.Incomplete(ob.Table(30, 70, 40, 160), (0, 1))
    bounds = ob.analyze(data, borrowing((0, 1), ob.Beta(400, 100)), "rd").variance()
    greatest = max(
        widest(stats.beta(440 + u, 261 - u).stats(), stats.beta(41 + u, 162 - u).stats()) for u in (0, 1)
    )
    assert bounds.upper == approx(stats.beta(31, 71).var() + greatest, rel=1e-8)


def test_a_tipping_weight_far_below_rounding_is_found():
    # The history fits far worse than the flat prior, and alone it gives the verdict "less".
    table = ob.Table(30, 70, 40, 160)
    priors = ob.Arms(FLAT, ob.Mixture(FLAT, ob.Beta(400, 100), (0, 1)))
    first, parts = stats.beta(31, 71), [stats.beta(41, 161), stats.beta(440, 260)]
    above = [integrate.quad(lambda p, own=own: own.pdf(p) * first.sf(p), 0, 1)[0] for own in parts]
    odds = (0.025 - above[1]) / (above[0] - 0.025) * stats.betabinom.pmf(40, 200, 400, 100) * 201
    assert odds < 1e-30
    assert ob.analyze(table, priors).tipping_point().value == approx(odds, rel=1e-5, abs=0)


def test_the_weight_keeps_its_digits_at_huge_counts():
    with mpmath.workdps(40):
        odds = mpmath.beta(3e11 + 11, 7e11 + 32) / mpmath.beta(11, 32) / mpmath.beta(3e11 + 1, 7e11 + 1)
    result = ob.analyze(ob.Table(5, 5, 3e11, 7e11), borrowing(0.5))
    assert result.posterior_weight().lower == approx(float(odds / (1 + odds)), abs=1e-11)


def test_nested_normal_mixtures_match_a_grid():
    priors = ob.Mixture(ob.Normal(-1, 0.2), ob.Mixture(ob.Normal(0, 2), ob.Normal(0.5, 0.3), 0.25), 0.6)
    effect, level = np.linspace(-5, 3, 801), np.linspace(-3, 2, 201)[:, None]
    likelihood = stats.binom.pmf(12, 60, special.expit(level + effect)) * stats.binom.pmf(
        22, 60, special.expit(level)
    )
    parts = [(0.6, -1, 0.2), (0.1, 0, 2), (0.3, 0.5, 0.3)]
    masses = np.array([w * stats.norm.pdf(effect, mean, sd) for w, mean, sd in parts]) * likelihood.sum(
        axis=0
    )
    result = ob.analyze(TABLE, priors, "log_or")
    assert result.mean().lower == approx(masses.sum(axis=0) @ effect / masses.sum(), abs=1e-8)
    assert result.posterior_weight().lower == approx(masses[0].sum() / masses.sum(), abs=1e-8)


def test_an_infinite_variance_in_both_parts_is_infinite():
    assert ob.analyze(ob.Table(9, 0, 6, 4), borrowing(0.8)).variance().lower == np.inf


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ob.Mixture(FLAT, ob.Normal(0, 1), 0.5), "must both be sets for one group's risk"),
        (lambda: ob.Mixture(ob.Normal(0, 1), ob.Normal(0, 1, on="rr"), 0.5), "on one scale"),
        (lambda: ob.Mixture(FLAT, FLAT, (0.5, 1.5)), "weight must be from 0 to 1"),
        (lambda: ob.Mixture(FLAT, FLAT), "needs a weight"),
        (lambda: ob.Mixture(FLAT, FLAT, 0.5, log_odds=0), "not both"),
        (lambda: ob.analyze(TABLE, borrowing((0, 1))).sweep(at=OUTSIDE), "weight must be from 0 to 1"),
        (lambda: ob.analyze(TABLE, FLAT).posterior_weight(), "needs a Mixture"),
        (lambda: ob.analyze(TABLE, ob.Mixture(HISTORY, FLAT, 0.5)).posterior_weight(), "1 or 2"),
    ],
)
def test_bad_arguments_name_the_rule(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()
