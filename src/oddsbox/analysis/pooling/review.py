"""The tables that a frame gives to a pool, and the rows that it does not."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ...data import revman
from ...data.cells import as_label
from ...data.columns import Layout
from ...data.counts import Kind, read_rows
from ...data.frames import column_named, listing, matches
from ...data.table import GROUPS, Table
from ...numerics.arrays import Floats, Mask, Rows
from ...posterior.normal import is_silent
from ...posterior.pooled.pool import Pool
from ..labels import row_labels

MAX_POOLS = 1000


@dataclass(frozen=True, eq=False)
class Review:
    """Rows of a frame, with their `cells` (row, 4) and `kinds`. Only those that are tables are pooled.

    For strata, `total` is the table of all the patients, which knows how many records were left out.
    """

    frame: pd.DataFrame
    layout: Layout
    cells: Floats
    kinds: Rows
    outcomes: "pd.Series[str] | None"
    groups: tuple[str, str] = GROUPS
    event: str = "event"
    total: Table | None = None

    @classmethod
    def read(
        cls,
        frame: pd.DataFrame,
        layout: Layout,
        groups: Sequence[str] | None = None,
        event: str | None = None,
    ) -> Self:
        """A row must be a table of whole counts, or lack a count, or be a heading or a total."""
        cells, problems, kinds = read_rows(frame, layout)
        for place in np.flatnonzero((kinds == Kind.INVALID) | (cells % 1 > 0).any(axis=1))[:1]:
            problem = (problems[place] or "").removesuffix(" or 12.5") or (
                "it has a fractional count, and a pool's exact likelihood needs whole ones. "
                "Zero cells need no correction"
            )
            raise ValueError(
                f"Row {frame.index[place]} cannot be pooled: {problem}. Mend or remove that row."
            )
        named = Table(0, 0, 0, 0, groups or layout.groups or revman.groups(frame) or GROUPS)
        return cls(frame, layout, cells, kinds, revman.outcomes(frame), named.groups, str(event or "event"))

    @classmethod
    def of_strata(cls, frame: pd.DataFrame, total: Table) -> Self:
        """From the stratum and the cells `a b c d` of each row, and their sum."""
        layout = Layout(tuple("abcd"), tuple("abcd"))
        return replace(cls.read(frame, layout, total.groups, total.event), total=total)

    def checked(self, outcome: object = None) -> Self:
        """Itself, or the rows of one RevMan outcome by its number, if they can be one pool."""
        if outcome is not None:
            if self.outcomes is None:
                raise ValueError(
                    "outcome picks one outcome of a RevMan export, which this is not: leave it out."
                )
            rows = (self.outcomes + " ").str.startswith(f"{outcome} ").to_numpy(dtype=bool)
            if not (rows & self.is_table).any():
                named = listing(self.outcomes[self.is_table].unique())
                raise ValueError(f"outcome must be the number of one of {named}; got {outcome!r}.")
            return self.only(rows).checked()
        if not self.is_table.any():
            raise ValueError("No row is a table with all four counts, so there is nothing to pool.")
        if self.outcomes is None:
            return self
        if len(found := self.outcomes[self.is_table].unique()) > 1:
            raise ValueError(
                f"The rows are of {len(found)} outcomes in RevMan, which must not be pooled together: "
                f"{listing(found)}. Pick one with the option outcome, such as {found[0].split()[0]}, or "
                "give oddsbox pool --by outcome for a pool of each."
            )
        number, _, name = found[0].partition(" ")
        return (
            replace(self, event=f"outcome {number}" + f" ({name})" * bool(name))
            if self.event == "event"
            else self
        )

    def split(self, by: Sequence[Hashable]) -> dict[str, Self]:
        """A review for each value of these columns that has a table. RevMan's outcomes are kept apart."""
        keys = []
        if self.outcomes is not None:
            by = [name for name in by if matches(self.frame.columns, name) or not matches(["outcome"], name)]
            keys = [self.outcomes.tolist()] if not by or self.outcomes[self.is_table].nunique() > 1 else []
        for name in (column_named(self.frame, each) for each in by):
            keys.append([f"{name} = {as_label(cell) or '(blank)'}" for cell in self.frame[name].tolist()])
        codes, names = pd.factorize(pd.Series([", ".join(each) for each in zip(*keys, strict=True)]))
        if len(pooled := np.unique(codes[self.is_table])) > MAX_POOLS:
            raise ValueError(
                f"by gives {len(pooled):,} pools, and the limit is {MAX_POOLS:,}: name another column."
            )
        return {names[code]: self.only(codes == code).checked() for code in pooled} or {"": self.checked()}

    def only(self, rows: Mask) -> Self:
        outcomes = None if self.outcomes is None else self.outcomes[rows]
        return replace(
            self, frame=self.frame[rows], cells=self.cells[rows], kinds=self.kinds[rows], outcomes=outcomes
        )

    @cached_property
    def is_table(self) -> Mask:
        return np.asarray(self.kinds == Kind.TABLE)

    @cached_property
    def counts(self) -> Floats:
        """The tables (study, 4)."""
        return self.cells[self.is_table]

    @cached_property
    def pool(self) -> Pool:
        return Pool(self.counts)

    @cached_property
    def labels(self) -> list[str]:
        return row_labels(self.frame[self.is_table], self.layout)

    @cached_property
    def missing(self) -> list[str]:
        """The rows that were left out for a missing count, each by its name and number."""
        if not len(rows := np.flatnonzero(self.kinds == Kind.MISSING)):
            return []
        labels = row_labels(self.frame, self.layout)
        named = ((labels[place], f"row {self.frame.index[place]}") for place in rows.tolist())
        return [label if row in label else f"{label} ({row})" for label, row in named]

    @property
    def left_out(self) -> str:
        """The same as a sentence, or nothing."""
        return f"Left out for missing counts: {'; '.join(self.missing)}." if self.missing else ""

    def to_frame(self) -> pd.DataFrame:
        """The tables by name, and after them the rows that were left out, with no counts."""
        cells = pd.DataFrame(self.counts, self.labels, list("abcd"))
        rest = pd.DataFrame(np.nan, pd.Index(self.missing, dtype=object), list("abcd"))
        return pd.concat([cells, rest]).astype("Int64").rename_axis("study")

    def counted(self, number: int) -> str:
        nouns = ("study", "studies") if self.total is None else ("stratum", "strata")
        return f"{number:,} {nouns[number != 1]}"

    @property
    def silent(self) -> int:
        """How many tables have an empty row or column, and so say nothing about the odds ratio."""
        return int(is_silent(self.counts).sum())

    @property
    def eventless(self) -> int:
        """How many of those have no events at all."""
        return int((self.counts[:, ::2] == 0).all(axis=1).sum())
