"""Models for mixture priors: each component's weight is multiplied by its marginal likelihood."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit

from ..numerics.arrays import Floats, Rows, distinct_rows
from .base import Model, Parts, Posterior
from .conjugate import log_marginal
from .independent import independent
from .kernels import Shapes
from .links import Link
from .mixed import Mixed, mixed
from .normal import NormalModel
from .questions import BEYOND, Question

Components = list[tuple[Floats, Shapes]]


class RiskMixtures(Model):
    """`components(values, counts)` gives each group's log weights and kernels. Each pair is a component."""

    def __init__(
        self, counts: Floats, components: Callable[[Floats, Floats], tuple[Components, Components]]
    ) -> None:
        self.counts, self.components = counts, components

    def __call__(self, link: Link, cases: Rows, values: Floats) -> Parts:
        pairs = list(product(*self._updated(cases, values)))
        kernels = np.hstack([[*one[1], *two[1]] for one, two in pairs])
        distinct, which = distinct_rows(kernels.T)
        parts = independent(Shapes(*kernels[:4, distinct]), Shapes(*kernels[4:, distinct]), link)
        return mixed(parts, np.array([one[0] + two[0] for one, two in pairs]), which)

    def log_marginal(self, cases: Rows, values: Floats) -> Floats:
        first, second = ([each[0] for each in group] for group in self._updated(cases, values))
        return np.asarray(np.logaddexp.reduce(first) + np.logaddexp.reduce(second))

    def _updated(self, cases: Rows, values: Floats) -> list[Components]:
        counts = self.counts[cases].T.reshape(2, 2, -1)
        return [
            [(log_weight + log_marginal(prior, *seen), prior.updated(*seen)) for log_weight, prior in group]
            for group, seen in zip(self.components(values, counts), counts, strict=True)
        ]


class NormalMixtures(Model):
    """`components(cases, values)` gives the log weights, means and sds (3, component, member)."""

    def __init__(self, normal: NormalModel, components: Callable[[Rows, Floats], Floats]) -> None:
        self.normal, self.likelihood, self.components = normal, normal.likelihood, components

    def __call__(self, link: Link, cases: Rows, values: Floats) -> Parts:
        log_weights, own, priors, which = self._updated(cases, values)
        return mixed(self.normal(link, own, priors), log_weights, which)

    def log_marginal(self, cases: Rows, values: Floats) -> Floats:
        return np.asarray(np.logaddexp.reduce(self._updated(cases, values)[0]))

    def _updated(self, cases: Rows, values: Floats) -> tuple[Floats, Rows, Floats, Rows]:
        """The log weights; the distinct components' cases and priors; and each one's place among those."""
        log_weights, means, sds = self.components(cases, values)
        flat = np.column_stack([np.tile(cases, len(means)), means.ravel(), sds.ravel()])
        distinct, which = distinct_rows(flat)
        own, priors = flat[distinct, 0].astype(np.intp), flat[distinct, 1:]
        fits = self.normal.log_marginal(own, priors)[which].reshape(means.shape)
        return log_weights + fits, own, priors, which


@dataclass(frozen=True)
class Weight(Question):
    """The posterior weight of some of a mixture's components."""

    components: tuple[int, ...]
    floor = -BEYOND

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        assert isinstance(posterior, Mixed)
        log_weights = posterior.log_weights[:, rows]
        chosen, others = log_weights[list(self.components)], np.delete(log_weights, self.components, axis=0)
        return np.asarray(np.logaddexp.reduce(chosen) - np.logaddexp.reduce(others))

    def value(self, score: Floats) -> Floats:
        return np.asarray(expit(score))
