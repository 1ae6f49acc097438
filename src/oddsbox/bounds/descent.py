"""Local descent from many starts at once, in the coordinates of `starts`."""

import itertools
from collections.abc import Callable
from functools import cache

import numpy as np

from ..errors import ConvergenceError
from ..numerics.arrays import Floats, Rows

Objective = Callable[[Rows, Floats], Floats]

STENCIL = 2.0**-9  # a power of two, so that points mirrored in a face coincide
MIN_RADIUS = 1e-7
# A start that needs more steps is in a curved valley, whose gentle fall a wide stencil's bias would hide.
SLOW = 12
# A start that still trails after this many steps is creeping towards a limit that another has reached.
PATIENCE = 60
MAX_STEPS = 600


def descend(
    objective: Objective, problem: Rows, u: Floats, value: Floats, tolerance: Floats, ceiling: float
) -> tuple[Floats, Floats]:
    """The local minima, and their values, from each start u (start, axis) of each `problem`.

    A fine stencil gives a quadratic model, trusted within a radius. Where the model fails, as at a kink
    or a cliff, the stencil widens to the radius and becomes a pattern search. Values above the `ceiling`
    only show the way, so small gains there are not pursued.
    """
    u, value, axes = u.copy(), value.copy(), u.shape[1]
    rows, offsets = np.flatnonzero(np.isfinite(value)), _stencil(axes)
    radius, fine, smooth = np.full(len(rows), 0.2), np.full(len(rows), STENCIL), np.ones(len(rows), bool)
    for steps in range(MAX_STEPS):
        if not len(rows):
            return u, value
        here, width = value[rows], np.where(smooth, np.minimum(fine, radius), radius)
        enough = np.where(here > ceiling, 1e-4 * (here - ceiling), 0) + tolerance[rows]
        around = folded(u[rows, None] + width[:, None, None] * offsets)
        nearby = objective(rows.repeat(len(offsets)), around.reshape(-1, axes)).reshape(len(rows), -1)
        step, promised, stiffness, across = _newton_step(nearby - here[:, None], width, radius, axes)
        widest = STENCIL / 32 ** min(steps // SLOW, 2)
        fine = np.minimum(np.where(smooth, _stencil_width(stiffness, here), fine), widest)

        trial = folded(u[rows] + step)
        trial = np.where(
            np.abs(trial - trial.round()) < 0.02 * np.minimum(width, fine)[:, None], trial.round(), trial
        )
        tried, hopeful = np.full(len(rows), np.inf), promised > enough
        if hopeful.any():
            tried[hopeful] = objective(rows[hopeful], trial[hopeful])
        if axes > 1 and (off := hopeful & (fine < STENCIL) & (here - tried < 0.5 * promised)).any():
            sideways = across[off] * (8 * fine[off, None])
            trial[off], tried[off] = _back_to_valley(objective, rows[off], trial[off], tried[off], sideways)

        values, points = np.column_stack([tried, nearby]), np.concatenate([trial[:, None], around], axis=1)
        best, moved = values.argmin(axis=1), here - values.min(axis=1) > enough
        u[rows[moved]], value[rows[moved]] = points[moved, best[moved]], values[moved, best[moved]]
        coarse = width > 4 * fine
        leading = np.full(problem.max() + 1, np.inf)
        np.minimum.at(leading, problem, value)
        going = moved | ((hopeful | coarse | ~smooth) & (radius > MIN_RADIUS))
        going &= leading[problem[rows]] > -np.inf
        if steps >= PATIENCE:
            going &= value[rows] == leading[problem[rows]]

        length, earned = np.abs(step).max(axis=1), moved & (here - tried > 0.25 * promised)
        radius = np.select(
            [earned, smooth & coarse, smooth & hopeful, moved & ~smooth & (best > 0)],
            [np.maximum(radius, 2 * length), radius, np.maximum(length / 4, moved * width), 2 * radius],
            radius / 4,
        )
        # In a narrow valley a wide stencil sees only the walls, so the model gets another try instead.
        is_nearer = moved & ~smooth & (best == 0)  # than the wide stencil's points
        smooth = earned | is_nearer | (~hopeful & ~moved) | (smooth & (fine < STENCIL) & (radius > 8 * fine))
        rows, radius, fine, smooth = rows[going], np.minimum(radius[going], 0.5), fine[going], smooth[going]
    raise ConvergenceError("The search over the set of priors did not settle. Try a narrower set.")


def _stencil_width(stiffness: Floats, value: Floats) -> Floats:
    """A width across which the stiffest direction rises by little enough for the others to be seen."""
    wanted = np.sqrt(1e-3 * np.maximum(np.abs(value), 1) / np.maximum(stiffness, 1))
    return np.asarray(2 ** np.floor(np.log2(np.clip(wanted, MIN_RADIUS, STENCIL))))


def _back_to_valley(
    objective: Objective, rows: Rows, u: Floats, value: Floats, sideways: Floats
) -> tuple[Floats, Floats]:
    """A straight step leaves a curved valley. One parabola across it finds the floor again."""
    left, right = objective(np.tile(rows, 2), folded(np.vstack([u - sideways, u + sideways]))).reshape(2, -1)
    with np.errstate(all="ignore"):
        shift = np.nan_to_num((left - right) / (2 * (left + right - 2 * value)), posinf=0, neginf=0)
    floor = folded(u + shift[:, None] * sideways)
    found = objective(rows, floor)
    return np.where((found < value)[:, None], floor, u), np.minimum(found, value)


def _newton_step(
    rises: Floats, width: Floats, radius: Floats, axes: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """The model's best step within the radius, its gain, and its stiffest curvature and direction."""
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
    along = np.where(is_bowl, -slope / np.where(is_bowl, curvature, 1), np.copysign(radius[:, None], -slope))
    gains = -(slope + curvature * along / 2) * along
    # A long step along a flat direction gains nothing, and spoils the others.
    along *= is_bowl | (gains > 1e-3 * gains.max(axis=1, keepdims=True))
    return np.einsum("nij,nj->ni", basis, along), gains.sum(axis=1), curvature[:, -1], basis[:, :, -1]


@cache
def _stencil(axes: int) -> Floats:
    """Steps along each axis and each pair of axes, then their opposites."""
    single = np.eye(axes)
    forward = np.array([*single, *(a + b for a, b in itertools.combinations(single, 2))])
    return np.vstack([forward, -forward])


def folded(u: Floats) -> Floats:
    """The mirror image in [0, 1]."""
    return np.abs(u - 2 * np.round(u / 2))
