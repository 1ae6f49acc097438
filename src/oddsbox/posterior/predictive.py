"""Prior predictive tails: a sampling tail of the observed count, averaged over a posterior with no data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import betainc, betaincc, expit, gammaln, logsumexp

from ..numerics.arrays import Floats, Rows
from ..numerics.interpolation import Interpolant
from .base import Posterior
from .integrands import OfEffect, OfRisks
from .links import IDENTITY, LOG, Link
from .profiles import STRAIGHT, RiskProfile
from .questions import Question

# Integrals over the risks have an absolute error. Magnified, a tail keeps its digits down to 1 / this.
_MAGNIFIED = 1e200
# A sum over counts with a greater sd is taken as an integral.
_WIDE = 60


@dataclass(frozen=True)
class Predicted(Question):
    """Argument: 1 for the log of P(count ≥ the observed one), and −1 for minus the log of P(count ≤ it).

    With two `counts`, they are a binomial's events and others, and its risk is that of `group`. With four,
    it is the first cell of that table given both margins, and the effect is the measure's.
    """

    counts: tuple[float, ...]
    group: int = 0
    noise = 1e-9

    @property
    def trend(self) -> int:
        return 1 - 2 * self.group

    def link(self, arguments: Floats) -> Link:
        return IDENTITY if len(self.counts) == 2 else self.measure.link

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        side = arguments[0]
        if len(self.counts) == 2:
            of_risks = OfRisks(
                lambda at, *z: _MAGNIFIED * side[at] * self._binomial(side[at], z[self.group])[None]
            )
            mean = posterior.expect(rows, of_risks)[0] / _MAGNIFIED
        else:
            mean = posterior.expect(
                rows, OfEffect(lambda at, x: side[at] * self._conditional(side[at], x)[None])
            )[0]
        return np.asarray(side * np.log(np.maximum(side * mean, 1 / _MAGNIFIED)))

    def _binomial(self, side: Floats, z: Floats) -> Floats:
        seen, rest = np.where(side > 0, *np.outer(self.counts, np.ones(len(side)))), sum(self.counts)
        seen, z = np.broadcast_arrays(seen, side * z)
        tail, low, high = np.ones(z.shape), (seen > 0) & (z < 0), (seen > 0) & (z >= 0)
        tail[low] = betainc(seen[low], rest - seen[low] + 1, expit(z[low]))
        tail[high] = betaincc(rest - seen[high] + 1, seen[high], expit(-z[high]))
        return tail

    def _conditional(self, side: Floats, x: Floats) -> Floats:
        x = np.clip(x, -STRAIGHT, STRAIGHT)
        if self.measure.link is LOG:  # the baseline risk is held at its estimate, given the risk ratio
            x = np.subtract(*self._profile.likeliest(np.zeros(x.size, np.intp), x.ravel())).reshape(x.shape)
        up, down = (self._log_sums(np.full(x.shape[-1], way), x) for way in (0, 1))
        whole = np.logaddexp(up, down + np.log(-np.expm1(-np.maximum(down, 0))))
        return np.asarray(np.exp(np.where(side > 0, up, down) - whole))

    @cached_property
    def _profile(self) -> RiskProfile:
        return RiskProfile(np.array([self.counts]), LOG)

    @cached_property
    def _log_sums(self) -> Interpolant:
        """The noncentral hypergeometric terms from the observed one up, or down, over that one."""
        cells, signs = np.array(self.counts)[:, None], np.array([[1], [-1], [-1], [1]])
        sd = float((1 / (cells + 0.5)).sum() ** -0.5)
        steps, weights = np.arange(40 * min(sd, _WIDE) + 300), 1.0
        if sd > _WIDE:  # Euler and Maclaurin's formula
            nodes, own = leggauss(8)
            steps = np.append([0, 1], 0.5 + sd / 4 * (np.arange(160)[:, None] + (nodes + 1) / 2))
            weights = np.append([23 / 24, 1 / 24], np.tile(own * sd / 8, 160))  # type: ignore[assignment]
        moved = cells + signs * np.array([steps, -steps])[:, None]
        logs = (gammaln(cells + 1) - gammaln(np.abs(moved) + 1)).sum(axis=1) + np.log(weights)
        logs[(moved < 0).any(axis=1)] = -np.inf
        used = np.isfinite(logs).any(axis=0)

        def log_sum(ways: Rows, x: Floats) -> Floats:
            terms = logs[:, used][ways] + ((1 - 2 * ways) * x)[..., None] * steps[used]
            return np.asarray(logsumexp(terms, axis=-1))

        return Interpolant(log_sum, np.full(2, (signs * np.log(cells + 0.5)).sum()), np.full(2, 1 / sd))
