"""The five effect measures. Each compares the first group with the second."""

from dataclasses import dataclass

import numpy as np

from .. import arguments
from ..numerics.arrays import Floats
from .links import IDENTITY, LOG, LOGIT, Link


@dataclass(frozen=True)
class Measure:
    """An effect measure: a difference on the scale of its link or, for a ratio, the exponential of one."""

    name: str
    symbol: str
    label: str
    link: Link
    is_ratio: bool
    scale: int = 1  # 100 if it is printed in percentage points

    @property
    def null(self) -> float:
        """The value that means no effect."""
        return 1.0 if self.is_ratio else 0.0

    @property
    def support(self) -> tuple[float, float]:
        """The least and greatest possible values."""
        return (0.0 if self.is_ratio else -self.link.span), self.link.span

    def threshold(self, given: object) -> float:
        """The threshold of a decision: the null unless one is given."""
        if given is None:
            return self.null
        value, (low, high) = arguments.number("threshold", given), self.support
        if not low < value < high:
            raise ValueError(
                f"threshold must be a possible {self.label}, between {low:g} and {high:g}, where "
                f"{self.null:g} is no effect; got {value:g}."
            )
        return value

    def to_link(self, value: Floats) -> Floats:
        return np.log(np.maximum(value, 0)) if self.is_ratio else value

    def from_link(self, difference: Floats) -> Floats:
        return np.exp(difference) if self.is_ratio else difference

    def __reduce__(self) -> tuple[object, tuple[str]]:
        # Links are compared by identity, so a worker must look its own up.
        return as_measure, (self.name,)


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("or", "OR", "odds ratio", LOGIT, is_ratio=True),
        Measure("log_or", "log OR", "log odds ratio", LOGIT, is_ratio=False),
        Measure("rr", "RR", "risk ratio", LOG, is_ratio=True),
        Measure("log_rr", "log RR", "log risk ratio", LOG, is_ratio=False),
        Measure("rd", "RD", "risk difference", IDENTITY, is_ratio=False, scale=100),
    )
}


def as_measure(measure: str | Measure) -> Measure:
    """The measure of this name, in either case."""
    if isinstance(measure, Measure):
        return measure
    if isinstance(measure, str) and measure.lower() in MEASURES:
        return MEASURES[measure.lower()]
    raise ValueError(f"Unknown measure {measure!r}. Choose one of: {', '.join(MEASURES)}.")
