"""The one forest plot: rows of intervals between columns of text, for batches, studies and pools."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..analysis import printed
from ..analysis.criterion import Criterion
from ..analysis.labels import row_labels
from ..analysis.result import Analysis
from ..data.columns import Layout
from ..data.counts import read_counts
from ..numerics.arrays import Floats
from ..rounding import percent
from ..text import capital
from . import columns, layers, style
from .layers import Layer
from .scales import Window, linked

ENDS = ["interval_lower", "interval_upper", "median_lower", "median_upper"]
MOST_ROWS = 200
HEADS = ("", "First group", "Second group")
_WIDTH, _LINE, _LABEL_WIDTH = 2.3, 0.175, 34  # inches, inches, characters
# How far the axis follows a wide interval beyond the others: less far where it would dwarf a pooled one.
_REACH, _POOLED_REACH = math.log(200), math.log(20)


class Row(NamedTuple):
    """A line of the plot. A "diamond" is a pooled estimate, and a "bar" a prediction for a new study."""

    label: str
    interval: tuple[float, float]
    median: tuple[float, float]
    counts: Sequence[float] | None = None
    mark: str = "line"
    note: str = "no result"  # shown where the interval is NaN
    is_single: bool = False  # whether it is under one prior, and so is rounded to the nearest

    @classmethod
    def of(cls, label: str, result: Analysis, criterion: Criterion, **others: Any) -> Self:
        interval, median = result.interval(criterion.level), result.quantile(0.5)
        others["is_single"] = interval.standing == "single"
        return cls(label, (interval.lower, interval.upper), (median.lower, median.upper), **others)


def labelled(own: Sequence[object], given: Sequence[object] | None) -> list[str]:
    """The labels that a user gave, or else the rows' own."""
    if given is not None and len(given) != len(own):
        raise ValueError(f"labels must have one entry a row: {len(own)}, not {len(given)}.")
    return list(map(str, own if given is None else given))


def rows_of(results: pd.DataFrame, layout: Layout | None, labels: Sequence[object] | None) -> list[Row]:
    """The rows of `analyze_many`'s results, with their counts if `layout` says where they are."""
    if not set(ENDS) <= set(results.columns):
        raise ValueError(f"results needs the columns {', '.join(ENDS)}, as from analyze_many.")
    texts = labelled(row_labels(results, layout) if layout else list(results.index), labels)
    ends = results[ENDS].to_numpy(float, na_value=np.nan).tolist()
    # A set may give one median to a table that is symmetric about no effect, but not to the others.
    medians = np.array(ends)[:, 2:]
    is_null = np.isclose(medians[:, :1], [0, 1, np.nan], equal_nan=True).any(axis=1)
    is_single = np.allclose(medians[:, 0], medians[:, 1], 1e-9, 0, True) and not is_null.all()
    counts = read_counts(results, layout)[0].tolist() if layout else [None] * len(results)
    return [
        Row(label, (low, high), (least, most), None if math.isnan(low) else cells, is_single=is_single)
        for label, (low, high, least, most), cells in zip(texts, ends, counts, strict=True)
    ]


def draw_rows(
    rows: Sequence[Row], ax: Axes | None, criterion: Criterion, heads: Sequence[str] = HEADS, **layer: Any
) -> Axes:
    """Draw the rows under `heads`, those of the labels and the two groups. `layer` is as for `Layer`."""
    return layers.add(ax, _paint, Layer((list(rows), tuple(heads)), criterion, **layer))


class _Line(NamedTuple):
    row: Row
    layer: Layer[Any]
    y: float


def _paint(ax: Axes, drawn: list[Layer[tuple[list[Row], tuple[str, ...]]]]) -> None:
    lines, labels, depth = _arranged(drawn)
    ends = np.array([[*line.row.interval, *line.row.median] for line in lines]).T
    heights = [line.y for line in lines]
    is_pooled = {"line", "diamond"} <= {line.row.mark for line in lines}
    window = Window.of(drawn, _within_reach(ends, drawn[0].criterion, _POOLED_REACH if is_pooled else _REACH))
    marks, is_single = window.draw(ax), all(line.row.is_single for line in lines)
    levels = {percent(each.criterion.level) for each in drawn}
    interval = "Robust " * (not is_single) + (f"{levels.pop()} " if len(levels) == 1 else "")
    entries: style.Entries = [(Patch(color=each.ink), each.label) for each in drawn if each.label]
    entries += _marks(ax, window, lines, interval.removeprefix("Robust ") + "interval")
    entries += window.arrows(ax, ends[:2], np.array(heights))

    label, *groups = (style.literal(head, 16, 2) for head in drawn[0].content[1])
    counts = [
        (f"{head}\nevents/total", [_fraction(line.row.counts, place) for line in lines])
        for head, place in zip(groups, (0, 2), strict=True)
        if any(line.row.counts for line in lines)
    ]
    medians, intervals = zip(*(_numbers(line.row, line.layer.criteria) for line in lines), strict=True)
    numbers = [
        (printed.with_unit("Median", window.measure, "{},\n% points"), medians),
        (style.literal(capital(f"{interval}interval"), 12), intervals),
    ]
    inks = [line.layer.ink if len(drawn) > 1 else style.INK for line in lines]
    start, top = columns.write(ax, (label, labels), counts, numbers, list(zip(heights, inks, strict=True)))
    ax.set_ylim(depth + 0.15, -0.15)
    style.title(ax, layers.common_title(drawn), x=start, pad=top + 6)
    style.legend(ax, entries + marks, columns=2, height=_LINE * (depth + 0.3), width=_WIDTH)


def _arranged(drawn: list[Layer[Any]]) -> tuple[list[_Line], dict[float, str], float]:
    """The lines from the top down, the labels by height, and the depth. Layers share a label's row."""
    groups: dict[tuple[bool, str, int], list[tuple[Row, Layer[Any]]]] = {}
    for layer in drawn:
        seen: Counter[str] = Counter()
        for row in layer.content[0]:
            seen[row.label] += 1
            groups.setdefault((row.mark != "line", row.label, seen[row.label]), []).append((row, layer))
    lines, labels, depth, was_summary = [], {}, 0.0, False
    for (is_summary, label, _), group in sorted(groups.items(), key=lambda each: each[0][0]):
        text = style.literal(label, _LABEL_WIDTH, 2)
        depth += 0.6 * (is_summary and not was_summary and depth > 0)
        room = max(len(group), 1.7 if "\n" in text else 1) + 0.35 * (len(groups) < 12 or len(group) > 1)
        labels[middle := depth + room / 2] = text
        lines += [_Line(*each, middle + place - (len(group) - 1) / 2) for place, each in enumerate(group)]
        depth, was_summary = depth + room, is_summary
    return lines, labels, depth


def _within_reach(ends: Floats, criterion: Criterion, reach: float) -> Floats:
    """The ends that the axis must show. One far past all the others counts as infinite, and gets an arrow."""
    measure = criterion.measure
    links, null = linked(measure, ends), linked(measure, measure.null)
    with np.errstate(invalid="ignore"):
        firm = links[2:, links[1] - links[0] < 2 * reach]
    core = np.concatenate([[null], np.clip(null, *links[:2]), firm.ravel()])
    low, high = core[np.isfinite(core)].min() - reach, core[np.isfinite(core)].max() + reach
    return measure.from_link(np.select([links < low, links > high], [-np.inf, np.inf], links))


def _marks(ax: Axes, window: Window, lines: list[_Line], interval: str) -> style.Entries:
    """Draw each line's interval and median, and return a legend entry for each kind of mark."""
    plain = [line for line in lines if line.row.mark == "line"]
    entries: dict[str, Any] = {}
    is_single = all(line.row.is_single for line in plain)
    ink = lines[0].layer.ink if len({id(line.layer) for line in lines}) == 1 else style.GREY
    if plain:
        ys, inks = np.array([line.y for line in plain]), [line.layer.ink for line in plain]
        ends = np.array([[*line.row.interval, *line.row.median] for line in plain]).T
        shown = window.clip(ends)
        ax.hlines(ys, shown[0], shown[1], colors=inks, linewidth=1)
        ax.hlines(ys, shown[2], shown[3], colors=inks, linewidth=5, zorder=2.5)
        # A mark at each end keeps a narrow range of medians, or a single one, in sight.
        inside = np.where(shown[2:] == ends[2:], shown[2:], np.nan)
        ax.scatter(
            inside.ravel(), np.tile(ys, 2), 25, inks * 2, marker="s" if is_single else "|", linewidths=1
        )
        entries[capital("robust " * (not is_single) + interval)] = Line2D([], [], color=ink, linewidth=1)
        entries["Median" if is_single else "Range of the median"] = (
            style.key("s", ink)
            if is_single
            else Line2D([], [], color=ink, linewidth=5, solid_capstyle="butt")
        )
    for row, layer, y in lines:
        low, high, least, most = window.clip([*row.interval, *row.median])
        if row.mark == "diamond":
            heights = y + 0.4 * np.array([0, 1, 1, 0, -1, -1])
            ax.fill([low, least, most, high, most, least], heights, color=layer.ink, lw=0.5)
            entries["Pooled: interval and median"] = style.key("D", ink)
        elif row.mark == "bar":
            ax.fill_between(
                [low, high], y - 0.18, y + 0.18, fc=style.tint(layer.ink, 0.3), ec=layer.ink, lw=0.8
            )
            entries["Prediction interval"] = Patch(facecolor=style.tint(ink, 0.3), edgecolor=ink)
    return [(handle, words) for words, handle in entries.items()]


def _fraction(counts: Sequence[float] | None, place: int) -> str:
    return f"{counts[place]:.15g}/{counts[place] + counts[place + 1]:.15g}" if counts else ""


def _numbers(row: Row, criteria: list[Criterion]) -> tuple[str, str]:
    if math.isnan(row.interval[0]):
        return "", style.literal(row.note, 30, 1)
    return printed.estimate(row.median, row.interval, row.is_single, *criteria)
