"""From the bytes of a file to its cells, in whichever format they are."""

import csv
import io
import re
import sys
import warnings
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import chardet
import clevercsv
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_CODE_PAGES = [*(f"cp{number}" for number in range(1250, 1259)), "cp874", "cp932", "cp949", "gb18030", "big5"]
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Sheet:
    """The rows of a text file or a worksheet, with titles and blank rows still in place."""

    rows: list[list[Any]]
    delimiter: str | None = None


def load(path: str | Path, encoding: str | None) -> pd.DataFrame | dict[str, Sheet]:
    """Return a Parquet file's frame, or any other file's sheets by name. The suffix plays no part."""
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise ValueError(
            f"cannot read {path} ({error.strerror}): give the path of a readable file"
        ) from error
    if data.startswith(b"PAR1\x15"):
        return _parquet(data)
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _workbook(data)
    return {"": _delimited(_decode(data, encoding))}


def require_pyarrow() -> None:
    """Raise ValueError if the Parquet extra is not installed."""
    if find_spec("pyarrow") is None:
        raise ValueError("Parquet files need pyarrow: install it with pip install 'oddsbox[parquet]'")


def _parquet(data: bytes) -> pd.DataFrame:
    require_pyarrow()
    try:
        frame = pd.read_parquet(io.BytesIO(data))
    except (OSError, ValueError) as error:
        raise ValueError(f"the Parquet file is damaged ({error}): export it again") from error
    frame = with_index(frame)
    return frame.set_axis(range(1, len(frame) + 1))


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a frame with its index among the columns, unless that merely numbers the rows."""
    if frame.index.name is None and frame.index.dtype.kind in "iu":
        return frame
    return frame.reset_index(allow_duplicates=True)


def _workbook(data: bytes) -> dict[str, Sheet]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            name: Sheet(
                book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            )
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise ValueError(f"the file is not a readable workbook ({error}): save it as xlsx or CSV") from error


def _decode(data: bytes, encoding: str | None) -> str:
    cure = "save it as UTF-8 CSV, xlsx or Parquet, or name its encoding with --encoding"
    encoding = encoding or _encoding_of(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"the file cannot be read as {encoding} ({error}): {cure}") from error


def _encoding_of(data: bytes) -> str:
    # All of it, because the only accented name may be in the last row.
    found = chardet.detect(data, include_encodings=_UNICODE + _CODE_PAGES, max_bytes=len(data) + 1)
    guess = found["encoding"] or "utf-8"  # a control character makes a short file look binary
    if guess.lower().startswith("utf") or data.isascii():
        return guess
    # A few names cannot prove a code page. Only the commonest is taken unasked, if the guess agrees.
    readings = (re.split(r"[\r\n,;\t|]", data.decode(each, "replace")) for each in (guess, "cp1252"))
    for guessed, western in zip(*readings, strict=False):
        if guessed != western:
            raise ValueError(
                f"the file is not Unicode, and its code page is in doubt. Give --encoding {guess} if it says "
                f"{guessed[:40]!r}, or --encoding Windows-1252 if it says {western[:40]!r}, "
                "or save it as UTF-8"
            )
    warnings.warn(
        "the file is not Unicode, and was read as Windows-1252: if its letters come out wrong, "
        "name its code page, as in --encoding cp1250",
        stacklevel=1,
    )
    return "cp1252"


def _delimited(text: str) -> Sheet:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(
            f"line {line} holds a NUL byte, so the file is not plain text: save it as CSV or xlsx"
        )
    dialect = clevercsv.Sniffer().sniff(text[:20_000], delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","  # a single column has none
    # Strict, or an unclosed quote would silently swallow the rows after it.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise ValueError(
            f"row {len(rows) + 1} is not valid CSV ({error}): "
            "close its quotes, and double any quote inside them"
        ) from error
    return Sheet(rows, delimiter)
