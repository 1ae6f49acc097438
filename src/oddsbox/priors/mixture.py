"""Mixtures of two sets with a range of weights: the robust way to borrow from earlier data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.kernels import Shapes
from ..posterior.links import Link
from ..posterior.mixtures import NormalMixtures
from .arms import ENDS_OF_WEIGHT, GroupSet
from .base import JointSet, PriorSet, in_words
from .doubt import Doubt, of_weight
from .family import Data
from .normal import Normal
from .ranges import Given, Range, Region, Value, checked, ends_of


@dataclass(frozen=True, repr=False, init=False)
class Mixture(PriorSet):
    """weight·first + (1 − weight)·second, for one group's risk, or of two Normal sets on one scale.

    The data move the weight towards the part that foresaw them better: see `Analysis.posterior_weight`.

    Parameters
    ----------
    first, second
        Two sets for one group's risk, or two `Normal` sets. Either may be a mixture itself.
    weight
        The prior weight of `first`: a number or a (low, high) pair, from 0 to 1.

    Examples
    --------
    Historical controls that are 50% to 90% likely to be relevant:

    >>> import oddsbox as ob
    >>> controls = ob.Mixture(ob.Beta(11, 32), ob.Beta(1, 1), weight=(0.5, 0.9))
    >>> priors = ob.Arms(ob.Beta(1, 1), controls)
    """

    first: Any
    second: Any
    weight: Value
    kind = "Mixture"

    def __new__(cls, first: Any = None, second: Any = None, weight: Any = None) -> Any:
        if cls is not Mixture:
            return super().__new__(cls)
        if isinstance(first, GroupSet) and isinstance(second, GroupSet):
            return super().__new__(RiskMixture)
        if not all(isinstance(each, Normal | NormalMixture) for each in (first, second)):
            raise TypeError(
                "Mixture: first and second must both be sets for one group's risk, such as Beta(11, 32), or "
                f"both be Normal sets; got {first!r} and {second!r}."
            )
        if first.prior_link is not second.prior_link:
            raise ValueError(f"Mixture: both Normal sets must be on one scale; got {first!r} and {second!r}.")
        return super().__new__(NormalMixture)

    def __init__(self, first: PriorSet, second: PriorSet, weight: Given) -> None:
        object.__setattr__(self, "first", first)
        object.__setattr__(self, "second", second)
        object.__setattr__(self, "weight", checked("weight", weight, 0, 1))

    @cached_property
    def ranges(self) -> dict[str, Range]:
        low, high = ends_of(self.weight)
        # The data multiply the weight's odds, so all that matters may lie very near an end.
        weight = Range(low, high, False, 7, 1 / max(min(low, 1 - high), 1e-15), "mixture weight")
        return {
            f"{part}_{name}": each.named(f"{each.label} of the {part} part")
            for part, priors in (("first", self.first), ("second", self.second))
            for name, each in priors.ranges.items()
        } | {"weight": weight}

    @property
    def is_limit(self) -> bool:
        return bool(self.first.is_limit or self.second.is_limit)

    def member(self, values: Sequence[float]) -> Self:
        cut = len(self.first.ranges)
        return type(self)(self.first.member(values[:cut]), self.second.member(values[cut:-1]), values[-1])

    def doubt(self) -> Doubt:
        return of_weight(partial(type(self), self.first, self.second), "the mixture's first part")

    def extreme_boxes(self, direction: int) -> list[list[Range]]:
        # A part's corners are not known to be extreme, as its marginal likelihood moves too.
        *others, weight = self.ranges.values()
        return [[*others, weight.fixed(end)] for end in (-1, 1)[: 1 + weight.is_free]]

    def _parts(self, values: Floats) -> list[tuple[Floats, Any, Floats]]:
        """Each part's log weights, its set and its hyperparameters."""
        cut, weight = len(self.first.ranges), values[-1]
        return [(np.log(weight), self.first, values[:cut]), (np.log1p(-weight), self.second, values[cut:-1])]

    def _weight_in_words(self) -> str:
        return f"a weight {'' if isinstance(self.weight, tuple) else 'of '}{in_words(self.weight)}"


class RiskMixture(Mixture, GroupSet):
    def components(self, values: Floats) -> list[tuple[Floats, Shapes]]:
        return [
            (log_weight + own, shapes)
            for log_weight, priors, at in self._parts(values)
            for own, shapes in priors.components(at)
        ]

    @property
    def own_firsts(self) -> range:
        return range(len(self.first.lowest()))

    def in_words(self) -> str:
        return (
            f"a mixture prior that gives {self._weight_in_words()} to "
            f"[{self.first.in_words()}] and the rest to [{self.second.in_words()}]"
        )


class NormalMixture(Mixture, JointSet):
    is_costly = True

    @property
    def prior_link(self) -> Link:
        return self._normal.prior_link

    def describe(self) -> str:
        return (
            f"The prior is a mixture (Schmidli et al. 2014) that gives {self._weight_in_words()} to its "
            f"first part. First part: {self.first.describe()} Second part: {self.second.describe()}"
        )

    def told(self, groups: tuple[str, str]) -> str:
        first, second = self.first.told(groups), self.second.told(groups)
        return f"{self._weight_in_words()} on [{first}] and the rest on [{second}]"

    def refusals(self, data: Data, link: Link) -> list[tuple[int, str]]:
        return self._normal.refusals(data, link)

    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        return [Region.box(box) for box in self.extreme_boxes(direction)]

    def theorem(self, link: Link) -> str:
        return ENDS_OF_WEIGHT

    def mixtures(self) -> dict[int | None, tuple[int, ...]]:
        return {None: tuple(range(_normals(self.first).shape[1]))}

    def model(self, data: Data) -> Model:
        return NormalMixtures(self._normal.model(data), lambda values: _normals(self, values.T))

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference.mixed import of_normals

        return of_normals(normals_of(self), counts, measure, digits)

    @property
    def _normal(self) -> Normal:
        """One of the normal sets in it. They are all on one scale."""
        return self.first if isinstance(self.first, Normal) else self.first._normal


def normals_of(prior: Any) -> list[tuple[float, Normal]]:
    """The components of a single normal prior, or of a mixture of them, each with its log weight."""
    normal = prior if isinstance(prior, Normal) else prior._normal
    return [(log_weight, normal.member(at)) for log_weight, *at in _normals(prior)[:, :, 0].T.tolist()]


def _normals(priors: Normal | NormalMixture, values: Floats | None = None) -> Floats:
    """The log weights, means and sds (3, component, member) of the members (hyperparameter, member)."""
    values = np.array(priors.hyperparameters)[:, None] if values is None else values
    if isinstance(priors, Normal):
        return np.array([0 * values[0], *values])[:, None]
    with np.errstate(divide="ignore"):
        parts = [(log_weight, _normals(part, at)) for log_weight, part, at in priors._parts(values)]
    return np.hstack([np.array([each[0] + log_weight, *each[1:]]) for log_weight, each in parts])
