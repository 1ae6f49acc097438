"""A study whose data give one `Analysis` under each set of priors. The journal's table is its centre."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import product

import pandas as pd

from ..analysis.batch import ADDED_COLUMNS
from ..analysis.claims import Comparison
from ..analysis.criterion import Criterion
from ..analysis.quantities import IN_BATCHES
from ..analysis.tipping import own_doubt
from ..api.results import Analysis
from ..report import methods, verdicts
from ..report.analysis import CONFLICT, AnalysisDocument, InAStudy
from ..report.blocks import Block, Grid, Picture, Sections, Text
from ..report.journal import Journal
from ..text import listed, uncapital
from .base import Study

_TIPPING = "A tipping point is how far a kind of prior must be moved, along one axis, to overturn a verdict."


class OneStudy(Study):
    """The plan's data are an analysis under the default priors, which is never asked anything."""

    @property
    def files(self) -> tuple[str, ...]:
        return *self.FILES, "table.csv", *self.plan.data.document().in_a_study().tables

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.plan.data.under, self.plan.priors, self.plan.claims, failures=self.failures)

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
        return pd.DataFrame([row], columns=list(ADDED_COLUMNS)).assign(**others, **self._own.columns)

    def subtitle(self) -> str:
        return f"Event: {self._first.event()}. Groups: {' against '.join(self._first.result.groups)}."

    def facts(self) -> dict[str, str]:
        return self._first.facts()

    def data(self) -> Iterable[Block]:
        return self._first.data()

    def summary(self) -> Iterator[Block]:
        first, parts = self._first, self.comparison.parts
        is_one = len(parts) == 1 and first.has_one_prior
        conclusion = verdicts.together(self.comparison, first.contrast(), first.scope(is_one)[1], is_one)
        yield Text(conclusion + first.eventless() + first.caveat(), "verdict")
        yield from self.journal.grids(first.contrast())
        if len(parts) > 1:
            yield verdicts.side_by_side(self.comparison, self.plan.criteria)
        yield from self._other_verdicts()
        yield from (Text(note, "note") for note in methods.under(self._remarks(), len(parts)))

    def details(self) -> Sections:
        from ..plots.intervals import compared

        blocks: list[Block] = [*self.journal.results(self._first.contrast(), self._first.caveat())]
        for number, each in enumerate(self._leading, 1):
            if results := {name: document.result for name, document in self._documents[each].items()}:
                draw = partial(compared, results, self.journal.criteria(each.measure))
                blocks.append(
                    Picture(f"forest-{number}", f"The {each.measure.label} under each prior.", draw)
                )
        if rows := self._tipping_points:
            blocks.append(Grid("The tipping points.", ["threshold", "along the axis of", "finding"], rows))
        return {"Results": blocks} | self._own.sections

    def methods(self) -> list[str]:
        parts, grounds = self.comparison.parts, list(self.journal.grounds())
        design = self._first.design(list(self.journal.measures), methods.likelihood(*parts.values()))
        closing = [*self.journal.methods(), *[_TIPPING] * bool(self._tipping_points)]
        closing += [CONFLICT] * any(each.conflict for each in self._documents[self._leading[0]].values())
        return [methods.paragraph(design, parts, self.plan.criteria, grounds, *closing), *self._own.methods]

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"table.csv": self.table(rounded=False)} | self._own.tables

    def _other_verdicts(self) -> Iterator[Grid]:
        found = {case: rows.filter(regex="^verdict_").iloc[0] for case, rows in self.results.items()}
        keys = self.frame.filter(regex="^verdict_").columns
        if names := [key.removeprefix("verdict_").replace("_", " ") for key in keys]:
            rows = [[name, verdicts.against(each), *own] for (name, each), own in found.items() if len(own)]
            yield Grid(f"The verdicts over {listed(names)}.", ["priors", "verdict", *names], rows)

    def _remarks(self) -> Iterator[tuple[str, str]]:
        """What each part's own document says, at the first threshold, and of each measure."""
        first, *others = self.plan.criteria
        for name, document in self._documents[first].items():
            for text in (each.text for each in document.remarks() if isinstance(each, Text)):
                is_plain = not others or text in document.of_priors
                yield name, text if is_plain else f"For {verdicts.against(first)}, {uncapital(text)}"
        for criterion in self._leading:
            for name, document in self._documents[criterion].items():
                yield from ((name, note) for note in document.notes())

    @property
    def _leading(self) -> list[Criterion]:
        """Each measure's first threshold."""
        return [next(c for c in self.plan.criteria if c.measure is each) for each in self.plan.measures]

    @cached_property
    def _documents(self) -> dict[Criterion, dict[str, AnalysisDocument]]:
        """The own document of each part that has answered."""
        found: dict[Criterion, dict[str, AnalysisDocument]] = {each: {} for each in self.plan.criteria}
        for criterion, (name, priors) in product(found, self.comparison.parts.items()):
            result = self.comparison.result(priors, criterion.measure)
            if isinstance(result, Analysis) and (priors, criterion.measure) not in self.comparison.problems:
                found[criterion][name] = document = result.document(criterion.level, criterion.threshold)
                document.shown, document.failures = ("median",), self.failures
        return found

    @cached_property
    def _tipping_points(self) -> list[list[str]]:
        """Sets that have one axis have one tipping point, which is sought once."""
        rows = []
        for criterion, documents in self._documents.items():
            axes: dict[object, list[str]] = {}
            for name, document in documents.items():
                doubt = own_doubt(document.result.priors)
                axes.setdefault((doubt.steps, doubt.family(doubt.steps[1])), []).append(name)
            for names in axes.values():
                if tipping := documents[names[0]].tipping:
                    whose = listed(names) if len(names) < 5 else f"{names[0]} and {len(names) - 1} others"
                    rows.append([verdicts.against(criterion), whose, tipping.sentence])
        return rows

    @cached_property
    def _first(self) -> AnalysisDocument:
        """It speaks for the data, which are the same under every set."""
        results = (
            self.comparison.result(p, m) for m in self.plan.measures for p in self.comparison.parts.values()
        )
        first: Analysis = next((each for each in results if isinstance(each, Analysis)), self.plan.data)
        return first.document(self.plan.criteria[0].level)

    @cached_property
    def _own(self) -> InAStudy:
        return self._first.in_a_study()
