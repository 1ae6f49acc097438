"""A cache for smooth functions that are dear to evaluate: Chebyshev pieces, fitted on first use."""

import numpy as np
from numpy.polynomial import chebyshev

from ..errors import ConvergenceError
from .arrays import Complexes, Floats, Rows
from .roots import Function

DEGREE = 20
_NODES = chebyshev.chebpts2(DEGREE + 1)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, DEGREE))
# The line is cut at 0, ±9, ±36, ±144, … scales from the centre. A cell is fitted when a point falls in it.
_FIRST_CUT, _GROWTH = 9.0, 4.0
TOLERANCE = 3e-10
MAX_ROUNDS, MAX_PIECES = 60, 2000


class Interpolant:
    """Stands in for `function(rows, x)` anywhere on the line, within TOLERANCE or rounding noise.

    A `kinked` function need not be smooth at 0.
    """

    def __init__(self, function: Function, centre: Floats, scale: Floats, kinked: bool = False) -> None:
        self.function, self.centre, self.scale, self.kinked = function, centre, scale, kinked
        # Complex numbers sort by real part first, so one search finds the row and the piece in it.
        self._keys: Complexes = np.array([complex(-1, 0)])
        self._ends: Floats = np.zeros(1)
        self._series: Floats = np.zeros((DEGREE + 1, 1))

    def __call__(self, rows: Rows, x: Floats) -> Floats:
        keys = rows + 1j * x
        piece = np.searchsorted(self._keys, keys, side="right") - 1
        missing = (self._keys.real[piece] != rows) | (x > self._ends[piece])
        if missing.any():
            self._fit_cells(keys[missing])
            piece = np.maximum(np.searchsorted(self._keys, keys, side="right") - 1, 0)
        left, right = self._keys.imag[piece], self._ends[piece]
        twice = (4 * x - 2 * (left + right)) / (right - left)
        series = self._series.take(piece, axis=1)
        current, previous = series[-1], np.zeros_like(x)
        for coefficient in series[-2:0:-1]:
            current, previous = coefficient + twice * current - previous, current
        return np.asarray(series[0] + twice / 2 * current - previous)

    def _fit_cells(self, keys: Complexes) -> None:
        rows = keys.real.astype(np.intp)
        if not np.isfinite(keys.imag).all():
            raise ConvergenceError("A posterior density was needed beyond the range of floating point.")
        cuts = _FIRST_CUT * _GROWTH ** np.arange(40)
        cuts = np.concatenate([-cuts[::-1], [0], cuts])
        cell = np.searchsorted(cuts, (keys.imag - self.centre[rows]) / self.scale[rows])
        # Rounding may name the neighbour of the cell that holds a point on a cut.
        cell += keys.imag > self.centre[rows] + self.scale[rows] * cuts[cell]
        cell -= keys.imag < self.centre[rows] + self.scale[rows] * cuts[cell - 1]
        rows, cell = np.divmod(np.unique(rows * len(cuts) + cell), len(cuts))
        left, right = self.centre[rows] + self.scale[rows] * np.array([cuts[cell - 1], cuts[cell]])
        if self.kinked and (across := (left < 0) & (right > 0)).any():
            rows, left = np.append(rows, rows[across]), np.append(left, 0 * right[across])
            right = np.append(np.where(across, 0, right), right[across])

        for _ in range(MAX_ROUNDS):
            middle = (left + right) / 2
            values = self.function(rows, middle + _NODES[:, None] * (right - left) / 2)
            series = _TO_SERIES @ values
            # Rounding blurs the values, and the points too, which tells where the function is steep.
            slope = 2 * np.abs(series[1]) / (right - left)
            noise = 1e-13 * np.abs(values).min(axis=0) + 1e-15 * (1 + np.abs(middle)) * slope
            good = np.abs(series[-2:]).max(axis=0) <= TOLERANCE + noise
            self._store(rows[good] + 1j * left[good], right[good], series[:, good])
            if good.all():
                return
            rows, left, middle, right = rows[~good], left[~good], middle[~good], right[~good]
            if np.bincount(rows).max() > MAX_PIECES:
                break
            rows, left, right = np.tile(rows, 2), np.append(left, middle), np.append(middle, right)
        raise ConvergenceError("A posterior density could not be tabulated to the required accuracy.")

    def _store(self, keys: Complexes, ends: Floats, series: Floats) -> None:
        keys = np.append(self._keys, keys)
        order = np.argsort(keys)
        self._keys, self._ends = keys[order], np.append(self._ends, ends)[order]
        self._series = np.ascontiguousarray(np.hstack([self._series, series])[:, order])
