"""The posterior of a measure when the groups' logits have a log-concave joint density.

The outer variable is δ = z₁ − z₂, the log OR, and the inner one is the midpoint z = (z₁ + z₂)/2.
"""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import TypeAlias

from mpmath import mp

from .distribution import Distribution
from .measures import Point, level_curve
from .precision import FLOOR, Function, Real, expm1, tolerance
from .quadrature import Peak, find_peak, integrate, integrate_product, landmarks
from .trapezoid import trapezoid

Kernel: TypeAlias = Callable[[Point, Point], Real]

_KEPT_SLICES = 600  # enough for the moments to share theirs, in some tens of megabytes


class _Slice:
    """The unnormalised joint density as a function of z, at one δ."""

    def __init__(self, log_kernel: Kernel, delta: Real, guess: Real, digits: int) -> None:
        self._log_kernel, self._half, self._digits = log_kernel, delta / 2, digits
        self._at = cache(self._evaluate)
        self.peak = find_peak(self._density, guess)

    @cached_property
    def total(self) -> Real:
        return trapezoid(self._density, self.peak, self._digits) or integrate(
            self._density, self._marks, self._digits
        )

    def mass(self, low: Real, high: Real, inside: bool, floor: Real) -> Real:
        """The integral inside (low, high) or outside it, to the slice's digits of itself or of `floor`."""
        if low <= self._marks[0] and self._marks[-1] <= high and inside:
            return self.total
        if (high <= self._marks[0] or self._marks[-1] <= low) and not inside:
            return self.total
        pieces = [(low, high)] if inside else [(mp.ninf, low), (high, mp.inf)]
        return mp.fsum(
            integrate(self._density, self._marks, self._digits, *ends, floor)
            for ends in pieces
            if ends[0] < ends[1]
        )

    def integral(self, g: Kernel) -> Real:
        def factor(z: Real) -> Real:
            return g(*self._at(z)[1])

        quick = trapezoid(lambda z: factor(z) * self._density(z), self.peak, self._digits)
        return quick or integrate_product(factor, self._density, self.peak, self._marks, self._digits)

    @cached_property
    def _marks(self) -> list[Real]:
        return landmarks(self._density, self.peak, self._digits, depth=tolerance(self._digits))

    def _density(self, z: Real) -> Real:
        return self._at(z)[0]

    def _evaluate(self, z: Real) -> tuple[Real, tuple[Point, Point]]:
        points = Point.from_logit(z + self._half), Point.from_logit(z - self._half)
        return mp.exp(self._log_kernel(*points)), points


class Joint(Distribution):
    """A subclass gives the log density of (z₁, z₂), up to a constant."""

    def __init__(self, counts: tuple[float, ...], measure: str, digits: int, lost: int) -> None:
        super().__init__(measure, digits, lost)
        self._counts = tuple(map(mp.mpf, counts))
        self._slice = lru_cache(_KEPT_SLICES)(self._new_slice)
        self._marginal = cache(self._integrate_slice)

    @abstractmethod
    def _log_kernel(self, first: Point, second: Point) -> Real: ...

    def _log_likelihood(self, first: Point, second: Point) -> Real:
        return mp.fdot(self._counts, first + second)

    def _new_slice(self, delta: Real) -> _Slice:
        a, b, c, d = self._counts
        # The larger group holds its logit nearly still.
        z = mp.ln((a + 1) / (b + 1)) - delta / 2 if a + b > c + d else mp.ln((c + 1) / (d + 1)) + delta / 2
        return _Slice(self._log_kernel, delta, z, self.digits + 2)

    def _integrate_slice(self, delta: Real) -> Real:
        return self._slice(delta).total

    @cached_property
    def _peak(self) -> Peak:
        a, b, c, d = (count + 1 for count in self._counts)
        return find_peak(self._marginal, mp.ln(a * d / (b * c)), mp.sqrt(1 / a + 1 / b + 1 / c + 1 / d) / 2)

    @cached_property
    def _marks(self) -> list[Real]:
        return landmarks(self._marginal, self._peak, self.digits, depth=FLOOR * tolerance(self.digits))

    @cached_property
    def _total(self) -> Real:
        return integrate(self._marginal, self._marks, self.digits + 1)

    def _linked(self, first: Point, second: Point) -> Real:
        return first.linked(self._link) - second.linked(self._link)

    def _expect(self, g: Function) -> Real:
        """The expectation of a function of the additive measure."""

        def given(delta: Real) -> Real:
            if self._link == "logit":
                return g(delta)
            return self._slice(delta).integral(lambda *points: g(self._linked(*points))) / self._marginal(
                delta
            )

        return (
            integrate_product(given, self._marginal, self._peak, self._marks, self.digits + 1) / self._total
        )

    def _moment(self, r: Real) -> Real:
        return self._expect(lambda y: mp.exp(r * y))

    def _mean(self) -> Real:
        return self._expect(lambda y: y)

    def _variance(self) -> Real:
        mean = self.mean()
        return self._expect(lambda y: ((mp.exp(y) if self._is_ratio else y) - mean) ** 2)

    def _location(self) -> tuple[Real, Real]:
        delta, scale = self._peak
        if self._link == "logit":
            return delta, scale

        def at(delta: Real) -> Real:
            z = self._slice(delta).peak.centre
            return self._linked(Point.from_logit(z + delta / 2), Point.from_logit(z - delta / 2))

        return at(delta), max(abs(at(delta + step) - at(delta)) for step in (-scale, scale))

    def _tail(self, y: Real, upper: bool) -> Real:
        if self._link == "logit" or not y:
            return self._log_or_tail(y, upper)
        # The measure has the sign of δ. It can pass y only when |δ| passes `least`, and then it does
        # so for one interval of z. That interval opens singularly, so integrate in w = log(|δ| − least).
        sign, size = mp.sign(y), abs(y)
        least = size if self._link == "log" else 4 * mp.atanh(size)
        passes = upper == (y > 0)
        certain = mp.zero if passes else self._log_or_tail(sign * least, upper)
        marks = [mp.ln(sign * mark - least) for mark in self._marks if sign * mark > least]
        if not marks:
            return certain
        floor = max(certain, FLOOR) * self._total

        def integrand(w: Real) -> Real:
            excess = mp.exp(w)
            low, high = self._interval(size, least + excess, excess)
            return excess * self._slice(sign * (least + excess)).mass(low, high, passes, floor / excess / 100)

        end = max(marks)
        marks += [min(*marks, mp.ln(self._peak.scale)) - step for step in (3, 12, 40)]
        return certain + integrate(integrand, marks, self.digits, high=end, floor=floor) / self._total

    def _interval(self, size: Real, gap: Real, excess: Real) -> tuple[Real, Real]:
        """The z at which |log RR| or |RD| exceeds `size`, when |δ| is `gap`: `excess` above its least."""
        if self._link == "log":
            return mp.ninf, mp.ln(-expm1(-excess) / expm1(size)) + gap / 2
        # |RD| = sinh(gap/2) / (cosh z + cosh(gap/2))
        reach = mp.acosh(max(mp.sinh(gap / 2) / size - mp.cosh(gap / 2), 1))
        return -reach, reach

    def _log_or_tail(self, delta: Real, upper: bool) -> Real:
        if not self._marks[0] < delta < self._marks[-1]:
            return mp.mpf(upper == (delta < self._peak.centre))
        ends = (delta, mp.inf) if upper else (mp.ninf, delta)
        return integrate(self._marginal, self._marks, self.digits + 1, *ends) / self._total

    def _density(self, y: Real) -> Real:
        if self._link == "logit":
            return self._marginal(y) / self._total
        across, along = level_curve(self._link, y)

        def integrand(t: Real) -> Real:
            first, (second, log_speed) = across.at(t)[0], along.at(t)
            return mp.exp(self._log_kernel(first, second) + log_speed - first.log_slope(self._link))

        # A curve of constant RD meets each δ at both t and −t, so a tight prior on δ can make two peaks.
        peak = find_peak(integrand)
        peaks = peak, find_peak(integrand, -peak.centre, peak.scale)
        marks = [mark for peak in peaks for mark in landmarks(integrand, peak, self.digits)]
        return integrate(integrand, marks, self.digits + 1) / self._total
