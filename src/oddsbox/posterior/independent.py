"""The effect's posterior when the two risks are independent: Beta, Kumaraswamy and Dirichlet priors."""

from functools import cached_property

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows
from ..numerics.moments import at_score, standardised
from .base import Parts, Posterior
from .fourier import Series
from .groups import Groups, diverges, slack
from .integrands import OfRisks
from .kernels import Shapes
from .level_integral import LevelIntegral
from .limits import Limit, has_several_limits, is_limit
from .links import LOGIT, Link
from .risks import expect_independent


def independent(first: Shapes, second: Shapes, link: Link, free_limits: bool = False) -> Parts:
    """The posteriors for pairs of kernels, some of whose rates may be 0. See `Limit` for `free_limits`."""
    at_limit = is_limit(first) | is_limit(second)
    kind = OddsRatio if link is LOGIT else Independent
    if not at_limit.any():
        return [(np.arange(len(at_limit)), kind(first, second, link))]
    parts: Parts = []
    if len(rows := np.flatnonzero(~at_limit)):
        parts.append((rows, kind(first.take(rows), second.take(rows), link)))
    several = at_limit if free_limits else has_several_limits(first, second)
    for lean, rows in ((1, np.flatnonzero(at_limit)), (-1, np.flatnonzero(several))):
        if len(rows):
            parts.append((rows, Limit(first.take(rows), second.take(rows), link, lean, free_limits)))
    return parts


class Independent(Posterior):
    """Both groups are held in one batch: row i's first group is at i, and its second at size + i."""

    def __init__(self, first: Shapes, second: Shapes, link: Link) -> None:
        self.first, self.second, self.link, self.size = first, second, link, len(first.left)
        self.groups = Groups(first.followed_by(second), link)

    def mean(self, rows: Rows) -> Floats:
        origin = self.groups.centre[rows]
        first, second = self.groups.mean(self._both(rows), np.tile(origin, 2)).reshape(2, -1)
        return np.asarray(first - second)

    def variance(self, rows: Rows) -> Floats:
        return np.asarray(self.groups.variance(self._both(rows)).reshape(2, -1).sum(axis=0))

    def log_moment(self, rows: Rows, order: float) -> Floats:
        return self.groups.log_moment(rows, order) + self.groups.log_moment(rows + self.size, -order)

    def log_ratio_variance(self, rows: Rows) -> Floats:
        result = np.full(len(rows), np.inf)
        finite = ~diverges(self.first, self.link, 2)[rows] & ~diverges(self.second, self.link, -2)[rows]
        rows = rows[finite]
        first = self.groups.log_relative_variance(rows, 1)
        second = self.groups.log_relative_variance(rows + self.size, -1)
        relative = np.logaddexp(np.logaddexp(first, second), first + second)
        result[finite] = 2 * self.log_moment(rows, 1) + relative
        return result

    def shortfall(self, rows: Rows, order: float) -> Floats:
        first, second = slack(self.first, self.link, order), slack(self.second, self.link, -order)
        return np.asarray(np.logaddexp(-first, -second)[rows])

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        return self._integral(rows, x, x >= 0, deep=False).survival()

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        return self._integral(rows, x, np.where(x == 0, upper, x > 0), deep=True).small_tail(upper)

    def density(self, rows: Rows, x: Floats) -> Floats:
        rates = np.array([self.first.left + self.second.left, self.first.right + self.second.right])
        return self._integral(rows, x, x >= 0, deep=True).density(rates[:, rows])

    def expect_risks(self, rows: Rows, integrand: OfRisks) -> Floats:
        groups = self.first.take(rows), self.second.take(rows)
        return expect_independent(groups, np.zeros((2, len(rows))), integrand)

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        return at_score(self._rough_shape[:, rows], score)

    @cached_property
    def _rough_shape(self) -> Floats:
        first, second = self.groups.rough_cumulants().reshape(4, 2, -1).transpose(1, 0, 2)
        mean, variance, third, fourth = first + second * np.array([[-1], [1], [-1], [1]])
        mean = mean + self.link.difference(*self.groups.logit.mode.reshape(2, -1))
        return standardised(mean, variance, third, fourth)

    def _both(self, rows: Rows) -> Rows:
        return np.concatenate([rows, rows + self.size])

    def _integral(self, rows: Rows, x: Floats, positive: Mask, deep: bool) -> LevelIntegral:
        return LevelIntegral(self.groups.logit, self.link, self._both(rows).reshape(2, -1), x, positive, deep)


class OddsRatio(Independent):
    """The log odds ratio is a sum of independent logits, so a Fourier series serves all but heavy tails."""

    @cached_property
    def series(self) -> Series:
        return Series(self.groups.logit, self._both(np.arange(self.size)).reshape(2, -1))

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        return self.series.survival(rows, x, super().survival)
