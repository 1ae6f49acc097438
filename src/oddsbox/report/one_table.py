"""The document of one table under one set of priors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..analysis.incomplete import IncompleteAnalysis
from ..analysis.one_table import TableAnalysis
from ..data.incomplete import Incomplete
from ..posterior.measures import Measure
from . import empty_cells, methods, missing
from .analysis import AnalysisDocument
from .blocks import Block, Grid, Sections, Text
from .document import Tables, figure_files

if TYPE_CHECKING:
    import pandas as pd

_BESIDE = (
    "The uniform and Jeffreys priors are on each group's risk. The last row is what the priors of this "
    "analysis say by themselves."
)


@dataclass
class TableDocument(AnalysisDocument):
    result: TableAnalysis

    FILES = (*AnalysisDocument.FILES, "counts.csv", "context.csv", *figure_files("strength"), *missing.FILES)

    def event(self) -> str:
        return methods.event(self.result.table.event)

    def facts(self) -> dict[str, str]:
        return {
            "Groups": " against ".join(self.result.table.group_labels()),
            "Event": self.result.table.event,
        }

    def about(self) -> dict[str, Any]:
        return {"table": self.result.table}

    def columns(self) -> dict[str, Any]:
        return super().columns() | {"event": self.result.table.event}

    def notes(self) -> list[str]:
        return [*super().notes(), *empty_cells.notes(self.result, self.found)]

    @cached_property
    def completed(self) -> IncompleteAnalysis | None:
        """The analysis over all completions, if the records lacked some outcomes."""
        priors, measure, table = self.result.priors, self.result.measure, self.result.table
        return IncompleteAnalysis(priors, measure, Incomplete(table)) if any(table.missing) else None

    @property
    def is_of_complete_cases(self) -> bool:
        return bool(self.completed)

    def other_verdicts(self) -> dict[str, str]:
        return missing.verdicts(self.completed, self.criterion) if self.completed else {}

    def remarks(self) -> Iterator[Block]:
        yield from super().remarks()
        if self.completed:
            yield Text(missing.beside_complete_cases(self.completed, self.criterion))

    def design(self, measures: Sequence[Measure], likelihood: str) -> str:
        compared = self.compared(measures, likelihood)
        return f"{compared} {missing.left_out(self.completed.incomplete)}" if self.completed else compared

    def compared(self, measures: Sequence[Measure], likelihood: str) -> str:
        table = self.result.table
        is_whole = all(count.is_integer() for count in table.counts)
        return (
            f"We compared {' with '.join(table.group_labels())} by the {methods.named(measures)} "
            f"for {self.event()}, in a Bayesian analysis that treated the data as {likelihood}."
        ) + ("" if is_whole else " Fractional counts entered the likelihood as weights, unrounded.")

    def data(self) -> Iterator[Block]:
        table, rows = self.result.table, []
        for group, events, total in zip(table.groups, table.counts[::2], table.totals, strict=True):
            risk = f"{100 * events / total:.3g}%" if total else "not defined"
            rows.append([group, *(f"{count:,.15g}" for count in (events, total - events, total)), risk])
        caption = f"The counts. The event is “{table.event}”, and the second group is the reference."
        if table.left_out:
            caption += f" Records left out for a missing group or outcome: {table.left_out:,}."
        yield Grid(caption, ["group", "event", "no event", "total", "observed risk"], rows, range(1, 5))

    def details(self) -> Sections:
        from .context import context_grid

        sections = missing.section(self.completed, self.criterion) if self.completed else {}
        sections |= super().details()
        return sections | {"Context": [*context_grid(self._context, self.criterion, _BESIDE)]}

    def recipe(self) -> str:
        return methods.analysis_code(self.result.table, self.result)

    def tables(self) -> Tables:
        counts = self.result.table.to_frame().rename_axis("group")
        completions = missing.tables(self.completed, self.criterion) if self.completed else {}
        return super().tables() | completions | {"counts.csv": counts, "context.csv": self._context}

    @cached_property
    def _context(self) -> "pd.DataFrame | None":
        from ..analysis.comparison import context

        return self.tried("comparison with other analyses", lambda: context(self.result, self.criterion))
