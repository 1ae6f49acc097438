"""The model for priors that leave the two risks independent, each with two shapes."""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaln

from ..numerics.arrays import Floats, Mask, Rows
from .base import Exponential, Parts
from .groups import Groups
from .independent import independent
from .kernels import Binomial, Shapes
from .links import IDENTITY, LOGIT, Link, log_risk

Kernel = Callable[[Floats, Floats], Shapes]


class ShapesModel(Exponential):
    """The natural parameters are the shapes that a prior adds to the four cells.

    `shapes(counts, values)` gives them (member, 4), and each group's kernel turns its two into a prior.
    """

    def __init__(
        self,
        counts: Floats,
        shapes: Callable[[Floats, Floats], Floats],
        kernels: tuple[Kernel, Kernel] = (Shapes.beta, Shapes.beta),
        free_limits: bool = False,
    ) -> None:
        self.counts, self.shapes, self.kernels, self.free_limits = counts, shapes, kernels, free_limits

    @property
    def curved(self) -> list[int]:
        return [2 * group for group, kernel in enumerate(self.kernels) if kernel != Shapes.beta]

    def natural(self, cases: Rows, values: Floats) -> Floats:
        return self.shapes(self.counts[cases], values)

    def at_natural(self, link: Link, cases: Rows, eta: Floats) -> Parts:
        return independent(*self._groups(self.counts[cases], eta), link, self.free_limits)

    def log_normaliser(self, cases: Rows, eta: Floats) -> Floats:
        first, second = map(log_mass, self._groups(self.counts[cases], eta))
        return first + second

    def at_limit(self, cases: Rows, eta: Floats) -> Mask:
        return np.asarray(self.counts[cases] + eta == 0)

    def is_steep(self, cases: Rows, low: Floats, high: Floats) -> Mask:
        shape = self.counts[cases] + low
        return np.asarray((shape < 1) & (high - low > 8 * shape * shape))

    def greatest_density(self, link: Link, cases: Rows, low: Floats, high: Floats) -> Floats:
        if self.curved or link is IDENTITY:
            return super().greatest_density(link, cases, low, high)
        # A log density whose slope is at most a shape stays below that shape, and so does a sum with it.
        least, most = self.counts[cases] + low, self.counts[cases] + high
        heights = most if link is LOGIT else np.where(least[:, 1::2] >= 1, most[:, ::2], np.inf)
        return np.asarray(heights.min(axis=1))

    def order(self, link: Link) -> Floats:
        return np.array([1.0, -1, -1, 1])

    def log_marginal(self, cases: Rows, values: Floats) -> Floats:
        if self.free_limits:
            return super().log_marginal(cases, values)
        counts, eta = self.counts[cases], self.natural(cases, values)
        first, second = map(log_marginal, self._groups(0 * counts, eta), counts.T[::2], counts.T[1::2])
        return np.where(((eta == 0) & (counts > 0)).any(axis=1), -np.inf, first + second)

    def _groups(self, counts: Floats, eta: Floats) -> tuple[Shapes, Shapes]:
        (a, b, c, d), (first, second) = counts.T, self.kernels
        return first(eta[:, 0], eta[:, 1]).updated(a, b), second(eta[:, 2], eta[:, 3]).updated(c, d)


def log_mass(shapes: Shapes) -> Floats:
    """The log of each kernel's integral. It is 0 for a risk that is pinned at an end, and NaN if improper."""
    a, b = shapes.left, shapes.right
    with np.errstate(all="ignore"):
        mass, proper = np.where(np.minimum(a, b) == 0, 0, np.nan), np.minimum(a, b) > 0
        mass[proper] = _log_width(shapes.take(proper)) - (a * np.log1p(b / a) + b * np.log1p(a / b))[proper]
    return mass


def log_marginal(prior: Shapes, events: Floats, others: Floats) -> Floats:
    """The log of one group's marginal likelihood over its greatest likelihood, which keeps its digits.

    A shape of 0 is taken as one that is nearly so.
    """
    prior = prior._replace(left=np.maximum(prior.left, 1e-200), right=np.maximum(prior.right, 1e-200))
    posterior = prior.updated(events, others)
    centre = np.log(posterior.left) - np.log(posterior.right)
    heights = below_peak(events, others, centre) + below_peak(prior.left, prior.right, centre)
    return heights + _log_width(posterior) - _log_width(prior)


def below_peak(a: Floats, b: Floats, z: Floats) -> Floats:
    """log θ^a·(1 − θ)^b at finite logits, less its greatest value."""
    both = (a > 0) & (b > 0)
    peak = np.log(np.where(both, a, 1)) - np.log(np.where(both, b, 1))
    heights = Binomial(a, b, peak)(np.arange(len(a)), z)
    return heights if both.all() else np.where(both, heights, a * log_risk(z) + b * log_risk(-z))


def _log_width(shapes: Shapes) -> Floats:
    """The log of a kernel's integral over the greatest θ^left·(1 − θ)^right. No huge terms cancel in it."""
    a, b = shapes.left, shapes.right
    first, second, both = _stirling_rest(np.array([a, b, a + b]))
    width = np.log(2 * np.pi * (1 / a + 1 / b)) / 2 + first + second - both
    if (bent := shapes.excess != 0).any():
        width[bent] = Groups(shapes.take(bent), LOGIT).logit.log_mass
    return np.asarray(width)


def _stirling_rest(x: Floats) -> Floats:
    series = (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x
    return np.where(x > 30, series, gammaln(x) - (x - 0.5) * np.log(x) + x - np.log(2 * np.pi) / 2)
