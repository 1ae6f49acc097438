"""The nodes along μ or τ at which posteriors are weighed, and what can be read between them."""

from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev, legendre
from scipy.special import ndtr

from ...numerics.arrays import Floats, Mask
from ...numerics.quadrature import NODES, ORDER, WEIGHTS

PANEL = 0.75
# A table that serves many values at once follows tails down to this, with fewer digits towards the end.
DEEP = 1e-24
# From the masses at a panel's nodes to the series of the density on [−1, 1], and of its integral from 1.
_TO_DENSITY = np.linalg.inv(chebyshev.chebvander(NODES, ORDER - 1)) / WEIGHTS
_TO_REST = -chebyshev.chebint(_TO_DENSITY, lbnd=1)
_GAUSS, _GAUSS_WEIGHTS = legendre.leggauss(36)
# A normal CDF is a step to within 1e-13 past this many sds.
_STEP = 7.4


class Points:
    """The values at which priors put all their mass."""

    def __init__(self, values: Floats) -> None:
        self.nodes, self.own = np.unique(values, return_inverse=True)


class Axis:
    """Gauss–Lobatto panels in s, where x = centre + unit·sinh(s): even near the centre, geometric far off.

    The `edges` may grow as far as the `limits`, which are also in s.
    """

    def __init__(self, centre: float, unit: float, edges: Floats, limits: tuple[float, float]) -> None:
        self.centre, self.unit, self.limits = centre, unit, limits
        self.edges = np.unique(np.minimum(np.maximum(edges, limits[0]), limits[1]))
        left, right = self.edges[:-1, None], self.edges[1:, None]
        self.half = (right - left)[:, 0] / 2
        places = left * ((1 - NODES) / 2) + right * ((1 + NODES) / 2)
        self.nodes = np.maximum.accumulate(self.value(places).ravel())
        self.log_weights = np.log(unit * np.cosh(places) * WEIGHTS * self.half[:, None]).ravel()

    def value(self, place: Floats) -> Floats:
        return self.centre + self.unit * np.sinh(place)

    def place(self, x: Floats) -> Floats:
        return np.arcsinh((x - self.centre) / self.unit)

    def with_edges(self, more: Floats) -> "Axis":
        return Axis(self.centre, self.unit, np.append(self.edges, more), self.limits)

    def covering(self, low: float, high: float) -> "Axis":
        """The axis with panels added until it holds these values."""
        first, last = self.place(np.array([low, high])).clip(*self.limits)
        short = np.array([self.edges[0] - first, last - self.edges[-1]])
        return self.with_edges(self._beyond(*np.ceil(short / PANEL))) if (short > 0).any() else self

    def edge_before(self, x: Floats, upper: Mask) -> Floats:
        """The last edge on the way out to each x, were the axis long enough."""
        ends = self.covering(x.min(), x.max())._ends
        return np.where(ends[0] < x, ends.take(ends.searchsorted(x) - upper, mode="clip"), x)

    def beyond(self, x: float, upper: bool) -> "Axis":
        """The part above or below x."""
        cut = float(self.place(np.array(x)))
        limits = (cut, self.limits[1]) if upper else (self.limits[0], cut)
        return Axis(self.centre, self.unit, np.append(self.edges, cut + PANEL * np.arange(-1, 2)), limits)

    def refined(self, masses: Floats, slack: Floats, stride: int) -> "Axis":
        """The axis itself if it resolves and holds these masses (row, node), and otherwise a better one.

        Each row's `slack` multiplies the tolerances. An end that is too short gains `stride` panels.
        """
        panels = masses.reshape(len(masses), -1, ORDER)
        error = np.abs(panels @ _TO_DENSITY[-2:].T) @ [0.25, 1]
        # A panel in a tail is held to less error, so that a small probability keeps six digits.
        allowed = 1e-9 * np.sqrt(np.sqrt(panels.sum(axis=2))) + 1e-13
        excess = (error / (allowed * slack[:, None])).max(axis=0)
        ends = masses[:, [0, -1]] / (WEIGHTS[0] * self.half[[0, -1]])
        short = (ends > 2e-11 * slack[:, None]).any(axis=0) & (self.edges[[0, -1]] != self.limits)
        if not (short.any() or (excess > 1).any()):
            return self
        middle, far = self.edges[:-1] + self.half, excess > 3e4
        quarters = [middle[far] + way * self.half[far] for way in (-0.5, 0.5)]
        return self.with_edges(np.concatenate([middle[excess > 1], *quarters, self._beyond(*short * stride)]))

    def tails(self, masses: Floats, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The mass below and above each x, and the density there, for masses (row, node)."""
        place = np.minimum(np.maximum(self.place(x), self.edges[0]), self.edges[-1])
        panel = np.minimum(self.edges.searchsorted(place, "right"), len(self.half)) - 1
        basis = chebyshev_basis((place - self.edges[panel]) / self.half[panel] - 1, ORDER + 1)
        panels = masses.reshape(len(x), -1, ORDER)
        own, totals = panels[np.arange(len(x)), panel], panels @ np.ones(ORDER)
        later = np.arange(len(self.half)) > panel[:, None]
        rest = (basis @ _TO_REST * own).sum(axis=1)
        density = (basis[:, :-1] @ _TO_DENSITY * own).sum(axis=1) / (
            self.half[panel] * self.unit * np.cosh(place)
        )
        return (totals * ~later).sum(axis=1) - rest, (totals * later).sum(axis=1) + rest, density

    def far_tails(self, masses: Floats, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The same for masses that are resolved down to DEEP. Past that, tails are exponential."""
        below, above, density = self.tails(masses, x)
        totals = np.maximum(masses.reshape(len(x), -1, ORDER).sum(axis=2), 1e-300)
        for tail, way in ((below, 1), (above, -1)):
            outside, ends = totals[:, ::way].cumsum(axis=1), self._ends[::way]
            rows, last = np.arange(len(x)), np.minimum((outside < DEEP).sum(axis=1), len(self.half) - 2)
            first, second = outside[rows, last], outside[rows, last + 1]
            rate, past = np.log(second / first) / (ends[last + 2] - ends[last + 1]), x - ends[last + 1]
            at = (way * past < 0) & (self.edges[::way][0] != self.limits[::way][0])
            at &= tail < DEEP
            tail[at] = np.minimum(first * np.exp(rate * past), DEEP)[at]
            density[at] = np.abs(rate[at]) * tail[at]
        return below, above, density

    def blurred(self, x: Floats, sds: Floats, with_tail: bool = True) -> Floats:
        """Weights (2, node, pair) that turn masses into P(X + sd·Z > x), if wanted, and into its density."""
        x, sds = np.broadcast_arrays(x, np.maximum(sds, 1e-100))
        score = ((self.nodes[:, None] - x) / sds).clip(-12, 12)
        weights, near = np.zeros((2, *score.shape)), np.abs(score) < 12
        weights[1] = np.exp(score * score / -2) * near / (np.sqrt(2 * np.pi) * sds)
        if with_tail:
            weights[0] = score > 0
            weights[0][near] = ndtr(score[near])

        # Where a panel is too wide for a normal, its polynomials are integrated against it instead.
        ends = (self._ends[:, None] - x) / sds
        panel, pair = ((np.diff(ends, axis=0) > 5) & (ends[:-1] < 12) & (ends[1:] > -12)).nonzero()
        low, high = (np.clip(ends[panel + side, pair], -_STEP, _STEP)[:, None] for side in (0, 1))
        z, sd, half = (low + high) / 2 + (high - low) / 2 * _GAUSS, sds[pair, None], self.half[panel, None]
        place = self.place(x[pair, None] + sd * np.hstack([z, high]))
        basis = chebyshev.chebvander(np.clip((place - self.edges[panel, None]) / half - 1, -1, 1), ORDER)
        steps = (high - low) / 2 * _GAUSS_WEIGHTS / (half * self.unit * np.cosh(place[:, :-1]))
        normal = np.stack([sd * ndtr(z), np.exp(z * z / -2) / np.sqrt(2 * np.pi)], axis=1)
        within = (normal * steps[:, None]) @ basis[:, :-1, :-1] @ _TO_DENSITY
        within[:, 0] += basis[:, -1] @ _TO_REST
        weights[:, panel[:, None] * ORDER + np.arange(ORDER), pair[:, None]] = within.transpose(1, 0, 2)
        return weights

    @cached_property
    def _ends(self) -> Floats:
        return self.value(self.edges)

    def _beyond(self, before: float, after: float) -> Floats:
        return np.append(
            self.edges[0] - PANEL * np.arange(1, before + 1), self.edges[-1] + PANEL * np.arange(1, after + 1)
        )


def lifts(masses: Floats) -> Floats:
    """Factors (row, node) that make each panel of a tail, down to DEEP, count about as much as the bulk."""
    totals = masses.reshape(len(masses), -1, ORDER).sum(axis=2)
    tails = np.minimum(totals.cumsum(axis=1), totals[:, ::-1].cumsum(axis=1)[:, ::-1])
    # In a steep panel it is the tail at the far edge that must keep its digits.
    tails = np.maximum(tails - totals, 1e-4 * tails)
    return np.asarray(1e-3 / (tails + 1e8 * DEEP)).clip(1).repeat(ORDER, axis=1)


def chebyshev_basis(unit: Floats, size: int) -> Floats:
    """The first Chebyshev polynomials (…, degree), at points that are moved into [−1, 1]."""
    return np.asarray(np.cos(np.arccos(np.minimum(np.maximum(unit, -1), 1))[..., None] * np.arange(size)))
