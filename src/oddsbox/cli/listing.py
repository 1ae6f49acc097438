"""The results of `oddsbox batch` as text: every row of a short file, and the strongest of a long one."""

from dataclasses import dataclass

import pandas as pd

from ..analysis.screening import (
    NO_EVENTS,
    NO_EVENTS_RULE,
    PROBLEM,
    label_columns,
    selection,
    triage,
    unbounded_note,
    verdict_tally,
)
from ..data.columns import Layout
from ..data.counts import read_counts
from ..numerics.arrays import Rows
from ..posterior.measures import Measure, as_measure
from ..priors.base import PriorSet
from ..report.sentences import quantity_names
from ..report.terminal import in_columns, paragraph
from ..rounding import percent, span
from .options import Question

ALL_UP_TO, STRONGEST = 200, 20
LABEL_WIDTH, DIGITS = 36, 3
_FRACTION = "{:.12g}/{:.12g}".format
_RARE_EVENTS = (
    "Any hint of an excess there comes from the prior. For rare events, scale the set to the base rate with "
    "--prior beta --mean LOW:HIGH --strength N."
)


@dataclass(frozen=True)
class Listing:
    results: pd.DataFrame
    layout: Layout
    priors: PriorSet
    question: Question
    threshold: float

    @property
    def measure(self) -> Measure:
        return as_measure(self.question.measure)

    def tally(self) -> str:
        counts = verdict_tally(self.results, self.layout)
        return paragraph("Verdicts: ", "; ".join(f"{name} {n:,}" for name, n in counts.items() if n) + ".")

    def text(self) -> str:
        measure, counts = self.measure, verdict_tally(self.results, self.layout)
        setting = {
            "Events:  ": "{!r} (group 1) against {!r} (group 2)".format(*self.layout.names[::2]),
            "Priors:  ": f"{self.priors}. {self.priors.describe()}",
            "Measure: ": f"{measure.label} ({measure.symbol}), group 1 against group 2, held against "
            f"{self.threshold:.12g} at the {percent(self.question.level)} level",
        }
        parts = [
            "\n".join(paragraph(*each) for each in setting.items()),
            in_columns([("verdict", "rows"), *((str(name), f"{n:,}") for name, n in counts.items())], "<>"),
        ]
        places, which = selection(self.results, self.layout, measure, self.threshold, ALL_UP_TO, STRONGEST)
        if counts.drop(PROBLEM).sum() > ALL_UP_TO:
            parts.append(paragraph("", f"{which}. For all rows, give --format csv or --out."))
        if len(places):
            parts.append(self._rows(places))
        if note := unbounded_note(self.results.iloc[places], measure):
            parts.append(paragraph("Note: ", note))
        if counts[NO_EVENTS]:
            parts.append(paragraph("Note: ", f"{NO_EVENTS_RULE} {_RARE_EVENTS}"))
        return "\n\n".join(parts)

    def _rows(self, places: Rows) -> str:
        shown = self.results.iloc[places]
        names = quantity_names(self.measure, self.question.level, self.threshold)
        a, b, c, d = read_counts(shown, self.layout)[0].T
        labels = [
            (str(name), *map(_shortened, column))
            for name, column in label_columns(self.results, self.layout).iloc[places].items()
        ]
        bounds = [
            (names[name], *map(_span, shown[f"{name}_lower"], shown[f"{name}_upper"]))
            for name in ("median", "interval")
        ]
        columns = [
            ("row", *map(str, shown.index)),
            *labels,
            ("group 1", *map(_FRACTION, a, a + b)),
            ("group 2", *map(_FRACTION, c, c + d)),
            *bounds,
            ("verdict", *triage(shown, self.layout)),
        ]
        return in_columns(list(zip(*columns, strict=True)), ">" + "<" * len(labels) + ">><<<")


def _span(lower: float, upper: float) -> str:
    return span(lower, upper, DIGITS)


def _shortened(text: str) -> str:
    return text if len(text) <= LABEL_WIDTH else text[: LABEL_WIDTH - 3] + "..."
