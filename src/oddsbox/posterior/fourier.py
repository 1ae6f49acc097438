"""The log odds ratio of two independent groups, as a short Fourier series.

Its characteristic function φ is the product of the groups', and P(X > x) = ½ + Σ Im(φ(tₖ)·e^(−i·tₖ·x)) /
(π·(k + ½)) at tₖ = (k + ½)·2π / period, in error only by the mass further than one period from x.
"""

import numpy as np

from ..arrays import Complexes, Floats, Mask, Rows
from ..numerics.batching import by_size
from ..numerics.density import MAX_LATTICE, Density, ripple

MAX_TERMS = 320


class Series:
    """Series for logit `first` less logit `second`. A row is `usable` if it passed its error checks."""

    def __init__(self, logits: Density, first: Rows, second: Rows) -> None:
        low, high = logits.window
        self.low, self.high = low[first] - high[second], high[first] - low[second]
        self.spacing = 2 * np.pi / (self.high - self.low)
        bandwidth = (logits.bandwidth[first] ** -2 + logits.bandwidth[second] ** -2) ** -0.5
        self.terms = np.minimum(bandwidth / self.spacing + 2, MAX_TERMS + 1).astype(np.intp)
        sizes = logits.lattice_size
        longest = np.maximum(sizes[first], sizes[second])
        self.usable: Mask = (self.terms <= MAX_TERMS) & (longest <= MAX_LATTICE)
        candidates = np.flatnonzero(self.usable)
        self.values = np.zeros((len(first), self.terms[candidates].max(initial=0)), dtype=complex)

        # Pairs are taken as (longer lattice, shorter lattice), so that each is padded to its own kind.
        swapped = sizes[second] > sizes[first]
        pairs = np.where(swapped, [second, first], [first, second])
        for part, _ in by_size(longest[candidates] // 2):
            rows = candidates[part]
            terms, product = int(self.terms[rows].max()), np.ones((len(rows), 1), dtype=complex)
            for group, is_second in zip(pairs[:, rows], (swapped[rows], ~swapped[rows]), strict=True):
                values, resolved = _characteristic(logits, group, self.spacing[rows], terms, is_second)
                product = product * values
                self.usable[rows] &= resolved
            last = product[np.arange(len(rows)), self.terms[rows] - 1]
            self.usable[rows] &= np.abs(last) < 1e-9
            self.values[rows, :terms] = product

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        """P(X > x) and the density."""
        above, density = (x <= self.low[rows]).astype(float), np.zeros(len(rows))
        inside = np.flatnonzero((self.low[rows] < x) & (x < self.high[rows]))
        for part, terms in by_size(self.terms[rows[inside]]):
            at = inside[part]
            row = rows[at]
            half_turn = np.exp(-0.5j * self.spacing[row] * (x[at] - self.low[row]))
            waves = _powers(half_turn * half_turn, terms, half_turn) * self.values[row, :terms].T
            weights = np.array([1 / (np.arange(terms) + 0.5), np.ones(terms)]) / np.pi
            sums = weights @ waves.view(float)
            above[at], density[at] = 0.5 + sums[0, 1::2], self.spacing[row] * sums[1, ::2]
        return above, density


def _characteristic(
    logits: Density, rows: Rows, spacing: Floats, terms: int, negated: Mask
) -> tuple[Complexes, Mask]:
    """φ(tₖ) (row, term) of a logit, or of its negative, measured from the low end; and whether to trust it."""
    size = int(logits.lattice_size[rows].max())
    points, heights = logits.lattice(rows, size)
    weights = heights / heights.sum(axis=0)
    weights = np.where(negated, weights[::-1], weights)
    half_turn = _powers(np.exp(0.5j * spacing * (points[-1] - points[0]) / (size - 1)), size).T.copy()
    turn = half_turn * half_turn
    # With k = giant·babies + baby, the sums over the lattice are one small matrix product a row.
    babies = int(np.ceil(np.sqrt(terms)))
    small_steps = _powers(turn, babies + 1)
    large_steps = _powers(small_steps[-1], -(-terms // babies), half_turn * weights.T)
    values = large_steps.transpose(1, 0, 2) @ small_steps[:-1].transpose(1, 2, 0)
    return values.reshape(len(rows), -1)[:, :terms], ripple(weights) < 1e-8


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
