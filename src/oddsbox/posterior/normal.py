"""Models for normal priors: on the log odds ratio alone, and on all three log-linear parameters."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy.special import log_expit

from ..numerics.arrays import Floats, Mask, Rows
from ..numerics.density import Density
from ..numerics.interpolation import Interpolant
from ..numerics.plane import CONTRAST, Plane
from .base import Exponential, Parts
from .dependent import Contrast, Curved
from .kernels import Binomial
from .links import LOGIT, Link, softplus

# (θ2, θ3) from the logits (z₁, z₂).
TO_THETAS = np.array([[-0.5, -0.5], [0.5, -0.5]])


def has_empty_margin(counts: Floats) -> Mask:
    a, b, c, d = counts.T
    return np.asarray((a + b == 0) | (c + d == 0) | (a + c == 0) | (b + d == 0))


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
        self.centre = np.array([self.first.centre, self.second.centre]).T
        self.precision = np.array([self.first.precision, self.second.precision]).T[:, :, None] * np.eye(2)

    def log_likelihood(self, tables: Rows, first: Floats, second: Floats) -> Floats:
        return self.first.log(tables, first) + self.second.log(tables, second)

    def rough_posterior(self, tables: Rows, mean: Floats, precision: Floats) -> tuple[Floats, Floats]:
        """The centre and precision after a normal prior on the logits, were the likelihood normal."""
        total = self.precision[tables] + precision
        pull = precision @ (mean - self.centre[tables])[:, :, None]
        return self.centre[tables] + np.linalg.solve(total, pull)[:, :, 0], total


class EffectLikelihood(ABC):
    """For a batch of cases, the likelihood of the one effect that a normal prior is on."""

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
        normaliser[proper] = marginal + np.log(sd) + (mean / sd) ** 2 / 2
        return normaliser


class OddsRatioLikelihood(TwoGroups, EffectLikelihood):
    """That of a table's log OR, with flat priors on the row and column effects."""

    @cached_property
    def log_evidence(self) -> Interpolant:
        """The log likelihood of the log OR with the common level integrated out, which all priors share."""
        return Plane(self.log_likelihood, self.centre, self.precision).log_marginal(CONTRAST)

    def posteriors(self, link: Link, cases: Rows, mean: Floats, sd: Floats) -> Parts:
        rows = np.arange(len(cases))
        if link is LOGIT:
            return [(rows, Contrast(self._contrast(cases, mean, sd)))]
        start, _ = self._rough_contrast(cases, mean, sd)

        def of_logits(at: Rows, first: Floats, second: Floats) -> Floats:
            log_prior = _log_normal_ratio(first - second, start[at], mean[at], sd[at])
            return self.log_likelihood(cases[at], first, second) + log_prior

        precision = np.array([[1, -1], [-1, 1]]) / sd[:, None, None] ** 2
        plane = Plane(of_logits, *self.rough_posterior(cases, np.outer(mean, [0.5, -0.5]), precision))
        counts = self.counts[cases].T
        return [(rows, Curved(plane, link, counts[:2] + counts[2:]))]

    def log_marginal(self, cases: Rows, mean: Floats, sd: Floats) -> Floats:
        start, _ = self._rough_contrast(cases, mean, sd)
        at_start = -(((start - mean) / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi))
        constant = np.where(has_empty_margin(self.counts), 0, self.log_at_centre)[cases]
        return np.asarray(self._contrast(cases, mean, sd).log_mass + at_start + constant)

    def _rough_contrast(self, cases: Rows, mean: Floats, sd: Floats) -> tuple[Floats, Floats]:
        weight = ~has_empty_margin(self.counts)[cases] / self.log_evidence.scale[cases] ** 2
        width = (weight + sd**-2) ** -0.5
        return (weight * self.log_evidence.centre[cases] + mean / sd**2) * width**2, width

    def _contrast(self, cases: Rows, mean: Floats, sd: Floats) -> Density:
        informative, (start, width) = (
            ~has_empty_margin(self.counts)[cases],
            self._rough_contrast(cases, mean, sd),
        )

        def log_kernel(at: Rows, contrast: Floats) -> Floats:
            log_density, told = _log_normal_ratio(contrast, start[at], mean[at], sd[at]), informative[at]
            log_density[..., told] += self.log_evidence(cases[at[told]], contrast[..., told])
            return log_density

        return Density.near(log_kernel, start, width, np.zeros((len(cases), 1)))


def _log_normal_ratio(x: Floats, start: Floats, mean: Floats, sd: Floats) -> Floats:
    """The log density at x less that at the start, as a mean of 1e6 would otherwise cost digits."""
    return np.asarray((start - x) * ((x + start) / 2 - mean) / sd**2)


class LogLinearModel(TwoGroups, Exponential):
    """Hyperparameters: the means of (θ1, θ2, θ3), under one covariance matrix.

    θ1 enters the likelihood only through the logit w of the second row's share, which given θ2 and θ3
    is normal with a fixed variance. Integrating w out leaves one function of its mean, for all priors.
    """

    def __init__(self, counts: Floats, covariance: Floats) -> None:
        super().__init__(counts)
        self.covariance, self.inverse = covariance, np.linalg.inv(covariance[1:, 1:])
        self.regression = self.inverse @ covariance[1:, 0]
        self.residual = covariance[0, 0] - self.regression @ covariance[1:, 0]
        self.split = Likelihood(counts[:, 2:].sum(axis=1), counts[:, :2].sum(axis=1))
        scale = np.sqrt(self.residual + 1 / self.split.precision)
        self.log_split = Interpolant(self._log_split, self.split.centre, scale)

    def natural(self, cases: Rows, values: Floats) -> Floats:
        return values

    def at_natural(self, link: Link, cases: Rows, eta: Floats) -> Parts:
        rows, plane = np.arange(len(cases)), self._plane(cases, eta)
        if link is LOGIT:
            return [(rows, Contrast(plane.marginal(CONTRAST)))]
        return [(rows, Curved(plane, link, np.full((2, len(rows)), np.inf)))]

    def log_marginal(self, cases: Rows, values: Floats) -> Floats:
        """It is that of all four cells, as the prior is on the groups' sizes too."""
        # Going from (θ2, θ3) to the logits has the Jacobian ½.
        constant = np.log(2) + np.linalg.slogdet(2 * np.pi * self.covariance)[1] / 2
        at_centre = (self.log_at_centre + self.split.log_at_centre)[cases]
        return np.asarray(self._plane(cases, values).marginal(CONTRAST).log_mass + at_centre - constant)

    def log_normaliser(self, cases: Rows, eta: Floats) -> Floats:
        square = (eta * np.linalg.solve(self.covariance, eta.T).T).sum(axis=1)
        return np.asarray(self.log_marginal(cases, eta) + square / 2)

    def _plane(self, tables: Rows, values: Floats) -> Plane:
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

        prior_centre = values[:, 1:] @ np.linalg.inv(TO_THETAS).T
        precision = TO_THETAS.T @ self.inverse @ TO_THETAS
        return Plane(log_kernel, *self.rough_posterior(tables, prior_centre, precision))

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
