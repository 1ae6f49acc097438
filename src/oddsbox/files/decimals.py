"""Settling a file's decimal mark, on which counts such as 1.200 depend."""

import re

import numpy as np
import pandas as pd

from ..data.cells import Column
from ..data.typed import MARKS, halves, is_doubtful, is_missing, readings
from .sheets import Merged

_OTHER = {".": ",", ",": "."}


def parse_counts(cells: pd.DataFrame, decimal: str | None, has_commas: bool) -> pd.DataFrame:
    """Turn typed counts into numbers. A cell that is no number stays as text, for its row to be refused.

    Parameters
    ----------
    cells : DataFrame
        The count columns, indexed by row number.
    decimal : {".", ",", None}
        The decimal mark, if the user gave it. It matters only for counts such as ``1.200``.
    has_commas : bool
        Whether commas part the file's cells.
    """
    if decimal not in (None, *MARKS):
        raise ValueError(f"the decimal mark cannot be {decimal!r}: give '.' or ','")
    spellings = dict.fromkeys(
        cell for name in cells for cell in cells[name].tolist() if isinstance(cell, str)
    )
    values: dict[object, object] = {text: float(text) for text in spellings if text.isdecimal()}
    parts = {text: halves(text) or [text] for text in spellings if text not in values}
    found = {part: readings(part) for each in parts.values() for part in each}
    # Each cell that only one mark can read shows that mark.
    shown = {min(each): part for part, each in reversed(found.items()) if len(each) == 1}
    doubtful = [part for part in found if is_doubtful(part)]

    # Other cells may show that a count is whole, but never that it is a fraction.
    mark = decimal or (min(shown) if len(shown) == 1 else "." if has_commas and not shown else None)
    for part in () if decimal else doubtful:
        if mark is None or mark in part:
            holder = next(text for text, each in parts.items() if part in each)
            raise ValueError(_ambiguity(cells, holder, part, shown.get("." if "." in part else ",")))

    # The signs that this file puts between thousands. Beside 1,200, a count of 12,00 is a slip.
    grouping = {_OTHER[mark] for part in doubtful if mark and _OTHER[mark] in part}
    grouping |= {
        _OTHER[m] for part, each in found.items() if len(each) == 1 for m in each if _OTHER[m] in part
    }

    def value(part: str) -> float | None:
        each = found[part]
        if len(each) == 1 and min(each) in grouping and re.fullmatch(r"[1-9]\d*[.,]\d+", part.strip()):
            return None
        return each[mark] if mark in each else next(iter(each.values()))

    for text, each in parts.items():
        if is_missing(text):
            values[text] = np.nan
        elif found[each[0]]:
            known = [number for number in map(value, each) if number is not None]
            if len(known) < len(each):
                values[text] = f"{text} (mistyped?)"
            else:
                values[text] = known[0] if len(each) == 1 else "/".join(map(_spelt, known))
    read = {
        name: [np.nan if isinstance(cell, Merged) else values.get(cell, cell) for cell in column.tolist()]
        for name, column in cells.items()
    }
    return pd.DataFrame({name: _narrow(pd.Series(read[name], cells.index, object)) for name in read})


def _spelt(count: float) -> str:
    text = repr(count).removesuffix(".0")
    return text + "0" * is_doubtful(text)


def _ambiguity(cells: pd.DataFrame, cell: str, count: str, witness: str | None) -> str:
    row, column = np.argwhere(cells.isin([cell]).to_numpy())[0]
    small, large = sorted(readings(count).values())
    because = f", to judge by {witness!r}," if witness else ""
    return (
        f"row {cells.index[row]}, column {cells.columns[column]!r}: the count {count!r} is ambiguous, and "
        f"may be {large:g} or{because} {small:g}. Give the file's decimal mark with --decimal . or "
        "--decimal , or save it without thousands separators"
    )


def _narrow(column: Column) -> Column:
    """Give a column of numbers a numeric dtype: whole counts are then written back as 12, not 12.0."""
    if pd.api.types.infer_dtype(column) not in ("floating", "integer", "mixed-integer-float"):
        return column
    numbers = pd.to_numeric(column).astype(float)
    known = numbers.dropna()
    whole = (known.abs() < 2**53).all() and (known == known.round()).all()
    return numbers.astype("Int64") if whole else numbers
