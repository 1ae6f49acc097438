"""From a frame's rows to an array of counts, with a reason for each row that is not a table."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arguments import as_float, is_number
from ..numerics.arrays import Mask
from .columns import Layout, plain_name
from .records import MISSING_WORDS
from .table import ABOVE_TOTAL, COUNT_RULES, NOT_A_NUMBER


def read_counts(frame: pd.DataFrame, layout: Layout) -> tuple[NDArray[np.float64], NDArray[np.object_]]:
    """Read each row of a frame as a table, by the rules of `Table`.

    Parameters
    ----------
    frame : DataFrame
        One table a row. The counts may have any dtype, and text such as ``"12.0"`` is read.
    layout : Layout
        Where the counts are, from `find_columns`.

    Returns
    -------
    counts : ndarray of float, shape (n, 4)
        The cells a, b, c and d; NaN throughout a row that has a problem.
    problems : ndarray of object, shape (n,)
        None, or the first reason why the row is not a table.
    """
    counts = np.empty((len(frame), 4))
    problems = np.full(len(frame), None, dtype=object)
    sound = np.ones(len(frame), dtype=bool)

    def refuse(rows: Mask, reason: str) -> None:
        problems[rows & sound] = reason
        sound[rows] = False

    def check(values: NDArray[np.float64], name: str) -> None:
        for breaks, reason in COUNT_RULES:
            refuse(breaks(values), f"{name} {reason}")

    for rows, reason in _revman_rows(frame, layout):
        refuse(rows, reason)
    for position, name in enumerate(layout.names):
        values, unreadable = _numbers(frame[name])
        refuse(unreadable, f"{name!r} {NOT_A_NUMBER}")
        check(values, repr(name))
        counts[:, position] = values
    counts[~sound] = np.nan  # now, so that inf - inf is never taken

    if layout.has_totals:
        for first in (0, 2):
            events, total = map(repr, layout.names[first : first + 2])
            rest = counts[:, first + 1]
            rest -= counts[:, first]
            refuse(rest < 0, ABOVE_TOTAL.format(events=events, total=total))
            check(rest, f"{total} - {events}")
        counts[~sound] = np.nan
    if _ends_with_total(frame, counts):
        counts[-1], problems[-1] = np.nan, "the total of the rows above, not a table of its own"
    counts += 0.0  # turns -0.0 into 0.0
    return counts, problems


def _numbers(column: "pd.Series[Any]") -> tuple[NDArray[np.float64], Mask]:
    """Return a column as floats, and where it holds something that is neither a number nor missing."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=float, na_value=np.nan), np.zeros(len(column), dtype=bool)
    if pd.api.types.infer_dtype(column) == "string":
        codes, cells = pd.factorize(column)  # counts repeat, so read each spelling once
    else:
        codes, cells = np.arange(len(column)), pd.Index(column, dtype=object)
    # The last entry serves factorize's code for a missing value, -1.
    read = np.array([*map(_number, cells.tolist()), math.nan], dtype=object)
    return read.astype(float)[codes], np.equal(read, np.array(None))[codes]


def _number(cell: Any) -> float | None:
    if isinstance(cell, str):
        try:
            return None if "_" in cell else float(cell)  # Python would read "1_2" as 12
        except ValueError:
            return math.nan if cell.strip().casefold() in MISSING_WORDS else None
    if is_number(cell):
        return as_float(cell)
    return math.nan if cell is None or cell is pd.NA else None


def _ends_with_total(frame: pd.DataFrame, counts: NDArray[np.float64]) -> bool:
    """Whether the last row both calls itself a total and is one, as at the foot of a spreadsheet."""
    labels = {plain_name(cell).rstrip(":") for cell in frame.tail(1).to_numpy().flat}
    if labels.isdisjoint({"total", "totals", "grandtotal", "sum"}):
        return False
    return len(counts) > 2 and np.allclose(np.nansum(counts[:-1], axis=0), counts[-1], rtol=1e-12, atol=0)


def _revman_rows(frame: pd.DataFrame, layout: Layout) -> Iterator[tuple[Mask, str]]:
    """Yield the rows of a RevMan export that have numbers where the counts go, but are not trials."""
    if plain_name(layout.names[0]) not in ("events1", "experimentalcases"):
        return
    place = {plain_name(name): position for position, name in enumerate(frame.columns)}

    def numbers(*names: str) -> NDArray[np.float64]:
        found = [_numbers(frame.iloc[:, place[name]])[0] for name in names if name in place]
        return np.reshape(found, (len(found), len(frame)))

    pooled = "a pooled total in RevMan, not a trial"
    not_binary = "a continuous or other non-dichotomous outcome in RevMan, not a 2×2 table"
    types = frame.iloc[:, place["datatype"]].to_numpy() if "datatype" in place else None
    kind = pd.Series(types, index=range(len(frame)), dtype="string").str.strip()
    # RevMan 5 gives the data type on an outcome's own row only, which holds the sums of its trials.
    kind = kind.where(kind.isin(["DIC", "CON", "IV", "IPD"]))
    summed = kind.notna().to_numpy()

    keys = numbers("comparisonnumber", "outcomenumber", "subgroupnumber")
    if len(keys) == 3:
        heading = keys[1] == 0
        yield heading, "a heading in RevMan, not a trial"
        kind = kind.groupby(list(keys[:2]), dropna=False).transform("first")
        statistics = numbers("q", "z", "df")
        if len(statistics):
            summed = summed | np.isfinite(statistics).any(axis=0)
        elif heading.any():  # an untouched export: each outcome and subgroup opens with its total
            summed = summed | ~pd.DataFrame(keys.T).duplicated().to_numpy()
    yield kind.isin(["CON", "IV", "IPD"]).to_numpy(dtype=bool), not_binary
    yield summed, pooled

    spread = (numbers("sd1", "sd2", "experimentalsd", "controlsd") > 0).any(axis=0)
    if spread.any():
        events = numbers(*map(plain_name, layout.names[::2]))
        yield np.asarray(spread & ~(events > 0).any(axis=0)), not_binary
