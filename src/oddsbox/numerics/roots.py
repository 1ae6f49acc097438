"""Roots and peaks of a batch of functions of one variable. Finished rows drop out of each loop."""

from collections.abc import Callable

import numpy as np

from ..errors import ConvergenceError
from .arrays import Floats, Rows, where_true

Function = Callable[[Rows, Floats], Floats]

MAX_STEPS = 300
# After this many steps the root may be orders of magnitude away, so the bracket is halved in exponent.
PLAIN_STEPS = 16


def solve(
    function: Callable[[Rows, Floats], tuple[Floats, Floats]],
    start: Floats,
    scale: Floats,
    bracket: tuple[float, float],
    tolerance: float,
) -> Floats:
    """Where each increasing function crosses 0, by Newton's method inside a shrinking bracket.

    `function` gives values and slopes. A row ends, with one more step, when its value is within
    `tolerance` or quadratic convergence shows that this step takes it far inside. `scale` is the
    expected distance to the root. At a jump, the result is the least float at or past it.
    """
    roots, rows, x = np.empty_like(start), np.arange(len(start)), start
    low, high = np.full_like(x, bracket[0]), np.full_like(x, bracket[1])
    reach, last_move, last_size = 4 * scale, np.full_like(x, np.inf), np.zeros_like(x)
    for steps in range(MAX_STEPS):
        if not len(rows):
            return roots
        value, slope = function(rows, x)
        if np.isnan(value).any():
            break
        past = value >= 0
        low, high = np.where(past, low, x), np.where(past, x, high)
        newton, size = x - value / slope, np.abs(value)
        inside = (low < newton) & (newton < high)
        predicted = size * size * np.maximum(size / (last_size * last_size), 0.1)
        close = (size <= tolerance) | (inside & (predicted <= 1e-3 * tolerance))
        done = close | (np.nextafter(low, np.inf) >= high)
        if finished := np.count_nonzero(done):
            roots[rows] = np.where(close, np.where(inside, newton, x), high)
        if finished == len(rows):
            return roots

        trusted = inside & (np.abs(newton - x) < 0.7 * last_move)
        if steps < PLAIN_STEPS:
            target = np.where(trusted, newton, _middle(low, high, bracket) if steps > 2 else (low + high) / 2)
            moved = np.minimum(np.maximum(target, x - reach), x + reach)
            reach = np.where(moved == target, reach, 4 * reach)
        else:
            moved = np.where(trusted, newton, _middle_float(low, high))
        x, last_move, last_size = moved, np.abs(moved - x), np.where(moved == newton, size, 0)
        if finished:
            going = where_true(~done)
            rows, x, low, high = rows[going], x[going], low[going], high[going]
            reach, last_move, last_size = reach[going], last_move[going], last_size[going]
    raise ConvergenceError("A root could not be found to the required accuracy.")


def _middle(low: Floats, high: Floats, ends: tuple[float, float]) -> Floats:
    """The midpoint or, close to an end of the whole range, that in the exponent of the distance from it."""
    end = np.where(low - ends[0] < ends[1] - high, *ends)
    near, far = np.sort(np.abs([end - low, end - high]), axis=0)
    crowded = end + np.sign(low + high - 2 * end) * np.sqrt(np.maximum(near, 5e-17 * np.abs(end)) * far)
    return np.where((near < far / 8) & (low < crowded) & (crowded < high), crowded, (low + high) / 2)


def _middle_float(low: Floats, high: Floats) -> Floats:
    """The float with as many floats below it in the bracket as above it."""
    ranks = [np.abs(end).view(np.int64) * np.sign(end).astype(np.int64) for end in (low, high)]
    middle = ranks[0] // 2 + ranks[1] // 2 + (ranks[0] & ranks[1] & 1)
    return np.asarray(np.abs(middle).view(np.float64) * np.sign(middle))


def climb(log_density: Function, start: Floats, scale: Floats) -> tuple[Floats, Floats]:
    """A point near the top of each unimodal log density, and the width of the peak there."""
    peaks, widths = np.empty_like(start), np.empty_like(start)
    rows, x, step = np.arange(len(start)), start, scale
    for _ in range(MAX_STEPS):
        points = x + np.array([[0.0], [-1.0], [1.0]]) * step
        heights = log_density(rows, points)
        left, right = heights[0] - heights[1:]
        bend = np.maximum(left + right, 1e-12)
        shift = np.minimum(np.maximum((left - right) / (2 * bend), -8), 8)
        vertex = x + shift * step
        enclosed = np.minimum(left, right) >= 0
        done = enclosed & (bend <= 2)
        peaks[rows], widths[rows] = vertex, step / np.sqrt(bend)
        if done.all():
            return peaks, widths

        going = where_true(~done)
        rows, points = rows[going], np.vstack([points, vertex])[:, going]
        best = np.argmax(np.vstack([heights[:, going], log_density(rows, points[3])]), axis=0)
        x = points[best, np.arange(len(rows))]
        growth = np.where(best == 3, np.where(np.abs(shift[going]) == 8, 8, 1), 2)
        step = step[going] * np.where(enclosed[going], np.maximum(bend[going] ** -0.5, 0.05), growth)
    raise ConvergenceError("The peak of a posterior density could not be located.")
