"""Writing a frame as CSV, JSON, xlsx or Parquet, with users' labels kept as text."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.frames import distinct, with_index
from .atomic import atomic_path
from .datasets import require_pyarrow
from .workbook import Value, workbook

FORMATS = ("csv", "json", "xlsx", "parquet")

# What a spreadsheet would evaluate. A signed number is not a formula.
_FORMULA = re.compile(r"(?![+-](?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?\Z)(?:\s*[=+@-]|\t)")


def write_frame(frame: pd.DataFrame, path: str | Path, format: str | None = None) -> None:
    """Write a frame to a file, atomically.

    Parameters
    ----------
    frame : DataFrame
        Its index is written too, unless it is unnamed and merely numbers the rows.
    path : str or Path
        The file. Missing folders are made.
    format : {"csv", "json", "xlsx", "parquet"}, optional
        By default, the one that the file's suffix names.
    """
    data = frame_to_bytes(frame, format_of(path, format))
    with atomic_path(path) as scratch:
        scratch.write_bytes(data)


def frame_to_bytes(frame: pd.DataFrame, format: str) -> bytes:
    """Return the contents of the file that `write_frame` would write."""
    if format == "xlsx":
        return frames_to_workbook({"oddsbox": frame})
    return _parquet(_flat(frame)) if format == "parquet" else frame_to_text(frame, format).encode()


def frames_to_workbook(frames: Mapping[str, pd.DataFrame], rounded: Collection[str] = ()) -> bytes:
    """Return a workbook with a sheet for each frame. The columns in `rounded` show only a few digits."""
    sheets = {title: _flat(frame).items() for title, frame in frames.items()}
    return workbook({title: {str(k): _values(v) for k, v in each} for title, each in sheets.items()}, rounded)


def frame_to_text(frame: pd.DataFrame, format: str) -> str:
    """Return a frame as CSV or as strict JSON, with every digit of its floats.

    Parameters
    ----------
    frame : DataFrame
        As in `write_frame`.
    format : {"csv", "json"}
        JSON is a list with one object a row; infinities are ``"inf"`` and ``"-inf"``, and missing values
        are null. In CSV, a label that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    if format not in ("csv", "json"):
        raise ValueError(f"{format!r} is not a text format: choose csv or json, or write to a file")
    return (_csv if format == "csv" else _json)(_flat(frame))


def format_of(path: str | Path, format: str | None = None) -> str:
    """Return the format that `write_frame` would use, or raise ValueError if it could not write it."""
    format = format or Path(path).suffix.removeprefix(".").lower()
    if format not in FORMATS:
        raise ValueError(f"cannot write {path} in the format {format!r}: choose one of {', '.join(FORMATS)}")
    if format == "parquet":
        require_pyarrow()
    return format


def names_a_table(path: Path) -> bool:
    """Whether a place to write is one file in one of the formats, and not a folder."""
    return path.suffix[1:].lower() in FORMATS and not path.is_dir()


def _csv(frame: pd.DataFrame) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_inert, frame.columns))
    writer.writerows(zip(*(_values(frame[name], _inert) for name in frame), strict=True))
    return text.getvalue()


def _json(frame: pd.DataFrame) -> str:
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    names = frame.columns.tolist()
    rows = zip(*(_values(frame[name]) for name in names), strict=True)
    return "[" + ",".join("\n" + encode(dict(zip(names, row, strict=True))) for row in rows) + "\n]\n"


def _parquet(frame: pd.DataFrame) -> bytes:
    # A Parquet column has one type, so one that mixes numbers and text becomes text.
    for name in frame:
        if pd.api.types.infer_dtype(frame[name]) in ("mixed", "mixed-integer"):
            frame[name] = pd.array(_values(frame[name]), dtype="string")
    return frame.to_parquet(index=False)


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    frame = with_index(frame)
    return frame.set_axis(distinct(list(map(str, frame.columns))), axis="columns")


def _values(column: "pd.Series[Any]", label: Callable[[str], str] = str) -> list[Value]:
    """Return a column as values that every format can hold, with `label` applied to its text."""
    if column.dtype.kind == "f":
        numbers = column.to_numpy(dtype=float, na_value=np.nan) + 0.0  # -0.0 equals 0.0, so is written alike
        values: list[Value] = numbers.tolist()
        for place in np.flatnonzero(~np.isfinite(numbers)):
            values[place] = _value(numbers[place], label)
        return values
    return [_value(cell, label) for cell in column.tolist()]


def _value(cell: Any, label: Callable[[str], str]) -> Value:
    if isinstance(cell, str):
        return label(str(cell))
    if isinstance(cell, np.number | np.bool_):
        cell = cell.item()
    if isinstance(cell, int):
        return cell
    if isinstance(cell, float):
        return cell + 0.0 if math.isfinite(cell) else None if math.isnan(cell) else str(cell)
    return None if cell is None or cell is pd.NA or cell is pd.NaT else label(str(cell))


def _inert(label: str) -> str:
    # Older Pythons leave a lone carriage return unquoted, and a spreadsheet would start a row there.
    label = label.replace("\r\n", "\n").replace("\r", "\n")
    return "'" + label if _FORMULA.match(label) else label
