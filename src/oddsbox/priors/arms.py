"""Sets for one group's risk, and the pairing of two of them."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.conjugate import ShapesModel
from ..posterior.kernels import Shapes
from ..posterior.links import Link
from ..posterior.mixtures import RiskMixtures
from .base import JointSet, PriorSet
from .doubt import Doubt
from .family import Bound, Family, Member
from .ranges import Range, Region

ENDS_OF_WEIGHT = "the answer moves one way with a mixture's weight, so the two ends of its range are extreme"


def boxes(*each: Iterable[Range]) -> list[Region]:
    """A region for each distinct box."""
    return [Region.box(box) for box in dict.fromkeys(map(tuple, each))]


class GroupSet(PriorSet):
    """Priors for one group's risk. Given for a whole table, each group takes its own member."""

    @property
    @abstractmethod
    def ranges(self) -> dict[str, Range]:
        """The hyperparameters by name, in the order in which arrays hold them."""

    @abstractmethod
    def member(self, values: Sequence[float]) -> "GroupSet":
        """The single prior with these hyperparameters."""

    @abstractmethod
    def components(self, values: Floats, seen: Floats | None = None) -> list[tuple[Floats, Shapes]]:
        """The members (hyperparameter, member) as mixtures: each component's log weights and kernels."""

    def by_posterior(self) -> list[Range]:
        """Its ranges, with any weights set by their posteriors. Those need the counts `seen` (2, member)."""
        return list(self.ranges.values())

    def found(self, values: Sequence[float], seen: Floats) -> "GroupSet":
        """The member at a point of either box."""
        return self.member(values)

    @abstractmethod
    def extreme_boxes(self, direction: int) -> list[list[Range]]:
        """Boxes that hold the greatest (1) or least (−1) mean of any rising function of the risk."""

    @abstractmethod
    def in_words(self) -> str:
        """The set in words, to follow "a risk has"."""

    def describe(self) -> str:
        return f"Each group's risk has, independently, {self.in_words()}."

    def told(self, groups: tuple[str, str]) -> str:
        return f"{self.in_words()} in each group"

    def families(self) -> dict[str, Family]:
        return Arms(self, self).families()

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        return Arms(self, self).exact(counts, measure, digits, lean)

    @property
    def is_single(self) -> bool:
        return not any(each.is_free for each in self.ranges.values())

    def mixtures(self) -> dict[int | None, tuple[int, ...]]:
        return Arms(self, self).mixtures()

    @property
    def own_firsts(self) -> range:
        """The components that make up its first part, if it is a mixture."""
        return range(0)

    def lowest(self) -> list[tuple[Floats, Shapes]]:
        """The components of one member, which is the only one of a single prior."""
        with np.errstate(divide="ignore"):
            return self.components(np.array([[each.low] for each in self.ranges.values()]))


class TwoShapes(GroupSet):
    """Priors that are each one kernel with two shapes."""

    # For each hyperparameter: 1 if the risk rises with it in likelihood-ratio order, −1 if it falls, else 0.
    trends: tuple[int, ...]
    # From the two shapes to the kernel.
    kernel = staticmethod(Shapes.beta)

    @abstractmethod
    def prior_shapes(self, values: Floats) -> Sequence[Floats] | Floats:
        """The two shapes of the members (hyperparameter, member)."""

    def components(self, values: Floats, seen: Floats | None = None) -> list[tuple[Floats, Shapes]]:
        return [(np.zeros(values.shape[1]), self.kernel(*self.prior_shapes(values)))]

    def extreme_boxes(self, direction: int) -> list[list[Range]]:
        pairs = zip(self.ranges.values(), self.trends, strict=True)
        return [[each.fixed(trend * direction) if trend else each for each, trend in pairs]]


@dataclass(frozen=True, repr=False)
class Arms(JointSet):
    """A different set of priors for each group. The families may differ.

    Parameters
    ----------
    first, second
        Sets for one group's risk: `Kumaraswamy`, `Beta`, `Beta.from_mean`, `Beta.from_history`, or a
        `Mixture` of those.

    Examples
    --------
    A uniform prior for the treated, and historical controls discounted by any weight:

    >>> import oddsbox as ob
    >>> priors = ob.Arms(ob.Beta(1, 1), ob.Beta.from_history(45, 300, weight=(0, 1)))
    """

    first: GroupSet
    second: GroupSet
    kind = "Arms"

    def __post_init__(self) -> None:
        for name, arm in (("first", self.first), ("second", self.second)):
            if not isinstance(arm, GroupSet):
                raise TypeError(
                    f"Arms: {name} must be a set for one group's risk (Kumaraswamy, Beta, Beta.from_mean, "
                    f"Beta.from_history or a Mixture of those); got {arm!r}."
                )

    @cached_property
    def ranges(self) -> dict[str, Range]:
        return {
            f"{name}_{group + 1}": each.named(each.label, group)
            for group, arm in enumerate((self.first, self.second))
            for name, each in arm.ranges.items()
        }

    @property
    def is_limit(self) -> bool:
        return self.first.is_limit or self.second.is_limit

    def member(self, values: Sequence[float]) -> "Arms":
        cut = len(self.first.ranges)
        return Arms(self.first.member(values[:cut]), self.second.member(values[cut:]))

    def attaining(self, data: Floats, values: tuple[float, ...], bound: Bound) -> Member:
        cut = len(self.first.ranges)
        prior = Arms(self.first.found(values[:cut], data.T[:2]), self.second.found(values[cut:], data.T[2:]))
        return Member(prior, values=tuple(prior.hyperparameters) if self.mixtures() else ())

    def regions(self) -> list[Region]:
        own = [*self.first.ranges.values(), *self.second.ranges.values()]
        return boxes(own, self.first.by_posterior() + self.second.by_posterior())

    def describe(self) -> str:
        if self.first == self.second:
            return self.first.describe()
        return (
            f"The first group's risk has {self.first.in_words()}. Independently, the second group's has "
            f"{self.second.in_words()}."
        )

    def told(self, groups: tuple[str, str]) -> str:
        if self.first == self.second:
            return self.first.told(groups)
        return f"{self.first.in_words()} for {groups[0]}, and {self.second.in_words()} for {groups[1]}"

    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        # Every measure rises in the first risk and falls in the second.
        pairs = product(self.first.extreme_boxes(direction), self.second.extreme_boxes(-direction))
        return [Region.box(first + second) for first, second in pairs]

    def rises_with_events(self, link: Link) -> bool:
        return True  # the risks are independent

    def theorem(self, link: Link) -> str:
        if self.mixtures():
            return f"{ENDS_OF_WEIGHT}, and any other group's risk is ordered by its prior's shapes"
        return "each group's risk is ordered by its prior's shapes, so two opposite corners are extreme"

    def doubt(self) -> Doubt | None:
        """A weight if either group has one, and else a strength. If both have it, they move together."""
        doubts = [self.first.doubt(), self.second.doubt()]
        if not (own := max(filter(None, doubts), key=lambda each: each.noun == "weight", default=None)):
            return None
        moved = [each if each and each.label == own.label else None for each in doubts]

        def family(size: float) -> Arms:
            arms = zip(moved, (self.first, self.second), strict=True)
            return Arms(*(each.family(size) if each else arm for each, arm in arms))

        steps = sorted({step for each in moved if each for step in each.steps})
        return replace(
            own, family=family, steps=tuple(steps), nested=all(each.nested for each in moved if each)
        )

    def mixtures(self) -> dict[int | None, tuple[int, ...]]:
        groups = self.first, self.second
        places = list(product(*(range(len(each.lowest())) for each in groups)))
        return {
            group: tuple(number for number, pair in enumerate(places) if pair[group] in firsts)
            for group, each in enumerate(groups)
            if (firsts := each.own_firsts)
        }

    def model(self, counts: Floats) -> Model:
        first, second, cut = self.first, self.second, len(self.first.ranges)
        if not (isinstance(first, TwoShapes) and isinstance(second, TwoShapes)):
            return RiskMixtures(
                counts,
                lambda at, seen: (
                    first.components(at.T[:cut], seen[0]),
                    second.components(at.T[cut:], seen[1]),
                ),
            )

        def shapes(counts: Floats, values: Floats) -> Floats:
            return np.array([*first.prior_shapes(values.T[:cut]), *second.prior_shapes(values.T[cut:])]).T

        return ShapesModel(counts, shapes, (first.kernel, second.kernel))

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference import Risk
        from ..reference.mixed import of_risks

        def risks(priors: GroupSet, events: float, others: float) -> list[tuple[float, Risk]]:
            return [
                (log_weight[0], Risk(events, others, left[0], right[0], "kumaraswamy" if bent[0] else "beta"))
                for log_weight, (left, right, _, bent) in priors.lowest()
            ]

        return of_risks(
            risks(self.first, *counts[:2]), risks(self.second, *counts[2:]), measure, digits, lean
        )
