"""The tipping point that belongs beside an analysis: over its weights if it borrows, else over strength."""

from dataclasses import dataclass, replace
from typing import Any

from ..analysis.one_table import TableAnalysis as Analysis
from ..analysis.tipping import TippingPoint, tipping_point
from ..priors.arms import Arms, GroupSet
from ..priors.base import PriorSet
from ..priors.beta import HistoryBeta
from . import sentences


@dataclass(frozen=True)
class Tipping:
    """`growth` holds the `family` and `within` that were searched; it is empty for the default ones."""

    point: TippingPoint
    growth: dict[str, Any]
    sentence: str


def tipping_for(result: Analysis, level: float, threshold: float | None) -> Tipping:
    growth = borrowing(result.priors)
    point = tipping_point(result.table, result.measure.name, threshold, level, **growth)
    return Tipping(
        point, growth, sentences.tipping_weight(point) if growth else sentences.tipping(point, result.table)
    )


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
