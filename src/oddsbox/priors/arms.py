"""Sets for one group's risk, and the pairing of two of them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.conjugate import ShapesModel
from ..posterior.kernels import Shapes
from ..posterior.links import Link
from .base import JointSet, PriorSet
from .family import Family
from .ranges import Range, Region


class GroupSet(PriorSet):
    """Priors for one group's risk. Given for a whole table, each group takes its own member."""

    # For each hyperparameter: 1 if the risk rises with it in likelihood-ratio order, −1 if it falls, else 0.
    trends: tuple[int, ...]

    @property
    @abstractmethod
    def ranges(self) -> dict[str, Range]:
        """The hyperparameters by name, in the order in which arrays hold them."""

    @abstractmethod
    def member(self, values: Sequence[float]) -> Self:
        """The single prior with these hyperparameters."""

    @abstractmethod
    def prior_shapes(self, values: Floats) -> Sequence[Floats] | Floats:
        """The two shapes of the members (hyperparameter, member)."""

    # From the two shapes to the kernel.
    kernel = staticmethod(Shapes.beta)

    @abstractmethod
    def in_words(self) -> str:
        """The set in words, to follow "a risk has"."""

    def exact_risk(self, events: float, others: float) -> Any:
        from ..reference import Risk

        shapes = self.kernel(*self.prior_shapes(np.array([[each.low] for each in self.ranges.values()])))
        family = "kumaraswamy" if shapes.excess[0] else "beta"
        return Risk(events, others, float(shapes.left[0]), float(shapes.right[0]), family)

    def describe(self) -> str:
        return f"Each group's risk has, independently, {self.in_words()}."

    def families(self) -> dict[str, Family]:
        return Arms(self, self).families()

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        return Arms(self, self).exact(counts, measure, digits, lean)

    @property
    def is_single(self) -> bool:
        return not any(each.is_free for each in self.ranges.values())

    def extreme_ranges(self, direction: int) -> list[Range]:
        pairs = zip(self.ranges.values(), self.trends, strict=True)
        return [each.fixed(trend * direction) if trend else each for each, trend in pairs]


@dataclass(frozen=True, repr=False)
class Arms(JointSet):
    """A different set of priors for each group. The families may differ.

    Parameters
    ----------
    first, second
        Sets for one group's risk: `Kumaraswamy`, `Beta`, `Beta.from_mean` or `Beta.from_history`.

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
                    f"Arms: {name} must be a set for one group's risk (Kumaraswamy, Beta, Beta.from_mean or "
                    f"Beta.from_history); got {arm!r}."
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

    def describe(self) -> str:
        if self.first == self.second:
            return self.first.describe()
        return (
            f"The first group's risk has {self.first.in_words()}. Independently, the second group's has "
            f"{self.second.in_words()}."
        )

    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        # Every measure rises in the first risk and falls in the second.
        return [Region.box(self.first.extreme_ranges(direction) + self.second.extreme_ranges(-direction))]

    def rises_with_events(self, link: Link) -> bool:
        return True  # the risks are independent

    def theorem(self, link: Link) -> str:
        return "each group's risk is ordered by its prior's shapes, so two opposite corners are extreme"

    def model(self, counts: Floats) -> Model:
        cut = len(self.first.ranges)

        def shapes(counts: Floats, values: Floats) -> Floats:
            first, second = self.first.prior_shapes(values.T[:cut]), self.second.prior_shapes(values.T[cut:])
            return np.array([*first, *second]).T

        return ShapesModel(counts, shapes, (self.first.kernel, self.second.kernel))

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference import Independent

        first, second = self.first.exact_risk(*counts[:2]), self.second.exact_risk(*counts[2:])
        return Independent(first, second, measure, digits, lean)
