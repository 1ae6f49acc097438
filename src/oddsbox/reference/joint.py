"""The posterior of a measure when the two risks are dependent: an integral over δ of integrals along lines.

δ is the log of the ratio that the prior is on. Every measure has its sign, so each sign is a case apart.
"""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import cache, cached_property
from operator import mul

from mpmath import mp

from .distribution import Distribution
from .fixed import fixed_point
from .lines import LINES, Line, Logs
from .marching import Marcher
from .measures import Link, level_curve, unbounded_at_null
from .precision import FLOOR, Real, working

# The powers of the four cells' probabilities that make up each ratio.
_POWERS = {"logit": (1, -1, -1, 1), "log": (1, 0, -1, 0)}
# From a sign and a gap |δ| to a log, in fixed point.
OfGap = Callable[[int, Real], int]


class Likelihood:
    """Integrals of a table's likelihood along lines, on which the prior is flat in the link `on`."""

    def __init__(self, counts: tuple[float, ...], on: Link, digits: int, lost: int) -> None:
        self.counts, self.on, self.fixed = counts, on, fixed_point(digits + lost + 6)
        self.marcher, self.whole = Marcher(self.fixed, digits), cache(self.along)
        self._shift, self._scale = 0, self.fixed.one  # from the last line's peak

    def kernel(self, sign: int, gap: Real, powers: tuple[Real, ...]) -> Callable[[Logs], int]:
        """The log of the integrand, for these powers of the cells in the order of `Logs`."""
        fixed, bits = [self.fixed.of(power) for power in powers], self.fixed.bits
        return lambda logs: sum(map(mul, fixed, logs)) >> bits

    def ordered(self, sign: int, tilt: tuple[Real, ...] = (0, 0, 0, 0)) -> tuple[Real, ...]:
        """The counts and a tilt, with the greater risk's first."""
        a, b, c, d = (mp.mpf(count) + more for count, more in zip(self.counts, tilt, strict=True))
        return (a, b, c, d) if sign > 0 else (c, d, a, b)

    def line(self, gap: Real) -> Line:
        return LINES[self.on](self.fixed, gap)

    def along(
        self,
        sign: int,
        gap: Real,
        tilt: tuple[Real, ...] = (0, 0, 0, 0),
        size: tuple[Link, int] | None = None,
        ends: tuple[Real, Real] = (mp.ninf, mp.inf),
    ) -> int:
        """The log integral between two t, with more counts or times a power of an effect's `size`."""
        fixed, line, (a, b, c, d) = self.fixed, self.line(gap), self.ordered(sign, tilt)
        # A log risk moves by 1 − θ for each step of its logit.
        logs, kernel = line.logs(), self.kernel(sign, gap, (a, b + (self.on == "log"), c, d))
        if size and not gap:
            return fixed.nothing
        log_size, power = (line.log_size(size[0]), size[1]) if size else (None, 0)

        def log_f(t: int) -> int:
            return kernel(at := logs(t)) + power * log_size(at) if log_size else kernel(logs(t))

        # The group that says more holds its risk nearly still.
        guess = fixed.of(gap) if min(c, d) > min(a, b) and self.on == "logit" else 0
        low, high = map(fixed.of, ends)
        if low >= high:
            return fixed.nothing
        peak, _, scale = self.marcher.climb(log_f, guess + self._shift, 2 * self._scale, low, high)
        if low < peak < high:
            self._shift, self._scale = peak - guess, min(scale, fixed.one)
        return self.marcher.log_integral(log_f, [peak], scale, low, high, fixed.nothing)


class Joint(Distribution):
    """A subclass gives the likelihood to any number of digits, and the log prior of δ."""

    # Whether the prior is flat along the lines, so that only the counts keep the risks from 0 and 1.
    _has_flat_level = True

    def __init__(self, measure: str, digits: int, lost: int) -> None:
        super().__init__(measure, digits, lost)
        with self._working():
            self._table = self._likelihood(digits)
        self._fixed, self._on = self._table.fixed, self._table.on

    @abstractmethod
    def _likelihood(self, digits: int) -> Likelihood: ...

    @abstractmethod
    def _with_digits(self, digits: int) -> "Joint": ...

    def _log_prior(self, delta: Real) -> Real:
        return mp.zero

    @cached_property
    def _peak(self) -> tuple[Real, Real]:
        """Roughly the mode of δ, and its spread."""
        fixed, (a, b, c, d) = self._fixed, (count + 1 for count in self._table.counts)
        guess = math.log(a / c * (d / b if self._on == "logit" else (c + d) / (a + b)))

        def log_f(x: int) -> int:
            return self._weighted(self._table.whole, 1 if x >= 0 else -1, fixed.real(abs(x)))

        scale = fixed.of(math.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
        peak, _, step = self._table.marcher.climb(
            log_f, fixed.of(guess), scale, fixed.nothing, -fixed.nothing
        )
        return fixed.real(peak), fixed.real(step)

    def _weighted(self, inner: OfGap, sign: int, gap: Real) -> int:
        return inner(sign, gap) + self._fixed.of(self._log_prior(sign * gap))

    def _over_gaps(self, inner: OfGap, sign: int, low: Real, high: Real, floor: int) -> int:
        """The log integral over a range of one sign's gaps."""
        fixed, (peak, scale) = self._fixed, self._peak
        # With few non-events, a line of the RR has fractional powers or logs of a small gap.
        _, b, _, d = self._table.counts
        if (
            self._on == "log"
            and not low
            and b + d < self.digits
            and (b % 1 or d % 1 or self._link == "logit")
        ):
            return self._opening(lambda gap, spare: inner(sign, gap), sign, low, high, floor)

        def log_f(gap: int) -> int:
            return self._weighted(inner, sign, fixed.real(gap))

        start, step, low, high = map(fixed.of, (sign * peak, scale, low, high))
        return self._table.marcher.log_integral(log_f, [start], step, low, high, floor)

    def _opening(
        self, inner: Callable[[Real, Real], int], sign: int, low: Real, high: Real, floor: int
    ) -> int:
        """The same for an integrand that is singular at the ends. It takes a gap and what is `spare`."""
        fixed, (peak, scale) = self._fixed, self._peak

        @cache
        def log_f(w: int) -> int:
            spare = speed = past = mp.exp(fixed.real(w))
            if high < mp.inf:
                past, spare = (high - low) / (1 + 1 / past), (high - low) / (1 + past)
                speed = past * spare / (high - low)
            return inner(low + past, spare) + fixed.of(self._log_prior(sign * (low + past)) + mp.ln(speed))

        # One peak may follow that of δ, and another lie where the lines have barely begun.
        past = min(max(sign * peak - low, scale), (high - low) * 0.99)
        start = mp.ln(past / (1 - past / (high - low)))
        starts = [fixed.of(start), fixed.of(min(start, mp.ln(scale)) - 30)]
        step = fixed.of(min(scale / past, 1))
        return self._table.marcher.log_integral(log_f, starts, step, fixed.nothing, -fixed.nothing, floor)

    def _halves(self, inner: OfGap) -> dict[int, int]:
        """The log integrals over each sign, to the digits of the greater."""
        sign = 1 if self._peak[0] >= 0 else -1
        first = self._over_gaps(inner, sign, 0, mp.inf, self._fixed.nothing)
        return {sign: first, -sign: self._over_gaps(inner, -sign, 0, mp.inf, first)}

    @cached_property
    def _log_total(self) -> int:
        return self._table.marcher.log_sum(*self._halves(self._table.whole).values())

    def _share(self, log_mass: int) -> Real:
        return mp.exp(self._fixed.real(log_mass - self._log_total))

    def _moment(self, r: Real) -> Real:
        _, b, _, d = self._table.counts
        if self._link == self._on:
            halves = self._halves(
                lambda sign, gap: self._table.whole(sign, gap) + self._fixed.of(r * sign * gap)
            )
        elif self._on == "log" and not -d - 1 < r < b + 1:
            return mp.inf
        else:
            tilt = tuple(r * power for power in _POWERS[self._link])
            halves = self._halves(lambda sign, gap: self._table.whole(sign, gap, tilt))
        return mp.fsum(map(self._share, halves.values()))

    def _power(self, power: int) -> Real:
        """The mean of a power of the additive measure."""

        def inner(sign: int, gap: Real) -> int:
            if self._link == self._on:
                return self._table.whole(sign, gap) + self._fixed.of(power * mp.ln(gap))
            return self._table.whole(sign, gap, size=(self._link, power))

        return mp.fsum(sign**power * self._share(half) for sign, half in self._halves(inner).items())

    def _mean(self) -> Real:
        return self._power(1)

    def _variance(self) -> Real:
        # The two moments cancel, and are found again with as many more digits as that took.
        more = 0
        while True:
            finer = self._with_digits(self.digits + more) if more else self
            with working(finer.digits + self._lost):
                first, second = (
                    finer._moment(mp.mpf(k)) if self._is_ratio else finer._power(k) for k in (1, 2)
                )
                if second == mp.inf or second - first**2 > second / 10 ** (more + 1):
                    return second if second == mp.inf else second - first**2
                more = int(mp.log10(second / max(second - first**2, second / 10**finer.digits)) + 0.5)

    def _location(self) -> tuple[Real, Real]:
        peak, scale = self._peak
        if self._link == self._on:
            return peak, scale

        def at(delta: Real) -> Real:
            sign, gap = 1 if delta >= 0 else -1, abs(delta)
            log_mean = self._table.whole(sign, gap, size=(self._link, 1)) - self._table.whole(sign, gap)
            return sign * mp.exp(self._fixed.real(log_mean))

        return at(peak), max(abs(at(peak + step) - at(peak)) for step in (-scale, scale))

    def _tail(self, y: Real, upper: bool) -> Real:
        sign, size, table = 1 if y > 0 else -1, abs(y), self._table
        passes, floor = upper == (sign > 0), self._log_total + self._fixed.of(mp.ln(FLOOR))
        least, greatest = (
            (size, size) if self._link == self._on or not y else LINES[self._on].span(self._link, size)
        )

        def part(gap: Real, spare: Real) -> int:
            low, high = table.line(gap).passing(self._link, size, spare)
            if passes:
                return table.along(sign, gap, ends=(low, high))
            below, above = (table.along(sign, gap, ends=ends) for ends in ((mp.ninf, low), (high, mp.inf)))
            return table.marcher.log_sum(below, above)

        masses = [floor]
        ranges = [(sign, greatest, mp.inf)] if passes else [(sign, 0, least), (-sign, 0, mp.inf)]
        for side, low, high in ranges:
            if low < high:
                masses.append(self._over_gaps(table.whole, side, low, high, max(masses)))
        if least < greatest:
            masses.append(self._opening(part, sign, least, greatest, max(masses)))
        return mp.fsum(map(self._share, masses[1:]))

    def _density(self, y: Real) -> Real:
        table, fixed, sign = self._table, self._fixed, 1 if y >= 0 else -1
        a, b, c, d = counts = table.ordered(sign)
        if self._link == self._on:
            return self._share(self._weighted(table.whole, sign, abs(y)))
        if (
            not y
            and self._has_flat_level
            and unbounded_at_null(self._link, a + c, b + d + 2 * (self._on == "log"))
        ):
            return mp.inf
        across, along = level_curve(self._link, abs(y))

        def log_f(t: int) -> int:
            first, (second, log_speed) = across.at(fixed.real(t))[0], along.at(fixed.real(t))
            gap = first.linked(self._on) - second.linked(self._on)
            rest = (
                log_speed
                + first.log_slope(self._on)
                + second.log_slope(self._on)
                - first.log_slope(self._link)
            )
            logs = tuple(map(fixed.of, first + second))
            return table.kernel(sign, gap, counts)(logs) + fixed.of(rest + self._log_prior(sign * gap))  # type: ignore[arg-type]

        # A curve of constant RD meets each δ at both t and −t, so a tight prior on δ can make two peaks.
        ends = fixed.nothing, -fixed.nothing
        peak, _, step = table.marcher.climb(log_f, 0, fixed.one, *ends)
        return self._share(table.marcher.log_integral(log_f, [peak, -peak], step, *ends, fixed.nothing))
