"""A box of four shares cut with the simplex.

A point is given by its mass on the table's diagonal, and by how that mass and the rest are each split
between their two cells. These are the directions in which the effect measures are ordered.
"""

import itertools
from functools import cached_property

import numpy as np

from ..numerics.arrays import Floats
from .ranges import interpolate

DIAGONAL, OFF_DIAGONAL = (0, 3), (1, 2)
ROUNDING = 1e-15
SUM_TOLERANCE = 1e-6  # shares may come in single precision

Pair = tuple[int, int]


class CutBox:
    def __init__(self, low: Floats, high: Floats) -> None:
        # Each share is also bounded by what the other three leave. Rounding alone must not move a bound:
        # a share of exactly 0 is a limit, and one of 1e-17 is not.
        least, most = 1 - (high.sum() - high), 1 - (low.sum() - low)
        self.low = np.where(least > low + ROUNDING, np.minimum(least, high), low)
        self.high = np.where(most < high - ROUNDING, np.maximum(most, self.low), high)
        self.high = np.where(self.high - self.low <= ROUNDING * (low < high), self.low, self.high)

    @cached_property
    def masses(self) -> tuple[float, float]:
        """The least and greatest mass on the diagonal."""
        on, off = list(DIAGONAL), list(OFF_DIAGONAL)
        least = max(self.low[on].sum(), 1 - self.high[off].sum())
        most = min(self.high[on].sum(), 1 - self.low[off].sum())
        return float(least), float(most if most > least + ROUNDING else least)

    def slabs(self) -> list[tuple[float, float]]:
        """Ranges of the diagonal's mass, in each of which the same faces bound both splits."""
        least, most = self.masses
        turns = [self.low[i] + self.high[j] for i, j in (DIAGONAL, DIAGONAL[::-1])]
        turns += [1 - self.low[i] - self.high[j] for i, j in (OFF_DIAGONAL, OFF_DIAGONAL[::-1])]
        cuts = [least]
        for turn in sorted(turns):
            if cuts[-1] + ROUNDING < turn < most - ROUNDING:
                cuts.append(float(turn))
        return list(itertools.pairwise([*cuts, most]))

    def split_range(self, pair: Pair, mass: float | Floats) -> tuple[Floats, Floats]:
        """The least and greatest share of the pair's first cell, when the two hold this mass."""
        first, second = pair
        least = np.maximum(self.low[first], mass - self.high[second])
        return least, np.maximum(least, np.minimum(self.high[first], mass - self.low[second]))

    def has_slack(self, pair: Pair, mass: float) -> bool:
        least, most = self.split_range(pair, mass)
        return bool(most - least > ROUNDING)

    def point(self, mass: float | Floats, first: Floats, second: Floats) -> Floats:
        """The shares (point, cell), given the diagonal's mass and the shares of cells 0 and 1."""
        shares = np.array([first, second, 1 - mass - second, mass - first]).T
        shares = np.where(shares >= self.high - ROUNDING, self.high, shares)
        return np.where(shares <= self.low + ROUNDING, self.low, shares)

    def point_at(self, mass: Floats, on: Floats, off: Floats) -> Floats:
        """The shares, with each split at a fraction of its range."""
        first = interpolate(*self.split_range(DIAGONAL, mass), on)
        return self.point(mass, first, interpolate(*self.split_range(OFF_DIAGONAL, 1 - mass), off))

    def spread(self, unit: Floats) -> Floats:
        """Points that fill the set, evenly if it is the whole simplex, where the mass is Beta(2, 2)."""
        mass = interpolate(*self.masses, 0.5 - np.sin(np.arcsin(1 - 2 * unit[:, 0]) / 3))
        return self.point_at(mass, unit[:, 1], unit[:, 2])

    def vertices(self) -> Floats:
        """At a vertex three shares or more are at their bounds."""
        masses = sorted({end for slab in self.slabs() for end in slab})
        points = self.point_at(*np.array(list(itertools.product(masses, (0.0, 1.0), (0.0, 1.0)))).T)
        points = points[((points == self.low) | (points == self.high)).sum(axis=1) >= 3]
        _, first = np.unique(points.round(13), axis=0, return_index=True)
        return np.asarray(points[first[::-1]])

    def centre(self, held: dict[int, float]) -> Floats:
        """The point with some shares held, where the others share the rest in proportion to their ranges."""
        low, high = self.low.copy(), self.high.copy()
        low[list(held)] = high[list(held)] = list(held.values())
        if low.sum() > 1 + SUM_TOLERANCE or high.sum() < 1 - SUM_TOLERANCE:
            raise ValueError(
                f"No prior in the set has the shares {list(held.values())}: they cannot sum to 1."
            )
        room = (high - low).sum()
        shares = interpolate(low, high, np.asarray((1 - low.sum()) / room if room else 0.0))
        return np.where(shares <= low + ROUNDING, low, shares)
