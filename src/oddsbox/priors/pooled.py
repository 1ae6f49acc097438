"""A family of priors on the log odds ratio as priors for a pool's mean effect, with each prior for τ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..posterior.base import Model
from ..posterior.links import LOGIT, Link
from ..posterior.pooled.likelihood import PooledLikelihood
from ..posterior.pooled.model import pooled_model
from ..posterior.pooled.pool import Pool
from .extended import Extended
from .family import Bound, Member
from .heterogeneity import Heterogeneity
from .ranges import Range, Region

NOT_ON_THE_EFFECT = (
    "A pool needs priors on the mean log odds ratio, and these are on one table's risks or on another "
    "effect. Use Normal, its named priors, or a set that is built on them, such as Normal(0, (1, 4))."
)


@dataclass(frozen=True)
class Pooled(Extended):
    """Its posteriors are `of` the mean "effect", a "new_study" or "tau". The data are a `Pool`."""

    heterogeneity: Heterogeneity
    of: str
    baseline: float | None

    @property
    def own(self) -> dict[str, Range]:
        return self.heterogeneity.ranges

    def model(self, data: Pool) -> Model:
        return pooled_model(self.base.model, self._likelihood(data))

    def attaining(self, data: Pool, values: tuple[float, ...], bound: Bound) -> Member:
        first = len(self.base.ranges)
        member = self.base.attaining(self._likelihood(data, values[first:]), values[:first], bound)
        return replace(member, heterogeneity=self.heterogeneity.member(values[first:]).given)

    def refusals(self, data: Pool, link: Link) -> list[tuple[int, str]]:
        if self.base.prior_link is not LOGIT:
            return [(0, NOT_ON_THE_EFFECT)]
        return self.base.refusals(self._likelihood(data), link)

    def extreme_regions(self, link: Link, direction: int) -> list[Region] | None:
        (first, *others), regions = self.own.values(), None
        if self.of == "tau":
            first, regions = first.fixed(direction), self.base.regions()
        elif self.of == "effect" or (not others and first.high == 0):
            regions = self.base.extreme_regions(LOGIT, direction)
        return regions and [self.product(region, [first, *others]) for region in regions]

    def theorem(self, link: Link) -> str:
        if self.of == "tau":
            return "the posterior of τ rises with the size of its prior, so the two ends are extreme"
        return self.base.theorem(LOGIT)

    def check(self, values: Sequence[float]) -> None:
        self.base.check(values[: len(self.base.ranges)])
        self.heterogeneity.member(values[len(self.base.ranges) :])

    def _likelihood(self, data: Pool, values: Sequence[float] = ()) -> PooledLikelihood:
        spreads = self.heterogeneity.batch(np.array([values or [each.low for each in self.own.values()]]))
        return PooledLikelihood(data.evidence, spreads, self.of, self.baseline)
