"""The rows of a text file, before any header is found in them."""

import csv
import io
import logging
import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import chardet

from ..data.cells import as_label

HEADER_WITHIN = 100  # rows
MOST_CELLS = 40_000_000

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_CODE_PAGES = [*(f"cp{number}" for number in range(1250, 1259)), "cp874", "cp932", "cp949", "gb18030", "big5"]
_SAMPLE = 20_000  # characters

log = logging.getLogger(__name__)


class Merged(str):
    """A number repeated down its merged cell. It holds for each row as a label, but only once as a count."""


@dataclass(frozen=True)
class Sheet:
    """The rows of a text file or a worksheet, with titles and blank rows still in place.

    `quoted` says whether a text file's first lines all open with a quote, as R's do.
    """

    rows: list[list[Any]]
    delimiter: str | None = None
    quoted: bool = False

    @cached_property
    def top(self) -> list[list[str]]:
        """The rows in which a header is sought, as text."""
        return [list(map(as_label, row)) for row in self.rows[:HEADER_WITHIN]]


def text_sheet(data: bytes, encoding: str | None) -> Sheet:
    """Return the cells of a file of delimited text."""
    used = encoding or _encoding_of(data)
    try:
        text = data.decode(used).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise ValueError(
            f"the file cannot be read as {used} ({error}): save it as UTF-8 CSV, xlsx or Parquet, or name "
            "its encoding with --encoding"
        ) from error
    if not encoding and not used.lower().startswith(("utf", "ascii")):
        warnings.warn(
            f"the file is not Unicode, and was read as {used}: if its letters come out wrong, name its code "
            "page with --encoding",
            stacklevel=1,
        )
    elif not used.lower().startswith(("utf-8", "ascii")):
        log.info("The file was read as %s.", used)
    return _delimited(text)


def _encoding_of(data: bytes) -> str:
    # All of it, because the only accented name may be in the last row.
    found = chardet.detect(data, include_encodings=_UNICODE + _CODE_PAGES, max_bytes=len(data) + 1)
    return found["encoding"] or "utf-8"


def _delimited(text: str) -> Sheet:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(
            f"line {line} holds a NUL byte, so the file is not plain text: save it as CSV or xlsx"
        )
    import clevercsv  # slow to load, and a run that only writes has no need of it

    # With none of these outside quotes, the cells are parted by spaces, as R's are by default.
    sample = re.sub(r'"[^"\n]*"', '"x"', text[:_SAMPLE])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or " "
    # Strict, or an unclosed quote would silently swallow the rows after it.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error as error:
        cure = "close its quotes, and double any quote inside them"
        if "limit" in str(error):
            cure = f"shorten its longest cell or {cure}"
        raise ValueError(f"row {len(rows) + 1} is not valid CSV ({error}): {cure}") from error
    return Sheet(rows, delimiter, all(line[0] == '"' for line in text[:_SAMPLE].splitlines()[:20] if line))
