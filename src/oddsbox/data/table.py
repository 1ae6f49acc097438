"""The counts of a 2×2 table with their labels, and the rules that every count obeys."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, SupportsFloat

from ..arguments import as_float, is_number

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

MAX_COUNT = 1e12
MIN_COUNT = 1e-12
GROUPS = ("group 1", "group 2")

# Each test takes a float or an array, so one table and a million rows are judged alike.
COUNT_RULES: tuple[tuple[Callable[[Any], Any], str], ...] = (
    (lambda x: x != x, "is missing: give the count, or 0 if there were none"),
    (lambda x: x < 0, "is negative: give a count of 0 or more"),
    (lambda x: x == math.inf, "is infinite: give a finite count"),
    (lambda x: x > MAX_COUNT, f"is too large: give a count of at most {MAX_COUNT:g}"),
    (lambda x: (x > 0) & (x < MIN_COUNT), f"is too small: give 0 or a count of at least {MIN_COUNT:g}"),
)
NOT_A_NUMBER = "is not a number: give a count such as 12 or 12.5"
ABOVE_TOTAL = "{events} is above {total}: give the events first, then the size of the whole group"


@dataclass(frozen=True, init=False, repr=False)
class Table:
    """A 2×2 table: the rows are groups, and the first column is the event.

    Parameters
    ----------
    a, b : float
        Those with and without the event in the first group.
    c, d : float
        The same in the second group, the reference. Each count is 0 or lies between 1e-12 and
        1e12. It may be fractional, and is never altered.
    groups : pair of str
        The names of the first and second group.
    event : str
        The name of the event.
    left_out : int
        How many patients `from_records` left out for a missing group or outcome. Equality ignores it.
    missing : pair of int
        Of those, how many in each group lack only their outcome. Equality ignores it too.

    Examples
    --------
    54 events among 122 in the first group, against 14 among 65 in the second:

    >>> Table(54, 68, 14, 51).totals
    (122.0, 65.0)
    """

    a: float
    b: float
    c: float
    d: float
    groups: tuple[str, str]
    event: str
    left_out: int = field(compare=False)
    missing: tuple[int, int] = field(compare=False)

    def __init__(
        self,
        a: SupportsFloat,
        b: SupportsFloat,
        c: SupportsFloat,
        d: SupportsFloat,
        groups: Iterable[Hashable] = GROUPS,
        event: Hashable = "event",
        *,
        left_out: int = 0,
        missing: tuple[int, int] = (0, 0),
    ) -> None:
        counts = {name: _count(name, value) for name, value in zip("abcd", (a, b, c, d), strict=True)}
        vars(self).update(counts, groups=_two_names(groups), event=str(event))
        vars(self).update(left_out=left_out, missing=tuple(missing))

    @classmethod
    def from_totals(
        cls,
        events1: SupportsFloat,
        total1: SupportsFloat,
        events2: SupportsFloat,
        total2: SupportsFloat,
        groups: Iterable[Hashable] = GROUPS,
        event: Hashable = "event",
    ) -> Table:
        """Make a table from each group's events and size.

        Parameters
        ----------
        events1, total1, events2, total2 : float
            The events and the size of the first group, then of the second.
        groups, event
            The labels, as in `Table`.
        """
        a, b = _row("events1", events1, "total1", total1)
        c, d = _row("events2", events2, "total2", total2)
        return cls(a, b, c, d, groups, event)

    @classmethod
    def from_records(
        cls,
        frame: object,
        *,
        group: Hashable,
        outcome: Hashable,
        event: Any,
        reference: Hashable,
        **options: Any,
    ) -> Table:
        """Tabulate a pandas, polars or Arrow frame that has one row a patient.

        Patients with no group or no outcome are left out, and counted in `left_out` and `missing`.

        Parameters
        ----------
        frame : DataFrame
            The records.
        group, outcome : column names
            The columns to tabulate.
        event : value in the `outcome` column, or a list of them
            The outcome that counts as the event.
        reference : value in the `group` column
            The group to compare against. It becomes the second row.
        compare : value in the `group` column, optional
            The first group, where there are more than two.
        non_event, unknown : values in the `outcome` column, optional
            The outcomes that mean no event, where there are several, and those that say nothing. A blank
            is ``""``.
        count : column name, optional
            For a row a cell: its number of patients. ``""`` says that there is no such column.
        subject : column name, optional
            For several rows a patient, who has the event if any row has. ``""`` says that there is none.
        """
        from .records import Coding, tabulate

        return tabulate(
            frame, Coding(group=group, outcome=outcome, event=event, reference=reference, **options)
        )

    @property
    def counts(self) -> tuple[float, float, float, float]:
        """The cells a, b, c and d."""
        return self.a, self.b, self.c, self.d

    @property
    def totals(self) -> tuple[float, float]:
        """The sizes of the two groups."""
        return self.a + self.b, self.c + self.d

    def group_labels(self) -> list[str]:
        """Each group with its events and total."""
        rows = zip(self.groups, self.counts[::2], self.totals, strict=True)
        return [f"{name} ({events:.15g}/{total:.15g})" for name, events, total in rows]

    def to_frame(self) -> pd.DataFrame:
        """Return the labelled counts: a row a group, with the event in the first column."""
        import pandas as pd

        cells = [[self.a, self.b], [self.c, self.d]]
        return pd.DataFrame(cells, index=list(self.groups), columns=[self.event, f"not {self.event}"])

    def __add__(self, other: Table) -> Table:
        """Both tables' patients as one sample. A table with no labels takes the other's."""
        if not isinstance(other, Table):
            return NotImplemented
        groups, events = {self.groups, other.groups} - {GROUPS}, {self.event, other.event} - {"event"}
        if len(groups) > 1 or len(events) > 1:
            raise ValueError(
                f"Tables can be added only if they name the same groups, in one order, and the same event; "
                f"got {self} and {other}."
            )
        a, b, c, d = (mine + theirs for mine, theirs in zip(self.counts, other.counts, strict=True))
        labels = next(iter(groups), GROUPS), next(iter(events), "event")
        missing = self.missing[0] + other.missing[0], self.missing[1] + other.missing[1]
        return Table(a, b, c, d, *labels, left_out=self.left_out + other.left_out, missing=missing)

    def __repr__(self) -> str:
        arguments = [repr(count).removesuffix(".0") for count in self.counts]
        if self.groups != GROUPS:
            arguments.append(f"groups={self.groups!r}")
        if self.event != "event":
            arguments.append(f"event={self.event!r}")
        if self.left_out:
            arguments.append(f"left_out={self.left_out}")
        if any(self.missing):
            arguments.append(f"missing={self.missing}")
        return f"Table({', '.join(arguments)})"

    def __str__(self) -> str:
        (first, second), (total1, total2) = self.groups, self.totals
        text = f"{self.event}: {first} {self.a:.15g}/{total1:.15g} v {second} {self.c:.15g}/{total2:.15g}"
        return f"{text} ({self.left_out} left out as missing)" if self.left_out else text


def as_table(obj: Table | pd.DataFrame | ArrayLike) -> Table:
    """Return a `Table`, a 2×2 array, a nested list or a DataFrame as a `Table`.

    Parameters
    ----------
    obj : Table, array_like or DataFrame
        A row a group, with the event in the first column. A DataFrame keeps its labels.
    """
    if isinstance(obj, Table):
        return obj
    import numpy as np

    # As objects, True and "12" stay what they are, and so are refused.
    cells: Any = np.ma.asarray(obj, dtype=object).filled(math.nan)
    if cells.shape != (2, 2):
        received = f"shape {cells.shape}" if cells.ndim else type(obj).__name__
        raise (ValueError if cells.ndim else TypeError)(
            f"expected a 2×2 table, received {received}: give Table(a, b, c, d) or [[a, b], [c, d]], "
            "or use analyze_many for a frame with one table a row"
        )
    table = Table(*cells.flat)
    pandas = sys.modules.get("pandas")
    return _with_labels(table, obj) if pandas and isinstance(obj, pandas.DataFrame) else table


def _with_labels(table: Table, frame: Any) -> Table:
    import pandas as pd

    if str(frame.columns[1]).strip().casefold() in ("total", "totals"):
        raise ValueError(
            f"the second column is {frame.columns[1]!r}, but must count those without the event: "
            "use Table.from_totals for events and totals"
        )
    # A RangeIndex is what pandas supplies when there are no labels.
    groups = table.groups if isinstance(frame.index, pd.RangeIndex) else frame.index
    event = table.event if isinstance(frame.columns, pd.RangeIndex) else frame.columns[0]
    return replace(table, groups=groups, event=event)


def _count(name: str, value: Any) -> float:
    if is_number(value):
        count = as_float(value)
    elif value is None or value is getattr(sys.modules.get("pandas"), "NA", None):
        count = math.nan
    else:
        raise TypeError(f"{name} = {value!r} {NOT_A_NUMBER}")
    for breaks, reason in COUNT_RULES:
        if breaks(count):
            raise ValueError(f"{name} = {value} {reason}")
    return count


def _row(events_name: str, events: object, total_name: str, total: object) -> tuple[float, float]:
    some, everyone = _count(events_name, events), _count(total_name, total)
    if some > everyone:
        raise ValueError(
            ABOVE_TOTAL.format(events=f"{events_name} = {events}", total=f"{total_name} = {total}")
        )
    return some, _count(f"{total_name} - {events_name}", everyone - some)


def _two_names(groups: Iterable[Hashable]) -> tuple[str, ...]:
    names = tuple(map(str, groups)) if isinstance(groups, Iterable) and not isinstance(groups, str) else ()
    if len(names) != 2 or names[0] == names[1]:
        raise ValueError(f"groups = {groups!r} is not two different names: give, say, ('treated', 'control')")
    return names
