"""A pool as a normal prior meets it: the likelihood of μ, with a prior for τ in each case."""

from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Floats, Mask, Rows, where_true
from ...numerics.batching import slices
from ..base import Parts, Posterior
from ..links import LOGIT, Link
from ..normal import EffectLikelihood
from .evidence import Evidence
from .implied import Implied
from .marginals import MeanEffect, NewStudy, Tau
from .mesh import Priors
from .spreads import Fixed, Spreads


@dataclass(frozen=True)
class PooledLikelihood(EffectLikelihood):
    """Its posteriors are `of` the "effect", a "new_study" or "tau". Only the logit needs no `baseline`."""

    evidence: Evidence
    spreads: Spreads
    of: str
    baseline: float | None
    is_ordered = True  # for μ, that is

    def __len__(self) -> int:
        return len(self.spreads)

    def __call__(self, cases: Rows, x: Floats) -> Floats:
        each, flat = np.broadcast_to(cases, x.shape).ravel(), x.ravel()
        return self.log_marginal(each, flat, np.zeros(len(flat))).reshape(x.shape)

    @property
    def of_effect(self) -> bool:
        return self.of == "effect"

    @property
    def centre(self) -> Floats:
        return np.asarray(self._rough()[0])

    @property
    def scale(self) -> Floats:
        return np.asarray(self._rough()[1])

    def log_marginal(self, cases: Rows, mean: Floats, sd: Floats) -> Floats:
        priors, rows = Priors(mean, sd, self.spreads[cases]), np.arange(len(cases))
        parts = [self.evidence.weigh(priors.take(rows[part])).log_mass for part in slices(len(rows), 512)]
        return np.concatenate([np.empty(0), *parts])

    def posteriors(self, link: Link, cases: Rows, mean: Floats, sd: Floats) -> Parts:
        priors, rows = Priors(mean, sd, self.spreads[cases]), np.arange(len(cases))
        is_fixed = isinstance(self.spreads, Fixed)
        if self.of == "tau":
            return [(rows, Known(priors.spreads.values[:, 0]) if is_fixed else Tau(self.evidence, priors))]
        # With no heterogeneity, a new study has the mean effect.
        is_new = (self.of == "new_study") & ((priors.spreads.values[:, 0] > 0) | (not is_fixed))
        parts: Parts = []
        for kind, own in ((MeanEffect, where_true(~is_new)), (NewStudy, where_true(is_new))):
            if len(own):
                log_or = kind(self.evidence, priors.take(own))
                parts.append(
                    (
                        own,
                        log_or
                        if link is LOGIT or not self.baseline
                        else Implied(log_or, link, self.baseline),
                    )
                )
        return parts

    def _rough(self) -> Floats:
        taus, place = np.unique(self.spreads.landmarks()[1], return_inverse=True)
        return np.array([self.evidence.surface.rough(tau) for tau in taus.tolist()])[place].T


class Known(Posterior):
    """τ where the prior fixes it."""

    link = LOGIT

    def __init__(self, values: Floats) -> None:
        self.values = values

    def mean(self, rows: Rows) -> Floats:
        return self.values[rows]

    def variance(self, rows: Rows) -> Floats:
        return np.zeros(len(rows))

    def log_moment(self, rows: Rows, order: float) -> Floats:
        return order * self.values[rows]

    def log_ratio_variance(self, rows: Rows) -> Floats:
        return np.full(len(rows), -np.inf)

    def density(self, rows: Rows, x: Floats) -> Floats:
        return np.where(self.values[rows] == x, np.inf, 0)

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        return (self.values[rows] > x).astype(float), np.zeros(len(rows))

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        return np.zeros(len(rows)), np.zeros(len(rows))

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        return self.values[rows], np.zeros(len(rows))

    def quantile(self, rows: Rows, p: Floats) -> Floats:
        return self.values[rows]
