"""The document of a table with missing outcomes, over its priors and its completions together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..analysis.incomplete import IncompleteAnalysis
from ..posterior.measures import Measure
from . import empty_cells, methods, missing
from .analysis import AnalysisDocument
from .blocks import Block, Sections, Text
from .document import Tables
from .one_table import TableDocument


@dataclass
class IncompleteDocument(AnalysisDocument):
    result: IncompleteAnalysis

    FILES = TableDocument.FILES

    @cached_property
    def observed(self) -> TableDocument:
        return TableDocument(self.result.complete_case, self.criterion)

    def event(self) -> str:
        return self.observed.event()

    def facts(self) -> dict[str, str]:
        data = self.result.incomplete
        return self.observed.facts() | {"Missing": f"{missing.counted(data)}. {missing.assumed(data)}."}

    def about(self) -> dict[str, Any]:
        data = self.result.incomplete
        return {"table": data.table, "missing": data.missing, "missing_share": data.shares}

    def columns(self) -> dict[str, Any]:
        first, second = self.result.incomplete.missing
        return self.observed.columns() | {"missing1": first, "missing2": second}

    @property
    def _completion(self) -> str:
        return (
            "completion of the missing outcomes"
            + " with the stated shares" * self.result.incomplete.is_restricted
        )

    @property
    def has_one_prior(self) -> bool:
        return self.observed.is_single

    def scope(self, is_one: bool) -> tuple[str, str]:
        every, doubted = super().scope(is_one)
        return f"{every}, for every {self._completion}", f"{doubted} or " * (
            not is_one
        ) + "the missing outcomes"

    def eventless(self) -> str:
        return super().eventless().replace("no events", "no observed events", 1)

    def caveat(self) -> str:
        return f" The bounds are over every {self._completion} too."

    def other_verdicts(self) -> dict[str, str]:
        return missing.verdicts(self.result, self.criterion)

    def remarks(self) -> Iterator[Block]:
        yield from super().remarks()
        yield Text(missing.beside_completions(self.result, self.criterion))

    def notes(self) -> list[str]:
        return [*super().notes(), *empty_cells.notes(self.result.complete_case, self.found)]

    def design(self, measures: Sequence[Measure], likelihood: str) -> str:
        data = self.result.incomplete
        return (
            f"{self.observed.compared(measures, likelihood)} Further outcomes were missing: "
            f"{missing.counted(data)}. {missing.assumed(data)}, and all bounds and verdicts are over those "
            "completions of the table as well as over the priors."
        )

    def data(self) -> Iterable[Block]:
        return self.observed.data()

    def details(self) -> Sections:
        return missing.section(self.result, self.criterion) | super().details()

    def recipe(self) -> str:
        return methods.analysis_code(self.result.incomplete, self.result)

    def tables(self) -> Tables:
        counts = self.result.table.to_frame().rename_axis("group")
        counts.insert(2, "missing", list(self.result.incomplete.missing), allow_duplicates=True)
        return super().tables() | {"counts.csv": counts} | missing.tables(self.result, self.criterion)
