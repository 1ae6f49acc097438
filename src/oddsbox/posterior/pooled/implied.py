"""The risk ratio or risk difference that a pooled odds ratio implies at a stated risk in the second group."""

from functools import lru_cache, partial

import numpy as np
from scipy.special import expit, log_expit, logit, logsumexp

from ...numerics.arrays import Floats, Mask, Rows
from ...numerics.quadrature import NODES, WEIGHTS
from ..base import Posterior
from ..integrands import OfEffect, OfRisks
from ..links import LOG, Link
from .axes import Axis, Points
from .marginals import Marginal

_NORMAL, _BEND = np.array([-8.0, -3.5, 0, 3.5, 8]), np.array([-32.0, -14, -5, 0, 5, 14, 32])


class Implied(Posterior):
    """An increasing function of the log odds ratio, so that tails and quantiles carry over."""

    def __init__(self, log_or: Marginal, link: Link, baseline: float) -> None:
        self.log_or, self.link, self.baseline, self.origin = log_or, link, baseline, float(logit(baseline))
        self._is_new = log_or.of == "new"

    def tails(self, rows: Rows, x: Floats, precise: bool | Mask) -> tuple[Floats, Floats, Floats]:
        if self.link is LOG:
            log_risk = np.minimum(x + np.log(self.baseline), 0)
            z = log_risk - np.log(-np.expm1(log_risk) + 0.0)
        else:
            z = logit(np.clip(x + self.baseline, 0, 1))
        below, above, density = self.log_or.tails(rows, np.where(x == 0, 0, z - self.origin), precise)
        return below, above, np.where(density > 0, density / np.exp(self.link.log_slope(z)), 0)

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        return self.tails(rows, x, False)[1:]

    def density(self, rows: Rows, x: Floats) -> Floats:
        return self.tails(rows, x, True)[2]

    def quantile(self, rows: Rows, p: Floats) -> Floats:
        return self._effect(self.log_or.quantile(rows, p))

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        value, spread = self.log_or.guess(rows, score)
        return self._effect(value), (self._effect(value + spread) - self._effect(value - spread)) / 2 + 1e-100

    def mean(self, rows: Rows) -> Floats:
        # A log risk ratio has the lower tail of the log odds ratio, and no upper one.
        heavy = self.link is LOG and not self.log_or.has_power(1)
        return np.full(len(rows), -np.inf) if heavy else self._moments(rows, 1, False)[0]

    def variance(self, rows: Rows) -> Floats:
        heavy = self.link is LOG and not self.log_or.has_power(2)
        return np.full(len(rows), np.inf) if heavy else self._moments(rows, 2, False)[1]

    def log_ratio_variance(self, rows: Rows) -> Floats:
        return np.asarray(np.log(self._moments(rows, 2, True)[1]))

    def log_moment(self, rows: Rows, order: float) -> Floats:
        return self.log_or.log_moment(
            rows, min(order, 0), partial(_log_powers, self.origin, self._is_new, order)
        )

    def expect_risks(self, rows: Rows, integrand: OfRisks) -> Floats:
        def values(at: Rows, x: Floats) -> Floats:
            return integrand.values(at, self.origin + x, np.full_like(x, self.origin))

        return self.log_or.expect(rows, OfEffect(values))

    def shortfall(self, rows: Rows, order: float) -> Floats:
        return self.log_or.shortfall(rows, order)

    def _effect(self, log_or: Floats) -> Floats:
        return self.link.difference(self.origin + log_or, np.array(self.origin))

    def _moments(self, rows: Rows, power: int, of_ratio: bool) -> Floats:
        """The mean and variance of the effect, or of its exponential."""
        cells = partial(_cell_moments, self.link, self.origin, self._is_new, of_ratio)
        return self.log_or.moments(rows, cells, power, 1e-300 if of_ratio else self.baseline**2)


@lru_cache(4)
def _cell_moments(
    link: Link, origin: float, is_new: bool, of_ratio: bool, means: Axis | Points, taus: Axis | Points
) -> Floats:
    """The effect's mean and variance (2, mean, tau), given μ and τ."""

    def of_column(tau: float) -> Floats:
        logits, log_weights = _normal_rule(origin + means.nodes, tau, None)
        effect, weights = link.difference(logits, np.array(origin)), np.exp(log_weights)
        effect = expit(logits) / expit(origin) if of_ratio else effect
        mean = (weights * effect).sum(axis=1)
        return np.array([mean, (weights * (effect - mean[:, None]) ** 2).sum(axis=1)])

    return np.stack([of_column(tau) for tau in (taus.nodes.tolist() if is_new else [0.0])], axis=2)


@lru_cache(4)
def _log_powers(
    origin: float, is_new: bool, order: float, means: Axis | Points, taus: Axis | Points
) -> Floats:
    """log E[RR^order] (mean, tau) given μ and τ; for a negative order, less log E[OR^order]."""

    def of_column(tau: float) -> Floats:
        centres = origin + means.nodes + min(order, 0) * tau * tau
        peak = (
            np.full(len(centres), abs(order) * tau)
            if order < 0
            else np.clip(-centres / (tau or 1), 0, order * tau)
        )
        logits, log_weights = _normal_rule(centres, tau, peak)
        side = np.sign(order)
        return np.asarray(
            logsumexp(log_weights + order * (log_expit(side * logits) - log_expit(side * origin)), axis=1)
        )

    return np.column_stack([of_column(tau) for tau in (taus.nodes.tolist() if is_new else [0.0])])


def _normal_rule(centres: Floats, sd: float, peak: Floats | None) -> tuple[Floats, Floats]:
    """Logits (centre, node) and log weights that average a logistic function over a normal distribution.

    A power of it may move the mass to the normal score `peak`.
    """
    if sd == 0:
        return centres[:, None], np.zeros((1, 1))
    edges = np.tile(_NORMAL, (len(centres), 1))
    edges = edges if peak is None else np.hstack([edges, edges + peak[:, None]])
    if sd > 1:
        edges = np.hstack([edges, np.clip((_BEND - centres[:, None]) / sd, -8, edges[:, -1:])])
    edges = np.sort(edges)[:, :, None]
    half = np.diff(edges, axis=1) / 2
    z = edges[:, :-1] + half * (1 + NODES)
    log_weights = np.log(half * WEIGHTS / np.sqrt(2 * np.pi)) - z * z / 2
    return centres[:, None] + sd * z.reshape(len(centres), -1), log_weights.reshape(len(centres), -1)
