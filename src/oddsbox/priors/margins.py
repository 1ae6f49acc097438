"""What a family says of one group's risk alone, in a form in which its mean of a function is cheap."""

import numpy as np

from ..posterior.links import Link
from .arms import Arms
from .beta import STRENGTH_LIMITS, MeanBeta
from .dirichlet import Dirichlet
from .family import Family
from .loglinear import LogLinear
from .neighbourhood import Neighbourhood
from .ranges import Region, Value, ends_of

_PINNED = MeanBeta(0.0, 1.0)


class _BeforeData(Neighbourhood):
    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        # Every marginal likelihood is 1, so the base's theorem holds under contamination too.
        return Neighbourhood(self.base, 0.0, self.ratio).extreme_regions(link, direction)


def margins(family: Family, group: int) -> list[Family]:
    """Families in which the group's risk has the same least and greatest means of any rising function.

    Where it can be, the other group's risk is pinned, which leaves one integral in place of two.
    """
    if isinstance(family, Neighbourhood):
        return [_BeforeData(each, family.epsilon, family.ratio) for each in margins(family.base, group)]
    if isinstance(family, LogLinear):
        # The groups' logits are θ3 − θ2 and −θ3 − θ2.
        row, column, half = map(ends_of, family.mean)
        return [LogLinear([row[0], column[end], half[end == group]], family.cov) for end in (0, 1)]
    if isinstance(family, Arms):
        priors = [(family.first, family.second)[group]]
    elif isinstance(family, Dirichlet):
        priors = [_extreme_beta(family, group, raised) for raised in (0, 1)]
    else:
        return [family]
    return [Arms(*(each, _PINNED)[:: 1 - 2 * group]) for each in priors]


def _extreme_beta(priors: Dirichlet, group: int, raised: int) -> MeanBeta:
    """A row's Beta priors with the most that the box allows in one cell, and the least in the other."""
    low, high, shares = priors.box.low, priors.box.high, np.empty(2)
    shares[raised] = high[2 * group + raised]
    shares[1 - raised] = max(
        low[2 * group + 1 - raised], 1 - shares[raised] - high[2 - 2 * group :][:2].sum()
    )
    mean: Value = float(shares[0] / shares.sum()) if shares.any() else (0.0, 1.0)
    least, most = np.clip(shares.sum() * np.array(ends_of(priors.s)), *STRENGTH_LIMITS).tolist()
    return MeanBeta(mean, least if least == most else (least, most))
