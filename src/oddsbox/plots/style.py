"""What all figures share: colours, plain text, titles, legends and sizes."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from ..text import printable

Entries = list[tuple[Artist, str]]  # of a legend

# Blue and orange differ in lightness too, and no meaning rests on colour alone.
BLUE, ORANGE, GREY, INK = "#0b4f8a", "#d0700a", "#707070", "#1a1a1a"
PALETTE = (BLUE, ORANGE, "#00876c", "#a8326e", "#56a5d8", "#7a5c00", "#6a4fb3", GREY)
LOW: dict[str, Any] = {"color": BLUE, "linestyle": "-", "linewidth": 1.7}
HIGH: dict[str, Any] = {"color": ORANGE, "linestyle": (0, (4, 1.5)), "linewidth": 1.7}
SMALL = 8.5
# Labels hold users' text and Greek letters, which TeX would refuse, and escaped dollars, which need parsing.
PLAIN_TEXT: dict[Any, bool] = {"text.usetex": False, "text.parse_math": True}
OURS = "oddsbox"  # the gid of a figure that we made, and so may resize
_WIDTH, _MARGIN = 5.0, 0.12  # inches: of the axes, and around all that is drawn
_CHARACTER = 0.62 / 72  # a generous mean width, in inches for each point of font size


def axes(ax: Axes | None) -> Axes:
    """The user's axes, or new ones that `pyplot.show` and notebooks will find."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(6.4, 4.4), layout="constrained", gid=OURS).add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9)
    return ax


def literal(text: str, width: int = 60, lines: int = 3) -> str:
    """Wrapped text that matplotlib shows as typed: two dollar signs would start mathematics."""
    wrapped = textwrap.wrap(printable(text), width, break_on_hyphens=False)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [wrapped[lines - 1][: width - 1] + "…"]
    return "\n".join(wrapped).replace("$", r"\$")


def pair(color: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The lines for a lower and an upper end: in blue and orange, or both in the colour given."""
    return (LOW, HIGH) if color is None else (LOW | {"color": color}, HIGH | {"color": color})


def tint(color: Any, strength: float = 0.18) -> tuple[float, float, float]:
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(color))
    return red, green, blue


def room(ax: Axes, size: float, share: float = 1.0) -> int:
    """About how many characters of this size fit across a share of the axes, at the width they will have."""
    inches = _WIDTH if ax.figure.get_gid() == OURS else ax.bbox.width / ax.figure.dpi
    return max(12, int(share * inches / (size * _CHARACTER)))


def title(ax: Axes, lines: Sequence[str], x: float = 0, pad: float = 6) -> None:
    """`x` and `pad` are in points, from the top left corner."""
    text = "\n".join(literal(line, room(ax, 9), 4) for line in lines)
    shift = ScaledTranslation(x / 72, pad / 72, ax.figure.dpi_scale_trans)
    ax.set_title(text, loc="left", fontsize=9.5, y=1, transform=ax.transAxes + shift)


def legend(ax: Axes, entries: Entries, columns: int = 1, height: float = 2.8, width: float = _WIDTH) -> None:
    """Put the legend below the axes, where it hides no data. This comes last.

    A figure that we made then takes the size that leaves the axes `width` by `height` inches.
    """
    ax.legend(
        [handle for handle, _ in entries],
        [literal(label, room(ax, SMALL, 1.2 / columns), 4) for _, label in entries],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=4.4 + 1.4 * ax.get_xlabel().count("\n"),
        borderpad=0,
        ncols=columns,
        frameon=False,
        fontsize=SMALL,
        handlelength=2.4,
    )
    for text in ax.findobj(Text):
        text.set_usetex(False)
        text.set_parse_math(True)
    if isinstance(figure := ax.figure, Figure) and figure.get_gid() == OURS:
        figure.set_size_inches(width / ax.get_position().width, height / ax.get_position().height)
        if figure.get_layout_engine():
            fit(ax)


def fit(ax: Axes) -> None:
    """Size the figure to hold all that is drawn, and keep the size of the axes."""
    figure, drawn = ax.figure, ax.get_tightbbox()
    assert isinstance(figure, Figure) and drawn is not None
    outer = drawn.padded(_MARGIN * figure.dpi)
    place = (ax.bbox.get_points() - outer.p0) / outer.size
    figure.set_size_inches(outer.width / figure.dpi, outer.height / figure.dpi)
    ax.set_position((*place[0], *(place[1] - place[0])))
    ax.set_in_layout(True)


def key(marker: str, colour: str = INK, **style: Any) -> Line2D:
    """A marker for a legend."""
    return Line2D([], [], marker=marker, color=colour, linestyle="", **style)
