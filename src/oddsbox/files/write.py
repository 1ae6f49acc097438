"""Writing a frame as CSV, JSON, xlsx or Parquet, with users' labels kept as text."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from ..data.frames import distinct, listing, with_index
from .atomic import atomic_path
from .datasets import require_pyarrow

FORMATS = ("csv", "json", "xlsx", "parquet")

# What a spreadsheet would evaluate. A signed number is not a formula.
_FORMULA = re.compile(r"(?![+-](?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?\Z)(?:\s*[=+@-]|\t)")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767

Value = str | float | None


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
    binary = {"xlsx": _xlsx, "parquet": _parquet}
    return binary[format](_flat(frame)) if format in binary else frame_to_text(frame, format).encode()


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


def check_fits_sheet(frame: pd.DataFrame) -> None:
    """Raise ValueError if a worksheet could not hold all of a frame. Its writer would cut it short."""
    if len(frame) > _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise ValueError(
            f"a worksheet holds at most {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns: "
            "write CSV or Parquet"
        )
    for name, column in frame.items():
        texts = [name, *(column.tolist() if column.dtype.kind == "O" else [])]
        if (longest := max(map(len, map(str, texts)))) > _CELL_CHARACTERS:
            raise ValueError(
                f"column {listing([name])} has a label of {longest:,} characters, but a worksheet's cell "
                f"holds at most {_CELL_CHARACTERS:,}: shorten it, or write CSV or Parquet"
            )


@contextmanager
def new_workbook(data: io.BytesIO) -> Iterator[Any]:
    """Yield a workbook that keeps its rows in temporary files, and ends up in `data`."""
    import xlsxwriter

    try:
        with TemporaryDirectory() as scratch:
            book = xlsxwriter.Workbook(data, {"constant_memory": True, "tmpdir": scratch})
            yield book
            book.close()
    except (xlsxwriter.exceptions.XlsxFileError, OSError) as error:
        raise ValueError(
            f"cannot write the workbook ({error}): make room in the temporary folder, which TMPDIR names, "
            "or write CSV"
        ) from None


def _xlsx(frame: pd.DataFrame) -> bytes:
    check_fits_sheet(frame)
    with new_workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet("oddsbox")
        sheet.freeze_panes(1, 0)
        # Typed calls, because write() would turn some strings into formulas or links.
        writers = {str: sheet.write_string, bool: sheet.write_boolean}
        for row, cells in enumerate(zip(*([name, *_values(frame[name])] for name in frame), strict=True)):
            for column, cell in enumerate(cells):
                if cell is not None and cell != "":
                    writers.get(type(cell), sheet.write_number)(row, column, cell)
    return data.getvalue()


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
