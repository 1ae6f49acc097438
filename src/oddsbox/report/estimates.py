"""A median, an interval and a probability as three cells of a table."""

from collections.abc import Sequence

from ..analysis import printed
from ..analysis.criterion import Criterion
from ..analysis.quantities import QUANTITIES, REPORTED
from ..rounding import chances


def headings(criterion: Criterion, is_single: bool) -> list[str]:
    median, interval, chance = (QUANTITIES[name].label(criterion) for name in REPORTED)
    return [
        printed.with_unit(median, criterion.measure),
        interval.removeprefix("robust " * is_single),
        chance,
    ]


def cells(ends: Sequence[float], criterion: Criterion, is_single: bool) -> list[str]:
    """From the lower and upper end of each. A conventional estimate has no probability."""
    chance = chances(ends[4], ends[5], criterion.ends) if ends[4:] else ""
    return [*printed.estimate(ends[:2], ends[2:4], is_single, criterion), chance]
