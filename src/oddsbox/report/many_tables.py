"""The document of many tables under one set of priors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..analysis import printed, screening
from ..analysis.blocks import grounds
from ..analysis.criterion import DEPENDS, GREATER, LESS, Criterion
from ..analysis.labels import label_columns, row_labels
from ..analysis.quantities import IN_BATCHES, QUANTITIES, REPORTED
from ..analysis.screening import PROBLEM
from ..data.columns import Layout
from ..data.counts import read_counts
from ..numerics.arrays import Rows
from ..posterior.measures import Measure
from ..priors.base import PriorSet
from ..rounding import percent
from ..text import capital
from . import methods
from .blocks import Block, Grid, Picture, Sections, Text
from .document import Document, figure_files
from .estimates import headings

# Up to the first number of tables are all listed. Of more, only the second number of the strongest are.
ON_A_TERMINAL, ON_A_PAGE = (200, 20), (50, 25)
_PROBLEMS, _LABEL_WIDTH = 10, 36
_EVENTLESS = {"first": "group 1", "second": "group 2", "both": "both groups"}
_RARE_EVENTS = (
    "Where group 1 had no events, any hint of an excess comes from the prior. For rare events, scale the set "
    "to the base rate with --prior beta --mean LOW:HIGH --strength N."
)


@dataclass
class BatchDocument(Document):
    """`results` is from `analyze_many`. The other fields are `write_batch`'s."""

    results: pd.DataFrame
    layout: Layout
    priors: PriorSet
    criterion: Criterion
    source: str | Path | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    format: str = "csv"

    FILES = (*Document.FILES, "results.csv", "verdicts.csv", *figure_files("forest"))

    @cached_property
    def tally(self) -> pd.DataFrame:
        return screening.verdict_tally(self.results)

    @property
    def name(self) -> str:
        return Path(self.source).name if self.source and self.source != "-" else ""

    def counted(self, words: str = "") -> dict[str, str]:
        """The rows with each verdict and, in brackets with these words, those where a group had no events."""
        return {
            str(name): f"{rows:,}" + (f" ({sum(eventless):,}{words})" if any(eventless) else "")
            for name, rows, *eventless in self.tally.itertuples()
        }

    def in_a_line(self) -> str:
        counted = self.counted(" where a group had no events")
        return "; ".join(f"{name} {count}" for name, count in counted.items() if count != "0")

    def subtitle(self) -> str:
        where = f" from {self.name}" if self.name else ""
        return f"{capital(self.criterion.measure.label)} in {_tables(len(self.results))}{where}"

    def setting(self) -> dict[str, str]:
        asked = methods.setting(self.priors, self.criterion.measure, ("group 1", "group 2"))
        return {"Counts": f"for {self.layout}"} | asked

    def summary(self) -> Iterator[Block]:
        every = "Under this prior" if self.priors.is_single else "Under every prior in the set"
        yield Text(conclusion(every, self.criterion, self.tally["rows"]), "verdict")
        headings = ["verdict", "rows", *(f"no events in {each}" for each in _EVENTLESS.values())]
        width = len(headings) if self.results["without_events"].notna().any() else 2
        rows = [[name, *map("{:,}".format, counts)][:width] for name, *counts in self.tally.itertuples()]
        caption = "The tables by verdict" + ", and how many of them had a group with no events" * (width > 2)
        yield Grid(f"{caption}.", headings[:width], rows, range(1, width), self.proof())
        if self.tally.loc[[GREATER, DEPENDS]].drop(columns=["rows", "without_events_second"]).any(axis=None):
            yield Text(_RARE_EVENTS, "note")
        yield from (Text(remark, "note") for remark in self.priors.remarks(self.criterion.measure))

    def brief(self) -> list[Block]:
        places, which = self.selection(*ON_A_TERMINAL)
        is_cut = len(places) < int(self.tally["rows"].drop(PROBLEM).sum())
        said = [Text(f"{which}. For all rows, give --format csv or --out.")] * is_cut
        return [*super().brief(), *said, *self._listing(places, which, _LABEL_WIDTH)]

    def details(self, stem: str = "forest") -> Sections:
        from .. import plots

        criterion = self.criterion
        places, which = self.selection(*ON_A_PAGE)
        options: dict[str, Any] = criterion.keywords | {"labels": [self._labels[place] for place in places]}
        options |= {"columns": self.layout.columns, "groups": self.layout.groups}
        caption = f"{which}. Each is analysed by itself; nothing is pooled."
        forest = Picture(stem, caption, lambda ax: plots.forest(self.results.iloc[places], ax, **options))
        return {
            "Results": [*[forest] * bool(len(places)), *self._listing(places, which)],
            "Rows that were not analysed": list(self._problems()),
        }

    def design(self, measures: Sequence[Measure], likelihood: str) -> str:
        return (
            f"We compared the first group with the second by the {methods.named(measures)}, in a separate "
            "Bayesian analysis of each table, with no pooling and no adjustment for multiplicity. Each "
            f"table was treated as {likelihood}."
        )

    def grounds(self, under: str = "", names: Sequence[str] = REPORTED) -> Iterator[methods.Ground]:
        for name in names:
            rests_on = grounds(self.priors, self.criterion, name)
            yield methods.Ground(
                QUANTITIES[name].words, *rests_on, False, under, self.criterion.measure.symbol
            )

    def proof(self) -> str:
        """What the bounds rest on, in a sentence."""
        *others, tail = (each.standing for each in self.grounds(names=IN_BATCHES))
        if tail == "searched":
            return "The bounds and verdicts were searched, not proved."
        if set(others) == {tail}:
            return "" if tail == "single" else "Every bound and verdict is proved by theorem."
        return "Every verdict is proved. The medians and intervals were searched, not proved."

    def methods(self) -> list[str]:
        design = self.design([self.criterion.measure], methods.likelihood(self.priors))
        return [
            methods.paragraph(
                design, {"": self.priors}, [self.criterion], list(self.grounds()), self.limits()
            )
        ]

    def limits(self) -> str:
        is_empty = (read_counts(self.results, self.layout)[0] == 0).any() and not self.priors.is_single
        return "With an empty cell, a bound may be a limit that the priors only approach." * bool(is_empty)

    def code(self) -> str:
        options = "".join(f", {option}={value!r}" for option, value in self.reading.items())
        return (
            "import oddsbox as ob\nfrom oddsbox.files import read_tables\n\n"
            f"columns = {self.layout.columns!r}\n"
            f"frame, _ = read_tables({self.name or 'tables.csv'!r}, columns{options})\n"
            f"priors = {methods.call(self.priors)}\n{self.call()}"
        )

    def call(self) -> str:
        asked = f"{self.criterion.measure.name!r}, {self.criterion.level!r}, {self.criterion.threshold!r}"
        return f"ob.analyze_many(frame, priors, {asked}, columns)"

    def selection(self, all_up_to: int, most: int) -> tuple[Rows, str]:
        return screening.selection(self.results, self.criterion, all_up_to, most)

    def further(self, shown: pd.DataFrame, is_brief: bool) -> list[tuple[str, ...]]:
        """More columns of numbers for the listing, each under its heading."""
        return []

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "results.csv": self.results,
            f"results.{self.format}": self.results,
            "verdicts.csv": self.tally,
        }

    @cached_property
    def _labels(self) -> list[str]:
        return row_labels(self.results, self.layout)

    def _listing(self, places: Any, which: str, width: int = 1000) -> Iterator[Block]:
        if not len(places):
            return
        shown, labels = self.results.iloc[places], label_columns(self.results, self.layout)
        criterion, is_single = self.criterion, self.priors.is_single
        ends = shown[["median_lower", "median_upper", "interval_lower", "interval_upper"]].to_numpy(float)
        estimates = (printed.estimate(row[:2], row[2:], is_single, criterion) for row in ends.tolist())
        estimated = zip(headings(criterion, is_single)[:2], *estimates, strict=True)
        a, b, c, d = read_counts(shown, self.layout)[0].T
        columns = [
            ("row", *map(str, shown.index)),
            *(
                (str(name), *(text if len(text) <= width else f"{text[: width - 3]}..." for text in column))
                for name, column in labels.iloc[places].items()
            ),
            ("group 1", *map("{:.12g}/{:.12g}".format, a, a + b)),
            ("group 2", *map("{:.12g}/{:.12g}".format, c, c + d)),
            *estimated,
            *(further := self.further(shown, is_brief=width == _LABEL_WIDTH)),
            ("verdict", *shown["verdict"]),
        ]
        if shown["without_events"].notna().any():
            columns.append(("no events in", *(_EVENTLESS.get(each, "") for each in shown["without_events"])))
        (heads, *rows), first = zip(*columns, strict=True), 1 + labels.shape[1]
        note = screening.unbounded_note(shown, self.criterion.measure)
        yield Grid(
            f"{which}. Counts are events/total.",
            heads,
            rows,
            range(first, first + 4 + len(further)),
            note,
        )

    def _problems(self) -> Iterator[Block]:
        places = np.flatnonzero(self.results["problem"].notna())
        if len(first := places[:_PROBLEMS]):
            rows = [(self._labels[place], self.results["problem"].iloc[place]) for place in first]
            which = (
                f"The first {len(first)} of {len(places):,} rows" if len(places) > len(first) else "The rows"
            )
            yield Grid(
                f"{which} that had a problem. The results file gives every reason.", ["row", "problem"], rows
            )


def conclusion(every: str, criterion: Criterion, tally: "pd.Series[int]") -> str:
    greater, less = (f"{tally[name]:,}" if tally[name] else "none" for name in (GREATER, LESS))
    return (
        f"{every}, at the {percent(criterion.level)} level, the {criterion.measure.label} of group 1 "
        f"against group 2 is greater than {criterion.cut} in {greater} of "
        f"the {_tables(tally.sum() - tally[PROBLEM])} analysed, and less in {less}."
    ) + (f" In {tally[DEPENDS]:,} the verdict depends on the prior." if tally[DEPENDS] else "")


def _tables(count: int) -> str:
    return f"{count:,} table{'' if count == 1 else 's'}"
