"""How the answer moves with one hyperparameter at a time."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from ..analysis.criterion import Criterion
from ..analysis.result import Analysis
from ..analysis.sensitivity import free_hyperparameters, is_effect, sensitivity
from ..numerics.arrays import Floats
from ..posterior.measures import MEASURES
from ..rounding import signs
from . import layers, names, style
from .layers import Layer
from .scales import Window

_COLUMNS = ["least", "greatest", "at_low", "at_high", "at_centre"]


class _Bars(NamedTuple):
    quantity: str
    labels: list[str]
    values: Floats  # (column, hyperparameter)


def tornado(
    result: Analysis,
    ax: Axes | None = None,
    *,
    quantity: str = "median",
    level: float = 0.95,
    threshold: float | None = None,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw how far each hyperparameter moves a quantity, with the others at their centres.

    `quantity` is as for `Analysis.sensitivity`, which gives the numbers, and the rest as for `pbox`.
    """
    criterion = result.criterion(level, threshold)
    frame, free, labels = sensitivity(result, criterion, quantity), free_hyperparameters(result), []
    for part, name, each in (free[title] for title in frame.index):
        what, whose = names.hyperparameter(result, part, name)
        reach = signs(f"{each.low:.3g} to {each.high:.3g}")
        labels.append(f"{what}: {reach}\n{style.literal(whose, 28, 1)}".strip())
    bars = _Bars(
        names.quantity(quantity, criterion), labels, frame[_COLUMNS].to_numpy(float, na_value=np.nan).T
    )
    if not is_effect(quantity):  # a probability is drawn as a difference is: on a bounded, linear axis
        linear = MEASURES["rd" if quantity == "p_greater" else "log_or"]
        criterion = Criterion.of(replace(linear, scale=1), level)
    return layers.add(
        ax, _paint, Layer(bars, criterion, color, label, **names.of_layer(result)), ["quantity"]
    )


def _paint(ax: Axes, drawn: list[Layer[_Bars]]) -> None:
    quantity = drawn[0].content.quantity
    style.title(ax, layers.common_title(drawn))
    keys = [
        [(text, each.content.labels[:place].count(text)) for place, text in enumerate(each.content.labels)]
        for each in drawn
    ]
    order = list(dict.fromkeys(key for own in keys for key in own))
    ax.axison = bool(order)
    if not order:
        ax.text(0.5, 0.5, "No hyperparameter varies", ha="center", transform=ax.transAxes)
        return
    window = Window.of(drawn, np.hstack([layer.content.values[:2] for layer in drawn]), marks=False)
    marks = window.draw(ax, label=quantity, marks=not quantity.startswith("P("))
    entries: style.Entries = [(Patch(fc=style.tint(x.ink), ec=x.ink), x.label) for x in drawn if x.label]
    arrows: style.Entries = []
    for place, (layer, own) in enumerate(zip(drawn, keys, strict=True)):
        values, height = layer.content.values, 0.5 if len(drawn) == 1 else 0.8 / len(drawn)
        rows = np.array([order.index(key) for key in own]) + height * (place - (len(drawn) - 1) / 2)
        left, right = window.clip(values[:2])
        ax.barh(rows, right - left, height, left, color=style.tint(layer.ink), ec=layer.ink, linewidth=0.6)
        low, high, centre = np.where(window.clip(values[2:]) == values[2:], values[2:], np.nan)
        ax.plot(low, rows, "o", color=layer.ink, markerfacecolor="white", markersize=6)
        ax.plot(high, rows, "s", color=layer.ink, markersize=6)
        ax.vlines(centre, rows - height / 2, rows + height / 2, color=style.INK, linewidth=1)
        arrows += window.arrows(ax, values[:2], rows)
    ink = drawn[0].ink if len(drawn) == 1 else style.INK
    entries += [
        (style.key("o", ink, markerfacecolor="white"), "At its low end"),
        (style.key("s", ink), "At its high end"),
        (style.key("|", markersize=10), "All at centres"),
    ]
    ax.set_yticks(range(len(order)), [text for text, _ in order], fontsize=style.SMALL)
    ax.set_ylim(len(order) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0, pad=7)
    pitch = max(0.45, 0.2 * len(drawn))
    style.legend(ax, entries + arrows[:1] + marks, columns=2, height=0.3 + pitch * len(order), width=4.2)
