"""The results of `oddsbox batch` as text: every row of a short file, and the strongest of a long one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..batch import ADDED_COLUMNS
from ..columns import Layout
from ..counts import read_counts
from ..measures import Measure, as_measure
from ..priors.base import PriorSet
from ..prose import quantity_names
from ..rounding import percent, span
from ..tally import NO_EVENTS, triage, verdict_tally
from .layout import in_columns, paragraph
from .options import Question

ALL_UP_TO, STRONGEST = 200, 20
LABEL_WIDTH, DIGITS = 36, 3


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
        answered = self.results[self.results["problem"].isna()]
        if len(answered) > ALL_UP_TO:
            answered = self._strongest(answered)
            parts.append(
                f"The {STRONGEST} strongest rows, by the end of the robust interval that is nearer "
                f"{self.threshold:.12g}.\nFor all rows, give --format csv or --out."
            )
        parts.append(self._rows(answered))
        if counts[NO_EVENTS]:
            parts.append(paragraph("Note: ", self._no_events(counts[NO_EVENTS])))
        return "\n\n".join(parts)

    def _no_events(self, count: int) -> str:
        a, _, c, _ = read_counts(self.results, self.layout)[0].T
        neither = np.sum((a == 0) & (c == 0) & self.results["problem"].isna())
        return (
            f'"{NO_EVENTS}" (*) counts the rows where neither group had an event ({neither:,}), and those '
            f'where group 1 had none and the verdict is not "less" ({count - neither:,}). Any hint of an '
            "excess there comes from the prior. For rare events, scale the set to the base rate with "
            "--prior beta --mean LOW:HIGH --strength N."
        )

    def _strongest(self, answered: pd.DataFrame) -> pd.DataFrame:
        with np.errstate(divide="ignore"):
            low, high = self.measure.to_link(answered[["interval_lower", "interval_upper"]].to_numpy()).T
        cut = self.measure.to_link(np.array(self.threshold))
        margin = np.where(
            triage(answered, self.layout) == NO_EVENTS, -np.inf, np.maximum(low - cut, cut - high)
        )
        return answered.iloc[np.argsort(-margin, kind="stable")[:STRONGEST]]

    def _rows(self, shown: pd.DataFrame) -> str:
        names = quantity_names(self.measure, self.question.level, self.threshold)
        a, b, c, d = read_counts(shown, self.layout)[0].T
        labels = [(str(name), *map(_shortened, shown[name])) for name in self._label_columns()]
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
            ("verdict", *(shown["verdict"] + np.where(triage(shown, self.layout) == NO_EVENTS, " *", ""))),
        ]
        return in_columns(list(zip(*columns, strict=True)), ">" + "<" * len(labels) + ">><<<")

    def _label_columns(self) -> list[Any]:
        """The column of words that best tells the rows apart, and the next best if it leaves many alike."""
        others = self.results.drop(columns=[*ADDED_COLUMNS, *self.layout.names]).astype(str)
        variety = {name: others[name].nunique() for name in others if _is_wordy(others[name])}
        ranked = sorted(variety, key=lambda name: -variety[name])
        best = ranked[:1] if ranked and 2 * variety[ranked[0]] > len(others) else ranked[:2]
        return [name for name in others if name in best] or list(others.columns[:1])


_FRACTION = "{:.12g}/{:.12g}".format


def _is_wordy(column: "pd.Series[str]") -> bool:
    sample = column.head(ALL_UP_TO)
    return bool((pd.to_numeric(sample, errors="coerce").isna() & (sample != "")).mean() > 0.5)


def _span(lower: float, upper: float) -> str:
    return span(lower, upper, DIGITS)


def _shortened(label: object) -> str:
    text = str(label)
    return text if len(text) <= LABEL_WIDTH else text[: LABEL_WIDTH - 3] + "..."
