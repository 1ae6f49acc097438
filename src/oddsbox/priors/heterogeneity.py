"""Sets of priors for τ, the standard deviation of the studies' log odds ratios."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ..posterior.pooled import spreads
from .base import PriorSet, in_words
from .family import Family
from .ranges import Given, Range, Value, checked, ends_of

MOST = 1e4
_TAU = "The between-study standard deviation τ"


class Heterogeneity(PriorSet):
    """τ rises in stochastic order with the first hyperparameter, before and after any data."""

    batch: ClassVar[type[spreads.Spreads]]

    @property
    @abstractmethod
    def ranges(self) -> dict[str, Range]: ...

    @abstractmethod
    def widened(self) -> "Heterogeneity":
        """A set whose first hyperparameter alone varies, and reaches well past this one's."""

    @property
    def given(self) -> Any:
        """The set as `pool` takes it."""
        return self

    @property
    def is_single(self) -> bool:
        return not any(each.is_free for each in self.ranges.values())

    def member(self, values: Sequence[float]) -> "Heterogeneity":
        return type(self)(*values)

    def families(self) -> dict[str, Family]:
        raise ValueError(
            f"{self.kind} is a prior for τ, the spread between studies, not for a table or an effect. "
            "Give it to pool as heterogeneity."
        )


@dataclass(frozen=True, repr=False, init=False)
class Tau(Heterogeneity):
    """τ itself, as a number or a range."""

    tau: Value
    kind = "Tau"
    batch = spreads.Fixed

    def __init__(self, tau: Given) -> None:
        object.__setattr__(self, "tau", checked("heterogeneity", tau, 0, MOST))

    @property
    def given(self) -> Value:
        return self.tau

    @property
    def ranges(self) -> dict[str, Range]:
        low, high = ends_of(self.tau)
        # From 0, a large study's weight changes within a thousandth, which the search must magnify.
        each = Range.positive(self.tau) if low else Range.linear(self.tau)._replace(worth=1e3 * high)
        return {"tau": each.named("between-study sd τ")}

    def widened(self) -> "Tau":
        return Tau((0, min(max(1, 1.5 * ends_of(self.tau)[1]), MOST)))

    def describe(self) -> str:
        if self.tau == 0:
            return "The odds ratio is the same in all the tables."
        if isinstance(self.tau, tuple):
            return f"{_TAU} has any value {in_words(self.tau)}."
        return f"{_TAU} is {in_words(self.tau)}."

    def told(self, groups: tuple[str, str]) -> str:
        return f"τ = {ends_of(self.tau)[0]:.3g}"


@dataclass(frozen=True, repr=False, init=False)
class Scaled(Heterogeneity):
    scale: Value
    shape: ClassVar[str]

    def __init__(self, scale: Given) -> None:
        object.__setattr__(self, "scale", checked("scale", scale, 1e-6, MOST))

    @property
    def ranges(self) -> dict[str, Range]:
        return {"tau_scale": Range.positive(self.scale).named("scale of the prior for τ")}

    def widened(self) -> "Scaled":
        low, high = ends_of(self.scale)
        return type(self)((max(min(0.05, low / 2), 1e-6), min(max(3, 2 * high), MOST)))

    def describe(self) -> str:
        return f"{_TAU} has a {self.shape} prior with scale {in_words(self.scale)}."

    def told(self, groups: tuple[str, str]) -> str:
        return f"a {self.shape} prior on τ with scale {in_words(self.scale)}"


class HalfNormal(Scaled):
    """Half-normal priors for τ, the between-study sd of the log odds ratio in a pool.

    Parameters
    ----------
    scale
        A number or a (low, high) pair, from 1e-6 to 1e4. The median of τ is 0.67 times it.

    Examples
    --------
    >>> import oddsbox as ob
    >>> ob.HalfNormal((0.25, 1))
    HalfNormal(scale=(0.25, 1))
    """

    kind, shape, batch = "HalfNormal", "half-normal", spreads.HalfNormals


class HalfCauchy(Scaled):
    """Half-Cauchy priors for τ, the between-study sd of the log odds ratio in a pool.

    Parameters
    ----------
    scale
        A number or a (low, high) pair, from 1e-6 to 1e4. It is the median of τ.
    """

    kind, shape, batch = "HalfCauchy", "half-Cauchy", spreads.HalfCauchys


@dataclass(frozen=True, repr=False, init=False)
class LogNormal(Heterogeneity):
    """Normal priors on log τ, where τ is the between-study sd of the log odds ratio in a pool.

    Parameters
    ----------
    mean, sd
        Of log τ, each a number or a (low, high) pair: halve both if a source gives them for log τ².
        The mean is from −14 to 9, and the sd from 0.01 to 5.
    """

    mean: Value
    sd: Value
    kind = "LogNormal"
    batch = spreads.LogNormals

    def __init__(self, mean: Given, sd: Given) -> None:
        object.__setattr__(self, "mean", checked("mean", mean, -14, 9))
        object.__setattr__(self, "sd", checked("sd", sd, 0.01, 5))

    @property
    def ranges(self) -> dict[str, Range]:
        points = min(4 + math.ceil(ends_of(self.mean)[1] - ends_of(self.mean)[0]), 15)
        return {
            "log_tau_mean": Range.linear(self.mean, points).named("prior mean of log τ"),
            "log_tau_sd": Range.positive(self.sd).named("prior sd of log τ"),
        }

    def widened(self) -> "LogNormal":
        low, high = ends_of(self.mean)
        return LogNormal(
            (max(min(-3, low - 0.5), -14), min(max(1, high + 0.5), 9)), sum(ends_of(self.sd)) / 2
        )

    def describe(self) -> str:
        low, high = map(math.exp, ends_of(self.mean))
        return (
            f"{_TAU} has a log-normal prior: log τ has mean {in_words(self.mean)} (median τ "
            f"{in_words((low, high))}) and standard deviation {in_words(self.sd)}."
        )

    def told(self, groups: tuple[str, str]) -> str:
        return f"a normal prior on log τ with mean {in_words(self.mean)} and sd {in_words(self.sd)}"


def as_heterogeneity(given: object) -> Heterogeneity:
    if isinstance(given, Heterogeneity):
        return given
    try:
        return Tau(given)  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(
            "heterogeneity must be 0 for a common effect, a number or a (low, high) pair for τ, or a "
            f"HalfNormal, HalfCauchy or LogNormal prior; got {given!r}."
        ) from None
