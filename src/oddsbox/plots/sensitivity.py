"""How the answer moves with one hyperparameter, or with two."""

from contextlib import suppress

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import Formatter, FuncFormatter, MaxNLocator, ScalarFormatter
from scipy.special import ndtri

from .. import arguments
from ..analysis.criterion import GREATER, LESS, VERDICTS, Criterion
from ..analysis.one_table import TableAnalysis as Analysis
from ..analysis.sensitivity import answers, free_hyperparameters, is_effect, sensitivity
from ..numerics.arrays import Floats
from ..posterior.measures import MEASURES
from . import names, style
from .scales import Window, linked, plain_ticks, tick


def tornado(
    result: Analysis,
    ax: Axes | None = None,
    *,
    quantity: str = "median",
    level: float = 0.95,
    threshold: float | None = None,
) -> Axes:
    """Draw how far each hyperparameter moves a quantity, with the others at their centres.

    Parameters
    ----------
    result
        From `analyze`.
    ax
        The axes to draw on, which are returned. By default, those of a new figure.
    quantity, level, threshold
        As for `Analysis.sensitivity`, which gives the numbers.
    """
    frame = sensitivity(result, result.criterion(level, threshold), quantity)
    values = {str(name): column.to_numpy(float, na_value=np.nan) for name, column in frame.items()}
    ax = style.axes(ax)
    label = names.quantity(quantity, result, level, threshold)
    style.title(ax, result.table, share=0.78)
    if frame.empty:
        ax.text(0.5, 0.5, "A single prior: no hyperparameter varies", ha="center", transform=ax.transAxes)
        ax.set_axis_off()
        return ax

    # A probability is drawn as a difference is: on a bounded, linear axis.
    measure = (
        result.measure if is_effect(quantity) else MEASURES["rd" if quantity == "p_greater" else "log_or"]
    )
    cut = measure.threshold(threshold if is_effect(quantity) else None)
    ends = np.array([values["least"], values["greatest"]])
    window = Window.around(measure, cut, ends, marks=False)
    marks = window.draw(ax, label=label, marks=quantity != "p_greater")
    rows, (left, right) = np.arange(len(frame)), window.clip(ends)
    ax.barh(rows, right - left, 0.5, left, color=style.PALE, edgecolor=style.BLUE, linewidth=0.6)
    entries: list[tuple[Artist, str]] = []
    for column, marker, face, words in (
        ("at_low", "o", "white", "low"),
        ("at_high", "s", style.BLUE, "high"),
    ):
        x = np.where(window.clip(values[column]) == values[column], values[column], np.nan)
        (dots,) = ax.plot(x, rows, marker, color=style.BLUE, markerfacecolor=face, markersize=6)
        entries.append((dots, f"At its {words} end"))
    if (centre := values["at_centre"][0]) == window.clip(centre):
        entries.append((ax.axvline(centre, color=style.INK, linestyle=":", linewidth=1), "All at centres"))
    entries += window.arrows(ax, ends, rows)
    labels = []
    for name, low, high in zip(frame.index, values["low"], values["high"], strict=True):
        what, whose = names.hyperparameter(name, result.table)
        reach = names.signs(f"{low:.3g} to {high:.3g}")
        labels.append(f"{what}: {reach}\n{style.literal(whose, 28, 1)}".strip())
    ax.set_yticks(rows, labels, fontsize=style.SMALL)
    ax.set_ylim(len(frame) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0, pad=7)
    style.legend(ax, entries + marks, columns=2, height=0.3 + 0.45 * len(rows))
    return ax


def contour(
    result: Analysis,
    ax: Axes | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    quantity: str | None = None,
    level: float = 0.95,
    threshold: float | None = None,
) -> Axes:
    """Draw a quantity over two hyperparameters, with the boundary at which the verdict changes.

    The other hyperparameters are held at their centres.

    Parameters
    ----------
    result
        From `analyze`, with two or more hyperparameters that vary.
    ax
        The axes to draw on, which are returned. By default, those of a new figure.
    x, y
        Hyperparameters, named as in `Analysis.sweep`. By default, those that move the quantity most.
    quantity
        As for `Analysis.sensitivity`. By default it is the end of the interval that is nearer the
        threshold or, if the robust interval is unbounded, "p_greater".
    level, threshold
        As for `Analysis.verdict`.
    """
    quantity = quantity or _deciding(result, level, threshold)
    x, y = _pair(result, x, y, list(sensitivity(result, result.criterion(level, threshold), quantity).index))
    joint, unit = result.families[""], np.linspace(0, 1, 11 if result.is_costly else 21)
    across, up = joint.ranges[x].at(unit), joint.ranges[y].at(unit)
    points = {}
    for place in np.ndindex(len(up), len(across)):
        with suppress(ValueError):  # two shares of a simplex may leave no room for the others
            points[place] = joint.centred(**{x: across.item(place[1]), y: up.item(place[0])})

    def surface(name: str) -> Floats:
        least, greatest = answers(
            result, result.criterion(level, threshold), name, "", np.array(list(points.values()))
        )
        heights = np.full((len(up), len(across)), np.nan)
        heights[tuple(np.transpose(list(points)))] = np.where(least == greatest, least, np.nan)
        return heights

    chances = surface("p_greater")
    heights = chances if quantity == "p_greater" else surface(quantity)
    ax = style.axes(ax)
    is_ratio = is_effect(quantity) and result.measure.is_ratio
    entries = _fill(ax, across, up, heights, is_ratio, names.quantity(quantity, result, level, threshold))
    entries = _boundary(ax, across, up, chances, level) + entries
    for axis, letter, name in ((ax.xaxis, "x", x), (ax.yaxis, "y", y)):
        each = joint.ranges[name]
        is_log = each.geometric and each.high > 10 * each.low
        ax.set(**{f"{letter}scale": "log" if is_log else "linear"})
        ax.set(**{f"{letter}lim": (each.low, each.high)})
        plain_ticks(axis, is_log)
        what, whose = names.hyperparameter(name, result.table)
        axis.set_label_text(style.literal(f"{what} ({whose})" if whose else what, 44, 2))
    style.title(ax, result.table)
    style.legend(ax, entries, height=3.3)
    return ax


def _deciding(result: Analysis, level: float, threshold: float | None) -> str:
    interval, cut = result.interval(level), result.measure.threshold(threshold)
    low, high, at = linked(result.measure, [interval.lower, interval.upper, cut])
    if np.isinf([low, high]).any():
        return "p_greater"
    return "interval_lower" if low + high > 2 * at else "interval_upper"


def _pair(result: Analysis, x: str | None, y: str | None, ranked: list[str]) -> tuple[str, str]:
    free = free_hyperparameters(result)
    if len(free) < 2:
        raise ValueError(
            f"A contour needs two hyperparameters that vary, but {result.priors} has {len(free)}. "
            "Give ranges for two, or use tornado."
        )
    others = (name for name in ranked if name not in (x, y))
    x, y = x or next(others), y or next(others)
    if x == y or not {x, y} <= set(free):
        raise ValueError(f"x and y must be two of {', '.join(free)}; got {x!r} and {y!r}.")
    return x, y


def _fill(
    ax: Axes, x: Floats, y: Floats, heights: Floats, is_ratio: bool, label: str
) -> list[tuple[Artist, str]]:
    """Shade the surface, and return legend entries for what has no shade."""
    shown = np.ma.masked_invalid(heights)
    blank: list[tuple[Artist, str]] = []
    if np.ma.is_masked(shown):
        words = "Outside the set, or no single finite value"
        blank.append((Patch(facecolor="white", edgecolor=style.GREY, linewidth=0.6), words))
    if not shown.count():
        return blank
    low, high = float(shown.min()), float(shown.max())
    if high - low <= 1e-7 * max(abs(low), abs(high)) + 1e-10:
        ax.contourf(x, y, shown * 0, [-1, 1], colors=[style.PALE])
        return [(Patch(color=style.PALE), f"{style.capital(label)} is {names.signs(f'{low:.4g}')}"), *blank]
    if is_ratio and high > 20 * low > 0:
        powers = np.log10([low, high])
        levels = 10.0 ** np.asarray(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(*powers)).clip(-300, 300)
        levels = np.unique([float(f"{each:.2g}") for each in levels])
        numbers: Formatter = FuncFormatter(lambda value, _: tick(value))
    else:
        numbers = ScalarFormatter(useOffset=False)
        levels = np.asarray(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(low, high))
    # Only the lighter shades, so that the boundary shows on all of them.
    shades = ListedColormap(colormaps["Blues"](np.linspace(0.08, 0.65, len(levels) - 1)))
    filled = ax.contourf(
        x, y, shown.clip(levels[0], levels[-1]), levels, cmap=shades, norm=BoundaryNorm(levels, shades.N)
    )
    ax.contour(filled, colors="white", linewidths=0.5, linestyles="-")
    bar = ax.figure.colorbar(filled, cax=ax.inset_axes((1.04, 0, 0.04, 1)), ticks=levels, format=numbers)
    bar.ax.tick_params(labelsize=9)
    bar.set_label(style.literal(style.capital(label), 30))
    return blank


def _boundary(ax: Axes, x: Floats, y: Floats, chances: Floats, level: float) -> list[tuple[Artist, str]]:
    """Hatch where the verdict is reached, if it is not reached everywhere."""
    small, large = arguments.tail_probabilities(level)
    # Normal scores are nearly straight between grid points, where probabilities are not.
    known, shown = chances[~np.isnan(chances)], np.ma.masked_invalid(np.clip(ndtri(chances), -8, 8))
    verdicts = {VERDICTS[code] for code in Criterion.of(level=level).verdict_codes(known, known)}
    if len(verdicts) == 1:
        return [
            (Line2D([], [], linestyle=""), f"No decision boundary: “{verdicts.pop()}” throughout this slice")
        ]
    entries: list[tuple[Artist, str]] = []
    for verdict, edge, region, hatch in (
        (GREATER, large, [large, 1], "/"),
        (LESS, small, [0, small], "\\"),
    ):
        if verdict in verdicts:
            ax.contourf(x, y, shown, np.clip(ndtri(region), -9, 9), colors="none", hatches=[hatch])
            ax.contour(x, y, shown, [ndtri(edge)], colors=style.INK, linewidths=2, linestyles="-")
            handle = Patch(facecolor="white", edgecolor=style.INK, hatch=hatch * 3, linewidth=1.5)
            entries.append((handle, f"Verdict “{verdict}”, up to the decision boundary"))
    return entries
