"""What every batch of posteriors can answer, and the quantile search that they all share."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import ndtri

from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.roots import solve
from . import stieltjes
from .integrands import Integrand, OfRisks
from .links import Link
from .stieltjes import FAR as FAR

# Below this, a probability with an absolute error of 1e-10 has too few digits, and is integrated by itself.
SMALL_TAIL = 1e-3


class Posterior(ABC):
    """Posteriors of the effect X = T(θ₁) − T(θ₂), one a row. Arguments go with `rows`, element by element."""

    link: Link
    is_mixed = False  # whether a part of its mass may be at a point
    is_density_cheap = False  # beside its CDF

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

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        """P(X > x) with a small absolute error, and a density that is good enough for Newton's method."""
        return self.small_tail(rows, x, np.ones(len(rows), dtype=bool))

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        """P(X > x) where `upper`, else P(X ≤ x), with a small relative error; and that density.

        A subclass gives this, or else the whole of `tails`.
        """
        below, above, density = self.tails(rows, x, True)
        return np.where(upper, above, below), density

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

    def between(self, rows: Rows, low: Floats, high: Floats) -> Floats:
        """P(low < X ≤ high), with a small relative error far out in a tail."""
        below, above, _ = (p.reshape(2, -1) for p in self.tails(np.tile(rows, 2), np.append(low, high), True))
        return np.asarray(np.where(below[1] < above[0], below[1] - below[0], above[0] - above[1]))

    def expect(self, rows: Rows, integrand: Integrand) -> Floats:
        """The expectations (function, row) of functions that may have kinks and steps."""
        if isinstance(integrand, OfRisks):
            return self.expect_risks(rows, integrand)
        return stieltjes.expect(self, rows, integrand)

    def expect_risks(self, rows: Rows, integrand: OfRisks) -> Floats:
        raise ValueError("This analysis has a posterior for the effect alone, and none for the two risks.")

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


# Batches of posteriors, each with the members that it answers for. A member whose answers have a least and
# a greatest, such as a prior with several limits, is in two.
Parts = list[tuple[Rows, Posterior]]


class Model(ABC):
    """Posteriors on a batch of data. Each member has a case in it, and coordinates (member, coordinate)."""

    @abstractmethod
    def __call__(self, link: Link, cases: Rows, values: Floats) -> Parts: ...

    def log_marginal(self, cases: Rows, values: Floats) -> Floats:
        """The log marginal likelihood, less a constant for each case."""
        raise ValueError("These priors have no marginal likelihood.")


class Exponential(Model):
    """A model whose posteriors are proportional to h·exp(η·T), which is what a proof needs."""

    @abstractmethod
    def natural(self, cases: Rows, values: Floats) -> Floats:
        """The members' natural parameters η (member, parameter)."""

    @abstractmethod
    def at_natural(self, link: Link, cases: Rows, eta: Floats) -> Parts:
        """The posteriors at any η that has a normaliser, whether or not it is a member's."""

    @abstractmethod
    def log_normaliser(self, cases: Rows, eta: Floats) -> Floats:
        """log ∫ likelihood·h·exp(η·T), or NaN if there is no such posterior."""

    def __call__(self, link: Link, cases: Rows, values: Floats) -> Parts:
        return self.at_natural(link, cases, self.natural(cases, values))

    @property
    def curved(self) -> list[int]:
        """The places in η of parameters that are not natural ones: a proof needs them to stay fixed."""
        return []

    def at_limit(self, cases: Rows, eta: Floats) -> Mask:
        """Which parameters are at a limit. Normalisers compare only where the same ones are."""
        return np.zeros(eta.shape, dtype=bool)

    def is_steep(self, cases: Rows, low: Floats, high: Floats) -> Mask:
        """Which parameters are so near a limit in these ranges that the order bounds best."""
        return np.zeros(low.shape, dtype=bool)

    def greatest_density(self, link: Link, cases: Rows, low: Floats, high: Floats) -> Floats:
        """A height that the effect's density cannot pass, for parameters in these ranges."""
        return np.full(len(cases), np.inf)

    def order(self, link: Link) -> Floats | None:
        """For each parameter, 1 if the effect rises with it in stochastic order, −1 if it falls, else 0."""
        return None
