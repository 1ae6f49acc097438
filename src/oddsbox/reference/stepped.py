"""A reference posterior times a step function of its effect."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from mpmath import mp

from .distribution import Cell, Distribution
from .mixed import Mixed
from .precision import Real

_ENDLESS = 1e90


@lru_cache(4)
def reweighted(base: Distribution, cuts: tuple[float, ...], weights: tuple[float, ...]) -> Distribution:
    with base._working():
        return _with_mass(base, cuts, weights)[1]


def _with_mass(
    base: Distribution, cuts: Sequence[float], weights: Sequence[float]
) -> tuple[Real, Distribution]:
    if isinstance(base, Mixed) and any(part._atom is not None for _, part in base._parts):
        parts = [(share, *_with_mass(part, cuts, weights)) for share, part in base._parts]
        mixed = Mixed([(share * mass, part) for share, mass, part in parts])
        return mixed.total, mixed
    if base._atom is None:  # only an atom can lie past a cut that stands for an infinite one
        start, stop = sum(cut < -_ENDLESS for cut in cuts), sum(cut < _ENDLESS for cut in cuts)
        cuts, weights = cuts[start:stop], weights[start : stop + 1]
    stepped = Stepped(base, cuts, weights)
    return stepped.mass, stepped if base._atom is None else base


class Stepped(Distribution):
    """There is one more weight than there are cuts, and each holds up to and at its cut."""

    def __init__(self, base: Distribution, cuts: Sequence[float], weights: Sequence[float]) -> None:
        extra = math.ceil(math.log10(max(weights) / min(weights)))
        super().__init__(base.measure, base.digits, base._lost + extra)
        self._base, self._cuts, self._weights = base, [mp.mpf(cut) for cut in cuts], weights
        self.mass = self._between(mp.ninf, mp.inf)

    def _cells(self, within: Cell) -> Iterator[Cell]:
        """Its parts between the cuts."""
        for weight, (start, end) in zip(self._weights, pairwise([mp.ninf, *self._cuts, mp.inf]), strict=True):
            if (low := max(start, within.low)) < (high := min(end, within.high)):
                yield Cell(low, high, weight * within.weight)

    def _between(self, low: Real, high: Real) -> Real:
        total, tail = mp.zero, self._base._known_tail
        for start, end, weight in self._cells(Cell(low, high)):
            from_above = tail(start, False) > 0.99  # the CDF would lose digits
            total += weight * abs(tail(end, from_above) - tail(start, from_above))
        return total

    def _distance(self, power: Real, centre: Real, cells: Sequence[Cell]) -> Real:
        return (
            self._base._distance(power, centre, [part for cell in cells for part in self._cells(cell)])
            / self.mass
        )

    def _tail(self, y: Real, upper: bool) -> Real:
        return (self._between(y, mp.inf) if upper else self._between(mp.ninf, y)) / self.mass

    def _density(self, y: Real) -> Real:
        return self._base._density(y) * self._weights[sum(cut < y for cut in self._cuts)] / self.mass

    def _location(self) -> tuple[Real, Real]:
        return self._base._location()

    def _quantile(self, p: Real, guess: Real | None) -> Real:
        left, start = p * self.mass, mp.ninf
        for weight, end in zip(self._weights, [*self._cuts, mp.inf], strict=True):
            if left <= (cell := self._between(start, end)) or end == mp.inf:
                return self._base._quantile(
                    min(self._base._known_tail(start, False) + left / weight, 1), guess
                )
            left, start = left - cell, end
        raise AssertionError
