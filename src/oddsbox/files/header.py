"""Finding the header among a sheet's rows, and making a frame of the rows below it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise, zip_longest
from typing import Any

import pandas as pd

from ..data.cells import as_label
from ..data.frames import listing, plain_name
from ..data.typed import is_count
from .sheets import HEADER_WITHIN, MOST_CELLS, Sheet

MOST_COLUMNS = 16_384

Row = list[Any]
# For each column that is needed, a test that some cell of it should pass.
Needs = dict[Hashable, Callable[[str], object]]
# What is needed of a header, or nothing if it lacks any of it.
Wanted = Callable[[list[str]], Needs]


def has_header(sheet: Sheet, wanted: Wanted) -> bool:
    return any(wanted(names) for _, names in _headers(sheet))


def frame_of(sheet: Sheet, wanted: Wanted) -> pd.DataFrame:
    """Return the rows under the header, less blank rows and columns that have neither name nor data."""
    width = max(map(len, sheet.rows), default=0)
    if width > MOST_COLUMNS or width * len(sheet.rows) > MOST_CELLS:
        raise ValueError(
            f"the file has {len(sheet.rows):,} rows and {width:,} columns, but may have at most "
            f"{MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells: split it, or save it as Parquet"
        )
    # Failing the header that is wanted, the likeliest one lets the caller list the columns.
    found = next((each for each in _headers(sheet) if wanted(each[1])), None)
    start, header = found or _likeliest(sheet)
    rows = {
        number: row
        for number, row in enumerate(sheet.rows[start + 1 :], start + 2)
        if any(map(as_label, row))
    }
    if not rows:
        raise ValueError(f"there are no rows below the header {listing(header)}: give a file with data")
    if _has_row_names(header, list(rows.values()), sheet, wanted(header)):
        header = ["", *header]
    frame = pd.DataFrame(list(_aligned(header, rows, sheet)), index=list(rows), dtype=object)
    kept = [place for place, name in enumerate(header) if name or any(map(as_label, frame[place]))]
    return frame[kept].set_axis([header[place] or f"column {place + 1}" for place in kept], axis=1)


def _has_row_names(header: list[str], rows: list[Row], sheet: Sheet, needs: Needs) -> bool:
    """Whether each row opens with a name that has no heading, as R's `write.table` leaves it.

    Otherwise its extra cell is the last: an unnamed column, or nothing after a closing delimiter.
    """
    rows = [row for row in rows if any(map(as_label, row[1:]))]  # a note below the data has one cell
    if not rows or any(len(row) != len(header) + 1 for row in rows):
        return False
    names = [as_label(row[0]) for row in rows]
    if len(set(names)) < len(names) or not all(names):
        return False
    needs = {plain_name(name): test for name, test in needs.items()}
    tests = {place: needs[plain] for place, plain in enumerate(map(plain_name, header)) if plain in needs}
    plain, shifted = (
        sum(any(test(as_label(row[place + shift])) for row in rows) for place, test in tests.items())
        for shift in (0, 1)
    )
    if plain != shifted:
        return shifted > plain
    numbered = all(map(str.isdecimal, names)) and all(int(x) < int(y) for x, y in pairwise(names))
    last = max(place for place, name in enumerate(header, 1) if name)
    filled = any(as_label(row[last]) for row in rows)
    counting = len(names) > 1 and names == [str(number + 1) for number in range(len(names))]
    if (sheet.quoted and (numbered or filled)) or (counting and (0 in tests or not tests) and filled):
        return True
    if sheet.quoted or (numbered and (names[0] == "1" or len(names) > 3)):
        raise ValueError(
            f"every row has {len(header) + 1} cells, but the header has {len(header)}, so the first "
            "may be R's row names or the last may be spare: add a name at the header's start or end"
        )
    return False


def _headers(sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that could be the header: alone, and then joined to the row above."""
    above: list[str] = []
    for place, row in enumerate(sheet.top):
        if any(row):
            yield place, row
            if above and _repeats(row):
                yield place, _joined(above, row)
            above = row


def _repeats(row: list[str]) -> bool:
    """Whether a row repeats a word, as the lower row of a header does for each group."""
    return any(count > 1 and not is_count(name) for name, count in Counter(filter(None, row)).items())


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Return a header of two rows as one. A heading spans the columns up to the next."""
    names, spanning, counts = [], "", Counter(lower)
    for over, name in zip_longest(upper[: len(lower)], lower, fillvalue=""):
        spanning = over or spanning
        names.append(f"{spanning} {name}".strip() if name and counts[name] > 1 else name or over)
    return names


def _likeliest(sheet: Sheet) -> tuple[int, list[str]]:
    """Return the first row that fills more of the columns than a title does."""
    headers = list(_headers(sheet))
    if not headers:
        raise ValueError(
            f"the file is empty, or its first {HEADER_WITHIN} rows are: give one with a header and some data"
        )
    most = max(sum(map(bool, names)) for _, names in headers)
    start, names = next(each for each in headers if 2 * sum(map(bool, each[1])) > most)
    for (place, lower), (same, joined) in pairwise(headers):
        if place == same and start <= place <= start + 1 and not any(map(is_count, lower)):
            return place, joined
    return start, names


def _aligned(header: list[str], rows: dict[int, Row], sheet: Sheet) -> Iterator[Row]:
    """Yield the rows at the header's width. One whose cells have shifted would give the wrong counts."""
    width, named = len(header), max(place for place, name in enumerate(header, 1) if name)
    for number, row in rows.items():
        if sheet.delimiter == " " and sum(map(bool, row)) != named and len(row) != width:
            raise ValueError(
                f"the cells are parted by spaces, and row {number} has {len(row)} where the header has "
                f"{width}: quote a cell with a space in it and put NA in an empty one, or save it as CSV"
            )
        if len(row) > width and any(map(as_label, row[named:])):
            raise ValueError(
                f"row {number} has {len(row)} cells, but the header has {width}: name every column, R's row "
                f"names too, and put quotes around a cell that contains {sheet.delimiter!r}"
            )
        yield row if len(row) == width else (row + [""] * width)[:width]
