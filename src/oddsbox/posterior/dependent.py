"""The effect's posterior when the two risks are dependent, as they are under normal priors."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from ..errors import ConvergenceError
from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.density import Density
from ..numerics.moments import (
    Transform,
    at_score,
    central_variance,
    cumulants,
    log_variance_of_exp,
    standardised,
)
from .base import Posterior
from .fourier import Series
from .integrands import OfRisks
from .links import LOGIT, Link
from .passage import Joint, Passage
from .risks import expect_joint

# A log density beyond this size has rounding errors that reach the eighth digit.
MAX_CONFLICT = 2e7
_ROUGH_LATTICE = np.arange(-5.0, 6)[:, None]


class Dependent(Posterior):
    """Moments by quadrature over the `marginal` density of the effect that the prior is on."""

    def __init__(self, marginal: Density, link: Link = LOGIT) -> None:
        if (np.abs(marginal.top) > MAX_CONFLICT).any():
            raise ConvergenceError(
                "A prior and the data are thousands of standard deviations apart, which is more than double "
                "precision can integrate. Widen the prior, or move its mean."
            )
        self.marginal, self.link = marginal, link

    @property
    @abstractmethod
    def origin(self) -> Floats:
        """A typical effect, from which the others are measured."""

    @abstractmethod
    def _expect(self, rows: Rows, functions: Transform) -> Floats:
        """The means of a stack of functions of X − origin."""

    @abstractmethod
    def _log_tilted(self, rows: Rows, delta: Floats, order: float) -> Floats:
        """The log of the marginal's kernel times the mean of exp(order·(X − origin)) at each point."""

    def mean(self, rows: Rows) -> Floats:
        return np.asarray(self.origin[rows] + self._expect(rows, lambda x: x[None])[0])

    def variance(self, rows: Rows) -> Floats:
        return central_variance(lambda powers: self._expect(rows, powers))

    def log_moment(self, rows: Rows, order: float) -> Floats:
        return order * self.origin[rows] + self._log_tilted_mass(rows, order) - self.marginal.log_mass[rows]

    def _log_tilted_mass(self, rows: Rows, order: float) -> Floats:
        return self._tilted(rows, order, self.marginal.mode[rows]).log_mass

    def _tilted(self, rows: Rows, order: float, start: Floats) -> Density:
        width, anchors = self.marginal.width[rows], self.marginal.anchors[rows]
        return self.marginal.near(lambda at, x: self._log_tilted(rows[at], x, order), start, width, anchors)

    def log_ratio_variance(self, rows: Rows) -> Floats:
        first, second = (self.log_moment(rows, order) for order in (1, 2))
        return log_variance_of_exp(first, second, self.origin[rows], lambda at, g: self._expect(rows[at], g))


class Contrast(Dependent):
    """The effect that a prior is on, from its own density."""

    @property
    def origin(self) -> Floats:
        return self.marginal.mode

    def density(self, rows: Rows, x: Floats) -> Floats:
        return self.marginal.pdf(rows, x)

    @cached_property
    def series(self) -> Series:
        return Series(self.marginal, self.marginal.rows[None])

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        return self.series.survival(rows, x, self._survival)

    def _survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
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

    def log_moment(self, rows: Rows, order: float) -> Floats:
        def powers(at: Rows, x: Floats) -> Floats:
            return np.array([np.ones_like(x), np.exp(np.minimum(order * (x - self.origin[at]), 600))])

        # A slight tilt leaves the mass on the density's own lattice.
        (area, tilted), settled = self.marginal.on_lattice(rows, powers)
        moment = order * self.origin[rows] + np.log(tilted / area)
        if not settled.all():
            moment[~settled] = super().log_moment(rows[~settled], order)
        return np.asarray(moment)

    def _expect(self, rows: Rows, functions: Transform) -> Floats:
        return self.marginal.expect(rows, lambda at, x: functions(x - self.origin[at]))

    def _log_tilted(self, rows: Rows, delta: Floats, order: float) -> Floats:
        return self.marginal.log_kernel(rows, delta) + order * (delta - self.origin[rows])


class Curved(Dependent):
    """Any other effect, whose level curves cut across the slices.

    The moments of its ratio are finite between the `orders` (end, row).
    """

    is_density_cheap = True

    def __init__(self, joint: Joint, link: Link, orders: Floats) -> None:
        super().__init__(joint.marginal, link)
        self.joint, self.slices, self.cases, self.orders = joint, joint.slices, joint.cases, orders

    @property
    def origin(self) -> Floats:
        return np.asarray(self._rough_shape[0])

    def density(self, rows: Rows, x: Floats) -> Floats:
        density, null = np.empty(len(rows)), x == 0
        density[null] = self._density_at_null(rows[null])
        density[~null] = Passage(self.joint, self.link, rows[~null], x[~null], deep=True).density()
        return density

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        beyond, density = self._tail(rows, x, x >= 0, deep=False)
        return np.where(x >= 0, beyond, 1 - beyond), density

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        return self._tail(rows, x, upper, deep=True)

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        return at_score(self._rough_shape[:, rows], score)

    def log_moment(self, rows: Rows, order: float) -> Floats:
        moment, (least, greatest) = np.full(len(rows), np.inf), self.orders[:, rows]
        finite = (least < order) & (order < greatest)
        moment[finite] = super().log_moment(rows[finite], order)
        return moment

    def expect_risks(self, rows: Rows, integrand: OfRisks) -> Floats:
        return expect_joint(self.joint, rows, integrand)

    def _tail(self, rows: Rows, x: Floats, upper: Mask, deep: bool) -> tuple[Floats, Floats]:
        tail, density = np.empty((2, len(rows)))
        if len(at := where_true(x == 0)):  # all effects have one sign
            tail[at] = self.marginal.tail(rows[at], x[at], upper[at], deep)
            density[at] = self._density_at_null(rows[at])
        if len(at := where_true(x != 0)):
            passage = Passage(self.joint, self.link, rows[at], x[at], deep)
            tail[at], density[at] = passage.tail(upper[at] == (x[at] > 0))
        return tail, density

    def _density_at_null(self, rows: Rows) -> Floats:
        """An integral along the line of equal risks, which a finite end of the link can make infinite."""
        density, rates = np.full(len(rows), np.inf), self.joint.rates[:, rows]
        finite = (rates > np.isfinite(self.link.ends)[:, None]).all(axis=0)
        rows, cases, zeros = rows[finite], self.cases[rows[finite]], np.zeros(finite.sum())
        line = self.slices.section(cases, zeros)

        def log_kernel(at: Rows, t: Floats) -> Floats:
            return line.log_kernel(at, t) + self.slices.link.log_slope(t) - self.link.log_slope(t)

        log_mass = Density.near(log_kernel, line.mode, line.width, line.anchors).log_mass
        density[finite] = np.exp(log_mass + self.joint.log_prior(rows, zeros) - self.marginal.log_mass[rows])
        return density

    @cached_property
    def _rough_shape(self) -> Floats:
        rows = self.marginal.rows
        delta = self.marginal.mode + self.marginal.width * _ROUGH_LATTICE
        cases, lines = np.tile(self.cases, len(delta)), delta.ravel()
        section = self.slices.section(cases, lines)
        t = section.mode + section.width * _ROUGH_LATTICE
        heights = np.exp(section.log_height(section.rows, t))
        heights *= np.exp(self.marginal.log_height(rows, delta)).ravel() / heights.sum(axis=0)
        effects = self.link.difference(*self.slices.logits(cases, lines, t))
        return standardised(*cumulants(effects.reshape(-1, len(rows)), heights.reshape(-1, len(rows))))

    def _expect(self, rows: Rows, functions: Transform) -> Floats:
        # On a line where X is at its origin, only rounding is left. The spread says how little that matters.
        units = np.abs(functions(self._rough_shape[1][None]))

        def given(at: Rows, delta: Floats) -> Floats:
            owners, lines = np.broadcast_to(at, delta.shape).ravel(), delta.ravel()
            cases, origin, unit = self.cases[owners], self.origin[owners], units[:, :, owners]

            def along(line: Rows, t: Floats) -> Floats:
                logits = self.slices.logits(cases[line], lines[line], t)
                return functions(self.link.difference(*logits) - origin[line]) / unit[:, :, line]

            section = self.slices.section(cases, lines)
            means = section.expect(section.rows, along, slack=0.01)
            return means.reshape(len(means), *delta.shape)

        return self.marginal.expect(rows, given) * units[:, 0, rows]

    def _log_tilted_mass(self, rows: Rows, order: float) -> Floats:
        # The risks can undo a steep tilt on one side of no effect only, so each side may have a peak.
        mass, side = super()._log_tilted_mass(rows, order), np.sign(order)
        mode, width = self.marginal.mode[rows], self.marginal.width[rows]
        if len(at := where_true((mode * side < 0) & (abs(order) * width > 3))):
            far = side * np.clip(side * (mode + order * width**2), width, 1e3)
            peaks = self._tilted(np.tile(rows[at], 2), order, np.append(mode[at], far[at]))
            halves = peaks.top + np.log(peaks.partial_area(peaks.rows, 0 * peaks.mode, peaks.mode > 0, True))
            is_split = np.not_equal(*(peaks.mode > 0).reshape(2, -1))
            mass[at[is_split]] = np.logaddexp(*halves.reshape(2, -1))[is_split]
        return mass

    def _log_tilted(self, rows: Rows, delta: Floats, order: float) -> Floats:
        tilted = self.slices.tilted(self.link, order).log_total(self.cases[rows], delta)
        return self.joint.log_prior(rows, delta) + tilted - order * self.origin[rows]
