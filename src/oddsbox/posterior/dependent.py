"""The effect's posterior when the two risks are dependent, as they are under normal priors."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..errors import ConvergenceError
from ..numerics.arrays import Floats, Mask, Rows
from ..numerics.density import Density
from ..numerics.moments import Transform, central_variance, relative_variance
from ..numerics.plane import CONTRAST, FIRST, SECOND, Plane
from ..numerics.quadrature import NEGLIGIBLE, integrate
from .base import Posterior
from .curves import crossings, curve_edges, density_along, log_stretch, trace
from .links import LOGIT, Curve, Link

TOLERANCE = 2e-10
# A log density beyond this size has rounding errors that reach the eighth digit.
MAX_CONFLICT = 2e7

# From (position, effect less its origin) to a stack of values; and the means of such a stack.
OfEffect = Callable[[Rows, Floats], Floats]
Expectation = Callable[[OfEffect], Floats]


class Dependent(Posterior):
    """Moments by quadrature. A moment of the ratio is the mass of the density tilted by it."""

    @property
    @abstractmethod
    def origin(self) -> Floats:
        """A typical effect, from which the others are measured."""

    @abstractmethod
    def _tilted(self, rows: Rows, order: float) -> tuple[Floats, Expectation]:
        """The log mass of the kernel times exp(order·(X − origin)), and expectations under it."""

    def mean(self, rows: Rows) -> Floats:
        return np.asarray(self.origin[rows] + self._tilted(rows, 0)[1](lambda at, x: x[None])[0])

    def variance(self, rows: Rows) -> Floats:
        expect = self._tilted(rows, 0)[1]
        return central_variance(lambda powers: expect(lambda at, x: powers(x)))

    def log_moment(self, rows: Rows, order: float) -> Floats:
        return order * self.origin[rows] + self._tilted(rows, order)[0] - self._tilted(rows, 0)[0]

    def log_ratio_variance(self, rows: Rows) -> Floats:
        masses, expectations = zip(*(self._tilted(rows, order) for order in (0, 1, 2)), strict=True)
        first, second = masses[1] - masses[0], masses[2] - masses[0]

        def expect(order: int, share: Transform) -> Floats:
            return np.asarray(expectations[order](lambda at, x: share(x - first[at])[None])[0])

        return np.asarray(2 * (self.origin[rows] + first) + relative_variance((first, second), expect))


class Contrast(Dependent):
    """The log odds ratio, from its own density."""

    link = LOGIT

    def __init__(self, marginal: Density) -> None:
        self.marginal = _within_precision(marginal)

    @property
    def origin(self) -> Floats:
        return self.marginal.mode

    def density(self, rows: Rows, x: Floats) -> Floats:
        edges = self.marginal.edges(rows, deep=True)
        density, near = np.zeros(len(rows)), (edges[:, 0] < x) & (x < edges[:, -1])
        density[near] = np.exp(self.marginal.log_pdf(rows[near], x[near]))
        return density

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        upper = x > self.origin[rows]
        tail = self.marginal.tail(rows, x, upper, deep=False)
        low, high = self.marginal.window
        density = np.exp(self.marginal.log_pdf(rows, np.clip(x, low[rows], high[rows])))
        return np.where(upper, tail, 1 - tail), density

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        return self.marginal.tail(rows, x, upper, deep=True), self.density(rows, x)

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        width = self.marginal.width[rows]
        return self.origin[rows] + width * score, width

    def _tilted(self, rows: Rows, order: float) -> tuple[Floats, Expectation]:
        base, origin = self.marginal, self.origin[rows]

        def log_kernel(at: Rows, x: Floats) -> Floats:
            return base.log_kernel(rows[at], x) + order * (x - origin[at])

        tilted = Density.near(log_kernel, origin, base.width[rows], base.anchors[rows])
        return tilted.log_mass, lambda function: tilted.expect(
            tilted.rows, lambda at, x: function(at, x - origin[at])
        )


class Curved(Dependent):
    """Any effect, from the joint density of the logits: its tails are the two sides of a level curve.

    `corner_rates` (corner, row) say how fast the density falls as both risks go to 0, or to 1.
    """

    def __init__(self, plane: Plane, link: Link, corner_rates: Floats) -> None:
        self.plane, self.link, self.corner_rates = plane, link, corner_rates
        self.log_mass = _within_precision(plane.marginal(SECOND)).log_mass

    @cached_property
    def origin(self) -> Floats:
        return self.link.difference(self.plane.marginal(FIRST).mode, self.plane.marginal(SECOND).mode)

    def density(self, rows: Rows, x: Floats) -> Floats:
        def of_side(at: Rows, side: Side) -> Floats:
            rates = self.corner_rates[:, rows[at]]
            return density_along(self.link, x[at], side.edges, rates, side.density_integrand)

        return self._by_sign(rows, x, True, of_side)

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        def of_side(at: Rows, side: Side) -> Floats:
            return np.array([side.tail(np.ones(len(at), dtype=bool)), side.rough_density()]).T

        beyond, density = self._by_sign(rows, x, False, of_side).T
        return np.where(x >= 0, beyond, 1 - beyond), density

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        def of_side(at: Rows, side: Side) -> Floats:
            return np.array([side.tail(upper[at] == (x[at] >= 0)), side.rough_density()]).T

        tail, density = self._by_sign(rows, x, True, of_side).T
        return tail, density

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        first, second, contrast = (self.plane.marginal(axis) for axis in (FIRST, SECOND, CONTRAST))
        one, two = (np.exp(self.link.log_slope(logit.mode)) for logit in (first, second))
        variance = (one - two) * (
            one * first.width**2 - two * second.width**2
        ) + one * two * contrast.width**2
        spread = np.sqrt(np.maximum(variance, 1e-100))[rows]
        return self.origin[rows] + spread * score, spread

    def _by_sign(self, rows: Rows, x: Floats, deep: bool, answer: Callable[[Rows, "Side"], Floats]) -> Floats:
        places = [at for at in (np.flatnonzero(x >= 0), np.flatnonzero(x < 0)) if len(at)]
        answers = np.concatenate([answer(at, Side(self, rows[at], x[at], deep)) for at in places])
        return answers[np.argsort(np.concatenate(places))]

    def _tilted(self, rows: Rows, order: float) -> tuple[Floats, Expectation]:
        base, origin = self.plane, self.origin[rows]

        def effect(at: Rows, first: Floats, second: Floats) -> Floats:
            return self.link.difference(first, second) - origin[at]

        def log_kernel(at: Rows, first: Floats, second: Floats) -> Floats:
            return base.log_kernel(rows[at], first, second) + order * effect(at, first, second)

        tilted = Plane(log_kernel, base.centre[rows], base.precision[rows])
        log_mass = tilted.marginal(SECOND).log_mass if order else self.log_mass[rows]
        return log_mass, lambda function: tilted.expect(
            np.arange(len(rows)), lambda at, first, second: function(at, effect(at, first, second))
        )


class Side:
    """Level curves for effects x of one sign. The group that is ahead on them leads."""

    def __init__(self, posterior: Curved, rows: Rows, x: Floats, deep: bool) -> None:
        self.plane, self.link, self.rows, self.deep = posterior.plane, posterior.link, rows, deep
        self.log_mass, self.sign = posterior.log_mass[rows], 1 if x[0] >= 0 else -1
        leader, self.follower = (FIRST, SECOND)[:: self.sign]
        self.curve: Curve = self.link.curve(np.abs(x))
        lead, follow, contrast = (
            self.plane.marginal(a).edges(rows, deep) for a in (leader, self.follower, CONTRAST)
        )
        self.edges = curve_edges(self.curve, lead, follow, crossings(self.curve, self.sign * contrast))

    def tail(self, beyond: Mask) -> Floats:
        """The mass beyond each curve, or short of it."""

        def integrand(at: Rows, v: Floats) -> Floats:
            lead, _, follow, log_slope = trace(self.curve, at, v)
            lines = np.broadcast_to(at, v.shape).ravel()
            section = self.plane.section(self.follower, self.rows[lines], follow.ravel())
            area = section.partial_area(section.rows, lead.ravel(), beyond[lines], self.deep)
            return (area * np.exp(section.top - self.log_mass[lines] + log_slope.ravel())).reshape(
                1, *v.shape
            )

        tail = integrate(
            integrand, self.edges, 5 * TOLERANCE * self.deep, NEGLIGIBLE if self.deep else TOLERANCE
        )[0]
        if len(short := np.flatnonzero(~beyond)):
            last = trace(self.curve, short, self.edges[short, -1])[2]
            tail[short] += self.plane.marginal(self.follower).tail(
                self.rows[short], last, ~beyond[short], self.deep
            )
        return np.asarray(tail)

    def rough_density(self) -> Floats:
        return np.asarray(integrate(lambda at, v: self.density_integrand(at, v)[None], self.edges, 1e-7)[0])

    def density_integrand(self, at: Rows, v: Floats) -> Floats:
        lead, _, follow, _ = trace(self.curve, at, v)
        log_density = self.plane.log_kernel(self.rows[at], *(lead, follow)[:: self.sign]) - self.log_mass[at]
        return np.exp(log_density + log_stretch(self.curve, self.link, at, v))


def _within_precision(density: Density) -> Density:
    if (np.abs(density.top) > MAX_CONFLICT).any():
        raise ConvergenceError(
            "A prior and the data are thousands of standard deviations apart, which is more than double "
            "precision can integrate. Widen the prior, or move its mean."
        )
    return density
