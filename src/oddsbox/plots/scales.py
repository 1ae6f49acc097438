"""The axis of an effect: its range, plain ticks for ratios, and the marks for the null and a threshold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator, NullLocator, ScalarFormatter
from numpy.typing import ArrayLike

from ..analysis.printed import with_unit
from ..numerics.arrays import Floats
from ..posterior.measures import Measure
from ..text import capital
from .layers import Layer
from .style import GREY, INK, Entries, key

_WIDEST_LOG = 60.0
_DECADES = ((1, 1.5, 2, 3, 5, 7), (1, 2, 3, 5), (1, 2, 5), (1, 3))  # ticks in a decade, as room allows
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Window:
    """The part of a measure's range that is shown. `low` and `high` are logs for a ratio."""

    measure: Measure
    thresholds: tuple[float, ...]
    low: float
    high: float

    @classmethod
    def of(cls, layers: Sequence[Layer[Any]], values: ArrayLike, marks: bool = True) -> Self:
        """Span the finite values and, with `marks`, the null and thresholds. Leave room for infinite ones."""
        return cls.of_links(layers, linked(layers[0].criterion.measure, values), marks)

    @classmethod
    def of_links(cls, layers: Sequence[Layer[Any]], links: Floats, marks: bool = True) -> Self:
        measure = layers[0].criterion.measure
        thresholds = tuple(each.threshold for layer in layers for each in layer.criteria)
        points = np.append(links, linked(measure, [measure.null, *thresholds] if marks else []))
        finite = points[np.isfinite(points)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
        if measure.is_ratio:
            low, high = np.clip([low, high], -_WIDEST_LOG, _WIDEST_LOG)
        width = high - low if high - low > 1e-9 * abs(high) else min(10.0, 4 * measure.link.span)
        below, above = (0.25 if end in points else 0.05 for end in (-np.inf, np.inf))
        return cls(measure, thresholds, float(low - below * width), float(high + above * width))

    @property
    def ends(self) -> Floats:
        return self.measure.from_link(np.array([self.low, self.high]))

    def clip(self, values: ArrayLike) -> Floats:
        """Values that can be drawn: those outside the window, 0 and infinity among them, move to its edge."""
        return np.asarray(np.clip(np.asarray(values, dtype=float), *self.ends))

    def beyond(self, links: Floats) -> Floats:
        """Values from their logs, kept near the window so that a curve leaves it but does not overflow."""
        spare = self.high - self.low
        return self.measure.from_link(np.clip(links, self.low - spare, self.high + spare))

    def draw(self, ax: Axes, along: Literal["x", "y"] = "x", label: str = "", marks: bool = True) -> Entries:
        """Set up the axis, and return legend entries for the marks that it shows."""
        axis, line = (ax.xaxis, ax.axvline) if along == "x" else (ax.yaxis, ax.axhline)
        ax.set(**{f"{along}scale": "log" if self.measure.is_ratio else "linear"})
        ax.set(**{f"{along}lim": self.ends})
        plain_ticks(axis, self.measure.is_ratio, self.measure.scale)
        label = with_unit(label or self.measure.label, self.measure, "{} (percentage points)")
        axis.set_label_text(capital(label) + " (log scale)" * self.measure.is_ratio)
        null, entries = self.measure.null, Entries()
        for name, values, look in (
            ("Threshold", set(self.thresholds) - {null}, {"color": INK, "linestyle": (0, (6, 2, 1, 2))}),
            ("No effect", {null}, {"color": GREY}),
        ):
            if shown := sorted(x for x in values if marks and self.ends[0] < x < self.ends[1]):
                lines = [line(x, linewidth=0.9, zorder=1.5, **look) for x in shown]
                ticks = ", ".join(tick(self.measure.scale * x) for x in shown)
                entries.append((lines[0], f"{name}{'s' * (len(shown) > 1)} ({ticks})"))
        return entries

    def arrows(self, ax: Axes, ends: Floats, rows: Floats) -> Entries:
        """Put an arrow wherever the ends (2, row) leave the window, and return its legend entry."""
        outside = {"<": ends < self.ends[0], ">": ends > self.ends[1]}
        for edge, (marker, leaves) in zip(self.ends, outside.items(), strict=True):
            at = rows[leaves.any(axis=0)]
            if len(at):
                ax.plot([edge] * len(at), at, marker, c=INK, ms=6.5, clip_on=False, in_layout=False, zorder=3)
        lost = linked(self.measure, ends[outside["<"] | outside[">"]])
        words = (
            f"Runs to {'0' if self.measure.is_ratio else '−∞'} or ∞"
            if np.isinf(lost).all()
            else "Runs off the axis"
        )
        return [(key(">"), words)] if len(lost) else []


def linked(measure: Measure, values: ArrayLike) -> Floats:
    with np.errstate(divide="ignore"):
        return measure.to_link(np.asarray(values, dtype=float))


def near(core: Floats, others: Floats, widths: float) -> Floats:
    """The finite `others`, brought within so many widths of the core, so that they do not flatten it."""
    core, others = np.append(core[np.isfinite(core)], 0), others[np.isfinite(others)]
    reach = widths * np.ptp(core) or np.inf
    return np.asarray(np.clip(others, core.min() - reach, core.max() + reach))


def plain_ticks(axis: Axis, is_log: bool, scale: float = 1) -> None:
    """The ticks read `scale` times what is plotted."""
    axis.set_major_locator(_RoundTicks(is_log))
    axis.set_minor_locator(NullLocator())
    plain = FuncFormatter(lambda value, _: tick(scale * value))
    axis.set_major_formatter(plain if is_log or scale != 1 else ScalarFormatter(useOffset=False))


def tick(value: float) -> str:
    """Such as 0.5, 20 or, only far from 1, 10⁻⁸."""
    if value == 0 or 1e-4 <= abs(value) < 1e5:
        return f"{value + 0.0:.10g}".replace("-", "−")
    digits, power = f"{value:.9e}".split("e")
    factor = f"{float(digits):.10g}×".replace("-", "−")
    return f"{'' if factor == '1×' else factor}10{str(int(power)).translate(_SUPERSCRIPTS)}"


class _RoundTicks(Locator):
    """Round numbers, as many as fit. On a log axis of any span, 1 is among them."""

    def __init__(self, is_log: bool) -> None:
        self.is_log = is_log

    def __call__(self) -> list[float]:
        assert isinstance(self.axis, Axis)
        low, high = sorted(self.axis.get_view_interval())
        most = min(max(self.axis.get_tick_space(), 3), 8)
        if not self.is_log or (decades := math.log10(high / low)) < 0.55:
            ticks = MaxNLocator(min(most, 6), steps=[1, 2, 5, 10]).tick_values(low, high)
            return [each if abs(each) > 1e-9 * (high - low) else 0 for each in ticks]
        steps = next((each for each in _DECADES if len(each) * decades <= most), (1,))
        stride = math.ceil(decades / most)
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        return [float(f"{step}e{power}") for power in powers if power % stride == 0 for step in steps]
