"""The tipping points of many tables at once, along the strength of the imprecise Dirichlet model."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from ..bounds.envelope import Envelope
from ..bounds.problems import Problems
from ..errors import ConvergenceError
from ..numerics.arrays import Floats, Rows
from ..numerics.batching import keep_freed_memory, slices
from ..numerics.parallel import map_blocks
from ..numerics.roots import solve
from ..posterior.base import SMALL_TAIL, Model
from ..posterior.links import Link
from ..posterior.questions import Tail
from ..priors.beta import STRENGTH_LIMITS
from ..priors.dirichlet import Dirichlet
from ..priors.ranges import Region
from .blocks import Progress
from .criterion import Criterion

_BLOCK = 2048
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


def tipping_points(
    counts: Floats, criterion: Criterion, n_jobs: int | None = None, progress: Progress | None = None
) -> Floats:
    """What `tipping_point` gives for each of these tables (table, 4), or NaN if it cannot be computed."""
    parts, found = slices(len(counts), _BLOCK), np.empty(len(counts))
    answers = map_blocks(partial(_block, criterion), [counts[part] for part in parts], n_jobs)
    for part, values in zip(parts, answers, strict=True):
        found[part] = values
        if progress:
            progress(part.start + len(values), len(counts))
    return found


def _block(criterion: Criterion, counts: Floats) -> Floats:
    keep_freed_memory()
    try:
        with np.errstate(all="ignore"):
            return _tipping_points(criterion, counts)
    except ConvergenceError:
        # Halve the block until the table at fault stands alone.
        halves = (_block(criterion, half) for half in np.array_split(counts, 2))
        return np.concatenate(list(halves)) if len(counts) > 1 else np.array([np.nan])


def _tipping_points(criterion: Criterion, counts: Floats) -> Floats:
    found, sides = np.zeros(len(counts)), np.zeros(len(counts), np.intp)
    for side in (-1, 1):
        rows = np.flatnonzero(sides == 0)
        weakest = np.full(len(rows), STRENGTH_LIMITS[0])
        sides[rows] = side * (_excess(criterion, counts[rows], np.full(len(rows), side), weakest, True) <= 0)
    # The search alone finds each root. Where the proof then meets a prior that it missed, proofs take over.
    rows = np.flatnonzero(sides)
    found[rows] = _roots(criterion, counts[rows], sides[rows], is_proved=False)
    below = np.clip(_PROVED_TO * found[rows], *STRENGTH_LIMITS)
    rows = rows[_excess(criterion, counts[rows], sides[rows], below, True) > 0]
    found[rows] = _roots(criterion, counts[rows], sides[rows], is_proved=True)
    return found


def _roots(criterion: Criterion, counts: Floats, sides: Rows, is_proved: bool) -> Floats:
    """Secant steps in the log of the strength. It starts at the scarcer cell that a doubter adds to."""
    a, b, c, d = counts.T
    start = np.log(np.where(sides < 0, np.minimum(b, c), np.minimum(a, d)) + 1)
    last = np.full((2, len(counts)), np.nan)

    def excess(rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        value = _excess(criterion, counts[rows], sides[rows], np.exp(x), is_proved)
        slope = (value - last[1, rows]) / (x - last[0, rows])
        last[:, rows] = x, value
        return value, np.where(np.isnan(slope), 2.0, slope)

    low, high = np.log(STRENGTH_LIMITS)
    roots = solve(excess, np.minimum(start, high - 1), np.full(len(counts), 0.5), (low, high), 1e-8)
    return np.where(roots < high, np.exp(roots), math.inf)


def _excess(criterion: Criterion, counts: Floats, sides: Rows, strengths: Floats, is_proved: bool) -> Floats:
    """In normal scores, how far the greatest doubt of "greater" (side −1) or "less" (1) is past the level."""
    if not len(counts):
        return np.empty(0)
    small, question = criterion.ends[0], Tail(criterion.measure)
    thresholds = np.full((1, len(counts)), criterion.threshold)
    problems = Problems(
        question.quick() if small > SMALL_TAIL else question, np.arange(len(counts)), sides, thresholds
    )
    envelope = Envelope({"": _OwnStrength(10)}, np.column_stack([counts, strengths]))
    chances = problems.values(envelope.solve(problems, criterion.ends if is_proved else ()).loss)
    return np.asarray(np.clip(sides * ndtri(chances), -8, 8) - ndtri(small))
