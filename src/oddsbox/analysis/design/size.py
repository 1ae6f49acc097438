"""The size that a trial needs. Power is a sawtooth in the size, so there are two answers."""

import itertools
import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ... import arguments
from ...posterior.links import LOG, LOGIT
from ...priors.base import PriorSet
from ..blocks import Progress
from ..criterion import GREATER, LESS, VERDICTS, Criterion
from .boundary import Census, boundary_of
from .judge import Judge
from .null import NullCurve
from .outcomes import NEGLIGIBLE, Outcomes, Runs

MAX_SIZE, MAX_COSTLY_SIZE = 100_000, 10_000
# Sizes are checked up to this many times the answer, or the textbook's if that is greater.
HORIZON = 4
LADDER_RATIO = 1.25
# Above this size, neighbours with nearly the same boundary vouch for the sizes between them.
LARGE = 500


@dataclass(frozen=True, repr=False)
class SampleSize:
    """The sizes of the first and second group that give a power.

    Attributes
    ----------
    least, least_power
        The least sizes that reach it, and their power.
    stays, stays_power
        The sizes from which it is never lost again, as far as `checked_to`, and their power.
    claim
        "greater" or "less": the verdict that is true at these risks.
    """

    least: tuple[int, int]
    least_power: float
    stays: tuple[int, int]
    stays_power: float
    checked_to: tuple[int, int]
    claim: str
    power: float

    def __repr__(self) -> str:
        least, stays = ("{:,} and {:,}".format(*sizes) for sizes in (self.least, self.stays))
        return (
            f'SampleSize(power {self.power:g} for "{self.claim}": first at {least}, and always from {stays})'
        )


class Trial(NamedTuple):
    """One size's power, the chance of the tables at the edge of its claim, and that claim's runs."""

    power: float
    tooth: float
    runs: Runs
    outcomes: Outcomes


def claim_at(criterion: Criterion, risks: tuple[float, float]) -> str | None:
    """The verdict that is true at these risks; None if the effect is at the threshold."""
    gap = risks[0] - NullCurve.of(criterion).first_risk(risks[1])
    return None if abs(gap) <= 1e-12 * max(risks) else GREATER if gap > 0 else LESS


def no_claim(criterion: Criterion, risks: tuple[float, float]) -> str:
    """Why `claim_at` gives none."""
    is_undefined = risks in {LOGIT: [(0, 0), (1, 1)], LOG: [(0, 0)]}.get(criterion.measure.link, [])
    state = "is not defined" if is_undefined else f"is not beyond the threshold of {criterion.cut}"
    return (
        f"At risks of {risks[0]:g} and {risks[1]:g} the {criterion.measure.label} {state}, so there is no "
        "true claim to have power for."
    )


class SizeSearch:
    """Sizes are the second group's. The first has `allocation` times as many, rounded up."""

    def __init__(
        self,
        priors: PriorSet,
        criterion: Criterion,
        risks: tuple[float, float],
        power: object,
        allocation: object,
        progress: Progress | None = None,
    ) -> None:
        self.criterion, self.risks, self.progress = criterion, risks, progress or (lambda done, total: None)
        self.power, self.allocation = checked_power(power), checked_allocation(allocation)
        if (claim := claim_at(criterion, risks)) is None:
            raise ValueError(
                f"{no_claim(criterion, risks)} Give the risks that you hope for or, for non-inferiority, a "
                "margin as the threshold."
            )
        self.claim, self.judge = claim, Judge(priors, criterion, (1, 1), claim=claim)
        self.largest = MAX_COSTLY_SIZE if any(each.is_costly for each in self.judge.families) else MAX_SIZE
        self.limit = int(self.largest / max(self.allocation, 1))
        self.tail = 1e-3 * min(self.power, 1 - self.power)
        self.trial = cache(self._trial)
        self._tried, self._last = 0, boundary_of(self.judge)

    def run(self) -> SampleSize:
        textbook = self._textbook()
        if isinstance(boundary := self._last, Census):
            # About this many sizes are tried, each with all its likely tables.
            rows, columns = Outcomes(self.sizes(textbook), self.risks, self.tail).window.shape
            boundary.refuse_beyond_limit(rows * columns * int(10 + 2 * math.sqrt(textbook)))
        top, stays = 0, textbook
        while top < min(HORIZON * stays, self.limit):
            top = min(HORIZON * stays, self.limit)
            if (stays := (self._first(_ladder(top)[::-1], reaching=False) or 0) + 1) > self.limit:
                (first, second), power = self.sizes(top), self.trial(top, exact=True).power
                raise ValueError(
                    f"No size up to {self.largest:,} a group reaches and keeps a power of {self.power:g}: "
                    f"with {first:,} and {second:,} it is {power:.3g}. Ask for less power, state risks "
                    "further from the threshold, or use weaker priors."
                )
        least = self._first([size for size in _ladder(top) if size < stays] + [stays], reaching=True) or stays
        self.progress(self._tried, self._tried)
        reached, kept = ((self.sizes(size), self.trial(size, exact=True).power) for size in (least, stays))
        return SampleSize(*reached, *kept, self.sizes(top), self.claim, self.power)

    def sizes(self, size: int) -> tuple[int, int]:
        return math.ceil(round(self.allocation * size, 9)), size

    def _first(self, ladder: list[int], reaching: bool) -> int | None:
        """The first size along a ladder, or between its rungs, that reaches the power or that does not."""
        ahead = ladder[::-1]
        here = ahead.pop()
        while (self.trial(here).power >= self.power) != reaching:
            if not ahead:
                return None
            if abs(ahead[-1] - here) > 1 and not self._vouch(here, ahead[-1]):
                ahead.append((here + ahead[-1]) // 2)
            else:
                here = ahead.pop()
        return here

    def _vouch(self, *sizes: int) -> bool:
        """Whether two sizes are on one side of the power by more than the teeth between them can reach."""
        one, other = map(self.trial, sizes)
        gaps = one.power - self.power, other.power - self.power
        if gaps[0] * gaps[1] <= 0:
            return False
        gap = min(map(abs, gaps))
        if gap > max(one.tooth, other.tooth):
            return True
        if min(sizes) <= LARGE or (gap := gap - _disagreement(one, other)) <= 0:
            return False
        # Rounding the first group up moves the power too, by less than one more or one fewer patient would.
        nearby = () if self.allocation.is_integer() else itertools.product(sizes, (-1, 1))
        return all(gap > abs(self.trial(size, more).power - self.trial(size).power) for size, more in nearby)

    def _trial(self, size: int, more: int = 0, exact: bool = False) -> Trial:
        sizes = self.sizes(size)[0] + more, size
        # Fewer priors and fewer tables will do, unless what they leave out could make the difference.
        for is_hopeful in (True, False) if self.judge.has_witnesses and not exact else (False,):
            self._last = boundary_of(self.judge.sized(sizes, is_hopeful), like=self._last)
            for tail in [NEGLIGIBLE] if exact else [self.tail, self.tail / 100, NEGLIGIBLE]:
                outcomes = Outcomes(sizes, self.risks, tail)
                runs = self._last.runs(outcomes.window).only(self.claim)
                power = float(runs.chances(outcomes)[VERDICTS.index(self.claim)])
                if abs(power - self.power) > 6 * tail:
                    break
            if power < self.power:
                break
        edges, c = np.append(runs.start, runs.stop), np.tile(runs.c, 2)
        inner = (edges > outcomes.window.a_low) & (edges <= outcomes.window.a_high)
        tooth = max(outcomes.chance(c, edges + step, edges + step + 1)[inner].sum() for step in (-1, 0))
        self._tried += 1
        self.progress(self._tried, self._tried + 10 + self._tried // 4)
        return Trial(power, float(tooth) + 6 * tail, runs, outcomes)

    def _textbook(self) -> int:
        """The size by the normal approximation with no prior, which only sets the scale of the search."""
        score = max(ndtri(self.criterion.ends[1]) + ndtri(self.power), 1)
        for size in _ladder(self.limit):
            expected = np.multiply(sizes := self.sizes(size), self.risks)
            if size >= 8 and abs(self.judge.sized(sizes).wald(*expected)) >= score:
                break
        return size


def _ladder(top: int) -> list[int]:
    rungs = np.ceil(LADDER_RATIO ** np.arange(math.log(top, LADDER_RATIO))).astype(int)
    return sorted({*rungs.tolist(), top})


def _disagreement(one: Trial, other: Trial) -> float:
    """The chance of the tables that make the claim at one size and not at the other."""
    both = Runs(*map(np.append, one.runs, other.runs))
    edges, c = np.append(both.start, both.stop), np.tile(both.c, 2)
    order = np.lexsort((edges, c))
    # Between an odd edge and the next, a table is in the runs of exactly one.
    c, start, stop = c[order[::2]], edges[order[::2]], edges[order[1::2]]
    return max(float(each.outcomes.chance(c, start, stop).sum()) for each in (one, other))


def checked_power(given: object) -> float:
    power = arguments.number("power", given)
    if not 1e-6 <= power <= 1 - 1e-6:
        hint = arguments.percent_hint(power)
        raise ValueError(f"power must be between 0 and 1, such as 0.8; got {power:.15g}.{hint}")
    return power


def checked_allocation(given: object) -> float:
    if not 0.01 <= (allocation := arguments.number("allocation", given)) <= 100:
        raise ValueError(
            f"allocation is the first group's size over the second's, from 0.01 to 100; got {allocation:g}."
        )
    return allocation
