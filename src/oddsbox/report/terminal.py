"""An analysis as plain text for a terminal, and as HTML for a notebook. Nothing here reads markup."""

import html
import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from ..analysis.one_table import TableAnalysis as Analysis
from ..rounding import rounded
from ..text import printable
from . import sentences

_WIDTH = 100
_HEADINGS = ("quantity", "lower", "upper", "method")


def _rows(result: Analysis, level: float = 0.95, threshold: float | None = None) -> list[tuple[str, ...]]:
    """The summary under its headings, with the bounds rounded outwards."""
    names = sentences.quantity_names(result.measure, level, threshold)
    rows = {
        names[quantity]: (rounded(bounds.lower, -1), rounded(bounds.upper, 1), bounds.method)
        for quantity, bounds in result.quantities(level, threshold).items()
    }
    return [(name, *cells) for name, cells in rows.items()]


def as_text(result: Analysis, level: float = 0.95, threshold: float | None = None) -> str:
    setting = [paragraph(f"{name + ':':<9}", text) for name, text in sentences.setting(result).items()]
    verdict = paragraph("Verdict: ", sentences.conclusion(result, threshold, level))
    table = in_columns([_HEADINGS, *_rows(result, level, threshold)], "<>><")
    notes = [paragraph("Note: ", note) for note in sentences.notes(result)]
    return "\n\n".join(["\n".join(setting), verdict, table, *notes])


def as_html(result: Analysis) -> str:
    def row(tag: str, cells: tuple[str, ...]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    setting = "<br>".join(
        f"<b>{name}:</b> {html.escape(text)}" for name, text in sentences.setting(result).items()
    )
    body = "".join(row("td", cells) for cells in _rows(result))
    notes = "".join(f"<p>{html.escape(note)}</p>" for note in sentences.notes(result))
    # The classes stop a notebook from reading two dollar signs in a label as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><b>{html.escape(sentences.conclusion(result))}</b></p>"
        f"<p>{setting}</p><table><thead>{row('th', _HEADINGS)}</thead>"
        f"<tbody>{body}</tbody></table>{notes}</div>"
    )


def in_columns(rows: Sequence[Sequence[str]], alignment: str) -> str:
    """Rows of cells, with each column set to the left ("<") or to the right (">")."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "<" else space + cell

    return "\n".join("  ".join(map(padded, row, widths, alignment)).rstrip() for row in cells)


def paragraph(label: str, text: str) -> str:
    """Wrapped text that hangs from its label."""
    label = printable(label)
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent=label,
        subsequent_indent=" " * cell_len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )
