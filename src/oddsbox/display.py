"""An analysis as plain text for a terminal, and as HTML for a notebook."""

import html
import textwrap

from . import prose
from .analysis import Analysis
from .rounding import rounded

WIDTH = 100
HEADINGS = ("quantity", "lower", "upper", "method")


def shown_rows(
    result: Analysis, level: float = 0.95, threshold: float | None = None
) -> list[tuple[str, ...]]:
    """The summary under HEADINGS, with the bounds rounded outwards."""
    names = prose.quantity_names(result.measure, level, threshold)
    rows = {
        names[quantity]: (rounded(bounds.lower, -1), rounded(bounds.upper, 1), bounds.method)
        for quantity, bounds in result.quantities(level, threshold).items()
    }
    return [(name, *cells) for name, cells in rows.items()]


def as_text(result: Analysis, level: float = 0.95, threshold: float | None = None) -> str:
    setting = [_wrapped(text, f"{name + ':':<9}") for name, text in prose.setting(result).items()]
    rows = [HEADINGS, *shown_rows(result, level, threshold)]
    widths = [max(len(row[column]) for row in rows) for column in range(3)]
    table = [
        f"{name:<{widths[0]}}  {low:>{widths[1]}}  {high:>{widths[2]}}  {how}"
        for name, low, high, how in rows
    ]
    verdict = _wrapped(prose.conclusion(result, threshold, level), "Verdict: ")
    notes = [_wrapped(note, "Note: ") for note in prose.notes(result)]
    return "\n\n".join(["\n".join(setting), verdict, "\n".join(table), *notes])


def as_html(result: Analysis) -> str:
    def row(tag: str, cells: tuple[str, ...]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    setting = "<br>".join(
        f"<b>{name}:</b> {html.escape(text)}" for name, text in prose.setting(result).items()
    )
    body = "".join(row("td", cells) for cells in shown_rows(result))
    notes = "".join(f"<p>{html.escape(note)}</p>" for note in prose.notes(result))
    # The classes stop a notebook from reading two dollar signs in a label as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{html.escape(prose.conclusion(result))}</b></p>'
        f"<p>{setting}</p><table><thead>{row('th', HEADINGS)}</thead>"
        f"<tbody>{body}</tbody></table>{notes}</div>"
    )


def printable(text: str) -> str:
    """Text with control characters spelt out, so that a label cannot steer a terminal."""
    return "".join(each if each.isprintable() or each == "\xa0" else ascii(each)[1:-1] for each in text)


def _wrapped(text: str, label: str) -> str:
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )
