"""An effect's median and interval as every table, sentence and figure prints them."""

from collections.abc import Sequence

from ..posterior.measures import Measure
from ..rounding import between, nearest
from .criterion import Criterion

Ends = Sequence[float]


def with_unit(words: str, measure: Measure, form: str = "{}, % points") -> str:
    return form.format(words) if measure.scale != 1 else words


def interval(ends: Ends, is_single: bool, *criteria: Criterion) -> str:
    """Rounded outwards over a set, and never onto no effect or a threshold."""
    measure, show = criteria[0].measure, nearest if is_single else between
    marks = [measure.scale * cut for cut in (measure.null, *(each.threshold for each in criteria))]
    return show(
        measure.scale * ends[0], measure.scale * ends[1], marks=marks, three_from=_three_from(measure)
    )


def estimate(median: Ends, ends: Ends, is_single: bool, *criteria: Criterion) -> tuple[str, str]:
    """The median, or its range, and the interval."""
    measure = criteria[0].measure
    # A median of 0 comes out as a rounding error, on the scale of the interval.
    noise = 0 if measure.is_ratio else 1e-10 * min(ends[1] - ends[0], 1)
    low, high = (0 if abs(end) < noise else measure.scale * end for end in median[:2])
    return between(low, high, three_from=_three_from(measure)), interval(ends, is_single, *criteria)


def _three_from(measure: Measure) -> float:
    """Percentage points get one decimal, where ratios get two."""
    return 1 if measure.scale == 1 else 10
