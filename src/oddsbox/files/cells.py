"""What a cell means: a count as people type it, or a label."""

import re
from collections.abc import Callable
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from ..data.records import MISSING_WORDS


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}\s'’]\d{{2,3}})*[{thousands}\s'’]\d{{3}}"  # also 1,23,456
    return re.compile(rf"[+-]?(?=[{decimal}]?\d)(?:{grouped}|\d*)(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?")


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def parse_counts(cells: pd.DataFrame, decimal: str | None, has_commas: bool) -> pd.DataFrame:
    """Turn typed counts into numbers. A cell that is no number stays as it is, for its row to be refused.

    Parameters
    ----------
    cells : DataFrame
        The count columns, indexed by row number.
    decimal : {".", ",", None}
        The decimal mark, if the user gave it. It matters only for counts such as ``1.200``.
    has_commas : bool
        Whether commas part the file's cells.
    """
    if decimal not in (None, *_PATTERNS):
        raise ValueError(f"the decimal mark cannot be {decimal!r}: give '.' or ','")
    spellings = {cell for name in cells for cell in cells[name].tolist() if isinstance(cell, str)}
    readings = {text: _readings(text) for text in spellings if not text.isdecimal()}
    shown = {mark for found in readings.values() if len(found) == 1 for mark in found}
    doubtful = [text for text, found in readings.items() if len(set(found.values())) > 1]
    mark = decimal or (min(shown) if len(shown) == 1 else None)
    if doubtful and mark is None:
        # Between commas, "1,200" is 1200 both by custom and as a whole count. For 1.200 the two disagree.
        if has_commas and not shown:
            mark, doubtful = ".", [text for text in doubtful if "." in text]
        if doubtful:
            raise ValueError(_ambiguity(cells, doubtful))

    values: dict[object, object] = {text: float(text) for text in spellings if text.isdecimal()}
    for text, found in readings.items():
        if found:
            values[text] = found[mark] if mark in found else next(iter(found.values()))
        elif text.strip().casefold() in MISSING_WORDS:
            values[text] = np.nan
    return pd.DataFrame({name: _narrow(_each(cells[name], lambda c: values.get(c, c))) for name in cells})


def as_labels(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Return a column as text, so that a workbook and a CSV of it read alike."""
    return _each(column, as_label)


def as_label(cell: Any) -> str:
    """Return a cell as the text that a spreadsheet would show, without the spaces around it."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    return str(cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell)


def _ambiguity(cells: pd.DataFrame, doubtful: list[str]) -> str:
    rows, columns = np.nonzero(cells.isin(doubtful).to_numpy())
    text = str(cells.iloc[rows[0], columns[0]])
    small, large = sorted(_readings(text).values())
    return (
        f"row {cells.index[rows[0]]}, column {cells.columns[columns[0]]!r}: the count {text!r} is "
        f"ambiguous, and may be {large:g} or {small:g}. Give the file's decimal mark with --decimal . "
        "or --decimal , or save it without thousands separators"
    )


def _readings(text: str) -> dict[str, float]:
    """Return the value of a text under each decimal mark that makes it a number."""
    text = text.strip().replace("−", "-")
    return {
        mark: float(re.sub(rf"[^\deE{mark}+-]", "", text).replace(",", "."))
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(text)
    }


def _each(column: "pd.Series[Any]", convert: Callable[[Any], object]) -> "pd.Series[Any]":
    # Series.map would infer a dtype, and differently in different versions of pandas.
    return pd.Series(list(map(convert, column.tolist())), index=column.index, dtype=object)


def _narrow(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Give a column of numbers a numeric dtype: whole counts are then written back as 12, not 12.0."""
    if pd.api.types.infer_dtype(column) not in ("floating", "integer", "mixed-integer-float"):
        return column
    numbers = column.astype(float)
    known = numbers.dropna()
    whole = (known.abs() < 2**53).all() and (known == known.round()).all()
    return numbers.astype("Int64") if whole else numbers
