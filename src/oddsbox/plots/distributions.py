"""The p-box, and the densities of the extremal posteriors."""

from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from scipy.interpolate import PchipInterpolator
from scipy.special import ndtr

from .. import arguments
from ..analysis.one_table import TableAnalysis as Analysis
from ..bounds.members import Members
from ..bounds.pbox import PBox
from ..bounds.sweep import interior_points
from ..numerics.arrays import Floats
from ..posterior.measures import MEASURES
from ..posterior.questions import Quantile, Question, QuickTail
from ..rounding import percent, span
from . import names, style
from .scales import Window

# In normal scores. Further out a CDF cannot be told from 0 or 1, and quantiles cost far more.
_REACH = 3.05
_SCORES = np.linspace(-_REACH, _REACH, 281)
_IN_VIEW = np.abs(_SCORES) < 2.7
_MOST_CURVES = 1000
_UNSEEN = 5e-4  # as a share of the band's width, about the width of a hairline


def pbox(
    result: Analysis | PBox,
    ax: Axes | None = None,
    *,
    level: float = 0.95,
    threshold: float | None = None,
    interior: int = 0,
) -> Axes:
    """Draw the band that holds every prior's posterior CDF, and name the priors that attain it.

    Parameters
    ----------
    result
        From `analyze`, or its `pbox()`.
    ax
        The axes to draw on, which are returned. By default, those of a new figure.
    level
        The level of the robust interval that is marked.
    threshold
        A value to mark beside the null.
    interior
        How many of the sweep's interior priors to draw as thin CDFs.
    """
    if isinstance(result, PBox):
        return pbox(result.analysis, ax, level=level, threshold=threshold, interior=interior)
    if interior not in range(_MOST_CURVES + 1):
        raise ValueError(f"interior must be a whole number from 0 to {_MOST_CURVES}; got {interior!r}.")
    cut, interval = result.measure.threshold(threshold), result.interval(level)
    logs, is_proved = _in_logs(result), interval.method == "theorem"
    scores, edges = _edges(logs.pbox())
    window = _window(result, cut, edges[:, _IN_VIEW], [interval.lower, interval.upper])

    ax = style.axes(ax)
    marks = window.draw(ax)
    left, right = window.beyond(edges)
    heights = np.concatenate([[0], ndtr(_SCORES), [1]])
    left, right = (np.concatenate([edge[:1], edge, edge[-1:]]) for edge in (left, right))
    entries: list[tuple[Artist, str]] = []
    if result.priors.is_single and np.array_equal(left, right):
        entries.append((_cdf(ax, window, edges[0], style.LOW), "Posterior CDF" + _at_end(result, edges[0])))
    else:
        ax.fill_betweenx(heights, left, right, color=style.PALE, linewidth=0)
        priors = interval.lower_prior, interval.upper_prior
        sides = zip(("Upper", "Lower"), edges, priors, (style.LOW, style.HIGH), strict=True)
        for side, edge, prior, look in sides:
            where = f", at {names.member(result, prior)}" if is_proved and not result.priors.is_single else ""
            entries.append((_cdf(ax, window, edge, look), f"{side} CDF{where}{_at_end(result, edge)}"))
        if not is_proved:
            # The attaining prior moves along an edge, so those at the interval's ends are drawn apart.
            own = _quantiles(logs, np.array([member.values for member in interval.members]), scores)
            for place, (end, dashes) in enumerate((("lower", ":"), ("upper", "-."))):
                look = {"color": style.INK, "linestyle": dashes, "linewidth": 0.8}
                label = f"Prior at the {end} end: {names.member(result, priors[place])}"
                entries.append((_cdf(ax, window, own[place, place], look), label))
    if len(inside := interior_points(result.families[""], int(interior))):
        thin = {"color": style.GREY, "linewidth": 0.4, "alpha": 0.5, "zorder": 1.4}
        lines = [_cdf(ax, window, curve, thin) for curve in _quantiles(logs, inside, scores)[0]]
        entries.append((lines[0], f"{len(lines)} priors inside the set"))

    ends = np.array([interval.lower, interval.upper])
    shown = ends == window.clip(ends)
    (dots,) = ax.plot(
        ends[shown], np.array(arguments.tail_probabilities(level))[shown], "o", ms=4.5, c=style.INK
    )
    name = f"{percent(level)} interval" if result.priors.is_single else f"Robust {percent(level)} interval"
    entries.append((dots, f"{name}: {names.signs(span(interval.lower, interval.upper, 3))}"))
    ax.set(ylim=(-0.03, 1.03), ylabel="Cumulative probability")
    style.title(ax, result.table)
    style.legend(ax, entries + marks)
    return ax


def densities(
    result: Analysis, ax: Axes | None = None, *, level: float = 0.95, threshold: float | None = None
) -> Axes:
    """Draw the posteriors of the two priors that attain the ends of the robust interval.

    For a ratio the density is that of its log, so that areas on the log axis are probabilities.

    Parameters
    ----------
    result, ax, level, threshold
        As for `pbox`.
    """
    cut, interval = result.measure.threshold(threshold), result.interval(level)
    logs, priors = _in_logs(result), (interval.lower_prior, interval.upper_prior)
    values, sides = np.array([member.values for member in interval.members]), np.arange(2)
    # Where a prior stands for several limits, each side takes the limit that is extreme on that side.
    quantiles = _quantiles(logs, values, np.linspace(-_REACH, _REACH, 11))[sides, sides]
    window = _window(result, cut, quantiles[:, _IN_VIEW], [])
    reach = np.clip(quantiles[:, [0, -1]], window.low, window.high)
    reach = np.clip(reach + np.diff(reach) * [-0.15, 0.15], window.low, window.high)
    grid = np.linspace(reach[:, 0], reach[:, 1], 61 if result.is_costly else 241, axis=1)
    cdfs = _answers(logs, values, QuickTail(logs.measure, -1), grid)[1 - sides, sides]

    ax = style.axes(ax)
    marks, entries = window.draw(ax), []
    labels = [
        f"{end} end: {names.member(result, prior)}"
        for end, prior in zip(("Lower", "Upper"), priors, strict=True)
    ]
    if result.priors.is_single:
        labels = ["Posterior"] if np.array_equal(*quantiles) else ["Least limit", "Greatest limit"]
    for label, x, cdf, curve, look in zip(
        labels, grid, cdfs, quantiles, (style.LOW, style.HIGH), strict=False
    ):
        if x[0] == x[-1]:
            marker = "^" if window.low < x[0] < window.high else "<" if x[0] == window.low else ">"
            (line,) = ax.plot(
                window.beyond(x[:1]),
                0.5,
                marker,
                color=look["color"],
                transform=ax.get_xaxis_transform(),
                clip_on=False,
            )
            label += _at_end(result, curve)
        else:
            # Slopes of the CDF stay finite where a density has a pole.
            at, height = window.beyond((x[1:] + x[:-1]) / 2), np.diff(cdf) / np.diff(x)
            (line,) = ax.plot(at, height, **look)
            ax.fill_between(at, height, color=look["color"], alpha=0.12, linewidth=0)
        entries.append((line, label))
    if (grid[:, 0] == grid[:, -1]).all():
        ax.set(ylim=(0, 1), yticks=[])
    ax.set_ylim(bottom=0)
    ax.set_ylabel(f"Posterior density of the {logs.measure.symbol}")
    style.title(ax, result.table)
    style.legend(ax, [*entries, *marks])
    return ax


def _in_logs(result: Analysis) -> Analysis:
    """The same analysis of a ratio's log, whose quantiles do not overflow."""
    name = f"log_{result.measure.name}"
    return replace(result, measure=MEASURES[name]) if name in MEASURES else result


def _window(result: Analysis, threshold: float, links: Floats, values: list[float]) -> Window:
    kept = np.where(np.isfinite(links) & result.measure.is_ratio, np.clip(links, -700, 700), links)
    return Window.around(result.measure, threshold, np.append(result.measure.from_link(kept), values))


def _answers(result: Analysis, values: Floats, question: Question, given: Floats) -> Floats:
    """The least and greatest answers (2, member, point), for arguments (member, point)."""
    which = np.repeat(np.arange(len(values)), given.shape[1])
    scores = Members(
        result.families[""].model(result.data), result.measure.link, np.zeros(len(values), np.intp), values
    ).scores(question, which, given.reshape(1, -1))
    return question.value(scores).reshape(2, *given.shape)


def _quantiles(result: Analysis, values: Floats, scores: Floats) -> Floats:
    given = np.tile(ndtr(scores), (len(values), 1))
    return _smooth(scores, _answers(result, values, Quantile(result.measure), given))


def _edges(box: PBox) -> tuple[Floats, Floats]:
    """The scores that fix both edges, and the edges. Steps are halved until no error would show."""
    scores, step = np.linspace(-_REACH, _REACH, 9), _REACH / 8
    known, middles = np.array(box.quantiles(ndtr(scores))), scores[1:] - step
    central = known[:, 1:-1]
    width = np.ptp(np.append(central[np.isfinite(central)], 0))
    while len(middles) and step > _SCORES[1] - _SCORES[0]:
        exact = np.array(box.quantiles(ndtr(middles)))
        missed = middles[~np.isclose(_smooth(scores, known, middles), exact, 0, _UNSEEN * width).all(axis=0)]
        scores, order = np.unique(np.append(scores, middles), return_index=True)
        known, step = np.hstack([known, exact])[:, order], step / 2
        middles = np.add.outer(missed, [-step, step]).ravel()
    return scores, _smooth(scores, known)


def _smooth(scores: Floats, quantiles: Floats, at: Floats = _SCORES) -> Floats:
    """Quantiles between those given. They are nearly straight in the normal score, so a few fix a curve."""
    finite = np.isfinite(quantiles).all(axis=-1, keepdims=True)
    curves = PchipInterpolator(scores, np.where(finite, quantiles, 0), axis=-1)(at)
    return np.where(finite, curves, quantiles[..., [len(scores) // 2]])


def _cdf(ax: Axes, window: Window, quantiles: Floats, look: dict[str, object]) -> Artist:
    x = window.beyond(np.concatenate([[-np.inf], quantiles[:1], quantiles, quantiles[-1:], [np.inf]]))
    (line,) = ax.plot(x, np.concatenate([[0, 0], ndtr(_SCORES), [1, 1]]))
    line.set(**look)
    return line


def _at_end(result: Analysis, quantiles: Floats) -> str:
    """Words for a posterior that has collapsed to a point."""
    if quantiles[0] != quantiles[-1]:
        return ""
    return f"; all probability at {names.signs(f'{result.measure.from_link(quantiles[:1])[0] + 0:.3g}')}"
