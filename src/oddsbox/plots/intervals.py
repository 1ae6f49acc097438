"""Robust intervals side by side: for many tables or sets, or along a set's axis of doubt."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from ..analysis.criterion import Criterion
from ..analysis.pooling.result import PoolAnalysis
from ..analysis.result import Analysis
from ..analysis.tipping import TippingPoint, given_doubt, own_doubt, tipping
from ..data.columns import find_columns
from ..numerics.arrays import Floats
from ..priors.base import PriorSet
from ..rounding import number, percent
from ..text import capital
from . import curves, layers, names, pools, style
from .layers import Layer
from .rows import HEADS, MOST_ROWS, Row, draw_rows, labelled, rows_of
from .scales import Window, linked, plain_ticks


def forest(
    results: pd.DataFrame | Mapping[str, Analysis] | PoolAnalysis,
    ax: Axes | None = None,
    *,
    labels: Sequence[object] | None = None,
    measure: str = "or",
    level: float = 0.95,
    threshold: float | None = None,
    columns: Mapping[str, Hashable] | None = None,
    groups: tuple[str, str] | None = None,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw each row's robust interval, with the range of its median inside, between its counts and numbers.

    Parameters
    ----------
    results
        The frame from `analyze_many`, analyses of one measure by name, or a pool.
    labels
        A label a row. By default, the names, or the frame's columns that best tell its rows apart.
    measure, level, columns
        Those that the frame was computed with. Analyses know their own measure.
    groups
        The heads of the two columns of counts.
    ax, threshold, color, label
        As for `pbox`. Results on one axes share the rows that have the same label.
    """
    look, heads = {"color": color, "label": label}, ("", *(groups or HEADS[1:]))
    if isinstance(results, PoolAnalysis):
        return pools.forest(results, ax, results.criterion(level, threshold), labels, groups, **look)
    if not 0 < (size := len(results)) <= MOST_ROWS:
        raise ValueError(f"A forest plot takes 1 to {MOST_ROWS} rows; got {size:,}. Select some first.")
    if isinstance(results, pd.DataFrame):
        layout = find_columns(results, columns) if columns else None
        with suppress(ValueError):  # the counts are a help, and a frame need not have them
            layout = layout or find_columns(results, None)
        return draw_rows(
            rows_of(results, layout, labels), ax, Criterion.of(measure, level, threshold), heads, **look
        )
    first, *others = results.values()
    if any(each.measure != first.measure for each in others):
        raise ValueError("The analyses have different measures. Draw one forest plot for each measure.")
    return compared(results, [first.criterion(level, threshold)], ax, labels, heads, **look)


def compared(
    results: Mapping[str, Analysis],
    criteria: Sequence[Criterion],
    ax: Axes | None,
    labels: Sequence[object] | None = None,
    heads: Sequence[str] = HEADS,
    **look: Any,
) -> Axes:
    """The forest plot of analyses of one measure, with every threshold."""
    analyses, (criterion, *further) = list(results.values()), criteria
    is_one = len({each.headline for each in analyses}) == 1
    rows = [
        Row.of(name, each, criterion, counts=None if is_one else each.counts)
        for name, each in zip(labelled(list(results), labels), analyses, strict=True)
    ]
    priors = {str(each.priors) for each in analyses}
    words = {
        "data": analyses[0].headline if is_one else (),
        "priors": priors.pop() if len(priors) == 1 else "",
    }
    return draw_rows(rows, ax, criterion, heads, further=further, **look, **words)


class _Growth(NamedTuple):
    tip: TippingPoint
    axis: str
    sizes: Floats
    ends: Floats  # of the interval and then the median, at each size
    is_log: bool


def strength(
    result: Analysis,
    ax: Axes | None = None,
    *,
    level: float = 0.95,
    threshold: float | None = None,
    family: Callable[[float], PriorSet] | None = None,
    within: tuple[float, float] | None = None,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw the robust interval along the set's own axis of doubt, and mark the tipping point.

    `family` and `within` give another axis, as for `tipping_point`. The other arguments are as for `pbox`.
    """
    criterion = result.criterion(level, threshold)
    doubt = given_doubt(family, within) if family or within is not None else own_doubt(result.priors)
    tip = tipping(result, criterion, doubt)
    (low, high), changes = tip.within, [end for pair in tip.holds for end in pair if end not in tip.within]
    if doubt.geometric:
        sizes = np.geomspace(max(min(changes or [1]) / 5, low), min(10 * max(changes or [1]), high), 19)
    else:
        if within is None:
            high = min(high, 2 * max(changes) if changes else 10)
        # The steps crowd towards the low end, which is approached: a set may have no member there.
        sizes = low + (high - low) * np.linspace(0.03, 1, 19) ** 2
    sizes = np.unique([*sizes, *changes])
    ends = np.array([curves.intervals(result, doubt.family(size), criterion.ends) for size in sizes.tolist()])
    growth = _Growth(tip, doubt.label, sizes, ends.T, doubt.geometric)
    return layers.add(ax, _paint, Layer(growth, criterion, color, label, **names.of_layer(result)), ["axis"])


def _paint(ax: Axes, drawn: list[Layer[_Growth]]) -> None:
    # With a zero cell the weakest sets run off the scale, and would flatten the rest.
    first = 0 if drawn[0].content.is_log else 6
    window = Window.of(drawn, np.hstack([layer.content.ends[:, first:] for layer in drawn]))
    marks, entries = window.draw(ax, "y"), style.Entries()
    for layer in drawn:
        (tip, _, sizes, ends, _), ink, is_brief = layer.content, layer.ink, len(drawn) > 1
        links = linked(window.measure, ends)
        shown, mark = window.beyond(links), style.pair(layer.color)[1]
        ax.fill_between(sizes, *shown[:2], facecolor=(ink, 0.15), edgecolor=ink, linewidth=1.2)
        inner = ax.fill_between(sizes, *shown[2:], facecolor=ink, edgecolor=ink, alpha=0.4)
        dot, tipped = style.key(""), "nothing here tips it" if tip.holds else "no tipping point"
        if tip.prior:
            ax.axvline(tip.value, **mark)
            (dot,) = ax.plot(tip.value, layer.criterion.threshold, "o", color=mark["color"], mec=style.INK)
            # As in the text, it is rounded to the side on which the verdict holds.
            side = 1 if tip.value == min(tip.holds[0]) else -1
            tipped = f"tipping point {number(tip.value, side, 3, tip.within)}"
        outer = Patch(facecolor=style.tint(ink), edgecolor=ink, linewidth=1.2)
        lead, unbounded = (
            f"{layer.label}: " * bool(layer.label),
            ", unbounded" * bool(np.isinf(links[:2, -1]).any()),
        )
        if is_brief:
            entries.append((outer, lead + tipped))
        else:
            robust, median = (
                ("", "Median")
                if np.allclose(ends[2], ends[3], 1e-9, 0)
                else ("Robust ", "Range of the median")
            )
            entries.append((outer, f"{lead}{robust}{percent(layer.criterion.level)} interval{unbounded}"))
            entries += [(inner, median), (dot, capital(tipped))]
    sizes = np.concatenate([layer.content.sizes for layer in drawn])
    if is_log := drawn[0].content.is_log:
        ax.set_xscale("log")
    ax.set_xlim(sizes.min() if drawn[0].content.tip.within[0] else 0, sizes.max())
    plain_ticks(ax.xaxis, is_log)
    ax.set_xlabel(drawn[0].content.axis)
    style.title(ax, layers.common_title(drawn))
    style.legend(ax, entries + marks, columns=1 if len(drawn) > 1 else 2)
