"""Robust intervals side by side: for many tables or sets, or along a growing family of sets."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..analysis.one_table import TableAnalysis as Analysis
from ..analysis.tipping import tipping_point
from ..posterior.measures import as_measure
from ..priors.base import PriorSet
from ..priors.dirichlet import Dirichlet
from ..rounding import percent, span
from . import names, style
from .scales import Window, linked, plain_ticks

_ENDS = ["interval_lower", "interval_upper", "median_lower", "median_upper"]
_MOST_ROWS = 200
_LABEL_WIDTH = 30


def forest(
    results: pd.DataFrame | Mapping[str, Analysis],
    ax: Axes | None = None,
    *,
    labels: Sequence[object] | None = None,
    measure: str = "or",
    level: float = 0.95,
    threshold: float | None = None,
) -> Axes:
    """Draw each row's robust interval, with the range of its median inside, and an arrow for an infinite end.

    Parameters
    ----------
    results
        The frame from `analyze_many`, or analyses of one measure by name.
    ax
        The axes to draw on, which are returned. By default, those of a new figure.
    labels
        A label a row. By default, the frame's index or the names.
    measure, level
        Those that the frame was computed with. Analyses know their own measure.
    threshold
        A value to mark beside the null.
    """
    if not 0 < len(results) <= _MOST_ROWS:
        raise ValueError(
            f"A forest plot takes 1 to {_MOST_ROWS} rows; got {len(results):,}. Select some first."
        )
    tables = set()
    if not isinstance(results, pd.DataFrame):
        measure, *others = {each.measure.name for each in results.values()}
        if others:
            raise ValueError("The analyses have different measures. Draw one forest plot for each measure.")
        tables = {each.table for each in results.values()}
        results = pd.DataFrame([_ends(each, level) for each in results.values()], list(results), _ENDS)
    if not set(_ENDS) <= set(results.columns):
        raise ValueError(f"results needs the columns {', '.join(_ENDS)}, as from analyze_many.")
    texts = [str(label) for label in (results.index if labels is None else labels)]
    if len(texts) != len(results):
        raise ValueError(f"labels must have one entry a row: {len(results)}, not {len(texts)}.")
    effect, values = as_measure(measure), results[_ENDS].to_numpy(float, na_value=np.nan).T
    window = Window.around(effect, effect.threshold(threshold), values)

    ax = style.axes(ax)
    marks, rows, drawn = window.draw(ax), np.arange(len(texts)), window.clip(values)
    ax.hlines(rows, *drawn[:2], color=style.INK, linewidth=1)
    ax.hlines(rows, *drawn[2:], color=style.BLUE, linewidth=5, zorder=2.5)
    # A mark at each end keeps a narrow range of medians, or a single one, in sight.
    inside = np.where(drawn[2:] == values[2:], drawn[2:], np.nan)
    ax.plot(inside.T, rows, "|", color=style.BLUE, markersize=8, markeredgewidth=1.6)
    is_precise = np.allclose(values[2], values[3], rtol=1e-9, atol=0, equal_nan=True)
    entries: list[tuple[Artist, str]] = [
        (
            Line2D([], [], color=style.INK, linewidth=1),
            f"{'' if is_precise else 'Robust '}{percent(level)} interval",
        ),
        (style.key("|", style.BLUE, markersize=8, markeredgewidth=1.6), "Median")
        if is_precise
        else (Line2D([], [], color=style.BLUE, linewidth=5, solid_capstyle="butt"), "Range of the median"),
    ]
    entries += window.arrows(ax, values[:2], rows)
    for row, (low, high) in enumerate(values[:2].T.tolist()):
        words = "no result" if math.isnan(low) else names.signs(span(low, high, 3))
        ax.annotate(
            words,
            (1, row),
            (10, 0),
            ax.get_yaxis_transform(),
            "offset points",
            va="center",
            fontsize=style.SMALL,
        )
    ax.set_yticks(rows, [style.literal(text, _LABEL_WIDTH, 2) for text in texts], fontsize=style.SMALL)
    ax.set_ylim(len(rows) - 0.3, -0.7)
    ax.tick_params(axis="y", length=0, pad=8)
    ax.spines["left"].set_visible(False)
    if len(tables) == 1:
        style.title(ax, tables.pop(), share=0.85)
    pitch = 0.31 if max(map(len, texts)) > _LABEL_WIDTH or len(texts) < 12 else 0.18
    style.legend(ax, entries + marks, columns=2, height=0.2 + pitch * len(texts))
    return ax


def strength(
    result: Analysis,
    ax: Axes | None = None,
    *,
    level: float = 0.95,
    threshold: float | None = None,
    family: Callable[[float], PriorSet] | None = None,
    within: tuple[float, float] | None = None,
) -> Axes:
    """Draw the robust interval as a set of priors grows, and mark the tipping point.

    Parameters
    ----------
    result
        From `analyze`. Its table and measure are used; its own priors are not.
    ax
        The axes to draw on, which are returned. By default, those of a new figure.
    level, threshold, family, within
        As for `tipping_point`. By default the sets are imprecise Dirichlet models, up to twice the
        strength that tips the verdict.
    """
    table, measure = result.table, result.measure
    tip = tipping_point(table, measure.name, threshold, level, family, within)
    low, high = tip.within if within is not None else (0, 2 * tip.value if tip.prior else 10)
    # The steps crowd towards the low end, which is approached: a set may have no member there.
    sizes = low + (high - low) * np.linspace(0.03, 1, 19) ** 2
    sizes = sizes if family else np.clip(sizes, 1e-12, 1e12)
    values = np.array(
        [_ends(replace(result, priors=(family or Dirichlet)(s)), level) for s in sizes.tolist()]
    ).T
    # With a zero cell the weakest sets run off the scale, and would flatten the rest.
    window = Window.around(measure, measure.threshold(threshold), values[:, 6:])

    ax = style.axes(ax)
    marks, drawn = window.draw(ax, "y"), window.beyond(linked(measure, values))
    outer = ax.fill_between(sizes, *drawn[:2], facecolor=style.PALE, edgecolor=style.BLUE, linewidth=1.2)
    inner = ax.fill_between(sizes, *drawn[2:], facecolor=style.BLUE, edgecolor=style.BLUE, alpha=0.4)
    unbounded = ", unbounded" if np.isinf(linked(measure, values[:2, -1])).any() else ""
    entries: list[tuple[Artist, str]] = [
        (outer, f"Robust {percent(level)} interval{unbounded}"),
        (inner, "Range of the median"),
    ]
    if tip.prior:
        ax.axvline(tip.value, **style.HIGH)
        (dot,) = ax.plot(tip.value, window.threshold, "o", color=style.ORANGE, markeredgecolor=style.INK)
        entries.append((dot, f"Tipping point: {tip.value:.4g}"))
    else:
        entries.append((style.key(""), "Nothing here tips it" if tip.value else "No tipping point"))
    ax.set_xlim(sizes[0] if low else 0, sizes[-1])
    plain_ticks(ax.xaxis, is_log=False)
    ax.set_xlabel("Size of the set of priors" if family else "Prior strength s (pseudo-observations)")
    style.title(ax, table)
    style.legend(ax, entries + marks, columns=2)
    return ax


def _ends(result: Analysis, level: float) -> list[float]:
    interval, median = result.interval(level), result.quantile(0.5)
    return [interval.lower, interval.upper, median.lower, median.upper]
