"""Integrals of peaked functions that are known by their logs, in fixed point.

A search finds the peaks and the places where the function stops mattering. Gauss–Legendre panels then cover
it from the top down, each checked by how far its polynomial misses the function at the panel's two ends.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import heapify, heappop, heappush
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .fixed import Fixed, FixedFunction

_MAX_STEPS = 4000
# A rule is exact to twice its polynomial's degree, so its error is about the square of the misfit.
_POWER = 1.75
# A logistic curve is straight this far from its bend.
_BEND = 32
# A peak is found once the log falls by no more than this to the points on either side.
_FLAT = 12
# The last bits of a large log, relative to its size, that rounding may have spoilt.
_ROUNDING_BITS = 28


class Stretch(NamedTuple):
    """A log integrand from `low` to `high`, and where it bends. No deep valley may hide a peak."""

    log_f: FixedFunction
    low: int
    high: int
    bends: Sequence[int] = (0,)


class Quadrature:
    """Integrals to `digits` of themselves or of a floor. Arguments and results are fixed-point numbers."""

    def __init__(self, fixed: Fixed, digits: int) -> None:
        self.fixed, self._depth = fixed, digits * math.log(10)
        # The logs cancel, but their differences from the top do not: a double holds those to 14 digits.
        one = float(fixed.one)
        self._exp = fixed.exp if digits > 12 else lambda x: int(math.exp(x / one) * one)
        self._rule = _rule(max(digits, 6) + 4, fixed)

    def over_line(self, log_f: FixedFunction) -> int:
        return self.log_integral([Stretch(log_f, -self.fixed.endless, self.fixed.endless)])

    def log_integral(self, stretches: Iterable[Stretch], floor: int | None = None) -> int:
        """The log of the sum of their integrals."""
        fixed, one = self.fixed, self.fixed.one
        surveys = [(each, self._survey(each)) for each in stretches if each.low < each.high]
        top = max((max(heights.values()) for _, heights in surveys), default=-fixed.endless)
        if self._is_lost(top):
            return top

        def entry(number: int, left: int, right: int) -> tuple[float, int, int, int]:
            """A panel in the queue, after how far the log of the most that it can hold is below the top."""
            heights = surveys[number][1]
            fall = min(top - max(heights[left], heights[right]), fixed.endless)
            return fall / one - math.log(right - left), number, left, right

        queue = [entry(i, *ends) for i, (_, each) in enumerate(surveys) for ends in pairwise(sorted(each))]
        heapify(queue)
        # Logs, as floats, steer the work. Areas are over exp(top), with lengths in the fixed point's units.
        area, least = 0, -math.inf if floor is None else (floor - top) / one + math.log(one)
        for _ in range(_MAX_STEPS):
            allowed = max(math.log(area) - math.log(one) if area else -math.inf, least) - self._depth
            if not queue or -queue[0][0] < allowed - 1:
                return top + fixed.log(area >> fixed.bits)
            fall, number, left, right = heappop(queue)
            (log_f, low, high, _), heights = surveys[number]
            ends = heights[left] - top, heights[right] - top
            drop, room = abs(ends[0] - ends[1]), min(-fall - allowed, self._depth)
            # A steep panel is not worth a try, unless it only seems so because a limit is a zero.
            is_limit = left == low if ends[0] < ends[1] else right == high
            if is_limit or drop < int(1.5 * self._depth - room) * one:
                part, error = self._panel(log_f, left, right - left, top, ends)
                if error < max(allowed, math.log(part // one + 1) - self._depth):
                    area += part
                    continue
            if right - left < 4:
                break
            middle = _roundest(left, right)
            heights[middle] = log_f(middle)
            heappush(queue, entry(number, left, middle))
            heappush(queue, entry(number, middle, right))
        raise ConvergenceError("the reference route's quadrature did not reach its digits")

    def _panel(
        self, log_f: FixedFunction, left: int, width: int, top: int, ends: tuple[int, int]
    ) -> tuple[int, float]:
        """The area, and the log of its error."""
        bits, one, exp = self.fixed.bits, self.fixed.one, self._exp
        nodes, weights, to_end = self._rule
        logs = [log_f(left + (width * node >> bits)) - top for node in nodes]
        if max(logs) > 20 * _FLAT * one:
            raise ConvergenceError("the reference route could not find the mode of an integrand")
        values = list(map(exp, logs))
        mean = sum(map(mul, weights, values)) >> bits
        misfit = 1 + sum(
            abs((sum(map(mul, to_end, ordered)) >> bits) - exp(end))
            for ordered, end in zip((values[::-1], values), ends, strict=True)
        )
        gain = min(misfit / (mean + 1), 1) ** (_POWER - 1)
        if width > 2 * _BEND * one:  # a whole bend could lie beyond the outermost node
            gain = max(gain, nodes[0] / one)
        return mean * width, math.log(misfit * width) + math.log(gain / one)

    def _survey(self, stretch: Stretch) -> dict[int, int]:
        """The log at points that include every peak, and that reach as far as it matters."""
        (_, low, high, bends), log_f, reach = stretch, cache(stretch.log_f), _BEND * self.fixed.one
        points = sorted({min(max(bend, low), high) for bend in bends})
        for left, right in pairwise(points[:]):
            points += [left + reach, right - reach] * (right - left > 3 * reach)
        points += [*self._outwards(log_f, min(points), low), *self._outwards(log_f, max(points), high)]
        while new := [*self._beside_peaks(log_f, points := sorted(set(points)))]:
            points += new
        return {x: log_f(x) for x in points}

    def _outwards(self, log_f: FixedFunction, start: int, limit: int) -> Iterator[int]:
        """The end of the bend at `start`, the highest point on the way, and one that is negligible."""
        one, way = self.fixed.one, 1 if limit > start else -1
        step, best = _BEND * one // 8, start
        while way * (limit - (x := ((start + step // 2) // step + way) * step)) > 0:
            best = max(best, x, key=log_f)
            if log_f(best) - log_f(x) > int(self._depth + math.log(step / one)) * one:
                limit = x
            elif step == _BEND * one:
                yield x
            step *= 2
        yield from (best, limit)

    def _beside_peaks(self, log_f: FixedFunction, points: list[int]) -> Iterator[int]:
        """New points next to each that is above its neighbours, while a much higher one could hide there."""
        for before, x, after in zip(points[:1] + points, points, points[1:] + points[-1:], strict=False):
            if log_f(before) <= (here := log_f(x)) >= log_f(after):
                flat = _FLAT * self.fixed.one + (abs(here) >> self.fixed.bits - _ROUNDING_BITS)
                for near in (before, after):
                    # A neighbour may only happen to be level with it, on the far side of a peak.
                    if abs(near - x) > 3 and (
                        log_f(near) < here - flat or log_f(_roundest(near, x)) > here + flat // 4
                    ):
                        yield _roundest(near, x)

    def _is_lost(self, log: int) -> bool:
        """Whether a log is so large that rounding hides its shape, as where a search has overshot."""
        return abs(log).bit_length() > 2 * self.fixed.bits - _ROUNDING_BITS


# One object for each precision, so that what is computed with it can be shared.
quadrature_for = cache(Quadrature)


def _roundest(one: int, other: int) -> int:
    """The roundest binary number in the middle half, so that like integrals meet at the same nodes."""
    left, right = sorted((one, other))
    quarter = right - left >> 2
    left, right = left + quarter, right - quarter - 1
    if left < 0 <= right:
        return 0
    zeros = max((left ^ right).bit_length() - 1, 0)
    return right >> zeros << zeros


def _rule(size: int, fixed: Fixed) -> list[list[int]]:
    """The nodes on (0, 1), their weights, and those that give the polynomial through them at 1."""
    with mp.workprec(fixed.bits + 20):
        nodes, weights = (list(each) for each in mp.gauss_quadrature(size, "legendre01"))
        to_end = [
            mp.fprod((1 - other) / (node - other) for other in nodes if other != node) for node in nodes
        ]
        return [[fixed.of(x) for x in each] for each in (nodes, weights, to_end)]
