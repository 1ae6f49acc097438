"""Batches of precise priors for τ, one a row."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from ...numerics.arrays import Floats, Rows


class Spreads(ABC):
    """Priors with these hyperparameters (row, hyperparameter).

    Whether a moment exists turns on `decay`: for large τ, the likelihood falls as τ to the minus that power.
    """

    # For an exponential family: whether τ rises (1) or falls (−1) with each natural parameter, or neither.
    trends: ClassVar[tuple[int, ...]] = ()

    def __init__(self, values: Floats) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Rows | slice) -> Self:
        return type(self)(self.values[rows])

    @abstractmethod
    def log_density(self, tau: Floats, order: float) -> Floats:
        """log of the density (row, τ) times E[exp(order·τ·Z)], for a standard normal Z."""

    @abstractmethod
    def landmarks(self) -> tuple[Floats, Floats, Floats]:
        """A τ below which the density has no feature, a typical one, and one past which it has no mass."""

    def natural(self) -> Floats:
        """The natural parameters or, outside an exponential family, the hyperparameters."""
        return self.values

    @classmethod
    def at_natural(cls, eta: Floats) -> Self:
        """The inverse. Where there is no such prior, its hyperparameters are not finite."""
        return cls(eta)

    def log_normaliser(self) -> Floats:
        return np.zeros(len(self))

    def has_power(self, order: float, decay: int) -> bool:
        """Whether the posterior mean of τ^order is finite."""
        return True

    def shortfall(self, order: float) -> Floats:
        """Below 0 where the prior mean of exp(order·τ·Z) is finite, and otherwise how far it is from that."""
        return np.ones(len(self))


class Fixed(Spreads):
    """All the mass at one τ."""

    def log_density(self, tau: Floats, order: float) -> Floats:
        return np.where(tau == self.values, (order * tau) ** 2 / 2, -np.inf)

    def landmarks(self) -> tuple[Floats, Floats, Floats]:
        return self.values[:, 0], self.values[:, 0], self.values[:, 0]

    def shortfall(self, order: float) -> Floats:
        return -np.ones(len(self))


class HalfNormals(Spreads):
    trends = (-1,)

    def natural(self) -> Floats:
        return self.values**-2

    @classmethod
    def at_natural(cls, eta: Floats) -> Self:
        return cls(eta**-0.5)

    def log_normaliser(self) -> Floats:
        return np.log(self.values[:, 0])

    def log_density(self, tau: Floats, order: float) -> Floats:
        # The two squares cancel exactly where a moment is on the edge of existing.
        rate = (order - 1 / self.values) * (order + 1 / self.values)
        return np.asarray(rate / 2 * (tau * tau) - np.log(self.values * np.sqrt(np.pi / 2)))

    def landmarks(self) -> tuple[Floats, Floats, Floats]:
        scale = self.values[:, 0]
        return scale, scale, 7 * scale

    def shortfall(self, order: float) -> Floats:
        return np.asarray(np.log(abs(order) / (1 / self.values[:, 0])))


class HalfCauchys(Spreads):
    def log_density(self, tau: Floats, order: float) -> Floats:
        return np.asarray(np.log(2 / np.pi * self.values / (self.values**2 + tau * tau)))

    def landmarks(self) -> tuple[Floats, Floats, Floats]:
        scale = self.values[:, 0]
        return scale, scale, np.full(len(self), np.inf)

    def has_power(self, order: float, decay: int) -> bool:
        return order < decay + 1


class LogNormals(Spreads):
    trends = (1, 0)

    def natural(self) -> Floats:
        mean, sd = self.values.T
        return np.column_stack([mean / sd**2, sd**-2])

    @classmethod
    def at_natural(cls, eta: Floats) -> Self:
        return cls(np.column_stack([eta[:, 0] / eta[:, 1], eta[:, 1] ** -0.5]))

    def log_normaliser(self) -> Floats:
        mean, sd = self.values.T
        return np.asarray(np.log(sd) + (mean / sd) ** 2 / 2)

    def log_density(self, tau: Floats, order: float) -> Floats:
        log_tau, mean, sd = np.log(np.maximum(tau, 1e-300)), self.values[:, :1], self.values[:, 1:]
        return np.asarray(((log_tau - mean) / sd) ** 2 / -2 - log_tau - np.log(sd * np.sqrt(2 * np.pi)))

    def landmarks(self) -> tuple[Floats, Floats, Floats]:
        mean, sd = self.values.T
        return np.exp(mean - 6.5 * sd), np.exp(mean), np.exp(mean + 7 * sd)
