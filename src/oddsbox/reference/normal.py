"""Posteriors under normal priors: on the log of one ratio alone, or on all three log-linear parameters."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

from mpmath import mp

from .distribution import Cell
from .fixed import Fixed, FixedFunction
from .joint import Joint, along
from .measures import LINKS, RATIOS, Link, LogPrior
from .precision import Real, digits_lost, working
from .quadrature import quadrature_for

# The priors of one set are checked on one table, and share the integrals of its likelihood.
_likelihood = lru_cache(1 << 14)(along)


class NormalPosterior(Joint):
    """The posterior of `measure` under a normal prior on the log of the ratio `on`, and flat on the rest."""

    def __init__(
        self, counts: Sequence[float], mean: float, sd: float, measure: str, digits: int = 12, on: str = "or"
    ) -> None:
        a, b, c, d = _checked(counts)
        if not (math.isfinite(mean) and 0 < sd < math.inf):
            raise ValueError(f"the prior needs a finite mean and a positive sd, not {mean} and {sd}")
        if on not in RATIOS:
            raise ValueError(f"the prior must be on one of {', '.join(RATIOS)}, not {on!r}")
        # A prior that is narrow beside its mean loses digits, of which three can be spared.
        super().__init__(
            measure, digits, max(digits_lost(a, b, c, d), digits_lost(1 + (1 + abs(mean)) / sd) - 3)
        )
        self._on, self._informative = LINKS[on], all((a + b, c + d, a + c, b + d or on == "rr"))
        if not self._informative and self._link != self._on:
            raise ValueError(
                f"with an empty row or column, this prior gives a posterior for the {on.upper()} only"
            )
        self._is_firm, self._ridge = abs(mean) > 3 * sd or (on == "rr" and sd < 1), float(on == "or")
        with self._working():
            # A log risk moves by 1 − θ for each step of its logit.
            extra = mp.mpf(on == "rr")
            self._powers = tuple(map(self._fixed.of, (a, b + extra, c, d + extra)))
            self._centre, self._sd = self._fixed.of(mean), self._fixed.of(sd)

    def _log_normal(self, delta: int) -> int:
        score = (delta - self._centre << self._fixed.bits) // self._sd
        return -score * score >> self._fixed.bits + 1

    @cached_property
    def _log_prior(self) -> LogPrior:
        if self._on == "log":
            return lambda p, q, r, s: self._log_normal(p - r)
        return lambda p, q, r, s: self._log_normal(p - q - r + s)

    def _along(self, link: Link, sign: int, w: int) -> int:
        if link != self._on:
            return super()._along(link, sign, w)
        prior = self._log_normal(w if link == "logit" else sign * self._fixed.exp(w))
        return prior + (
            _likelihood(self._quadrature, self._powers, link, sign, w) if self._informative else 0
        )

    def _distance(self, power: Real, centre: Real, cells: Sequence[Cell]) -> Real:
        """A prior on the RR does not hold the risks away from 1, where the OR has no bound."""
        rate, end = (self._powers[1], cells[-1].high) if power > 0 else (self._powers[3], -cells[0].low)
        if (self.measure, self._on, end) == ("or", "log", mp.inf) and self._fixed.of(abs(power)) >= rate:
            return mp.inf
        return super()._distance(power, centre, cells)

    def _is_unbounded_at_null(self) -> bool:
        return self._link != self._on and super()._is_unbounded_at_null()


class LogLinearPosterior(Joint):
    """The posterior of `measure` under a trivariate normal prior on the log-linear (θ1, θ2, θ3)."""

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
        # In the order θ3, θ2, θ1, so that the factor's last row gives θ1 given the other two.
        self._centre = [float(value) for value in mean][::-1]
        reverse = [[float(cov[i][j]) for j in (2, 1, 0)] for i in (2, 1, 0)]
        with working(2 * digits + 20):
            self._factor = mp.cholesky(mp.matrix(reverse)).tolist()
        sds = [min(float(self._factor[i][i]), 1) for i in range(3)]
        super().__init__(measure, digits, max(digits_lost(*self._counts), 2 * digits_lost(*sds)))
        self._powers = tuple(map(self._fixed.of, self._counts))
        # The logits are θ3 − θ2 and −θ3 − θ2, and this is the angle of their long axis.
        angle = math.atan2(2 * (cov[1][1] - cov[2][2]), -4 * cov[1][2]) / 2
        self._is_firm, self._ridge = min(sds[:2]) < 0.5, math.tan(angle)

    @cached_property
    def _log_prior(self) -> LogPrior:
        """The prior times the likelihood of the row totals, with θ1 integrated out.

        Given θ2 and θ3, θ1 is normal and moves only the logit of the first row's share of the table. So
        integrating it out leaves a function of one number.
        """
        (sd3, _, _), (slope23, sd2, _), (slope13, slope12, sd1) = self._factor
        fixed, bits = self._fixed, self._fixed.bits
        row_effect = _row_effect(self._counts, sd1, fixed, self.digits)
        mean3, mean2, mean1 = map(fixed.of, self._centre)
        steep3, steep2, slope23, slope13, slope12 = map(
            fixed.of, (1 / sd3, 1 / sd2, slope23, slope13, slope12)
        )

        def log_prior(p: int, q: int, r: int, s: int) -> int:
            theta3 = p - q - r + s >> 1
            score3 = (theta3 - mean3) * steep3 >> bits
            score2 = (theta3 - p + q - mean2 - (slope23 * score3 >> bits)) * steep2 >> bits
            row_logit = theta3 - mean1 - (slope13 * score3 + slope12 * score2 >> bits) - p + r
            return int(row_effect(row_logit) - (score2 * score2 + score3 * score3 >> bits + 1))

        return log_prior

    def _is_unbounded_at_null(self) -> bool:
        return False


@lru_cache(4)
def _row_effect(counts: tuple[float, ...], sd: Real, fixed: Fixed, digits: int) -> FixedFunction:
    """The log likelihood of the row totals, when the first row's logit is normal about a point."""
    quadrature, bits = quadrature_for(fixed, digits + 3), fixed.bits
    first, total, steepness = map(fixed.of, (mp.fsum(counts[:2]), mp.fsum(counts), 1 / sd))

    def log_integral(centre: Real) -> Real:
        middle = fixed.of(centre)

        def log_f(w: int) -> int:
            score = (w - middle) * steepness >> bits
            return first * w - total * fixed.softplus_at_node(w) - score * score // 2 >> bits

        return fixed.real(quadrature.over_line(log_f))

    return fixed.table(log_integral, round(3.33 * digits) + 2)


def _checked(counts: Sequence[float]) -> tuple[float, ...]:
    cells = tuple(map(float, counts))
    if len(cells) != 4 or not all(0 <= cell < math.inf for cell in cells):
        raise ValueError(f"expected four finite counts, none negative, not {counts}")
    return cells
