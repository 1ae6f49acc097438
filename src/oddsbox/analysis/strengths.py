"""The tipping points of many tables at once, along the strength of the imprecise Dirichlet model."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import ndtri

from ..bounds.envelope import Envelope
from ..bounds.problems import Problems
from ..numerics.arrays import Floats, Rows
from ..numerics.roots import solve
from ..posterior.base import SMALL_TAIL, Model
from ..posterior.links import LOGIT, Link
from ..posterior.questions import Question, Tail
from ..priors.beta import STRENGTH_LIMITS
from ..priors.dirichlet import Dirichlet
from ..priors.ranges import Region
from .blocks import Progress, fill
from .criterion import Criterion

Effort = Literal["guess", "search", "proof"]
_BLOCK, _WEAKEST = 2048, STRENGTH_LIMITS[0]
_PROVED_TO = 1 - 1e-4  # a proof needs a margin, so the verdict is proved up to this share of a tipping point


class _OwnStrength(Dirichlet):
    """The imprecise Dirichlet model for data (table, 5): each table's counts, and then its own strength."""

    def model(self, counts: Floats) -> Model:
        return super().model(counts[:, :4])

    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        def members(region: Region, data: Floats, unit: Floats) -> Floats:
            # The extreme shares depend on the counts only through their ratio to the strength.
            shares = region.members(data[:, :4] * self.ranges["s"].low / data[:, 4:], unit)[:, 1:]
            return np.column_stack([data[:, 4], shares])

        return [
            replace(each, members=partial(members, each)) for each in super().extreme_regions(link, direction)
        ]


class _Guess(_OwnStrength):
    """Only the priors that are extreme for the odds ratio. They need no search, and suit any measure."""

    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        return super().extreme_regions(LOGIT, direction)


def tipping_points(
    counts: Floats, criterion: Criterion, n_jobs: int | None = None, progress: Progress | None = None
) -> Floats:
    """What `tipping_point` gives for each of these tables (table, 4), or NaN if it cannot be computed."""
    found = np.full(len(counts), np.nan)
    fill(found, partial(_tipping_points, criterion), counts, np.arange(len(counts)), _BLOCK, n_jobs, progress)
    return found


@np.errstate(all="ignore")
def _tipping_points(criterion: Criterion, counts: Floats) -> Floats:
    found, sides = np.zeros(len(counts)), np.zeros(len(counts), np.intp)
    for side in (-1, 1):
        rows = np.flatnonzero(sides == 0)
        doubts = _Doubts(criterion, counts[rows], np.full(len(rows), side))
        sides[rows] = side * (doubts.excess(np.arange(len(rows)), np.full(len(rows), _WEAKEST), "proof") <= 0)
    doubts, rows = _Doubts(criterion, counts, sides), np.flatnonzero(sides)
    a, b, c, d = counts[rows].T
    found[rows] = doubts.roots(
        rows, 1 + np.where(sides[rows] < 0, np.minimum(b, c), np.minimum(a, d)), "guess"
    )
    if doubts.question.link(np.array([criterion.threshold])) is not LOGIT:
        found[rows] = doubts.roots(rows, found[rows], "search")
        # Where the proof meets a prior that the search missed, every step is proved.
        rows = rows[doubts.excess(rows, np.clip(_PROVED_TO * found[rows], *STRENGTH_LIMITS), "proof") > 0]
        found[rows] = doubts.roots(rows, found[rows], "proof")
    return found


@dataclass(frozen=True)
class _Doubts:
    """Tables whose counts alone say "greater" (side −1) or "less" (1)."""

    criterion: Criterion
    counts: Floats
    sides: Rows

    @property
    def question(self) -> Question:
        tail = Tail(self.criterion.measure)
        return tail.quick() if self.criterion.ends[0] > SMALL_TAIL else tail

    def excess(self, rows: Rows, strengths: Floats, effort: Effort) -> Floats:
        """In normal scores, how far the greatest doubt of each conclusion is past the level."""
        if not len(rows):
            return np.empty(0)
        family, ends = (_Guess if effort == "guess" else _OwnStrength)(10), self.criterion.ends
        problems = Problems.one_each(self.question, self.sides[rows], self.criterion.threshold)
        envelope = Envelope({"": family}, np.column_stack([self.counts[rows], strengths]))
        chances = problems.values(envelope.solve(problems, ends if effort == "proof" else ()).loss)
        return np.asarray(np.clip(self.sides[rows] * ndtri(chances), -8, 8) - ndtri(ends[0]))

    def roots(self, rows: Rows, start: Floats, effort: Effort) -> Floats:
        """The strengths at which the excess is 0, by secant steps in their logs."""
        last, (low, high) = np.full((2, len(rows)), np.nan), np.log(STRENGTH_LIMITS)

        def excess(at: Rows, x: Floats) -> tuple[Floats, Floats]:
            value = self.excess(rows[at], np.exp(x), effort)
            slope = (value - last[1, at]) / (x - last[0, at])
            last[:, at] = x, value
            return value, np.where(np.isnan(slope), 2.0, slope)

        found = solve(excess, np.minimum(np.log(start), high - 1), np.full(len(rows), 0.5), (low, high), 1e-8)
        return np.where(found < high, np.exp(found), math.inf)
