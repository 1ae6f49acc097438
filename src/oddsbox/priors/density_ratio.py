"""The density ratio class: a base prior whose odds may each be wrong by a factor."""

from dataclasses import dataclass
from functools import partial

from ..arguments import number
from .doubt import Doubt
from .family import Family
from .neighbourhood import AroundBase, Neighbourhood
from .stepped import MAX_RATIO
from .union import Priors


@dataclass(frozen=True, repr=False, init=False)
class DensityRatio(AroundBase):
    """π·w, for π in the base and any function w whose greatest value is at most ratio times its least.

    It can move any event's odds by that factor, however many data there are.

    Parameters
    ----------
    base
        Any single prior or set.
    ratio
        From 1 to 1e6.

    Examples
    --------
    Priors that are uniform to within a factor of two:

    >>> import oddsbox as ob
    >>> priors = ob.DensityRatio(ob.Beta(1, 1), ratio=2)
    """

    ratio: float
    kind = "DensityRatio"

    def __init__(self, base: Priors, ratio: float) -> None:
        self._set(base, ratio=number("ratio", ratio))
        if self.ratio < 1 or self._greatest() > MAX_RATIO:
            raise ValueError(
                f"ratio must be at least 1, such as 2, and at most {MAX_RATIO:g} with any ratio in the base; "
                f"got {ratio!r}."
            )

    def families(self) -> dict[str, Family]:
        return Neighbourhood.around(self.base, ratio=self.ratio)

    def doubt(self) -> Doubt:
        steps = 1, int(MAX_RATIO / (self._greatest() / self.ratio))
        phrase, words = "a density ratio of {}", "density ratio classes around the base"
        family = partial(DensityRatio, self.base)
        return Doubt(family, steps, True, "ratio", phrase, words, "Density ratio", geometric=True)

    def _greatest(self) -> float:
        return max(each.odds_factor for each in self.families().values())

    def describe(self) -> str:
        return (
            f"{self.base.describe()} Any such prior may be multiplied by any function whose greatest "
            f"value is at most {self.ratio:.6g} times its least (a density ratio class; DeRobertis and "
            "Hartigan 1981)."
        )
