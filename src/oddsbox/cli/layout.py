"""Plain text in columns and paragraphs. Nothing here reads markup."""

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from ..display import WIDTH, printable


def in_columns(rows: Sequence[Sequence[str]], alignment: str) -> str:
    """Rows of cells, with each column set to the left ("<") or to the right (">")."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "<" else space + cell

    return "\n".join("  ".join(map(padded, row, widths, alignment)).rstrip() for row in cells)


def paragraph(label: str, text: str) -> str:
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )
