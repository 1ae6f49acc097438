"""Sets of Beta priors: by their shapes, by mean and strength, or from historical data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from ..numerics.arrays import Floats
from .arms import GroupSet, TwoShapes
from .base import in_words
from .doubt import Doubt, of_strength, of_weight
from .family import Family
from .ranges import Given, Range, Value, checked, checked_share
from .shaped import ShapeBox

STRENGTH_LIMITS = (1e-12, 1e12)


class Beta(ShapeBox):
    """Beta(α, β) priors for a risk.

    Parameters
    ----------
    alpha, beta
        Each a number or a (low, high) pair, from 1e-12 to 1e12.

    Examples
    --------
    Everything from Jeffreys' prior to the uniform one, for each group independently:

    >>> import oddsbox as ob
    >>> priors = ob.Beta(alpha=(0.5, 1), beta=(0.5, 1))
    """

    kind = "Beta"
    limits = STRENGTH_LIMITS

    @staticmethod
    def from_mean(mean: Given, strength: Given) -> GroupSet:
        """Beta(mean·strength, (1 − mean)·strength): a prior risk, and its worth in observations.

        `mean=(0, 1)` is Walley's imprecise Beta model. A mean of 0 or 1 stands for the limit.
        """
        return MeanBeta(checked_share("mean", mean), checked("strength", strength, *STRENGTH_LIMITS))

    @staticmethod
    def from_history(events: float, total: float, weight: Given) -> GroupSet:
        """Beta(1 + w·events, 1 + w·(total − events)): historical data discounted by a weight w in [0, 1].

        It is one group's prior, so it goes inside `Arms`.
        """
        seen, size = checked("events", events, 0, 1e12), checked("total", total, 0, 1e12)
        if isinstance(seen, tuple) or isinstance(size, tuple):
            raise TypeError(f"events and total must each be one number; got {events!r} and {total!r}.")
        if seen > size:
            raise ValueError(f"events must not exceed total; got {seen:g} events of {size:g}.")
        return HistoryBeta(seen, size, checked("weight", weight, 0, 1))


@dataclass(frozen=True, repr=False)
class MeanBeta(TwoShapes):
    mean: Value
    strength: Value
    kind = "Beta.from_mean"
    trends = (1, 0)

    @cached_property
    def ranges(self) -> dict[str, Range]:
        strength = Range.positive(self.strength).named("strength")
        return {"mean": Range.share(self.mean, strength.high).named("mean"), "strength": strength}

    @property
    def is_limit(self) -> bool:
        return self.mean in (0, 1)

    def member(self, values: Sequence[float]) -> "MeanBeta":
        return MeanBeta(*values)

    def prior_shapes(self, values: Floats) -> Sequence[Floats]:
        mean, strength = values
        return (mean * strength, (1 - mean) * strength)

    def doubt(self) -> Doubt:
        words = "Beta priors of each strength, with the same means"
        return of_strength(partial(MeanBeta, self.mean), words, nested=self.mean == (0, 1))

    def in_words(self) -> str:
        return f"a Beta prior with mean {in_words(self.mean)}, worth {in_words(self.strength)} observations"


@dataclass(frozen=True, repr=False)
class HistoryBeta(TwoShapes):
    events: float
    total: float
    weight: Value
    kind = "Beta.from_history"
    trends = (0,)

    @cached_property
    def ranges(self) -> dict[str, Range]:
        return {"weight": Range.share(self.weight, self.total).named("weight")}

    def member(self, values: Sequence[float]) -> "HistoryBeta":
        return HistoryBeta(self.events, self.total, *values)

    def prior_shapes(self, values: Floats) -> Sequence[Floats]:
        return (1 + values[0] * self.events, 1 + values[0] * (self.total - self.events))

    def doubt(self) -> Doubt:
        ends = self.weight if isinstance(self.weight, tuple) else (0, 1)
        return of_weight(partial(HistoryBeta, self.events, self.total), "the historical data", *ends)

    def in_words(self) -> str:
        return (
            f"a uniform prior updated with {self.events:.12g} historical events of {self.total:.12g}, "
            f"given a weight {'' if isinstance(self.weight, tuple) else 'of '}{in_words(self.weight)}"
        )

    def families(self) -> dict[str, Family]:
        raise ValueError(
            "Beta.from_history is one group's prior. Say which with Arms, as in "
            f"Arms(Beta(1, 1), {self!r}) for historical controls, or in a command with "
            "--history-group second."
        )
