"""The estimates and confidence intervals that a reader would get without a prior."""

import math
from collections.abc import Callable

from scipy.special import ndtri
from scipy.stats import binomtest, contingency

from ..data.table import Table
from ..posterior.links import IDENTITY, LOG, LOGIT, Link
from ..posterior.measures import Measure

NOT_DEFINED = "not defined"
# SciPy's exact interval sums over all tables with these margins, dozens of times, and in 32-bit integers.
MOST_TABLES, MOST_PATIENTS = 5_000, 100_000_000

# An estimate with the ends of its interval, or why there is none.
Estimate = tuple[float, float, float] | str


def conventional(table: Table, measure: Measure, level: float) -> dict[str, Estimate]:
    """Each usual estimate of the measure, by the name of its method."""

    def estimate(method: Callable[..., Estimate]) -> Estimate:
        if not all(count.is_integer() for count in table.counts):
            return f"{NOT_DEFINED} for fractional counts"
        if 0 in table.totals:
            return f"{NOT_DEFINED} with an empty group"
        found = method(*map(int, table.counts), level)
        if isinstance(found, str) or measure.is_ratio or measure.link is IDENTITY:
            return found
        middle, low, high = (math.log(ratio) if ratio else -math.inf for ratio in found)
        return middle, low, high

    return {name: estimate(method) for name, method in _METHODS[measure.link].items()}


def _woolf(a: int, b: int, c: int, d: int, level: float) -> Estimate:
    if 0 in (a, b, c, d):
        return f"{NOT_DEFINED} with a zero cell"
    # Python's integers, because a·d overflows SciPy's.
    ratio = a * d / (b * c)
    factor = math.exp(ndtri((1 + level) / 2) * math.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
    return ratio, ratio / factor, ratio * factor


def _fisher(a: int, b: int, c: int, d: int, level: float) -> Estimate:
    if 0 in (a + c, b + d):
        return f"{NOT_DEFINED} when all have the same outcome"
    if min(a + b, c + d, a + c, b + d) > MOST_TABLES or a + b + c + d > MOST_PATIENTS:
        return "not computed for counts this large"
    found = contingency.odds_ratio([[a, b], [c, d]])
    return found.statistic, *found.confidence_interval(level)


def _katz(a: int, b: int, c: int, d: int, level: float) -> Estimate:
    if 0 in (a, c, b + d):
        return f"{NOT_DEFINED} with a zero cell"
    found = contingency.relative_risk(a, a + b, c, c + d)
    return found.relative_risk, *found.confidence_interval(level)


def _newcombe(a: int, b: int, c: int, d: int, level: float) -> Estimate:
    first, second = a / (a + b), c / (c + d)
    (low1, high1), (low2, high2) = (
        binomtest(events, total).proportion_ci(level, "wilson") for events, total in ((a, a + b), (c, c + d))
    )
    difference = first - second
    below, above = math.hypot(first - low1, high2 - second), math.hypot(high1 - first, second - low2)
    return difference, difference - below, difference + above


_METHODS: dict[Link, dict[str, Callable[..., Estimate]]] = {
    LOGIT: {"sample estimate, Woolf interval": _woolf, "conditional estimate, exact interval": _fisher},
    LOG: {"sample estimate, Katz interval": _katz},
    IDENTITY: {"sample estimate, Newcombe interval": _newcombe},
}
