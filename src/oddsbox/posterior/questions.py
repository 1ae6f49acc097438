"""The questions that can be put to a posterior.

Each is answered as a score: an increasing function of the answer that is smooth and well scaled for a
search, such as the log of a density. `value` turns the best score back into the answer.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit

from ..numerics.arrays import Floats, Rows
from .base import FAR, Posterior
from .links import LOGIT, Link
from .measures import Measure

# Scores past ±BEYOND stand for inf and 0, as exp makes them. They still slope, to lead a search back.
BEYOND = 750.0


@dataclass(frozen=True)
class Question(ABC):
    measure: Measure
    # Differences in the score below this are noise.
    noise: ClassVar[float] = 0.0
    # A lower bound's score, or an upper bound's negated score, at or below this cannot be bettered.
    floor: ClassVar[float] = -np.inf
    # Whether the answer is greatest where the posterior sits on the arguments.
    peaks: ClassVar[bool] = False
    # Whether it is of a function that is known only at sampled points, so that no bound on it is proved.
    is_sampled: ClassVar[bool] = False

    @property
    def trend(self) -> int:
        """1 if the answer rises with the effect in stochastic order, −1 if it falls, 0 if neither."""
        return 0

    def link(self, arguments: Floats) -> Link:
        return self.measure.link

    @property
    def extent(self) -> tuple[float, float]:
        """If the answer is the mean of a function, its range. Only a finite low end allows a proof."""
        return -np.inf, np.inf

    def log_odds(self, score: Floats) -> Floats:
        """The logit of the answer's place in its extent or, if that has no high end, the answer's log."""
        low, high = self.extent
        return (
            score
            if high == np.inf
            else np.asarray(logit(np.clip((self.value(score) - low) / (high - low), 0, 1 - 1e-15)))
        )

    def quick(self) -> "Question":
        """The same question, where a small absolute error is enough."""
        return self

    @abstractmethod
    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        """The scores, given each row's arguments (argument, row)."""

    def value(self, score: Floats) -> Floats:
        return score


class LogScored(Question):
    """A positive quantity, searched by its log."""

    floor = -BEYOND

    def value(self, score: Floats) -> Floats:
        return np.exp(score)


@dataclass(frozen=True)
class Moment(LogScored):
    """E[ratio^order]."""

    order: float
    extent = 0, np.inf

    @property
    def trend(self) -> int:
        return 1 if self.order >= 0 else -1

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        if self.order == 0:
            return np.zeros(len(rows))
        return _sloping(posterior.log_moment(rows, self.order), posterior, rows, self.order)


class MeanDifference(Question):
    trend = 1

    @property
    def extent(self) -> tuple[float, float]:
        return self.measure.support if self.measure.support[1] < np.inf else super().extent

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        return posterior.mean(rows)


def mean_of(measure: Measure) -> Question:
    return Moment(measure, 1) if measure.is_ratio else MeanDifference(measure)


class Variance(LogScored):
    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        if self.measure.is_ratio:
            return _sloping(posterior.log_ratio_variance(rows), posterior, rows, 2)
        return np.log(posterior.variance(rows))


class Quantile(Question):
    """Argument: the probability."""

    trend = 1

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        p = arguments[0]
        quantile, inside = np.where(p > 0, 1.0, -1.0) * posterior.link.span, (p > 0) & (p < 1)
        quantile[inside] = posterior.quantile(rows[inside], p[inside])
        return quantile

    def value(self, score: Floats) -> Floats:
        return self.measure.from_link(score)


@dataclass(frozen=True)
class Tail(Question):
    """P(effect > x) for `sign` 1, and P(effect ≤ x) for −1, with far tails right to their own digits."""

    sign: int = 1
    extent = 0, 1
    floor = -BEYOND

    @property
    def trend(self) -> int:
        return self.sign

    def link(self, arguments: Floats) -> Link:
        # All measures agree on which risk is greater, and most is proved about the odds ratio.
        return LOGIT if (arguments == self.measure.null).all() else self.measure.link

    def log_odds(self, score: Floats) -> Floats:
        return score

    def quick(self) -> Question:
        return QuickTail(self.measure, self.sign)

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        x = self.measure.to_link(arguments[0])
        below, above, _ = posterior.tails(rows, x, precise=True)
        log_odds = np.log(np.maximum(below, above)) - _log_or_distance(
            np.minimum(below, above), posterior, rows, x
        )
        return np.asarray(self.sign * np.sign(above - below) * log_odds)

    def value(self, score: Floats) -> Floats:
        return np.asarray(expit(score))


class QuickTail(Tail):
    """The same, with a small absolute error only. The score is the probability less ½."""

    noise = 1e-11
    floor = -0.5

    def log_odds(self, score: Floats) -> Floats:
        return np.asarray(logit(np.clip(score + 0.5, 1e-9, 1 - 1e-9)))  # nearer the ends, it is all error

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        x = self.measure.to_link(arguments[0])
        score = posterior.tails(rows, x, precise=False)[self.sign > 0] - 0.5
        if (flat := np.abs(score) > 0.5 - self.noise).any():
            score[flat] = np.copysign(0.5 + np.abs(_offset(posterior, rows[flat], x[flat])), score[flat])
        return score

    def value(self, score: Floats) -> Floats:
        return np.asarray(np.clip(score + 0.5, 0, 1))


class Between(LogScored):
    """P(low < effect ≤ high). Arguments: low and high."""

    peaks, extent = True, (0, 1)

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        ends = self.measure.to_link(arguments)
        return _log_or_distance(posterior.between(rows, *ends), posterior, rows, ends.mean(axis=0))


class Density(LogScored):
    """Argument: the value of the effect. The density is 0 at the ends of the support and outside it."""

    peaks, extent = True, (0, np.inf)

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        x = self.measure.to_link(arguments[0])
        density, inside = np.zeros(len(rows)), np.abs(x) < min(posterior.link.span, FAR)
        if inside.any():
            density[inside] = posterior.density(rows[inside], x[inside])
        return _log_or_distance(density, posterior, rows, x) - np.where(inside & self.measure.is_ratio, x, 0)


class Offset(Question):
    """Roughly how many standard deviations the posterior lies above the middle of the arguments."""

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        return _offset(posterior, rows, self.measure.to_link(arguments).mean(axis=0))


def _sloping(log_moment: Floats, posterior: Posterior, rows: Rows, order: float) -> Floats:
    """A finite moment may exist only in a small part of a set, which a grid would miss."""
    if (infinite := log_moment == np.inf).any():
        log_moment[infinite] = BEYOND + np.logaddexp(0, posterior.shortfall(rows[infinite], order))
    return log_moment


def _log_or_distance(amount: Floats, posterior: Posterior, rows: Rows, x: Floats) -> Floats:
    """Narrow posteriors may have mass near x only in a small part of a set, and underflow elsewhere."""
    score = np.log(np.maximum(amount, 0))
    if (lost := amount < 1e-290).any():
        distance = np.abs(_offset(posterior, rows[lost], x[lost]))
        score[lost] = -np.maximum(
            distance**2 / 2, BEYOND + np.log1p(distance)
        )  # as a normal tail would go on
    return score


def _offset(posterior: Posterior, rows: Rows, x: Floats) -> Floats:
    centre, spread = posterior.guess(rows, np.zeros(len(rows)))
    return np.asarray(np.fmax(np.fmin((centre - x) / spread, 1e50), -1e50))
