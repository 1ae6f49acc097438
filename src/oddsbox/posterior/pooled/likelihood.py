"""A pool as a normal prior meets it: the likelihood of μ, with a prior for τ in each case."""

from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Floats, Rows, where_true
from ...numerics.batching import slices
from ..base import Parts
from ..links import LOGIT, Link
from ..mixed import Atoms
from ..normal import EffectLikelihood
from .evidence import Evidence
from .implied import Implied
from .marginals import Marginal, NewStudy, Tau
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

    @property
    def vanishes(self) -> tuple[bool, bool]:
        plateau = self.evidence.surface.studies.plateau
        return bool((plateau > -1).any()), bool((plateau < 1).any())

    def log_marginal(self, cases: Rows, mean: Floats, sd: Floats) -> Floats:
        priors, logs = Priors(mean, sd, self.spreads[cases]), np.zeros(len(cases))
        # With no informative study the likelihood is 1.
        for part in slices(len(logs), 512) if len(self.evidence.surface.studies) else ():
            logs[part] = self.evidence.weigh(priors.take(part)).log_mass
        return logs

    def posteriors(self, link: Link, cases: Rows, mean: Floats, sd: Floats) -> Parts:
        priors, rows = Priors(mean, sd, self.spreads[cases]), np.arange(len(cases))
        is_fixed, taus = isinstance(self.spreads, Fixed), priors.spreads.values[:, 0]
        if self.of == "tau":
            return [(rows, Known(LOGIT, taus) if is_fixed else Tau(self.evidence, priors))]
        # With no heterogeneity, a new study has the mean effect.
        is_new = (self.of == "new_study") & ((taus > 0) | (not is_fixed))
        parts: Parts = []
        for kind, own in ((Marginal, where_true(~is_new)), (NewStudy, where_true(is_new))):
            if len(own):
                log_or = kind(self.evidence, priors.take(own))
                implied = link is not LOGIT and self.baseline and Implied(log_or, link, self.baseline)
                parts.append((own, implied or log_or))
        return parts

    def _rough(self) -> Floats:
        taus, place = np.unique(self.spreads.landmarks()[1], return_inverse=True)
        return np.array([self.evidence.surface.rough(tau) for tau in taus.tolist()])[place].T


class Known(Atoms):
    """τ where the prior fixes it."""

    def quantile(self, rows: Rows, p: Floats) -> Floats:
        return self.x[rows]
