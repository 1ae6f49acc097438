"""Reading workbooks with calamine, after a look at what it does not tell: their size, and their formulas."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, reduce
from posixpath import join
from typing import Any
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ..data.cells import as_label
from ..data.typed import is_count
from .sheets import MOST_CELLS, Merged, Sheet

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
UNCALCULATED = "(a formula that was never calculated)"

MOST_UNPACKED_BYTES = 1_000_000_000
# calamine stores every cell up to the last that is filled, so a larger sheet must be reasonably full.
MOST_SPARSE_CELLS, _LEAST_FULL = 2_000_000, 0.05

_CELL = rb'<(?:\w+:)?c (?:[^<>]*? )?r="([A-Z]{1,3})(\d{1,7})"[^<>]*+(?<!/)>\s*+'
_FILLED = re.compile(_CELL + rb"<(?!/)")
_FORMULA = re.compile(
    _CELL + rb"<(?:\w+:)?f\b[^<>]*+>(?:[^<]*+</[\w:]+>)?\s*+(?:<(?:\w+:)?v\b[^<>]*+>([^<]*+))?"
)
_OPEN_TAG = re.compile(rb"<table:(?:covered-)?table-(row|cell)(?=[ />])([^<>]*)")
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row [^<>]*?hidden="(?:1|true)"')


class OversizeError(ValueError):
    """A sheet is too large to load."""


class Workbook:
    """A workbook whose sheets are loaded one at a time."""

    def __init__(self, data: bytes) -> None:
        with _readable():
            self._parts = _Parts.of(data)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self._hidden_rows: dict[str, int] = {}
        self.names = [each.name for each in sheets]
        self.visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]

    def sheet(self, name: str) -> Sheet:
        """Return a sheet, with each merged cell repeated down the rows that it covers."""
        with _readable():
            xml = self._parts.xml(name)
            _check_size(f"the sheet {name!r}", _xlsx_cells(xml))
            # The OpenDocument reader knows nothing of merged cells.
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._parts.is_open_document)
            merged = [] if self._parts.is_open_document else sheet.merged_cell_ranges
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        self._hidden_rows[name] = len(_HIDDEN_ROW.findall(xml))
        for row in rows:
            if CellError in map(type, row):
                row[:] = (cell.value if isinstance(cell, CellError) else cell for cell in row)
        for formula in _FORMULA.finditer(xml) if re.search(rb"[<:]f[ >]", xml) else ():
            # A program that cannot calculate stores nothing, or 0 and a request to calculate on opening.
            is_empty = not formula[3] and b't="str"' not in formula[0]
            if is_empty or (self._parts.is_uncalculated and formula[3] in (None, b"", b"0")):
                _put(rows, int(formula[2]) - 1, _column(formula[1]) - 1, UNCALCULATED)
        for (top, left), (bottom, _) in merged:
            if top < len(rows) and left < len(rows[top]):
                cell = Merged(label) if is_count(label := as_label(rows[top][left])) else rows[top][left]
                for place in range(top + 1, min(bottom + 1, len(rows))):
                    _put(rows, place, left, cell)
        return Sheet(rows)

    def warn_of_hidden_rows(self, name: str) -> None:
        if hidden := self._hidden_rows[name]:
            warnings.warn(
                f"the sheet {name!r} hides {hidden:,} of its rows, which were read like the others: delete "
                "them if they are not data",
                stacklevel=1,
            )


@dataclass(frozen=True)
class _Parts:
    """The inside of an xlsx file. Other kinds of workbook have no `paths`."""

    archive: zipfile.ZipFile | None
    paths: dict[str, str]
    is_uncalculated: bool = False
    is_open_document: bool = False

    @classmethod
    def of(cls, data: bytes) -> "_Parts":
        if not data.startswith(SIGNATURES[0]):
            return cls(None, {})
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(each.file_size for each in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise ValueError(
                f"the workbook unpacks to more than {MOST_UNPACKED_BYTES:,} bytes: save the data as CSV"
            )
        if "content.xml" in archive.namelist():  # calamine loads all its sheets on opening it
            for table in archive.read("content.xml").split(b"</table:table>"):
                _check_size("a sheet", _open_document_cells(table))
            return cls(None, {}, is_open_document=True)
        if "xl/workbook.xml" not in archive.namelist():
            return cls(None, {})
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {each.get("Id"): join("/xl", each.get("Target", ""))[1:] for each in links}
        paths = {
            sheet.get("name", ""): targets[link]
            for sheet in book.iterfind(".//{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and link in targets
        }
        asks = (each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
        return cls(archive, paths, any(asks))

    def xml(self, name: str) -> bytes:
        return self.archive.read(self.paths[name]) if self.archive and name in self.paths else b""


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        KeyError,
        RuntimeError,  # zipfile's word for a password, or an unknown compression
    ) as error:
        raise ValueError(f"the file is not a readable workbook ({error}): save it as xlsx or CSV") from error


def _xlsx_cells(xml: bytes) -> Iterator[tuple[int, int]]:
    return ((int(cell[2]), _column(cell[1])) for cell in _FILLED.finditer(xml))


def _open_document_cells(xml: bytes) -> Iterator[tuple[int, int]]:
    row = column = 0
    for tag, attributes in _OPEN_TAG.findall(xml):
        repeats = int(found[1]) if (found := re.search(rb'-repeated="(\d+)"', attributes)) else 1
        if tag == b"row":
            row, column = row + repeats, 0
            continue
        column += repeats
        if b"value-type" in attributes:
            yield row, column


def _check_size(what: str, cells: Iterable[tuple[int, int]]) -> None:
    """Refuse a sheet by the row and column of each cell that is filled."""
    places = np.fromiter(cells, np.dtype((float, 2)))
    height, width = map(int, places.max(axis=0, initial=0))
    if height * width > MOST_CELLS:
        limit = f"the limit is {MOST_CELLS:,}"
    elif height * width > max(MOST_SPARSE_CELLS, len(places) / _LEAST_FULL):
        limit = f"so empty a sheet may span {MOST_SPARSE_CELLS:,}"
    else:
        return
    raise OversizeError(
        f"{what} reaches row {height:,} and column {width:,}, which is {height * width:,} cells, and "
        f"{limit}: delete any stray cell far from the data, or save the data as CSV"
    )


@cache
def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _put(rows: list[list[Any]], row: int, column: int, cell: object) -> None:
    rows.extend([] for _ in range(row + 1 - len(rows)))
    rows[row].extend([""] * (column + 1 - len(rows[row])))
    rows[row][column] = cell
