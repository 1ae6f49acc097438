"""The p-box, after the data and before them."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from scipy.special import ndtr

from .. import arguments
from ..analysis.result import Analysis
from ..bounds.pbox import PBox
from ..numerics.arrays import Floats
from ..text import capital
from . import curves, layers, names, style
from .curves import IN_VIEW, SCORES, Curve
from .layers import Layer
from .scales import Window, linked, near

_MOST_CURVES = 1000
_BEFORE: dict[str, Any] = {"color": style.GREY, "linewidth": 0.8, "zorder": 0.9}


class _Band(NamedTuple):
    result: Analysis
    scores: Floats
    edges: Floats
    inside: list[Floats]
    before: Floats | str  # the edges with no data, or words in their place


def pbox(
    result: Analysis | PBox,
    ax: Axes | None = None,
    *,
    level: float = 0.95,
    threshold: float | None = None,
    interior: int = 0,
    before: bool = False,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw the band that holds every prior's posterior CDF, and name the priors that attain it.

    Parameters
    ----------
    result
        An analysis, or its `pbox()`.
    ax
        The axes to draw on, which are returned. By default, those of a new figure.
    level
        The level of the robust interval that is marked.
    threshold
        A value to mark beside the null.
    interior
        How many of the sweep's interior priors to draw as thin CDFs.
    before
        Whether to draw the band of the priors themselves behind it.
    color, label
        Its colour, and its name in the legend. Several results on one axes get their own by default.
    """
    analysis: Analysis = result.analysis if isinstance(result, PBox) else result
    criterion, count = (
        analysis.criterion(level, threshold),
        arguments.whole("interior", interior, 0, _MOST_CURVES),
    )
    scores, edges = curves.edges(analysis)
    band = _Band(
        analysis, scores, edges, curves.inside(analysis, count, scores), _before(analysis) if before else ""
    )
    return layers.add(ax, _paint, Layer(band, criterion, color, label, **names.of_layer(analysis)))


def _before(result: Analysis) -> Floats | str:
    try:
        empty = result.before()
    except ValueError:
        return f"Before the data, these priors give the {result.measure.symbol} no distribution"
    return curves.edges(empty)[1]


def _paint(ax: Axes, drawn: list[Layer[_Band]]) -> None:
    measure, spanned = drawn[0].criterion.measure, list[Floats]()
    for band, criterion in ((layer.content, layer.criterion) for layer in drawn):
        interval = band.result.interval(criterion.level)
        own = np.append(band.edges[:, IN_VIEW], linked(measure, [interval.lower, interval.upper]))
        spanned += [own] if isinstance(band.before, str) else [own, near(own, band.before[:, IN_VIEW], 1.5)]
    window = Window.of_links(drawn, np.concatenate(spanned))
    marks = window.draw(ax)
    entries = [each for layer in drawn for each in _band(ax, window, layer, len(drawn) > 1)]
    ax.set(ylim=(-0.03, 1.03), ylabel="Cumulative probability")
    style.title(ax, layers.common_title(drawn))
    style.legend(ax, entries + marks)


def _band(ax: Axes, window: Window, layer: Layer[_Band], is_brief: bool) -> style.Entries:
    """Draw one result. Among others it has one colour and one entry in the legend."""
    (result, _, edges, inside, before), ink = layer.content, layer.ink
    interval, earlier = result.interval(layer.criterion.level), style.Entries()
    if isinstance(before, str):
        earlier = [(style.key(""), before)] * bool(before)
    else:
        look = _BEFORE | ({"color": ink, "linestyle": ":"} if is_brief else {})
        for edge in before:
            _cdf(ax, window, edge, look)
        _fill(ax, window, before, look["color"], 0.05 if is_brief else 0.13)
        words = f"{layer.label}, before the data" if is_brief else "Before the data"
        words += ": any distribution at all" * bool(
            before[0, -1] <= window.low and before[1, 0] >= window.high
        )
        earlier = [
            (Patch(fc=style.tint(look["color"], 0.13), ec=look["color"], ls=look.get("linestyle")), words)
        ]
    _fill(ax, window, edges, ink, 0.2)
    if is_brief:
        for edge in edges:
            _cdf(ax, window, edge, {"color": ink, "linewidth": 1.4})
        words = f"{layer.label}: {names.interval(result, layer.criterion)}"
        entries: style.Entries = [(Patch(facecolor=style.tint(ink), edgecolor=ink, linewidth=1.4), words)]
    else:
        entries = _edges(ax, window, layer)
    thin = {"color": ink if is_brief else style.GREY, "linewidth": 0.4, "alpha": 0.5, "zorder": 1.4}
    lines = [_cdf(ax, window, curve, thin) for curve in inside]
    ends = np.array([interval.lower, interval.upper])
    shown = ends == window.clip(ends)
    (dots,) = ax.plot(
        ends[shown], np.array(layer.criterion.ends)[shown], "o", ms=4.5, c=ink if is_brief else style.INK
    )
    if not is_brief:
        entries += [(line, f"{len(lines)} priors inside the set") for line in lines[:1]]
        entries.append((dots, capital(names.interval(result, layer.criterion))))
    return [*earlier, *entries]


def _edges(ax: Axes, window: Window, layer: Layer[_Band]) -> style.Entries:
    """Draw the two edges, each with the prior whose CDF it is. If that moves along it, draw one apart."""
    result, scores, edges, *_ = layer.content
    looks, lead = style.pair(layer.color), f"{layer.label}: " if layer.label else ""
    interval = result.interval(layer.criterion.level)
    if interval.standing == "single" and np.allclose(edges[0], edges[1], 1e-9, 0):
        words = "Posterior CDF" + names.at_point(result.measure, edges[0])
        return [(_cdf(ax, window, edges[0], looks[0]), lead + words)]
    entries, apart = [], []
    for side, (name, end, dashes) in enumerate((("Upper", "lower", ":"), ("Lower", "upper", "-."))):
        line, member = _cdf(ax, window, edges[side], looks[side]), interval.members[side]
        own, words = Curve.of(result, member, side).quantiles_from(scores), f"{lead}{name} CDF"
        if not np.allclose(own, edges[side], 0, 1e-4 * (window.high - window.low)):
            apart.append((own, dashes, f"Prior at the {end} end: {names.told(result, member)}"))
        elif interval.standing != "single":
            words += f", under {names.told(result, member)}"
        entries.append((line, words + names.at_point(result.measure, edges[side])))
    return entries + [
        (_cdf(ax, window, own, {"color": style.INK, "linestyle": dashes, "linewidth": 0.8}), words)
        for own, dashes, words in apart
    ]


def _fill(ax: Axes, window: Window, edges: Floats, color: Any, alpha: float) -> None:
    left, right = window.beyond(np.pad(edges, ((0, 0), (1, 1)), "edge"))
    heights = np.concatenate([[0], ndtr(SCORES), [1]])
    ax.fill_betweenx(heights, left, right, color=color, alpha=alpha, linewidth=0)


def _cdf(ax: Axes, window: Window, quantiles: Floats, look: dict[str, Any]) -> Artist:
    x = window.beyond(np.concatenate([[-np.inf], quantiles[:1], quantiles, quantiles[-1:], [np.inf]]))
    return ax.plot(x, np.concatenate([[0, 0], ndtr(SCORES), [1, 1]]), **look)[0]
