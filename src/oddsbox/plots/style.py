"""What all figures share: colours, plain text, titles and legends."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..data.table import Table
from ..text import printable

# Blue and orange differ in lightness too, and no meaning rests on colour alone.
BLUE, ORANGE, PALE, GREY, INK = "#0b4f8a", "#d0700a", "#d3e3f1", "#707070", "#1a1a1a"
LOW: dict[str, Any] = {"color": BLUE, "linestyle": "-", "linewidth": 1.7}
HIGH: dict[str, Any] = {"color": ORANGE, "linestyle": (0, (4, 1.5)), "linewidth": 1.7}
SMALL = 8.5
_SIZE, _OURS = (6.0, 4.4), "oddsbox"
_CHARACTER = 0.62 / 72  # a generous mean width, in inches for each point of font size


def axes(ax: Axes | None) -> Axes:
    """The user's axes, or new ones that `pyplot.show` and notebooks will find."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=_SIZE, layout="constrained", gid=_OURS).add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9)
    return ax


def detached() -> Axes:
    """Axes that pyplot does not know of, so that writing a report opens no window and leaves nothing."""
    return Figure(figsize=_SIZE, layout="constrained", gid=_OURS).add_subplot()


def literal(text: str, width: int = 60, lines: int = 3) -> str:
    """Wrapped text that matplotlib shows as typed: two dollar signs would start mathematics."""
    wrapped = textwrap.wrap(printable(text), width, break_on_hyphens=False)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [wrapped[lines - 1][: width - 1] + "…"]
    return "\n".join(wrapped).replace("$", r"\$")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def room(ax: Axes, size: float, share: float = 1.0) -> int:
    """About how many characters of this size fit across a share of the axes."""
    return max(12, int(share * ax.bbox.width / ax.figure.dpi / (size * _CHARACTER)))


def title(ax: Axes, table: Table, share: float = 1.0) -> None:
    """Name the event and the groups, with their counts."""
    groups = " against ".join(table.group_labels())
    width, event = room(ax, 9, share), f"Event: {table.event}"
    parts = [groups] if table.event == "event" else [event, groups]
    ax.set_title("\n".join(literal(part, width, 4) for part in parts), loc="left", fontsize=9.5)


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], columns: int = 1, height: float = 2.8) -> None:
    """Put the legend below the axes, where it hides no data. This comes last.

    A figure that we made then grows to hold its text, and leave the axes about `height` inches.
    """
    labels = [literal(label, room(ax, SMALL, 1.2 / columns)) for _, label in entries]
    if isinstance(ax.figure, Figure) and ax.figure.get_gid() == _OURS:
        lines = ax.get_title("left").count("\n") + sum(label.count("\n") + 1 for label in labels) / columns
        ax.figure.set_figheight(height + 0.85 + 0.17 * lines)
    ax.legend(
        [handle for handle, _ in entries],
        labels,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=4.4 + 1.4 * ax.get_xlabel().count("\n"),
        borderpad=0,
        ncols=columns,
        frameon=False,
        fontsize=SMALL,
        handlelength=2.4,
    )


def key(marker: str, colour: str = INK, **style: Any) -> Line2D:
    """A marker for a legend."""
    return Line2D([], [], marker=marker, color=colour, linestyle="", **style)
