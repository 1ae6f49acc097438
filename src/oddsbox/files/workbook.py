"""Worksheets that are ready to read: a frozen header, filters, widths and number formats."""

import io
from bisect import bisect
from collections.abc import Collection, Mapping
from datetime import datetime
from tempfile import TemporaryDirectory
from typing import Any

from ..data.frames import listing

Value = str | float | None
Sheet = Mapping[str, list[Value]]  # its columns, by their heads

_ROWS, _COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767
_WIDEST, _PROSE, _SAMPLED = 50, 100, 2000
_HEAD: dict[str, object] = {"bold": True, "bg_color": "#d3e3f1", "bottom": 1}
# Three or four digits at any size. The cell keeps them all.
_SIZES, _PATTERNS = (
    (1e-300, 1e-3, 0.1, 10, 1e3, 1e9),
    ("0", "0.00E+00", "0.0000", "0.000", "0.0", "#,##0", "0.00E+00"),
)


def workbook(sheets: Mapping[str, Sheet], rounded: Collection[str] = ()) -> bytes:
    """The same bytes on every run. Columns in `rounded` show a few digits, and all others show every one."""
    import xlsxwriter

    for sheet in sheets.values():
        _check_fits(sheet)
    data = io.BytesIO()
    try:
        with TemporaryDirectory() as scratch:
            book = xlsxwriter.Workbook(data, {"constant_memory": True, "tmpdir": scratch})
            book.set_properties({"created": datetime(1980, 1, 1)})
            for name, sheet in sheets.items():
                _fill(book, book.add_worksheet(name), sheet, rounded)
            book.close()
    except (xlsxwriter.exceptions.XlsxFileError, OSError) as error:
        raise ValueError(
            f"cannot write the workbook ({error}): make room in the temporary folder, which TMPDIR names, "
            "or write CSV"
        ) from None
    return data.getvalue()


def _fill(book: Any, page: Any, sheet: Sheet, rounded: Collection[str]) -> None:
    text = book.add_format({"align": "left", "indent": 1, "valign": "top"})
    prose = book.add_format({"align": "left", "indent": 1, "valign": "top", "text_wrap": True})
    right = book.add_format({"align": "right"})
    patterns = [book.add_format({"num_format": each}) for each in _PATTERNS]
    is_rounded, samples = [name in rounded for name in sheet], [cells[:_SAMPLED] for cells in sheet.values()]
    longest = [max((len(str(x)) for x in cells if x is not None), default=0) for cells in samples]
    # A sheet of two columns with long text is for reading down, and any other for filtering.
    is_prose = len(sheet) == 2 and longest[1] > _PROSE
    for column, name in enumerate(sheet):
        width = 9 if is_rounded[column] else min(longest[column], _PROSE if is_prose else _WIDEST)
        page.set_column(column, column, max(width, len(name) + 3) + 3)
        has_numbers = any(isinstance(cell, int | float) for cell in samples[column])
        side = (
            {"align": "right", "indent": 2} if has_numbers else {"align": "left", "indent": 1}
        )  # clear of the filter's arrow
        page.write_string(0, column, name, book.add_format(_HEAD | side))
    page.freeze_panes(1, 0)
    page.repeat_rows(0)
    page.set_landscape()
    page.fit_to_pages(1, 0)
    if sheet and not is_prose:
        page.autofilter(0, 0, max(map(len, sheet.values())), len(sheet) - 1)
    # Typed calls, because write() would turn some strings into formulas or links.
    for row, cells in enumerate(zip(*sheet.values(), strict=True), 1):
        if is_prose:
            lines = sum(1 + len(line) // (_PROSE - 5) for line in str(cells[1]).split("\n"))
            page.set_row(row, min(15 * lines + 2, 409))
        for column, cell in enumerate(cells):
            if isinstance(cell, bool):
                page.write_boolean(row, column, cell)
            elif isinstance(cell, int | float):
                pattern = patterns[bisect(_SIZES, abs(cell))] if is_rounded[column] else None
                page.write_number(row, column, cell, pattern)
            elif cell:
                page.write_string(
                    row, column, cell, prose if is_prose else right if is_rounded[column] else text
                )


def _check_fits(sheet: Sheet) -> None:
    """Refuse what a worksheet could not hold, since its writer would cut it short."""
    if len(sheet) > _COLUMNS or any(len(cells) > _ROWS for cells in sheet.values()):
        raise ValueError(
            f"a worksheet holds at most {_ROWS:,} rows and {_COLUMNS:,} columns: write CSV or Parquet"
        )
    for name, cells in sheet.items():
        if (longest := max(len(each) for each in (name, *cells) if isinstance(each, str))) > _CELL_CHARACTERS:
            raise ValueError(
                f"column {listing([name])} has a label of {longest:,} characters, but a worksheet's cell "
                f"holds at most {_CELL_CHARACTERS:,}: shorten it, or write CSV or Parquet"
            )
