"""Opening whatever holds the data, and choosing its sheet."""

import logging
import os
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

from ..data.frames import as_frame, listing
from .datasets import Dataset, dataset
from .excel import SIGNATURES, OversizeError, Workbook
from .sheets import Sheet, text_sheet

# Files that people take for data, by their first bytes.
_FOREIGN = {
    b"\x1f\x8b": "compressed, as .gz and R's .rds and .RData are: unpack it, or write it from R as CSV",
    b"%PDF": "a PDF: copy its table into a spreadsheet",
    b"ARROW1": "in Arrow's Feather format: save it as Parquet",
    b"**COMPRESSED**": "from SAS's PROC CPORT: export it with the XPORT engine",
    b"<?xml": "XML, such as a RevMan review: export its data as CSV",
    b"<html": "a web page: open it in a spreadsheet, and save it as xlsx or CSV",
    b"[{": "JSON: save it as CSV",
    b"[\n{": "JSON: save it as CSV",
}

log = logging.getLogger(__name__)

# A sheet is rated as one of these: it has no data, has some, or has those that are wanted.
_EMPTY, _FILLED, _FITS = range(3)
Fits = Callable[[Sheet], bool]


def load(source: object, sheet: str | None, encoding: str | None, fits: Fits) -> Dataset | Sheet:
    """Return a frame's or a file's data. Of a workbook's sheets, one that `fits` is preferred."""
    found: Dataset | Sheet | None
    if isinstance(source, str | os.PathLike):
        data = _contents(source)
        if data.startswith(SIGNATURES):
            return _chosen(Workbook(data), sheet, fits)
        found = dataset(data, Path(source), encoding) or text_sheet(data, encoding)
    else:
        found = Dataset(as_frame(source).copy())
    if sheet is not None:
        raise ValueError("the file is not a workbook, so it has no sheets: leave out --sheet")
    return found


def _contents(path: str | os.PathLike[str]) -> bytes:
    if path == "-" and sys.stdin is None:
        raise ValueError("standard input is closed: give the path of a file")
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise ValueError(
            f"cannot read {path} ({error.strerror}): give the path of a readable file"
        ) from error
    for start, what in _FOREIGN.items():
        if data.startswith(start):
            raise ValueError(f"the file is {what}")
    return data


def _chosen(book: Workbook, wanted: str | None, fits: Fits) -> Sheet:
    """A hidden sheet is read only by name, and one that is too large to load must not be the only hope."""
    if wanted is not None and wanted not in book.names:
        raise ValueError(f"there is no sheet {wanted!r}: give --sheet one of {listing(book.names, 60)}")
    best, top, chosen, oversize = list[str](), _EMPTY, Sheet([]), []
    for name in book.visible if wanted is None else [wanted]:
        try:
            sheet = book.sheet(name)
        except OversizeError as error:
            oversize.append(error)
            continue
        score = _FITS if fits(sheet) else _FILLED if any(map(any, sheet.top)) else _EMPTY
        if score > top:
            best, top, chosen = [name], score, sheet
        elif score == top > _EMPTY:
            best.append(name)
    if oversize and top < _FITS:
        raise oversize[0]
    if len(best) > 1:
        raise ValueError(f"the sheets {listing(best, 60)} all hold data: choose one with --sheet")
    if not best and wanted is None and (hidden := [name for name in book.names if name not in book.visible]):
        raise ValueError(
            f"the visible sheets are empty: to read a hidden one, give --sheet {listing(hidden)}"
        )
    for skipped in oversize:
        warnings.warn(f"a sheet was passed over, because {skipped}", stacklevel=1)
    for name in best:
        if len(book.names) > 1:
            log.info("The sheet %r was read.", name)
        book.warn_of_hidden_rows(name)
    return chosen
