"""The estimates and confidence intervals that a reader would get without a prior."""

import numpy as np
from scipy.special import ndtri, softmax

from ..data.table import Table
from ..numerics.arrays import Floats
from ..posterior.links import IDENTITY, LOG, LOGIT
from ..posterior.measures import Measure
from .context import NOT_DEFINED

INTERVALS = {LOGIT: "Woolf", LOG: "Katz", IDENTITY: "Newcombe"}
# The exact interval sums over all tables with these margins, dozens of times.
MOST_TABLES, MOST_PATIENTS = 5_000, 100_000_000

# An estimate with the ends of its interval, or why there is none.
Estimate = tuple[float, float, float] | str


def conventional(table: Table, measure: Measure, level: float) -> dict[str, Estimate]:
    """Each usual estimate of the measure, by the name of its method."""
    sample, exact = (
        f"sample estimate, {INTERVALS[measure.link]} interval",
        "conditional estimate, exact interval",
    )
    names = [sample, exact] if measure.link is LOGIT else [sample]
    if not all(count.is_integer() for count in table.counts):
        return dict.fromkeys(names, f"{NOT_DEFINED} for fractional counts")
    if 0 in table.totals:
        return dict.fromkeys(names, f"{NOT_DEFINED} with an empty group")
    middle, low, high = sample_estimates(np.array([table.counts]), measure, level)[:, 0].tolist()
    found: Estimate = f"{NOT_DEFINED} with a zero cell" if np.isnan(middle) else (middle, low, high)
    return {name: found if name == sample else _fisher(table, measure, level) for name in names}


def sample_estimates(counts: Floats, measure: Measure, level: float) -> Floats:
    """The sample estimate and the ends of its interval (3, table), or NaN. No correction is made."""
    (a, b, c, d), z = counts.T, ndtri((1 + level) / 2)
    with np.errstate(all="ignore"):
        first, second = a / (a + b), c / (c + d)
        if measure.link is IDENTITY:
            (down1, up1), (down2, up2) = _wilson(first, a + b, z), _wilson(second, c + d, z)
            middle, below, above = first - second, np.hypot(down1, up2), np.hypot(up1, down2)
        else:
            is_odds = measure.link is LOGIT
            middle = np.log(a * d / (b * c) if is_odds else first / second)
            variance = 1 / a + 1 / b + 1 / c + 1 / d if is_odds else (1 - first) / a + (1 - second) / c
            below = above = np.where(variance > 0, z * np.sqrt(variance), np.nan)
        found = np.array([middle, middle - below, middle + above])
    is_defined = np.isfinite(found).all(axis=0) & (counts % 1 == 0).all(axis=1)
    return measure.from_link(np.where(is_defined, found, np.nan))


def _wilson(risk: Floats, total: Floats, z: float) -> tuple[Floats, Floats]:
    """How far Wilson's interval reaches below and above a risk."""
    shift, half = z * z * (0.5 - risk), z * np.sqrt(total * risk * (1 - risk) + z * z / 4)
    return (half - shift) / (total + z * z), (half + shift) / (total + z * z)


def _fisher(table: Table, measure: Measure, level: float) -> Estimate:
    a, b, c, d = map(int, table.counts)
    if 0 in (a + c, b + d):
        return f"{NOT_DEFINED} when all have the same outcome"
    if min(a + b, c + d, a + c, b + d) > MOST_TABLES or a + b + c + d > MOST_PATIENTS:
        return "not computed for counts this large"
    from scipy.optimize import brentq

    # Given both margins, the first cell is noncentral hypergeometric. Each figure solves E[f(cell)] = 0.
    cell = np.arange(a - min(a, d), a + min(b, c) + 1.0)
    ratios = ((a + b - cell) * (a + c - cell) / ((cell + 1) * (d - a + cell + 1)))[:-1]
    weights, tail = np.append(0, np.cumsum(np.log(ratios))), (1 - level) / 2

    def root(f: Floats) -> float:
        if not f[0] < 0 < f[-1]:
            return -np.inf if f[0] >= 0 else np.inf
        return float(brentq(lambda log_or: softmax(weights + log_or * (cell - a)) @ f, -100, 100))

    logs = np.array([root(f) for f in (cell - a, (cell >= a) - tail, tail - (cell <= a))])
    middle, low, high = measure.from_link(logs).tolist()
    return middle, low, high
