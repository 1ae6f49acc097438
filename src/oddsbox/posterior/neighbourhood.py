"""The least or greatest answers over a neighbourhood of a prior: contaminated, reweighted, or both.

Whatever is asked, the extreme prior puts its free mass on a point or two where the quantity is extreme,
and gives its greater weight to the side of a step on which they lie.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from ..numerics.arrays import Floats, Mask, Rows
from .base import Posterior
from .extremes import Freedom
from .integrands import Integrand
from .mixed import at_ends
from .profiles import Profile
from .scales import PLAIN, RATIO, Scale
from .spikes import Spikes
from .stieltjes import is_point


@dataclass(eq=False)
class Around(Posterior):
    """`lean` is 1 for the greatest answer and −1 for the least; of a CDF or a moment, that of the effect.

    Weights are at most `ratio` apart. A point mass at x has the odds exp(log_odds + profile(x)) against the
    base, and there is none if `profile` is None. A row's twin is the first that has the same base.
    """

    base: Posterior
    profile: Profile | None
    lean: Floats
    ratio: Floats
    cases: Rows
    log_odds: Floats
    twins: Rows

    def __post_init__(self) -> None:
        self.link = self.base.link

    def tails(self, rows: Rows, x: Floats, precise: bool | Mask) -> tuple[Floats, Floats, Floats]:
        below, above, density = self.base.tails(rows, x, precise | (self.ratio[rows] > 10))
        up, step = self.lean[rows] > 0, 1e-5 * self.profile.scale[self.cases[rows]] if self.profile else 1
        favoured, other = np.where(up, above, below), np.where(up, below, above)
        # The second pair of ends gives the slope of the point's odds.
        ends = np.append(x, x + self.lean[rows] * step)
        twice, upwards = np.tile(rows, 2), np.tile(up, 2)
        spike, further = self._spike(
            twice, np.where(upwards, ends, -np.inf), np.where(upwards, np.inf, ends)
        ).reshape(2, -1)
        log_favoured = np.logaddexp(np.log(favoured), spike)
        log_odds = self.lean[rows] * (np.log(self.ratio[rows]) + log_favoured - np.log(other))
        fall = np.nan_to_num((spike - further) / step * np.exp(spike - log_favoured))
        below, above = expit(-log_odds), expit(log_odds)
        return (
            below,
            above,
            np.nan_to_num(below * above * (density / other + density * np.exp(-log_favoured) + fall)),
        )

    def between(self, rows: Rows, low: Floats, high: Floats) -> Floats:
        inside = self.base.between(rows, low, high)
        ends = self.base.tails(np.tile(rows, 2), np.append(low, high), True)
        logs = np.log(np.maximum([inside, ends[0][: len(rows)] + ends[1][len(rows) :]], 0))
        up, never = self.lean[rows] > 0, np.full(len(rows), np.inf)
        spike = np.where(
            up,
            self._spike(rows, low, high),
            np.maximum(self._spike(rows, -never, low), self._spike(rows, high, never)),
        )
        favoured, other = np.where(up, logs, logs[::-1])
        return np.asarray(
            expit(self.lean[rows] * (np.log(self.ratio[rows]) + np.logaddexp(favoured, spike) - other))
        )

    def density(self, rows: Rows, x: Floats) -> Floats:
        density = self.base.density(rows, x) * self.ratio[rows] ** self.lean[rows]
        never = np.full(len(rows), np.inf)
        spike = self._spike(rows, -never, never)
        return np.where(
            self.lean[rows] > 0, np.where(spike > -np.inf, np.inf, density), density * expit(-spike)
        )

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        start, spread = self.base.guess(rows, np.clip(ndtri(self._undone(rows, ndtr(score))), -30, 8))
        if self.profile is None:
            return start, spread
        return np.where(np.abs(start) < 1e20, start, 0), np.where(
            spread > 0, spread, self.profile.scale[self.cases[rows]]
        )

    def quantile(self, rows: Rows, p: Floats) -> Floats:
        own, quantile = self._undone(rows, p), np.empty(len(rows))
        # Near 1, the base's own probability would have lost its digits.
        direct = (
            (own < 1 - 1e-6) | is_point(self.base, rows)
            if self.profile is None
            else np.zeros(len(rows), bool)
        )
        if direct.any():
            quantile[direct] = self.base.quantile(rows[direct], own[direct])
        if not direct.all():
            quantile[~direct] = at_ends(super().quantile(rows[~direct], p[~direct]), self.link)
        return quantile

    def mean(self, rows: Rows) -> Floats:
        return self.freedom(rows).mean(PLAIN).value

    def log_moment(self, rows: Rows, order: float) -> Floats:
        return order * self.freedom(rows).mean(Scale(order)).value

    def variance(self, rows: Rows) -> Floats:
        return np.exp(self.freedom(rows).variance(PLAIN).value)

    def log_ratio_variance(self, rows: Rows) -> Floats:
        return self.freedom(rows).variance(RATIO).value

    def shortfall(self, rows: Rows, order: float) -> Floats:
        return self.base.shortfall(rows, order)

    def expect(self, rows: Rows, integrand: Integrand) -> Floats:
        return self.freedom(rows).expectation(integrand).value[None]

    def freedom(self, rows: Rows) -> Freedom:
        lean, width = self.lean[rows], self.width(rows)
        spikes = (
            Spikes(self.profile, self.cases[rows], self.log_odds[rows], lean, width) if self.profile else None
        )
        return Freedom(self.base, self.twins[rows], lean, self.ratio[rows], width, spikes)

    def width(self, rows: Rows) -> Floats:
        return self.guess(rows, np.zeros(len(rows)))[1]

    def _undone(self, rows: Rows, p: Floats) -> Floats:
        """The base's CDF where the reweighted one is p."""
        return np.asarray(expit(logit(p) + self.lean[rows] * np.log(self.ratio[rows])))

    def _spike(self, rows: Rows, low: Floats, high: Floats) -> Floats:
        """The greatest log odds of a point with low < x ≤ high."""
        if self.profile is None:
            return np.full(len(rows), -np.inf)
        return self.log_odds[rows] + self.profile.greatest(self.cases[rows], low, high)[1]
