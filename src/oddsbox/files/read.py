"""Finding the header and the data in a file, and making tables of them."""

from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.columns import Layout, find_columns, matches, readings
from ..data.records import MISSING_WORDS, listing
from ..data.table import Table
from .cells import as_label, as_labels, parse_counts
from .sheets import Sheet, load

_HEADER_WITHIN = 100  # rows

HeaderTest = Callable[[list[str]], object]


def read_tables(
    path: str | Path,
    columns: Mapping[str, Hashable] | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> tuple[pd.DataFrame, Layout]:
    """Read a file that has one table a row.

    Parameters
    ----------
    path : str or Path
        A CSV, TSV, xlsx or Parquet file, or ``"-"`` for standard input.
    columns : mapping, optional
        The columns that hold the counts, as in `analyze_many`.
    sheet : str, optional
        The name of the worksheet. It is needed only if several could be meant.
    encoding : str, optional
        A text file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    decimal : {".", ","}, optional
        The decimal mark, for a file in which a count such as ``1.200`` is ambiguous.

    Returns
    -------
    frame : DataFrame
        Indexed by row number, with the counts as numbers. The other columns are text, except that
        Parquet's keep their types.
    layout : Layout
        Where the counts are: pass ``columns=layout.columns`` to `analyze_many`.
    """
    frame, source = _read(path, sheet, encoding, lambda header: readings(header, columns))
    layout = find_columns(frame, columns)
    frame = frame.set_axis(distinct(frame.columns.tolist()), axis="columns")
    typed = [name for name in frame if name in layout.names and frame[name].dtype.kind == "O"]
    counts = parse_counts(frame[typed], decimal, source is not None and source.delimiter == ",")
    for name in frame:
        if name in typed:
            frame[name] = counts[name]
        elif source:
            frame[name] = as_labels(frame[name])
    return frame, layout


def read_records(
    path: str | Path,
    *,
    group: str,
    outcome: str,
    event: str,
    reference: str,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a file that has one row a patient.

    A row whose group or outcome is empty or ``NA`` is left out, and counted in the table's `left_out`.

    Parameters
    ----------
    path, sheet, encoding
        As in `read_tables`.
    group, outcome, event, reference : str
        As in `Table.from_records`. The values are compared as text, without the spaces around them.
    """
    frame, _ = _read(
        path, sheet, encoding, lambda header: matches(header, group) and matches(header, outcome)
    )
    names = []
    for wanted, named in (group, reference), (outcome, event):
        found = matches(frame.columns, wanted)
        name = str(found[0]) if len(found) == 1 else wanted
        names.append(name)
        if list(frame.columns).count(name) == 1:  # otherwise from_records says what is wrong
            labels = as_labels(frame[name])
            frame[name] = labels.mask(labels.str.casefold().isin(MISSING_WORDS) & (labels != named))
    return Table.from_records(frame, group=names[0], outcome=names[1], event=event, reference=reference)


def distinct(names: list[Any]) -> list[Any]:
    """Number the repeats of a name, because JSON and Parquet cannot hold two columns of one name."""
    seen: dict[Any, None] = {}
    for name in names:
        candidate, copy = name, 1
        while candidate in seen or (copy > 1 and candidate in names):
            copy += 1
            candidate = f"{name} ({copy})"
        seen[candidate] = None
    return list(seen)


def _read(
    path: str | Path, sheet: str | None, encoding: str | None, is_header: HeaderTest
) -> tuple[pd.DataFrame, Sheet | None]:
    sheets = load(path, encoding)
    if sheet is not None and (isinstance(sheets, pd.DataFrame) or "" in sheets):
        raise ValueError("the file is not a workbook, so it has no sheets: leave out --sheet")
    if isinstance(sheets, pd.DataFrame):
        return sheets, None
    if sheet is not None:
        if sheet not in sheets:
            raise ValueError(f"there is no sheet {sheet!r}: give --sheet one of {listing(sheets, 60)}")
        sheets = {sheet: sheets[sheet]}

    tops = {name: [_names(row) for row in each.rows[:_HEADER_WITHIN]] for name, each in sheets.items()}
    # Failing the header that is wanted, the likeliest one lets the caller list the columns.
    headers = _first_rows(tops, lambda row, _: is_header(row)) or _first_rows(tops, _is_wide)
    if not headers:
        raise ValueError("the file is empty: give one with a header and at least one row")
    if len(headers) > 1:
        raise ValueError(f"the sheets {listing(headers, 60)} all hold data: choose one with --sheet")
    [(name, start)] = headers.items()
    return _below(sheets[name], start), sheets[name]


def _names(row: list[Any]) -> list[str]:
    return list(map(as_label, row))


def _is_wide(row: list[str], rows: list[list[str]]) -> bool:
    """Whether a row fills more of the columns than a title does."""
    return 2 * sum(map(bool, row)) > max(sum(map(bool, other)) for other in rows)


def _first_rows(
    tops: dict[str, list[list[str]]], test: Callable[[list[str], list[list[str]]], object]
) -> dict[str, int]:
    found = {
        name: next((i for i, row in enumerate(rows) if test(row, rows)), -1) for name, rows in tops.items()
    }
    return {name: start for name, start in found.items() if start >= 0}


def _below(sheet: Sheet, start: int) -> pd.DataFrame:
    """Return the rows under a header, less blank rows and columns that have neither name nor data."""
    header = _names(sheet.rows[start])
    width = len(header)
    named = max(place for place, name in enumerate(header, 1) if name)
    numbers, rows = [], []
    for number, row in enumerate(sheet.rows[start + 1 :], start + 2):
        if len(row) != width:
            # The cells have shifted, so any counts read from this row would be the wrong ones.
            if len(row) > width and any(_names(row[named:])):
                raise ValueError(
                    f"row {number} has {len(row)} cells, but the header has {width}: "
                    f"name every column, and put quotes around a cell that contains {sheet.delimiter!r}"
                )
            row = (row + [""] * width)[:width]
        if any(map(as_label, row)):
            numbers.append(number)
            rows.append(row)
    if not rows:
        raise ValueError(f"there are no rows below the header {listing(header)}: give a file with data")
    frame = pd.DataFrame(rows, index=numbers, dtype=object)
    kept = [place for place, name in enumerate(header) if name or any(_names(frame[place].tolist()))]
    return frame[kept].set_axis([header[place] or f"column {place + 1}" for place in kept], axis="columns")
