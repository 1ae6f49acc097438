"""A design's curves: its power against the first risk, and its type I error against the second."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from ..analysis.criterion import DEPENDS, GREATER, LESS, VERDICTS
from ..analysis.design.null import NullCurve
from ..analysis.design.plan import Design, risk
from ..data.table import GROUPS
from ..numerics.arrays import Floats
from . import style
from .verdicts import question

Designs = Design | Mapping[str, Design]

_DASHES: dict[str, Any] = {GREATER: "-", LESS: (0, (4, 1.5)), DEPENDS: (0, (1, 1.5))}
# The power curve runs this many standard errors to either side of the threshold.
_REACH = 5


def power(
    plans: Designs,
    ax: Axes | None = None,
    *,
    risks: Sequence[float],
    groups: Sequence[str] = GROUPS,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw the chance of each verdict against the first group's true risk.

    Parameters
    ----------
    plans
        From `design`; or several, by name, that ask one question.
    risks
        The two groups' true risks. The first is marked, and the second is held.
    groups
        Their names.
    ax, color, label
        As for `pbox`.
    """
    named, (first, second) = _named(plans, label), (risk("first", risks[0]), risk("second", risks[1]))
    one = next(iter(named.values()))
    at_threshold = float(np.clip(NullCurve.of(one.criterion).first_risk(second), 0, 1))
    centres, sizes = np.array([at_threshold, second]), np.min([each.sizes for each in named.values()], axis=0)
    reach = _REACH * np.sqrt(((centres * (1 - centres) + 2 / sizes) / sizes).sum())
    reach = max(reach, 1.2 * abs(first - at_threshold))
    firsts = np.linspace(max(at_threshold - reach, 0), min(at_threshold + reach, 1), 121)
    pairs = np.column_stack([firsts, np.full(len(firsts), second)])
    entries = _curves(ax := style.axes(ax), named, lambda plan: pairs, 0, list(_DASHES), color)
    entries.append((ax.axvline(at_threshold, color=style.GREY, linewidth=0.8), "Effect at the threshold"))
    entries.append((ax.axvline(first, color=style.INK, linewidth=0.8, linestyle="-."), "Assumed risk"))
    words = f"True risk in {groups[0]}, with {100 * second:.3g}% in {groups[1]}"
    ax.set(ylim=(0, 1.02), ylabel="Chance of the verdict")
    return _finish(ax, named, entries, words)


def type_one_error(
    plans: Designs,
    ax: Axes | None = None,
    *,
    within: Sequence[float] = (0, 1),
    groups: Sequence[str] = GROUPS,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw the chance of a wrong claim, with the effect at the threshold, against the second group's risk.

    The risk runs `within` a range. The other arguments are as for `power`.
    """
    named = _named(plans, label)
    criterion = next(iter(named.values())).criterion
    null = NullCurve.of(criterion, within)

    def pairs(plan: Design) -> Floats:
        return null.risks(np.union1d(null.grid(plan.sizes), np.linspace(null.low, null.high, 101)))

    entries = _curves(ax := style.axes(ax), named, pairs, 1, [GREATER, LESS], color)
    nominal = ax.axhline(criterion.ends[0], color=style.GREY, linewidth=0.8)
    entries.append((nominal, f"Nominal {100 * criterion.ends[0]:.3g}%"))
    ax.set(ylim=(0, min(1.08 * ax.dataLim.y1, 1.02)), ylabel="Type I error")
    return _finish(ax, named, entries, f"True risk in {groups[1]}")


def _named(plans: Designs, label: str | None) -> Mapping[str, Design]:
    named = {label or "": plans} if isinstance(plans, Design) else plans
    if not isinstance(named, Mapping) or not all(isinstance(each, Design) for each in named.values()):
        raise TypeError(f"plans must be a result of design, or a dict of them; got {plans!r}.")
    if len({each.criterion for each in named.values()}) != 1:
        raise ValueError("The designs must share one measure, threshold and level. Draw a figure for each.")
    return named


def _curves(
    ax: Axes,
    named: Mapping[str, Design],
    pairs_of: Callable[[Design], Floats],
    group: int,
    verdicts: list[str],
    color: Any,
) -> style.Entries:
    """A colour for each design and a dash for each verdict; a lone design's verdicts have colours too."""
    is_lone = list(named) == [""] and color is None
    inks = {GREATER: style.ORANGE, LESS: style.BLUE, DEPENDS: style.GREY}
    shown: dict[str, None] = {}
    for name, plan in named.items():
        earlier = sum(line.get_gid() == GREATER for line in ax.lines)
        ink = color or style.PALETTE[earlier % len(style.PALETTE)]
        chances = plan.along(pairs := pairs_of(plan))
        for verdict in verdicts:
            curve = chances[:, VERDICTS.index(verdict)]
            if verdict != DEPENDS or (is_lone and curve.any()):
                look = {"color": inks[verdict] if is_lone else ink, "linestyle": _DASHES[verdict]}
                ax.plot(pairs[:, group], curve, gid=verdict, label=f"_{name}", linewidth=1.6, **look)
                shown[verdict] = None
    entries: style.Entries = [
        (line, name) for line in ax.lines if line.get_gid() == GREATER and (name := str(line.get_label())[1:])
    ]
    return entries + [
        (Line2D([], [], color=inks[each] if is_lone else style.INK, linestyle=_DASHES[each]), f"“{each}”")
        for each in shown
    ]


def _finish(ax: Axes, named: Mapping[str, Design], entries: style.Entries, across: str) -> Axes:
    ax.margins(x=0)
    ax.set_xlabel(style.literal(across, 60, 2))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.4g}%"))
    sizes, one = {each.sizes for each in named.values()}, next(iter(named.values()))
    patients = ["{:,} and {:,} patients".format(*one.sizes)] * (len(sizes) == 1)
    style.title(ax, ["; ".join([*patients, question(one.criterion)])])
    style.legend(ax, entries, columns=2)
    return ax
