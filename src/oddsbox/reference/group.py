"""The posterior of one group's risk: its kernel and its moments."""

from collections.abc import Callable
from functools import cache, lru_cache

from mpmath import mp

from .fixed import Fixed, FixedFunction, fixed_point
from .measures import Link, linked, linked_end
from .precision import Function, Real, expm1, softplus, working
from .quadrature import quadrature_for
from .risk import Risk

# A function of log θ and log(1 − θ), in fixed point.
OfRisk = Callable[[int, int], int]


class Group:
    """A `Risk` to `digits`, with what has been computed about it.

    `end` is None, or the 0 or 1 that the risk tends to; `lean` chooses if it could tend to either.
    """

    def __init__(self, risk: Risk, digits: int, lean: int) -> None:
        # Large counts make the spread small, and a mean must have its digits beside that.
        self.risk, self._digits = risk, digits + risk.digits_lost
        self.rates = left, right = risk.rates
        self.end = None if left and right else int(left > 0 if left or right else lean > 0)
        self.integral = cache(self._integrate)

    def log_bend(self, fixed: Fixed) -> OfRisk:
        """What a Kumaraswamy prior adds to the log kernel of a Beta prior with the same shapes."""
        if self.risk.family == "beta":
            return lambda risk, rest: 0
        bend, power = _log_bend(fixed, self.risk.alpha), fixed.of(mp.mpf(self.risk.beta) - 1)
        return lambda risk, rest: power * bend(risk - rest) >> fixed.bits

    def log_kernel(self, fixed: Fixed, r: Real = 0, s: Real = 0) -> OfRisk:
        """The log density of the logit up to a constant, times θ^r (1 − θ)^s."""
        left, right, bend = fixed.of(self.rates[0] + r), fixed.of(self.rates[1] + s), self.log_bend(fixed)
        return lambda risk, rest: (left * risk + right * rest >> fixed.bits) + bend(risk, rest)

    def moment(self, r: Real, s: Real) -> Real:
        """E[θ^r (1 − θ)^s]."""
        if any(power < 0 and rate + power <= 0 for rate, power in zip(self.rates, (r, s), strict=True)):
            return mp.inf
        if self.end is not None:
            return mp.zero if (s if self.end else r) > 0 else mp.one
        return self.integral(r, s) / self.integral(0, 0)

    def power_variance(self, r: int, s: int) -> Real:
        """Var[θ^r (1 − θ)^s], which must be finite."""
        if self.end is not None:
            return mp.zero
        if self.risk.family == "beta":
            with working(self._digits + self.risk.digits_lost):  # the terms cancel
                square, mean, total = (self._integrate(k * r, k * s) for k in (2, 1, 0))
                return square / total - (mean / total) ** 2
        mean = self.moment(r, s)
        return self._expect(lambda z: (mp.exp(r * linked("log", z) + s * linked("log", -z)) - mean) ** 2)

    def mean_and_variance(self, link: Link) -> tuple[Real, Real]:
        """Those of φ(θ)."""
        if link == "identity":
            return self.moment(1, 0), self.power_variance(1, 0)
        if self.end is not None:
            value = linked_end(link, self.end)
            return value, abs(value)
        if self.risk.family == "beta":
            left, right = self.rates
            other, sign = (right, 1) if link == "logit" else (left + right, -1)
            return mp.psi(0, left) - mp.psi(0, other), mp.psi(1, left) + sign * mp.psi(1, other)
        mean = -self._expect(lambda z: -linked("log", z))
        if link == "logit":
            mean += self._expect(lambda z: -linked("log", -z))
        return mean, self._expect(lambda z: (linked(link, z) - mean) ** 2)

    def _expect(self, g: Function) -> Real:
        """The mean of a positive function of the logit."""
        return self._integrate(0, 0, g) / self.integral(0, 0)

    def _integrate(self, r: Real, s: Real, g: Function | None = None) -> Real:
        """The integral of θ^r (1 − θ)^s times the kernel, and times a function of the logit."""
        if self.risk.family == "beta" and not g:
            return mp.beta(self.rates[0] + r, self.rates[1] + s)
        fixed = fixed_point(self._digits + self.risk.digits_lost)
        kernel = self.log_kernel(fixed, r, s)

        def log_f(z: int) -> int:
            rest = -fixed.softplus_at_node(z)
            return kernel(z + rest, rest) + (fixed.of(mp.ln(g(fixed.real(z)))) if g else 0)

        return mp.exp(fixed.real(quadrature_for(fixed, self._digits).over_line(log_f)))


@lru_cache(32)
def _log_bend(fixed: Fixed, alpha: float) -> FixedFunction:
    """log((1 − θ^α) / (1 − θ)), by the logit."""
    return fixed.table(lambda z: mp.ln(-expm1(-alpha * softplus(-z))) + softplus(z))
