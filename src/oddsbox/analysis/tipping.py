"""The tipping point: how large a set of priors must grow to overturn a conclusion."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import logit

from .. import arguments
from ..bounds.answer import Bounds
from ..data.table import Table, as_table
from ..posterior.measures import as_measure
from ..priors.base import PriorSet
from ..priors.dirichlet import Dirichlet
from ..priors.ranges import checked
from .criterion import GREATER, LESS
from .one_table import TableAnalysis
from .result import Analysis

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

MAX_STRENGTH = 1e12
# A family may have no member at the low end of its range, as with a strength of 0, so it is approached.
APPROACH = 1e-12


@dataclass(frozen=True, repr=False)
class TippingPoint:
    """Where a growing family of sets overturns a verdict.

    Attributes
    ----------
    value
        The least size at which the verdict stops being "greater" or "less". It is 0 if it never was,
        and `inf` if nothing in the range tips it.
    prior
        The prior that overturns it; None in those two cases.
    verdict
        The verdict under the smallest set.
    within
        The range of sizes that was searched.
    """

    value: float
    prior: PriorSet | None
    verdict: str
    within: tuple[float, float]

    def __repr__(self) -> str:
        if self.verdict not in (GREATER, LESS):
            return f'TippingPoint(0: the verdict is "{self.verdict}" already at {self.within[0]:g})'
        if self.prior is None:
            low, high = self.within
            return f'TippingPoint(inf: nothing from {low:g} to {high:g} tips "{self.verdict}")'
        return f'TippingPoint({self.value:.7g}: "{self.verdict}" is overturned by {self.prior})'


def tipping_point(
    table: "Table | pd.DataFrame | ArrayLike",
    measure: str = "or",
    threshold: float | None = None,
    level: float = 0.95,
    family: Callable[[float], PriorSet] | None = None,
    within: tuple[float, float] | None = None,
) -> TippingPoint:
    """Find the least prior strength, in pseudo-observations, that overturns the verdict.

    Parameters
    ----------
    table, measure
        As for `analyze`.
    threshold, level
        As for `Analysis.verdict`.
    family
        A function from a size to a set of priors that grows with it. The default is the imprecise
        Dirichlet model of that strength.
    within
        The (low, high) range of sizes. A `family` needs one.

    Examples
    --------
    It takes a prior worth more than eight patients, all placed against the data, to undo this result:

    >>> import oddsbox as ob
    >>> round(ob.tipping_point(ob.Table.from_totals(54, 122, 14, 65)).value, 6)
    8.236038
    """
    from scipy.optimize import brentq

    counts, cut = as_table(table), as_measure(measure).threshold(threshold)
    small, _ = arguments.tail_probabilities(level)
    low, high = _range(family, within)

    @cache
    def result(size: float) -> Analysis:
        if not isinstance(priors := (family or Dirichlet)(size), PriorSet):
            raise TypeError(f"family must return a set of priors; for {size:g} it returned {priors!r}.")
        return TableAnalysis(priors, as_measure(measure), counts)

    start = low or min(APPROACH, high)
    verdict = result(start).verdict(cut, level)
    if verdict not in (GREATER, LESS):
        return TippingPoint(0.0, None, verdict, (low, high))

    def doubt(size: float) -> Bounds:
        """The probability that the conclusion is wrong."""
        return result(size).cdf(cut) if verdict == GREATER else result(size).probability(cut)

    def excess(size: float) -> float:
        return float(np.clip(logit(doubt(size).upper), -800, 800) - logit(small))

    # Sizes rise by steps from the low end, since the largest sets cost most and are rarely needed.
    holds, step = start, min(1.0, (high - low) / 4)
    while excess(fails := min(low + step, high)) <= 0:
        if fails == high:
            return TippingPoint(math.inf, None, verdict, (low, high))
        holds, step = fails, 4 * step
    value = holds if excess(holds) >= 0 else float(brentq(excess, holds, fails, xtol=1e-13, rtol=1e-11))
    return TippingPoint(value, doubt(value).upper_prior, verdict, (low, high))


def _range(family: object, within: object) -> tuple[float, float]:
    if family is not None and not callable(family):
        raise TypeError(f"family must be a function from a number to a set of priors; got {family!r}.")
    if within is None:
        if family is not None:
            raise ValueError("A family needs its range of sizes, such as within=(0, 1).")
        return 0.0, MAX_STRENGTH
    ends = checked("within", within, -MAX_STRENGTH if family else 0, MAX_STRENGTH)
    if not isinstance(ends, tuple):
        raise ValueError(f"within must be a (low, high) range of sizes; got {within!r}.")
    return ends
