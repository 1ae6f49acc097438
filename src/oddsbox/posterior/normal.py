"""Models for normal priors: on the log of one ratio alone, and on all three log-linear parameters."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.special import log_expit

from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.density import Density, Kinked
from ..numerics.interpolation import Interpolant
from ..numerics.plane import log_masses
from .base import Exponential, Parts
from .dependent import Contrast, Curved
from .kernels import Binomial
from .links import LOG, LOGIT, Link, softplus
from .passage import Joint
from .slices import OddsSlices, RiskSlices

# (θ2, θ3) from the logits (z₁, z₂).
TO_THETAS = np.array([[-0.5, -0.5], [0.5, -0.5]])


def is_silent(counts: Floats, on: Link = LOGIT) -> Mask:
    """Which tables say nothing of a ratio: an empty group, no events or, for odds, only events."""
    a, b, c, d = counts.T
    return np.asarray((a + b == 0) | (c + d == 0) | (a + c == 0) | ((b + d == 0) & (on is LOGIT)))


class Likelihood:
    """The binomial likelihood of a logit for each table, and its rough normal shape."""

    def __init__(self, events: Floats, others: Floats) -> None:
        self.centre = np.log((events + 0.5) / (others + 0.5))
        self.precision = 1 / (1 / (events + 0.5) + 1 / (others + 0.5))
        self.log = Binomial(events, others, self.centre)
        self.log_at_centre = events * log_expit(self.centre) + others * log_expit(-self.centre)


class TwoGroups:
    """The likelihood of both logits, for tables (table, 4)."""

    def __init__(self, counts: Floats) -> None:
        self.counts = counts
        self.first, self.second = Likelihood(*counts.T[:2]), Likelihood(*counts.T[2:])
        self.log_at_centre = self.first.log_at_centre + self.second.log_at_centre
        self.logits = np.array([self.first.centre, self.second.centre]).T
        self.precision = np.array([self.first.precision, self.second.precision]).T[:, :, None] * np.eye(2)

    def log_likelihood(self, tables: Rows, first: Floats, second: Floats) -> Floats:
        return self.first.log(tables, first) + self.second.log(tables, second)


class EffectLikelihood(ABC):
    """For a batch of cases, the likelihood of the one effect that a normal prior is on."""

    # Whether the posteriors' effect rises with the prior mean.
    is_ordered = False
    # Roughly where each case's likelihood peaks, and how widely.
    centre: Any
    scale: Any
    # Whether it is known to fall to 0 at the low end and at the high one, which then need not be tried.
    vanishes: Any = False, False

    @abstractmethod
    def __call__(self, cases: Rows, x: Floats, /) -> Floats:
        """The log likelihood, less `log_constant`."""

    def log_constant(self, cases: Rows) -> Floats:
        """What is left out of the likelihood and the marginal, so that they keep their digits."""
        return np.zeros(len(cases))

    @abstractmethod
    def posteriors(self, link: Link, cases: Rows, mean: Floats, sd: Floats) -> Parts: ...

    @abstractmethod
    def log_marginal(self, cases: Rows, mean: Floats, sd: Floats) -> Floats:
        """The log of its integral against each normal density."""


class NormalModel(Exponential):
    """The coordinates are the prior's mean and sd, and the natural parameters mean / sd² and 1 / sd²."""

    def __init__(self, likelihood: EffectLikelihood) -> None:
        self.likelihood = likelihood

    def __call__(self, link: Link, cases: Rows, values: Floats) -> Parts:
        return self.likelihood.posteriors(link, cases, *values.T)

    def log_marginal(self, cases: Rows, values: Floats) -> Floats:
        return self.likelihood.log_marginal(cases, *values.T)

    def natural(self, cases: Rows, values: Floats) -> Floats:
        mean, sd = values.T
        return np.column_stack([mean / sd**2, sd**-2])

    def at_natural(self, link: Link, cases: Rows, eta: Floats) -> Parts:
        return self.likelihood.posteriors(link, cases, eta[:, 0] / eta[:, 1], eta[:, 1] ** -0.5)

    def log_normaliser(self, cases: Rows, eta: Floats) -> Floats:
        normaliser, proper = np.full(len(eta), np.nan), eta[:, 1] > 0
        mean, sd = eta[proper, 0] / eta[proper, 1], eta[proper, 1] ** -0.5
        marginal = self.likelihood.log_marginal(cases[proper], mean, sd)
        marginal = marginal + self.likelihood.log_constant(cases[proper])
        normaliser[proper] = marginal + np.log(sd) + (mean / sd) ** 2 / 2
        return normaliser

    def order(self, link: Link) -> Floats | None:
        return np.array([1.0, 0]) if self.likelihood.is_ordered else None


class TableLikelihood(TwoGroups, EffectLikelihood):
    """That of a table's log OR or log RR, with a flat prior for the groups' common level on that scale."""

    is_ordered = True

    def __init__(self, counts: Floats, on: Link) -> None:
        super().__init__(counts)
        self.on, self.informative = on, ~is_silent(counts, on)
        kind = OddsSlices if on is LOGIT else RiskSlices
        self.slices = kind(self.log_likelihood, self.logits, self.precision)
        self.centre, self.scale = self.slices.log_total.centre, self.slices.log_total.scale

    def __call__(self, cases: Rows, delta: Floats) -> Floats:
        return self._centred(cases, delta)

    def log_constant(self, cases: Rows) -> Floats:
        return np.asarray((self.informative * self.log_at_centre)[cases])

    def posteriors(self, link: Link, cases: Rows, mean: Floats, sd: Floats) -> Parts:
        # A silent table leaves the ratio its prior, whose sign is that of every effect.
        direct, parts = ~self.informative[cases] | (link is self.on), Parts()
        if len(rows := where_true(direct)):
            parts.append((rows, Contrast(self._joint(cases[rows], mean[rows], sd[rows]).marginal, link)))
        if len(rows := where_true(~direct)):
            # Flat in the log risks, a group's logit has the upper tail of one more non-event.
            orders = (self.counts[cases[rows]].T[[3, 1]] + (1 if self.on is LOG else np.inf)) * [[-1], [1]]
            parts.append((rows, Curved(self._joint(cases[rows], mean[rows], sd[rows]), link, orders)))
        return parts

    def log_marginal(self, cases: Rows, mean: Floats, sd: Floats) -> Floats:
        joint = self._joint(cases, mean, sd)
        rows, mode = joint.marginal.rows, joint.marginal.mode
        log_prior = -(((mode - mean) / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi))
        constant = log_prior - joint.log_prior(rows, mode)
        return np.asarray(joint.marginal.log_mass + constant)

    def _centred(self, cases: Rows, delta: Floats) -> Floats:
        if (told := self.informative[cases]).all():
            return self.slices.log_total(cases, delta)
        log_likelihood = np.zeros_like(delta)
        log_likelihood[..., told] = self.slices.log_total(cases[told], delta[..., told])
        return log_likelihood

    def _joint(self, cases: Rows, mean: Floats, sd: Floats) -> Joint:
        weight, precision = self.informative[cases] / self.scale[cases] ** 2, sd**-2
        width = (weight + precision) ** -0.5
        start = (weight * self.centre[cases] + mean * precision) * width**2

        def log_prior(at: Rows, delta: Floats) -> Floats:
            # Relative to its value at the start, as a mean of 1e6 would otherwise cost digits.
            return np.asarray((start[at] - delta) * ((delta + start[at]) / 2 - mean[at]) * precision[at])

        def log_kernel(at: Rows, delta: Floats) -> Floats:
            return log_prior(at, delta) + self._centred(cases[at], delta)

        kind = Density if self.on is LOGIT else Kinked
        marginal = kind.near(log_kernel, start, width, np.zeros((len(cases), 1)))
        a, b, c, d = self.counts[cases].T
        return Joint(marginal, log_prior, self.slices, cases, np.array([a + c, b + d + 2 * (self.on is LOG)]))


class LogLinearModel(TwoGroups, Exponential):
    """Hyperparameters: the means of (θ1, θ2, θ3), under one covariance matrix.

    θ1 enters the likelihood only through the logit w of the second row's share, which given θ2 and θ3
    is normal with a fixed variance. Integrating w out leaves one function of its mean, for all priors.
    """

    def __init__(self, counts: Floats, covariance: Floats) -> None:
        super().__init__(counts)
        # In exact fractions, as a nearly singular matrix would lose half the digits of the residual.
        exact = np.array([[Fraction(each) for each in row] for row in covariance.tolist()])
        (own, *beside), ((a, b), (_, d)) = exact[0], exact[1:, 1:]
        inverse = np.array([[d, -b], [-b, a]]) / (a * d - b * b)
        self.inverse, self.regression = inverse.astype(float), (inverse @ beside).astype(float)
        self.covariance, self.residual = covariance, float(own - beside @ inverse @ beside)
        self.split = Likelihood(counts[:, 2:].sum(axis=1), counts[:, :2].sum(axis=1))
        scale = np.sqrt(self.residual + 1 / self.split.precision)
        self.log_split = Interpolant(self._log_split, self.split.centre, scale)

    def natural(self, cases: Rows, values: Floats) -> Floats:
        return values

    def at_natural(self, link: Link, cases: Rows, eta: Floats) -> Parts:
        rows, joint = np.arange(len(cases)), self._joint(cases, eta)
        if link is LOGIT:
            return [(rows, Contrast(joint.marginal))]
        return [(rows, Curved(joint, link, joint.rates * [[-1], [1]]))]

    def log_marginal(self, cases: Rows, values: Floats) -> Floats:
        """It is that of all four cells, as the prior is on the groups' sizes too."""
        # Going from (θ2, θ3) to the logits has the Jacobian ½.
        constant = np.log(2) + np.linalg.slogdet(2 * np.pi * self.covariance)[1] / 2
        at_centre = (self.log_at_centre + self.split.log_at_centre)[cases]
        slices = self._slices(cases, values)
        mass = log_masses(slices.log_kernel, slices.centre, slices.precision)
        if (unsure := np.isnan(mass)).any():
            mass[unsure] = self._joint(cases[unsure], values[unsure]).marginal.log_mass
        return np.asarray(mass + at_centre - constant)

    def log_normaliser(self, cases: Rows, eta: Floats) -> Floats:
        rest = eta[:, 1:]
        unexplained = eta[:, 0] - rest @ self.regression
        square = unexplained**2 / self.residual + (rest @ self.inverse * rest).sum(axis=1)
        return np.asarray(self.log_marginal(cases, eta) + square / 2)

    def _joint(self, tables: Rows, values: Floats) -> Joint:
        slices, rows = self._slices(tables, values), np.arange(len(tables))
        table = slices.log_total
        marginal = Density.near(table, table.centre, table.scale, np.zeros((len(rows), 1)))
        return Joint(marginal, lambda at, delta: 0 * delta, slices, rows, np.full((2, len(rows)), np.inf))

    def _slices(self, tables: Rows, values: Floats) -> OddsSlices:
        means = np.ascontiguousarray(values.T)
        (p22, p23), (_, p33) = self.inverse

        def log_kernel(at: Rows, first: Floats, second: Floats) -> Floats:
            theta3 = (first - second) / 2
            off2, off3 = -(first + second) / 2 - means[1, at], theta3 - means[2, at]
            theta1 = means[0, at] + self.regression[0] * off2 + self.regression[1] * off3
            share = theta1 - theta3 + softplus(-second) - softplus(-first)
            log_prior = -(p22 / 2 * off2 + p23 * off3) * off2 - p33 / 2 * off3 * off3
            return np.asarray(
                self.log_likelihood(tables[at], first, second) + self.log_split(tables[at], share) + log_prior
            )

        # The search starts from the posterior that a normal likelihood would give.
        prior_centre = values[:, 1:] @ np.linalg.inv(TO_THETAS).T
        precision = TO_THETAS.T @ self.inverse @ TO_THETAS
        total, pull = self.precision[tables] + precision, (prior_centre - self.logits[tables]) @ precision
        centre = self.logits[tables] + np.linalg.solve(total, pull[:, :, None])[:, :, 0]
        return OddsSlices(log_kernel, centre, total)

    def _log_split(self, tables: Rows, mean: Floats) -> Floats:
        tables, centre = np.broadcast_to(tables, mean.shape).ravel(), mean.ravel()
        weight = self.split.precision[tables]
        precision = weight + 1 / self.residual
        start = (weight * self.split.centre[tables] + centre / self.residual) / precision

        def log_kernel(at: Rows, share: Floats) -> Floats:
            return np.asarray(
                self.split.log(tables[at], share) - (share - centre[at]) ** 2 / (2 * self.residual)
            )

        density = Density.near(log_kernel, start, precision**-0.5, np.zeros((len(tables), 1)))
        return density.log_mass.reshape(mean.shape)
