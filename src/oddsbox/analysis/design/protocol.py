"""All that a protocol says about one design: its size, power, type I error and prior probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ...bounds.answer import Bounds
from ...data.table import GROUPS, Table
from ...numerics.arrays import Floats
from ...priors.base import PriorSet
from ...priors.ranges import checked, ends_of
from ..blocks import Progress
from ..criterion import GREATER, LESS, VERDICTS, Criterion
from .null import NullCurve
from .plan import Design, Error, risk, size
from .size import SampleSize, SizeSearch, checked_allocation, checked_power, claim_at

USUAL_POWER = 0.8
# The first risks of the table of chances, as shares of the way from the threshold to the hoped-for risk.
_STEPS = np.array([0, 0.25, 0.5, 0.75, 1, 1.25, 1.5])


@dataclass(frozen=True)
class Assumptions:
    """What is fixed about a trial before its priors are chosen. With a `power`, the size is sought."""

    sizes: tuple[int, int] | None
    risks: tuple[float, float] | None
    power: float | None
    allocation: float
    within: tuple[float, float]
    groups: tuple[str, str]
    event: str

    @classmethod
    def of(
        cls,
        sizes: Sequence[object] | None = None,
        risks: Sequence[object] | None = None,
        power: object = None,
        allocation: object = None,
        within: object = (0, 1),
        groups: Sequence[str] = GROUPS,
        event: str = "event",
    ) -> Self:
        if risks is None and (sizes is None or power is not None):
            raise ValueError(
                "risks are needed to find a size: give the two groups' true risks, or only their sizes."
            )
        if sizes is not None and allocation is not None:
            raise ValueError("allocation is for a size that is to be found: leave it out, or the sizes.")
        fixed = None if sizes is None else _pair("sizes", sizes, size)
        return cls(
            fixed,
            None if risks is None else _pair("risks", risks, risk),
            checked_power(power) if power is not None else None if fixed else USUAL_POWER,
            fixed[0] / fixed[1] if fixed else checked_allocation(1 if allocation is None else allocation),
            ends_of(checked("within", within, 0, 1)),
            Table(0, 0, 0, 0, groups).groups,
            event,
        )


class Protocol:
    """Where no sizes are assumed, the design has those from which the power stays."""

    def __init__(
        self,
        assumed: Assumptions,
        priors: PriorSet,
        criterion: Criterion,
        progress: Progress | None = None,
        design: Design | None = None,
    ) -> None:
        self.assumed, self.priors, self.criterion = assumed, priors, criterion
        self.null = NullCurve.of(criterion, assumed.within)
        self.claim = assumed.risks and claim_at(criterion, assumed.risks)
        self.needed: SampleSize | None = None
        if assumed.risks and assumed.power:
            search = SizeSearch(priors, criterion, assumed.risks, assumed.power, assumed.allocation, progress)
            self.needed = search.run()
        sizes = assumed.sizes or (self.needed and self.needed.stays)
        assert sizes
        self.design = design or Design(sizes, priors, criterion, progress=progress)

    @cached_property
    def errors(self) -> dict[str, Error]:
        return self.design.errors(self.null)

    @cached_property
    def prior_probability(self) -> Bounds | None:
        """That of an effect above the threshold; None if priors that are partly flat give it none."""
        try:
            return self.design.prior_probability()
        except ValueError:
            return None

    @cached_property
    def chances(self) -> dict[str, float]:
        """Of each verdict at the assumed risks, if there are any."""
        risks = self.assumed.risks
        return dict(zip(VERDICTS, self.design.chances(*risks), strict=True)) if risks else {}

    @cached_property
    def by_first_risk(self) -> pd.DataFrame:
        """The chances as the first risk moves from the threshold to past the assumed one."""
        assert self.assumed.risks
        first, second = self.assumed.risks
        start = np.clip(self.null.first_risk(second), 0, 1)
        firsts = np.array(list(dict.fromkeys((start + _STEPS * (first - start)).round(12).tolist())))
        firsts = firsts[(firsts >= 0) & (firsts <= 1)]
        return self._frame(np.column_stack([firsts, np.full(len(firsts), second)]))

    @cached_property
    def by_second_risk(self) -> pd.DataFrame:
        """The chances with the effect at the threshold, across the second group's risks."""
        low, high = self.null.low, self.null.high
        seconds = np.linspace(low, high, 6 if (low, high) != (0, 1) else 11).round(12)
        inner = seconds[(seconds > 0) & (seconds < 1)]
        return self._frame(self.null.risks(np.unique(inner if len(inner) else seconds)))

    def record(self) -> dict[str, Any]:
        """The main numbers as one row."""
        prior, needed, risks = self.prior_probability, self.needed, self.assumed.risks
        row: dict[str, Any] = _numbered("size", self.design.sizes) | _numbered("risk", risks or ())
        row |= {f"chance_{name.replace(' ', '_')}": chance for name, chance in self.chances.items()}
        if self.claim:
            row |= {"claim": self.claim, "power": self.chances[self.claim]}
        for name in (GREATER, LESS):
            row[f"type_one_error_{name}"] = self.errors[name].error
        row |= {f"prior_p_greater_{side}": prior and getattr(prior, side) for side in ("lower", "upper")}
        if needed:
            row |= _numbered("least_size", needed.least) | _numbered("stays_size", needed.stays)
        return row

    def _frame(self, risks: Floats) -> pd.DataFrame:
        chances = self.design.along(risks)
        return pd.DataFrame(np.hstack([risks, chances]), columns=["risk1", "risk2", *VERDICTS])


def _pair(name: str, given: Any, check: Any) -> tuple[Any, Any]:
    if isinstance(given, str) or not hasattr(given, "__len__") or len(given) != 2:
        raise ValueError(f"{name} must be two numbers, the first group's and the second's; got {given!r}.")
    return check("first", given[0]), check("second", given[1])


def _numbered(name: str, pair: Sequence[float]) -> dict[str, float]:
    return {f"{name}{group}": value for group, value in enumerate(pair, 1)}
