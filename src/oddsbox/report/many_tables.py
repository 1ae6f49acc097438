"""The report of many tables under one set of priors."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from .. import plots
from ..analysis.criterion import DEPENDS, GREATER, INCONCLUSIVE, LESS
from ..analysis.screening import (
    NO_EVENTS,
    PROBLEM,
    row_labels,
    selection,
    triage,
    unbounded_note,
    verdict_tally,
)
from ..data.columns import Layout
from ..data.counts import read_counts
from ..plots import style
from ..posterior.measures import Measure, as_measure
from ..priors.base import PriorSet
from ..priors.union import as_priors
from ..rounding import percent
from . import methods, parts
from .page import Block, Grid, Picture, Report, Text

# Up to ALL_ROWS tables are all shown. Of more, only the STRONGEST are.
ALL_ROWS, STRONGEST, _PROBLEMS = 50, 25, 10


def write_batch(
    results: pd.DataFrame,
    folder: str | Path,
    *,
    layout: Layout,
    priors: PriorSet | None = None,
    measure: str = "or",
    level: float = 0.95,
    threshold: float | None = None,
    source: str | Path | None = None,
    reading: Mapping[str, str] | None = None,
    format: str = "csv",
) -> list[Path]:
    """Write the report of a batch, with its tables as CSV and its forest plot as PNG, SVG and PDF.

    Parameters
    ----------
    results
        The frame from `analyze_many`.
    folder
        It is made if need be. Its files are replaced only once everything has been computed.
    layout
        Where the frame's counts are, from `find_columns` or `read_tables`.
    priors, measure, level, threshold
        Those that the frame was computed with.
    source
        The data file, which is named in the report and never overwritten; "-" is standard input.
    reading
        The options that `read_tables` needed, for the code that repeats the analysis.
    format
        A format of `write_frame` in which to write the results, besides CSV.

    Returns
    -------
    The files written, with `report.html` last.
    """
    priors, effect = as_priors(priors), as_measure(measure)
    cut, tally = effect.threshold(threshold), verdict_tally(results, layout)
    name = Path(source).name if source and source != "-" else None
    options = "".join(f", {option}={value!r}" for option, value in (reading or {}).items())
    code = (
        f"import oddsbox as ob\nfrom oddsbox.files import read_tables\n\ncolumns = {layout.columns!r}\n"
        f"frame, _ = read_tables({name or 'tables.csv'!r}, columns{options})\npriors = {parts.call(priors)}\n"
        f"ob.analyze_many(frame, priors, {effect.name!r}, {float(level)!r}, {cut!r}, columns)"
    )
    compared = "{} of the first group ({}) against the second ({})".format(effect.label, *layout.names[::2])
    meanings = _meanings(cut, priors.is_single)
    rows = [[heading, f"{tally[heading]:,}", meaning] for heading, meaning in meanings.items()]
    sections: dict[str, list[Block]] = {
        "Verdict": [
            Text(_conclusion(tally, compared, cut, level, priors.is_single), "verdict"),
            Grid("The tables by verdict.", ["Verdict", "Tables", "Meaning"], rows, [1]),
        ],
        "Data and priors": [Text(data(results, layout, name)), Text(priors.describe())],
        "Results": strongest(results, layout, effect, cut, level, priors.is_single),
        "Rows that were not analysed": problems(results, layout),
        "Methods": [Text(methods.of_batch(priors, effect, level, cut), "quote")],
        "To repeat this": parts.repeat(code),
    }
    tables = {"results.csv": results, f"results.{format}": results}
    tables["verdicts.csv"] = tally.rename_axis("verdict").to_frame()
    subtitle = f"{style.capital(effect.label)} in {_tables(len(results))}" + (f" from {name}" if name else "")
    return Report("Prior sensitivity report", subtitle, sections, tables).write(
        folder, [source] if source else []
    )


def _conclusion(tally: "pd.Series[int]", effect: str, cut: float, level: float, is_single: bool) -> str:
    every = "Under this prior" if is_single else "Under every prior in the set"
    greater, less = (f"{tally[name]:,}" if tally[name] else "none" for name in (GREATER, LESS))
    return (
        f"{every}, at the {percent(level)} level, the {effect} is greater than {cut:.12g} in {greater} of "
        f"the {_tables(tally.sum() - tally[PROBLEM])} analysed, and less in {less}."
    ) + (f" In {tally[DEPENDS]:,} the verdict depends on the prior." if tally[DEPENDS] else "")


def data(results: pd.DataFrame, layout: Layout, name: str | None) -> str:
    where = f" in {name}" if name else ""
    return (
        f"The data{where} have {len(results):,} row{'s' * (len(results) != 1)}. The counts are, for {layout}."
    )


def strongest(
    results: pd.DataFrame,
    layout: Layout,
    measure: Measure,
    cut: float,
    level: float,
    is_single: bool,
    stem: str = "forest",
) -> list[Block]:
    """A forest plot and a table of the answered rows, or of the strongest if there are many."""
    places, which = selection(results, layout, measure, cut, ALL_ROWS, STRONGEST)
    if not len(places):
        return []
    shown, labels = results.iloc[places], row_labels(results, layout, places)
    rows = [
        [label, f"{a:.15g}/{a + b:.15g}", f"{c:.15g}/{c + d:.15g}", *parts.estimates(row)[:2], kind]
        for label, (a, b, c, d), (_, row), kind in zip(
            labels, read_counts(shown, layout)[0], shown.iterrows(), triage(shown, layout), strict=True
        )
    ]
    headings = [
        "Table",
        "First group",
        "Second group",
        *parts.result_headings(measure.symbol, level, is_single),
    ]
    note = unbounded_note(shown, measure)
    ax = plots.forest(
        shown, style.detached(), labels=labels, measure=measure.name, level=level, threshold=cut
    )
    return [
        Picture(stem, ax, f"{which}. Each is analysed by itself; nothing is pooled."),
        Grid(f"{which}, with events/total in each group.", [*headings, "Verdict"], rows, range(1, 5), note),
    ]


def problems(results: pd.DataFrame, layout: Layout) -> list[Block]:
    places = np.flatnonzero(results["problem"].notna())
    if not len(places):
        return []
    first = places[:_PROBLEMS]
    rows = list(zip(row_labels(results, layout, first), results["problem"].iloc[first], strict=True))
    which = f"The first {len(first)} of {len(places):,} rows" if len(places) > len(first) else "The rows"
    return [
        Grid(f"{which} that had a problem. The results file gives every reason.", ["Row", "Problem"], rows)
    ]


def _meanings(cut: float, is_single: bool) -> dict[str, str]:
    whose = "The interval" if is_single else "Every prior's interval"
    return {
        GREATER: f"{whose} lies above {cut:.12g}.",
        LESS: f"{whose} lies below {cut:.12g}.",
        INCONCLUSIVE: f"{whose} holds {cut:.12g}.",
        DEPENDS: "The priors in the set disagree.",
        NO_EVENTS: "Neither group had an event, or the first had none and the verdict was not “less”.",
        PROBLEM: "The row could not be analysed.",
    }


def _tables(count: int) -> str:
    return f"{count:,} table{'' if count == 1 else 's'}"
