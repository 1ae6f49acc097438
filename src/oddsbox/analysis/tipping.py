"""The tipping point: where, along an axis of doubt, a conclusion is lost."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import logit

from ..data.incomplete import Incomplete
from ..data.table import Table, as_table
from ..posterior.questions import Tail
from ..priors.base import PriorSet
from ..priors.dirichlet import Dirichlet
from ..priors.doubt import APPROACH, MAX_STRENGTH, Doubt, rising
from ..priors.ranges import checked
from .criterion import GREATER, LESS, Criterion
from .incomplete import IncompleteAnalysis
from .one_table import TableAnalysis
from .result import Analysis

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

STRENGTH = Dirichlet(s=2).doubt()
# A verdict is proved up to its tipping point to within this much, in the log odds of being wrong.
_SLACK = 1e-5


@dataclass(frozen=True, repr=False)
class TippingPoint:
    """Where a verdict of "greater" or "less" changes along an axis of doubt.

    Attributes
    ----------
    value
        The first size at which the verdict is lost or, if it does not hold at the start, won. It is 0 if no
        size gives such a verdict, and `inf` if every size does.
    prior
        The prior that is just at the level there; None in those two cases.
    verdict
        That verdict or, if there is none, the one at the start.
    within
        The range of sizes that was searched.
    axis
        What a size is: "strength", "weight", "sd", "ε", "ratio", "tilt", "τ", or "size" for a given family.
    holds
        Every stretch of sizes over which the verdict holds, in the order of growing doubt.
    """

    value: float
    prior: PriorSet | None
    verdict: str
    within: tuple[float, float]
    axis: str = "size"
    holds: tuple[tuple[float, float], ...] = ()

    def __repr__(self) -> str:
        low, high = self.within
        if not self.holds:
            start = high if self.axis == "sd" else low
            return f'TippingPoint(0: the verdict is "{self.verdict}" already at {start:g})'
        if self.prior is None:
            return f'TippingPoint(inf: nothing from {low:g} to {high:g} tips "{self.verdict}")'
        how = "overturned" if self.value == self.holds[0][1] else "first reached"
        return f'TippingPoint({self.value:.7g}: "{self.verdict}" is {how} by {self.prior})'


def tipping_point(
    table: "Table | Incomplete | pd.DataFrame | ArrayLike",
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
    criterion = Criterion.of(measure, level, threshold)
    asked = Dirichlet(s=2), criterion.measure
    result = (
        IncompleteAnalysis(*asked, table)
        if isinstance(table, Incomplete)
        else TableAnalysis(*asked, as_table(table))
    )
    return tipping(result, criterion, given_doubt(family, within))


def own_doubt(priors: PriorSet) -> Doubt:
    return priors.doubt() or STRENGTH


def given_doubt(family: Callable[[float], PriorSet] | None, within: object) -> Doubt:
    """The axis of a user's growing family of sets."""
    low, high = _range(family, within)

    def checked_family(size: float) -> PriorSet:
        if not isinstance(priors := (family or Dirichlet)(size or min(APPROACH, high)), PriorSet):
            raise TypeError(f"family must return a set of priors; for {size:g} it returned {priors!r}.")
        return priors

    own = Doubt(checked_family, (), nested=True) if family else STRENGTH
    return replace(own, family=checked_family, steps=rising(low, high))


def tipping(result: Analysis, criterion: Criterion, doubt: Doubt, field: str = "priors") -> TippingPoint:
    """The axis replaces a `field` of the result. If both verdicts occur, the result's own is followed."""
    under = cache(lambda size: replace(result, **{field: doubt.family(size)}))
    start = under(doubt.steps[0]).judge(criterion)
    wanted = [start] if doubt.nested else [result.judge(criterion), start, GREATER, LESS]
    for verdict in dict.fromkeys(each for each in wanted if each in (GREATER, LESS)):
        if holds := stretches(under, doubt.steps, doubt.nested, criterion, verdict):
            value, prior = math.inf, None
            if holds[0] != (doubt.steps[0], doubt.steps[-1]):
                value = float(holds[0][start == verdict])
                there = under(value or min(doubt.steps[1], APPROACH))
                prior = there.ask(_wrong(criterion, verdict), criterion.threshold).upper_prior
            return TippingPoint(value, prior, verdict, doubt.within, doubt.noun, holds)
    return TippingPoint(0.0, None, start, doubt.within, doubt.noun)


def stretches(
    under: Callable[[float], Analysis],
    steps: Sequence[float],
    nested: bool,
    criterion: Criterion,
    verdict: str,
) -> tuple[tuple[float, float], ...]:
    """The ranges of sizes over which a verdict holds. They are searched for, and each end is then proved."""
    question, cut = _wrong(criterion, verdict), criterion.threshold

    @cache
    def margin(size: float, proved: bool = False) -> float:
        levels = [criterion.ends[0] * (1 + _SLACK / 2)] * proved
        chance = under(size).envelope.both(question, (cut,), levels=levels)[0, 1, 0]
        return float(logit(criterion.ends[0]) - np.clip(logit(chance), -800, 800))

    def edge(holds: float, fails: float) -> float:
        found = _root(margin, holds, fails)
        if margin(found, True) < -_SLACK:  # the proof met a prior that the search missed
            return _root(partial(margin, proved=True), holds, found)
        return found

    def first_loss(margin: Callable[[float], float]) -> float:
        pair = next((pair for pair in pairwise(steps) if margin(pair[1]) < 0), None)
        return _root(margin, *pair) if pair else steps[-1]

    if nested:  # so a proof at the end covers every smaller set
        end = first_loss(margin)
        return ((steps[0], first_loss(partial(margin, proved=True)) if margin(end, True) < -_SLACK else end),)
    sizes = sorted({*steps, *_turns(margin, steps)}, reverse=steps[0] > steps[-1])
    ends = [sizes[0]] * (margin(sizes[0]) >= 0)
    for pair in pairwise(sizes):
        if (margin(pair[0]) >= 0) != (margin(pair[1]) >= 0):
            ends.append(edge(*sorted(pair, key=margin, reverse=True)))
    return tuple(zip(ends[::2], [*ends[1::2], sizes[-1]], strict=False))


def _wrong(criterion: Criterion, verdict: str) -> Tail:
    """The probability that the conclusion is wrong."""
    return Tail(criterion.measure, -1 if verdict == GREATER else 1)


def _root(margin: Callable[[float], float], holds: float, fails: float) -> float:
    from scipy.optimize import brentq

    if margin(holds) <= 0 or (gap := abs(fails - holds)) <= 1e-100:
        return holds
    if min(holds, fails) <= 0 or 0.1 < holds / fails < 10:
        rtol = max(1e-11 * min(gap / max(abs(holds), abs(fails)), 1), 1e-15)  # a weight may be very near 1
        return float(brentq(margin, holds, fails, xtol=1e-13 * min(gap, 1), rtol=rtol, maxiter=500))
    share = _root(lambda share: margin(holds ** (1 - share) * fails**share), 0, 1)
    return float(holds ** (1 - share) * fails**share)


def _turns(margin: Callable[[float], float], steps: Sequence[float]) -> Iterator[float]:
    """Where the margin turns back between steps, near enough to 0 that it may have crossed it unseen."""
    from scipy.optimize import minimize_scalar

    for three in zip(steps, steps[1:], steps[2:], strict=False):
        sign = math.copysign(1, margin(three[1]))
        before, here, after = (sign * margin(size) for size in three)
        if here < min(before, after) and here < 2 * (max(before, after) - here):
            bounds, options = (min(three), max(three)), {"xatol": 1e-6 * np.ptp(three)}
            yield float(minimize_scalar(lambda x, s=sign: s * margin(x), bounds=bounds, options=options).x)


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
