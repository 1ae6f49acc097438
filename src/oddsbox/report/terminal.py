"""Blocks as plain text. Nothing here reads markup."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import accumulate

from rich.cells import cell_len

from ..text import printable
from .blocks import Block, Facts, Grid, Text

_WIDTH = 100
_LABELS = {"verdict": "Verdict: ", "note": "Note: "}


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(part for block in blocks for part in _parts(block))


def plain(text: str) -> str:
    """Numbers with the signs of a keyboard, so that they can be pasted into a program."""
    return re.sub(r"−(?=[\d∞])", "-", text).replace("∞", "inf")


def _parts(block: Block) -> Iterator[str]:
    if isinstance(block, Text):
        yield _paragraph(block.label or _LABELS.get(block.kind, ""), block.text)
    elif isinstance(block, Facts):
        width = min(max(map(len, block.items)) + 2, 28)
        yield "\n".join(_paragraph(f"{name + ': ':<{width}}", text) for name, text in block.items.items())
    elif isinstance(block, Grid):
        yield from map(_in_columns, _panels(block))
        if block.footnote:
            yield _paragraph("", block.footnote)


def _panels(grid: Grid) -> Iterator[Grid]:
    """A table of figures that is too wide is continued below, with its names again."""
    if any(len(row) < len(grid.headings) for row in grid.rows) or _has_labels(grid):
        yield grid
        return
    names, *columns = zip(grid.headings, *grid.rows, strict=True)
    while columns:
        widths = accumulate(2 + max(map(len, column)) for column in (names, *columns))
        count = max(1, sum(width <= _WIDTH + 2 for width in widths) - 1)
        headings, *rows = zip(names, *columns[:count], strict=True)
        yield Grid("", headings, rows, range(1, count + 1) if grid.numbers else ())
        columns = columns[count:]


def _has_labels(grid: Grid) -> bool:
    return 0 < len(grid.numbers) < len(grid.headings) - 1


def _in_columns(grid: Grid) -> str:
    rows = [[plain(printable(cell)) for cell in row] for row in (grid.headings, *grid.rows)]
    # A short row's last cell has no column of its own.
    aligned = [row if len(row) == len(grid.headings) else row[:-1] for row in rows]
    widths = [
        max(cell_len(row[place]) for row in aligned if place < len(row)) for place in range(len(rows[0]))
    ]

    def padded(place: int, cell: str) -> str:
        space = " " * (widths[place] - cell_len(cell))
        return space + cell if place in grid.numbers else cell + space

    lines = ("  ".join(padded(*each) for each in enumerate(cells)) for cells in aligned)
    return "\n".join(
        line.rstrip() if len(row) == len(widths) else _paragraph(f"{line}  ", row[-1])
        for line, row in zip(lines, rows, strict=True)
    )


def _paragraph(label: str, text: str) -> str:
    """Wrapped text that hangs from its label."""
    return textwrap.fill(
        plain(printable(text)),
        _WIDTH,
        initial_indent=printable(label),
        subsequent_indent=" " * min(cell_len(label), 40),
        break_long_words=False,
        break_on_hyphens=False,
    ).replace("\xa0", " ")
