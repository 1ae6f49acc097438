"""Posteriors on the edge of a set, where a rate is 0 and that group's risk tends to 0 or 1."""

from collections.abc import Callable

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows
from .base import Posterior
from .groups import Groups, slack
from .integrands import OfRisks
from .kernels import Shapes
from .links import Link
from .risks import expect_independent


def is_limit(shapes: Shapes) -> Mask:
    return np.asarray((shapes.left == 0) | (shapes.right == 0))


def has_several_limits(first: Shapes, second: Shapes) -> Mask:
    """Whether the limit depends on the approach: a risk can tend to either end, or both tend to one."""
    either = _is_undecided(first) | _is_undecided(second)
    return np.asarray(either | (first.left + second.left == 0) | (first.right + second.right == 0))


class Limit(Posterior):
    """Limits of posteriors. Where a row has several, `lean` = 1 takes the greatest and −1 the least.

    The effect is either one `point`, or `sign` times the distance of the free group's T(θ) from a
    finite end of the link. A moment that is infinite all along the approach stays infinite, even where
    the ratio tends to 0; with `free_limits` the approach is not tied to the rates, and it may vanish.
    """

    def __init__(self, first: Shapes, second: Shapes, link: Link, lean: int, free_limits: bool) -> None:
        self.first, self.second, self.link, self.lean = first, second, link, lean
        self.free_limits = free_limits
        ends = np.array([_end(first, lean), _end(second, -lean)])
        pinned = np.where(ends == 0, 0, np.where(ends > 0, link.ends[1], link.ends[0]))
        tied = ends[0] == ends[1]
        self.point = np.where(tied & np.isinf(pinned[0]), lean * np.inf, pinned[0] - pinned[1])
        self.spread = (ends == 0).any(axis=0) & np.isfinite(self.point)
        self.either = _is_undecided(first), _is_undecided(second)
        self.sign, self.end = np.sign(ends[0] - ends[1]), ends.sum(axis=0)
        self.first_is_free = ends[0] == 0

        spread = np.flatnonzero(self.spread)
        self.place = np.cumsum(self.spread) - 1
        free = np.where(self.first_is_free[spread], spread, spread + len(self.point))
        self.free = Groups(first.followed_by(second).take(free), link)

    def mean(self, rows: Rows) -> Floats:
        def of_free(at: Rows) -> Floats:
            distance = self.free.mean(self.place[at], self.end[at] * np.inf)
            return np.where(self.first_is_free[at], distance, -distance)

        return self._fill(rows, self.point[rows], of_free)

    def variance(self, rows: Rows) -> Floats:
        fixed = np.where(np.isinf(self.point[rows]), np.inf, 0)
        variance = self._fill(rows, fixed, lambda at: self.free.variance(self.place[at]))
        # A risk that is 0 or 1 by chance varies most when the chance is ½.
        widest = self.link.span**2 / 4 if self.lean > 0 or np.isinf(self.link.span) else 0
        variance = variance + np.where((self.either[0] | self.either[1])[rows], widest, 0)
        unbounded = np.isinf(self.link.ends[0]) & ((self.first.left == 0) | (self.second.left == 0))
        return np.where(unbounded[rows], np.inf, variance)

    def log_moment(self, rows: Rows, order: float) -> Floats:
        def of_free(at: Rows) -> Floats:
            place, first = self.place[at], self.first_is_free[at]
            return np.where(first, self.free.log_moment(place, order), self.free.log_moment(place, -order))

        moment = self._fill(rows, order * self.point[rows], of_free)
        if self.free_limits:
            return np.where(
                self.spread[rows] | (self.lean * order < 0), moment, self._or_infinite(rows, order, moment)
            )
        return self._or_infinite(rows, order, moment)

    def log_ratio_variance(self, rows: Rows) -> Floats:
        def of_free(at: Rows) -> Floats:
            place, first = self.place[at], self.first_is_free[at]
            relative = np.where(first, *(self.free.log_relative_variance(place, sign) for sign in (1, -1)))
            return 2 * self.log_moment(at, 1) + relative

        finite = self.log_moment(rows, 2) < np.inf
        variance = np.full(len(rows), np.inf)
        rows = rows[finite]
        variance[finite] = self._fill(rows, np.full(len(rows), -np.inf), of_free)
        if self.lean > 0 and (mixed := self.either[0][rows]).any():
            # The first risk is 1 with some chance and otherwise 0: take the chance that varies most.
            first, second = (np.exp(self.log_moment(rows[mixed], order)) for order in (1, 2))
            chance = np.minimum(second / (2 * first**2), 1)
            variance[np.flatnonzero(finite)[mixed]] = np.log(chance * second - (chance * first) ** 2)
        return variance

    def shortfall(self, rows: Rows, order: float) -> Floats:
        return np.asarray(np.logaddexp(*-self._slacks(order))[rows])

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        return self._tail(rows, x, np.ones(len(rows), dtype=bool), deep=False), self.density(rows, x)

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        return self._tail(rows, x, upper, deep=True), self.density(rows, x)

    def density(self, rows: Rows, x: Floats) -> Floats:
        density = np.where(~self.spread[rows] & (x == self.point[rows]) & (self.lean > 0), np.inf, 0)
        inside = self.spread[rows] & (self.sign[rows] * x > 0)
        if inside.any():
            z = self._logit(rows[inside], x[inside])
            log_density = self.free.logit.log_pdf(self.place[rows[inside]], z)
            density[inside] = np.exp(log_density - self.link.log_slope(z))
        edge = self.spread[rows] & (x == 0)
        if edge.any():
            density[edge] = self._density_at_zero(rows[edge])
        return density

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        start, spread = self.point[rows], np.zeros(len(rows))
        if (free := self.spread[rows]).any():
            at, logits = rows[free], self.free.logit
            mode, width = logits.mode[self.place[at]], logits.width[self.place[at]]
            z = mode - self.end[at] * self.sign[at] * np.minimum(width, 1) * score[free]
            start[free] = self.sign[at] * np.abs(self.link.difference(z, self.end[at] * np.inf))
            spread[free] = np.minimum(width, 1) * np.exp(self.link.log_slope(z))
        return start, spread

    def quantile(self, rows: Rows, p: Floats) -> Floats:
        quantile, free = self.point[rows], self.spread[rows]
        quantile[free] = super().quantile(rows[free], p[free])
        return quantile

    def expect_risks(self, rows: Rows, integrand: OfRisks) -> Floats:
        first, second = self.first.take(rows), self.second.take(rows)
        ends = np.array([_end(first, self.lean), _end(second, -self.lean)])
        return expect_independent((first, second), ends, integrand)

    def _fill(self, rows: Rows, fixed: Floats, of_free: Callable[[Rows], Floats]) -> Floats:
        if (free := self.spread[rows]).any():
            fixed[free] = of_free(rows[free])
        return fixed

    def _slacks(self, order: float) -> Floats:
        return np.array([slack(self.first, self.link, order), slack(self.second, self.link, -order)])

    def _or_infinite(self, rows: Rows, order: float, moment: Floats) -> Floats:
        return np.where(self._slacks(order).min(axis=0)[rows] <= 0, np.inf, moment)

    def _logit(self, rows: Rows, x: Floats) -> Floats:
        """The free group's logit at which the effect is x: an end of the level curve."""
        curve = self.link.curve(np.abs(x))
        from_top, from_bottom = curve.second_shift - curve.second_knee, curve.first_shift + curve.first_knee
        return np.where(self.end[rows] > 0, from_top, from_bottom)

    def _density_at_zero(self, rows: Rows) -> Floats:
        """The limit of the density at no effect, which is the free group's density at the end."""
        place, end = self.place[rows], self.end[rows]
        rate = np.where(end > 0, self.free.shapes.right[place], self.free.shapes.left[place])
        far = end * 500
        finite = np.exp(self.free.logit.log_pdf(place, far) - self.link.log_slope(far))
        return np.where(rate == 1, finite, np.where(rate < 1, np.inf, 0))

    def _tail(self, rows: Rows, x: Floats, upper: Mask, deep: bool) -> Floats:
        point, free = self.point[rows], self.spread[rows]
        above = np.where(free, self.sign[rows] > 0, (point > x) | ((point == x) & (self.lean > 0)))
        tail = np.where(above == upper, 1.0, 0.0)
        if (inside := free & (self.sign[rows] * x > 0)).any():
            at = rows[inside]
            rising = self.sign[at] != self.end[at]
            z = self._logit(at, x[inside])
            tail[inside] = self.free.logit.tail(self.place[at], z, upper[inside] == rising, deep)
        return tail


def _is_undecided(shapes: Shapes) -> Mask:
    """Whether a risk can tend to either end."""
    return np.asarray(shapes.left + shapes.right == 0)


def _end(shapes: Shapes, preferred: int) -> Floats:
    """−1 for a risk that tends to 0, 1 for one that tends to 1, and 0 for one that stays spread out."""
    to_zero, to_one = shapes.left == 0, shapes.right == 0
    return np.where(to_zero & to_one, preferred, to_one * 1.0 - to_zero)
