"""The extreme mean, variance or expectation over a neighbourhood, with the prior that attains it.

An extreme mean lies on its own step. So each mean is a better step than the last, and this is Newton's
method. Where there are point masses too, they are placed afresh at each turn.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..errors import ConvergenceError
from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.maxima import maximise
from .base import Posterior
from .integrands import Integrand, OfEffect, OfRisks
from .scales import Scale
from .spikes import Spikes
from .steps import Partial, crossings
from .stieltjes import is_point, tabulate

MAX_STEPS = 100
# Where to try the centre of a variance's steps, in standard deviations from the base's mean.
_LOG_OFFSETS = np.log([0.2, 0.5, 1, 2, 5, 20, 100, 500])[:, None]


class Extreme(NamedTuple):
    """An answer and its prior: `weights` about the `cuts`, and `points` with their `shares`."""

    value: Floats
    cuts: Floats
    weights: Floats
    points: Floats
    shares: Floats


class Freedom(NamedTuple):
    """What may be done to some `rows` of a base: weights up to `ratio` apart, and any point masses."""

    base: Posterior
    rows: Rows
    lean: Floats
    ratio: Floats
    width: Floats
    spikes: Spikes | None

    def mean(self, scale: Scale) -> Extreme:
        """Its value is a place on the scale."""
        partial = Partial(self.base, self.rows, scale, False, self.ratio, self.ratio > 1)
        every, weights = np.arange(len(self.rows)), _in_turn(self.ratio, self.lean < 0, 2)
        place, point = partial.whole.place, 0 * self.lean
        for _ in range(MAX_STEPS):
            cut, (log_mass, (place, _)) = place, partial.weighted(every, place[None], weights)
            if self.spikes:
                point, place = self.spikes.taken(every, log_mass).mean(scale, place)
            small = 1e-6 * (self.width + np.abs(place - partial.whole.place)) + 1e-14 * np.abs(place)
            if not ((self.ratio > 1) & (np.abs(place - cut) > small)).any():
                return Extreme(place, cut[None], weights, point[None], np.ones((1, len(every))))
        raise ConvergenceError("The extreme mean over a neighbourhood could not be found.")

    def variance(self, scale: Scale) -> Extreme:
        """Its value is the log. The steps lie on both sides of a centre, which is searched for."""
        partial = Partial(self.base, self.rows, scale, True, self.ratio, self.ratio > 1)
        centre, log_variance = np.array(partial.whole)
        if len(own := where_true(partial.movable)):

            def gain(at: Rows, x: Floats) -> Floats:
                flat = np.broadcast_to(own[at], x.shape).ravel()
                return (self.lean[flat] * self._about(partial, flat, x.ravel()).value).reshape(x.shape)

            scores = np.repeat([-1.5, 0, 1.5], len(own))
            bulk = self.base.guess(np.tile(self.rows[own], 3), scores)[0].reshape(3, -1)
            shifted = scale.shifted(centre[own], log_variance[own] / 2 + _LOG_OFFSETS)
            grid = np.vstack([*shifted, centre[own], bulk])
            grid = np.where(np.isfinite(grid), grid, bulk[0] - 9 * self.width[own])
            centre[own] = maximise(gain, grid, rounds=6)[0]
        return self._about(partial, np.arange(len(centre)), centre)

    def expectation(self, integrand: Integrand) -> Extreme:
        """The weight steps wherever the function passes its own mean."""
        every = np.arange(len(self.rows))
        whole = self.base.expect(self.rows, integrand)[0]
        mass = 1 / self.ratio
        is_fixed = is_point(self.base, self.rows) & isinstance(integrand, OfEffect)
        moving = where_true((self.ratio > 1) & ~is_fixed & np.isfinite(whole))
        sums = self._sums(moving, integrand.taken(moving)) if len(moving) else None
        value, points = whole, 0 * self.lean[None]
        steps: list[Floats] = [np.empty((0, 1)), np.ones((1, 1))]
        for _ in range(MAX_STEPS):
            level, value = value, whole.copy()
            if sums:
                (mass[moving], total), *steps = sums(level[moving])
                value[moving] = total / mass[moving]
            if self.spikes:
                spikes = self.spikes.taken(every, np.log(mass))
                if isinstance(integrand, OfRisks):
                    points, value = spikes.of_risks(integrand, value)
                else:
                    centre = self.base.guess(self.rows, 0 * self.lean)[0]
                    points[0], value = spikes.expectation(integrand, value, centre)
            small = 1e-5 * np.abs(value - whole) + 1e-10 * np.abs(whole)
            if not (np.abs(value - level) > small)[moving].any():
                return Extreme(value, steps[0], steps[1], points, np.ones((1, len(every))))
        raise ConvergenceError("The extreme expectation over a neighbourhood could not be found.")

    def _about(self, partial: Partial, at: Rows, centre: Floats) -> Extreme:
        """The variance with the steps that make the mean square about each centre extreme."""
        scale, found, going = partial.scale, np.array(partial.whole)[:, at], np.arange(len(at))
        square = np.logaddexp(found[1], 2 * scale.log_gap(found[0], centre))
        weights = _in_turn(self.ratio[at], self.lean[at] > 0, 3)
        cuts, points, shares = np.empty((3, 2, len(at)))
        for _ in range(MAX_STEPS // 3):  # each is a member's variance, whether or not they settle
            cuts[:, going] = scale.shifted(centre[going], square[going] / 2)
            log_mass, own = partial.weighted(at[going], cuts[:, going], weights[:, going])
            if self.spikes:
                spikes = self.spikes.taken(at[going], log_mass)
                points[:, going], shares[:, going], own = spikes.variance(scale, own)
            found[:, going], last = own, square[going]
            square[going] = np.logaddexp(own.log_variance, 2 * scale.log_gap(own.place, centre[going]))
            if not len(going := going[(np.abs(square[going] - last) > 1e-5) & (self.ratio[at[going]] > 1)]):
                break
        return Extreme(found[1], cuts, weights, points, shares)

    def _sums(self, at: Rows, integrand: Integrand) -> Callable[[Floats], tuple[Floats, Floats, Floats]]:
        """From levels to the weighted integrals of 1 and of the function, with the cuts and the weights."""
        rows, ratio, is_up = self.rows[at], self.ratio[at], self.lean[at] > 0
        if isinstance(integrand, OfEffect):
            pieces = tabulate(self.base, rows, integrand.after_one(), ratio)

        def sums(level: Floats) -> tuple[Floats, Floats, Floats]:
            if isinstance(integrand, OfEffect):
                cuts, starts_above = crossings(pieces, integrand, level)
                weights = _in_turn(ratio, starts_above == is_up, len(cuts) + 1)
                return (pieces.cells(np.arange(len(rows)), cuts) * weights).sum(axis=1), cuts, weights
            weights = _in_turn(ratio, ~is_up, 2)

            def weighted(own: Rows, first: Floats, second: Floats) -> Floats:
                value = integrand.values(own, first, second)[0]
                weight = np.where(value > level[own], weights[1, own], weights[0, own])
                return np.array([weight, weight * value])

            return self.base.expect(rows, OfRisks(weighted)), level[None], weights

        return sums


def _in_turn(ratio: Floats, starts_high: Mask, count: int) -> Floats:
    """Weights (cell, row) that take turns at 1 and 1 / ratio."""
    return np.where(np.arange(count)[:, None] % 2 != starts_high, 1, 1 / ratio)
