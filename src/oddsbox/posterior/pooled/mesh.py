"""A grid of μ and τ that many priors share. Each is a reweighting of it, so a batch is a matrix product."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...errors import ConvergenceError
from ...numerics.arrays import Floats, Rows, where_true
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

    def take(self, rows: Rows) -> "Priors":
        return self._replace(mean=self.mean[rows], sd=self.sd[rows], spreads=self.spreads[rows])

    @property
    def peak(self) -> Floats:
        return self.mean + self.order * self.sd**2


@dataclass
class Joint:
    """Posteriors on a grid: the mass of row r at nodes (i, j) is left[r, i]·kernel[i, j]·right[r, j]."""

    rows: Rows
    log_mass: Floats
    means: Axis | Points
    taus: Axis | Points
    left: Floats
    kernel: Floats
    right: Floats
    along_taus: Floats

    @cached_property
    def along_means(self) -> Floats:
        return self.left * (self.right @ self.kernel.T)

    def lifted(self, with_taus: bool) -> list["Joint"]:
        """The same with μ's tails made heavy, or τ's too, for a grid that must resolve them."""
        left = self.left * lifts(self.along_means)
        lifted = [replace(self, left=left, along_taus=left @ self.kernel * self.right)]
        if with_taus and isinstance(self.taus, Axis):
            lift = lifts(self.along_taus)
            lifted.append(replace(self, right=self.right * lift, along_taus=self.along_taus * lift))
        return lifted

    def average(self, rows: Rows, values: Floats) -> Floats:
        """The means (…, row) of values (…, mean, tau)."""
        return np.asarray((self.left[rows] @ (self.kernel * values) * self.right[rows]).sum(axis=-1))


class Mesh:
    """It is refined until it holds and resolves each batch, and stays so for the next."""

    def __init__(self, surface: Surface, means: Axis, taus: Axis) -> None:
        self.surface, self.means, self.taus = surface, means, taus
        self._tabulated: tuple[object, _Table] | None = None

    @classmethod
    def about(cls, surface: Surface, least_tau: float, firm: tuple[float, float] | None) -> "Mesh":
        """A first grid, with more edges about the (mean, sd) of priors that are too `firm` for it to see."""
        centre, width = surface.peak
        means = Axis(centre, 2 * width, PANEL * np.arange(-4, 5), (-np.inf, np.inf))
        if firm:
            marks = firm[0] + firm[1] * np.array([-48, -16, -8, -4, 0, 4, 8, 16, 48])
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
            joints = list((table.times(weight(means, taus)) if weight else table).joints(priors))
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

    def times(self, log_weight: Floats) -> "_Table":
        return replace(self, values=self.values + log_weight)

    def joints(self, priors: Priors) -> Iterator[Joint]:
        means, taus, rows = self.means, self.taus, np.arange(len(priors.mean))
        if isinstance(means, Points):
            first = np.where(means.nodes == priors.mean[:, None], 0, -np.inf)
        else:
            first = np.square((means.nodes - priors.mean[:, None]) * (np.sqrt(0.5) / priors.sd[:, None]))
            np.subtract(means.log_weights + priors.order * means.nodes, first, out=first)
        constant = -np.log(np.where(priors.sd > 0, np.sqrt(2 * np.pi) * priors.sd, 1))
        second = priors.spreads.log_density(taus.nodes, priors.spread_order)
        if isinstance(taus, Points):
            left, top = _scaled(first + self.values.T[taus.own])
            total, right = left.sum(axis=1), np.isfinite(second).astype(float)
            log_mass = constant + top + second[rows, taus.own] + np.log(total)
            yield Joint(
                rows, log_mass, means, taus, left / total[:, None], np.ones(self.values.shape), right, right
            )
            return

        second, taken, (kernel, heights) = second + taus.log_weights, np.zeros(1), self._kernel
        while True:
            (left, one), (right, two) = _scaled(first + heights), _scaled(second - taken)
            along_taus = left @ kernel * right
            total = along_taus.sum(axis=1, keepdims=True)
            log_mass, lost = constant + one + two + np.log(total[:, 0]), total[:, 0] < 1e-120
            if not lost.all():
                held = ~lost if lost.any() else slice(None)
                yield Joint(
                    rows[held],
                    log_mass[held],
                    means,
                    taus,
                    left[held],
                    kernel,
                    (right / total)[held],
                    (along_taus / total)[held],
                )
            if not lost.any():
                return
            # Where a prior and the data conflict the product underflows, so the kernel takes in that prior.
            rows, first, second, constant = rows[lost], first[lost], second[lost], constant[lost]
            taken = second[0]
            kernel, heights = _scaled(self.values + taken)

    def blame(self, joint: Joint, slack: Floats) -> Floats:
        """What each fit adds to the error in log M, in the rows where that is past the tolerance."""
        weighted, right = joint.kernel * self.errors, joint.right / slack[:, None]
        failed = (joint.left @ weighted * right).sum(axis=1) > TOLERANCE
        if not failed.any():
            return np.zeros(1)
        shares = weighted * (joint.left[failed].T @ right[failed]) / failed.sum()
        return np.asarray(np.bincount(self.fits.ravel(), shares.ravel()), dtype=float)

    @cached_property
    def _kernel(self) -> tuple[Floats, Floats]:
        return _scaled(self.values.copy())


def _scaled(logs: Floats) -> tuple[Floats, Floats]:
    """The exponentials over each row's greatest, in place, and its log. Subnormals would be slow."""
    top = logs.max(axis=1)
    logs -= top[:, None]
    return np.exp(logs.clip(-340, 0, out=logs), out=logs), top
