"""A table with missing outcomes, and the tables that it could be completed to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arguments import as_float, checked, is_number
from ..numerics.arrays import Floats, Mask
from .table import MAX_COUNT, MIN_COUNT, Table, as_table

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

Share = tuple[float, float]
ANY_SHARE = (0.0, 1.0)


@dataclass(frozen=True, init=False, repr=False)
class Incomplete:
    """A table in which some patients' outcomes are missing. `analyze` bounds over its completions too.

    Parameters
    ----------
    table
        The observed outcomes.
    missing
        How many outcomes are missing in the first group and in the second. By default, those that
        `Table.from_records` counted.
    first, second
        The share of that group's missing patients who had the event: a number or a (low, high) pair.
        With the default, any share, the bounds hold whatever made the outcomes go missing.

    Examples
    --------
    Three outcomes are missing in the first group and five in the second. If all three were events,
    and one of the five:

    >>> data = Incomplete(Table(54, 68, 14, 51), missing=(3, 5))
    >>> data.completed(1, 0.2)
    Table(57, 68, 15, 55)
    """

    table: Table
    missing: tuple[int, int]
    first: Share
    second: Share

    def __init__(
        self,
        table: "Table | pd.DataFrame | ArrayLike",
        missing: Sequence[float] | None = None,
        *,
        first: float | Sequence[float] = ANY_SHARE,
        second: float | Sequence[float] = ANY_SHARE,
    ) -> None:
        table = as_table(table)
        vars(self).update(
            table=table,
            missing=_numbers_missing(missing, table),
            first=checked_share("first", first),
            second=checked_share("second", second),
        )

    @property
    def shares(self) -> tuple[Share, Share]:
        return self.first, self.second

    @property
    def is_restricted(self) -> bool:
        return self.shares != (ANY_SHARE, ANY_SHARE)

    def completed(self, first: float, second: float) -> Table:
        """The table in which these shares of each group's missing patients had the event."""
        a, b, c, d = self.counts_at(np.array([[first, second]]))[0]
        return Table(a, b, c, d, self.table.groups, self.table.event)

    def counts_at(self, shares: Floats) -> Floats:
        """The completed counts (table, 4) for the shares (table, 2)."""
        events = shares * self.missing
        counts = np.stack([events, self.missing - events], axis=-1).reshape(-1, 4) + self.table.counts
        return np.where(np.abs(counts) < MIN_COUNT, 0.0, counts)

    def allows(self, events: "ArrayLike") -> Mask:
        """Whether numbers of events among the missing (…, 2) are within the stated shares."""
        low, high = np.transpose(self.shares) * self.missing
        return np.asarray(((low - 1e-9 <= events) & (events <= high + 1e-9)).all(axis=-1))

    def __repr__(self) -> str:
        shares = zip(("first", "second"), self.shares, strict=True)
        stated = "".join(f", {name}={share}" for name, share in shares if share != ANY_SHARE)
        return f"Incomplete({self.table!r}, missing={self.missing}{stated})"


def _numbers_missing(given: Any, table: Table) -> tuple[int, ...]:
    if given is None:
        if not any(table.missing):
            raise ValueError(
                "missing is needed, as these data lack no outcomes: give a number for each group."
            )
        return tuple(map(math.ceil, table.missing))  # weighted records may lack a fraction
    pair = list(given) if isinstance(given, Sequence) or np.ndim(given) else []
    if len(pair) != 2 or not all(map(is_number, pair)):
        raise TypeError(f"missing must be two numbers of patients, one for each group; got {given!r}.")
    for number, group, total, known in zip(
        map(as_float, pair), table.groups, table.totals, table.missing, strict=True
    ):
        if number < 0 or not number.is_integer():
            raise ValueError(
                f"missing must be whole numbers of patients, 0 or more; got {number:.15g} for {group}."
            )
        if number + total > MAX_COUNT:
            raise ValueError(f"missing makes {group} too large: a group holds at most {MAX_COUNT:g}.")
        if number < known:
            raise ValueError(
                f"missing must include the {known} that the records lack in {group}; got {number:g}."
            )
    return tuple(map(int, pair))


def checked_share(name: str, given: object) -> Share:
    share = checked(name, given, 0, 1)
    return share if isinstance(share, tuple) else (share, share)
