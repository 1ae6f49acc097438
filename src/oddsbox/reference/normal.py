"""Posteriors under normal priors: on the log of one ratio alone, or on all three log-linear parameters."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

from mpmath import mp

from .fixed import FixedFunction, fixed_point
from .joint import Joint, Likelihood
from .lines import Logs
from .marching import Marcher
from .measures import LINKS, RATIOS
from .precision import Real, digits_lost, working

# The priors of one set are checked on one table, and share its integrals.
_shared = lru_cache(4)(Likelihood)


class NormalPosterior(Joint):
    """The posterior of `measure` under a normal prior on the log of the ratio `on`, and flat on the rest."""

    def __init__(
        self, counts: Sequence[float], mean: float, sd: float, measure: str, digits: int = 12, on: str = "or"
    ) -> None:
        a, b, c, d = self._counts = _checked(counts)
        if not (math.isfinite(mean) and 0 < sd < math.inf):
            raise ValueError(f"the prior needs a finite mean and a positive sd, not {mean} and {sd}")
        if on not in RATIOS:
            raise ValueError(f"the prior must be on one of {', '.join(RATIOS)}, not {on!r}")
        self._centre, self._sd, self._ratio = float(mean), float(sd), on
        self._informative = all((a + b, c + d, a + c, b + d or on == "rr"))
        super().__init__(measure, digits, digits_lost(a, b, c, d) + digits_lost(sd, abs(mean) + sd))
        if not self._informative and self._link != self._on:
            raise ValueError(
                f"with an empty row or column, this prior gives a posterior for the {on.upper()} only"
            )

    def _likelihood(self, digits: int) -> Likelihood:
        lost = max(digits_lost(*self._counts), digits_lost(min(self._sd, 1)) - 3)
        return (_shared if self._informative else _Silent)(self._counts, LINKS[self._ratio], digits, lost)

    def _with_digits(self, digits: int) -> Joint:
        return NormalPosterior(self._counts, self._centre, self._sd, self.measure, digits, self._ratio)

    def _log_prior(self, delta: Real) -> Real:
        return -(((delta - self._centre) / self._sd) ** 2) / 2


class _Silent(Likelihood):
    """A table that leaves the ratio its prior."""

    def along(self, sign: int, gap: Real, *more: object, **options: object) -> int:
        return 0


class LogLinearPosterior(Joint):
    """The posterior of `measure` under a trivariate normal prior on the log-linear (θ1, θ2, θ3)."""

    _has_flat_level = False

    def __init__(
        self,
        counts: Sequence[float],
        mean: Sequence[float],
        cov: Sequence[Sequence[float]],
        measure: str,
        digits: int = 10,
    ) -> None:
        self._counts = _checked(counts)
        if len(mean) != 3 or [len(row) for row in cov] != [3, 3, 3]:
            raise ValueError("the prior needs three means and a 3×3 covariance matrix")
        self._centre = [float(value) for value in mean]
        # In the order θ3, θ2, θ1, so that the factor's last row gives θ1 given the other two.
        self._cov, reverse = cov, [[float(cov[i][j]) for j in (2, 1, 0)] for i in (2, 1, 0)]
        with working(2 * digits + 20):
            self._factor = mp.cholesky(mp.matrix(reverse)).tolist()
        sds = [min(float(self._factor[i][i]), 1) for i in range(3)]
        super().__init__(measure, digits, max(digits_lost(*self._counts), 2 * digits_lost(*sds)))

    def _likelihood(self, digits: int) -> Likelihood:
        return _WithPrior(self._counts, self._centre, self._factor, digits, self._lost)

    def _with_digits(self, digits: int) -> Joint:
        return LogLinearPosterior(self._counts, self._centre, self._cov, self.measure, digits)


class _WithPrior(Likelihood):
    """The likelihood of all four cells times the prior, with θ1 integrated out.

    Here θ3 = δ/2, and θ2 is θ3 less the first logit. Given those, θ1 is normal and moves only the logit of
    the first row's share of the table. So integrating it out leaves a function of one number.
    """

    def __init__(
        self, counts: tuple[float, ...], centre: list[float], factor: list[list[Real]], digits: int, lost: int
    ) -> None:
        super().__init__(counts, "logit", digits, lost)
        self._centre, self._factor = centre, factor
        self._row_effect = _row_effect(counts, factor[2][2], digits, lost)

    def kernel(self, sign: int, gap: Real, powers: tuple[Real, ...]) -> Callable[[Logs], int]:
        (sd3, _, _), (slope23, sd2, _), (slope13, slope12, _) = self._factor
        theta3, bits, first = sign * gap / 2, self.fixed.bits, 0 if sign > 0 else 2
        score3 = (theta3 - self._centre[2]) / sd3
        offset2, offset1 = (
            theta3 - self._centre[1] - slope23 * score3,
            theta3 - self._centre[0] - slope13 * score3,
        )
        offset2, offset1, prior3, steepness, slope = map(
            self.fixed.of, (offset2, offset1, -(score3**2) / 2, 1 / sd2, slope12)
        )
        likelihood, row_effect = super().kernel(sign, gap, powers), self._row_effect

        def log_kernel(logs: Logs) -> int:
            score2 = (offset2 - logs[first] + logs[first + 1]) * steepness >> bits
            row_logit = offset1 - (slope * score2 >> bits) - logs[first] + logs[2 - first]
            return int(likelihood(logs) + prior3 - (score2 * score2 >> bits + 1) + row_effect(row_logit))

        return log_kernel


@lru_cache(4)
def _row_effect(counts: tuple[float, ...], sd: Real, digits: int, lost: int) -> FixedFunction:
    """The log likelihood of the row totals, when the first row's logit is normal about a point."""
    fixed = fixed_point(digits + lost + 6)
    marcher, bits, ends = Marcher(fixed, digits + 3), fixed.bits, (fixed.nothing, -fixed.nothing)
    first, total, steepness = map(fixed.of, (mp.fsum(counts[:2]), mp.fsum(counts), 1 / sd))
    step = fixed.of(min(sd, 1))

    def log_integral(centre: Real) -> Real:
        middle = fixed.of(centre)

        def log_f(w: int) -> int:
            score = (w - middle) * steepness >> bits
            return first * w - total * fixed.softplus(w) - score * score // 2 >> bits

        return fixed.real(marcher.log_integral(log_f, [middle], step, *ends, fixed.nothing))

    return fixed.table(log_integral, round(3.33 * digits) + 2)


def _checked(counts: Sequence[float]) -> tuple[float, ...]:
    cells = tuple(map(float, counts))
    if len(cells) != 4 or not all(0 <= cell < math.inf for cell in cells):
        raise ValueError(f"expected four finite counts, none negative, not {counts}")
    return cells
