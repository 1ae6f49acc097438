"""The answer to a question about a set of priors."""

from dataclasses import dataclass
from typing import Any, Literal

from ..data.table import Table
from ..priors.base import PriorSet
from ..priors.family import Member
from ..rounding import span

Standing = Literal["single", "theorem", "proved", "bracketed", "searched"]


@dataclass(frozen=True, repr=False)
class Bounds:
    """The least and greatest value of a posterior quantity over a set of priors.

    Attributes
    ----------
    lower, upper
        The bounds, unrounded. An infinite one is `inf`.
    lower_prior, upper_prior
        The priors that attain them, or the limits at which they are approached. `analyze` takes them.
    lower_part, lower_table, lower_heterogeneity
        With the prior: its name in a union, the completed table, and the prior for τ. Likewise `upper_`.
    outer
        A pair that no prior in the set can pass, or None where there is no proof.
    method
        How the priors were found: by "theorem", with no search, or by "search".
    standing
        "single" for one prior; "theorem"; "proved" if a search is proved right to within the tolerance;
        "bracketed" if only a wider `outer` is proved; and "searched" if nothing is.
    reason
        What the bounds rest on, in words.
    """

    lower: float
    upper: float
    members: tuple[Member, Member]
    outer: tuple[float, float] | None
    standing: Standing
    reason: str

    @property
    def method(self) -> Literal["theorem", "search"]:
        return "theorem" if self.standing in ("single", "theorem") else "search"

    @property
    def lower_prior(self) -> PriorSet:
        return self.members[0].prior  # type: ignore[no-any-return]

    @property
    def upper_prior(self) -> PriorSet:
        return self.members[1].prior  # type: ignore[no-any-return]

    @property
    def lower_part(self) -> str:
        return self.members[0].part

    @property
    def upper_part(self) -> str:
        return self.members[1].part

    @property
    def lower_table(self) -> Table | None:
        return self.members[0].table

    @property
    def upper_table(self) -> Table | None:
        return self.members[1].table

    @property
    def lower_heterogeneity(self) -> Any:
        return self.members[0].heterogeneity

    @property
    def upper_heterogeneity(self) -> Any:
        return self.members[1].heterogeneity

    def __repr__(self) -> str:
        return f"Bounds({span(self.lower, self.upper)}, by {self.method})"
