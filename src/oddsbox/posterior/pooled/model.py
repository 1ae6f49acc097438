"""The model of a prior for μ, given a case for each member's prior for τ."""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from ...numerics.arrays import Floats, Rows, where_true
from ..base import Exponential, Model, Parts
from ..links import LOGIT, Link
from .likelihood import PooledLikelihood
from .spreads import Spreads

Inner = TypeVar("Inner", bound=Model)


def pooled_model(model_of: Callable[[PooledLikelihood], Model], likelihood: PooledLikelihood) -> Model:
    """The coordinates are those of the prior for μ, then those of the likelihood's kind of prior for τ."""
    kind = _ExponentialModel if isinstance(model_of(likelihood), Exponential) else _Model
    return kind(model_of, likelihood)  # type: ignore[arg-type]


class _Model(Model, Generic[Inner]):
    def __init__(self, model_of: Callable[[PooledLikelihood], Inner], likelihood: PooledLikelihood) -> None:
        self.model_of, self.likelihood, self.kind = model_of, likelihood, type(likelihood.spreads)
        self.added = likelihood.spreads.values.shape[1]

    def __call__(self, link: Link, cases: Rows, values: Floats) -> Parts:
        model = self.under(self.kind(values[:, -self.added :]))
        return model(link, np.arange(len(values)), values[:, : -self.added])

    def log_marginal(self, cases: Rows, values: Floats) -> Floats:
        model = self.under(self.kind(values[:, -self.added :]))
        return model.log_marginal(np.arange(len(values)), values[:, : -self.added])

    def under(self, spreads: Spreads) -> Inner:
        return self.model_of(replace(self.likelihood, spreads=spreads))


class _ExponentialModel(_Model[Exponential], Exponential):
    """The natural parameters for τ come first, so that they have the same places under any prior for μ."""

    def natural(self, cases: Rows, values: Floats) -> Floats:
        spreads = self.kind(values[:, -self.added :])
        inner = self.under(spreads).natural(np.arange(len(values)), values[:, : -self.added])
        return np.hstack([spreads.natural(), inner])

    def at_natural(self, link: Link, cases: Rows, eta: Floats) -> Parts:
        model = self.under(self.kind.at_natural(eta[:, : self.added]))
        return model.at_natural(link, np.arange(len(eta)), eta[:, self.added :])

    def log_normaliser(self, cases: Rows, eta: Floats) -> Floats:
        spreads, normaliser = self.kind.at_natural(eta[:, : self.added]), np.full(len(eta), np.nan)
        proper = where_true(np.isfinite(spreads.values.sum(axis=1)))
        inner = self.under(spreads[proper]).log_normaliser(np.arange(len(proper)), eta[proper, self.added :])
        normaliser[proper] = inner + spreads[proper].log_normaliser()
        return normaliser

    @property
    def curved(self) -> list[int]:
        inner = [self.added + place for place in self.model_of(self.likelihood).curved]
        return inner if self.kind.trends else [*range(self.added), *inner]

    def order(self, link: Link) -> Floats | None:
        inner = self.model_of(self.likelihood).order(LOGIT)
        if inner is None or self.likelihood.of == "new_study":
            return None
        if self.likelihood.of == "tau":
            return np.append(self.kind.trends or np.ones(self.added), 0 * inner)
        return np.append(np.zeros(self.added), inner)
