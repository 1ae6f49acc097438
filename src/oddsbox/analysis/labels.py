"""Names that tell the rows of a file apart, such as a trial's first author and year."""

import re
from collections import Counter

import pandas as pd

from ..data.columns import Layout
from .batch import ADDED_COLUMNS
from .screening import CONTEXT

_NAMES_WITHIN = 200  # columns
_NAME = re.compile(r"^(study|studlab|trial|author|name|label)", re.IGNORECASE)
_YEAR = re.compile(r"(\b|_)(year|yr)(\b|_)", re.IGNORECASE)


def row_labels(frame: pd.DataFrame, layout: Layout) -> list[str]:
    """A distinct name for each row: its own if it has one, or else its labels, with its number if need be."""
    if frame.index.inferred_type == "string":
        return list(map(str, frame.index))
    columns = label_columns(frame, layout)
    labels = [""] * len(frame)
    for name, cells in columns.items():
        is_year, pairs = _YEAR.search(str(name)), zip(labels, cells.tolist(), strict=True)
        labels = [
            old if is_year and new in old else (" " if is_year else ", ").join(filter(None, (old, new)))
            for old, new in pairs
        ]
    uses = Counter(labels)
    return [
        f"row {number}" if not label else label if uses[label] == 1 else f"{label} (row {number})"
        for number, label in zip(frame.index, labels, strict=True)
    ]


def label_columns(frame: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The column or two that best tell the rows apart, as text: a name and a year, where there are such."""
    added = [*ADDED_COLUMNS, *CONTEXT, "rank"]
    others = frame.drop(columns=[*layout.names, *added], errors="ignore").iloc[:, :_NAMES_WITHIN]
    others = others.loc[:, [each.dtype.kind != "f" or _is_whole(each) for _, each in others.items()]]
    others = others.convert_dtypes().astype("string").fillna("")
    heads, columns = list(map(str, others.columns)), [column for _, column in others.items()]
    distinct = [column.nunique() for column in columns]
    wordy = [
        place
        for place, each in enumerate(columns)
        if each.head(1000).str.contains("[A-Za-z]|[^ -~]").mean() > 0.2
    ]
    # Ties go to a column that is headed as a name, then to the earlier one. Only if none has words may
    # numbers, such as a code, serve.
    ranked = sorted(wordy or range(len(columns))[:1], key=lambda place: -distinct[place])
    named = [place for place in ranked if _NAME.match(heads[place]) and 2 * distinct[place] > len(others)]
    best = (named + ranked)[:1]
    years = [place for place, head in enumerate(heads) if _YEAR.search(head) and place not in best]
    if years and columns[years[0]].str.fullmatch(r"(1[89]|20)\d\d|").all():
        return others.iloc[:, best + years[:1]]
    if best and distinct[best[0]] <= 0.75 * len(others):
        best += [place for place in ranked if place not in best][:1]
    return others.iloc[:, best if named else sorted(best)]


def _is_whole(column: "pd.Series[float]") -> bool:
    return bool((column.dropna() % 1 == 0).all())
