"""Posteriors under normal priors: on the log OR alone, or on all three log-linear parameters."""

import math
from collections.abc import Sequence

from mpmath import mp

from .interpolation import Interpolant
from .joint import Joint
from .measures import Point, unbounded_at_null
from .precision import Real, digits_lost
from .quadrature import find_peak, integrate, landmarks
from .trapezoid import trapezoid


class NormalPosterior(Joint):
    """The posterior of `measure` under a normal prior on the log OR, flat on the row and column effects."""

    def __init__(
        self, counts: Sequence[float], mean: float, sd: float, measure: str, digits: int = 12, on: str = "or"
    ) -> None:
        a, b, c, d = cells = _checked(counts)
        if on != "or":
            raise ValueError("the reference route has no prior on the risk ratio")
        if not (math.isfinite(mean) and 0 < sd < math.inf):
            raise ValueError(f"the prior needs a finite mean and a positive sd, not {mean} and {sd}")
        super().__init__(cells, measure, digits, digits_lost(*cells) + digits_lost(sd, abs(mean) + sd))
        self._centre, self._sd = mp.mpf(float(mean)), mp.mpf(float(sd))
        self._informative = all((a + b, c + d, a + c, b + d))
        if not self._informative and self._link != "logit":
            raise ValueError("with an empty row or column, this prior gives a posterior for the OR only")

    def _log_prior(self, delta: Real) -> Real:
        return -(((delta - self._centre) / self._sd) ** 2) / 2

    def _log_kernel(self, first: Point, second: Point) -> Real:
        return self._log_likelihood(first, second) + self._log_prior(first.logit - second.logit)

    def _integrate_slice(self, delta: Real) -> Real:
        return super()._integrate_slice(delta) if self._informative else mp.exp(self._log_prior(delta))

    def _density(self, y: Real) -> Real:
        a, b, c, d = self._counts
        return mp.inf if not y and unbounded_at_null(self._link, a + c, b + d) else super()._density(y)


class LogLinearPosterior(Joint):
    """The posterior of `measure` under a trivariate normal prior on the log-linear (θ1, θ2, θ3).

    Here θ3 = δ/2 and θ2 = −z. Given those, θ1 is normal and moves only the logit of the first row's
    share of the table. So integrating it out leaves a function of one number, which is interpolated.
    """

    def __init__(
        self,
        counts: Sequence[float],
        mean: Sequence[float],
        cov: Sequence[Sequence[float]],
        measure: str,
        digits: int = 10,
    ) -> None:
        cells = _checked(counts)
        if len(mean) != 3 or [len(row) for row in cov] != [3, 3, 3]:
            raise ValueError("the prior needs three means and a 3×3 covariance matrix")
        super().__init__(
            cells, measure, digits, digits_lost(*cells) + digits_lost(*(cov[i][i] for i in range(3)))
        )
        with self._working():
            self._centre = [mp.mpf(float(value)) for value in mean]
            # Factor in the order θ3, θ2, θ1, so that the last row gives θ1 given the other two.
            reverse = mp.matrix([[float(cov[i][j]) for j in (2, 1, 0)] for i in (2, 1, 0)])
            self._factor = mp.cholesky(reverse).tolist()
            a, b, c, d = self._counts
            self._rows = a + b, c + d
        self._row_effect = Interpolant(self._integrate_row_effect, digits + 3)

    def _log_kernel(self, first: Point, second: Point) -> Real:
        (sd3, _, _), (slope23, sd2, _), (slope13, slope12, _) = self._factor
        theta3 = (first.logit - second.logit) / 2
        score3 = (theta3 - self._centre[2]) / sd3
        score2 = (theta3 - first.logit - self._centre[1] - slope23 * score3) / sd2
        theta1 = self._centre[0] + slope13 * score3 + slope12 * score2
        row_logit = theta3 - theta1 - first.log_risk + second.log_risk
        prior = -(score3 * score3 + score2 * score2) / 2
        return self._log_likelihood(first, second) + prior + self._row_effect(row_logit)

    def _integrate_row_effect(self, centre: Real) -> Real:
        """The log likelihood of the row totals, when the first row's logit is normal about `centre`."""
        sd, digits = self._factor[2][2], self.digits + 4

        def integrand(w: Real) -> Real:
            return mp.exp(mp.fdot(self._rows, Point.from_logit(w)) - ((w - centre) / sd) ** 2 / 2)

        peak = find_peak(integrand)
        quick = trapezoid(integrand, peak, digits)
        return mp.ln(quick or integrate(integrand, landmarks(integrand, peak, digits), digits))


def _checked(counts: Sequence[float]) -> tuple[float, ...]:
    cells = tuple(map(float, counts))
    if len(cells) != 4 or not all(0 <= cell < math.inf for cell in cells):
        raise ValueError(f"expected four finite counts, none negative, not {counts}")
    return cells
