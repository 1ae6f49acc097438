"""The answer to a question about a set of priors."""

from dataclasses import dataclass
from typing import Literal

from ..priors.base import JointSet, PriorSet
from ..rounding import span
from .envelope import Extremes


@dataclass(frozen=True, repr=False)
class Bounds:
    """The least and greatest value of a posterior quantity over a set of priors.

    Attributes
    ----------
    lower, upper
        The bounds, unrounded. An infinite one is `inf`.
    lower_prior, upper_prior
        The priors that attain them, or the limits at which they are approached. `analyze` takes them.
    method
        "theorem" where both priors are proved, "search" where either was found numerically.
    """

    lower: float
    upper: float
    lower_prior: PriorSet
    upper_prior: PriorSet
    method: Literal["theorem", "search"]

    @classmethod
    def of(cls, extremes: Extremes, priors: JointSet) -> "Bounds":
        """From one table's lower and upper extreme."""
        (lower, upper), (least, greatest) = extremes.value.tolist(), extremes.prior.tolist()
        method: Literal["theorem", "search"] = "theorem" if extremes.proved.all() else "search"
        # Where the set makes no difference, the two can cross by a rounding error.
        return cls(
            min(lower, upper), max(lower, upper), priors.member(least), priors.member(greatest), method
        )

    def __repr__(self) -> str:
        return f"Bounds({span(self.lower, self.upper)}, by {self.method})"
