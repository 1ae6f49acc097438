"""A study of a file of tables, each analysed by itself."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from ..analysis.criterion import DEPENDS, Criterion
from ..analysis.screening import screen, verdict_tally
from ..report import methods
from ..report.blocks import Block, Grid, Sections, Text
from ..report.many_tables import BatchDocument, conclusion
from ..text import capital
from .base import Study


class BatchStudy(Study):
    def rows(self, name: str, criterion: Criterion) -> pd.DataFrame:
        data, priors = self.plan.data, self.plan.priors[name]
        found = screen(data.frame, data.layout, priors, criterion, False, False, self.n_jobs, self.progress)
        found.insert(0, "row", found.index, allow_duplicates=True)
        return found.astype(dict.fromkeys(["verdict", "without_events", "problem"], object))

    def subtitle(self) -> str:
        return f"The tables in {self.plan.data.name}"

    def facts(self) -> dict[str, str]:
        return {"Data": f"{self.plan.data.name}; {self.plan.data.layout}"}

    def summary(self) -> Iterator[Block]:
        for criterion in self.plan.criteria:
            batches = {name: self._batches[name, criterion] for name in self.plan.priors}
            verdicts = pd.DataFrame({name: each.results["verdict"] for name, each in batches.items()})
            agreed = verdicts.iloc[:, 0].mask(verdicts.nunique(axis=1, dropna=False) > 1, DEPENDS)
            tally = verdict_tally(pd.DataFrame({"verdict": agreed, "without_events": None}))["rows"]
            yield Text(conclusion("Under every prior of every set", criterion, tally), "verdict")
            rows = [[name, *each.counted().values()] for name, each in batches.items()]
            note = "In brackets, the tables in which a group had no events."
            note *= any(each.results["without_events"].notna().any() for each in batches.values())
            proofs = methods.under(((name, each.proof()) for name, each in batches.items()), len(batches))
            note = " ".join([*proofs, note]).strip()
            caption = f"{_heading(criterion)}: the tables by verdict."
            yield Grid(caption, ["priors", *tally.index], rows, range(1, 1 + len(tally)), note)

    def details(self) -> Sections:
        return {
            f"{_heading(criterion)}: {name}": [
                block
                for blocks in self._batches[name, criterion].details(f"forest-{number}-{place}").values()
                for block in blocks
            ]
            for number, criterion in enumerate(self.plan.criteria, 1)
            for place, name in enumerate(self.plan.priors, 1)
        }

    def methods(self) -> list[str]:
        plan, (first, *_) = self.plan, self._batches.values()
        design = first.design(plan.measures, methods.likelihood(*plan.priors.values()))
        grounds = [ground for (name, _), each in self._batches.items() for ground in each.grounds(name)]
        return [
            methods.paragraph(
                design,
                plan.priors,
                plan.criteria,
                grounds,
                max(each.limits() for each in self._batches.values()),
            )
        ]

    @cached_property
    def _batches(self) -> dict[tuple[str, Criterion], BatchDocument]:
        return {
            (name, criterion): BatchDocument(
                rows.iloc[:, 1:], self.plan.data.layout, self.plan.priors[name], criterion
            )
            for (name, criterion), rows in self.results.items()
        }


def _heading(criterion: Criterion) -> str:
    return f"{capital(criterion.measure.label)} against {criterion.cut}"
