"""The tables that a trial can give, in runs of one verdict, and their binomial chances.

A table is named by its events: a in the first group, and c in the second.
"""

import math
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...numerics.arrays import Floats, Mask, Rows
from ..criterion import VERDICTS

if TYPE_CHECKING:
    import pandas as pd

# The chance left out in each tail of each group.
NEGLIGIBLE = 1e-13


class Window(NamedTuple):
    """The tables with a and c in these ranges, ends included. Only those with these `totals` a + c matter."""

    a_low: int
    a_high: int
    c_low: int
    c_high: int
    totals: tuple[float, float] = 0, math.inf

    @property
    def shape(self) -> tuple[int, int]:
        return self.c_high - self.c_low + 1, self.a_high - self.a_low + 1


class Events:
    """The binomial chances of `low` to `high` events. Beyond each end lies a chance of `tail` or less."""

    def __init__(self, size: int, risk: float, tail: float = NEGLIGIBLE) -> None:
        depth, mean = -math.log(tail), size * risk
        reach = (math.sqrt(2 * depth * mean * (1 - risk)) + depth) * (0 < risk < 1)  # Bernstein's inequality
        events = np.arange(max(math.floor(mean - reach), 0), min(math.ceil(mean + reach), size) + 1)
        # Ratios of neighbours keep digits that differences of log factorials would lose.
        logs = np.zeros(len(events))
        if len(events) > 1:
            logs[1:] = np.cumsum(np.log((size - events[:-1]) / events[1:]) + math.log(risk / (1 - risk)))
        chances = np.exp(logs - logs.max())
        chances /= chances.sum()
        kept = (chances.cumsum() > tail) & (chances[::-1].cumsum()[::-1] > tail)
        self.low, self.high = events[kept][[0, -1]].tolist()
        self._below = np.append(0, chances[kept].cumsum())

    def between(self, start: Rows, stop: Rows) -> Floats:
        """The chance of at least `start` events, and fewer than `stop`."""
        before, through = (self._below.take(end - self.low, mode="clip") for end in (start, stop))
        return np.asarray(through - before)


class Outcomes:
    """The tables that a trial of these sizes is at all likely to give, at these true risks."""

    def __init__(self, sizes: tuple[int, int], risks: tuple[float, float], tail: float = NEGLIGIBLE) -> None:
        self.sizes, self.risks, self.tail = sizes, risks, tail
        self.first, self.second = Events(sizes[0], risks[0], tail), Events(sizes[1], risks[1], tail)

    @cached_property
    def window(self) -> Window:
        first, second, sizes = self.first, self.second, self.sizes
        # The total is no more spread than a binomial with its mean (Hoeffding 1956).
        total = Events(sum(sizes), min(np.dot(sizes, self.risks) / sum(sizes), 1), self.tail)
        # One more table on each side shows whether the likely ones lie at the edge of a run.
        low, high = max(first.low - 1, 0), min(first.high + 1, sizes[0])
        return Window(low, high, second.low, second.high, (total.low - 1, total.high + 1))

    def chance(self, c: Rows, start: Rows, stop: Rows) -> Floats:
        """For each c, its chance together with an a from `start` to before `stop`."""
        return self.second.between(c, c + 1) * self.first.between(start, stop)


class Runs(NamedTuple):
    """Tables with one c, and a from `start` to before `stop`, that share a verdict. Sorted by c, then a."""

    c: Rows
    start: Rows
    stop: Rows
    verdict: Rows

    @classmethod
    def joined(cls, c: Rows, a: Rows, verdict: Rows, window: Window) -> "Runs":
        """From sorted tables that include each one at which a run starts."""
        new = (np.diff(c, prepend=-1) != 0) | (np.diff(verdict, prepend=-1) != 0)
        c, a, verdict = c[new], a[new], verdict[new]
        return cls(c, a, np.where(np.diff(c, append=-1) == 0, np.roll(a, -1), window.a_high + 1), verdict)

    def chances(self, outcomes: Outcomes) -> Floats:
        """The chance of each of VERDICTS."""
        part = slice(*self.c.searchsorted([outcomes.second.low, outcomes.second.high + 1]))
        weights = outcomes.chance(self.c[part], self.start[part], self.stop[part])
        return np.minimum(np.bincount(self.verdict[part], weights, len(VERDICTS)), 1.0)

    def take(self, kept: Mask) -> "Runs":
        return Runs(*(each[kept] for each in self))

    def only(self, verdict: str) -> "Runs":
        return self.take(self.verdict == VERDICTS.index(verdict))

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        events = {"events2": self.c, "events1_from": self.start, "events1_to": self.stop - 1}
        return pd.DataFrame(events | {"verdict": np.array(VERDICTS, dtype=object)[self.verdict]})
