"""The tipping point that belongs beside an analysis: over its weights if it borrows, else over strength."""

from dataclasses import dataclass, replace
from typing import Any

from ..analysis.criterion import Criterion
from ..analysis.one_table import TableAnalysis
from ..analysis.tipping import TippingPoint, tipping_point
from ..data.table import Table
from ..priors.arms import Arms, GroupSet
from ..priors.base import PriorSet
from ..priors.beta import HistoryBeta
from ..rounding import number, rounded


@dataclass(frozen=True)
class Tipping:
    """`growth` holds the `family` and `within` that were searched; it is empty for the default ones."""

    point: TippingPoint
    growth: dict[str, Any]
    sentence: str


def tipping_for(result: TableAnalysis, criterion: Criterion) -> Tipping:
    growth = borrowing(result.priors)
    point = tipping_point(result.table, result.measure.name, criterion.threshold, criterion.level, **growth)
    return Tipping(point, growth, _of_weight(point) if growth else _of_strength(point, result.table))


def borrowing(priors: PriorSet) -> dict[str, Any]:
    """The sets whose ranges of historical weights grow from their low ends, if there are such ranges."""
    if not isinstance(priors, Arms):
        return {}
    arms = priors.first, priors.second
    ends = [end for arm in arms for end in _weights(arm)]

    def capped(arm: GroupSet, most: float) -> GroupSet:
        if not (isinstance(arm, HistoryBeta) and isinstance(arm.weight, tuple)):
            return arm
        low, high = arm.weight
        return replace(arm, weight=(low, min(most, high)) if most > low else low)

    def family(most: float) -> PriorSet:
        return Arms(*(capped(arm, most) for arm in arms))

    return {"family": family, "within": (min(ends), max(ends))} if ends else {}


def _weights(arm: GroupSet) -> tuple[float, ...]:
    return arm.weight if isinstance(arm, HistoryBeta) and isinstance(arm.weight, tuple) else ()


def _of_strength(point: TippingPoint, table: Table) -> str:
    """The tipping point of the imprecise Dirichlet model."""
    verdict = f"the verdict “{point.verdict}”"
    if not point.value:
        return f"There is no tipping point: even the weakest imprecise Dirichlet model gives {verdict}."
    if point.prior is None:
        return f"No Dirichlet prior worth up to {point.within[1]:g} observations overturns {verdict}."
    # Each number is rounded to the side on which its sentence stays true.
    added = [
        f"{rounded(share * point.value, 1, 3)} {'non-' * (cell % 2)}events to {table.groups[cell // 2]}"
        for cell, share in enumerate(point.prior.spec()["t"])
        if share > 0
    ]
    return (
        f"The tipping point is a prior strength of {rounded(point.value, -1, 3)} pseudo-observations: every "
        f"weaker Dirichlet prior gives {verdict}. A prior that overturns it adds {' and '.join(added)}."
    )


def _of_weight(point: TippingPoint) -> str:
    """The tipping point over a growing range of weights for historical data."""
    verdict, (low, high) = f"the verdict “{point.verdict}”", point.within
    if not point.value:
        return (
            f"There is no tipping point: the least weight for the historical data, {low:g}, gives {verdict}."
        )
    if point.prior is None:
        return f"No weight from {low:g} to {high:g} for the historical data overturns {verdict}."
    return (
        f"The tipping point is a weight of {number(point.value, -1, 3, [low])} for the historical data: "
        f"every weight from {low:g} up to it gives {verdict}."
    )
