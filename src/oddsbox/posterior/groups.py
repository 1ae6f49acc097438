"""The posterior of one group's risk, for a batch of Beta and Kumaraswamy kernels."""

from functools import cached_property

import numpy as np
from scipy.special import poch

from ..numerics.arrays import Floats, Mask, Rows
from ..numerics.density import Density
from ..numerics.moments import Transform, central_variance, cumulants, log_variance_of_exp
from ..numerics.roots import climb
from .kernels import Binomial, Shapes, log_bend
from .links import Link, log_risk

# Rising factorials of higher orders than this can overflow.
MAX_CLOSED_ORDER = 2


class Groups:
    """Moments of T(θ) come in closed form for Beta rows, and by quadrature for the others."""

    def __init__(self, shapes: Shapes, link: Link) -> None:
        self.shapes, self.link = shapes, link
        self.centre = np.log(shapes.left / shapes.right)
        self.is_beta = shapes.excess == 0

    @cached_property
    def logit(self) -> Density:
        left, right, power, excess = self.shapes
        binomial, anchors = Binomial(left, right, self.centre), np.zeros((len(left), 1))
        mode, width = self.centre.copy(), np.sqrt(1 / left + 1 / right)
        if self.is_beta.all():
            return Density(binomial, mode, width, anchors, is_cheap=True)

        def log_kernel(rows: Rows, z: Floats) -> Floats:
            return binomial(rows, z) + excess[rows] * log_bend(power[rows], z)

        bent = np.flatnonzero(~self.is_beta)
        mode[bent], width[bent] = climb(lambda at, z: log_kernel(bent[at], z), mode[bent], width[bent])
        return Density(log_kernel, mode, width, anchors, is_cheap=True)

    def mean(self, rows: Rows, origin: Floats) -> Floats:
        """E[T(θ)], less T at the logit `origin`."""
        mean = self.link.beta_mean(self.shapes.left[rows], self.shapes.right[rows], origin)
        bent = ~self.is_beta[rows]
        if bent.any():
            offset = self.logit.expect(rows[bent], lambda at, z: self._from_mode(at, z)[None])[0]
            mean[bent] = offset + self.link.difference(self.logit.mode[rows[bent]], origin[bent])
        return mean

    def variance(self, rows: Rows) -> Floats:
        variance = self.link.beta_variance(self.shapes.left[rows], self.shapes.right[rows])
        bent = ~self.is_beta[rows]
        if bent.any():
            variance[bent] = central_variance(
                lambda powers: self.logit.expect(rows[bent], lambda at, z: powers(self._from_mode(at, z)))
            )
        return variance

    def rough_cumulants(self) -> Floats:
        """The first four cumulants of T(θ) about its value at the mode: enough to start a root search."""
        rows = self.logit.rows
        points, heights = self.logit.lattice(rows, 28)
        return cumulants(self._from_mode(rows, points), heights)

    def log_moment(self, rows: Rows, order: float) -> Floats:
        """log E[exp(order·T(θ))]."""
        result = np.full(len(rows), np.inf)
        finite = ~diverges(self.shapes.take(rows), self.link, order)
        closed = finite & self.is_beta[rows] & (abs(order) <= MAX_CLOSED_ORDER)
        a, b = self.shapes.left[rows[closed]], self.shapes.right[rows[closed]]
        other = order * self.link.complement_power
        result[closed] = np.log(poch(a, order) * poch(b, other) / poch(a + b, order + other))
        if (rest := finite & ~closed).any():
            # The tilted density is exp(order·T)·density / moment at any point; its mode is a safe one.
            tilted = Groups(tilt(self.shapes.take(rows[rest]), self.link, order), self.link).logit
            at_mode = order * self._transformed(tilted.mode) + self.logit.log_pdf(rows[rest], tilted.mode)
            result[rest] = at_mode + np.log(tilted.area)
        return result

    def log_relative_variance(self, rows: Rows, sign: int) -> Floats:
        """log(Var[Y] / E[Y]²) for Y = exp(sign·T(θ)), on rows where the variance is finite."""
        a, b = self.shapes.left[rows], self.shapes.right[rows]
        result = np.log(self.link.beta_relative_variance(a, b, sign))
        if not (bent := ~self.is_beta[rows]).any():
            return result
        rows = rows[bent]
        first, second = (self.log_moment(rows, sign * order) for order in (1, 2))

        def expect(at: Rows, functions: Transform) -> Floats:
            return self.logit.expect(rows[at], lambda own, z: functions(sign * self._from_mode(own, z)))

        origin = sign * self._transformed(self.logit.mode[rows])
        light = slack(self.shapes, self.link, 2 * sign)[rows] > 0.2
        result[bent] = log_variance_of_exp(first, second, origin, expect, light) - 2 * first
        return result

    def _from_mode(self, rows: Rows, z: Floats) -> Floats:
        return self.link.difference(z, self.logit.mode[rows])

    def _transformed(self, z: Floats) -> Floats:
        return log_risk(z) + self.link.complement_power * log_risk(-z)


def tilt(shapes: Shapes, link: Link, order: float) -> Shapes:
    """The kernels multiplied by exp(order·T(θ))."""
    return shapes._replace(left=shapes.left + order, right=shapes.right + order * link.complement_power)


def slack(shapes: Shapes, link: Link, order: float) -> Floats:
    """How far the tail that exp(order·T(θ)) weighs on is from making its mean infinite."""
    if order < 0:
        return shapes.left + order
    return shapes.right - order if link.complement_power else np.full_like(shapes.right, np.inf)


def diverges(shapes: Shapes, link: Link, order: float) -> Mask:
    return slack(shapes, link, order) <= 0
