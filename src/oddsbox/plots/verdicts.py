"""Maps of the verdict over two numbers of events: a trial's to come, or those among its missing outcomes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from ..analysis.criterion import DEPENDS, GREATER, INCONCLUSIVE, LESS, Criterion
from ..analysis.design.outcomes import Runs
from ..analysis.design.plan import Design
from ..analysis.incomplete import IncompleteAnalysis
from ..data.table import GROUPS
from ..rounding import percent
from ..text import capital
from . import style

# Beyond this many numbers of events, lines between them would hide the map.
_RULED = 40


def completions(
    result: IncompleteAnalysis,
    ax: Axes | None = None,
    *,
    level: float = 0.95,
    threshold: float | None = None,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw the verdict for each number of events among the missing, and the nearest that overturns it.

    `result` is the analysis of an `Incomplete`, and `label` a last line of the title. The other arguments
    are as for `pbox`.
    """
    if not isinstance(result, IncompleteAnalysis):
        raise TypeError(
            "completions draws missing outcomes: give it analyze(Incomplete(table, missing), ...)."
        )
    criterion, missing = result.criterion(level, threshold), result.incomplete.missing
    runs, tip = result.runs(criterion), result.overturn(threshold=threshold, level=level)
    entries = _paint(ax := style.axes(ax), runs, missing, color)
    if result.incomplete.is_restricted:
        low, high = np.transpose(result.incomplete.shares) * missing
        box = Rectangle(low, *(high - low), fill=False, edgecolor=style.INK, linewidth=1.6, zorder=3)
        entries.append((ax.add_patch(box), "The stated shares"))
    marks = [(tip.expected, "o", "white", "At the observed risks")]
    marks += [(tip.events, "X", style.INK, "Nearest with another verdict")] if tip.events else []
    for (x, y), marker, fill, name in marks:
        (dot,) = ax.plot(x, y, marker, mfc=fill, mec=style.INK, markersize=8, zorder=4, clip_on=False)
        entries.append((dot, name))
    words = [
        f"Events among the {number:,} missing in {group}"
        for number, group in zip(missing, result.groups, strict=True)
    ]
    return _finish(ax, entries, words, [*result.complete_case.headline, question(criterion)], label)


def boundary(
    plan: Design,
    ax: Axes | None = None,
    *,
    groups: Sequence[str] = GROUPS,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw a design's verdict for each number of events in the two `groups`, as `completions` does."""
    entries = _paint(ax := style.axes(ax), plan.runs, plan.sizes, color)
    words = [f"Events among {size:,} in {group}" for size, group in zip(plan.sizes, groups, strict=True)]
    return _finish(ax, entries, words, [question(plan.criterion)], label)


def question(criterion: Criterion) -> str:
    return f"{criterion.measure.symbol} against {criterion.cut}, at the {percent(criterion.level)} level"


def _paint(ax: Axes, runs: Runs, sizes: tuple[int, int], color: Any) -> style.Entries:
    less, greater = (line["color"] for line in style.pair(color))
    looks: dict[str, dict[str, Any]] = {
        GREATER: {"facecolor": style.tint(greater, 0.45), "hatch": "//", "edgecolor": "white"},
        DEPENDS: {"facecolor": style.tint(style.INK, 0.5), "edgecolor": "white"},
        INCONCLUSIVE: {"facecolor": style.tint(style.INK, 0.07), "edgecolor": "white"},
        LESS: {"facecolor": style.tint(less, 0.4), "hatch": "\\\\", "edgecolor": "white"},
    }
    entries: style.Entries = []
    for verdict, look in looks.items():
        if len((own := runs.only(verdict)).c):
            x, y = [own.start, own.stop, own.stop, own.start], [own.c, own.c, own.c + 1, own.c + 1]
            path = Path.make_compound_path_from_polys(np.transpose([x, y]) - 0.5)
            ax.add_artist(PathPatch(path, linewidth=0, snap=False, rasterized=len(own.c) > 2000, **look))
            entries.append((Patch(linewidth=0, **look), capital(verdict)))
    ax.set(xlim=(-0.5, sizes[0] + 0.5), ylim=(-0.5, sizes[1] + 0.5))
    for axis, size, rule in zip((ax.xaxis, ax.yaxis), sizes, (ax.axvline, ax.axhline), strict=True):
        axis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
        for edge in np.arange(size if max(sizes) <= _RULED else 0) + 0.5:
            rule(edge, color="white", linewidth=1)
    return entries


def _finish(ax: Axes, entries: style.Entries, words: list[str], title: list[str], label: str | None) -> Axes:
    ax.set(xlabel=style.literal(words[0], 55, 2), ylabel=style.literal(words[1], 42, 2))
    style.title(ax, title + [label or ""] * bool(label))
    style.legend(ax, entries, columns=2, height=3.4, width=4.3)
    return ax
