"""The posterior of a measure when the two groups' risks are independent."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial

from mpmath import mp

from ..errors import ConvergenceError
from .distribution import Cell
from .group import Group
from .joint import Joint
from .measures import Link, LogPrior, linked_end, log_rest
from .precision import Real
from .risk import Risk
from .series import series_cdf


class Independent(Joint):
    """The posterior of `measure` under a Beta or Kumaraswamy prior on each group.

    Where a limit has no single value, `lean=1` takes the one in which the effect is greatest, and
    `lean=-1` least. A moment of the form 0·∞ is infinite, but with `free_limits` the lean decides that too.
    With `series`, the odds ratio's CDF is summed as Andrade's series wherever that is quick.
    """

    def __init__(
        self,
        first: Risk,
        second: Risk,
        measure: str,
        digits: int = 15,
        lean: int = 1,
        *,
        free_limits: bool = False,
        series: bool = False,
    ) -> None:
        super().__init__(measure, digits, max(first.digits_lost, second.digits_lost))
        if lean not in (1, -1):
            raise ValueError(f"lean must be 1 or -1, not {lean}")
        self._lean, self._free_limits = lean, free_limits
        with self._working():
            self._groups = Group(first, digits + 3, lean), Group(second, digits + 3, -lean)
            self._powers = tuple(map(self._fixed.of, first.rates + second.rates))
            self._atom = self._one_value()
        self._series = (
            partial(series_cdf, first, second, digits=digits) if series and measure == "or" else None
        )

    def cdf(self, x: Real) -> Real:
        with suppress(ConvergenceError, ValueError):
            if self._series:
                return self._series(x, max_terms=5000)
        return super().cdf(x)

    @cached_property
    def _log_prior(self) -> LogPrior | None:
        if all(group.risk.family == "beta" for group in self._groups):
            return None
        first, second = (group.log_bend(self._fixed) for group in self._groups)
        return lambda p, q, r, s: first(p, q) + second(r, s)

    @cached_property
    def _log_total(self) -> int:
        return sum(self._fixed.of(mp.ln(group.integral(0, 0))) for group in self._groups if group.end is None)

    def _along(self, link: Link, sign: int, w: int) -> int:
        """If one risk is at an end, so is the only point of the curve that counts."""
        greater, lesser = self._groups[::sign]
        if greater.end is None and lesser.end is None:
            return super()._along(link, sign, w)
        fixed = self._fixed
        if w == -fixed.endless or not (greater.end == 1 or (lesser.end == 0 and link == "identity")):
            return -fixed.endless
        if link == "log":
            risk, rest = -fixed.exp(w), log_rest(fixed, w)
        else:
            risk, rest = (-fixed.softplus(way * w) for way in ((1, -1) if greater.end else (-1, 1)))
        free = lesser if greater.end else greater
        return free.log_kernel(fixed)(risk, rest) - rest - (link == "identity") * risk

    def _moment(self, r: Real) -> Real:
        factors = [
            group.moment(*powers) for group, powers in zip(self._groups, self._exponents(r), strict=True)
        ]
        if self._free_limits and self._lean * r < 0 and self._atom == -mp.sign(r) * mp.inf:
            return mp.zero
        return mp.inf if mp.inf in factors else mp.fprod(factors)

    def _exponents(self, r: Real) -> list[tuple[Real, Real]]:
        """The powers of θ and 1 − θ that each group gives to the r-th power of the ratio."""
        s = -r if self._link == "logit" else 0
        return [(r, s), (-r, -s)]

    def _mean(self) -> Real:
        return self._difference(*(mean for mean, _ in self._spreads))

    def _variance(self) -> Real:
        risks = self._groups[0].risk, self._groups[1].risk
        own = self._variance_at_lean()
        if self._lean < 0 or own == mp.inf or all(any(risk.rates) for risk in risks):
            return own
        # A risk that can tend to either end can also tend to any mixture of the two.
        other = Independent(*risks, self.measure, self.digits, -1)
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
            for group, powers in zip(self._groups, self._exponents(1), strict=True)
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
        value = self._difference(*(0 if end is None else linked_end(self._link, end) for end in ends))
        return value if None not in ends or mp.isinf(value) else None

    def _quantile(self, p: Real, guess: Real | None) -> Real:
        if self._atom is not None:
            return self._atom
        if p in (0, 1):
            ends = (
                end if group.end is None else group.end
                for group, end in zip(self._groups, (p, 1 - p), strict=True)
            )
            return self._difference(*(linked_end(self._link, end) for end in ends))
        return super()._quantile(p, guess)

    def _tail(self, y: Real, upper: bool) -> Real:
        if self._atom is None:
            return super()._tail(y, upper)
        # At the atom itself, the lean says from which side the limit is approached.
        return mp.mpf(upper == (self._atom > y or (self._atom == y and self._lean > 0)))

    def _distance(self, power: Real, centre: Real, cells: Sequence[Cell]) -> Real:
        is_open = mp.isinf(cells[-1].high if power > 0 else cells[0].low)
        if power and self._is_ratio and is_open and self._moment(power) == mp.inf:
            return mp.inf
        return super()._distance(power, centre, cells)

    def _density(self, y: Real) -> Real:
        if self._atom is None:
            return super()._density(y)
        return mp.inf if y == self._atom else mp.zero

    def _is_unbounded_at_null(self) -> bool:
        return all(group.end is None for group in self._groups) and super()._is_unbounded_at_null()
