"""Finding a crosstab in a sheet, by the reference group and the event that the user named."""

import warnings
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import pandas as pd

from ..data.cells import as_label, loosely
from ..data.crosstab import UNNAMED, melt_crosstab
from ..data.frames import listing, with_index
from ..data.records import Coding, several, tabulate
from ..data.table import Table
from ..data.typed import readings
from .datasets import Dataset
from .decimals import parse_counts
from .excel import UNCALCULATED
from .read import refuse_uncalculated
from .sheets import HEADER_WITHIN, Sheet
from .sources import load

Grid = list[list[Any]]


def read_crosstab(
    path: object,
    *,
    reference: Hashable,
    event: Any,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    **coding: Any,
) -> Table:
    """Read a table of counts that has the groups along one edge and the outcomes along the other.

    Its margins, if it has any, are checked against the counts.

    Parameters
    ----------
    path, sheet, encoding, decimal
        As in `read_tables`.
    reference, event, compare, non_event, unknown
        As in `Table.from_records`.
    """
    named = Coding(
        group="group", outcome="outcome", count="count", reference=reference, event=event, **coding
    )
    [first, *_] = several(event) or [""]

    def fits(sheet: Sheet) -> bool:
        grid = _grid(sheet)
        return any(_corners(grid, reference, first)) or any(_corners(grid, first, reference))

    found = load(path, sheet, encoding, fits)
    if isinstance(found, Dataset):
        frame = with_index(found.frame)
        found = Sheet([list(frame.columns), *frame.to_numpy(dtype=object).tolist()], ",")
    grid = _grid(found)
    upright, turned = list(_corners(grid, reference, first)), list(_corners(grid, first, reference))
    if len(corners := upright or turned) != 1:
        raise ValueError(_not_found(grid, reference, first, len(corners)))
    if upright and turned:
        warnings.warn(
            "both edges of the crosstab have these labels, so its rows were taken as the groups", stacklevel=1
        )

    cells = _block(grid, *corners[0])
    refuse_uncalculated(cells)
    counts = parse_counts(cells, decimal, found.delimiter == ",")
    counts = counts if upright else counts.T
    # The labels are headings, whose case matters no more than that of a column's name.
    named = named.respelt(partial(_among, counts.index), partial(_among, counts.columns))
    return tabulate(melt_crosstab(counts, named), named)


def _among(edge: Iterable[str], named: object) -> object:
    return next((label for label in edge if loosely(label) == loosely(named)), named)


def _grid(sheet: Sheet) -> Grid:
    """Return a sheet's top rows at one width. R leaves out the corner above the rows' names."""
    rows = [list(row) for row in sheet.rows[:HEADER_WITHIN]]
    for upper, lower in pairwise(rows):
        if len(lower) == len(upper) + 1 > 2 and as_label(upper[0]) and as_label(lower[-1]):
            upper.insert(0, "")
            break
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _corners(grid: Grid, side: object, top: object) -> Iterator[tuple[int, int]]:
    """Yield the header's row and the labels' column of each table that has a count at these two labels."""
    keys = [list(map(loosely, row)) for row in grid]
    for header, names in enumerate(keys):
        if loosely(top) not in names[1:]:
            continue
        column = names.index(loosely(top), 1)
        for row in range(header + 1, len(grid)):
            if loosely(side) in keys[row][:column] and _is_count(grid[row][column]):
                left = keys[row].index(loosely(side))
                # A count may look like a code such as 1, but has another above it.
                if header == 0 or not _is_count(grid[header - 1][column]):
                    yield header, left
                break
            if loosely(top) in keys[row][1:] and not any(map(_is_count, grid[row])):
                break  # SPSS puts the variable's name, "died", above its labels


def _block(grid: Grid, header: int, left: int) -> pd.DataFrame:
    """Return the counts under a header, down to the first row of notes."""
    places = list(range(left + 1, len(grid[header])))
    rows: Grid = []
    for row in grid[header + 1 :]:
        cells = list(map(as_label, row[left + 1 :]))
        if any(map(_is_count, cells)) or (as_label(row[left]) and any(cells)):
            rows.append(row)
        elif rows and any(map(as_label, row)) and not any(cell.endswith("%") for cell in cells):
            break
    places = [place for place in places if any(_is_count(row[place]) for row in rows)]
    # A margin's heading may be merged with the cell above it, or be left out.
    names = [as_label(grid[header][place]) or UNNAMED for place in places]
    sides = [as_label(row[left]) or UNNAMED for row in rows]
    for edge in names, sides:
        if len(set(edge)) < len(edge):
            raise ValueError(
                f"the crosstab's labels {listing(edge)} repeat or are blank: keep one row for each group and "
                "one column for each outcome. For a row a patient, give --group and --outcome"
            )
    return pd.DataFrame([[row[place] for place in places] for row in rows], sides, names, dtype=object)


def _is_count(cell: object) -> bool:
    return bool(readings(as_label(cell))) or cell == UNCALCULATED


def _not_found(grid: Grid, reference: object, event: object, fits: int) -> str:
    if fits:
        return (
            f"{fits} crosstabs have {reference!r} and {event!r}: keep one or, for a row a patient, "
            "give --group and --outcome"
        )
    words = dict.fromkeys(
        label for row in grid for label in map(as_label, row) if label and not _is_count(label)
    )
    return (
        "--data needs --group and --outcome, unless the file is a crosstab, and it has no count "
        f"where the group {reference!r} meets {event!r}. Its labels are {listing(words, 20)}"
    )
