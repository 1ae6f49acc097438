"""Columns of text on both sides of a plot, under a row of heads. Distances are in points."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform

from . import style

Column = tuple[str, Sequence[str]]  # a head and its cells
_SIZE, _GAP = 8.0, 10.0


def write(
    ax: Axes,
    labels: tuple[str, Mapping[float, str]],
    left: Sequence[Column],
    right: Sequence[Column],
    lines: Sequence[tuple[float, Any]],
) -> tuple[float, float]:
    """Write the labels, by height, and the columns, whose cells have the heights and colours of `lines`.

    Returns where the labels start, from the left of the axes, and where the heads end, from their top.
    """
    head, names = labels
    start, end = -_GAP, 0.0
    for column in reversed(left):
        _column(ax, 0, start, column, lines)
        start -= _width([column[0], *column[1]]) + _GAP
    for column in right:
        end += _width([column[0], *column[1]]) + _GAP
        _column(ax, 1, end, column, lines)
    start -= _width([head, *names.values()])
    ax.text(start, 4, head, transform=_from_corner(ax, 0), fontsize=_SIZE, va="bottom")
    ax.set_yticks(list(names), list(names.values()), fontsize=_SIZE, ha="left")
    ax.tick_params(axis="y", length=0, pad=-start)

    ax.spines["left"].set_visible(False)
    ax.spines["top"].set(visible=True, linewidth=0.8, color=style.INK)
    for side, reach in enumerate((start, end)):
        corner = _from_corner(ax, side)
        ax.add_artist(Line2D([0, reach], [0, 0], lw=0.8, color=style.INK, transform=corner, clip_on=False))
    return start, 4 + 1.2 * _SIZE * max(each.count("\n") + 1 for each, _ in (*left, *right))


def _column(ax: Axes, side: int, edge: float, column: Column, lines: Sequence[tuple[float, Any]]) -> None:
    """Set a column right, against an edge that is measured from the left (0) or right (1) of the axes."""
    ax.text(edge, 4, column[0], transform=_from_corner(ax, side), fontsize=_SIZE, ha="right", va="bottom")
    shifted = ax.get_yaxis_transform() + ScaledTranslation(edge / 72, 0, ax.figure.dpi_scale_trans)
    for cell, (y, ink) in zip(column[1], lines, strict=True):
        if cell:
            ax.text(
                side, y, cell, transform=shifted, fontsize=_SIZE, ha="right", va="center_baseline", color=ink
            )


def _from_corner(ax: Axes, side: int) -> Transform:
    corner = ScaledTranslation(side, 1, ax.transAxes)  # type: ignore[arg-type]
    return Affine2D().scale(1 / 72) + ax.figure.dpi_scale_trans + corner


def _width(texts: Sequence[str]) -> float:
    font, lines = FontProperties(size=_SIZE), {line for text in texts for line in text.split("\n")}
    longest = sorted(lines, key=lambda line: (len(line.encode()), line))[-12:]
    return max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in longest)
