"""The questions that every reference posterior answers, on the measure's own scale."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property
from typing import NamedTuple

from mpmath import mp

from .measures import LINKS, RATIOS
from .precision import FLOOR, Real, working
from .roots import find_quantile


class Cell(NamedTuple):
    """The effects above `low` and up to `high`, on the additive scale."""

    low: Real
    high: Real
    weight: Real = 1


class Distribution(ABC):
    """The posterior of a measure. Every answer is an mpf.

    Subclasses work on the additive scale (log OR, log RR or RD), and only inside its range.
    """

    _atom: Real = None  # the effect's one value, if it has no other

    def __init__(self, measure: str, digits: int, lost: int) -> None:
        if measure not in LINKS:
            raise ValueError(f"the measure must be one of {', '.join(LINKS)}, not {measure!r}")
        if digits < 1:
            raise ValueError(f"digits must be 1 or more, not {digits}")
        self.measure, self.digits, self._lost = measure, digits, lost
        self._link, self._is_ratio = LINKS[measure], measure in RATIOS
        self._reach = mp.one if measure == "rd" else mp.inf
        self._known_tail = cache(self._bounded_tail)

    def mean(self) -> Real:
        """The mean. One that can be 0 has its digits beside the sd, if that is the larger."""
        with self._working():
            return self._known_mean

    def variance(self) -> Real:
        with self._working():
            return self._variance()

    def moment(self, r: float) -> Real:
        """E[OR^r] or E[RR^r]."""
        if not self._is_ratio:
            raise ValueError(f"moments of any order are for 'or' and 'rr', not {self.measure!r}")
        with self._working():
            return self._moment(_number(r)) if r else mp.one

    def cdf(self, x: Real) -> Real:
        """P(measure ≤ x), or 0 if that is below 1e-330."""
        with self._working():
            return self._known_tail(self._additive(x), False)

    def survival(self, x: Real) -> Real:
        """P(measure > x), or 0 if that is below 1e-330."""
        with self._working():
            return self._known_tail(self._additive(x), True)

    def density(self, x: Real) -> Real:
        """The density, which is taken as 0 at the ends of the measure's range."""
        with self._working():
            y = self._additive(x)
            if abs(y) >= self._reach:
                return mp.zero
            return self._density(y) / (_number(x) if self._is_ratio else 1)

    def quantile(self, p: Real, start: float | None = None) -> Real:
        """The x at which the CDF is p. A good guess as `start` saves all but one or two steps."""
        if not 0 <= p <= 1:
            raise ValueError(f"p must lie between 0 and 1, not {p}")
        with self._working():
            guess = mp.inf if start is None or mp.isnan(start) else self._additive(start)
            y = self._quantile(_number(p), guess if abs(guess) < self._reach else None)
            return mp.exp(y) if self._is_ratio else y

    def of_prior_effect(self) -> "Distribution":
        """The posterior of what the prior is on. It differs in a pool, for a new study and for τ."""
        return self

    @cached_property
    def _known_mean(self) -> Real:
        return self._moment(mp.one) if self._is_ratio else self._mean()

    def _working(self) -> AbstractContextManager[None]:
        return working(self.digits + self._lost)

    def _additive(self, x: Real) -> Real:
        return mp.ln(max(_number(x), 0)) if self._is_ratio else _number(x)

    def _bounded_tail(self, y: Real, upper: bool) -> Real:
        if abs(y) >= self._reach:
            return mp.mpf(upper == (y < 0))
        value = self._tail(y, upper)
        return mp.zero if value < FLOOR else min(value, mp.one)

    def _quantile(self, p: Real, guess: Real | None) -> Real:
        if p in (0, 1):
            return self._reach if p else -self._reach
        if guess is None:
            centre, scale = self._location()
            guess = centre + scale * mp.sign(p - 0.5) * mp.sqrt(-mp.ln(4 * p * (1 - p)) * mp.pi / 2)
        else:
            scale = abs(guess) / 10 or mp.mpf(0.1)
        return find_quantile(self._known_tail, self._density, self._link, p, guess, scale, self.digits)

    def _tail(self, y: Real, upper: bool) -> Real:
        return self._distance(0, 0, [Cell(y, self._reach) if upper else Cell(-self._reach, y)])

    def _moment(self, r: Real) -> Real:
        """The expectation of exp(r·y)."""
        return self._about(r, 0)

    def _mean(self) -> Real:
        return self._about(1, 0)

    def _variance(self) -> Real:
        """The variance on the measure's own scale."""
        return mp.inf if mp.isinf(mean := self.mean()) else self._about(2, mean)

    def _about(self, power: Real, centre: Real) -> Real:
        """E[(measure − centre)^power], from integrals of positive functions."""
        middle = self._additive(centre)
        below, above = Cell(-self._reach, middle), Cell(middle, self._reach)
        if middle == -self._reach:
            return self._distance(power, centre, [above])
        if power == 1:
            gain = self._distance(1, centre, [above])
            return gain if gain == mp.inf else gain - self._distance(1, centre, [below])
        return self._distance(power, centre, [below, above])

    @abstractmethod
    def _distance(self, power: Real, centre: Real, cells: Sequence[Cell]) -> Real:
        """E[|measure − centre|^power] over weighted cells, none of which has the centre inside it."""

    @abstractmethod
    def _density(self, y: Real) -> Real: ...

    @abstractmethod
    def _location(self) -> tuple[Real, Real]:
        """A rough centre and scale."""


def _number(x: Real) -> Real:
    value = mp.convert(x)
    if mp.isnan(value):
        raise ValueError("expected a number, not NaN")
    return value
