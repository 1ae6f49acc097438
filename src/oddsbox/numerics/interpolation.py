"""A cache for smooth functions that are dear to evaluate: polynomial pieces, fitted on first use."""

import numpy as np
from numpy.polynomial import chebyshev

from ..errors import ConvergenceError
from .arrays import Floats, Mask, Rows
from .roots import Function

DEGREE = 20
_NODES = chebyshev.chebpts2(DEGREE + 1)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, DEGREE))
# A series that has passed its check falls fast enough for plain powers to lose no digits that matter.
_TO_POWERS = np.array(
    [np.pad(chebyshev.cheb2poly([0] * k + [1]), (0, DEGREE - k)) for k in range(DEGREE + 1)]
).T
# The line is first cut at these many units from the centre.
_CUTS = np.append([1.0, 3, 5], 9 * 3.0 ** np.arange(50))
_CUTS = np.append(-_CUTS[::-1], _CUTS)
TOLERANCE = 3e-10
MAX_ROUNDS, MAX_PIECES = 60, 2000


class Interpolant:
    """Stands in for `function(rows, x)` anywhere on the line, within TOLERANCE or rounding noise.

    The functions are logs of densities, with roughly this centre and scale. A `kinked` one need not be
    smooth at 0.
    """

    def __init__(self, function: Function, centre: Floats, scale: Floats, kinked: bool = False) -> None:
        self.function, self.centre, self.scale, self.kinked = function, centre, scale, kinked
        # Logistic curves are smooth across about a unit, but far from a narrow peak rounding would blur it.
        self._unit = np.maximum(np.minimum(1e4 * scale**2, 1.5), 3 * scale)
        # Each row's line is a list of pieces (row, place): where each starts, and its fit if it has one.
        self._starts = np.full((len(centre), 2), [-np.inf, np.inf])
        self._fit_of = np.full(self._starts.shape, -1)
        # For each fit, the middle of its piece, the inverse of its half-width, and its powers from the top.
        self._fits: Floats = np.empty((DEGREE + 3, 0))

    def __call__(self, rows: Rows, x: Floats) -> Floats:
        fit = self._fit_of.take(self._places(rows, x))
        if fit.min(initial=0) < 0:
            self._cover(np.broadcast_to(rows, x.shape)[fit < 0], x[fit < 0])
            fit = self._fit_of.take(self._places(rows, x))
        middle, stretch, value, *powers = self._fits.take(fit, axis=1)
        offset = (x - middle) * stretch
        for power in powers:
            value *= offset
            value += power
        return np.array(value)

    def _places(self, rows: Rows, x: Floats) -> Rows:
        """The flat position of each point's piece, by bisection: the lists' length is a power of 2."""
        step = self._starts.shape[1]
        place = rows * step
        while step := step // 2:
            place = place + step * (x >= self._starts.take(place + step))
        return place

    def _cover(self, rows: Rows, x: Floats) -> None:
        """Fit the pieces that hold these points. One that fails is halved, and an unused half can wait."""
        units = (x - self.centre[rows]) / self._unit[rows]
        if not (np.abs(units) < _CUTS[-3]).all():
            raise ConvergenceError("A posterior density was needed beyond the range of floating point.")
        # With the cells on both sides, as rounding may name the neighbour of one that holds a point.
        owners, cell = np.divmod(np.unique(rows * len(_CUTS) + _CUTS.searchsorted(units)), len(_CUTS))
        cuts = self.centre[owners] + self._unit[owners] * _CUTS[cell + np.arange(-2, 2)[:, None]]
        cuts = np.vstack([cuts, 0 * owners]) if self.kinked else cuts
        self._cut(np.tile(owners, len(cuts)), cuts.ravel())
        for _ in range(MAX_ROUNDS):
            places = self._places(rows, x)
            waiting = self._fit_of.take(places) < 0
            rows, x = rows[waiting], x[waiting]
            if not len(places := np.unique(places[waiting])):
                return
            if self._starts.shape[1] > MAX_PIECES:
                break
            owners, (left, right) = places // self._starts.shape[1], self._starts.take([places, places + 1])
            fits, good = self._fitted(owners, left, right)
            self._fit_of.put(places[good], self._fits.shape[1] + np.arange(good.sum()))
            self._fits = np.hstack([self._fits, fits[:, good]])
            self._cut(owners[~good], fits[0, ~good])
        raise ConvergenceError("A posterior density could not be tabulated to the required accuracy.")

    def _fitted(self, rows: Rows, left: Floats, right: Floats) -> tuple[Floats, Mask]:
        middle, half = (left + right) / 2, (right - left) / 2
        values = self.function(rows, middle + _NODES[:, None] * half)
        series = _TO_SERIES @ (values - values[DEGREE // 2])
        # Rounding blurs the values, and the points too, which tells where the function is steep.
        noise = 1e-13 * np.abs(values).min(axis=0) + 1e-15 * (1 + np.abs(middle)) * np.abs(series[1]) / half
        powers = _TO_POWERS @ series
        powers[0] += values[DEGREE // 2]
        return np.vstack([middle, 1 / half, powers[::-1]]), np.abs(series[-2:]).max(
            axis=0
        ) <= TOLERANCE + noise

    def _cut(self, rows: Rows, x: Floats) -> None:
        """Start pieces at these points, where none starts yet. No fitted piece holds one inside it."""
        if not len(rows):
            return
        held = self._starts < np.inf
        # Complex numbers sort by their real part first.
        keys = np.append(held.nonzero()[0], rows).astype(complex)
        keys.imag = np.append(self._starts[held], x)
        keys, first = np.unique(keys, return_index=True)
        fits, rows = np.append(self._fit_of[held], np.full(len(x), -1))[first], keys.real.astype(np.intp)
        places = np.arange(len(rows)) - rows.searchsorted(rows)
        shape = len(held), 2 ** int(places.max() + 1).bit_length()
        self._starts, self._fit_of = np.full(shape, np.inf), np.full(shape, -1)
        self._starts[rows, places], self._fit_of[rows, places] = keys.imag, fits
