"""A smooth variable, or the difference of two independent ones, as a short Fourier series.

Its characteristic function φ is the product of theirs, and P(X > x) = ½ + Σ Im(φ(tₖ)·e^(−i·tₖ·x)) /
(π·(k + ½)) at tₖ = (k + ½)·2π / period, in error only by the mass further than one period from x.
"""

import math
from collections.abc import Callable

import numpy as np

from ..numerics.arrays import Complexes, Floats, Mask, Rows, where_true
from ..numerics.batching import by_size
from ..numerics.density import MAX_LATTICE, Density, ripple

Survival = Callable[[Rows, Floats], tuple[Floats, Floats]]

MAX_TERMS = 320
# Those of the series for the probability, and of its derivative.
_TERM_WEIGHTS = np.array([1 / (np.arange(MAX_TERMS) + 0.5), np.ones(MAX_TERMS)]) / np.pi


class Series:
    """Series for the densities `parts` (part, row): the first, less the second if there is one.

    A row is `usable` if it passed its error checks.
    """

    def __init__(self, densities: Density, parts: Rows) -> None:
        low, high = (end[parts] for end in densities.window)
        self.low, self.high = low[0] - high[1:].sum(axis=0), high[0] - low[1:].sum(axis=0)
        self.spacing = 2 * np.pi / (self.high - self.low)
        bandwidth = (densities.bandwidth[parts] ** -2).sum(axis=0) ** -0.5
        self.terms = np.minimum(bandwidth / self.spacing + 2, MAX_TERMS + 1).astype(np.intp)
        longest = densities.lattice_size[parts].max(axis=0)
        self.usable: Mask = (self.terms <= MAX_TERMS) & (longest <= MAX_LATTICE)
        candidates = where_true(self.usable)
        self.values = np.zeros((len(longest), self.terms[candidates].max(initial=0)), dtype=complex)

        for part, _ in by_size(len(parts) * longest[candidates]):
            rows = candidates[part]
            terms = int(self.terms[rows].max())
            values, resolved = _characteristic(densities, parts[:, rows], self.spacing[rows], terms)
            last = values[np.arange(len(rows)), self.terms[rows] - 1]
            self.usable[rows] = resolved & (np.abs(last) < 1e-9)
            # Past a row's own terms its lattice aliases, and the true values are negligible.
            self.values[rows, :terms] = values * (np.arange(terms) < self.terms[rows, None])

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


def _characteristic(densities: Density, parts: Rows, spacing: Floats, terms: int) -> tuple[Complexes, Mask]:
    """φ(tₖ) (row, term) of the variable, measured from its low end; and whether to trust it."""
    count, size = len(spacing), int(densities.lattice_size[parts].max())
    points, heights = densities.lattice(parts.ravel(), size)
    weights = heights / heights.sum(axis=0)
    weights[:, count:] = weights[::-1, count:]  # the second part is negated
    angle = spacing * (points[-1] - points[0]).reshape(-1, count) / (size - 1)
    half_turn = _powers(np.exp(0.5j * angle.ravel()), size).T.copy()
    # With k = giant·babies + baby, the sums over the lattice are one small matrix product a row.
    babies = math.ceil(math.sqrt(terms))
    small_steps = _powers(half_turn * half_turn, babies + 1)
    large_steps = _powers(small_steps[-1], math.ceil(terms / babies), half_turn * weights.T)
    sums = large_steps.transpose(1, 0, 2) @ small_steps[:-1].transpose(1, 2, 0)
    values = sums.reshape(len(parts), count, -1)[:, :, :terms].prod(axis=0)
    return values, ripple(weights).reshape(-1, count).max(axis=0) < 1e-8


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
