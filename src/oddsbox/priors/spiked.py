"""A prior with point masses, which attains a bound of a contaminated set, and what its base must be."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from scipy.special import expit

from ..arguments import number
from ..posterior.base import Model
from ..posterior.links import Link
from ..posterior.measures import MEASURES
from ..posterior.profiles import EffectProfile, RiskProfile
from ..posterior.risks import FARTHEST
from ..posterior.surrounding import Profiles, WithSpikes
from ..text import listed
from .altered import Altered, finite_numbers
from .base import PriorSet
from .family import Data, Family
from .ignorance import NearIgnorance
from .loglinear import LogLinear
from .mixture import normals_of
from .stepped import Stepped


@dataclass(frozen=True, repr=False, init=False)
class Spiked(Altered):
    """(1 − ε)·base + ε·point masses: a prior that attains a bound of a contaminated set.

    Parameters
    ----------
    base, epsilon
        A single prior, and the share of the point masses.
    points
        Each is the logits of the two risks or, for a `Normal` base, the log of its ratio alone.
        ±1e150 stands for the limit.
    shares
        How ε is divided among the points.
    """

    epsilon: float
    points: tuple[tuple[float, ...], ...]
    shares: tuple[float, ...]
    kind = "Spiked"

    def __init__(
        self,
        base: PriorSet,
        epsilon: float,
        points: Sequence[Sequence[float]],
        shares: Sequence[float] = (1,),
    ) -> None:
        self._set(
            base, epsilon=checked_epsilon(epsilon), shares=tuple(finite_numbers("shares", shares, 1).tolist())
        )
        require_marginal(self.kind, base)
        places, size = finite_numbers("points", points, 2), 1 if self.prior_link else 2
        if (
            places.shape != (len(self.shares), size)
            or min(self.shares) < 0
            or abs(sum(self.shares) - 1) > 1e-9
        ):
            what = "one log ratio" if self.prior_link else "two logits"
            raise ValueError(
                f"Each of the points must be a list of {what}, and have one of the shares, which must "
                f"sum to 1; got {points!r} and {shares!r}."
            )
        object.__setattr__(self, "points", tuple(map(tuple, np.clip(places, -FARTHEST, FARTHEST).tolist())))

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {
            "points": [list(each) for each in self.points],
            "shares": list(self.shares),
        }

    def describe(self) -> str:
        return f"{self.base.describe()} A share {self.epsilon:.6g} of that is moved to {self._places()}."

    def told(self, groups: tuple[str, str]) -> str:
        return f"{self.base.told(groups)}, with {100 * self.epsilon:.3g}% moved to {self._places()}"

    def refusals(self, data: Data, link: Link) -> list[tuple[int, str]]:
        return point_refusals(self.family, data, link) or self.family.refusals(data, link)

    def model(self, data: Data) -> Model:
        base, shares = self.family.model(data), [1 - self.epsilon, *(self.epsilon * np.array(self.shares))]
        with np.errstate(divide="ignore"):
            return WithSpikes(
                base, np.array(self.points), np.log(shares), profiles_of(self.family, base, data)
            )

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference import mixed, spiked

        if isinstance(self.family, Spiked):
            return super().exact(counts, measure, digits, lean)
        base = mixed.shared(self.base, counts, measure, digits, lean)
        masses = self.points, self.shares, self.epsilon
        if self.prior_link is None:
            return spiked.on_risks(base, counts, *masses)
        return spiked.on_effect(base, normals_of(self.family), counts, *masses)

    def _places(self) -> str:
        if self.prior_link is None:
            return listed(["risks of {:.3g} and {:.3g}".format(*expit(point)) for point in self.points])
        symbol = next(each.symbol for each in MEASURES.values() if each.link is self.prior_link)
        with np.errstate(over="ignore"):
            return listed([f"{symbol} = {np.exp(x):.3g}" for (x,) in self.points])


def checked_epsilon(given: object) -> float:
    if (epsilon := number("epsilon", given)) < 0 or epsilon >= 1:
        raise ValueError(f"epsilon must be at least 0 and below 1, such as 0.1; got {given!r}.")
    return epsilon


def require_marginal(kind: str, base: PriorSet) -> None:
    for family in base.families().values():
        if isinstance(family, NearIgnorance | LogLinear | Stepped) or family.odds_factor > 1:
            raise ValueError(
                f"{kind}: base must have a marginal likelihood of the two risks or of one ratio, to weigh "
                f"against the contamination; {base} has none. Use Beta, Dirichlet or Normal priors, and put "
                "any DensityRatio on the outside."
            )


def point_refusals(base: Family, data: Data, link: Link) -> list[tuple[int, str]]:
    """A point in a prior on one effect says nothing of any other quantity."""
    if base.prior_link is None or (link is base.prior_link and getattr(data, "of_effect", True)):
        return []
    label = next(each.label for each in MEASURES.values() if each.link is base.prior_link)
    reason = (
        f"Around Normal priors the contamination is of the {label} that they are on, so only that can be "
        "bounded. For anything else, use DensityRatio, or a Beta or Dirichlet base."
    )
    return [(case, reason) for case in range(len(data))]


def profiles_of(base: Family, model: Any, data: Data) -> Profiles:
    """The profile likelihood for each link. A prior on one effect has that alone: all have the same sign."""
    if (link := base.prior_link) is None:
        return partial(_risk_profile, np.asarray(data, float).tobytes())
    own = cache(lambda: EffectProfile(model.likelihood, link))
    return lambda _: own()


@lru_cache(8)
def _risk_profile(counts: bytes, link: Link) -> RiskProfile:
    """Kept, as each attaining prior is found from a model of its own."""
    return RiskProfile(np.frombuffer(counts).reshape(-1, 4), link)
