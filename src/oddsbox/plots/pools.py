"""A pool's forest plot, and the map of its conclusion over the two priors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..analysis.criterion import Criterion
from ..analysis.pooling.result import PoolAnalysis
from ..analysis.pooling.subsets import each_alone
from ..posterior.links import LOGIT
from ..posterior.measures import MEASURES
from ..posterior.normal import is_silent
from ..priors.normal import Normal
from ..priors.ranges import ends_of
from ..text import capital
from . import style
from .contours import contour, deciding
from .rows import MOST_ROWS, Row, draw_rows, labelled


def pooled_row(label: str, result: PoolAnalysis, criterion: Criterion) -> Row:
    return Row.of(label, result, criterion, counts=result.review.counts.sum(axis=0).tolist(), mark="diamond")


def side_by_side(
    pools: Mapping[str, PoolAnalysis], ax: Axes, criterion: Criterion, whole: PoolAnalysis
) -> Axes:
    rows = [pooled_row(name, each, criterion) for name, each in pools.items()]
    return draw_rows(rows, ax, criterion, ("Pool", *map(capital, whole.groups)), data=whole.caveats)


def forest(
    result: PoolAnalysis,
    ax: Axes | None,
    criterion: Criterion,
    labels: Sequence[object] | None,
    groups: Sequence[str] | None,
    **layer: Any,
) -> Axes:
    """Each study alone, unless there are too many to read, above the pooled rows."""
    if result.of != "effect":
        raise ValueError("A forest plot takes the pool itself, and shows a new study's effect beneath it.")
    if result.measure.link is not LOGIT:  # the baseline risk is no study's own
        result, criterion = replace(result, measure=MEASURES["or"]), Criterion.of("or", criterion.level)
    review, rows, is_single = result.review, [], result.priors.is_single
    if len(review.counts) <= MOST_ROWS:
        alone = np.where(is_silent(review.counts)[:, None, None], np.nan, each_alone(result, criterion))
        names = labelled(review.labels, labels)
        for name, cells, (median, ends) in zip(names, review.counts.tolist(), alone.tolist(), strict=True):
            note = "adds nothing" if cells[0] + cells[2] else "no events"
            rows.append(Row(name, tuple(ends), tuple(median), cells, note=note, is_single=is_single))
    model = "common effect" if result.is_common else "random effects"
    rows.append(pooled_row(f"Pooled, {model}", result, criterion))
    if not result.is_common:
        rows.append(Row.of("A new study", result.new_study, criterion, mark="bar"))
    heads = [capital(each) for each in (review.counted(1).split()[1], *(groups or review.groups))]
    return draw_rows(rows, ax, criterion, heads, data=result.headline, **layer)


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
    wide = replace(result, priors=priors, heterogeneity=result.heterogeneity.widened())
    options: dict[str, Any] = {"level": level, "threshold": threshold, "color": color, "label": label}
    quantity = deciding(result, result.criterion(level, threshold))
    ax = contour(wide, ax, x=name, y="prior_sd", quantity=quantity, **options)
    if own:
        x, y = np.array([across.low, across.high])[[0, 1, 1, 0, 0]], np.array(sds)[[0, 0, 1, 1, 0]]
        [outline] = ax.plot(
            x, y, "o--", color=style.ORANGE, markersize=3, linewidth=1.5, clip_on=False, zorder=5
        )
        legend = ax.get_legend()
        assert legend is not None
        words = (text.get_text().replace("\n", " ") for text in legend.texts)
        entries: Any = zip(legend.legend_handles, words, strict=True)
        style.legend(ax, [*entries, (outline, "The priors of this analysis")], height=3.3, width=4.3)
    return ax
