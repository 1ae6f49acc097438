"""The seam between data with a set of priors, and the bounds over them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..data.table import Table
from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.links import LOGIT, Link
from ..posterior.questions import Question
from .ranges import Range, Region, corners

# A batch of data sets: it has a length, and is indexed by cases. Only a family knows what is in it.
Data = Any


@dataclass(frozen=True)
class Member:
    """What attains a bound: a single prior, and whatever else was free.

    `part` names its family in a union, and `values` are its coordinates there.
    """

    prior: Any
    table: Table | None = None
    heterogeneity: Any = None
    part: str = ""
    values: tuple[float, ...] = ()


class Bound(NamedTuple):
    """A bound that was found: the least answer to a question for `side` −1, and the greatest for 1."""

    question: Question
    arguments: tuple[float, ...]
    side: int
    value: float


class Family(ABC):
    """Priors that vary smoothly with a few coordinates. It is immutable, and serves any number of data sets.

    The defaults suit a box about which nothing is proved.
    """

    @property
    @abstractmethod
    def ranges(self) -> dict[str, Range]:
        """The coordinates by name, in the order in which arrays hold them."""

    @abstractmethod
    def model(self, data: Data) -> Model:
        """The posteriors of its members."""

    @abstractmethod
    def attaining(self, data: Data, values: tuple[float, ...], bound: Bound) -> Member:
        """The member at these coordinates that attains a bound for one data set."""

    @property
    def is_single(self) -> bool:
        return not any(each.is_free for each in self.ranges.values())

    @property
    def odds_factor(self) -> float:
        """How far its members can move any event's odds from those of the model's natural parameters."""
        return 1.0

    @property
    def is_costly(self) -> bool:
        """Whether a posterior may take milliseconds, so that batches should be small and figures coarse."""
        return False

    @property
    def proof_limit(self) -> float:
        """The posteriors after which a proof that may never close is left as a bracket."""
        return np.inf

    @property
    def batch_size(self) -> int:
        """Posteriors at a time: enough to spread NumPy's overhead, and about a second's work at most."""
        return 256 if self.is_costly else 4096

    @property
    def prior_link(self) -> Link | None:
        """The link of the one effect that these priors are on, if they leave all else flat."""
        return None

    def refusals(self, data: Data, link: Link) -> list[tuple[int, str]]:
        """The cases for which there is no posterior of the effect, each with the reason."""
        return []

    def regions(self) -> list[Region]:
        """Regions that cover the family."""
        return [Region.box(list(self.ranges.values()))]

    def extreme_regions(self, link: Link, direction: int) -> list[Region] | None:
        """Regions that hold a prior stochastically above (1) or below (−1) any member; None if unknown."""
        return None

    def theorem(self, link: Link) -> str:
        """Why only the extreme regions need be tried, in words that can follow "because"."""
        return ""

    def rises_with_events(self, link: Link) -> bool:
        """Whether turning a non-event into an event is proved to raise every member's effect in stochastic
        order if it is in the first group, and to lower it if it is in the second."""
        return link is self.prior_link

    def rises_at_fixed_total(self, link: Link) -> bool:
        """Whether moving an event from the second group to the first is proved to raise it."""
        return link is LOGIT or self.prior_link is not None or self.rises_with_events(link)

    def check(self, values: Sequence[float]) -> None:
        """Refuse coordinates that a user gave, unless they are a member's."""
        for (name, each), value in zip(self.ranges.items(), values, strict=True):
            if not each.low <= value <= each.high:
                raise ValueError(
                    f"{name} must be in the set, from {each.low:g} to {each.high:g}; got {value:g}."
                )

    def vertices(self) -> Floats:
        return corners(list(self.ranges.values()))

    def spread(self, unit: Floats) -> Floats:
        """Members that fill the family as the points (point, coordinate) fill the unit cube."""
        return np.array([each.at(u) for each, u in zip(self.ranges.values(), unit.T, strict=True)]).T

    def centred(self, **held: float) -> Floats:
        """The coordinates with some held at given values, and the others at their centres."""
        return np.array([held.get(name, (each.low + each.high) / 2) for name, each in self.ranges.items()])
