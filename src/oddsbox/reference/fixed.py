"""Fixed-point numbers for the inner loops of double integrals, where an mpf would cost ten times as much.

A number is a Python integer in units of 2^−bits. Functions of one are tabulated from mpmath's.
"""

from collections.abc import Callable
from functools import cache
from operator import mul

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .chebyshev import Panel
from .precision import Function, Real

FixedFunction = Callable[[int], int]

# Polynomial pieces are from 2^_WIDEST down to 2^−_FINEST wide, and good to all but the last few bits.
_WIDEST, _FINEST, _ROUGH_BITS = 4, 5, 10


class Fixed:
    """Arithmetic to this many bits after the point."""

    def __init__(self, bits: int) -> None:
        self.bits, self.one = bits, 1 << bits
        self.nothing = -self.one << 200  # the log of 0
        with mp.workprec(bits + 10):
            self._log_two = self.of(mp.ln2)
        self._exp = self.table(mp.exp)
        self.softplus = self.table(lambda x: max(x, 0) + mp.log1p(mp.exp(-abs(x))))
        self.log_softplus = self.table(lambda x: mp.ln(max(x, 0) + mp.log1p(mp.exp(-abs(x)))))

    def of(self, x: Real) -> int:
        return int(mp.ldexp(x, self.bits)) if mp.isfinite(x) else self.nothing * (1 if x < 0 else -1)

    def real(self, x: int) -> Real:
        return mp.ldexp(x, -self.bits)

    def exp(self, x: int) -> int:
        twos, rest = divmod(x, self._log_two)
        return self._exp(rest) << twos if twos >= 0 else self._exp(rest) >> min(-twos, 2 * self.bits)

    def table(self, f: Function, exact_bits: int | None = None) -> FixedFunction:
        """A smooth function, to so many bits after the point, from polynomials fitted on first use."""
        bits, pieces = self.bits, dict[int, tuple[int, int, list[int]]]()
        allowed = mp.ldexp(1, -(exact_bits or bits - _ROUGH_BITS))

        @cache
        def fit(index: int, power: int) -> tuple[int, int, list[int]] | None:
            with mp.workprec(bits + 20 + max(index.bit_length() + power, 0)):
                panel = Panel(f, mp.ldexp(index, power), mp.ldexp(index + 1, power), bits // 6 + 2)
                if panel.misfit > allowed:
                    return None
                series = [self.of(term) for term in panel.series()]
            while len(series) > 1 and abs(series[-1]) < 4:
                series.pop()
            powers = [sum(map(mul, row, series)) for row in _to_powers(len(series))]
            return (2 * index + 1) << (bits + power - 1), bits + power - 1, powers[::-1]

        def piece(cell: int) -> tuple[int, int, list[int]]:
            # Far from 0 the functions are nearly polynomials, and the first piece tried is wider.
            for power in range(max(_WIDEST, cell.bit_length() - _FINEST - 2), -_FINEST - 1, -1):
                if found := fit(cell >> power + _FINEST, power):
                    return pieces.setdefault(cell, found)
            raise ConvergenceError("the reference route could not tabulate a function")

        def value(x: int) -> int:
            cell = x >> bits - _FINEST
            middle, shift, powers = pieces.get(cell) or piece(cell)
            offset, total = x - middle, 0
            for power in powers:
                total = (total * offset >> shift) + power
            return total

        return value


@cache
def fixed_point(digits: int) -> Fixed:
    """Posteriors that need about as many digits share their tables."""
    return Fixed(12 * -(-digits * 10 // 36))


@cache
def _to_powers(count: int) -> list[list[int]]:
    """The coefficient of each power in each Chebyshev polynomial."""
    polynomials = [[1] + [0] * count, [0, 1] + [0] * (count - 1)]
    while len(polynomials) < count:
        before, last = polynomials[-2:]
        polynomials.append([2 * raised - lower for raised, lower in zip([0, *last], before, strict=False)])
    return [[each[power] for each in polynomials[:count]] for power in range(count)]
