"""What a conclusion is judged by, and the one rule that gives the verdict."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .. import arguments
from ..numerics.arrays import Floats, Rows
from ..posterior.measures import Measure, as_measure
from ..rounding import signs

GREATER, LESS, INCONCLUSIVE, DEPENDS = VERDICTS = ("greater", "less", "inconclusive", "depends on prior")


@dataclass(frozen=True)
class Criterion:
    """A measure, the level of its intervals and verdicts, and the threshold that it is held against."""

    measure: Measure
    level: float
    threshold: float

    @classmethod
    def of(cls, measure: str | Measure = "or", level: float = 0.95, threshold: float | None = None) -> Self:
        """From what a user gave. The threshold is no effect unless there is one."""
        effect = as_measure(measure)
        arguments.tail_probabilities(level)
        return cls(effect, float(level), effect.threshold(threshold))

    @property
    def ends(self) -> tuple[float, float]:
        """The probabilities at the two ends of the interval."""
        return arguments.tail_probabilities(self.level)

    @property
    def allows_quick_tails(self) -> bool:
        """A quick tail's absolute error would blur a level that is very near 1."""
        return self.ends[0] > 1e-6

    @property
    def cut(self) -> str:
        """The threshold as it is printed."""
        return signs(f"{self.threshold:.12g}")

    @property
    def keywords(self) -> dict[str, Any]:
        """As the public functions take it, and as CSV and JSON give it."""
        return vars(self) | {"measure": self.measure.name}

    def verdict_codes(self, lower: Floats, upper: Floats) -> Rows:
        """Positions in VERDICTS, given the bounds on P(effect > threshold)."""
        small, large = self.ends
        return np.select([lower >= large, upper <= small, (lower > small) & (upper < large)], [0, 1, 2], 3)
