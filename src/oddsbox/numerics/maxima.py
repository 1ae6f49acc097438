"""The greatest values of a batch of functions of one variable, which need be neither smooth nor unimodal."""

import numpy as np

from .arrays import Floats, Rows
from .roots import Function

_SHARES = np.array([-0.8, -0.6, -0.4, -0.2, 0, 0.2, 0.4, 0.6, 0.8])[:, None]


def summits(function: Function, grid: Floats, count: int, rounds: int) -> tuple[Floats, Floats]:
    """The `count` highest local maxima on a grid (point, row), as places and heights (count, row).

    Each round narrows the bracket around each of them five times. NaN counts as the least height.
    """
    grid, rows = np.sort(grid, axis=0), np.arange(grid.shape[1])
    heights = _heights(function, rows, grid)
    padded = np.pad(heights, ((1, 1), (0, 0)), constant_values=-np.inf)
    tops = np.where((heights > padded[:-2]) & (heights >= padded[2:]), heights, -np.inf)
    best = np.argsort(-tops, axis=0, kind="stable")[:count]
    places, peaks = grid[best, rows], tops[best, rows]

    rank, row = np.isfinite(peaks).nonzero()
    x, each = places[rank, row], np.arange(len(row))
    low = np.max(grid[:, row], axis=0, where=grid[:, row] < x, initial=-np.inf)
    high = np.min(grid[:, row], axis=0, where=grid[:, row] > x, initial=np.inf)
    low, high = np.where(np.isinf(low), x, low), np.where(np.isinf(high), x, high)
    for _ in range(rounds if len(row) else 0):
        points = np.vstack([low, x + _SHARES * np.where(_SHARES < 0, x - low, high - x), high])
        heights = _heights(function, row, points[1:-1])
        top = np.where(heights.max(axis=0) > heights[4], heights.argmax(axis=0), 4)
        low, x, high = points[top, each], points[top + 1, each], points[top + 2, each]
        places[rank, row], peaks[rank, row] = x, heights[top, each]
    return places, peaks


def maximise(function: Function, grid: Floats, count: int = 2, rounds: int = 8) -> tuple[Floats, Floats]:
    """Where each function is greatest, and its value there, from the best `count` starts on the grid."""
    places, peaks = summits(function, grid, count, rounds)
    best, rows = peaks.argmax(axis=0), np.arange(grid.shape[1])
    return places[best, rows], peaks[best, rows]


def _heights(function: Function, rows: Rows, x: Floats) -> Floats:
    return np.asarray(np.fmax(function(rows, x), -np.inf))
