"""The three scales on which two risks are compared: logit, log and identity.

Every measure is T(θ₁) − T(θ₂), or its exponential, for one of these links T. Risks are always
handled as logits z, because θ itself underflows.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, expit, zeta

from ..numerics.arrays import Floats


class Curve(NamedTuple):
    """The pairs of logits with one given effect ≥ 0, traced by v over the whole line.

    z₁ = first_shift + log(e^first_knee + e^v), and z₂ = second_shift − log(e^second_knee + e^−v).
    Both are smooth in v, even where a risk reaches 0 or 1.
    """

    first_shift: Floats
    first_knee: Floats
    second_shift: Floats
    second_knee: Floats

    def slid(self, by: Floats) -> "Curve":
        """The same curve, with v less by this much at every point."""
        return Curve(
            self.first_shift + by, self.first_knee - by, self.second_shift + by, self.second_knee + by
        )


class Link(ABC):
    """An increasing function T of a risk, with its closed forms under a Beta(a, b) distribution."""

    ends: tuple[float, float]  # T(0) and T(1)
    complement_power = 0  # exp T(θ) = θ·(1 − θ)^complement_power, where a ratio is defined

    @property
    def span(self) -> float:
        """The greatest possible effect."""
        return self.ends[1] - self.ends[0]

    @abstractmethod
    def difference(self, first: Floats, second: Floats) -> Floats:
        """The effect at two logits, with no digits lost when both risks are near 1."""

    @abstractmethod
    def log_slope(self, z: Floats) -> Floats:
        """log dT/dz."""

    @abstractmethod
    def curve(self, effect: Floats) -> Curve:
        """The level curve of an effect ≥ 0."""

    @abstractmethod
    def beta_mean(self, a: Floats, b: Floats, origin: Floats) -> Floats:
        """E[T(θ)], less T at the logit `origin`."""

    @abstractmethod
    def beta_variance(self, a: Floats, b: Floats) -> Floats:
        """Var[T(θ)]."""

    def beta_relative_variance(self, a: Floats, b: Floats, sign: int) -> Floats:
        """The variance of exp(sign·T(θ)) over its squared mean, where both are finite."""
        raise NotImplementedError


class Logit(Link):
    ends = (-np.inf, np.inf)
    complement_power = -1

    def difference(self, first: Floats, second: Floats) -> Floats:
        return first - second

    def log_slope(self, z: Floats) -> Floats:
        return np.zeros_like(z)

    def curve(self, effect: Floats) -> Curve:
        never = np.full_like(effect, -np.inf)
        return Curve(effect, never, np.zeros_like(effect), never)

    def beta_mean(self, a: Floats, b: Floats, origin: Floats) -> Floats:
        return np.asarray(digamma(a) - digamma(b) - origin)

    def beta_variance(self, a: Floats, b: Floats) -> Floats:
        return np.asarray(zeta(2, a) + zeta(2, b))

    def beta_relative_variance(self, a: Floats, b: Floats, sign: int) -> Floats:
        return (a + b - 1) / (a * (b - 2) if sign > 0 else b * (a - 2))


class Log(Link):
    ends = (-np.inf, 0.0)

    def difference(self, first: Floats, second: Floats) -> Floats:
        return log_risk(first) - log_risk(second)

    def log_slope(self, z: Floats) -> Floats:
        return -softplus(z)

    def curve(self, effect: Floats) -> Curve:
        never = np.full_like(effect, -np.inf)
        return Curve(np.zeros_like(effect), never, -effect, np.log(-np.expm1(-effect)))

    def beta_mean(self, a: Floats, b: Floats, origin: Floats) -> Floats:
        gap = np.where(b < 1e-3 * a, _short_integral(2, a, b), digamma(a + b) - digamma(a))
        return np.asarray(-gap - log_risk(origin))

    def beta_variance(self, a: Floats, b: Floats) -> Floats:
        return np.where(b < 1e-3 * a, 2 * _short_integral(3, a, b), zeta(2, a) - zeta(2, a + b))

    def beta_relative_variance(self, a: Floats, b: Floats, sign: int) -> Floats:
        return b / (a * (a + b + 1) if sign > 0 else (a - 2) * (a + b - 1))


class Identity(Link):
    ends = (0.0, 1.0)

    def difference(self, first: Floats, second: Floats) -> Floats:
        mirror = np.where(first + second > 0, -1.0, 1.0)
        one, two = (1 / (1 + np.exp(np.minimum(-mirror * z, 709))) for z in (first, second))
        return np.asarray(mirror * (one - two))

    def log_slope(self, z: Floats) -> Floats:
        return z - 2 * softplus(z)

    def curve(self, effect: Floats) -> Curve:
        room, knee = np.log1p(-effect), np.log(effect)
        return Curve(-room, knee, room, knee)

    def beta_mean(self, a: Floats, b: Floats, origin: Floats) -> Floats:
        return np.asarray((a * expit(-origin) - b * expit(origin)) / (a + b))

    def beta_variance(self, a: Floats, b: Floats) -> Floats:
        return a / (a + b) * b / (a + b) / (a + b + 1)


def softplus(z: Floats) -> Floats:
    """log(1 + e^z) at a fifth of the cost of `np.logaddexp`."""
    return np.asarray(np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))))


def log_risk(z: Floats) -> Floats:
    """log θ at a logit."""
    return -softplus(-z)


def _short_integral(order: int, start: Floats, length: Floats) -> Floats:
    """The two-point Gauss rule for ∫ ζ(order, x) dx: a polygamma difference that would cancel."""
    middle, offset = start + length / 2, length / np.sqrt(12)
    return np.asarray(length / 2 * (zeta(order, middle - offset) + zeta(order, middle + offset)))


LOGIT, LOG, IDENTITY = Logit(), Log(), Identity()
