"""The bounds on P(effect > threshold) for the tables that some unknown outcomes can make."""

import numpy as np

from ...bounds.grids import grids_for
from ...errors import ConvergenceError
from ...numerics.arrays import Floats, Rows
from ...posterior.links import IDENTITY, LOG, LOGIT
from ...posterior.questions import Tail
from ...priors.base import PriorSet
from ..blocks import Progress, bound_tables
from ..criterion import Criterion


class Judge:
    """`sizes` are each group's unknown outcomes, of which a and c are events, beside those `observed`."""

    def __init__(
        self,
        priors: PriorSet,
        criterion: Criterion,
        sizes: tuple[int, int],
        observed: tuple[float, float, float, float] = (0, 0, 0, 0),
        progress: Progress | None = None,
    ) -> None:
        self.priors, self.criterion, self.sizes, self.observed = priors, criterion, sizes, observed
        self.progress = progress or (lambda done, total: None)
        self.families = list(priors.families().values())
        # A set that refuses even an ordinary table cannot answer for this measure at all.
        for reason in self._refusals(np.ones((1, 4))).values():
            raise ValueError(reason)
        # At the null, all measures ask the same question.
        measure = criterion.measure
        link = Tail(measure).link(np.array([criterion.threshold]))
        batches = sum(grids_for(each, link, True).size / each.batch_size for each in self.families)
        self.tables_a_block = max(128, int(4 / batches))  # about a second's work
        links = (LOGIT, LOG, IDENTITY) if criterion.threshold == measure.null else (measure.link,)
        self.rises_with_events = all(any(map(each.rises_with_events, links)) for each in self.families)
        self.rises_at_fixed_total = all(any(map(each.rises_at_fixed_total, links)) for each in self.families)

    def tails(self, a: Rows, c: Rows) -> Floats:
        """The bounds (side, table). Those of a table that the set refuses are ½, which is inconclusive."""
        keys, which = np.unique(c * (self.sizes[0] + 1) + a, return_inverse=True)
        counts = self._counts(*np.divmod(keys, self.sizes[0] + 1)[::-1]).T
        bounds, problems = bound_tables(self.priors, self.criterion, counts, ("p_greater",), n_jobs=1)
        for row in problems.keys() - self._refusals(counts).keys():
            table = "{:g} {:g} / {:g} {:g}".format(*counts[row])
            raise ConvergenceError(f"The table {table} could not be judged. {problems[row]}")
        return np.asarray(np.where(np.isnan(bounds), 0.5, bounds)[which, 0].T)

    def wald(self, a: Floats, c: Floats) -> Floats:
        """Roughly the normal score of that probability under a weak prior."""
        cells, measure = np.maximum(self._counts(a, c), 0) + 0.5, self.criterion.measure
        logits = np.log(cells[::2] / cells[1::2])
        variance = np.exp(2 * measure.link.log_slope(logits)) * (1 / cells[::2] + 1 / cells[1::2])
        gap = measure.link.difference(*logits) - measure.to_link(np.array(self.criterion.threshold))
        return np.asarray(gap / np.sqrt(variance.sum(axis=0)))

    def _counts(self, a: Floats | Rows, c: Floats | Rows) -> Floats:
        unknown = a, self.sizes[0] - a, c, self.sizes[1] - c
        return np.array([seen + more for seen, more in zip(self.observed, unknown, strict=True)], float)

    def _refusals(self, counts: Floats) -> dict[int, str]:
        link = self.criterion.measure.link
        return {row: reason for each in self.families for row, reason in each.refusals(counts, link)}
