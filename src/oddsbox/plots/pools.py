"""A pool's forest plot, and the map of its conclusion over the two priors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..analysis.criterion import Criterion
from ..analysis.pooling.result import PoolAnalysis
from ..analysis.pooling.subsets import each_alone
from ..posterior.normal import is_silent
from ..priors.heterogeneity import Heterogeneity, LogNormal, Scaled, Tau
from ..priors.normal import Normal
from ..priors.ranges import Range, ends_of
from ..text import capital
from . import style
from .contours import contour, deciding
from .rows import MOST_ROWS, Row, draw_rows, labelled


def pooled_rows(result: PoolAnalysis, criterion: Criterion, label: str = "Pooled") -> list[Row]:
    """The mean effect and, unless it is common to all, a new study's."""
    rows = [
        Row.of(label, result, criterion, counts=result.review.counts.sum(axis=0).tolist(), mark="diamond")
    ]
    return (
        rows if result.is_common else [*rows, Row.of("A new study", result.new_study, criterion, mark="bar")]
    )


def forest(
    result: PoolAnalysis,
    ax: Axes | None,
    criterion: Criterion,
    labels: Sequence[object] | None,
    groups: Sequence[str] | None,
    **layer: Any,
) -> Axes:
    """Each study alone, unless there are too many to read, above the pooled rows."""
    review, rows = result.review, []
    if result.of != "effect":
        raise ValueError("A forest plot takes the pool itself, and shows a new study's effect beneath it.")
    if len(review.counts) <= MOST_ROWS:
        alone = np.where(is_silent(review.counts)[:, None, None], np.nan, each_alone(result, criterion))
        for label, cells, (median, interval) in zip(
            labelled(review.labels, labels), review.counts.tolist(), alone.tolist(), strict=True
        ):
            note = "adds nothing" if cells[0] + cells[2] else "no events"
            rows.append(
                Row(
                    label, tuple(interval), tuple(median), cells, note=note, is_single=result.priors.is_single
                )
            )
    heads = review.counted(1).split()[1].capitalize(), *map(capital, groups or review.groups)
    label = "Pooled, common effect" if result.is_common else "Pooled, random effects"
    return draw_rows(
        rows + pooled_rows(result, criterion, label), ax, criterion, heads, data=result.headline, **layer
    )


def heterogeneity(
    result: PoolAnalysis,
    ax: Axes | None = None,
    *,
    level: float = 0.95,
    threshold: float | None = None,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw where a pool's verdict holds, over the scale of τ's prior and the sd of the mean effect's.

    The map reaches well past the pool's own sets, which it outlines. Its priors for the mean effect are
    normal, about the centre of the pool's own if those are too, and otherwise about no effect.

    Parameters
    ----------
    result
        From `pool`. If it fixes τ, the map is over τ itself.
    ax, level, threshold, color, label
        As for `pbox`.
    """
    if not isinstance(result, PoolAnalysis):
        raise TypeError(f"result must come from pool; got {type(result).__name__}.")
    own = result.priors if isinstance(result.priors, Normal) else None
    sds = ends_of(own.sd) if own else (1.0, 1.0)
    priors = Normal(
        float(np.mean(own.mean)) if own else 0,
        (max(min(0.1, sds[0] / 2), 1e-4), min(max(10, 2 * sds[1]), 1e4)),
    )
    (name, across), *_ = result.heterogeneity.ranges.items()
    wide = replace(result, priors=priors, heterogeneity=_widened(result.heterogeneity, across))
    quantity = deciding(result, result.criterion(level, threshold))
    ax = contour(
        wide,
        ax,
        x=name,
        y="prior_sd",
        quantity=quantity,
        level=level,
        threshold=threshold,
        color=color,
        label=label,
    )
    if own:
        x, y = np.array([across.low, across.high])[[0, 1, 1, 0, 0]], np.array(sds)[[0, 0, 1, 1, 0]]
        [outline] = ax.plot(
            x, y, "o--", color=style.ORANGE, markersize=3, linewidth=1.5, clip_on=False, zorder=5
        )
        legend = ax.get_legend()
        assert legend is not None
        entries: Any = [
            *zip(
                legend.legend_handles,
                (text.get_text().replace("\n", " ") for text in legend.texts),
                strict=True,
            )
        ]
        style.legend(ax, [*entries, (outline, "The priors of this analysis")], height=3.3, width=4.3)
    return ax


def _widened(given: Heterogeneity, first: Range) -> Heterogeneity:
    if isinstance(given, LogNormal):
        return LogNormal(
            (max(min(-3, first.low - 0.5), -14), min(max(1, first.high + 0.5), 9)), float(np.mean(given.sd))
        )
    if isinstance(given, Scaled):
        return type(given)((max(min(0.05, first.low / 2), 1e-6), min(max(3, 2 * first.high), 1e4)))
    return Tau((0, min(max(1, 1.5 * first.high), 1e4)))
