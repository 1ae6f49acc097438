"""Means and variances of posteriors whose weight steps up or down at given values of the effect."""

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.pieces import Pieces, crossing, inner_nodes
from .base import Posterior
from .integrands import OfEffect
from .scales import Scale
from .spikes import Spread
from .stieltjes import is_point, tabulate

# A ratio is integrated up to e^92 times its mean. What lies further out is known from the whole mean.
_CAP = 92.0
# Powers have no kinks, so the estimates of their errors are a hundred times too high.
_TOLERANCE = 3e-9


class Partial:
    """The partial moments of some rows, tabulated once. `gain` is the greatest ratio of two weights.

    Rows that are not `wanted`, or that no finite weight can move, keep their own mean and variance.
    """

    def __init__(
        self, base: Posterior, rows: Rows, scale: Scale, with_variance: bool, gain: Floats, wanted: Mask
    ) -> None:
        distinct, each = np.unique(rows, return_inverse=True)
        self.scale, place = scale, scale.place(base, distinct)[each]
        self.whole = Spread(
            place, scale.log_variance(base, distinct)[each] if with_variance else 0 * rows - np.inf
        )
        self.movable = wanted & np.isfinite(place) & (self.whole.log_variance < np.inf)
        if self.movable.any():
            self.movable &= ~is_point(base, rows)
        if not len(own := where_true(self.movable)):
            return
        own = own[np.argsort(-gain[own], kind="stable")]
        distinct, first = np.unique(rows[own], return_index=True)
        own, order = own[first], scale.order
        self._slot, self._origin = np.searchsorted(distinct, rows), place[own]

        def powers(at: Rows, x: Floats) -> Floats:
            y = np.expm1(np.minimum(order * (x - self._origin[at]), _CAP)) if order else x - self._origin[at]
            return np.array([np.ones_like(y), y, y * y][: 2 + with_variance])

        self._pieces = pieces = tabulate(base, rows[own], OfEffect(powers), gain[own], _TOLERANCE)
        self._beyond = np.zeros(pieces.totals.shape)
        if order:
            capped = np.maximum(*pieces.values[1, [[0], [-1]], pieces.ends]) >= np.expm1(_CAP)
            known = np.array([0 * own, np.exp(self.whole.log_variance[own] - 2 * self._origin)])
            self._beyond[1:] = capped * np.maximum(known[: 1 + with_variance] - pieces.totals[1:], 0)

    def weighted(self, at: Rows, cuts: Floats, weights: Floats) -> tuple[Floats, Spread]:
        """The log mass, mean and variance, with weights (cell, point) about sorted cuts (cut, point)."""
        place, log_variance = self.whole.place[at], self.whole.log_variance[at]
        mass = weights[(cuts < place).sum(axis=0), np.arange(len(at))]
        if len(own := where_true(self.movable[at])):
            slot, order = self._slot[at[own]], self.scale.order
            cells = self._pieces.cells(slot, cuts[:, own])
            cells[:, -1 if order > 0 else 0] += self._beyond[:, slot]
            mass[own], *sums = (cells * weights[:, own]).sum(axis=1)
            mean, square = sums[0] / mass[own], sums[-1] / mass[own]
            log_variance[own] = np.log(square - mean * mean) + 2 * order * place[own]
            place[own] += np.log1p(mean) / order if order else mean
        return np.log(mass), Spread(place, log_variance)


def crossings(pieces: Pieces, integrand: OfEffect, level: Floats) -> tuple[Floats, Mask]:
    """Where each row's last function passes its level (cut, row), padded with inf; and if it starts above."""
    x = inner_nodes(pieces.left, pieces.right).T.ravel()
    owner = pieces.owner.repeat(size := pieces.values.shape[1])
    above = pieces.values[-1].T.ravel() > level[owner]
    node = where_true((above[1:] != above[:-1]) & (owner[1:] == owner[:-1]))
    row = owner[node]
    low = crossing(integrand.values, row, x[node], x[node + 1], level[row], above[node], 24)
    slot = np.arange(len(row)) - np.searchsorted(row, row)
    cuts = np.full((slot.max(initial=0) + 1, pieces.count), np.inf)
    cuts[slot, row] = np.where(node % size == size - 1, pieces.right[node // size], low)
    return cuts, above[pieces.ends[0] * size]
