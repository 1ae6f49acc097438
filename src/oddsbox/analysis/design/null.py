"""The pairs of true risks at which the effect equals the threshold."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit

from ...numerics.arrays import Floats
from ...posterior.links import IDENTITY, LOG, LOGIT, Link
from ...priors.ranges import checked, ends_of
from ..criterion import Criterion

# The first risk, given the second and the effect on the link's scale. It may fall outside [0, 1].
_FIRST_RISK: dict[Link, Callable[[Any, float], Any]] = {
    LOGIT: lambda second, effect: expit(logit(second) + effect),
    LOG: lambda second, effect: second * math.exp(effect),
    IDENTITY: lambda second, effect: second + effect,
}


@dataclass(frozen=True)
class NullCurve:
    """Those pairs whose second risk is from `low` to `high`."""

    link: Link
    effect: float
    low: float
    high: float

    @classmethod
    def of(cls, criterion: Criterion, within: object = (0, 1)) -> Self:
        measure, (low, high) = criterion.measure, ends_of(checked("within", within, 0, 1))
        effect = float(np.clip(measure.to_link(np.array(criterion.threshold)), -700, 700))
        least, most = np.clip(_FIRST_RISK[measure.link](np.array([0.0, 1.0]), -effect), 0, 1).tolist()
        if low > most or high < least:
            raise ValueError(
                f"within must reach a risk from {least:.6g} to {most:.6g}, as only there can the "
                f"{measure.label} be {criterion.threshold:g}; got {within!r}."
            )
        return cls(measure.link, effect, max(low, least), min(high, most))

    def first_risk(self, second: Any) -> Any:
        """The first risk that goes with a second one. It is outside [0, 1] if there is none."""
        return _FIRST_RISK[self.link](second, self.effect) if self.effect else second

    def risks(self, second: Floats) -> Floats:
        """The pairs (pair, 2) with these second risks."""
        return np.column_stack([np.clip(self.first_risk(second), 0, 1), second])

    def grid(self, sizes: tuple[int, int]) -> Floats:
        """Second risks in steps that move neither group's events by more than a third of their sd."""
        angles = np.arcsin(np.sqrt(self.risks(np.array([self.low, self.high])))).T
        # On this scale the sd is 1 / (2·√size) at every risk.
        first, second = (
            np.sin(np.linspace(low, high, 2 + int(6 * (high - low) * math.sqrt(size + 25)))[1:-1]) ** 2
            for (low, high), size in zip(angles, sizes, strict=True)
        )
        points = np.sort(np.append(second, _FIRST_RISK[self.link](first, -self.effect)))
        points = np.concatenate([[self.low], np.clip(points, self.low, self.high), [self.high]])
        return np.asarray(points[np.diff(points, prepend=-1) > 1e-9 * np.minimum(points, 1 - points)])
