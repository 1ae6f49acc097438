"""What every batch of posteriors can answer, and the quantile search that they all share."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.roots import solve
from .links import Link

# Below this, a probability with an absolute error of 1e-10 has too few digits, and is integrated by itself.
SMALL_TAIL = 1e-3
FAR = 1e120


class Posterior(ABC):
    """Posteriors of the effect X = T(θ₁) − T(θ₂), one a row. Arguments go with `rows`, element by element."""

    link: Link

    @abstractmethod
    def mean(self, rows: Rows) -> Floats: ...

    @abstractmethod
    def variance(self, rows: Rows) -> Floats: ...

    @abstractmethod
    def log_moment(self, rows: Rows, order: float) -> Floats:
        """log E[exp(order·X)]: a moment of the ratio."""

    @abstractmethod
    def log_ratio_variance(self, rows: Rows) -> Floats:
        """log Var[exp X]."""

    @abstractmethod
    def density(self, rows: Rows, x: Floats) -> Floats:
        """The density at an x inside the support, with a small relative error."""

    @abstractmethod
    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        """P(X > x) with a small absolute error, and a density that is good enough for Newton's method."""

    @abstractmethod
    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        """P(X > x) where `upper`, else P(X ≤ x), with a small relative error; and that density."""

    @abstractmethod
    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        """Roughly the quantile at a normal score, and the spread."""

    def shortfall(self, rows: Rows, order: float) -> Floats:
        """Where a moment is infinite, a smooth measure of how far it is from being finite."""
        return np.zeros(len(rows))

    def tails(self, rows: Rows, x: Floats, precise: bool | Mask) -> tuple[Floats, Floats, Floats]:
        """P(X ≤ x), P(X > x) and the density. Where `precise`, a small tail keeps its digits."""
        above, density = (x < 0).astype(float), np.zeros(len(x))
        inside = np.abs(x) < min(self.link.span, FAR)
        if len(at := where_true(inside)):
            above[at], density[at] = self.survival(rows[at], x[at])
        above = np.minimum(np.maximum(above, 0), 1)
        below = 1 - above
        small = where_true(precise & inside & (np.minimum(below, above) < SMALL_TAIL))
        if len(small):
            upper = above[small] < 0.5
            tail, density[small] = self.small_tail(rows[small], x[small], upper)
            below[small], above[small] = np.where(upper, 1 - tail, tail), np.where(upper, tail, 1 - tail)
        return below, above, density

    def quantile(self, rows: Rows, p: Floats) -> Floats:
        """The quantiles at 0 < p < 1, by Newton's method on normal scores, where CDFs are nearly straight."""
        target, precise = ndtri(p), np.minimum(p, 1 - p) < SMALL_TAIL

        def gap(at: Rows, x: Floats) -> tuple[Floats, Floats]:
            below, above, density = self.tails(rows[at], x, precise[at])
            score = np.copysign(ndtri(np.minimum(below, above)), below - above)
            return score - target[at], density * np.sqrt(2 * np.pi) * np.exp(score * score / 2)

        end = min(self.link.span, FAR)
        start, spread = self.guess(rows, target)
        return solve(gap, np.minimum(np.maximum(start, -end), end), spread, (-end, end), tolerance=3e-8)


# A model turns priors into posteriors, given a link, each prior's table and its hyperparameters. It
# returns batches, each with the priors that it answers for. A prior with several limits is in two.
Parts = list[tuple[Rows, Posterior]]
Model = Callable[[Link, Rows, Floats], Parts]
