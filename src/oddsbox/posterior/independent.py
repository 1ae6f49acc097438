"""The effect's posterior when the two risks are independent: Beta, Kumaraswamy and Dirichlet priors."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows, where_true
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
    """Each distinct group is held once, and `pair` (2, row) says which two are a row's."""

    def __init__(self, first: Shapes, second: Shapes, link: Link) -> None:
        shapes, places = first.followed_by(second).distinct()
        self.first, self.second, self.link = first, second, link
        self.groups, self.pair = Groups(shapes, link), places.reshape(2, -1)

    def mean(self, rows: Rows) -> Floats:
        pair = self.pair[:, rows]
        first, second = self.groups.mean(pair.ravel(), np.tile(self.groups.centre[pair[0]], 2)).reshape(2, -1)
        return np.asarray(first - second)

    def variance(self, rows: Rows) -> Floats:
        return np.asarray(_once(self.groups.variance, self.pair[:, rows]).sum(axis=0))

    def log_moment(self, rows: Rows, order: float) -> Floats:
        first, second = self._opposed(self.groups.log_moment, rows, order)
        return first + second

    def log_ratio_variance(self, rows: Rows) -> Floats:
        result = np.full(len(rows), np.inf)
        finite = ~diverges(self.first, self.link, 2)[rows] & ~diverges(self.second, self.link, -2)[rows]
        first, second = self._opposed(self.groups.log_relative_variance, rows[finite], 1)
        relative = np.logaddexp(np.logaddexp(first, second), first + second)
        result[finite] = 2 * self.log_moment(rows[finite], 1) + relative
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
        first, second = self.groups.rough_cumulants()[:, self.pair].transpose(1, 0, 2)
        mean, variance, third, fourth = first + second * np.array([[-1], [1], [-1], [1]])
        mean = mean + self.link.difference(*self.groups.logit.mode[self.pair])
        return standardised(mean, variance, third, fourth)

    def _opposed(
        self, answer: Callable[[Rows, Any], Floats], rows: Rows, order: float
    ) -> tuple[Floats, Floats]:
        """The first groups' answers at an order, and the second groups' at its opposite."""
        first, second = self.pair[:, rows]
        return _once(lambda at: answer(at, order), first), _once(lambda at: answer(at, -order), second)

    def _integral(self, rows: Rows, x: Floats, positive: Mask, deep: bool) -> LevelIntegral:
        return LevelIntegral(self.groups.logit, self.link, self.pair[:, rows], x, positive, deep)


class OddsRatio(Independent):
    """The log odds ratio is a sum of independent logits, so a Fourier series serves all but heavy tails."""

    @cached_property
    def series(self) -> Series:
        return Series(self.groups.logit, self.pair)

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        return self.series.survival(rows, x, super().survival)


def _once(answer: Callable[[Rows], Floats], groups: Rows) -> Floats:
    """Each of these groups' answer, with a repeated group asked once."""
    is_asked = np.bincount(groups.ravel()) > 0
    return np.asarray(answer(where_true(is_asked))[(is_asked.cumsum() - 1)[groups]])
