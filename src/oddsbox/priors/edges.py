"""The single priors that attain the bounds of a neighbourhood: a base with point masses, or in steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from scipy.special import expit

from ..arguments import number
from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.links import Link
from ..posterior.measures import MEASURES
from ..posterior.profiles import EffectProfile, RiskProfile
from ..posterior.risks import FARTHEST
from ..posterior.surrounding import Profiles, WithSpikes, WithSteps
from ..posterior.utility import of_logits
from ..text import listed
from .base import JointSet, PriorSet
from .family import Data, Family
from .ignorance import NearIgnorance
from .loglinear import LogLinear
from .mixture import normals_of
from .ranges import Range

MAX_RATIO = 1e6


@dataclass(frozen=True, repr=False, init=False)
class Altered(JointSet):
    """One prior, changed in a way that has no hyperparameters of its own."""

    base: PriorSet

    def _set(self, base: object, **others: object) -> None:
        if not isinstance(base, PriorSet) or not base.is_single:
            raise TypeError(f"{self.kind}: base must be a single prior, such as Beta(1, 1); got {base!r}.")
        for name, value in {"base": base, **others}.items():
            object.__setattr__(self, name, value)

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
            base, epsilon=checked_epsilon(epsilon), shares=tuple(_numbers("shares", shares, 1).tolist())
        )
        require_marginal(self.kind, base)
        places, size = _numbers("points", points, 2), 1 if self.prior_link else 2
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


@dataclass(frozen=True, repr=False, init=False)
class Stepped(Altered):
    """A prior times a step function: one that attains a bound of a density ratio class.

    Parameters
    ----------
    base
        A single prior.
    on
        What the steps are on: "log_or", "log_rr" or "rd", or a function of the two risks.
    cuts, weights
        The weight is the first up to and at the first cut, the second up to the second, and so on.
    of
        In a pool, "new_study" or "tau" if the steps are on that and not on the mean effect.
    """

    on: Any
    cuts: tuple[float, ...]
    weights: tuple[float, ...]
    of: str | None
    kind = "Stepped"

    def __init__(
        self,
        base: PriorSet,
        on: str,
        cuts: Sequence[float],
        weights: Sequence[float],
        *,
        of: str | None = None,
    ) -> None:
        if not callable(on) and on not in ("log_or", "log_rr", "rd"):
            raise ValueError(
                f"on must be log_or, log_rr or rd or, in Python, a function of the risks; got {on!r}."
            )
        places, sizes = _numbers("cuts", cuts, 1), _numbers("weights", weights, 1)
        if (
            len(sizes) != len(places) + 1
            or (np.diff(places) < 0).any()
            or not 0 < sizes.max() / MAX_RATIO <= sizes.min()
        ):
            raise ValueError(
                f"cuts must be in order, with one more of the weights, which must be positive and "
                f"within a factor of {MAX_RATIO:g}; got {cuts!r} and {weights!r}."
            )
        self._set(base, on=on, of=of, cuts=tuple(places.tolist()), weights=tuple(sizes.tolist()))

    def spec(self) -> dict[str, Any]:
        return super().spec() | ({"on": "a function of the risks"} if callable(self.on) else {})

    def arguments(self) -> dict[str, Any]:
        own = {"base": self.base, "on": self.on, "cuts": list(self.cuts), "weights": list(self.weights)}
        return own | ({"of": self.of} if self.of else {})

    def describe(self) -> str:
        return f"{self.base.describe()} That prior is {self._steps()}."

    def told(self, groups: tuple[str, str]) -> str:
        return f"{self.base.told(groups)}, {self._steps()}"

    def refusals(self, data: Data, link: Link) -> list[tuple[int, str]]:
        own = MEASURES["rd" if callable(self.on) else self.on].link
        return self.family.refusals(data, link) or self.family.refusals(data, own)

    def model(self, data: Data) -> Model:
        if (self.of or "effect") != getattr(data, "of", "effect"):
            raise ValueError(
                f"This prior's steps are on a pool's {self.of or 'mean effect'}: ask of that alone."
            )
        on: Link | Callable[..., Floats] = (
            partial(of_logits, self.on) if callable(self.on) else MEASURES[self.on].link
        )
        return WithSteps(self.family.model(data), on, np.array(self.cuts), np.array(self.weights))

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference import mixed, stepped

        if callable(self.on) or (MEASURES[self.on].link is not MEASURES[measure].link and any(self.cuts)):
            return super().exact(counts, measure, digits, lean)
        return stepped.reweighted(
            mixed.shared(self.base, counts, measure, digits, lean), self.cuts, self.weights
        )

    def _steps(self) -> str:
        name, cuts = "f", np.array(self.cuts)
        if not callable(self.on):
            measure = MEASURES[self.on.removeprefix("log_")]
            name, cuts = measure.symbol, measure.from_link(np.minimum(cuts, 709))
        if self.of:
            name, cuts = ("τ", np.array(self.cuts)) if self.of == "tau" else (f"a new study's {name}", cuts)
        lows, highs = ["", *(f"{cut:.3g} < " for cut in cuts)], [*(f" ≤ {cut:.3g}" for cut in cuts), ""]
        least, cells = min(self.weights), zip(self.weights, lows, highs, strict=True)
        raised = [
            f"{weight / least:.6g} times where {low}{name}{high}"
            for weight, low, high in cells
            if weight > least
        ]
        return f"weighted {listed(raised)}" if raised else "unchanged"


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


def _numbers(name: str, given: object, depth: int) -> Floats:
    try:
        numbers = np.array(given, dtype=float, ndmin=depth)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if numbers.ndim != depth or not numbers.size or not np.isfinite(numbers).all():
        raise ValueError(
            f"{name} must be a list of {'lists of ' * (depth - 1)}finite numbers; got {given!r}."
        )
    return numbers
