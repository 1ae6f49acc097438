"""The rows of a batch as a reader meets them: counted by verdict, ranked by strength, and named."""

import numpy as np
import pandas as pd

from ..data.columns import Layout
from ..data.counts import read_counts
from ..numerics.arrays import Floats, Rows
from ..posterior.measures import Measure
from .batch import ADDED_COLUMNS
from .criterion import LESS, VERDICTS

NO_EVENTS, PROBLEM = "no events observed", "problem"
NO_EVENTS_RULE = (
    f"A table is counted apart, as “{NO_EVENTS}”, if neither group had an event, or if the first had none "
    "and the verdict was not “less”."
)


def verdict_tally(results: pd.DataFrame, layout: Layout) -> "pd.Series[int]":
    """Count the rows of `analyze_many`'s results by verdict, with those that saw no events apart.

    A row counts as "no events observed" if neither group had an event, or if the first had none and
    the verdict is not "less". Any hint of an excess in such a row comes from the prior alone.

    Parameters
    ----------
    results
        The frame that `analyze_many` returned.
    layout
        Where its counts are, from `find_columns` or `read_tables`.

    Returns
    -------
    The counts for the four verdicts, "no events observed" and "problem". They sum to the number of rows.
    """
    names = [*VERDICTS, NO_EVENTS, PROBLEM]
    return triage(results, layout).value_counts().reindex(names, fill_value=0).rename("rows")


def triage(results: pd.DataFrame, layout: Layout) -> "pd.Series[str]":
    """The heading under which `verdict_tally` counts each row."""
    first, _, second, _ = (read_counts(results, layout)[0] == 0).T
    verdicts = results["verdict"].to_numpy(dtype=object, na_value=PROBLEM)
    unobserved = first & (second | (verdicts != LESS)) & (verdicts != PROBLEM)
    return pd.Series(verdicts, index=results.index, name="verdict", dtype=str).mask(unobserved, NO_EVENTS)


def selection(
    results: pd.DataFrame, layout: Layout, measure: Measure, threshold: float, all_up_to: int, most: int
) -> tuple[Rows, str]:
    """The places of the answered rows or, if they are many, of the strongest; and words that say which."""
    kinds = triage(results, layout).to_numpy()
    places = np.flatnonzero(kinds != PROBLEM)
    if len(places) <= all_up_to:
        return places, "Every table, in the order of the data"
    places = places[kinds[places] != NO_EVENTS]
    low, high = _linked_intervals(results, measure)[places].T
    cut = measure.to_link(np.array(threshold))
    places = places[np.argsort(-np.maximum(low - cut, cut - high), kind="stable")[:most]]
    return places, (
        f"The {len(places)} strongest tables, ranked by the end of the interval that is nearer "
        f"{threshold:.12g}, apart from those with {NO_EVENTS}"
    )


def unbounded_note(results: pd.DataFrame, measure: Measure) -> str:
    """Why some of these rows' intervals reach 0 or infinity, if any do."""
    if not np.isinf(_linked_intervals(results, measure)).any():
        return ""
    return (
        "An interval is unbounded where a cell is empty and the set holds priors that add nothing, or next "
        "to nothing, to it. A set that gives every cell some weight, such as Beta shapes from 0.5 to 2, "
        "bounds it."
    )


def label_columns(results: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The column or two of words that best tell the rows apart, as text."""
    others = results.drop(columns=[*layout.names, *ADDED_COLUMNS], errors="ignore")
    others = others.astype("string").fillna("")
    columns = [column for _, column in others.items()]
    wordy = [
        place
        for place, each in enumerate(columns)
        if each.head(1000).str.contains("[A-Za-z]|[^ -~]").mean() > 0.2
    ]
    # Ties go to the earlier column. Only if none has words may numbers, such as a year or a code, serve.
    best = sorted(wordy or range(len(columns))[:1], key=lambda place: -columns[place].nunique())[:2]
    if best and columns[best[0]].nunique() > 0.75 * len(others):
        del best[1:]
    return others.iloc[:, sorted(best)]


def row_labels(results: pd.DataFrame, layout: Layout, places: Rows) -> list[str]:
    """A name for each of these rows: its own if it has one, or else its labels or its number."""
    if results.index.inferred_type == "string":
        return list(map(str, results.index[places]))
    rows = label_columns(results, layout).iloc[places].itertuples()
    return [", ".join(filter(None, cells)) or f"row {number}" for number, *cells in rows]


def _linked_intervals(results: pd.DataFrame, measure: Measure) -> Floats:
    with np.errstate(divide="ignore"):
        return measure.to_link(results[["interval_lower", "interval_upper"]].to_numpy(float))
