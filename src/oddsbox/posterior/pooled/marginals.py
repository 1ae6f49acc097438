"""The posteriors of the mean log odds ratio μ, of a new study's, and of τ."""

from abc import abstractmethod
from functools import cache, cached_property
from typing import ClassVar, cast

import numpy as np
from scipy.special import log_ndtr, ndtr

from ...errors import ConvergenceError
from ...numerics.arrays import Floats, Mask, Rows, where_true
from ..base import FAR, SMALL_TAIL, Posterior
from ..links import LOGIT
from .axes import PANEL, Axis, Points, lifts
from .evidence import Cut, Evidence, Weighed
from .mesh import MAX_ROUNDS, Joint, Priors, Weight

# With this many values a row, as in an integral or a p-box, one deep table costs less than a grid for each.
MANY = 4


class Marginal(Posterior):
    """One quantity under a batch of joint posteriors. A small tail is weighed on a grid of its own."""

    link = LOGIT
    of: ClassVar[str]

    def __init__(self, evidence: Evidence, priors: Priors) -> None:
        self.evidence, self.priors, self.weighed = evidence, priors, evidence.weigh(priors)

    @abstractmethod
    def along(self, joint: Joint) -> tuple[Axis, Floats]:
        """Its axis, and the masses (row, node) on it."""

    def tails(self, rows: Rows, x: Floats, precise: bool | Mask) -> tuple[Floats, Floats, Floats]:
        if len(rows) < MANY * len(set(rows.tolist())) or not len(rows) or self._is_heavy:
            return super().tails(rows, x, precise)

        def of_group(joint: Joint, own: Rows, at: Rows) -> Floats:
            axis, masses = tables[id(joint)]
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
    def _deep(self) -> tuple[Weighed, dict[int, tuple[Axis, Floats]]]:
        weighed = self.evidence.weigh(self.priors, deep=self.of)
        return weighed, {id(joint): self._table(joint) for joint in weighed.joints}

    def _table(self, joint: Joint) -> tuple[Axis, Floats]:
        return self.along(joint)

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        _, above, density = self._tails(self.weighed, rows, x)
        return above, density

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        # A cut at a panel's edge serves every x in the panel, unless the density falls steeply there.
        cuts = self.weighed.each(
            rows, lambda joint, _, at: self.along(joint)[0].edge_before(x[at], upper[at])
        )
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
        return np.asarray(self._moments(rows, 1)[0])

    def variance(self, rows: Rows) -> Floats:
        return np.asarray(self._moments(rows, 2)[1])

    def widened(self, rows: Rows, power: int) -> Weighed:
        """These rows again, on grids that also hold the tails of a moment."""

        def weight(means: Axis | Points, taus: Axis | Points) -> Floats:
            centre, width = self.evidence.surface.peak
            square = (self.of != "tau") * (means.nodes[:, None] - centre) ** 2
            return np.log(width * width + square + (self.of != "mean") * taus.nodes**2) * (power / 2)

        return self.refined(rows, weight)

    def refined(self, rows: Rows, weight: Weight) -> Weighed:
        """These rows again, on grids that also resolve them times a weight."""
        self.evidence.weigh(self.priors.take(rows), weight)
        return self.evidence.weigh(self.priors.take(rows))

    def has_power(self, power: int) -> bool:
        return self.of == "mean" or self.priors.spreads.has_power(power, self.evidence.decay)

    def _moments(self, rows: Rows, power: int) -> Floats:
        """The mean and, for a power of 2, the variance."""

        def of_group(joint: Joint, own: Rows, at: Rows) -> Floats:
            axis, masses = self.along(joint)
            mean = masses[own] @ axis.nodes
            variance = (masses[own] * (axis.nodes - mean[:, None]) ** 2).sum(axis=1)
            return np.array(
                [mean, variance + (self.of == "new") * joint.along_taus[own] @ joint.taus.nodes**2]
            )

        if not self.has_power(power):
            return np.full((2, len(rows)), np.inf)
        return self.widened(rows, power).each(np.arange(len(rows)), of_group, 2)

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


class MeanEffect(Marginal):
    of = "mean"

    def along(self, joint: Joint) -> tuple[Axis, Floats]:
        return cast(Axis, joint.means), joint.along_means

    def tilted(self, rows: Rows, order: float) -> tuple[Mask, Priors]:
        """Where E[exp(order·X)] is finite, and those rows' priors times what it averages."""
        priors, finite = self.priors.take(rows)._replace(order=order), np.ones(len(rows), dtype=bool)
        if self.of == "new":
            finite = priors.spreads.has_ratio_moment(order, self.evidence.decay)
            priors = priors._replace(spread_order=order)
        return finite, priors.take(where_true(finite))

    def log_moment(self, rows: Rows, order: float) -> Floats:
        (finite, priors), moment = self.tilted(rows, order), np.full(len(rows), np.inf)
        moment[finite] = self.evidence.weigh(priors).log_mass - self.weighed.log_mass[rows[finite]]
        return moment

    def log_ratio_variance(self, rows: Rows) -> Floats:
        first, second = self.log_moment(rows, 1), self.log_moment(rows, 2)
        excess = np.where(second < np.inf, second - 2 * first, np.inf)
        variance = second + np.log(-np.expm1(-np.maximum(excess, 1e-300)))
        narrow = where_true(excess < 0.1)

        def of_group(joint: Joint, own: Rows, at: Rows) -> Floats:
            # The difference of the moments would cancel. Given τ, Y = exp(X) is a product of two factors.
            origin = joint.along_means[own] @ joint.means.nodes
            gap = np.expm1(np.minimum(joint.means.nodes - origin[:, None], 50))
            lift = np.expm1(np.minimum((self.of == "new") * joint.taus.nodes**2, 25) * [[0.5], [2]])
            one, gaps, squares = (
                (joint.left[own] * gap**n) @ joint.kernel * joint.right[own] for n in range(3)
            )
            mean = gaps.sum(axis=1) + (one + gaps) @ lift[0]
            square = squares.sum(axis=1) + (one + 2 * gaps + squares) @ lift[1] - 2 * (one + gaps) @ lift[0]
            return np.asarray(2 * origin + np.log(square - mean * mean))

        variance[narrow] = self.widened(rows[narrow], 2).each(np.arange(len(narrow)), of_group)
        return variance


class NewStudy(MeanEffect):
    """μ + τ·Z, for a standard normal Z."""

    of = "new"

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        above, density = self.weighed.each(rows, lambda joint, own, at: _blurred(joint, own, x[at]), 2)
        return above, density

    def _table(self, joint: Joint) -> tuple[Axis, Floats]:
        """Its own axis, on which the density is tabulated at nodes that all the rows share."""
        rows, means = np.arange(len(joint.rows)), self.along(joint)[0]
        least = joint.taus.nodes[(joint.along_taus.cumsum(axis=1) < 0.1).sum(axis=1)].min()
        axis = Axis(means.centre, max(means.unit, 3 * least), PANEL * np.arange(-3, 4), means.limits)
        axis = axis.covering(*np.percentile(joint.along_means @ means.nodes, [0, 100]))
        density = cache(lambda y: _blurred(joint, rows, np.full(len(rows), y))[1])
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
        answers = np.empty((2, len(rows)))
        for cut, at in self._by_cut(x, upper):
            answers[:, at] = self._weighted_tail(rows[at], cut)
        return answers[0], answers[1]

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        centre, spread = super().guess(rows, np.zeros(len(rows)))
        spread = np.hypot(spread, self._typical_tau[rows])
        return centre + score * spread, spread

    def shortfall(self, rows: Rows, order: float) -> Floats:
        return self.priors.spreads[rows].shortfall(order)

    @cached_property
    def _typical_tau(self) -> Floats:
        def of_group(joint: Joint, own: Rows, at: Rows) -> Floats:
            return np.asarray(joint.taus.nodes[(joint.along_taus[own].cumsum(axis=1) < 0.7).sum(axis=1)])

        return self.weighed.each(np.arange(len(self.priors.mean)), of_group)

    def _weighted_tail(self, rows: Rows, cut: Cut) -> Floats:
        def score(means: Axis | Points, taus: Axis | Points) -> Floats:
            return np.clip(
                (means.nodes[:, None] - cut.x) / (taus.nodes + 1e-100) * (2 * cut.upper - 1), -1e6, 1e6
            )

        def hazard(joint: Joint, own: Rows, at: Rows) -> Floats:
            z = score(joint.means, joint.taus)
            rates = np.exp(-z * z / 2 - log_ndtr(z)) / (np.sqrt(2 * np.pi) * joint.taus.nodes)
            return joint.average(own, np.where((joint.taus.nodes > 0) & (z > -1e4), rates, 0))

        whole = self.weighed.log_mass[rows]
        part = self.evidence.weigh(self.priors.take(rows), lambda *axes: log_ndtr(score(*axes)), cut, whole)
        tail = np.exp(part.log_mass - whole)
        return np.array([tail, tail * part.each(np.arange(len(rows)), hazard)])


def _blurred(joint: Joint, rows: Rows, x: Floats) -> Floats:
    """P(μ + τ·Z > x) and the density."""
    axis, taus = cast(Axis, joint.means), joint.taus
    if isinstance(taus, Points):
        return np.asarray((axis.blurred(x, taus.nodes[taus.own[rows]]) * joint.left[rows].T).sum(axis=1))
    answers = np.empty((2, len(rows)))
    for value in np.unique(x):
        answers[:, x == value] = joint.average(
            rows[x == value], axis.blurred(np.full(len(taus.nodes), value), taus.nodes)
        )
    return answers


class Tau(Marginal):
    of = "tau"

    def along(self, joint: Joint) -> tuple[Axis, Floats]:
        return cast(Axis, joint.taus), joint.along_taus

    def tails(self, rows: Rows, x: Floats, precise: bool | Mask) -> tuple[Floats, Floats, Floats]:
        below, above, density = super().tails(rows, x, precise & (x > 0))
        return below * (x > 0), np.where(x > 0, above, 1), density * (x > 0)

    def log_moment(self, rows: Rows, order: float) -> Floats:
        raise NotImplementedError

    def log_ratio_variance(self, rows: Rows) -> Floats:
        raise NotImplementedError
