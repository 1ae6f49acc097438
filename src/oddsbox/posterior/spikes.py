"""Where a prior's free share of mass does most to a posterior mean or variance: at one point, or at two."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from ..errors import ConvergenceError
from ..numerics.arrays import Floats, Rows, where_true
from ..numerics.maxima import maximise
from ..numerics.roots import Function
from .base import FAR
from .integrands import OfEffect, OfRisks
from .links import log_risk
from .profiles import Profile, RiskProfile
from .risks import FARTHEST
from .scales import Scale, normalised

# A search that is still gaining at this effect never stops gaining.
END = 1e6
_LARGEST = np.finfo(float).max
_STEPS = np.outer([-1, 1], 4.0 ** np.arange(-7, 4)).reshape(-1, 1)
_LOGITS = np.sinh(np.linspace(-3.5, 3.5, 49))[:, None]


class Spread(NamedTuple):
    """A posterior's mean, as a place on a `Scale`, and its log variance."""

    place: Floats
    log_variance: Floats


class Spikes(NamedTuple):
    """Point masses for a batch: one at x has the posterior odds exp(log_odds + profile(x)) against the rest.

    `lean` is 1 to make an answer greatest, and −1 to make it least. The rest is about `width` wide.
    """

    profile: Profile
    cases: Rows
    log_odds: Floats
    lean: Floats
    width: Floats

    def taken(self, at: Rows, log_mass: Floats | float = 0.0) -> "Spikes":
        """Those of some rows, against a rest that has been scaled to this mass."""
        return Spikes(
            self.profile, self.cases[at], self.log_odds[at] - log_mass, self.lean[at], self.width[at]
        )

    def weights(self, at: Rows, x: Floats) -> Floats:
        """The log posterior weights (2, …) of the rest and of a point at x."""
        log_odds = self.log_odds[at] + self.profile(self.cases[at], x)
        return np.asarray(log_expit(np.array([-log_odds, log_odds])))

    def mean(self, scale: Scale, place: Floats) -> tuple[Floats, Floats]:
        """The point that moves a mean furthest from its place, and the new place."""

        def gain(at: Rows, x: Floats) -> Floats:
            rest, own = self.weights(at, x)
            moved = own + scale.log_gap(x, place[at])
            if scale.order:  # a fall is measured against what is left, or it would level off near all of it
                left = np.logaddexp(rest + scale.order * place[at], own + scale.order * x)
                moved = moved - np.where(self.lean[at] * scale.order < 0, left, 0)
            return np.where(self.lean[at] * (x - place[at]) > 0, moved, -np.inf)

        x = self._best(gain, place)
        return x, _endless(scale.mix(np.array([place, x]), self.weights(np.arange(len(x)), x)))

    def variance(self, scale: Scale, rest: Spread) -> tuple[Floats, Floats, Spread]:
        """The two points (2, row) that give the extreme variance, their shares, and what they give."""
        points = np.zeros((2, len(self.cases)))
        shares = np.full((2, len(self.cases)), 0.5)
        found = np.array(rest)
        finite = rest.log_variance < np.inf
        for lean, extreme in ((-1, Spikes._least_variance), (1, Spikes._greatest_variance)):
            if len(at := where_true(finite & (self.lean == lean))):
                points[:, at], shares[:, at], found[:, at] = extreme(
                    self.taken(at), scale, Spread(*found[:, at])
                )
        is_endless = found[1] > np.log(FAR) * 2
        shares[:, is_endless] = 0.5  # rounding may have left none to the point that makes it so
        return points, shares, Spread(found[0], np.where(is_endless, np.inf, found[1]))

    def expectation(self, integrand: OfEffect, mean: Floats, place: Floats) -> tuple[Floats, Floats]:
        """The point that moves a function's mean furthest, and the new mean."""

        def gain(at: Rows, x: Floats) -> Floats:
            values, own = integrand.values(at, x)[0], self.weights(at, x)[1]
            return np.asarray(own + np.log(np.minimum(self.lean[at] * (values - mean[at]), _LARGEST)))

        hairs = np.outer(np.spacing(np.abs(integrand.marks)) * 8 + 1e-300, [-1, 1]) + integrand.marks[:, None]
        marks = np.append(hairs, [0, -1e-300, 1e-300])[:, None].repeat(len(mean), axis=1)
        near = np.nan_to_num(place) + self.width * np.linspace(-8, 8, 129)[:, None]
        x = self._best(gain, place, np.vstack([marks, near]), min(integrand.reach, END), dense=True)
        every, last = np.arange(len(x)), np.sign(x) * min(integrand.reach, END) * np.array([[1], [0.5]])
        far, halfway = integrand.values(every, np.where(np.abs(x) < FAR, x, last))[0]
        moved = np.exp(self.weights(every, x)[1]) * np.fmax(self.lean * (far - mean), 0)
        is_endless = np.abs(far - halfway) > 1e-6 * np.abs(far - mean)
        return x, mean + self.lean * np.where(is_endless, np.inf, np.fmax(moved, 0))

    def of_risks(self, integrand: OfRisks, mean: Floats) -> tuple[Floats, Floats]:
        """The logits (2, row) that move the mean of a function of them furthest, and the new mean."""
        profile = self.profile
        assert isinstance(profile, RiskProfile)

        def grid(group: int, at: Rows) -> Floats:
            own = profile.logits[group, self.cases[at]] + profile.widths[group, self.cases[at]] * _LOGITS
            return np.clip(
                np.vstack([own, np.outer(np.append(-690, 2.2 * _LOGITS[::2]), np.ones(len(at)))]), -690, 36
            )

        def best_first(at: Rows, second: Floats) -> tuple[Floats, Floats]:
            def gain(line: Rows, first: Floats) -> Floats:
                row, other = at[line], np.broadcast_to(second[line], first.shape)
                own = log_risk(self.log_odds[row] + profile.of_logits(self.cases[row], first, second[line]))
                gap = self.lean[row] * (integrand.values(row, first, other)[0] - mean[row])
                return np.asarray(own + np.log(np.minimum(gap, _LARGEST)))

            return maximise(gain, grid(0, at), rounds=15)

        def along(at: Rows, second: Floats) -> Floats:
            return best_first(np.broadcast_to(at, second.shape).ravel(), second.ravel())[1].reshape(
                second.shape
            )

        every = np.arange(len(mean))
        second, gain = maximise(along, grid(1, every), rounds=15)
        logits = np.array([best_first(every, second)[0], second])
        inwards = np.where((logits < -600) | (logits > 33), 0.7 * logits, logits)
        here, there = (integrand.at_points(each, mean)[0] - mean for each in (logits, inwards))
        return logits, mean + self.lean * np.where(np.abs(here) > 1.1 * np.abs(there), np.inf, np.exp(gain))

    def _least_variance(self, scale: Scale, rest: Spread) -> tuple[Floats, float, Spread]:
        x = self._best(lambda at, x: -self._with(scale, rest, at, x).log_variance, rest.place)
        return x, 0.5, self._with(scale, rest, np.arange(len(x)), x)

    def _greatest_variance(self, scale: Scale, rest: Spread) -> tuple[Floats, Floats, Spread]:
        """The variance is the least mean square about a centre, which has a best point on each side."""
        count = len(self.cases)
        points, shares, found = np.empty((3, 2, count))
        centre, going = rest.place.copy(), np.arange(count)
        low, high = np.full(count, -np.inf), np.full(count, np.inf)
        last = centre, centre
        for step in range(100):
            both, side = np.tile(going, 2), np.repeat([-1, 1], len(going))
            pairs, own, about = self.taken(both), Spread(*np.array(rest)[:, both]), centre[both]
            x = pairs._best(pairs._square_gain(scale, own, about, side), about)
            every = np.arange(len(both))
            places, variances = np.array(pairs._with(scale, own, every, x)).reshape(2, 2, -1)
            # Of the two posteriors, the mixture with the greatest variance.
            top, apart = variances.max(axis=0), 2 * scale.log_gap(*places)
            tilt = (
                np.sign(variances[0] - variances[1])
                * np.exp(top - apart)
                * -np.expm1(variances.min(axis=0) - top)
            )
            log_shares = np.log((1 + np.outer([1, -1], np.clip(np.nan_to_num(tilt), -1, 1))) / 2)
            found[:, going] = (
                scale.mix(places, log_shares),
                scale.mixed_variance(places, variances, log_shares),
            )
            points[:, going] = x.reshape(2, -1)
            shares[:, going] = np.exp(normalised(log_shares + pairs.weights(every, x)[0].reshape(2, -1)))

            most = np.logaddexp(variances, 2 * scale.log_gap(places, centre[going])).max(axis=0)
            going = going[(most - found[1, going] > 1e-10) & (np.abs(points[:, going]) < FAR).all(axis=0)]
            if not len(going):
                return points, shares, Spread(*found)
            miss = found[0] - centre
            low, high = np.where(miss > 0, centre, low), np.where(miss > 0, high, centre)
            secant, last = centre - miss * (centre - last[0]) / (miss - last[1]), (centre, miss)
            is_bracketed = np.isfinite(high - low)
            trusted = (low < secant) & (secant < high) & is_bracketed & (step % 4 < 3)
            centre = np.where(trusted, secant, np.where(is_bracketed, (low + high) / 2, found[0]))
            going = going[~(high[going] - low[going] < 1e-9 * self.width[going])]
            if not len(going):
                return points, shares, Spread(*found)
        raise ConvergenceError("The greatest variance under contamination could not be found.")

    def _square_gain(self, scale: Scale, rest: Spread, centre: Floats, side: Floats) -> Function:
        """The log of what a point on one side adds to the mean square about a centre."""
        square = np.logaddexp(rest.log_variance, 2 * scale.log_gap(rest.place, centre))

        def gain(at: Rows, x: Floats) -> Floats:
            own = 2 * scale.log_gap(x, centre[at])
            added = self.weights(at, x)[1] + own + np.log(-np.expm1(square[at] - own))
            return np.where(side[at] * (x - centre[at]) > 0, added, -np.inf)

        return gain

    def _with(self, scale: Scale, rest: Spread, at: Rows, x: Floats) -> Spread:
        places, weights = np.array(np.broadcast_arrays(rest.place[at], x)), self.weights(at, x)
        variance = weights[0] + np.logaddexp(rest.log_variance[at], weights[1] + 2 * scale.log_gap(*places))
        return Spread(scale.mix(places, weights), variance)

    def _best(
        self,
        gain: Callable[[Rows, Floats], Floats],
        place: Floats,
        marks: Floats | None = None,
        end: float = END,
        dense: bool = False,
    ) -> Floats:
        """The effect at which the gain is greatest, which is ±FARTHEST if it rises for ever."""
        start = np.where(np.abs(place) < FAR, place, 0)
        ends = np.minimum(np.maximum(4 * np.abs(start) * (end == END), end), self.profile.link.span)
        grid = [self.profile.grid(self.cases, 301 if dense else 61, ends), start + self.width * _STEPS]
        points = np.clip(np.vstack(grid + ([] if marks is None else [marks])), -ends, ends)
        x, top = maximise(gain, points, rounds=8 + 5 * dense)
        if len(far := where_true(np.abs(x) > np.maximum(0.99 * ends, 1))):
            x[far] = np.where(
                top[far] > gain(far, x[None, far] / 2)[0] + 1e-6, np.copysign(FARTHEST, x[far]), x[far]
            )
        return x


def _endless(place: Floats) -> Floats:
    return np.where(np.abs(place) < 1e60, place, np.copysign(np.inf, place))
