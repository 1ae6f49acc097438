"""How the answer moves with two hyperparameters, and where the verdict changes."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from ..analysis.criterion import GREATER, LESS, VERDICTS, Criterion
from ..analysis.printed import with_unit
from ..analysis.result import Analysis
from ..analysis.sensitivity import answers, free_hyperparameters, is_effect, sensitivity
from ..numerics.arrays import Floats
from ..rounding import signs
from ..text import capital
from . import layers, names, style
from .layers import Layer
from .scales import linked, plain_ticks, tick


class _Slice(NamedTuple):
    hyperparameters: tuple[str, ...]  # in words
    are_geometric: list[bool]
    x: Floats
    y: Floats
    chances: Floats
    heights: Floats
    is_ratio: bool
    quantity: str


def contour(
    result: Analysis,
    ax: Axes | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    quantity: str | None = None,
    level: float = 0.95,
    threshold: float | None = None,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw a quantity over two hyperparameters, with the boundary at which the verdict changes.

    The other hyperparameters are held at their centres. Several results on one axes show only their
    boundaries.

    Parameters
    ----------
    result
        An analysis with two or more hyperparameters that vary; in a union, within one part.
    x, y
        Hyperparameters, named as in `Analysis.sensitivity`. By default, those that move the quantity most.
    quantity
        As for `Analysis.sensitivity`. By default it is the end of the interval that is nearer the
        threshold or, if the robust interval is unbounded, "p_greater".
    ax, level, threshold, color, label
        As for `pbox`.
    """
    criterion = result.criterion(level, threshold)
    quantity, free = quantity or deciding(result, criterion), free_hyperparameters(result)
    pair = [
        free[title] for title in _pair(result, x, y, list(sensitivity(result, criterion, quantity).index))
    ]
    (part, first, along), (_, second, upward) = pair
    family, unit = result.families[part], np.linspace(0, 1, 11 if result.is_costly else 21)
    across, up, points = along.at(unit), upward.at(unit), {}
    for place in np.ndindex(len(up), len(across)):
        with suppress(ValueError):  # two shares of a simplex may leave no room for the others
            points[place] = family.centred(**{first: across.item(place[1]), second: up.item(place[0])})

    def surface(name: str) -> Floats:
        least, greatest = answers(result, criterion, name, part, np.array(list(points.values())))
        heights = np.full((len(up), len(across)), np.nan)
        heights[tuple(np.transpose(list(points)))] = np.where(least == greatest, least, np.nan)
        return heights

    chances = surface("p_greater")
    words = (names.hyperparameter(result, part, name) for name in (first, second))
    measure, is_own, name = result.measure, is_effect(quantity), names.quantity(quantity, criterion)
    found = _Slice(
        tuple(f"{what} ({whose})" if whose else what for what, whose in words),
        [along.geometric, upward.geometric],
        across,
        up,
        chances,
        chances if quantity == "p_greater" else surface(quantity) * (measure.scale if is_own else 1),
        is_own and measure.is_ratio,
        with_unit(name, measure) if is_own else name,
    )
    return layers.add(
        ax, _paint, Layer(found, criterion, color, label, **names.of_layer(result)), ["hyperparameters"]
    )


def contour_choices(result: Analysis) -> dict[str, str]:
    """The hyperparameters that a contour can show, with their parts: those that vary beside another."""
    parts = {title: part for title, (part, *_) in free_hyperparameters(result).items()}
    return {title: part for title, part in parts.items() if list(parts.values()).count(part) > 1}


def deciding(result: Analysis, criterion: Criterion) -> str:
    interval = result.interval(criterion.level)
    low, high, at = linked(result.measure, [interval.lower, interval.upper, criterion.threshold])
    if np.isinf([low, high]).any():
        return "p_greater"
    return "interval_lower" if low + high > 2 * at else "interval_upper"


def _pair(result: Analysis, x: str | None, y: str | None, ranked: list[str]) -> tuple[str, str]:
    if not (parts := contour_choices(result)):
        raise ValueError(
            f"A contour needs two hyperparameters that vary in one family, which {result.priors} lacks. "
            "Give ranges for two, or use tornado."
        )
    part = next(parts[title] for title in (x, y, *ranked) if title in parts)
    others = (title for title in ranked if parts.get(title) == part and title not in (x, y))
    x, y = x or next(others), y or next(others)
    if x == y or {parts.get(x), parts.get(y)} != {part}:
        own = (title for title in parts if parts[title] == part)
        raise ValueError(f"x and y must be two of {', '.join(own)}; got {x!r} and {y!r}.")
    return x, y


def _paint(ax: Axes, drawn: list[Layer[_Slice]]) -> None:
    words = drawn[0].content.hyperparameters
    entries = _fill(ax, drawn[0]) if len(drawn) == 1 else []
    entries = [each for layer in drawn for each in _boundary(ax, layer, len(drawn) > 1)] + entries
    for place, (axis, letter) in enumerate(((ax.xaxis, "x"), (ax.yaxis, "y"))):
        steps = np.concatenate([getattr(layer.content, letter) for layer in drawn])
        is_log = drawn[0].content.are_geometric[place] and steps.max() > 10 * steps.min()
        ax.set(**{f"{letter}scale": "log" if is_log else "linear"})
        ax.set(**{f"{letter}lim": (steps.min(), steps.max())})
        plain_ticks(axis, is_log)
        axis.set_label_text(style.literal(words[place], 44, 2))
    style.title(ax, layers.common_title(drawn))
    style.legend(ax, entries, height=3.3, width=4.3)


def _fill(ax: Axes, layer: Layer[_Slice]) -> style.Entries:
    """Shade the surface, and return legend entries for what has no shade."""
    (*_, x, y, _, heights, is_ratio, label), pale = layer.content, style.tint(layer.ink)
    shown = np.ma.masked_invalid(heights)
    blank: style.Entries = []
    if np.ma.is_masked(shown):
        words = "Outside the set, or no single finite value"
        blank.append((Patch(facecolor="white", edgecolor=style.GREY, linewidth=0.6), words))
    if not shown.count():
        return blank
    low, high = float(shown.min()), float(shown.max())
    if high - low <= 1e-7 * max(abs(low), abs(high)) + 1e-10:
        ax.contourf(x, y, shown * 0, [-1, 1], colors=[pale])
        return [(Patch(color=pale), f"{capital(label)} is {signs(f'{low:.4g}')}"), *blank]
    if is_ratio and high > 20 * low > 0:
        powers = np.log10([low, high])
        levels = 10.0 ** np.asarray(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(*powers)).clip(-300, 300)
        levels = np.unique([float(f"{each:.2g}") for each in levels])
    else:
        levels = np.asarray(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(low, high))
    # Only the lighter shades, so that the boundary shows on all of them.
    shades = ListedColormap([style.tint(layer.ink, each) for each in np.linspace(0.06, 0.6, len(levels) - 1)])
    filled = ax.contourf(
        x, y, shown.clip(levels[0], levels[-1]), levels, cmap=shades, norm=BoundaryNorm(levels, shades.N)
    )
    ax.contour(filled, colors="white", linewidths=0.5, linestyles="-")
    bar = ax.inset_axes((1.04, 0, 0.04, 1), xticks=[])
    bar.pcolormesh(np.arange(shades.N)[:, None], cmap=shades)
    bar.set_yticks(range(len(levels)), list(map(tick, levels)), fontsize=9)
    bar.yaxis.set(ticks_position="right", label_position="right")
    bar.set_ylabel(style.literal(capital(label), 30))
    return blank


def _boundary(ax: Axes, layer: Layer[_Slice], is_brief: bool) -> style.Entries:
    """Hatch where the verdict is reached, if it is not reached everywhere."""
    _, _, x, y, chances, *_ = layer.content
    (small, large), lead = layer.criterion.ends, f"{layer.label}: " * bool(layer.label)
    ink = layer.ink if is_brief else style.INK
    # Normal scores are nearly straight between grid points, where probabilities are not.
    known, shown = chances[~np.isnan(chances)], np.ma.masked_invalid(np.clip(ndtri(chances), -8, 8))
    verdicts = {VERDICTS[code] for code in layer.criterion.verdict_codes(known, known)}
    if len(verdicts) == 1:
        return [(style.key(""), f"{lead}No decision boundary: “{verdicts.pop()}” throughout this slice")]
    entries: style.Entries = []
    for verdict, edge, region, hatch in ((GREATER, large, [large, 1], "/"), (LESS, small, [0, small], "\\")):
        if verdict in verdicts:
            levels = np.clip(ndtri(region), -9, 9)
            if is_brief:
                ax.contourf(x, y, shown, levels, colors=[ink], alpha=0.15)
            else:
                ax.contourf(x, y, shown, levels, colors="none", hatches=[hatch])
            ax.contour(x, y, shown, [ndtri(edge)], colors=[ink], linewidths=2, linestyles="-")
            look: dict[str, Any] = (
                {"fc": style.tint(ink)} if is_brief else {"fc": "white", "hatch": hatch * 3}
            )
            words = f"{lead}Verdict “{verdict}”, up to the decision boundary"
            entries.append((Patch(edgecolor=ink, linewidth=1.5, **look), words))
    return entries
