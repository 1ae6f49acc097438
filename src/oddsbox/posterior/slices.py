"""Joint densities of the two logits, cut into the lines on which one effect δ is constant.

A position t on a line is one of its two logits. A prior on δ is constant along each line, so all such
priors share everything here.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows
from ..numerics.density import Density
from ..numerics.interpolation import Interpolant
from .curves import soft_maximum
from .links import LOG, LOGIT, Link, softplus

# From cases and the two logits.
OfLogits = Callable[[Rows, Floats, Floats], Floats]


class Slices(ABC):
    """Kernels of the two logits, with a rough `centre` (case, 2) and `precision` (case, 2, 2).

    The rough normal shape only starts the searches for each peak: no result rests on it.
    """

    link: Link

    def __init__(self, log_kernel: OfLogits, centre: Floats, precision: Floats) -> None:
        self.log_kernel, self.centre, self.precision = log_kernel, centre, precision
        self.width = precision.sum(axis=(1, 2)) ** -0.5  # of a line's peak, roughly
        self._tilts: dict[tuple[Link, float], Slices] = {}

    @abstractmethod
    def follows_first(self, cases: Rows, delta: Floats) -> Mask:
        """Whether the position on each line is the first logit."""

    @abstractmethod
    def logits(self, cases: Rows, delta: Floats, t: Floats) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def log_along(self, cases: Rows, delta: Floats, t: Floats) -> Floats:
        """The log kernel of (δ, t)."""

    @abstractmethod
    def _start(self, cases: Rows, delta: Floats) -> Floats:
        """Roughly where each line peaks."""

    def anchors(self, cases: Rows, delta: Floats) -> Floats:
        """The positions (line, 2) at which a logit is about 0, and the kernel bends."""
        return np.array([0 * delta, np.where(self.follows_first(cases, delta), delta, -delta)]).T

    def section(self, cases: Rows, delta: Floats) -> Density:
        """The kernels along these lines."""
        return Density.near(
            lambda at, t: self.log_along(cases[at], delta[at], t),
            self._start(cases, delta),
            self.width[cases],
            self.anchors(cases, delta),
        )

    @cached_property
    def log_total(self) -> Interpolant:
        """The log of the kernel's integral along each line, as a function of δ."""

        def along_lines(cases: Rows, delta: Floats) -> Floats:
            lines = self.section(np.broadcast_to(cases, delta.shape).ravel(), delta.ravel())
            return lines.log_mass.reshape(delta.shape)

        gradient = np.exp(self.link.log_slope(self.centre)) * [1, -1]
        variance = (gradient * np.linalg.solve(self.precision, gradient[:, :, None])[:, :, 0]).sum(axis=1)
        centre = self.link.difference(*self.centre.T)
        return Interpolant(along_lines, centre, np.sqrt(variance), kinked=self.link is LOG)

    def tilted(self, link: Link, order: float) -> "Slices":
        """The kernels times a power of the link's ratio."""

        def log_kernel(cases: Rows, first: Floats, second: Floats) -> Floats:
            return self.log_kernel(cases, first, second) + order * link.difference(first, second)

        if (link, order) not in self._tilts:
            self._tilts[link, order] = type(self)(log_kernel, self.centre, self.precision)
        return self._tilts[link, order]


class OddsSlices(Slices):
    """Straight lines of one log OR. The kernel is a density of the two logits."""

    link = LOGIT

    @cached_property
    def _first_is_stiffer(self) -> Mask:
        return np.asarray(self.precision[:, 0, 0] >= self.precision[:, 1, 1])

    def follows_first(self, cases: Rows, delta: Floats) -> Mask:
        # The stiffer logit could not bear the rounding of adding a huge δ.
        return self._first_is_stiffer[cases]

    def logits(self, cases: Rows, delta: Floats, t: Floats) -> tuple[Floats, Floats]:
        first = self._first_is_stiffer[cases]
        return t + delta * ~first, t - delta * first

    def log_along(self, cases: Rows, delta: Floats, t: Floats) -> Floats:
        return self.log_kernel(cases, *self.logits(cases, delta, t))

    def _start(self, cases: Rows, delta: Floats) -> Floats:
        gaps = self.centre[cases] - np.array(self.logits(cases, delta, 0 * delta)).T
        return np.asarray((self.precision[cases].sum(axis=2) * gaps).sum(axis=1) * self.width[cases] ** 2)


class RiskSlices(Slices):
    """Curves of one log RR, traced by the greater risk's logit. The kernel is a density of the log risks."""

    link = LOG

    def follows_first(self, cases: Rows, delta: Floats) -> Mask:
        return delta >= 0

    def logits(self, cases: Rows, delta: Floats, t: Floats) -> tuple[Floats, Floats]:
        gap = np.abs(delta)
        lesser = -gap - soft_maximum(np.log(-np.expm1(-gap)), -t)
        return np.where(delta >= 0, t, lesser), np.where(delta >= 0, lesser, t)

    def log_along(self, cases: Rows, delta: Floats, t: Floats) -> Floats:
        return self.log_kernel(cases, *self.logits(cases, delta, t)) - softplus(t)

    def _start(self, cases: Rows, delta: Floats) -> Floats:
        return np.asarray(self.centre[cases, (delta < 0).astype(np.intp)])
