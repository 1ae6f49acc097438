"""What the single priors on the edge of a neighbourhood share: each is a base prior, changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.links import Link
from .base import JointSet, PriorSet
from .family import Family
from .ranges import Range


@dataclass(frozen=True, repr=False, init=False)
class Altered(JointSet):
    """One prior, changed in a way that has no hyperparameters of its own."""

    base: PriorSet

    def _set(self, base: object, **others: object) -> None:
        if not isinstance(base, PriorSet) or not base.is_single:
            raise TypeError(f"{self.kind}: base must be a single prior, such as Beta(1, 1); got {base!r}.")
        vars(self).update(others, base=base)

    @property
    def family(self) -> Family:
        return next(iter(self.base.families().values()))

    @property
    def ranges(self) -> dict[str, Range]:
        return self.family.ranges

    @property
    def prior_link(self) -> Link | None:
        return self.family.prior_link

    @property
    def is_limit(self) -> bool:
        return self.base.is_limit

    def likelihood(self) -> str:
        return self.base.likelihood()

    def rises_with_events(self, link: Link) -> bool:
        return False

    def rises_at_fixed_total(self, link: Link) -> bool:
        return False

    def check(self, values: Sequence[float]) -> None:
        self.family.check(values)

    def member(self, values: Sequence[float]) -> PriorSet:
        return self


def finite_numbers(name: str, given: object, depth: int) -> Floats:
    try:
        numbers = np.array(given, dtype=float, ndmin=depth)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if numbers.ndim != depth or not numbers.size or not np.isfinite(numbers).all():
        raise ValueError(
            f"{name} must be a list of {'lists of ' * (depth - 1)}finite numbers; got {given!r}."
        )
    return numbers
