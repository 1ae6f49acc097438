"""Sets of normal priors on the log odds ratio."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri

from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.links import LOGIT, Link
from ..posterior.normal import EffectLikelihood, NormalModel, OddsRatioLikelihood, has_empty_margin
from .base import JointSet, in_words
from .ranges import Given, Range, Region, Value, checked, ends_of

NEUTRAL_SD = {"weak": 5.0, "moderate": 0.355, "strong": 0.205}
MASS_PAST_NULL = {"weak": 0.30, "moderate": 0.15, "strong": 0.05}
BELIEFS = ("neutral", "optimistic", "pessimistic")


class FlatMargins(JointSet):
    """Priors that are flat on the row and column effects, and so need data to place the two risks."""

    def refusals(self, counts: Floats, link: Link) -> list[tuple[int, str]]:
        reason = (
            f"With an empty row or column, {self.kind} priors leave the two risks with no proper posterior, "
            "so the risk ratio and risk difference are not defined. Use the odds ratio, or a Beta, Dirichlet "
            "or LogLinear set."
        )
        return (
            [] if link is LOGIT else [(int(row), reason) for row in np.flatnonzero(has_empty_margin(counts))]
        )


@dataclass(frozen=True, repr=False, init=False)
class Normal(FlatMargins):
    """Normal priors on the log odds ratio, flat on the row and column effects.

    Parameters
    ----------
    mean, sd
        Each a number or a (low, high) pair. The sd is from 1e-4 to 1e4, and |mean| at most 1e8.

    Examples
    --------
    Priors centred on odds ratios from about 0.6 to 1.6, from firm to vague:

    >>> import oddsbox as ob
    >>> priors = ob.Normal(mean=(-0.5, 0.5), sd=(0.2, 1.5))
    """

    mean: Value
    sd: Value
    kind = "Normal"
    is_costly = True
    prior_link = LOGIT

    def __init__(self, mean: Given, sd: Given) -> None:
        object.__setattr__(self, "mean", checked("mean", mean, -1e8, 1e8))
        object.__setattr__(self, "sd", checked("sd", sd, 1e-4, 1e4))

    @staticmethod
    def from_odds_ratio(median: Given, beyond: float, probability: Given) -> "Normal":
        """Priors with this `median` odds ratio, and this `probability` that the OR is past `beyond`.

        "Past" is on the far side from the median. If the median is a range, the result is the least
        box of means and sds that holds all such priors.
        """
        medians = np.log(ends_of(checked("median", median, 1e-100, 1e100)))
        value = checked("beyond", beyond, 1e-100, 1e100)
        if isinstance(value, tuple):
            raise TypeError(f"beyond must be one odds ratio; got {beyond!r}.")
        if medians[0] <= math.log(value) <= medians[1]:
            raise ValueError(f"beyond must lie to one side of the median {median!r}; got {beyond!r}.")
        chances = ends_of(checked("probability", probability, 1e-100, 0.5))
        if chances[1] == 0.5:
            raise ValueError(
                f"probability must be below 0.5, as it is a tail past the median; got {probability!r}."
            )
        sds = np.abs(medians - math.log(value))[:, None] / -ndtri(chances)
        return Normal(medians, (sds.min(), sds.max()))

    @staticmethod
    def named(belief: str, strength: str, design: float | None = None) -> "Normal":
        """A "neutral", "optimistic" or "pessimistic" prior that is "weak", "moderate" or "strong".

        Neutral priors are centred on no effect, with sds of 5, 0.355 and 0.205. Optimistic ones are
        centred on `design`, the odds ratio that the trial was designed to find, and pessimistic ones
        on its reciprocal, with 30%, 15% or 5% of their mass past the null.
        """
        for name, given, allowed in (("belief", belief, BELIEFS), ("strength", strength, tuple(NEUTRAL_SD))):
            if given not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(allowed)}; got {given!r}.")
        if belief == "neutral":
            return Normal(0, NEUTRAL_SD[strength])
        effect = None if design is None else checked("design", design, 1e-100, 1e100)
        if not isinstance(effect, float) or effect == 1:
            raise ValueError(
                f"design must be the odds ratio that the trial hoped for, not 1; got {design!r}."
            )
        return Normal.from_odds_ratio(
            effect if belief == "optimistic" else 1 / effect, 1, MASS_PAST_NULL[strength]
        )

    @staticmethod
    def spanning(design: float) -> "Normal":
        """The least box that holds all nine named priors for this design odds ratio."""
        priors = [Normal.named(belief, strength, design) for belief in BELIEFS for strength in NEUTRAL_SD]
        means, sds = np.array([(prior.mean, prior.sd) for prior in priors]).T
        return Normal((means.min(), means.max()), (sds.min(), sds.max()))

    @cached_property
    def ranges(self) -> dict[str, Range]:
        return {
            "prior_mean": Range.linear(self.mean, 5).named("prior mean of log OR"),
            "prior_sd": Range.positive(self.sd).named("prior sd of log OR"),
        }

    def member(self, values: Sequence[float]) -> "Normal":
        return Normal(*values)

    def describe(self) -> str:
        low, high = (math.exp(min(end, 700)) for end in ends_of(self.mean))
        return (
            f"The log odds ratio has a normal prior with mean {in_words(self.mean)} (median odds ratio "
            f"{in_words((low, high))}) and standard deviation {in_words(self.sd)}. The priors on the row and "
            "column effects are flat."
        )

    def extreme_regions(self, link: Link, direction: int) -> list[Region] | None:
        mean, sd = self.ranges.values()
        return [Region.box([mean.fixed(direction), sd])] if link is LOGIT else None

    def theorem(self, link: Link) -> str:
        return "at a fixed sd the odds ratio rises with the prior mean, so its two ends are extreme"

    def model(self, data: Floats | EffectLikelihood) -> Model:
        return NormalModel(data if isinstance(data, EffectLikelihood) else OddsRatioLikelihood(data))

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference import NormalPosterior

        mean, sd = self.hyperparameters
        return NormalPosterior(counts, mean, sd, measure, digits)
