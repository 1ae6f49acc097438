"""The posterior of one group's risk: its density, tails and moments."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .measures import Link, Point
from .precision import Function, Real, expm1, tolerance, working
from .quadrature import find_peak, integrate, integrate_product, landmarks
from .risk import Risk
from .series import finite_integral, series_integral
from .tails import Tails

# Beyond these lengths, quadrature is quicker than the series.
_QUICK_FINITE_TERMS = 30
_QUICK_SERIES_TERMS = 200


class Group:
    """A `Risk` to `digits`, with what has been computed about it.

    `end` is None, or the 0 or 1 that the risk tends to; `lean` chooses if it could tend to either.
    """

    def __init__(self, risk: Risk, digits: int, lean: int, series: bool) -> None:
        self.risk, self._digits, self._series = risk, digits, series
        self.rates = left, right = risk.rates
        self.end = None if left and right else int(left > 0 if left or right else lean > 0)
        self._alpha, self._beta = mp.mpf(risk.alpha), mp.mpf(risk.beta)
        self._integral, self.part = cache(self._integrate), cache(self._part)

    def log_density(self, point: Point) -> Real:
        """The log density of the logit."""
        return self._log_kernel(point) - self._log_total

    def tail(self, point: Point, upper: bool) -> Real:
        """The probability above the point if `upper`, and otherwise below it."""
        if mp.isinf(point.logit):
            return mp.mpf(upper == (point.logit < 0))
        return self._tails.tail(point.logit, upper)

    def moment(self, r: Real, s: Real, digits: int | None = None) -> Real:
        """E[θ^r (1 − θ)^s]."""
        if any(power < 0 and rate + power <= 0 for rate, power in zip(self.rates, (r, s), strict=True)):
            return mp.inf
        if self.end is not None:
            return mp.zero if (s if self.end else r) > 0 else mp.one
        digits = digits or self._digits
        return self._integral(r, s, digits) / self._integral(0, 0, digits)

    def power_variance(self, r: int, s: int) -> Real:
        """Var[θ^r (1 − θ)^s], which must be finite, with as many more digits as the subtraction takes."""
        if self.end is not None:
            return mp.zero
        for extra in (3, 15, 30, 60, 120):
            digits = self._digits + extra
            with working(digits + self.risk.digits_lost):
                square = self.moment(2 * r, 2 * s, digits)
                variance = square - self.moment(r, s, digits) ** 2
                if variance > square * tolerance(extra):
                    return variance
        raise ConvergenceError("the reference route lost a variance to cancellation")

    def mean_and_variance(self, link: Link) -> tuple[Real, Real]:
        """Those of φ(θ)."""
        if link == "identity":
            return self.moment(1, 0), self.power_variance(1, 0)
        if self.end is not None:
            value = Point.from_risk(self.end, 1 - self.end).linked(link)
            return value, abs(value)
        if self.risk.family == "beta":
            left, right = self.rates
            other, sign = (right, 1) if link == "logit" else (left + right, -1)
            return mp.psi(0, left) - mp.psi(0, other), mp.psi(1, left) + sign * mp.psi(1, other)
        density, linked = cache(self._density), cache(lambda z: Point.from_logit(z).linked(link))
        peak = find_peak(density)
        marks = landmarks(density, peak, self._digits)

        def about(centre: Real, order: int) -> Real:
            return integrate_product(
                lambda z: (linked(z) - centre) ** order, density, peak, marks, self._digits
            )

        mean = linked(peak.centre) + about(linked(peak.centre), 1)
        return mean, about(mean, 2)

    @cached_property
    def _log_total(self) -> Real:
        return mp.ln(self._integral(0, 0, self._digits))

    @cached_property
    def _tails(self) -> Tails:
        return Tails(self._density, find_peak(self._density), self._digits)

    def _part(self, r: Real, s: Real, digits: int) -> Callable[[Point, bool], Real]:
        """E[θ^r (1 − θ)^s] over the risks above a point, or below it."""
        tilted, total = self._tilted(r, s), self._integral(0, 0, digits)

        def kernel(z: Real) -> Real:
            return tilted(z) / total

        tails = cache(lambda: Tails(kernel, find_peak(kernel), digits))

        def part(point: Point, upper: bool) -> Real:
            if mp.isinf(point.logit):
                return self.moment(r, s, digits) if upper == (point.logit < 0) else mp.zero
            return tails().tail(point.logit, upper)

        return part

    def _density(self, z: Real) -> Real:
        return mp.exp(self.log_density(Point.from_logit(z)))

    def _log_kernel(self, point: Point) -> Real:
        value = self.rates[0] * point.log_risk + self.rates[1] * point.log_rest
        if self.risk.family == "kumaraswamy":
            value += (self._beta - 1) * (mp.ln(-expm1(self._alpha * point.log_risk)) - point.log_rest)
        return value

    def _integrate(self, r: Real, s: Real, digits: int) -> Real:
        """The integral of θ^r (1 − θ)^s times the kernel, by the quickest route."""
        if self.risk.family == "beta":
            return mp.beta(self.rates[0] + r, self.rates[1] + s)
        if self._series:
            for route, terms in (
                (finite_integral, _QUICK_FINITE_TERMS),
                (series_integral, _QUICK_SERIES_TERMS),
            ):
                with suppress(ValueError, ConvergenceError):  # it does not apply, or is slow
                    return route(self.risk, r, s, digits, terms) / (self._alpha * self._beta)
        tilted = self._tilted(r, s)
        return integrate(tilted, landmarks(tilted, find_peak(tilted), digits), digits)

    def _tilted(self, r: Real, s: Real) -> Function:
        def kernel(z: Real) -> Real:
            point = Point.from_logit(z)
            return mp.exp(self._log_kernel(point) + r * point.log_risk + s * point.log_rest)

        return kernel
