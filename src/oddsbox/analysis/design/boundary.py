"""The verdict of every table that some unknown outcomes can make, by the quickest route that is proved."""

import numpy as np

from ...numerics.batching import slices
from .judge import Judge
from .outcomes import Runs, Window
from .walk import Walk


class Census:
    """Judges each table that has no proved order. It answers as a `Walk` does, and likewise remembers."""

    def __init__(self, judge: Judge, blocks: int) -> None:
        self.judge, self.limit = judge, blocks * judge.tables_a_block
        self._known: dict[tuple[int, int], int] = {}

    def refuse_beyond_limit(self, tables: int) -> None:
        if tables > self.limit:
            raise ValueError(
                f"Under this set, verdicts on the {self.judge.criterion.measure.label} at a margin have no "
                f"proved order, so every likely table must be judged: {tables:,} here, and the limit is "
                f"{self.limit:,}. State the margin as an odds ratio, ask about fewer patients or a narrower "
                "range of risks, or use a set with a prior for each group."
            )

    def runs(self, window: Window) -> Runs:
        self.refuse_beyond_limit(window.shape[0] * window.shape[1])
        c, a = np.indices(window.shape).reshape(2, -1) + np.array([[window.c_low], [window.a_low]])
        tables = list(zip(a.tolist(), c.tolist(), strict=True))
        new = [table for table in tables if table not in self._known]
        for part in slices(len(new), step := self.judge.tables_a_block):
            verdicts = self.judge.verdicts(self.judge.passed(*np.array(new[part]).T))
            self._known.update(zip(new[part], verdicts, strict=True))
            self.judge.progress(min(part.start + step, len(new)), len(new))
        return Runs.joined(c, a, np.array([self._known[table] for table in tables]), window)


def boundary_of(judge: Judge, blocks: int = 100, like: object = None) -> Walk | Census:
    """Tables with no order are judged up to this many `blocks`."""
    return Walk(judge, like) if judge.rises_at_fixed_total else Census(judge, blocks)
