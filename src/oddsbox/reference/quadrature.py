"""Adaptive Clenshaw-Curtis quadrature of peaked functions on the real line."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .chebyshev import Panel, degree_for
from .precision import FLOOR, Function, Real, tolerance

MAX_STEPS = 2000


class Peak(NamedTuple):
    """Roughly where a function is greatest, and the sd of the bell curve that it resembles there."""

    centre: Real
    scale: Real


def find_peak(f: Function, guess: Real = 0, step: Real = 1) -> Peak:
    """Bracket the mode of a positive unimodal function until it changes little across the bracket."""
    left, middle, right = ((x, mp.ln(f(x))) for x in (mp.mpf(guess) + k * step for k in (-1, 0, 1)))
    for _ in range(MAX_STEPS):
        before, after = middle[0] - left[0], right[0] - middle[0]
        rise, fall = middle[1] - left[1], middle[1] - right[1]
        if min(rise, fall) < 0:
            x = left[0] - 2 * before if rise < fall else right[0] + 2 * after
        elif max(rise / before, fall / after) * max(before, after) > 1:
            x = middle[0] - before / 2 if before > after else middle[0] + after / 2
        else:
            curvature = 2 * (rise / before + fall / after) / (before + after)
            return Peak(middle[0], 1 / mp.sqrt(max(curvature, 1)))
        points = sorted([left, middle, right, (x, mp.ln(f(x)))])
        left, middle, right = points[:3] if points[1][1] > points[2][1] else points[1:]
    raise ConvergenceError("the reference route could not find the mode of an integrand")


def landmarks(f: Function, peak: Peak, digits: int, depth: Real = FLOOR) -> list[Real]:
    """The peak, and ever sparser points on each side until `f` has fallen by the factor `depth`."""
    # A bell curve ends at the first point; but a logistic curve bends within a few units, whatever its sd.
    first = min(peak.scale * (mp.sqrt(5 * digits) + 1), 3)
    least = f(peak.centre) * depth
    points = [peak.centre]
    for step in (-first, first):
        for _ in range(MAX_STEPS):
            points.append(peak.centre + step)
            if f(points[-1]) <= least:
                break
            step *= 3
        else:
            raise ConvergenceError("the reference route met an integrand that does not decay")
    return sorted(points)


def integrate(
    f: Function,
    marks: Iterable[Real],
    digits: int,
    low: Real = mp.ninf,
    high: Real = mp.inf,
    floor: Real = 0,
) -> Real:
    """The integral of a positive `f` from `low` to `high`, to `digits` of itself or of `floor`.

    `marks` are points that show where `f` lives: between neighbours it must hide no second peak.
    """
    return _refine(f, _window(f, marks, digits, low, high), digits, floor)


def integrate_product(g: Function, f: Function, peak: Peak, marks: Iterable[Real], digits: int) -> Real:
    """The integral of g·f over the line, for a `g` of either sign, to `digits` of that of |g|·f."""
    # A zero of g at a mark must not be taken for the end of the integrand.
    typical = abs(g(peak.centre - peak.scale)) + abs(g(peak.centre + peak.scale))
    edges = _window(lambda x: (abs(g(x)) + typical) * f(x), marks, digits, mp.ninf, mp.inf)
    return _refine(lambda x: g(x) * f(x), edges, digits, 0)


def _refine(f: Function, edges: list[Real], digits: int, floor: Real) -> Real:
    """Divide the worst panel until the errors add up to less than the tolerance."""
    degree, allowed = degree_for(digits), tolerance(digits)
    panels = [Panel(f, *ends, degree) for ends in pairwise(edges)]
    for _ in range(MAX_STEPS):
        errors = [panel.misfit * panel.width for panel in panels]
        if mp.fsum(errors) <= allowed * max(floor, mp.fsum(abs(panel.integral) for panel in panels)):
            return mp.fsum(panel.integral for panel in panels)
        worst = panels.pop(errors.index(max(errors)))
        panels += [Panel(f, *ends, degree) for ends in pairwise([worst.low, *worst.cuts(), worst.high])]
    raise ConvergenceError(f"the reference route's quadrature did not reach {digits} digits")


def _window(f: Function, marks: Iterable[Real], digits: int, low: Real, high: Real) -> list[Real]:
    """The marks between which `f` matters, with more added if it still matters at the outermost."""
    marks = sorted(set(marks))
    points = sorted({min(max(mark, low), high) for mark in marks})
    if len(points) == 1:
        span = marks[-1] - marks[0]
        points = sorted({max(points[0] - span, low), min(points[0] + span, high)})
    heights = {point: f(point) for point in points}
    for _ in range(MAX_STEPS):
        top = max(points, key=heights.__getitem__)
        if not heights[top] or len(points) == 1:
            return []
        gap = min(abs(point - top) for point in points if point != top)
        least = heights[top] * gap * tolerance(digits + 1)
        kept = [i for i, point in enumerate(points) if heights[point] * max(abs(point - top), gap) > least]
        if kept[0] == 0 and points[0] > low:
            new = max(points[0] - 2 * max(top - points[0], gap), low)
        elif kept[-1] == len(points) - 1 and points[-1] < high:
            new = min(points[-1] + 2 * max(points[-1] - top, gap), high)
        else:
            return points[max(kept[0] - 1, 0) : kept[-1] + 2]
        heights[new] = f(new)
        points = sorted(heights)
    raise ConvergenceError("the reference route met an integrand that does not decay")
