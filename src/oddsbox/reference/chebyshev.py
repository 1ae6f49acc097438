"""A function's Chebyshev series on one panel.

The linear algebra is in fixed-point integers, which are ten times faster than mpf and as exact.
"""

from functools import cache, cached_property
from operator import mul

from mpmath import mp

from .precision import Function, Real


def degree_for(digits: int) -> int:
    """About the degree that resolves half of a bell curve to `digits`."""
    return 7 * max(digits, 6) // 2


@cache
def _rule(degree: int, bits: int) -> tuple[list[Real], list[list[int]]]:
    """The Chebyshev extrema from 0 to 1, and the matrix that takes values there to coefficients."""
    cosines = [mp.cospi(mp.mpf(k) / degree) for k in range(2 * degree)]
    fixed = [int(mp.ldexp(cosine, bits)) for cosine in cosines]
    halves = [2, *[1] * (degree - 1), 2]
    matrix = [
        [
            2 * fixed[k * (degree - j) % (2 * degree)] // (degree * row * column)
            for j, column in enumerate(halves)
        ]
        for k, row in enumerate(halves)
    ]
    return [(1 - cosine) / 2 for cosine in cosines[: degree + 1]], matrix


class Panel:
    """The polynomial through `f` at the Chebyshev extrema of [low, high].

    The ends are nodes, so a sharp feature at an end cannot go unseen. `misfit` estimates the
    polynomial's greatest error from its last coefficients.
    """

    def __init__(self, f: Function, low: Real, high: Real, degree: int) -> None:
        self.low, self.high, self.width = low, high, high - low
        self._bits = bits = mp.prec
        fractions, matrix = _rule(degree, bits)
        self.nodes = [low + self.width * fraction for fraction in fractions]
        values = [f(node) for node in self.nodes]
        self._unit = mp.ldexp(max(map(abs, values)) or 1, -bits)
        self._values = [int(value / self._unit) for value in values]
        self._series = [sum(map(mul, row, self._values)) >> bits for row in matrix]
        self.misfit = max(map(abs, self._series[-3:])) * self._unit
        mean = sum(term // (1 - k * k) for k, term in enumerate(self._series) if k % 2 == 0)
        self.integral = mean * self._unit * self.width

    def __call__(self, x: Real) -> Real:
        return self._sum(self._series, x)

    def series(self) -> list[Real]:
        return [term * self._unit for term in self._series]

    def integral_to(self, x: Real) -> Real:
        """The integral from `low` to x."""
        return self._sum(self._antiderivative, x) * self.width / 2

    def cuts(self) -> list[Real]:
        """Where to divide the panel: around a step or spike if it has one, and otherwise in the middle."""
        jumps = [abs(after - before) for before, after in zip(self._values, self._values[1:], strict=False)]
        at = jumps.index(max(jumps))
        if 3 * jumps[at] < sum(jumps):
            return [self.low + self.width / 2]
        return [self.nodes[i] for i in (at - 2, at + 3) if 0 < i < len(jumps)]

    @cached_property
    def _antiderivative(self) -> list[int]:
        series = [2 * self._series[0], *self._series[1:], 0, 0]
        terms = [(series[k - 1] - series[k + 1]) // (2 * k) for k in range(1, len(series) - 1)]
        return [sum(terms[::2]) - sum(terms[1::2]), *terms]

    def _sum(self, series: list[int], x: Real) -> Real:
        """Clenshaw's recurrence."""
        bits = self._bits
        twice = int(mp.ldexp((x - self.low) / self.width, bits + 2)) - (2 << bits)
        last = before = 0
        for term in series[:0:-1]:
            last, before = term + (twice * last >> bits) - before, last
        return (series[0] + (twice * last >> bits + 1) - before) * self._unit
