"""Fixed-point numbers for the inner loops of double integrals, where an mpf would cost ten times as much.

A number is a Python integer in units of 2^−bits. Functions of one are tabulated from mpmath's.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from operator import mul

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .precision import Function, Real, softplus

FixedFunction = Callable[[int], int]
# A polynomial's middle, its half-width as a shift and as a factor, and its small and large coefficients.
_Piece = tuple[int, int, float, list[float], list[int]]

# Polynomial pieces are from 2^_WIDEST down to 2^−_FINEST wide, and good to all but the last few bits.
_WIDEST, _FINEST, _ROUGH_BITS = 4, 5, 10


class Fixed:
    """Arithmetic to this many bits after the point."""

    def __init__(self, bits: int) -> None:
        self.bits, self.one = bits, 1 << bits
        self.endless = self.one << 800  # stands for infinity, and its negative for the log of 0
        with mp.workprec(bits + 10):
            self._log_two = self.of(mp.ln2)
        self._exp = self.table(mp.exp)
        near, far = self.table(softplus), bits << bits
        self.softplus: FixedFunction = lambda x: near(x) if -far < x < far else max(x, 0)
        self.softplus_at_node = lru_cache(1 << 14)(self.softplus)  # like integrals meet at the same nodes

    def of(self, x: Real) -> int:
        return int(mp.ldexp(x, self.bits)) if abs(x) < 1e240 else self.endless * (-1 if x < 0 else 1)

    def real(self, x: int) -> Real:
        return mp.ldexp(x, -self.bits) if abs(x) < self.endless else x * mp.inf

    def exp(self, x: int) -> int:
        twos, rest = divmod(x, self._log_two)
        return self._exp(rest) << twos if twos >= 0 else self._exp(rest) >> min(-twos, 2 * self.bits)

    def log(self, x: int) -> int:
        return self.of(mp.ln(self.real(x)))

    def log_sum(self, first: int, second: int) -> int:
        return first + self.softplus(second - first)

    def table(self, f: Function, exact_bits: int | None = None) -> FixedFunction:
        """A smooth function, to so many bits after the point, from polynomials fitted on first use."""
        bits, pieces = self.bits, dict[int, _Piece]()
        allowed = 1 << (bits - exact_bits if exact_bits else _ROUGH_BITS)

        @cache
        def fit(index: int, power: int) -> _Piece | None:
            with mp.workprec(precision := bits + 20 + max(index.bit_length() + power, 0) // 16 * 32 + 32):
                nodes, matrix = _chebyshev(bits // 6 + 2, precision)
                values = [self.of(f(mp.ldexp(index + node, power))) for node in nodes]
            series = [sum(map(mul, row, values)) >> precision for row in matrix]
            if max(map(abs, series[-3:])) > allowed:
                return None
            while len(series) > 1 and abs(series[-1]) < 4:
                series.pop()
            powers = [sum(map(mul, row, series)) for row in _to_powers(len(series))]
            # The high powers are small enough for floats to hold them to the unit, and floats are quicker.
            whole = max((k + 1 for k, term in enumerate(powers) if abs(term) >> 54), default=0)
            small, shift = [float(term) for term in powers[whole:]], bits + power - 1
            return 2 * index + 1 << shift, shift, 2.0**-shift, small[::-1], powers[:whole][::-1]

        def piece(cell: int) -> _Piece:
            # Far from 0 the functions are nearly polynomials, and the first piece tried is wider.
            for power in range(max(_WIDEST, cell.bit_length() - _FINEST - 2), -_FINEST - 1, -1):
                if found := fit(cell >> power + _FINEST, power):
                    return pieces.setdefault(cell, found)
            raise ConvergenceError("the reference route could not tabulate a function")

        def value(x: int) -> int:
            cell = x >> bits - _FINEST
            middle, shift, unit, small, large = pieces.get(cell) or piece(cell)
            offset = x - middle
            fraction, rough = offset * unit, 0.0
            for term in small:
                rough = rough * fraction + term
            total = int(rough)
            for power in large:
                total = (total * offset >> shift) + power
            return total

        return value


def fixed_point(digits: int) -> Fixed:
    """Enough bits for these digits and six more. Posteriors that need about as many share their tables."""
    return _shared(12 * math.ceil((max(digits, 12) + 6) / 3.6))


_shared = cache(Fixed)


@cache
def _chebyshev(degree: int, bits: int) -> tuple[list[Real], list[list[int]]]:
    """The Chebyshev extrema from 0 to 1, and the matrix that takes values there to coefficients."""
    cosines = [mp.cospi(mp.mpf(k) / degree) for k in range(2 * degree)]
    halves = list(enumerate([2, *[1] * (degree - 1), 2]))
    matrix = [
        [
            int(mp.ldexp(cosines[k * (degree - j) % (2 * degree)], bits + 1)) // (degree * row * column)
            for j, column in halves
        ]
        for k, row in halves
    ]
    return [(1 - cosine) / 2 for cosine in cosines[: degree + 1]], matrix


@cache
def _to_powers(count: int) -> list[list[int]]:
    """The coefficient of each power in each Chebyshev polynomial."""
    polynomials = [[1] + [0] * count, [0, 1] + [0] * (count - 1)]
    while len(polynomials) < count:
        before, last = polynomials[-2:]
        polynomials.append([2 * raised - lower for raised, lower in zip([0, *last], before, strict=False)])
    return [[each[power] for each in polynomials[:count]] for power in range(count)]
