"""The analysis of a table with missing outcomes, and how many of them it takes to overturn a verdict."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from ..data.incomplete import Incomplete
from ..data.table import Table
from ..priors.completions import Completions
from ..priors.family import Family
from .criterion import VERDICTS, Criterion
from .design.boundary import boundary_of
from .design.judge import Judge
from .design.outcomes import Runs, Window
from .one_table import OfOneTable, TableAnalysis

if TYPE_CHECKING:
    import pandas as pd

MAX_MAPPED = 100_000


@dataclass(frozen=True)
class Overturn:
    """The nearest way to fill in the missing outcomes that changes the complete cases' verdict.

    Attributes
    ----------
    verdict
        That of the complete cases.
    expected
        The events among each group's missing patients at its observed risk, to the nearest patient.
    events, becomes
        The events among them that overturn the verdict, and what it becomes. None if none do.
    changes
        How many patients' outcomes differ between `expected` and `events`.
    differing, completions
        How many of all the pairs of numbers of events give another verdict, and how many pairs there are.
    """

    verdict: str
    expected: tuple[int, int]
    events: tuple[int, int] | None
    becomes: str | None
    changes: int | None
    differing: int
    completions: int


@dataclass(frozen=True, eq=False, repr=False)
class IncompleteAnalysis(OfOneTable):
    """Its bounds are over the priors and the completions together."""

    incomplete: Incomplete

    @property
    def table(self) -> Table:  # type: ignore[override]
        """The observed outcomes."""
        return self.incomplete.table

    @cached_property
    def families(self) -> dict[str, Family]:
        return {name: Completions(each, self.incomplete) for name, each in self.priors.families().items()}

    @cached_property
    def complete_case(self) -> TableAnalysis:
        """The analysis that leaves out the patients whose outcomes are missing."""
        return TableAnalysis(self.priors, self.measure, self.table)

    @cached_property
    def unrestricted(self) -> Self:
        """The analysis over all completions, whatever shares were stated."""
        data = self.incomplete
        return replace(self, incomplete=Incomplete(data.table, data.missing)) if data.is_restricted else self

    @property
    def headline(self) -> tuple[str, ...]:
        return *super().headline, "Outcomes missing: {:,} and {:,}".format(*self.incomplete.missing)

    def before(self) -> Self:
        return replace(self, incomplete=Incomplete(self.complete_case.before().table, (0, 0)))

    def completions(self, *, threshold: float | None = None, level: float = 0.95) -> "pd.DataFrame":
        """The verdict for every whole number of events among the missing, within the stated shares or not.

        With `events2` among the second group's, any `events1_from` to `events1_to` give the `verdict`.
        """
        return self.runs(self.criterion(level, threshold)).frame()

    def overturn(self, *, threshold: float | None = None, level: float = 0.95) -> Overturn:
        """How far the missing patients must depart from their groups' risks to change the verdict."""
        criterion, table, missing = self.criterion(level, threshold), self.table, self.incomplete.missing
        verdict, runs = self.complete_case.judge(criterion), self.runs(criterion)
        a, c = (
            round(number * (events / total if total else 0.5))
            for number, events, total in zip(missing, (table.a, table.c), table.totals, strict=True)
        )
        others = runs.take(runs.verdict != VERDICTS.index(verdict))
        counted = int((others.stop - others.start).sum()), (missing[0] + 1) * (missing[1] + 1)
        if not len(others.c):
            return Overturn(verdict, (a, c), None, None, None, *counted)
        nearest = np.clip(a, others.start, others.stop - 1)
        steps = np.abs([nearest - a, others.c - c])
        outside = ~self.incomplete.allows(np.column_stack([nearest, others.c]))
        best = np.lexsort((steps.max(axis=0), outside, steps.sum(axis=0)))[0]
        events, becomes = (int(nearest[best]), int(others.c[best])), VERDICTS[others.verdict[best]]
        return Overturn(verdict, (a, c), events, becomes, int(steps[:, best].sum()), *counted)

    def runs(self, criterion: Criterion) -> Runs:
        """The map of verdicts."""
        if criterion not in self._maps:
            if max(missing := self.incomplete.missing) > MAX_MAPPED:
                raise ValueError(
                    f"The verdicts are mapped for at most {MAX_MAPPED:,} missing outcomes a group."
                )
            boundary = boundary_of(Judge(self.priors, criterion, missing, self.table.counts), blocks=5)
            self._maps[criterion] = boundary.runs(Window(0, missing[0], 0, missing[1]))
        return self._maps[criterion]

    @cached_property
    def _maps(self) -> dict[Criterion, Runs]:
        return {}
