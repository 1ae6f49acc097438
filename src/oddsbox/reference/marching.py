"""Integrals of peaked functions that are known by their logs, in fixed point.

Gauss–Legendre panels march outwards from a peak until the function no longer matters. Each is checked by
how far its polynomial misses the function at the panel's two ends, where it has no nodes.
"""

import math
from collections.abc import Iterable
from functools import cache
from operator import mul

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .fixed import Fixed, FixedFunction
from .quadrature import MAX_STEPS

# A rule is exact to twice its polynomial's degree, so its error is about the square of that misfit.
_POWER = 1.75


class Marcher:
    """Integrals to `digits` of themselves or of a floor. Arguments and results are fixed-point numbers."""

    def __init__(self, fixed: Fixed, digits: int) -> None:
        self.fixed, self._depth = fixed, digits * math.log(10)
        self._nodes, self._weights, self._to_end = _rule(digits + 6, fixed)

    def log_integral(
        self, log_f: FixedFunction, starts: Iterable[int], scale: int, low: int, high: int, floor: int
    ) -> int:
        """The log of the integral from `low` to `high`, given points from which each peak can be climbed."""
        fixed, spans, total = self.fixed, [(low, high)], self.fixed.nothing
        for start in starts:
            start = min(max(start, low), high)
            for left, right in [span for span in spans if span[0] <= start <= span[1] and span[0] < span[1]]:
                peak, top, width = self.climb(log_f, start, scale, left, right)
                least, area, reached = min((max(floor, total) - top) / fixed.one, 600), 0, []
                for end in (left, right):
                    area, stop = self._march(log_f, peak, top, width, end, area, least)
                    reached.append(stop)
                spans.remove((left, right))
                spans += [(left, reached[0]), (reached[1], right)]
                if area:
                    total = self.log_sum(total, top + fixed.of(mp.ln(mp.ldexp(area, -2 * fixed.bits))))
        return total

    def log_sum(self, first: int, second: int) -> int:
        gap = abs(first - second)
        return max(first, second) + (
            self.fixed.softplus(-gap) if gap < self.fixed.bits * self.fixed.one else 0
        )

    def climb(self, log_f: FixedFunction, x: int, scale: int, low: int, high: int) -> tuple[int, int, int]:
        """A point near a peak, the log there, and a step to either side in which it falls by at most 3.

        Points are whole numbers of a step that is a power of 2, so like integrals meet at the same ones.
        """
        step, rises = 1 << max(scale, 1).bit_length() - 1, 0
        x = min(max(x // step * step, low), high)
        top = log_f(x)
        for _ in range(MAX_STEPS):
            sides = [
                (log_f(point), point) for point in (max(x - step, low), min(x + step, high)) if point != x
            ]
            if max(sides)[0] > top:
                (top, x), rises = max(sides), rises + 1
                step <<= rises > 1
            elif top - min(sides)[0] > 3 * self.fixed.one and step > 1:
                step, rises = step >> 1, 0
            else:
                return x, top, step
        raise ConvergenceError("the reference route could not find the mode of an integrand")

    def _march(
        self, log_f: FixedFunction, x: int, top: int, step: int, end: int, area: int, least: float
    ) -> tuple[int, int]:
        """The area over exp(top), in units squared, with that towards the end added; and where it stops."""
        fixed, start, here, width = self.fixed, x, 0, 2 * step
        bits, one, way = fixed.bits, fixed.one, 1 if end > x else -1
        for _ in range(MAX_STEPS):
            # Logs, as floats, steer the march. Lengths are in the fixed point's own units.
            allowed = max(math.log(max(area >> bits, step)), least + math.log(one)) - self._depth
            if x == end or here / one + math.log(4 * (abs(x - start) + step)) < allowed:
                return area, x
            width = min(width, abs(end - x))
            there, room = log_f(x + way * width) - top, here / one + math.log(width) - allowed
            is_last = width == abs(end - x)
            if (
                not is_last and (here - there) / one > 1.55 * self._depth - room
            ):  # too steep to be worth a try
                width >>= 1
                continue
            values = [fixed.exp(log_f(x + way * (width * node >> bits)) - top) for node in self._nodes]
            mean = sum(map(mul, self._weights, values)) >> bits
            misfit = 1 + sum(
                abs((sum(map(mul, self._to_end, ordered)) >> bits) - fixed.exp(log))
                for ordered, log in ((values, there), (values[::-1], here))
            )
            excess = math.log(misfit * width / one) + (_POWER - 1) * min(math.log(misfit / (mean + 1)), 0)
            excess -= max(allowed, math.log(1 + mean * width / one) - self._depth)
            if excess > 0:
                width >>= 1
            else:
                x, here, area = x + way * width, there, area + mean * width
                width <<= (excess < -4) + (excess < -24)
            if not width:
                break
        raise ConvergenceError("the reference route's quadrature did not reach its digits")


@cache
def _rule(size: int, fixed: Fixed) -> tuple[list[int], list[int], list[int]]:
    """The nodes on (0, 1), their weights, and those that give the polynomial through them at 1."""
    with mp.workprec(fixed.bits + 20):
        nodes, weights = (list(each) for each in mp.gauss_quadrature(size, "legendre01"))
        to_end = [
            mp.fprod((1 - other) / (node - other) for other in nodes if other != node) for node in nodes
        ]
        return tuple([fixed.of(x) for x in each] for each in (nodes, weights, to_end))  # type: ignore[return-value]
