"""Where the level curve of one effect X = x > 0 cuts the lines of another, δ.

X exceeds x nowhere on the lines below a `least` δ, and everywhere on those above a `greatest`. The lines
between are counted by w over the whole real line, so that the cuts are smooth in it even where they first
appear. The group that is ahead leads, and a cut is given by the curve's own parameter v.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Rows
from .links import IDENTITY, LOG, LOGIT, Link, softplus


class Cuts(NamedTuple):
    """A line's δ, log dδ/dw, each cut's v on a new first axis, and log |dX/dt| along the line at the cuts."""

    delta: Floats
    log_speed: Floats
    v: Floats
    log_steepness: Floats


class Crossing(ABC):
    # For each cut, the way along the line in which X exceeds x.
    inward: tuple[int, ...]

    def __init__(self, x: Floats) -> None:
        self.x, self.greatest = x, np.full_like(x, np.inf)

    @property
    @abstractmethod
    def least(self) -> Floats: ...

    @abstractmethod
    def cuts(self, rows: Rows, w: Floats) -> Cuts: ...

    @property
    def bend(self) -> Floats:
        """A w, besides 0, near which the cuts turn."""
        return np.minimum(np.log(self.x), 0)

    def count(self, delta: Floats) -> Floats:
        """The w of lines (row, line): infinite for those that the curve does not cut."""
        return _log_expm1(np.maximum(delta - self.least[:, None], 0))

    def _line(self, rows: Rows, w: Floats) -> tuple[Floats, Floats]:
        rest = np.log1p(np.exp(-np.abs(w)))
        return self.least[rows] + (np.maximum(w, 0) + rest), np.minimum(w, 0) - rest


class RatioOnOdds(Crossing):
    """At one odds ratio, the risk ratio is greatest at low risks."""

    inward = (-1,)

    @property
    def least(self) -> Floats:
        return self.x

    def cuts(self, rows: Rows, w: Floats) -> Cuts:
        log_gap = np.log(-np.expm1(-self.x[rows]))
        v = w - log_gap
        return Cuts(*self._line(rows, w), v[None], log_gap - softplus(-v))


class DifferenceOnOdds(Crossing):
    """At one odds ratio, the difference is greatest where the risks add up to 1, and falls on both sides."""

    inward = (-1, 1)

    @property
    def least(self) -> Floats:
        return 4 * np.arctanh(self.x)

    def cuts(self, rows: Rows, w: Floats) -> Cuts:
        x = self.x[rows]
        square = w + (2 * np.log1p(x) - np.log(4 * x))  # log sinh²(v/2)
        v = np.maximum(square - 200, 0) + 2 * np.arcsinh(np.exp(np.minimum(square, 200) / 2))
        log_steepness = np.log(x * (1 - x)) - softplus(-square) / 2
        return Cuts(*self._line(rows, w), np.array([v, -v]), log_steepness)


class DifferenceOnRatio(Crossing):
    """At one risk ratio, the difference grows with the risks."""

    inward = (1,)

    @property
    def least(self) -> Floats:
        return -np.log1p(-self.x)

    def cuts(self, rows: Rows, w: Floats) -> Cuts:
        x = self.x[rows]
        v = np.log(x) - w
        return Cuts(*self._line(rows, w), v[None], np.log(x * (1 - x)) - softplus(v))


class OddsOnRatio(Crossing):
    """At one risk ratio, the odds ratio grows with the risks, from the risk ratio itself to infinity."""

    inward = (1,)

    def __init__(self, x: Floats) -> None:
        self.x = self.greatest = x

    @property
    def least(self) -> Floats:
        return np.zeros_like(self.x)

    @property
    def bend(self) -> Floats:
        return -self.x

    def count(self, delta: Floats) -> Floats:
        delta = np.clip(delta, 0, self.x[:, None])
        return np.asarray(np.log(-np.expm1(-delta)) - _log_expm1(self.x[:, None] - delta))

    def cuts(self, rows: Rows, w: Floats) -> Cuts:
        x, log_risk = self.x[rows], -softplus(w)
        delta = np.logaddexp(0, _log_expm1(x) - softplus(-w))
        log_speed = log_risk + np.log(-np.expm1(-delta))
        return Cuts(delta, log_speed, (-w - x)[None], log_risk + np.log(-np.expm1(-x)))


# By the link of δ, and then that of X.
CROSSINGS: dict[tuple[Link, Link], type[Crossing]] = {
    (LOGIT, LOG): RatioOnOdds,
    (LOGIT, IDENTITY): DifferenceOnOdds,
    (LOG, IDENTITY): DifferenceOnRatio,
    (LOG, LOGIT): OddsOnRatio,
}


def _log_expm1(x: Floats) -> Floats:
    return np.asarray(x + np.log(-np.expm1(-x)))
