"""What the cells of a column mean: counts, or labels."""

import math
import re
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from ..arguments import as_float, is_number
from ..numerics.arrays import Floats, Mask, Rows
from .frames import listing
from .table import COUNT_RULES, NOT_A_NUMBER
from .typed import halves, is_doubtful, is_missing, readings

Column: TypeAlias = "pd.Series[Any]"

IS_MISSING = COUNT_RULES[0][1]
_AMBIGUOUS = "is ambiguous, as its point may mark thousands: give it as a number, or use read_tables"
_A_DATE = "is a date, as a spreadsheet makes of 12/50: format the column as text, and type it again"
_NOT_A_PAIR = "is not events/total: give two counts, such as 12/50"
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\xad"))
_TRUTHS = {"true": "1", "false": "0"}
_WHOLE_CODE = re.compile(r"(-?\d*)[.,](?!000\Z)0+")


def numbers(column: Column, half: int | None = None) -> tuple[Floats, list[tuple[Mask, str]]]:
    """Return a column as floats, and the rows that are not counts, for each reason in turn.

    With `half`, the cells are "31/40", and that part of each is taken. Text has a decimal point.
    """
    if column.dtype.kind in "iuf" and half is None:
        values, faults = column.to_numpy(dtype=float, na_value=np.nan), []
    else:
        if pd.api.types.infer_dtype(column) == "string":
            codes, cells = pd.factorize(column)  # counts repeat, so read each spelling once
        else:
            codes, cells = np.arange(len(column)), pd.Index(column, dtype=object)
        # The last entry serves factorize's code for a missing value, -1.
        read = [*(_number(cell, half) for cell in cells.tolist()), math.nan]
        values = np.array([math.nan if isinstance(each, str) else each for each in read])[codes]
        reasons = dict.fromkeys(each for each in read if isinstance(each, str))
        faults = [(np.array([each is reason for each in read])[codes], reason) for reason in reasons]
    unreadable = np.any([rows for rows, _ in faults], axis=0)
    return values, faults + [(breaks(values) & ~unreadable, reason) for breaks, reason in COUNT_RULES]


def counts_in(column: Column) -> Floats:
    """Return a column of counts, or raise ValueError for the first that is not one."""
    values, faults = numbers(column)
    for rows, reason in faults:
        if rows.any():
            raise ValueError(f"row {column.index[rows][0]}: {column.name!r} {reason}")
    return values


def _number(cell: Any, half: int | None) -> float | str:
    """Return a cell's count, or the reason why it has none."""
    if isinstance(cell, str):
        if is_missing(cell):
            return math.nan
        if half is not None:
            if not (parts := halves(cell)):
                return math.nan if any(map(is_missing, cell.split("/"))) else _NOT_A_PAIR
            cell = parts[half]
        return _AMBIGUOUS if "." in cell and is_doubtful(cell) else readings(cell).get(".", NOT_A_NUMBER)
    if not as_label(cell):
        return math.nan
    if isinstance(cell, date):
        return _A_DATE
    return _NOT_A_PAIR if half is not None else as_float(cell) if is_number(cell) else NOT_A_NUMBER


def as_label(cell: Any) -> str:
    """Return a cell as the text that a spreadsheet would show, without the spaces around it."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    return str(cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell)


def key(cell: Any) -> str:
    """Return what a label is compared by. Programs write one code as 1, 1.0, TRUE or True."""
    label = as_label(cell)
    if not label.isascii():  # nor can the eye tell Unicode's several ways to write a letter or a space
        label = normalize("NFKC", label).translate(_INVISIBLE).strip()
    if whole := _WHOLE_CODE.fullmatch(label):
        return whole[1] or "0"
    return _TRUTHS.get(label.lower(), label)


def loosely(cell: Any) -> str:
    """Return what two spellings of one label share. Signs are part of a name such as "ER-" or "2.5 mg"."""
    return re.sub(r"[\s_]|(?<=[a-z])-(?=[a-z])|\.\Z", "", key(cell).casefold())


@dataclass(frozen=True)
class Levels:
    """A column of labels: its distinct `labels` in order of appearance, their `keys`, and each row's code."""

    name: Hashable
    labels: list[str]
    keys: dict[str, int]
    codes: Rows

    @classmethod
    def of(cls, column: Column) -> "Levels":
        codes, cells = pd.factorize(column, use_na_sentinel=False)
        labels: list[str] = []
        keys: dict[str, int] = {}
        merged = []
        for label in map(as_label, cells.tolist()):
            merged.append(keys.setdefault(key(label), len(keys)))
            if len(labels) < len(keys):
                labels.append(label)
        return cls(column.name, labels, keys, np.array(merged, dtype=np.intp)[codes])

    def code(self, role: str, named: Hashable) -> int:
        """Return the code of a value that the user named, which must occur."""
        if key(named) not in self.keys:
            raise ValueError(
                f"the {role} {named!r} does not occur in column {self.name!r}, which holds "
                f"{listing(filter(None, self.labels))}: name one of its values, or give the counts themselves"
            )
        return self.keys[key(named)]

    def blank(self) -> Mask:
        """Return the rows that have no label."""
        return np.asarray(self.codes == self.keys.get("", -1))

    def held(self, rows: Mask) -> list[int]:
        """Return the codes that occur in these rows."""
        return [int(code) for code in np.unique(self.codes[rows])]
