"""The posterior of a measure when the two groups' risks are independent."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from math import comb

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .distribution import Distribution
from .group import Group
from .measures import Point, Track, level_curve, unbounded_at_null
from .precision import FLOOR, Real, tolerance, working
from .quadrature import find_peak, integrate, integrate_product, landmarks
from .risk import Risk
from .series import series_cdf

# Beyond this length, quadrature is quicker than the series for the CDF.
_QUICK_CDF_TERMS = 600


class Independent(Distribution):
    """The posterior of `measure` under a Beta or Kumaraswamy prior on each group.

    Where a limit has no single value, `lean=1` takes the one in which the effect is greatest, and
    `lean=-1` least. Andrade's series are used where they are quick, unless `series` is false. A moment
    of the form 0·∞ is infinite, but with `free_limits` the lean decides that too.
    """

    def __init__(
        self,
        first: Risk,
        second: Risk,
        measure: str,
        digits: int = 15,
        lean: int = 1,
        *,
        series: bool = True,
        free_limits: bool = False,
    ) -> None:
        super().__init__(measure, digits, first.digits_lost + second.digits_lost)
        if lean not in (1, -1):
            raise ValueError(f"lean must be 1 or -1, not {lean}")
        self._measure_name = measure
        self._lean, self._series, self._free_limits = lean, series, free_limits
        with self._working():
            self._first = Group(first, digits + 3, lean, series)
            self._second = Group(second, digits + 3, -lean, series)
            self._groups = self._first, self._second
            self._atom = self._one_value()

    def _moment(self, r: Real) -> Real:
        factors = [group.moment(*powers) for group, powers in zip(self._groups, self._powers(r), strict=True)]
        if self._free_limits and self._lean * r < 0 and self._atom == -mp.sign(r) * mp.inf:
            return mp.zero
        return mp.inf if mp.inf in factors else mp.fprod(factors)

    def _powers(self, r: Real) -> list[tuple[Real, Real]]:
        """The powers of θ and 1 − θ that each group gives to the r-th power of the ratio."""
        s = -r if self._link == "logit" else 0
        return [(r, s), (-r, -s)]

    def _power_below(self, power: int, centre: Real, y: Real, places: int) -> Real | None:
        """One integral along the curve, as a power of the inner risk only adds to its counts."""
        if any(group.end is not None for group in self._groups) or abs(y) >= min(self._reach, 1e6):
            return None
        (outer, along), (inner, across), marks = self._arrange(y)
        above, sd = inner is self._second, self._location()[1]
        step = tolerance(places // 2) / sd if self.measure.startswith("log") else 1
        digits = places + 1 + max(int(mp.ceil(-power * mp.log10(step * sd))), 0)  # the terms cancel
        with working(digits + self._lost):
            terms = [
                (factor, *(powers if above else powers[::-1]))
                for factor, powers in self._terms(power, centre, step)
            ]
            tilts = {tilt for *_, tilt in terms}

            def given(t: Real) -> Real:
                point, other = along.at(t)[0], across.at(t)[0]
                tails = {tilt: inner.part(*tilt, digits)(other, above) for tilt in tilts}
                return mp.fsum(
                    factor * mp.exp(mp.fdot(own, point)) * tails[tilt] for factor, own, tilt in terms
                )

            certain = mp.fsum(
                factor
                * outer.part(*own, digits)(along.end(not above), not above)
                * inner.moment(tilt[0], tilt[1], digits)
                for factor, own, tilt in terms
            )
            density = cache(partial(_density_along, outer, along))
            peak = find_peak(density, -along.shift)
            return certain + integrate_product(cache(given), density, peak, marks, places)

    def _terms(self, power: int, centre: Real, step: Real) -> Iterator[tuple[Real, list[tuple[Real, Real]]]]:
        """(measure − centre)^power as a sum of factors times powers of each group's θ and 1 − θ."""
        for k in range(power + 1):
            factor = comb(power, k) * (-1) ** (power - k)
            if self._is_ratio:
                yield factor * centre ** (power - k), self._powers(k)
            elif self._link == "identity":
                for j in range(k + 1):
                    yield factor * centre ** (power - k) * comb(k, j) * (-1) ** j, [(k - j, 0), (j, 0)]
            else:  # a finite difference of the ratio's powers
                r = (k - mp.mpf(power) / 2) * step
                yield factor * mp.exp(-r * centre) / step**power, self._powers(r)

    def _mean(self) -> Real:
        return self._difference(*(mean for mean, _ in self._spreads))

    def _variance(self) -> Real:
        risks = self._first.risk, self._second.risk
        own = self._variance_at_lean()
        if self._lean < 0 or own == mp.inf or all(any(risk.rates) for risk in risks):
            return own
        # A risk that can tend to either end can also tend to any mixture of the two.
        other = Independent(*risks, self._measure_name, self.digits, -1)
        least, gap = other.variance(), (self.mean() - other.mean()) ** 2
        if least == mp.inf:
            return least
        weight = min(1, max(0, (1 + (own - least) / gap) / 2))
        return weight * own + (1 - weight) * least + weight * (1 - weight) * gap

    def _variance_at_lean(self) -> Real:
        if not self._is_ratio:
            return mp.fsum(variance for _, variance in self._spreads)
        if (square := self._moment(2)) in (0, mp.inf):
            return square
        (mean1, variance1), (mean2, variance2) = (
            (group.moment(*powers), group.power_variance(*powers))
            for group, powers in zip(self._groups, self._powers(1), strict=True)
        )
        return variance1 * variance2 + variance1 * mean2**2 + variance2 * mean1**2

    def _location(self) -> tuple[Real, Real]:
        return self._mean(), mp.sqrt(mp.fsum(variance for _, variance in self._spreads))

    @cached_property
    def _spreads(self) -> list[tuple[Real, Real]]:
        return [group.mean_and_variance(self._link) for group in self._groups]

    def _difference(self, first: Real, second: Real) -> Real:
        return self._lean * mp.inf if mp.isinf(first) and first == second else first - second

    def _one_value(self) -> Real | None:
        """The measure's one value, if the limit leaves it no other."""
        ends = [group.end for group in self._groups]
        values = [0 if end is None else Point.from_risk(end, 1 - end).linked(self._link) for end in ends]
        value = self._difference(*values)
        return value if None not in ends or mp.isinf(value) else None

    def _quantile(self, p: Real, guess: Real | None) -> Real:
        if self._atom is not None:
            return self._atom
        if p in (0, 1):
            ends = (int(p), 1 - int(p))
            risks = [
                end if group.end is None else group.end for group, end in zip(self._groups, ends, strict=True)
            ]
            return self._difference(*(Point.from_risk(risk, 1 - risk).linked(self._link) for risk in risks))
        return super()._quantile(p, guess)

    def _tail(self, y: Real, upper: bool) -> Real:
        if self._atom is not None:
            # At the atom itself, the lean says from which side the limit is approached.
            return mp.mpf(upper == (self._atom > y or (self._atom == y and self._lean > 0)))
        if self._series and self._link == "logit":
            first, second = self._groups[::-1] if upper else self._groups
            with suppress(ConvergenceError):
                x = mp.exp(-y if upper else y)
                return series_cdf(first.risk, second.risk, x, self.digits + 2, _QUICK_CDF_TERMS)
        (outer, along), (inner, across), marks = self._arrange(y)
        above = upper == (inner is self._first)  # whether the event has the inner risk above the curve
        if outer.end is not None:
            return inner.tail(across.end(bool(outer.end)), above)

        def integrand(t: Real) -> Real:
            return _density_along(outer, along, t) * inner.tail(across.at(t)[0], above)

        # Past one end of the curve, every value of the inner risk belongs to the event.
        certain = outer.tail(along.end(not above), not above)
        return certain + integrate(integrand, marks, self.digits + 1, floor=max(certain, FLOOR))

    def _density(self, y: Real) -> Real:
        if self._atom is not None:
            return mp.inf if y == self._atom else mp.zero
        (outer, along), (inner, across), marks = self._arrange(y)

        def linked_density(point: Point) -> Real:
            return mp.exp(inner.log_density(point) - point.log_slope(self._link))

        if outer.end is not None:
            point = across.end(bool(outer.end))
            return linked_density(point) if mp.isfinite(point.logit) else mp.zero
        if not y and unbounded_at_null(self._link, *map(sum, zip(outer.rates, inner.rates, strict=True))):
            return mp.inf
        return integrate(
            lambda t: _density_along(outer, along, t) * linked_density(across.at(t)[0]),
            marks,
            self.digits + 1,
        )

    def _arrange(self, y: Real) -> tuple[tuple[Group, Track], tuple[Group, Track], list[Real]]:
        """The group that is narrower along the curve, the other, and landmarks for integrating there."""
        pairs = list(zip(self._groups, level_curve(self._link, y), strict=True))
        if self._first.end is not None:
            return pairs[0], pairs[1], []
        if self._second.end is not None:
            return pairs[1], pairs[0], []
        densities = [partial(_density_along, *pair) for pair in pairs]
        peaks = [find_peak(f, -track.shift) for f, (_, track) in zip(densities, pairs, strict=True)]
        marks = [landmarks(f, peak, self.digits) for f, peak in zip(densities, peaks, strict=True)]
        outer = int(marks[1][-1] - marks[1][0] < marks[0][-1] - marks[0][0])
        return pairs[outer], pairs[1 - outer], marks[0] + marks[1]


def _density_along(group: Group, track: Track, t: Real) -> Real:
    point, log_speed = track.at(t)
    return mp.exp(group.log_density(point) + log_speed)
