"""The one global search: a grid over the unit cube, then Newton's method from the grid's local minima.

It works in coordinates u with unit = sin²(πu/2). A minimum on a face of the cube is then an ordinary
smooth minimum, so no step needs constraints, and the grid crowds towards the faces.
"""

import itertools
from collections.abc import Callable
from functools import cache

import numpy as np

from ..arrays import Floats, Rows
from ..errors import ConvergenceError

STENCIL = 2.0**-9  # a power of two, so that points mirrored in a face coincide
MIN_RADIUS = 1e-7
MAX_STEPS = 400


def to_unit(u: Floats) -> Floats:
    return np.sin(np.pi / 2 * _folded(u)) ** 2


@cache
def grid(points: tuple[int, ...]) -> Floats:
    """The grid (point, axis). With no axes it has one point."""
    return np.array(list(itertools.product(*(np.linspace(0, 1, count) for count in points))))


def basins(values: Floats, points: tuple[int, ...]) -> tuple[Rows, Rows]:
    """The problems and grid points to start from: each problem's best local minima of values (problem, point)."""
    cube = values.reshape(-1, *points)
    lowest = np.ones(cube.shape, dtype=bool)
    for axis in range(1, cube.ndim):
        along, flags = np.moveaxis(cube, axis, 0), np.moveaxis(lowest, axis, 0)
        flags[1:] &= along[1:] <= along[:-1]
        flags[:-1] &= along[:-1] <= along[1:]
    ranked = np.where(lowest.reshape(values.shape), values, np.inf)
    ranked[values.min(axis=1) == -np.inf] = np.inf
    best = np.argsort(ranked, axis=1, kind="stable")[:, : 2 + 2 ** len(points)]
    problem, place = np.nonzero(np.take_along_axis(ranked, best, axis=1) < np.inf)
    return problem, best[problem, place]


def tolerance_for(values: Floats) -> Floats:
    """A gain too small to pursue, given how much each problem's values (problem, point) vary."""
    finite = np.isfinite(values)
    least = values.min(axis=1, where=finite, initial=np.finfo(float).max)
    spread = np.where(finite, values - least[:, None], 0).max(axis=1)
    return np.asarray(1e-11 * np.minimum(spread, 1) + 4e-15 * np.minimum(np.abs(least), 1e4))


def descend(
    objective: Callable[[Rows, Floats], Floats], u: Floats, value: Floats, tolerance: Floats
) -> tuple[Floats, Floats]:
    """The local minima, and their values, from each start u (start, axis), with a trust region."""
    u, value, offsets = u.copy(), value.copy(), _stencil(u.shape[1])
    radius, rows = np.full(len(u), 0.2), np.arange(len(u))
    for _ in range(MAX_STEPS):
        if not len(rows):
            return u, value
        here, width = value[rows], np.minimum(STENCIL, radius[rows])
        around = _folded(u[rows, None] + width[:, None, None] * offsets)
        nearby = objective(np.repeat(rows, len(offsets)), around.reshape(-1, u.shape[1])).reshape(
            len(rows), -1
        )
        step, promised = _newton_step(nearby - here[:, None], width, radius[rows], u.shape[1])

        trial = _folded(u[rows] + step)
        trial = np.where(np.abs(trial - trial.round()) < 0.02 * width[:, None], trial.round(), trial)
        tried, hopeful = np.full(len(rows), np.inf), promised > tolerance[rows]
        if hopeful.any():
            tried[hopeful] = objective(rows[hopeful], trial[hopeful])

        values, points = np.column_stack([tried, nearby]), np.concatenate([trial[:, None], around], axis=1)
        best = values.argmin(axis=1)
        gain = here - values.min(axis=1)
        moved = gain > tolerance[rows]
        u[rows[moved]], value[rows[moved]] = points[moved, best[moved]], values[moved, best[moved]]
        length, earned = np.abs(step).max(axis=1), moved & (here - tried > 0.25 * promised)
        kept = np.maximum(np.minimum(radius[rows], length) / 4, moved * 2 * width)
        radius[rows] = np.where(earned, np.minimum(np.maximum(radius[rows], 2 * length), 0.5), kept)
        rows = rows[(moved | (hopeful & (radius[rows] > MIN_RADIUS))) & (value[rows] > -np.inf)]
    raise ConvergenceError("The search over the set of priors did not settle.")


def _newton_step(rises: Floats, width: Floats, radius: Floats, axes: int) -> tuple[Floats, Floats]:
    """The step to the least of a quadratic model within the radius, and the gain that it promises."""
    steepest = np.where(np.isfinite(rises), np.abs(rises), 0).max(axis=1, keepdims=True)
    rises = np.clip(rises, -steepest, 4 * steepest)  # an infinite neighbour is only a steep one
    forward, backward = np.split(rises, 2, axis=1)
    bends = (forward + backward) / width[:, None] ** 2
    gradient = (forward - backward)[:, :axes] / (2 * width[:, None])
    hessian = bends[:, :axes, None] * np.eye(axes)
    for place, (i, j) in enumerate(itertools.combinations(range(axes), 2), axes):
        hessian[:, i, j] = hessian[:, j, i] = (bends[:, place] - bends[:, i] - bends[:, j]) / 2

    curvature, basis = np.linalg.eigh(hessian)
    slope = np.einsum("nij,ni->nj", basis, gradient)
    is_bowl = curvature * radius[:, None] > np.abs(slope)
    downhill = np.where(slope > 0, -1, 1) * ((slope != 0) | (curvature < 0))
    along = np.where(is_bowl, -slope / np.where(is_bowl, curvature, 1), downhill * radius[:, None])
    return np.einsum("nij,nj->ni", basis, along), -(slope * along + curvature * along**2 / 2).sum(axis=1)


@cache
def _stencil(axes: int) -> Floats:
    """Steps along each axis and each pair of axes, then their opposites."""
    single = np.eye(axes)
    forward = np.array([*single, *(a + b for a, b in itertools.combinations(single, 2))])
    return np.vstack([forward, -forward])


def _folded(u: Floats) -> Floats:
    """The mirror image in [0, 1]."""
    return np.abs(u - 2 * np.round(u / 2))
