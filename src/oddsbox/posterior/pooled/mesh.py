"""A grid of μ and τ that many priors share. Each is a reweighting of it, so a batch is a matrix product."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...errors import ConvergenceError
from ...numerics.arrays import Floats, Rows, distinct_rows, where_true
from .axes import PANEL, Axis, Points, lifts
from .spreads import Fixed, Spreads
from .surface import Surface

# The error allowed in log M, averaged over a posterior.
TOLERANCE = 1e-9
MAX_ROUNDS, MAX_NODES = 120, 6e6
# The log (mean, tau) of a positive function of μ and τ, by which every prior is multiplied.
Weight = Callable[[Axis | Points, Axis | Points], Floats]


class Priors(NamedTuple):
    """Normal priors for μ, each with its prior for τ. An sd of 0 puts all the mass at the mean.

    They may be multiplied by exp(order·μ), and by the mean of exp(spread_order·τ·Z) for a standard normal Z.
    """

    mean: Floats
    sd: Floats
    spreads: Spreads
    order: float = 0.0
    spread_order: float = 0.0

    def take(self, rows: Rows | slice) -> "Priors":
        return self._replace(mean=self.mean[rows], sd=self.sd[rows], spreads=self.spreads[rows])

    @property
    def peak(self) -> Floats:
        return self.mean + self.order * self.sd**2

    def log_density(self, means: Axis | Points) -> Floats:
        """The logs (row, node) of their masses along μ."""
        if isinstance(means, Points):
            return np.where(means.nodes == self.mean[:, None], 0, -np.inf)
        scores = (means.nodes - self.mean[:, None]) / self.sd[:, None]
        weights = means.log_weights + self.order * means.nodes
        return np.asarray(weights - scores * scores / 2 - np.log(np.sqrt(2 * np.pi) * self.sd[:, None]))


@dataclass(eq=False)
class Joint:
    """Posteriors on a grid: the mass of row r at nodes (i, j) is left[twin[r], i]·kernel[i, j]·right[r, j].

    Rows with the same prior for μ share their `left`, and with it most of the work.
    """

    rows: Rows
    log_mass: Floats
    means: Axis | Points
    taus: Axis | Points
    left: Floats
    twin: Rows
    kernel: Floats
    right: Floats
    along_means: Floats
    along_taus: Floats
    panels: dict[tuple[float, float], Any] = field(default_factory=dict)  # of a new study's posterior

    def lifted(self, with_taus: bool) -> list["Joint"]:
        """The same with μ's tails made heavy, or τ's too, for a grid that must resolve them."""
        left, own = self.left[self.twin], np.arange(len(self.rows))
        pairs: list[tuple[Floats, Floats]] = [(left * lifts(self.along_means), self.right)]
        if with_taus and isinstance(self.taus, Axis):
            pairs.append((left, self.right * lifts(self.along_taus)))
        grid, kernel = (self.rows, self.log_mass, self.means, self.taus), self.kernel
        return [Joint(*grid, a, own, kernel, b, b @ kernel.T * a, a @ kernel * b) for a, b in pairs]

    def tau_at(self, share: float) -> Floats:
        """Roughly that quantile of τ in each row."""
        return np.asarray(self.taus.nodes[(self.along_taus.cumsum(axis=1) < share).sum(axis=1)])

    def average(self, rows: Rows, values: Floats) -> Floats:
        """The means (…, row) of values (…, mean, tau)."""
        used, twin = np.unique(self.twin[rows], return_inverse=True)
        sums = (self.left[used] @ (self.kernel * values)).take(twin, axis=-2)
        return np.asarray(np.einsum("...rj,rj->...r", sums, self.right[rows]))


class Mesh:
    """It is refined until it holds and resolves each batch, and stays so for the next."""

    def __init__(self, surface: Surface, means: Axis, taus: Axis) -> None:
        self.surface, self.means, self.taus = surface, means, taus
        self._tabulated: tuple[object, _Table] | None = None

    @classmethod
    def about(cls, surface: Surface, least_tau: float, firm: complex) -> "Mesh":
        """A first grid, with more edges about the mean + sd·i of priors that are too `firm` for it to see."""
        centre, width = surface.peak
        means = Axis(centre, 2 * width, PANEL * np.arange(-4, 5), (-np.inf, np.inf))
        if firm:
            marks = firm.real + firm.imag * np.array([-48, -16, -8, -4, 0, 4, 8, 16, 48])
            means = means.covering(marks[0], marks[-1]).with_edges(means.place(marks))
        return cls(surface, means, Axis(0, least_tau, np.array([0, PANEL]), (0, np.inf)))

    def weigh(self, priors: Priors, least: Floats, weight: Weight | None, deep: str) -> list[Joint]:
        """The posteriors. A log mass below the `least` that matters is not refined."""
        self._cover(priors)
        at_means = None if priors.sd.all() else Points(priors.mean)
        at_taus = Points(priors.spreads.values[:, 0]) if isinstance(priors.spreads, Fixed) else None
        rounding = np.abs(priors.mean - self.means.centre) / np.where(priors.sd > 0, priors.sd, np.inf)
        stride = 1
        for _ in range(MAX_ROUNDS):
            means, taus = at_means or self.means, at_taus or self.taus
            if len(means.nodes) * len(taus.nodes) > MAX_NODES:
                break
            table = self._table(means, taus)
            weighted = replace(table, values=table.values + weight(means, taus)) if weight else table
            joints = list(weighted.joints(priors))
            checked = [each for joint in joints for each in joint.lifted(deep != "mean")] if deep else joints
            # The tolerances give way to rounding, and for a mass that is too small to matter.
            slacks = [
                np.exp(np.fmin(np.fmax(least[joint.rows] - joint.log_mass, 0), 100))
                + 1e-5 * np.fmin(np.abs(joint.log_mass), 1e100)
                + 1e-6 * rounding[joint.rows]
                for joint in checked
            ]
            shares = sum(table.blame(joint, slack) for joint, slack in zip(checked, slacks, strict=True))
            if np.any(shares):
                self.surface.improve(where_true(shares >= np.minimum(0.3 * TOLERANCE, np.max(shares))))
                continue

            for joint, slack in zip(checked, slacks, strict=True):
                if joint.means is self.means:
                    self.means = self.means.refined(joint.along_means, slack, stride)
                if joint.taus is self.taus:
                    self.taus = self.taus.refined(joint.along_taus, slack, stride)
            if means is (at_means or self.means) and taus is (at_taus or self.taus):
                return joints
            stride = min(stride + 1, 6)
        raise ConvergenceError("A pooled posterior could not be integrated to the required accuracy.")

    def _cover(self, priors: Priors) -> None:
        """Reach every place where a second mode could be: at a prior's mean, with the τ that allows it."""
        self.means = self.means.covering((priors.peak - priors.sd).min(), (priors.peak + priors.sd).max())
        if not isinstance(priors.spreads, Fixed):
            _, typical, last = priors.spreads.landmarks()
            apart = np.abs(np.append(self.surface.studies.centre, priors.peak) - self.means.centre).max()
            self.taus = self.taus.covering(0, np.maximum(np.minimum(last, apart), typical).max())

    def _table(self, means: Axis | Points, taus: Axis | Points) -> "_Table":
        state = means, taus, self.surface.age
        if self._tabulated is None or self._tabulated[0] != state:
            self._tabulated = state, _Table(means, taus, *self.surface(means.nodes, taus.nodes))
        return self._tabulated[1]


@dataclass
class _Table:
    """log M at the nodes (mean, tau), with its errors and the fits that gave it."""

    means: Axis | Points
    taus: Axis | Points
    values: Floats
    errors: Floats
    fits: Rows

    def joints(self, priors: Priors) -> Iterator[Joint]:
        means, taus, rows = self.means, self.taus, np.arange(len(priors.mean))
        if isinstance(taus, Points):
            left, top = _scaled(priors.log_density(means) + self.values.T[taus.own])
            total, second = left.sum(axis=1), priors.spreads.log_density(taus.nodes, priors.spread_order)
            log_mass, right = (
                top + np.log(total) + second[rows, taus.own],
                np.asarray(second > -np.inf, float),
            )
            left /= total[:, None]
            kernel: Floats = np.ones(self.values.shape)
            yield Joint(rows, log_mass, means, taus, left, rows, kernel, right, left, right)
            return

        taken: Floats | float = 0.0
        kernel, heights = self._kernel
        while True:
            some, u = distinct_rows(np.column_stack([priors.mean, priors.sd]))
            others, v = distinct_rows(priors.spreads.values)
            second = priors.spreads[others].log_density(taus.nodes, priors.spread_order) + taus.log_weights
            left, one = _scaled(priors.take(some).log_density(means) + heights)
            right, two = _scaled(second - taken)
            across: Floats = (left @ kernel)[u]
            total = np.einsum("rj,rj->r", across, right[v])
            log_mass, lost = one[u] + two[v] + np.log(total), total < 1e-120
            if not lost.all():
                held = ~lost if lost.any() else slice(None)
                own, along_means = right[v[held]], (right @ kernel.T)[v[held]]
                own /= total[held, None]
                along_means /= total[held, None]
                along_means *= left[u[held]]
                sums = along_means, across[held] * own
                yield Joint(rows[held], log_mass[held], means, taus, left, u[held], kernel, own, *sums)
            if not lost.any():
                return
            # Where a prior and the data conflict the product underflows, so the kernel takes in that prior.
            rows, priors, taken = rows[lost], priors.take(where_true(lost)), second[v[lost][0]]
            kernel, heights = _scaled(self.values + taken)

    def blame(self, joint: Joint, slack: Floats) -> Floats:
        """What each fit adds to the error in log M, in the rows where that is past the tolerance."""
        sums = (joint.left @ (joint.kernel * self.errors))[joint.twin]
        failed = np.einsum("rj,rj->r", sums, joint.right) > TOLERANCE * slack
        if not failed.any():
            return np.zeros(1)
        masses = joint.left[joint.twin[failed]].T @ (joint.right[failed] / slack[failed, None]) * joint.kernel
        return np.asarray(np.bincount(self.fits.ravel(), (masses * self.errors).ravel()) / failed.sum())

    @cached_property
    def _kernel(self) -> tuple[Floats, Floats]:
        return _scaled(self.values.copy())


def _scaled(logs: Floats) -> tuple[Floats, Floats]:
    """The exponentials over each row's greatest, in place, and its log. Subnormals would be slow."""
    top = logs.max(axis=1)
    logs -= top[:, None]
    return np.exp(logs.clip(-340, 0, out=logs), out=logs), top
