"""Several results on one axes.

Each call of a figure adds a layer, and all the layers are drawn afresh: the limits, the colours and the
legend of one depend on the others.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any, Generic, TypeVar

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like

from ..analysis.criterion import Criterion
from . import style

Content = TypeVar("Content")


@dataclass(frozen=True)
class Layer(Generic[Content]):
    """What one result adds to a figure. `data` and `priors` are words, for a title or a legend."""

    content: Content
    criterion: Criterion
    color: Any = None
    label: str | None = None
    data: Sequence[str] = ()
    priors: str = ""
    further: Sequence[Criterion] = ()  # whose thresholds are marked too

    @property
    def criteria(self) -> list[Criterion]:
        return [self.criterion, *self.further]

    @property
    def ink(self) -> Any:
        return style.BLUE if self.color is None else self.color


Paint = Callable[[Axes, list[Layer[Content]]], None]


@dataclass
class _Drawn:
    paint: Paint[Any] | None = None
    layers: list[Layer[Any]] = field(default_factory=list)
    artists: list[Artist] = field(default_factory=list)


def add(ax: Axes | None, paint: Paint[Content], layer: Layer[Content], same: Sequence[str] = ()) -> Axes:
    """Paint this layer with any that `paint` has put on these axes. The fields in `same` must agree."""
    if layer.color is not None and not is_color_like(layer.color):
        raise ValueError(
            f"color must be one of matplotlib's, such as 'teal' or '#0b4f8a'; got {layer.color!r}."
        )
    with matplotlib.rc_context(style.PLAIN_TEXT):
        ax = style.axes(ax)
        drawn = vars(ax).get("_oddsbox", _Drawn())
        if drawn.paint is not paint or any(each.axes is not ax for each in drawn.artists[:1]):
            drawn = _Drawn()  # another kind of figure, or the axes have been cleared since
        layers = [*drawn.layers, layer]
        scales = [
            {"measure": each.criterion.measure.label} | {name: getattr(each.content, name) for name in same}
            for each in (layers[0], layer)
        ]
        for name, value in scales[0].items():
            if value != scales[1][name]:
                raise ValueError(
                    f"These axes have the {name} {value!r}, not {scales[1][name]!r}: use other axes."
                )
        for artist in drawn.artists:
            if artist in ax.get_children():
                artist.remove()
        others = set(ax.get_children())
        paint(ax, _told_apart(layers))
        vars(ax)["_oddsbox"] = _Drawn(
            paint, layers, [each for each in ax.get_children() if each not in others]
        )
    return ax


def common_title(layers: Sequence[Layer[Any]]) -> Sequence[str]:
    return layers[0].data if len({tuple(each.data) for each in layers}) == 1 else ()


def _told_apart(layers: list[Layer[Content]]) -> list[Layer[Content]]:
    """Give each of several layers a colour and a label, if it has none. The label says what differs."""
    if len(layers) == 1:
        return layers
    taken = [each.color for each in layers if isinstance(each.color, str)]
    colors = cycle([each for each in style.PALETTE if each not in taken] or style.PALETTE)
    same_data, same_priors = len({tuple(x.data) for x in layers}) == 1, len({x.priors for x in layers}) == 1
    told = []
    for number, layer in enumerate(layers, 1):
        words = [*(() if same_data else layer.data), "" if same_priors else layer.priors]
        label = layer.label or "; ".join(filter(None, words)) or f"Result {number}"
        told.append(replace(layer, color=next(colors) if layer.color is None else layer.color, label=label))
    return told
