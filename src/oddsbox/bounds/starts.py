"""A grid over the unit cube, and the points on it from which `descent` starts.

It works in coordinates u with unit = sin²(πu/2). A minimum on a face of the cube is then an ordinary
smooth minimum, so no step needs constraints, and the grid crowds towards the faces.
"""

import itertools
from functools import cache

import numpy as np

from ..numerics.arrays import Floats, Rows
from .descent import Objective, folded

FAR_OFF, MAX_LEAPS = 3.0, 8


def to_unit(u: Floats) -> Floats:
    unit = np.sin(np.pi / 2 * folded(u)) ** 2
    return np.where(unit < 1e-36, 0, unit)  # a share that small is rounding, and no set would take it back


@cache
def grid(points: tuple[int, ...]) -> Floats:
    """The grid (point, axis). With no axes it has one point."""
    return np.array(list(itertools.product(*(np.linspace(0, 1, count) for count in points))))


def basins(values: Floats, points: tuple[int, ...]) -> tuple[Rows, Rows]:
    """The problems and grid points to start from: the best local minima of values (problem, point)."""
    cube = values.reshape(-1, *points)
    lowest = np.ones(cube.shape, dtype=bool)
    for axis in range(1, cube.ndim):
        along, flags = np.moveaxis(cube, axis, 0), np.moveaxis(lowest, axis, 0)
        flags[1:] &= along[1:] <= along[:-1]
        flags[:-1] &= along[:-1] <= along[1:]
    ranked = np.where(lowest.reshape(values.shape), values, np.inf)
    best = np.argsort(ranked, axis=1, kind="stable")[:, : 2 + 2 ** len(points)]
    problem, place = np.nonzero(np.take_along_axis(ranked, best, axis=1) < np.inf)
    return problem, best[problem, place]


def leaps(offsets: Floats, points: tuple[int, ...]) -> tuple[Rows, Floats, Floats]:
    """Pairs of neighbours whose posteriors are far to either side of a value: a ridge lies unseen between.

    Given the offsets (problem, point) from that value, it returns the problems and the two ends.
    """
    index, pairs = np.arange(offsets.shape[1]).reshape(points), []
    for axis in range(len(points)):
        along = np.moveaxis(index, axis, 0)
        pairs += [[along[:-1].ravel(), along[1:].ravel()], [along[1:].ravel(), along[:-1].ravel()]]
    low, high = np.hstack(pairs)
    problem, pair = np.nonzero((offsets[:, low] < -FAR_OFF) & (offsets[:, high] > FAR_OFF))
    step = 1 + np.bincount(problem)[problem] // MAX_LEAPS
    kept = np.arange(len(problem)) % step == 0
    return problem[kept], grid(points)[low[pair[kept]]], grid(points)[high[pair[kept]]]


def onto_ridge(offset: Objective, low: Floats, high: Floats) -> Floats:
    """Points between the ends of each leap where the offset is small, by bisection."""
    rows, middle = np.arange(len(low)), (low + high) / 2
    for _ in range(40):
        if not len(rows):
            break
        off = offset(rows, middle[rows])
        low[rows[off < 0]], high[rows[off > 0]] = middle[rows[off < 0]], middle[rows[off > 0]]
        rows = rows[np.abs(off) > 1]
        middle[rows] = (low[rows] + high[rows]) / 2
    return middle


def tolerance_for(values: Floats) -> Floats:
    """A gain too small to pursue, given how much each problem's values (problem, point) vary."""
    finite = np.isfinite(values)
    least = values.min(axis=1, where=finite, initial=np.finfo(float).max)
    spread = np.where(finite, values - least[:, None], 0).max(axis=1)
    return np.asarray(1e-11 * np.minimum(spread, 1) + 4e-15 * np.minimum(np.abs(least), 1e4))
