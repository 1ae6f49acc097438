"""Mixtures of two sets with a range of weights: the robust way to borrow from earlier data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from scipy.special import expit, log_expit

from ..arguments import number
from ..numerics.arrays import Floats, Rows
from ..posterior.base import Model
from ..posterior.conjugate import log_marginal
from ..posterior.kernels import Shapes
from ..posterior.links import Link
from ..posterior.mixtures import NormalMixtures
from ..posterior.scales import normalised
from .arms import ENDS_OF_WEIGHT, GroupSet, boxes
from .base import JointSet, PriorSet, in_words
from .doubt import Doubt, of_weight
from .family import Bound, Data, Member
from .normal import Normal
from .ranges import Given, Range, Region, Value, checked, ends_of

# The data can multiply a weight's odds by more than any float, and the greatest variance may need a weight
# that undoes this. So a search also has weights of 2 + u, which stand for the prior whose posterior is the
# share u of the way from that of the least weight to that of the greatest.
_BY_POSTERIOR = Range(2.0, 3.0, False, 5)

# The log marginal likelihoods of a set that is no mixture, at hyperparameters (hyperparameter, member).
Fit = Callable[[Any, Floats], Floats]
# Such sets, each between its log weights and its hyperparameters.
Leaves = list[tuple[Floats, Any, Floats]]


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
    log_odds
        In place of `weight`, the log odds of one that is too near 0 or 1 for floating point.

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
    log_odds: float | None
    kind = "Mixture"

    def __new__(
        cls, first: Any = None, second: Any = None, weight: Any = None, *, log_odds: Any = None
    ) -> Any:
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

    def __init__(
        self, first: PriorSet, second: PriorSet, weight: Given | None = None, *, log_odds: float | None = None
    ) -> None:
        if (weight is None) == (log_odds is None):
            raise ValueError("Mixture needs a weight, such as 0.8 or a range; or log_odds, but not both.")
        if log_odds is not None:
            if not np.isfinite(log_odds := number("log_odds", log_odds)):
                raise ValueError(f"log_odds must be finite; got {log_odds!r}. Give a weight of 0 or 1.")
            weight = float(expit(log_odds))
        vars(self).update(
            first=first, second=second, weight=checked("weight", weight, 0, 1), log_odds=log_odds
        )

    def arguments(self) -> dict[str, Any]:
        weight = {"weight": self.weight} if self.log_odds is None else {"log_odds": self.log_odds}
        return {"first": self.first, "second": self.second} | weight

    @cached_property
    def ranges(self) -> dict[str, Range]:
        return {
            f"{part}_{name}": each.named(f"{each.label} of the {part} part")
            for part, priors in (("first", self.first), ("second", self.second))
            for name, each in priors.ranges.items()
        } | {"weight": Range.linear(self.weight, 5).named("mixture weight")}

    def by_posterior(self) -> list[Range]:
        parts = (
            part.by_posterior() if isinstance(part, Mixture) else part.ranges.values()
            for part in (self.first, self.second)
        )
        weight = self.ranges["weight"]
        return [*(each for part in parts for each in part), _BY_POSTERIOR if weight.is_free else weight]

    @property
    def is_limit(self) -> bool:
        return bool(self.first.is_limit or self.second.is_limit)

    def member(self, values: Sequence[float], fit: Fit | None = None) -> Self:
        """A weight that is set by its posterior needs the `fit` to the data."""
        first, second = (
            part.member(at, fit) if isinstance(part, Mixture) else part.member(at)
            for part, at in self._parts(values)
        )
        weight, log_odds = values[-1], self.log_odds if values[-1] == self.weight else None
        if fit and weight in (2, 3):
            weight = ends_of(self.weight)[weight == 3]
        elif fit and weight > 1:
            with np.errstate(all="ignore"):
                odds = float(np.subtract(*self._log_weights(np.array(values)[:, None], fit))[0])
            weight = float(np.clip(expit(odds), *ends_of(self.weight)))
            log_odds = None if -690 < odds < 12 else odds
        return type(self)(first, second, weight if log_odds is None else None, log_odds=log_odds)

    def doubt(self) -> Doubt:
        return of_weight(partial(type(self), self.first, self.second), "the mixture's first part")

    def extreme_boxes(self, direction: int) -> list[list[Range]]:
        # A part's corners are not known to be extreme, as its marginal likelihood moves too.
        *others, weight = self.ranges.values()
        return [[*others, weight.fixed(end)] for end in (-1, 1)[: 1 + weight.is_free]]

    def _parts(self, values: Any) -> list[tuple[Any, Any]]:
        cut = len(self.first.ranges)
        return [(self.first, values[:cut]), (self.second, values[cut:-1])]

    def _log_weights(self, values: Floats, fit: Fit | None) -> Floats:
        """Those (part, member) of the members (hyperparameter, member)."""
        weight = values[-1]
        logs = np.array([np.log(weight), np.log1p(-weight)])
        if self.log_odds is not None:
            logs[:, weight == self.weight] = log_expit([[self.log_odds], [-self.log_odds]])
        if fit and (weight > 1).any():
            fits = np.array(
                [
                    np.logaddexp.reduce([log + fit(leaf, at) for log, leaf, at in _leaves(*part, fit)])
                    for part in self._parts(values)
                ]
            )
            # Mix the priors at the two ends (part, end, member), each over its marginal likelihood.
            ends = np.array(ends_of(self.weight))[:, None]
            ends, shares = np.array([np.log(ends), np.log1p(-ends)]), [3 - weight, weight - 2]
            mixing = normalised(np.log(shares) - np.logaddexp.reduce(ends + fits[:, None]))
            logs = np.where(weight > 1, np.logaddexp.reduce(ends + mixing, axis=1), logs)
        return logs

    def _weight_in_words(self) -> str:
        if self.log_odds is not None:
            return f"a weight with log odds of {in_words(self.log_odds)}"
        return f"a weight {'' if isinstance(self.weight, tuple) else 'of '}{in_words(self.weight)}"


class RiskMixture(Mixture, GroupSet):
    def components(self, values: Floats, seen: Floats | None = None) -> list[tuple[Floats, Shapes]]:
        leaves = _leaves(self, values, None if seen is None else partial(_risk_fit, seen))
        return [(log_weight, leaf.components(at)[0][1]) for log_weight, leaf, at in leaves]

    def found(self, values: Sequence[float], seen: Floats) -> GroupSet:
        return self.member(values, partial(_risk_fit, seen))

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

    def regions(self) -> list[Region]:
        return boxes(self.ranges.values(), self.by_posterior())

    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        return [Region.box(box) for box in self.extreme_boxes(direction)]

    def theorem(self, link: Link) -> str:
        return ENDS_OF_WEIGHT

    def mixtures(self) -> dict[int | None, tuple[int, ...]]:
        return {None: tuple(range(len(normals_of(self.first))))}

    def model(self, data: Data) -> Model:
        normal = self._normal.model(data)

        def components(cases: Rows, values: Floats) -> Floats:
            leaves = _leaves(self, values.T, lambda _, at: normal.log_marginal(cases, at.T))
            return np.stack([[log_weight, *at] for log_weight, _, at in leaves], axis=1)

        return NormalMixtures(normal, components)

    def attaining(self, data: Data, values: tuple[float, ...], bound: Bound) -> Member:
        prior = self.member(
            values, lambda leaf, at: leaf.model(data).log_marginal(np.zeros(1, np.intp), at.T)
        )
        return Member(prior, values=tuple(prior.hyperparameters))

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference.mixed import of_normals

        return of_normals(normals_of(self), counts, measure, digits)

    @property
    def _normal(self) -> Normal:
        """One of the normal sets in it. They are all on one scale."""
        return self.first if isinstance(self.first, Normal) else self.first._normal


def normals_of(prior: Any) -> list[tuple[float, Normal]]:
    """The components of a single normal prior, or of a mixture of them, each with its log weight."""
    with np.errstate(divide="ignore"):
        leaves = _leaves(prior, np.array(prior.hyperparameters)[:, None], None)
    return [(float(log_weight[0]), leaf) for log_weight, leaf, _ in leaves]


def _leaves(priors: Any, values: Floats, fit: Fit | None) -> Leaves:
    if not isinstance(priors, Mixture):
        return [(np.zeros(values.shape[1]), priors, values)]
    return [
        (log_weight + own, leaf, at)
        for log_weight, part in zip(priors._log_weights(values, fit), priors._parts(values), strict=True)
        for own, leaf, at in _leaves(*part, fit)
    ]


def _risk_fit(seen: Floats, priors: GroupSet, values: Floats) -> Floats:
    return log_marginal(priors.components(values)[0][1], *seen)
