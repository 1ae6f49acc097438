"""Arithmetic on X or on exp(order·X) that neither overflows nor cancels.

A mean is held as a place: the x at which the function has that value.
"""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Rows
from .base import Posterior


class Scale(NamedTuple):
    """The function exp(order·X) or, for an order of 0, X itself."""

    order: float

    def place(self, posterior: Posterior, rows: Rows) -> Floats:
        return posterior.log_moment(rows, self.order) / self.order if self.order else posterior.mean(rows)

    def log_variance(self, posterior: Posterior, rows: Rows) -> Floats:
        """For the orders 0 and 1."""
        return posterior.log_ratio_variance(rows) if self.order else np.log(posterior.variance(rows))

    def log_gap(self, x: Floats, y: Floats) -> Floats:
        """The log of the distance between the function's values at two places."""
        gap = np.where(x == y, 0, np.abs(x - y))
        if not self.order:
            return np.log(gap)
        greater = np.maximum(self.order * x, self.order * y)
        return np.where(gap > 0, greater + np.log(-np.expm1(-abs(self.order) * gap)), -np.inf)

    def shifted(self, x: Floats, log_gap: Floats) -> Floats:
        """The two places (2, …) at this distance from x, for the orders 0 and 1. A ratio stops at 0."""
        if not self.order:
            return np.array([x - np.exp(log_gap), x + np.exp(log_gap)])
        return np.array([x + np.log(-np.expm1(np.minimum(log_gap - x, 0))), np.logaddexp(x, log_gap)])

    def mix(self, places: Floats, log_weights: Floats) -> Floats:
        """The place of a weighted mean, along the first axis. The weights sum to 1."""
        if self.order:
            terms = np.where(log_weights > -np.inf, log_weights + self.order * places, -np.inf)
            return np.asarray(np.logaddexp.reduce(terms, axis=0) / self.order)
        terms = np.where(np.isinf(places), places, np.exp(log_weights) * places)
        return np.asarray(np.where(log_weights > -np.inf, terms, 0).sum(axis=0))

    def mixed_variance(self, places: Floats, log_variances: Floats, log_weights: Floats) -> Floats:
        """The log variance of a mixture: that within its parts, and that between each two of them."""
        first, second = np.triu_indices(len(places), 1)
        shares = np.concatenate([log_weights, log_weights[first] + log_weights[second]])
        terms = np.concatenate([log_variances, 2 * self.log_gap(places[first], places[second])])
        return np.asarray(np.logaddexp.reduce(np.where(shares > -np.inf, shares + terms, -np.inf), axis=0))


PLAIN, RATIO = Scale(0), Scale(1)


def normalised(log_weights: Floats) -> Floats:
    """Log weights that sum to 1 along the first axis."""
    shifted = log_weights - log_weights.max(axis=0)
    return np.asarray(shifted - np.logaddexp.reduce(shifted, axis=0))
