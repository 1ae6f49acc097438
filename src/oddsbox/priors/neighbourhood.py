"""What `Contaminated` and `DensityRatio` share: a family around each member of another, and its edge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ..posterior.base import Exponential, Model
from ..posterior.links import LOG, LOGIT, Link
from ..posterior.neighbourhood import Around
from ..posterior.surrounding import ExponentialSurrounding, Surrounding, edge_of
from ..posterior.utility import Expectation
from .base import PriorSet
from .extended import Extended
from .family import Bound, Data, Family, Member
from .ranges import Range, Region
from .spiked import Spiked, point_refusals, profiles_of
from .stepped import Stepped
from .union import Priors, as_priors

LEAN = Range(-1.0, 1.0, False, 3, label="lean within the neighbourhood")


@dataclass(frozen=True)
class Neighbourhood(Extended):
    """Each member of `base`, contaminated by a share `epsilon` and then reweighted within `ratio`.

    A member stands for the least answers around a base prior if its lean is −1, and the greatest if it is 1.
    """

    epsilon: float
    ratio: float

    @staticmethod
    def around(priors: PriorSet, epsilon: float = 0.0, ratio: float = 1.0) -> dict[str, Family]:
        """Two contaminations are one, and so are two reweightings."""
        families = {}
        for name, family in priors.families().items():
            inner = family if isinstance(family, Neighbourhood) else Neighbourhood(family, 0.0, 1.0)
            both = Neighbourhood(
                inner.base, inner.epsilon + epsilon * (1 - inner.epsilon), inner.ratio * ratio
            )
            families[name] = both if both.epsilon or both.ratio > 1 else family
        return families

    @property
    def own(self) -> dict[str, Range]:
        return {"lean": LEAN}

    @property
    def prior_link(self) -> Link | None:
        return self.base.prior_link

    @property
    def odds_factor(self) -> float:
        return self.ratio

    @property
    def batch_size(self) -> int:
        return self.base.batch_size // 4

    def rises_with_events(self, link: Link) -> bool:
        # A point mass ties the groups together, which leaves only the orders that hold for any prior.
        return super().rises_with_events(link) if self.epsilon else self.base.rises_with_events(link)

    def rises_at_fixed_total(self, link: Link) -> bool:
        return super().rises_at_fixed_total(link) if self.epsilon else self.base.rises_at_fixed_total(link)

    def refusals(self, data: Data, link: Link) -> list[tuple[int, str]]:
        own = point_refusals(self.base, data, link) if self.epsilon else []
        return own or self.base.refusals(data, link)

    def regions(self) -> list[Region]:
        pairs = product((-1, 1), self.base.regions())
        return [replace(self.product(region, [LEAN.fixed(way)]), lean=way) for way, region in pairs]

    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        # A point's weight depends on the marginal likelihood, of which the base's theorem says nothing.
        own = None if self.epsilon else self.base.extreme_regions(link, direction)
        return [self.product(region, [LEAN.fixed(direction)]) for region in own or self.base.regions()]

    def theorem(self, link: Link) -> str:
        reasons = {
            self.base.theorem(link): not self.base.is_single,
            "the extreme contamination is a point mass, or two for the greatest variance": self.epsilon,
            "the extreme reweighting is a step": self.ratio > 1,
        }
        return "; and ".join(reason for reason, applies in reasons.items() if applies)

    def check(self, values: Sequence[float]) -> None:
        self.base.check(values[:-1])
        if not -1 <= values[-1] <= 1:
            raise ValueError(f"lean must be from -1 to 1; got {values[-1]:g}.")

    def model(self, data: Data) -> Model:
        base = self.base.model(data)
        kind = ExponentialSurrounding if isinstance(base, Exponential) and not self.epsilon else Surrounding
        return kind(base, self.epsilon, self.ratio, profiles_of(self.base, base, data))

    def attaining(self, data: Data, values: tuple[float, ...], bound: Bound) -> Member:
        member = self.base.attaining(data, values[:-1], bound)
        question = bound.question
        row = np.zeros(1, np.intp)
        arguments = np.array(bound.arguments)[:, None]
        with np.errstate(all="ignore"):
            parts = [part for _, part in self.model(data)(question.link(arguments), row, np.array([values]))]
            if len(parts) > 1:  # the base has several limits
                parts.sort(key=lambda part: -bound.side * question.score(part, row, arguments)[0])
            assert isinstance(parts[0], Around)
            edge = edge_of(parts[0], row, question, bound.arguments, bound.value)
        prior = member.prior
        if self.epsilon:
            prior = Spiked(prior, self.epsilon, edge.points, edge.shares)
        if self.ratio > 1 and edge.cuts:
            on: Any = {LOGIT: "log_or", LOG: "log_rr"}.get(question.measure.link, "rd")
            on = question.rising if isinstance(question, Expectation) and question.of_risks else on
            weights = [1.0 if each == 1 else self.ratio for each in edge.weights]
            of = getattr(data, "of", "effect")
            prior = Stepped(prior, on, edge.cuts, weights, of=None if of == "effect" else of)
        return replace(member, prior=prior)


@dataclass(frozen=True, repr=False, init=False)
class AroundBase(PriorSet):
    """A set that is stated as a neighbourhood of a `base` set."""

    base: PriorSet

    def _set(self, base: Priors, **others: float) -> None:
        if not isinstance(base, PriorSet | list | tuple | dict):
            raise TypeError(f"{self.kind}: base must be a set of priors, such as Beta(1, 1); got {base!r}.")
        vars(self).update(others, base=as_priors(base))
        self.families()

    def likelihood(self) -> str:
        return self.base.likelihood()
