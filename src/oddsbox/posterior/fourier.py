"""A smooth variable, or the difference of two independent ones, as a short Fourier series.

Its characteristic function φ is the product of theirs, and P(X > x) = ½ + Σ Im(φ(tₖ)·e^(−i·tₖ·x)) /
(π·(k + ½)) at tₖ = (k + ½)·2π / period, in error only by the mass further than one period from x.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..numerics.arrays import Complexes, Floats, Mask, Rows, where_true
from ..numerics.batching import by_size
from ..numerics.density import MAX_LATTICE, Density, ripple

Survival = Callable[[Rows, Floats], tuple[Floats, Floats]]

MAX_TERMS = 320
_RATIO = 1.2
# Those of the series for the probability, and of its derivative.
_TERM_WEIGHTS = np.array([1 / (np.arange(MAX_TERMS) + 0.5), np.ones(MAX_TERMS)]) / np.pi


class Series:
    """Series for the densities `parts` (part, row): the first, less the second if there is one.

    A row is `usable` if it passed its error checks.
    """

    def __init__(self, densities: Density, parts: Rows) -> None:
        low, high = (end[parts] for end in densities.window)
        self.low, self.high = low[0] - high[1:].sum(axis=0), high[0] - low[1:].sum(axis=0)
        # Where rows have parts in common, a little longer periods let them share those parts' series too.
        period, is_shared = self.high - self.low, len(densities.rows) < parts.size / 2
        self.spacing = 2 * np.pi / (2 ** (np.ceil(2 * np.log2(period)) / 2) if is_shared else period)
        bandwidth = (densities.bandwidth[parts] ** -2).sum(axis=0) ** -0.5
        self.terms = np.minimum(bandwidth / self.spacing + 2, MAX_TERMS + 1).astype(np.intp)
        self.usable: Mask = (self.terms <= MAX_TERMS) & (densities.lattice_size[parts] <= MAX_LATTICE).all(
            axis=0
        )
        rows = where_true(self.usable)
        # A factor is a density, its sign and a spacing, as one complex number.
        factors = ((2 * parts[:, rows] + np.arange(len(parts))[:, None]) + 1j * self.spacing[rows]).ravel()
        factors, place = (
            np.unique(factors, return_inverse=True) if is_shared else (factors, np.arange(len(factors)))
        )
        place, needed = place.reshape(len(parts), -1), np.zeros(len(factors), dtype=np.intp)
        np.maximum.at(needed, place.ravel(), np.tile(self.terms[rows], len(parts)))
        which, negated = np.divmod(factors.real.astype(np.intp), 2)
        table, resolved = np.zeros((len(which), needed.max(initial=0)), complex), np.zeros(len(which), bool)
        for at, size in by_size(densities.lattice_size[which]):
            terms = int(needed[at].max())
            table[at, :terms], resolved[at] = _characteristic(
                densities, which[at], negated[at], factors.imag[at], size, terms
            )

        self.values = np.zeros((len(self.terms), table.shape[1]), dtype=complex)
        for at, terms in by_size(self.terms[rows]):
            own, values = self.terms[rows[at]], table[place[:, at], :terms].prod(axis=0)
            last = np.abs(values[np.arange(len(at)), own - 1])
            self.usable[rows[at]] = resolved[place[:, at]].all(axis=0) & (last < 1e-9)
            # Past a row's own terms its lattices alias, and the true values are negligible.
            self.values[rows[at], :terms] = values * (np.arange(terms) < own[:, None])

    def survival(self, rows: Rows, x: Floats, otherwise: Survival) -> tuple[Floats, Floats]:
        """P(X > x) and the density, with another way to them for the rows that are not usable."""
        if (quick := self.usable[rows]).all():
            return self._summed(rows, x)
        above, density = np.empty((2, len(rows)))
        above[quick], density[quick] = self._summed(rows[quick], x[quick])
        above[~quick], density[~quick] = otherwise(rows[~quick], x[~quick])
        return above, density

    def _summed(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        above, density = (x <= self.low[rows]).astype(float), np.zeros(len(rows))
        inside = where_true((self.low[rows] < x) & (x < self.high[rows]))
        for part, terms in by_size(self.terms[rows[inside]]):
            at = inside[part]
            row = rows[at]
            half_turn = np.exp(-0.5j * self.spacing[row] * (x[at] - self.low[row]))
            waves = _powers(half_turn * half_turn, terms, half_turn) * self.values[row, :terms].T
            sums = _TERM_WEIGHTS[:, :terms] @ waves.view(float)
            above[at], density[at] = 0.5 + sums[0, 1::2], self.spacing[row] * sums[1, ::2]
        return above, density


def _characteristic(
    densities: Density, rows: Rows, negated: Rows, spacing: Floats, size: int, terms: int
) -> tuple[Complexes, Mask]:
    """φ(tₖ) (row, term) by the trapezoid rule, measured from each low end; and whether to trust it."""
    (low, high), size = (end[rows] for end in densities.window), math.ceil(size * _RATIO)
    # A step is the period over a power of _RATIO, so that the rows' sums are a few matrix products.
    powers = np.floor(np.log(2 * np.pi * (size - 1) / (spacing * (high - low))) / math.log(_RATIO))
    steps = (1 - 2 * negated) * 2 * np.pi / (spacing * _RATIO**powers)
    heights = np.exp(
        densities.log_height(rows, np.where(negated, high, low) + np.arange(size)[:, None] * steps)
    )
    weights, values = heights / heights.sum(axis=0), np.empty((len(rows), 2 * terms))
    for power in set(powers.tolist()):
        at, waves = where_true(powers == power), _waves(power, size | 31, terms | 31)
        values[at] = weights.T[at] @ waves[:size, : 2 * terms]
    return values.view(complex), ripple(weights) < 1e-8


@lru_cache(128)
def _waves(power: float, size: int, terms: int) -> Floats:
    """The real and imaginary parts of e^(i·tₖ·x), in turn along each point's row."""
    half_turns = np.exp(1j * np.pi * np.arange(size) / _RATIO**power)
    return np.ascontiguousarray(_powers(half_turns**2, terms, half_turns).T).view(float)


def _powers(base: Complexes, count: int, first: Complexes | float = 1.0) -> Complexes:
    """first·base^k for k below `count`, on a new first axis, by repeated doubling."""
    powers = np.empty((count, *base.shape), dtype=complex)
    powers[0], done = first, 1
    while done < count:
        more = min(done, count - done)
        np.multiply(powers[:more], base, out=powers[done : done + more])
        done += more
        if done < count:
            base = base * base
    return powers
