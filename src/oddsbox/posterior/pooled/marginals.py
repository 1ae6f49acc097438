"""The posteriors of the mean log odds ratio μ, of a new study's, and of τ."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial
from typing import cast

import numpy as np
from scipy.special import log_ndtr, ndtr

from ...errors import ConvergenceError
from ...numerics.arrays import Floats, Mask, Rows, distinct_rows, where_true
from ..base import FAR, SMALL_TAIL, Posterior
from ..links import LOGIT
from .axes import PANEL, Axis, Points, lifts
from .evidence import Cut, Evidence, Weighed
from .mesh import MAX_ROUNDS, Joint, Priors, Weight

# With this many values a row, as in an integral or a p-box, one deep table costs less than a grid for each.
MANY = 4
# A grid with more nodes than this keeps no panels, which would take too much memory.
MAX_KEPT = 200_000
# A quantity's mean and variance (mean, tau), given μ and τ.
Given = Callable[[Axis | Points, Axis | Points], Floats | tuple[Floats, Floats]]


class Marginal(Posterior):
    """μ, or in a subclass another quantity, under a batch of joint posteriors."""

    link = LOGIT
    of = "mean"

    def __init__(self, evidence: Evidence, priors: Priors) -> None:
        self.evidence, self.priors, self.weighed = evidence, priors, evidence.weigh(priors)
        self._origin = evidence.surface.peak[0] * (self.of != "tau")

    def along(self, joint: Joint) -> tuple[Axis, Floats]:
        """Its axis, and the masses (row, node) on it."""
        return cast(Axis, joint.means), joint.along_means

    def tails(self, rows: Rows, x: Floats, precise: bool | Mask) -> tuple[Floats, Floats, Floats]:
        values = len(np.unique(x[precise]))
        if values <= 2 * MANY or len(rows) < MANY * len(np.unique(rows)) or self._is_heavy:
            return super().tails(rows, x, precise)

        def of_group(joint: Joint, own: Rows, at: Rows) -> Floats:
            axis, masses = tables[joint]
            return np.array(axis.far_tails(masses[own], np.clip(x[at], -FAR, FAR)))

        weighed, tables = self._deep
        below, above, density = np.maximum(weighed.each(rows, of_group, 3), 0)
        return np.where(below < above, below, 1 - above), np.where(below < above, 1 - below, above), density

    @cached_property
    def _is_heavy(self) -> bool:
        """Whether its tail falls so slowly that a deep table would have no end."""
        joints = [each for each in self.weighed.joints if self.of != "mean" and isinstance(each.taus, Axis)]
        return any((each.along_taus @ (each.taus.nodes > 300)).max() > 1e-10 for each in joints)

    @cached_property
    def _deep(self) -> tuple[Weighed, dict[Joint, tuple[Axis, Floats]]]:
        weighed = self.evidence.weigh(self.priors, deep=self.of)
        return weighed, {joint: self._table(joint) for joint in weighed.joints}

    def _table(self, joint: Joint) -> tuple[Axis, Floats]:
        return self.along(joint)

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        _, above, density = self._tails(self.weighed, rows, x)
        return above, density

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        # The part past an edge gets its own grid, which serves that panel unless the density falls steeply.
        cuts = self.weighed.each(rows, lambda each, _, at: self.along(each)[0].edge_before(x[at], upper[at]))
        tail, density, share = self._past(rows, x, upper, cuts)
        if len(at := where_true((share < SMALL_TAIL) & (cuts != x))):
            tail[at], density[at], _ = self._past(rows[at], x[at], upper[at], x[at])
        return tail, density

    def density(self, rows: Rows, x: Floats) -> Floats:
        return np.asarray(np.maximum(Posterior.tails(self, rows, x, precise=True)[2], 0))

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        def of_group(joint: Joint, own: Rows, at: Rows) -> Floats:
            axis, masses = self.along(joint)
            shares = ndtr(np.array([np.clip(score[at], -6, 6), -np.ones(len(at)), np.ones(len(at))]))
            below = masses[own].cumsum(axis=1) - masses[own] / 2
            after = np.clip((below < shares[:, :, None]).sum(axis=2), 1, below.shape[1] - 1)
            low, high = (below[np.arange(len(own)), node] for node in (after - 1, after))
            part = np.clip((shares - low) / (high - low + 1e-300), 0, 1)
            return np.asarray(axis.nodes[after - 1] * (1 - part) + axis.nodes[after] * part)

        quantile, low, high = self.weighed.each(rows, of_group, 3)
        return quantile, (high - low) / 2

    def mean(self, rows: Rows) -> Floats:
        return np.asarray(self._plain_moments(rows, 1)[0] + self._origin)

    def variance(self, rows: Rows) -> Floats:
        return np.asarray(self._plain_moments(rows, 2)[1])

    def log_moment(self, rows: Rows, order: float, weight: Weight | None = None) -> Floats:
        """log E[exp(order·X)], or the same with a further weight."""
        priors, moment = self.priors.take(rows)._replace(order=order), np.full(len(rows), np.inf)
        finite = np.arange(len(rows))
        if self.of == "new" and order:
            short, priors = priors.spreads.shortfall(order), priors._replace(spread_order=order)
            finite = where_true((short < 0) | ((short == 0) & (self.evidence.decay > 1)))
        moment[finite] = self.evidence.weigh(priors.take(finite), weight).log_mass
        return np.asarray(moment - self.weighed.log_mass[rows])

    def log_ratio_variance(self, rows: Rows) -> Floats:
        first, second = self.log_moment(rows, 1), self.log_moment(rows, 2)
        excess = np.where(second < np.inf, second - 2 * first, np.inf)
        variance = second + np.log(-np.expm1(-np.maximum(excess, 1e-300)))

        def given(origin: float, means: Axis | Points, taus: Axis | Points) -> tuple[Floats, Floats]:
            square = np.minimum((self.of == "new") * taus.nodes**2, 25)
            mean = np.exp(np.minimum(means.nodes[:, None] - origin, 100) + square / 2)
            return mean, mean * mean * np.expm1(square)

        # Where the difference of the moments would cancel, the ratio is taken in units of about its mean.
        for origin in np.unique(first[excess < 0.1].round()).tolist():
            at = (excess < 0.1) & (first.round() == origin)
            direct = 2 * origin + np.log(self.moments(rows[at], partial(given, origin), 2, 1)[1])
            is_cut_off = excess[at] > np.log1p(np.exp(direct - 2 * first[at])) + 1e-8
            variance[at] = np.where(is_cut_off, variance[at], direct)
        return variance

    def has_power(self, power: int) -> bool:
        return self.of == "mean" or self.priors.spreads.has_power(power, self.evidence.decay)

    def moments(self, rows: Rows, given: Given, power: int, floor: float) -> Floats:
        """A quantity's mean and, for a power of 2, its variance, from those `given` μ and τ.

        The grids also resolve the posteriors times that power of its size, whose square is at least `floor`.
        """

        def weight(means: Axis | Points, taus: Axis | Points) -> Floats:
            mean, variance = given(means, taus)
            return np.asarray(np.log(mean * mean + variance + floor) * (power / 2))

        def of_group(joint: Joint, own: Rows, at: Rows) -> Floats:
            means, variances = given(joint.means, joint.taus)
            mean, variance, left = joint.average(own, means), np.zeros(len(own)), np.arange(len(own))
            # Rows share a centre, but not one that is so far off that their variance would cancel.
            while power > 1 and len(left):
                shifts = (mean[left] - mean[left[0]]) ** 2
                variance[left] = joint.average(own[left], (means - mean[left[0]]) ** 2 + variances) - shifts
                left = left[1:][(shifts > 100 * variance[left])[1:]]
            return np.array([mean, variance])

        self.evidence.weigh(priors := self.priors.take(rows), weight)
        return self.evidence.weigh(priors).each(np.arange(len(rows)), of_group, 2)

    def _plain_moments(self, rows: Rows, power: int) -> Floats:
        def given(means: Axis | Points, taus: Axis | Points) -> tuple[Floats, Floats]:
            mean = taus.nodes if self.of == "tau" else means.nodes[:, None] - self._origin
            return mean, (self.of == "new") * taus.nodes**2

        if not self.has_power(power):
            return np.full((2, len(rows)), np.inf)
        return self.moments(rows, given, power, self.evidence.surface.peak[1] ** 2)

    def _tails(self, weighed: Weighed, rows: Rows, x: Floats) -> Floats:
        def of_group(joint: Joint, own: Rows, at: Rows) -> Floats:
            axis, masses = self.along(joint)
            return np.array(axis.tails(masses[own], x[at]))

        return weighed.each(rows, of_group, 3)

    def _past(self, rows: Rows, x: Floats, upper: Mask, cuts: Floats) -> Floats:
        """The tails and densities at x from the parts past the cuts, and each tail's share of its part."""
        answers = np.empty((3, len(rows)))
        for cut, at in self._by_cut(cuts, upper):
            whole = self.weighed.log_mass[rows[at]]
            part = self.evidence.weigh(self.priors.take(rows[at]), cut=cut, whole=whole)
            tails, size = self._tails(part, np.arange(len(at)), x[at]), np.exp(part.log_mass - whole)
            share = np.maximum(tails[int(cut.upper)], 0)
            answers[:, at] = share * size, tails[2] * size, np.where(size > 0, share, 1)
        return answers

    def _by_cut(self, x: Floats, upper: Mask) -> list[tuple[Cut, Rows]]:
        cuts = [Cut(self.of, *each) for each in sorted(set(zip(x.tolist(), upper.tolist(), strict=True)))]
        return [(cut, where_true((x == cut.x) & (upper == cut.upper))) for cut in cuts]


class NewStudy(Marginal):
    """μ + τ·Z, for a standard normal Z."""

    of = "new"

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        above, density = self.weighed.each(rows, lambda joint, own, at: _survival(joint, own, x[at]), 2)
        return above, density

    def _table(self, joint: Joint) -> tuple[Axis, Floats]:
        """Its own axis, on which the density is tabulated at nodes that all the rows share."""
        rows, means, least = np.arange(len(joint.rows)), self.along(joint)[0], joint.tau_at(0.1).min()
        axis = Axis(means.centre, max(means.unit, 3 * least), PANEL * np.arange(-3, 4), means.limits)
        axis = axis.covering(*np.percentile(joint.along_means @ means.nodes, [0, 100]))
        density = cache(lambda y: _blurred(joint, rows, np.full(len(rows), y), with_tail=False)[1])
        for _ in range(MAX_ROUNDS):
            masses = np.array([density(y) for y in axis.nodes.tolist()]).T.clip(0) * np.exp(axis.log_weights)
            better = axis.refined(masses * lifts(masses) ** 0.7, np.full(len(rows), 3), 2)
            if better is axis and (np.abs(masses.sum(axis=1) - 1) < 1e-8).all():
                return axis, masses
            axis = axis.with_edges(axis.edges[:-1] + axis.half) if better is axis else better
            if len(axis.edges) > MAX_ROUNDS:
                break
        raise ConvergenceError("A new study's posterior could not be tabulated to the required accuracy.")

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        def score(means: Axis | Points, taus: Axis | Points) -> Floats:
            gaps = (means.nodes[:, None] - cut.x) * (2 * cut.upper - 1)
            return np.clip(gaps / (taus.nodes + 1e-100), -1e6, 1e6)

        def hazard(joint: Joint, own: Rows, at: Rows) -> Floats:
            z = score(joint.means, joint.taus)
            rates = np.exp(-z * z / 2 - log_ndtr(z)) / (np.sqrt(2 * np.pi) * joint.taus.nodes)
            return joint.average(own, np.where((joint.taus.nodes > 0) & (z > -1e4), rates, 0))

        tail, rate = np.empty((2, len(rows)))
        for cut, at in self._by_cut(x, upper):
            priors, whole = self.priors.take(rows[at]), self.weighed.log_mass[rows[at]]
            part = self.evidence.weigh(priors, lambda *axes: log_ndtr(score(*axes)), cut, whole)
            tail[at], rate[at] = np.exp(part.log_mass - whole), part.each(np.arange(len(at)), hazard)
        return tail, tail * rate

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        centre, spread = super().guess(rows, np.zeros(len(rows)))
        spread = np.hypot(spread, self.weighed.each(rows, lambda joint, own, _: joint.tau_at(0.7)[own]))
        return centre + score * spread, spread

    def shortfall(self, rows: Rows, order: float) -> Floats:
        return self.priors.spreads[rows].shortfall(order)


def _survival(joint: Joint, rows: Rows, x: Floats, width: float = PANEL) -> Floats:
    """P(μ + τ·Z > x) and the density. Where the values crowd, as in a search, one panel serves them all."""
    if isinstance(joint.taus, Points) or joint.kernel.size > MAX_KEPT or width < PANEL / 8:
        return _blurred(joint, rows, x)
    answers, cells = np.empty((2, len(rows))), np.floor(cast(Axis, joint.means).place(x) / width)
    for cell in np.unique(cells).tolist():
        at, ends = cells == cell, (width * cell, width * (cell + 1))
        if ends not in joint.panels and len(np.unique(x[at])) < MANY:
            answers[:, at] = _blurred(joint, rows[at], x[at])
            continue
        if ends not in joint.panels:
            panel, weights = _panel(joint.means, joint.taus, ends)
            first, last, *sums = joint.average(np.arange(len(joint.rows)), weights)
            masses = np.transpose(sums).clip(0)
            # A spike between the nodes would show in the sum.
            is_whole = np.abs(first - last - masses.sum(axis=1)).max() < 1e-11
            is_good = is_whole and panel.refined(masses, np.ones(len(masses)), 1) is panel
            joint.panels[ends] = is_good and (panel, masses, last)
        if joint.panels[ends]:
            panel, masses, last = joint.panels[ends]
            _, above, density = panel.tails(masses[rows[at]], x[at])
            answers[:, at] = above + last[rows[at]], density
        else:
            answers[:, at] = _survival(joint, rows[at], x[at], width / 2)
    return answers


@lru_cache(8)
def _panel(means: Axis, taus: Axis, ends: tuple[float, float]) -> tuple[Axis, Floats]:
    """A panel, and the weights (…, mean, tau) for the survival at its ends and the masses at its nodes."""
    panel = Axis(means.centre, means.unit, np.array(ends), ends)
    rims = [means.blurred(y, taus.nodes)[0] for y in panel.nodes[[0, -1]]]
    weights = np.array(rims + [means.blurred(y, taus.nodes, with_tail=False)[1] for y in panel.nodes])
    weights[2:] *= np.exp(panel.log_weights)[:, None, None]
    return panel, weights


def _blurred(joint: Joint, rows: Rows, x: Floats, with_tail: bool = True) -> Floats:
    """The same, at each value by itself."""
    axis, taus = cast(Axis, joint.means), joint.taus
    if isinstance(taus, Points):
        first, same = distinct_rows(pairs := np.c_[x, taus.nodes[taus.own[rows]]])
        return np.asarray((axis.blurred(*pairs[first].T)[..., same] * joint.along_means[rows].T).sum(axis=1))
    answers = np.empty((2, len(rows)))
    for value in np.unique(x):
        answers[:, x == value] = joint.average(rows[x == value], axis.blurred(value, taus.nodes, with_tail))
    return answers


class Tau(Marginal):
    of = "tau"

    def along(self, joint: Joint) -> tuple[Axis, Floats]:
        return cast(Axis, joint.taus), joint.along_taus

    def tails(self, rows: Rows, x: Floats, precise: bool | Mask) -> tuple[Floats, Floats, Floats]:
        below, above, density = super().tails(rows, x, precise & (x > 0))
        return below * (x > 0), np.where(x > 0, above, 1), density * (x > 0)

    def log_moment(self, rows: Rows, order: float, weight: Weight | None = None) -> Floats:
        raise NotImplementedError("τ is not the log of a ratio.")
