"""A study whose data give one `Analysis` under each set of priors. The journal's table is its centre."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial

import pandas as pd

from ..analysis.batch import ADDED_COLUMNS
from ..analysis.claims import Claim, Comparison
from ..analysis.criterion import DEPENDS, GREATER, INCONCLUSIVE, LESS, Criterion
from ..analysis.quantities import IN_BATCHES
from ..api.results import Analysis
from ..api.tables import analyze
from ..posterior.measures import Measure
from ..priors.base import PriorSet
from ..report import methods, missing
from ..report.analysis import AnalysisDocument
from ..report.blocks import Block, Grid, Picture, Sections, Text
from ..report.journal import ALL, Journal, stated
from ..rounding import percent
from ..text import capital, listed
from .base import Study


class OneStudy(Study):
    FILES = (*Study.FILES, "table.csv")

    def analyse(self, priors: PriorSet, measure: Measure) -> Analysis:
        result: Analysis = analyze(self.plan.data, priors, measure.name)
        return result

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.analyse, self.plan.priors, self.plan.claims, failures=self.failures)

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.comparison)

    def table(self, *, rounded: bool = True) -> pd.DataFrame:
        """The journal's table, as `journal_table` gives it."""
        return self.journal.frame(rounded)

    def steps(self) -> list[Callable[[], object]]:
        return [*super().steps(), *(partial(self.journal.row, name) for name in self.comparison.parts)]

    def rows(self, name: str, criterion: Criterion) -> pd.DataFrame:
        priors = self.plan.priors[name]
        found = [self.comparison.bound(priors, quantity, criterion) for quantity in IN_BATCHES]
        ends = [end for each in found for end in ((each.lower, each.upper) if each else (math.nan, math.nan))]
        verdict = self.comparison.verdict(priors, criterion)
        problem = None if verdict and all(found) else self.comparison.problems[priors, criterion.measure]
        row = [*ends, verdict, verdict and self._first.without_events, problem]
        result = self.comparison.result(priors, criterion.measure)
        document = isinstance(result, Analysis) and result.document(criterion.level, criterion.threshold)
        others = document.other_verdicts() if document else {}
        return pd.DataFrame([row], columns=list(ADDED_COLUMNS)).assign(**others)

    def subtitle(self) -> str:
        return f"Event: {self._first.event()}. Groups: {' against '.join(self._first.result.groups)}."

    def facts(self) -> dict[str, str]:
        return self._first.facts()

    def data(self) -> Iterable[Block]:
        return self._first.data()

    def summary(self) -> Iterator[Block]:
        yield Text(" ".join(self._conclusions()) + self._first.eventless() + self._first.caveat(), "verdict")
        if missing.COLUMNS.keys() <= set(self.frame):
            both = [
                [name, stated(Claim(each), "against"), *found[list(missing.COLUMNS)].iloc[0]]
                for (name, each), found in self.results.items()
                if missing.COLUMNS.keys() <= set(found)
            ]
            caption = "The verdicts with the missing outcomes left out, and with them filled in every way."
            yield Grid(caption, ["priors", "verdict", *missing.COLUMNS.values()], both)
        yield from self.journal.grids(self._first.contrast())
        if len(self.comparison.parts) > 1:
            verdicts = [self.comparison.verdicts(each) for each in self.plan.criteria]
            columns = [
                [each or "not defined" for each in (*parts.values(), whole)] for parts, whole in verdicts
            ]
            headings = [
                "verdict",
                *(stated(Claim(each), "against") for each in self.plan.criteria),
            ]
            rows = list(zip([*self.comparison.parts, ALL], *columns, strict=True))
            yield Grid(f"The verdicts at the {percent(self.plan.criteria[0].level)} level.", headings, rows)
        notes: dict[str, list[str]] = {}
        for measure in self.plan.measures:
            for name, document in self._documents(measure).items():
                remarks = [each.text for each in document.remarks() if isinstance(each, Text)]
                for note in [*remarks * (measure is self.plan.measures[0]), *document.notes()]:
                    notes.setdefault(note, []).append(f"“{name}”")
        for note, names in notes.items():
            is_shared = len(set(names)) == len(self.comparison.parts)
            yield Text(note if is_shared else f"Under {listed(list(dict.fromkeys(names)))}: {note}", "note")

    def details(self) -> Sections:
        from .. import plots

        forests: list[Block] = []
        for number, measure in enumerate(self.plan.measures, 1):
            if documents := self._documents(measure):
                results, (first, *_) = (
                    {name: each.result for name, each in documents.items()},
                    documents.values(),
                )
                draw = partial(
                    plots.forest, results, level=first.criterion.level, threshold=first.criterion.threshold
                )
                forests.append(Picture(f"forest-{number}", f"The {measure.label} under each prior.", draw))
        tipping = [each.tipping for each in self._documents(self.plan.measures[0]).values()]
        forests += map(Text, dict.fromkeys(each.sentence for each in tipping if each))
        return {"Results": [*self.journal.results(self._first.contrast()), *forests]}

    def methods(self) -> list[str]:
        parts, grounds = self.comparison.parts, list(self.journal.grounds())
        design = self._first.design(list(self.journal.measures), methods.likelihood(parts.values()))
        return [methods.paragraph(design, parts, self.plan.criteria, grounds, *self.journal.methods())]

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"table.csv": self.table(rounded=False)}

    def _conclusions(self) -> Iterator[str]:
        """Each threshold once, with the others that have the same verdict under all the priors together."""
        found: dict[str | None, list[str]] = {}
        for criterion in self.plan.criteria:
            verdict = self.comparison.verdicts(criterion)[1]
            side = (
                verdict
                if verdict in (GREATER, LESS)
                else next(c.side for c in self.plan.claims if c.criterion == criterion)
            )
            found.setdefault(GREATER if verdict == LESS else verdict, []).append(
                stated(Claim(criterion, side))
            )
        is_single = (
            all(each.is_single for each in self.comparison.parts.values()) and len(self.comparison.parts) == 1
        )
        sentences = {
            GREATER: f"{'the data show' if is_single else 'every prior shows'} that {{}}.",
            DEPENDS: f"it depends on {self._first.scope()[1]} whether the data show that {{}}.",
            INCONCLUSIVE: f"under {'this' if is_single else 'every'} prior, it is inconclusive whether {{}}.",
            None: "not every prior gives a verdict on whether {}.",
        }
        first, *others = (
            words.format(listed(found[verdict], "and" if verdict == GREATER else "or"))
            for verdict, words in sentences.items()
            if verdict in found
        )
        yield from (f"For {self._first.contrast()}, {first}", *map(capital, others))
        yield f"To be shown, a claim needs a posterior probability of {self.plan.criteria[0].ends[1]:.12g}."

    def _documents(self, measure: Measure) -> dict[str, AnalysisDocument]:
        """Each part's own document, against the measure's first threshold."""
        criterion = next(each for each in self.plan.criteria if each.measure is measure)
        results = {
            name: self.comparison.result(each, measure) for name, each in self.comparison.parts.items()
        }
        return {
            name: replace(each.document(criterion.level, criterion.threshold), shown=("median",))
            for name, each in results.items()
            if isinstance(each, Analysis) and (each.priors, measure) not in self.comparison.problems
        }

    @cached_property
    def _first(self) -> AnalysisDocument:
        """It speaks for the data, which are the same under every set."""
        results = (
            self.comparison.result(p, m) for m in self.plan.measures for p in self.comparison.parts.values()
        )
        return next(each for each in results if isinstance(each, Analysis)).document()
