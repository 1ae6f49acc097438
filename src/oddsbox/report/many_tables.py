"""The report of many tables under one set of priors."""

from pathlib import Path

import numpy as np
import pandas as pd

from .. import arguments, plots
from ..arrays import Rows
from ..batch import ADDED_COLUMNS
from ..columns import Layout
from ..counts import read_counts
from ..measures import Measure, as_measure
from ..plots import style
from ..plots.scales import linked
from ..priors.base import PriorSet
from ..priors.specs import as_priors
from ..rounding import percent
from ..tally import NO_EVENTS, PROBLEM, triage, verdict_tally
from ..verdicts import DEPENDS, GREATER, INCONCLUSIVE, LESS
from . import methods, parts
from .page import Block, Grid, Picture, Report, Text

# Up to ALL_ROWS tables are all shown. Of more, only the STRONGEST are.
ALL_ROWS, STRONGEST, _PROBLEMS = 50, 25, 10
_UNBOUNDED = (
    "An interval is unbounded where a cell is empty and the set holds priors that add nothing, or next to "
    "nothing, to it. A set that gives every cell some weight, such as Beta shapes from 0.5 to 2, bounds it."
)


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
        The name of the data file, to be shown.

    Returns
    -------
    The files written, with `report.html` last.
    """
    priors, effect = as_priors(priors), as_measure(measure)
    cut, tally = arguments.threshold_for(effect, threshold), verdict_tally(results, layout)
    name = Path(source).name if source else None
    code = (
        f"import oddsbox as ob\nfrom oddsbox.files import read_tables\n\ncolumns = {layout.columns!r}\n"
        f"frame, _ = read_tables({name or 'tables.csv'!r}, columns)\npriors = {parts.call(priors)}\n"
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
    tables = {"results": results, "verdicts": tally.rename_axis("verdict").to_frame()}
    subtitle = f"{style.capital(effect.label)} in {_tables(len(results))}" + (f" from {name}" if name else "")
    return Report("Prior sensitivity report", subtitle, sections, tables).write(folder)


def _conclusion(tally: "pd.Series[int]", effect: str, cut: float, level: float, is_single: bool) -> str:
    every = "Under this prior" if is_single else "Under every prior in the set"
    greater, less = (f"{tally[name]:,}" if tally[name] else "none" for name in (GREATER, LESS))
    return (
        f"{every}, at the {percent(level)} level, the {effect} is greater than {cut:.12g} in {greater} of "
        f"the {_tables(tally.sum() - tally[PROBLEM])} analysed, and less in {less}."
    ) + (f" In {tally[DEPENDS]:,} the verdict depends on the prior." if tally[DEPENDS] else "")


def data(results: pd.DataFrame, layout: Layout, name: str | None) -> str:
    where = f" in {name}" if name else ""
    return f"The data{where} have {len(results):,} rows. The counts are, for {layout}."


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
    kinds = triage(results, layout).to_numpy()
    places = np.flatnonzero(kinds != PROBLEM)
    which = "Every table, in the order of the data"
    if len(places) > ALL_ROWS:
        places = places[kinds[places] != NO_EVENTS]
        ends = linked(measure, results[["interval_lower", "interval_upper"]].iloc[places]) - linked(
            measure, cut
        )
        margins = np.maximum(ends[:, 0], -ends[:, 1])
        places = places[np.argsort(-margins, kind="stable")[:STRONGEST]]
        which = (
            f"The {len(places)} strongest tables, ranked by the end of the interval that is nearer "
            f"{cut:.12g}, apart from those with no events observed"
        )
    if not len(places):
        return []
    shown, labels = results.iloc[places], row_labels(results, layout, places)
    rows = [
        [label, f"{a:.15g}/{a + b:.15g}", f"{c:.15g}/{c + d:.15g}", *parts.estimates(row)[:2], kind]
        for label, (a, b, c, d), (_, row), kind in zip(
            labels, read_counts(shown, layout)[0], shown.iterrows(), kinds[places], strict=True
        )
    ]
    headings = [
        "Table",
        "First group",
        "Second group",
        *parts.result_headings(measure.symbol, level, is_single),
    ]
    is_unbounded = np.isinf(linked(measure, shown[["interval_lower", "interval_upper"]])).any()
    note = _UNBOUNDED if is_unbounded else ""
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


def row_labels(results: pd.DataFrame, layout: Layout, places: Rows) -> list[str]:
    """The column or two of words that best tell the rows apart, or else the rows' own names."""
    others = results.drop(columns=[*layout.names, *ADDED_COLUMNS], errors="ignore")
    columns = list(range(others.shape[1]))
    others = others.set_axis(columns, axis="columns").astype("string").fillna("")
    wordy = [
        place for place in columns if others[place].head(1000).str.contains("[A-Za-z]|[^ -~]").mean() > 0.2
    ]
    # Ties go to the earlier column. Only if none has words may numbers, such as a year or a code, serve.
    best = sorted(wordy or columns[:1], key=lambda place: -others[place].nunique())[:2]
    if best and others[best[0]].nunique() > 0.75 * len(others):
        del best[1:]
    if results.index.inferred_type == "string":
        best = []
    return [
        ", ".join(filter(None, cells)) or (name if isinstance(name, str) else f"row {name}")
        for name, *cells in others[sorted(best)].iloc[places].itertuples()
    ]


def _meanings(cut: float, is_single: bool) -> dict[str, str]:
    whose = "The interval" if is_single else "Every prior's interval"
    return {
        GREATER: f"{whose} lies above {cut:.12g}.",
        LESS: f"{whose} lies below {cut:.12g}.",
        INCONCLUSIVE: f"{whose} holds {cut:.12g}.",
        DEPENDS: "The priors in the set disagree.",
        NO_EVENTS: "No events in the first group, and no evidence of fewer than in the second.",
        PROBLEM: "The row could not be analysed.",
    }


def _tables(count: int) -> str:
    return f"{count:,} table{'' if count == 1 else 's'}"
