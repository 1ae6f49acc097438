"""On which side of the level the bounds on P(effect > threshold) lie, for the tables of unknown outcomes.

A verdict rests on four cuts: the lower bound leaves "less" and enters "greater", and then the upper bound
does. One prior can show that a bound lies outside a cut, but only the whole set that it lies inside.
"""

from contextlib import suppress
from copy import copy
from typing import Self

import numpy as np

from ...bounds.envelope import Envelope
from ...bounds.grids import grids_for
from ...bounds.outer import losses_of
from ...bounds.problems import Extremes, Problems
from ...errors import ConvergenceError
from ...numerics.arrays import Floats, Mask, Rows
from ...posterior.links import IDENTITY, LOG, LOGIT
from ...posterior.questions import Tail
from ...priors.base import PriorSet
from ..blocks import Progress, bound_tables
from ..criterion import GREATER, LESS, Criterion

SIDE, END = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
_CUTS = {None: [0, 1, 2, 3], GREATER: [1], LESS: [2]}


class Judge:
    """`sizes` are each group's unknown outcomes, of which a and c are events, beside those `observed`.

    Given a `claim`, it only tells that verdict from the others.
    """

    def __init__(
        self,
        priors: PriorSet,
        criterion: Criterion,
        sizes: tuple[int, int],
        observed: tuple[float, float, float, float] = (0, 0, 0, 0),
        progress: Progress | None = None,
        claim: str | None = None,
    ) -> None:
        self.priors, self.criterion, self.sizes, self.observed = priors, criterion, sizes, observed
        self.progress = progress or (lambda done, total: None)
        self.families, self.cuts = list(priors.families().values()), np.array(_CUTS[claim])
        self.levels, self.is_hopeful = np.array(criterion.ends)[END], False
        # A set that refuses even an ordinary table cannot answer for this measure at all.
        for reason in self._refusals(np.ones((1, 4))).values():
            raise ValueError(reason)
        # At the null, all measures ask the same question.
        measure = criterion.measure
        link = Tail(measure).link(np.array([criterion.threshold]))
        grids = {each: grids_for(each, link, True) for each in self.families}
        batches = sum(grid.size / each.batch_size for each, grid in grids.items())
        self.tables_a_block = max(128, int(4 / batches))  # about a second's work
        self.has_witnesses = any(each.is_searched for each in grids.values()) and criterion.allows_quick_tails
        self._witnesses: dict[float, tuple[int, Floats]] = {}
        links = (LOGIT, LOG, IDENTITY) if criterion.threshold == measure.null else (measure.link,)
        self.rises_with_events = all(any(map(each.rises_with_events, links)) for each in self.families)
        self.rises_at_fixed_total = all(any(map(each.rises_at_fixed_total, links)) for each in self.families)

    def sized(self, sizes: tuple[int, int], is_hopeful: bool = False) -> Self:
        """For other sizes. A hopeful judge asks only the witnesses, so it may grant a claim too often."""
        other = copy(self)
        other.sizes, other.is_hopeful = sizes, is_hopeful
        return other

    def tails(self, a: Rows, c: Rows, cut: Rows) -> Floats:
        """For each table, a probability on the same side of its cut as the bound, and near that if it can.

        That of a table which the set refuses is ½, which is inconclusive.
        """
        counts, tails = self._counts(a, c).T, np.full(len(a), 0.5)
        left = np.delete(np.arange(len(a)), list(self._refusals(counts)))
        if self.has_witnesses and len(left):
            # A near tie or a failure goes on to the full search, which names the table at fault.
            with suppress(ConvergenceError):
                tails[left] = self._witnessed(counts[left], cut[left])
                left = left[np.abs(tails - self.levels[cut])[left] < 1e-7]
        _, first, same = np.unique((c * (self.sizes[0] + 1) + a)[left], True, True)
        bounds, problems = bound_tables(self.priors, self.criterion, counts[left[first]], ("p_greater",), 1)
        for row, reason in problems.items():
            table = "{:g} {:g} / {:g} {:g}".format(*counts[left[first[row]]])
            raise ConvergenceError(f"The table {table} could not be judged. {reason}")
        tails[left] = bounds[same, 0, SIDE[cut[left]]]
        return tails

    def is_past(self, tails: Floats, cut: Rows) -> Mask:
        return np.asarray(np.where(END[cut], tails >= self.levels[cut], tails > self.levels[cut]))

    def passed(self, a: Rows, c: Rows) -> Mask:
        """Whether these tables are past each cut (cut, table)."""
        past, cut = np.zeros((4, len(a)), dtype=bool), self.cuts[:, None]
        tails = self.tails(*(each.ravel() for each in np.broadcast_arrays(a, c, cut)))
        past[self.cuts] = self.is_past(tails.reshape(len(cut), -1), cut)
        return past

    def verdicts(self, past: Mask) -> Rows:
        """Positions in VERDICTS, given what `passed` tells."""
        return self.criterion.verdict_codes(*np.where(past[END == 1], 1, np.where(past[END == 0], 0.5, 0)))

    def wald(self, a: Floats, c: Floats) -> Floats:
        """Roughly the normal score of that probability under a weak prior."""
        cells, measure = np.maximum(self._counts(a, c), 0) + 0.5, self.criterion.measure
        logits = np.log(cells[::2] / cells[1::2])
        variance = np.exp(2 * measure.link.log_slope(logits)) * (1 / cells[::2] + 1 / cells[1::2])
        gap = measure.link.difference(*logits) - measure.to_link(np.array(self.criterion.threshold))
        return np.asarray(gap / np.sqrt(variance.sum(axis=0)))

    def _witnessed(self, counts: Floats, cut: Rows) -> Floats:
        """A table's witness is the prior that was last extreme at its cut, at the nearest share of events."""
        question, families = Tail(self.criterion.measure).quick(), self.priors.families()
        keys = (2 * cut + counts[:, ::2].sum(axis=1) / (1 + counts.sum(axis=1))).round(3)

        def asked(rows: Rows) -> Problems:
            return Problems.one_each(question, 2 * SIDE[cut[rows]] - 1, self.criterion.threshold)

        tails: Floats = np.empty(len(cut))
        left, start = np.arange(len(cut)), None
        if known := sorted(self._witnesses):
            nearest = np.interp(keys, known, range(len(known))).round().astype(int)
            part, values = map(np.array, zip(*(self._witnesses[known[at]] for at in nearest), strict=True))
            loss = losses_of(
                Envelope(families, counts).searches, asked(left), left, Extremes(tails, part, values)
            )
            tails = asked(left).values(loss)
            left = np.flatnonzero(self.is_past(tails, cut) != SIDE[cut])
            if self.is_hopeful or not len(left):
                return tails
            start = Extremes(loss[left], part[left], values[left])
        found = Envelope(families, counts[left]).solve(asked(left), self.criterion.ends, start)
        self._witnesses.update(zip(keys[left], zip(found.part, found.coordinates, strict=True), strict=True))
        tails[left] = asked(left).values(found.loss)
        return tails

    def _counts(self, a: Floats | Rows, c: Floats | Rows) -> Floats:
        unknown = a, self.sizes[0] - a, c, self.sizes[1] - c
        return np.array([seen + more for seen, more in zip(self.observed, unknown, strict=True)], float)

    def _refusals(self, counts: Floats) -> dict[int, str]:
        link = self.criterion.measure.link
        return {row: reason for each in self.families for row, reason in each.refusals(counts, link)}
