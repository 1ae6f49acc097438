"""Models for normal priors: on the log odds ratio alone, and on all three log-linear parameters."""

from functools import cached_property

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows
from ..numerics.density import Density
from ..numerics.interpolation import Interpolant
from ..numerics.plane import CONTRAST, Plane
from .base import Parts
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


class TwoGroups:
    """The likelihood of both logits, for tables (table, 4)."""

    def __init__(self, counts: Floats) -> None:
        self.counts = counts
        self.first, self.second = Likelihood(*counts.T[:2]), Likelihood(*counts.T[2:])
        self.centre = np.array([self.first.centre, self.second.centre]).T
        self.precision = np.array([self.first.precision, self.second.precision]).T[:, :, None] * np.eye(2)

    def log_likelihood(self, tables: Rows, first: Floats, second: Floats) -> Floats:
        return self.first.log(tables, first) + self.second.log(tables, second)

    def rough_posterior(self, tables: Rows, mean: Floats, precision: Floats) -> tuple[Floats, Floats]:
        """The centre and precision after a normal prior on the logits, were the likelihood normal."""
        total = self.precision[tables] + precision
        pull = precision @ (mean - self.centre[tables])[:, :, None]
        return self.centre[tables] + np.linalg.solve(total, pull)[:, :, 0], total


class NormalModel(TwoGroups):
    """Hyperparameters (mean, sd) of the log OR, with flat priors on the row and column effects."""

    @cached_property
    def log_evidence(self) -> Interpolant:
        """The log likelihood of the log OR with the common level integrated out, which all priors share."""
        return Plane(self.log_likelihood, self.centre, self.precision).log_marginal(CONTRAST)

    def __call__(self, link: Link, tables: Rows, values: Floats) -> Parts:
        rows, (mean, sd) = np.arange(len(tables)), values.T
        informative, evidence = ~has_empty_margin(self.counts)[tables], self.log_evidence
        weight = informative / evidence.scale[tables] ** 2
        width = (weight + sd**-2) ** -0.5
        start = (weight * evidence.centre[tables] + mean / sd**2) * width**2

        def log_prior(at: Rows, contrast: Floats) -> Floats:
            # Relative to its value at the start, as a mean of 1e6 would otherwise cost digits.
            return np.asarray((start[at] - contrast) * ((contrast + start[at]) / 2 - mean[at]) / sd[at] ** 2)

        def of_contrast(at: Rows, contrast: Floats) -> Floats:
            log_density, told = log_prior(at, contrast), informative[at]
            log_density[..., told] += evidence(tables[at[told]], contrast[..., told])
            return log_density

        def of_logits(at: Rows, first: Floats, second: Floats) -> Floats:
            return self.log_likelihood(tables[at], first, second) + log_prior(at, first - second)

        if link is LOGIT:
            return [(rows, Contrast(Density.near(of_contrast, start, width, np.zeros((len(rows), 1)))))]
        precision = np.array([[1, -1], [-1, 1]]) / sd[:, None, None] ** 2
        plane = Plane(of_logits, *self.rough_posterior(tables, np.outer(mean, [0.5, -0.5]), precision))
        counts = self.counts[tables].T
        return [(rows, Curved(plane, link, counts[:2] + counts[2:]))]


class LogLinearModel(TwoGroups):
    """Hyperparameters: the means of (θ1, θ2, θ3), under one covariance matrix.

    θ1 enters the likelihood only through the logit w of the second row's share, which given θ2 and θ3
    is normal with a fixed variance. Integrating w out leaves one function of its mean, for all priors.
    """

    def __init__(self, counts: Floats, covariance: Floats) -> None:
        super().__init__(counts)
        self.inverse = np.linalg.inv(covariance[1:, 1:])
        self.regression = self.inverse @ covariance[1:, 0]
        self.residual = covariance[0, 0] - self.regression @ covariance[1:, 0]
        self.split = Likelihood(counts[:, 2:].sum(axis=1), counts[:, :2].sum(axis=1))
        scale = np.sqrt(self.residual + 1 / self.split.precision)
        self.log_split = Interpolant(self._log_split, self.split.centre, scale)

    def __call__(self, link: Link, tables: Rows, values: Floats) -> Parts:
        rows, means = np.arange(len(tables)), np.ascontiguousarray(values.T)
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
        plane = Plane(
            log_kernel, *self.rough_posterior(tables, prior_centre, TO_THETAS.T @ self.inverse @ TO_THETAS)
        )
        if link is LOGIT:
            return [(rows, Contrast(plane.marginal(CONTRAST)))]
        return [(rows, Curved(plane, link, np.full((2, len(rows)), np.inf)))]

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
