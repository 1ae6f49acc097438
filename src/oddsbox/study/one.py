"""A study whose data give one `Analysis` under each set of priors."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial

import pandas as pd

from ..analysis.batch import ADDED_COLUMNS, COLUMNS
from ..analysis.criterion import Criterion
from ..analysis.quantities import IN_BATCHES, QUANTITIES
from ..api.results import Analysis
from ..api.tables import analyze
from ..bounds.answer import Bounds
from ..posterior.measures import Measure
from ..priors.base import PriorSet
from ..report import methods, numbers
from ..report.analysis import AnalysisDocument
from ..report.blocks import Block, Grid, Picture, Sections, Text
from ..rounding import percent
from ..text import listed
from .base import Study


class OneStudy(Study):
    def analyse(self, priors: PriorSet, measure: Measure) -> Analysis:
        result: Analysis = analyze(self.plan.data, priors, measure.name)
        return result

    @cached_property
    def analyses(self) -> dict[tuple[str, Measure], Analysis | str]:
        """Each result, or why the set gives none. The plan was fixed beforehand, so that stops no other."""
        found: dict[tuple[str, Measure], Analysis | str] = {}
        for name, priors in self.plan.priors.items():
            for measure in self.plan.measures:
                try:
                    found[name, measure] = self.analyse(priors, measure)
                except ValueError as refusal:
                    found[name, measure] = str(refusal)
        return found

    def rows(self, name: str, criterion: Criterion) -> pd.DataFrame:
        row: dict[str, object] = dict.fromkeys(ADDED_COLUMNS) | dict.fromkeys(COLUMNS, float("nan"))
        if isinstance(result := self.analyses[name, criterion.measure], str):
            return pd.DataFrame([row | {"problem": result}])
        ends = [end for each in _found(result, criterion).values() for end in (each.lower, each.upper)]
        row |= {"verdict": result.judge(criterion), "without_events": self._first.without_events}
        return pd.DataFrame([row | dict(zip(COLUMNS, ends, strict=True))])

    def subtitle(self) -> str:
        return f"Event: {self._first.event()}. Groups: {' against '.join(self._first.result.groups)}."

    def facts(self) -> dict[str, str]:
        return self._first.facts()

    def data(self) -> Iterable[Block]:
        return self._first.data()

    def summary(self) -> Iterator[Block]:
        for criterion in self.plan.criteria:
            rows, shown = [], ("median", "interval", "p_greater")
            names: dict[str, list[str]] = {}
            for name in self.plan.priors:
                row = self.results[name, criterion].iloc[0]
                cells = [
                    numbers.between(row[f"{each}_lower"], row[f"{each}_upper"])
                    for each in shown
                    if row["verdict"]
                ]
                rows.append([name, *cells, row["verdict"] or row["problem"]])
                names.setdefault(row["verdict"] or "not defined", []).append(f"“{name}”")
            verdicts = "; ".join(f"“{verdict}” under {listed(those)}" for verdict, those in names.items())
            question = f"Is the {criterion.measure.label} greater or less than {criterion.threshold:.12g}?"
            yield Text(
                f"{question} At the {percent(criterion.level)} level, the verdict is {verdicts}.", "verdict"
            )
            headings = ["priors", *(QUANTITIES[each].label(criterion) for each in shown), "verdict"]
            yield Grid("Bounds over each set, rounded outwards.", headings, rows, [1, 2, 3])

    def details(self) -> Sections:
        from .. import plots

        blocks: list[Block] = []
        for number, criterion in enumerate(self.plan.criteria, 1):
            if results := self._answered(criterion.measure):
                draw = partial(plots.forest, results, level=criterion.level, threshold=criterion.threshold)
                blocks.append(
                    Picture(
                        f"forest-{number}", f"The {criterion.measure.label} under each set of priors.", draw
                    )
                )
            for name, each in zip(results, self._documents(criterion), strict=True):
                blocks += [Text(f"{name}: {note}", "note") for note in each.notes()]
            blocks += map(
                Text,
                dict.fromkeys(each.tipping.sentence for each in self._documents(criterion) if each.tipping),
            )
        return {"The sets side by side": blocks}

    def methods(self) -> list[str]:
        plan = self.plan
        design = self._first.design(plan.measures, methods.likelihood(plan.priors.values()))
        grounds = [
            ground
            for criterion in plan.criteria
            for name, result in self._answered(criterion.measure).items()
            for ground in methods.grounds(_found(result, criterion), name)
        ]
        return [methods.paragraph(design, plan.priors, plan.criteria, grounds, *self._first.closing())]

    def _answered(self, measure: Measure) -> dict[str, Analysis]:
        return {
            name: each
            for name in self.plan.priors
            if not isinstance(each := self.analyses[name, measure], str)
        }

    def _documents(self, criterion: Criterion) -> list[AnalysisDocument]:
        return [
            each.document(criterion.level, criterion.threshold)
            for each in self._answered(criterion.measure).values()
        ]

    @cached_property
    def _first(self) -> AnalysisDocument:
        """It speaks for the data, which are the same under every set."""
        return next(each for criterion in self.plan.criteria for each in self._documents(criterion))


def _found(result: Analysis, criterion: Criterion) -> dict[str, Bounds]:
    return {name: result.bound(name, criterion) for name in IN_BATCHES}
