"""From a frame's rows to an array of counts, with a reason for each row that is not a table."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..numerics.arrays import Floats, Mask
from . import revman
from .cells import IS_MISSING, as_label
from .columns import Layout
from .table import ABOVE_TOTAL, COUNT_RULES

_TOTAL_WORDS = "total,totals,grand total,subtotal,sub-total,sum,overall,pooled,combined,all"
TOTAL_LABELS = [
    case(word) + end
    for word in _TOTAL_WORDS.split(",")
    for case in (str.lower, str.upper, str.title, str.capitalize)
    for end in ("", ":", " (95% CI)", " studies", " trials")
]


class Kind(IntEnum):
    """What a row is. A SUMMARY is a heading or a total, and NOT_BINARY a RevMan outcome of another type."""

    TABLE = 0
    MISSING = 1
    SUMMARY = 2
    NOT_BINARY = 3
    INVALID = 4


class Counted(NamedTuple):
    """A frame's rows as tables.

    Attributes
    ----------
    counts : ndarray of float, shape (n, 4)
        The cells a, b, c and d; NaN throughout a row that has a problem.
    problems : ndarray of object, shape (n,)
        None, or the first reason why the row is not a table.
    kinds : ndarray of `Kind`, shape (n,)
        A row is MISSING only if nothing else is wrong with it.
    """

    counts: NDArray[np.float64]
    problems: NDArray[np.object_]
    kinds: NDArray[np.intp]


def read_counts(frame: pd.DataFrame, layout: Layout) -> tuple[NDArray[np.float64], NDArray[np.object_]]:
    """Return the counts and the problems of `read_rows`."""
    return read_rows(frame, layout)[:2]


def read_rows(frame: pd.DataFrame, layout: Layout) -> Counted:
    """Read each row of a frame as a table, by the rules of `Table`. The counts may have any dtype."""
    problems = np.full(len(frame), None, dtype=object)
    kinds = np.full(len(frame), Kind.TABLE, dtype=np.intp)

    def refuse(rows: Mask, reason: str, kind: Kind = Kind.INVALID) -> None:
        fresh = rows & (kinds == Kind.TABLE)
        problems[fresh], kinds[fresh] = reason, kind

    columns = layout.read(frame)
    counts = np.stack([values for values, _ in columns], axis=1)
    counts[~np.isfinite(counts)] = np.nan  # so that inf - inf is never taken
    for rows, reason in revman.non_trials(frame, layout):
        refuse(rows, reason, Kind.NOT_BINARY if reason == revman.NOT_BINARY else Kind.SUMMARY)
    refuse(_totals(frame, counts), "the total of other rows, not a table of its own", Kind.SUMMARY)

    faults = [
        (rows, name, reason)
        for name, (_, found) in zip(layout.names, columns, strict=True)
        for rows, reason in found
    ]
    for rows, name, reason in faults:
        if reason != IS_MISSING:
            refuse(rows, f"{name!r} {reason}")
    for first in (0, 2) if layout.has_totals else ():
        events, total = map(repr, layout.names[first : first + 2])
        if events == total:
            events, total = f"the first count in {events}", "the second"
        rest = counts[:, first + 1]
        rest -= counts[:, first]
        refuse(rest < 0, ABOVE_TOTAL.format(events=events, total=total))
        for breaks, reason in COUNT_RULES[1:]:
            refuse(breaks(rest), f"{total} - {events} {reason}")
    for rows, name, reason in faults:
        refuse(rows, f"{name!r} {reason}", Kind.MISSING)

    counts[kinds != Kind.TABLE] = np.nan
    return Counted(np.add(counts, 0.0, dtype=float), problems, kinds)  # adding zero turns -0.0 into 0.0


def _totals(frame: pd.DataFrame, counts: Floats) -> Mask:
    """Return the rows that both pass for a total and are one: of all others, or of a block."""
    labels = frame.select_dtypes(exclude="number").to_numpy(dtype=object)
    found = pd.Series(labels.ravel(), dtype=object).isin(TOTAL_LABELS).to_numpy()
    called: Mask = np.logical_or.reduce(found.reshape(labels.shape), axis=1)
    if called.any():
        parts = np.where(called[:, None], 0, np.nan_to_num(counts))
        running, places = parts.cumsum(axis=0), np.flatnonzero(called)
        blocks = np.diff(running[places], axis=0, prepend=0, append=running[-1:])
        sums = np.stack(np.broadcast_arrays(blocks[:-1], blocks[1:], running[-1]))
        # A forest plot's "Total" row gives the groups' sizes, and leaves the events to the next line.
        equal = np.isclose(sums, counts[places], rtol=1e-12, atol=0) | np.isnan(counts[places])
        called[places] = equal.all(axis=2).any(axis=0) & (len(places) < len(frame))
    # A spreadsheet's sum under the last row often has no label.
    if len(frame) > 2 and not any(map(as_label, labels[-1])) and any(map(as_label, labels[-2])):
        called[-1] = np.allclose(np.nansum(counts[:-1], axis=0), counts[-1], rtol=1e-12, atol=0)
    return called
