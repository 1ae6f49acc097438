"""Sets of normal priors on the log odds ratio, or on the log risk ratio."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from ..numerics.arrays import Floats
from ..posterior.links import LOGIT, Link
from ..posterior.measures import MEASURES, Measure
from ..posterior.normal import EffectLikelihood, NormalModel, TableLikelihood, is_silent
from .base import JointSet, in_words
from .doubt import Doubt
from .ranges import Given, Range, Region, Value, checked, ends_of
from .union import AnyOf

NEUTRAL_SD = {"weak": 5.0, "moderate": 0.355, "strong": 0.205}
MASS_PAST_NULL = {"weak": 0.30, "moderate": 0.15, "strong": 0.05}
BELIEFS = ("neutral", "optimistic", "pessimistic")


class FlatMargins(JointSet):
    """Priors that are flat on all but one ratio, and so need data to place the two risks."""

    @property
    def ratio(self) -> Measure:
        return MEASURES["or"]

    def refusals(self, counts: Floats | EffectLikelihood, link: Link) -> list[tuple[int, str]]:
        if link is self.ratio.link or isinstance(counts, EffectLikelihood):
            return []
        empty, other = "an empty row or column", "risk ratio"
        if self.ratio.link is not LOGIT:
            empty, other = "an empty group or no events", "odds ratio"
        reason = (
            f"With {empty}, {self.kind} priors leave the two risks with no proper posterior, so the {other} "
            f"and risk difference are not defined. Use the {self.ratio.label}, or a Beta, Dirichlet or "
            "LogLinear set."
        )
        return [(int(row), reason) for row in np.flatnonzero(is_silent(counts, self.ratio.link))]


@dataclass(frozen=True, repr=False, init=False)
class Normal(FlatMargins):
    """Normal priors on the log odds ratio or, with on="rr", the log risk ratio, and flat on the rest.

    Parameters
    ----------
    mean, sd
        Each a number or a (low, high) pair. The sd is from 1e-4 to 1e4, and |mean| at most 1e8.
    on
        "or" or "rr". It need not be the measure, and the same numbers on the other ratio are another prior.

    Examples
    --------
    Priors centred on odds ratios from about 0.6 to 1.6, from firm to vague:

    >>> import oddsbox as ob
    >>> priors = ob.Normal(mean=(-0.5, 0.5), sd=(0.2, 1.5))
    """

    mean: Value
    sd: Value
    on: str
    kind = "Normal"
    is_costly = True

    def __init__(self, mean: Given, sd: Given, *, on: str = "or") -> None:
        object.__setattr__(self, "on", _ratio(on).name)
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
    def named(belief: str, strength: str, design: float | None = None, *, on: str = "or") -> "Normal":
        """A "neutral", "optimistic" or "pessimistic" prior that is "weak", "moderate" or "strong".

        Neutral priors are centred on no effect, with sds of 5, 0.355 and 0.205. Optimistic ones are
        centred on `design`, the ratio that the trial was designed to find, and pessimistic ones on its
        reciprocal, with 30%, 15% or 5% of their mass past the null. `on` says which ratio that is.
        The names and figures are those of Zampieri et al. 2021.
        """
        for name, given, allowed in (("belief", belief, BELIEFS), ("strength", strength, tuple(NEUTRAL_SD))):
            if given not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(allowed)}; got {given!r}.")
        if belief == "neutral":
            return Normal(0, NEUTRAL_SD[strength], on=on)
        effect = None if design is None else checked("design", design, 1e-100, 1e100)
        if not isinstance(effect, float) or effect == 1:
            raise ValueError(
                f"design must be the {_ratio(on).label} that the trial hoped for, not 1; got {design!r}."
            )
        median = effect if belief == "optimistic" else 1 / effect
        prior = Normal.from_odds_ratio(median, 1, MASS_PAST_NULL[strength])
        return Normal(prior.mean, prior.sd, on=on)

    @staticmethod
    def panel(design: float, *, on: str = "or") -> AnyOf:
        """The nine named priors for this design ratio (Zampieri et al. 2021), each under its name."""
        named = product(BELIEFS, NEUTRAL_SD)
        return AnyOf({f"{belief} {how}": Normal.named(belief, how, design, on=on) for belief, how in named})

    @staticmethod
    def spanning(design: float, *, on: str = "or") -> "Normal":
        """The least box that holds the nine named priors. It holds far firmer ones too: prefer the panel."""
        nine = Normal.panel(design, on=on).families().values()
        means, sds = np.vstack([each.vertices() for each in nine]).T
        return Normal((means.min(), means.max()), (sds.min(), sds.max()), on=on)

    @property
    def ratio(self) -> Measure:
        return MEASURES[self.on]

    @property
    def prior_link(self) -> Link:
        return self.ratio.link

    @cached_property
    def ranges(self) -> dict[str, Range]:
        return {
            "prior_mean": Range.linear(self.mean, 5).named(f"prior mean of log {self.ratio.symbol}"),
            "prior_sd": Range.positive(self.sd).named(f"prior sd of log {self.ratio.symbol}"),
        }

    def member(self, values: Sequence[float]) -> "Normal":
        return Normal(*values, on=self.on)

    def arguments(self) -> dict[str, Any]:
        return {"mean": self.mean, "sd": self.sd} | ({} if self.on == "or" else {"on": self.on})

    def describe(self) -> str:
        low, high = (math.exp(min(end, 700)) for end in ends_of(self.mean))
        return (
            f"The log {self.ratio.label} has a normal prior with mean {in_words(self.mean)} (median "
            f"{self.ratio.label} {in_words((low, high))}) and standard deviation {in_words(self.sd)}."
        ) + self._pedigree()

    def _pedigree(self) -> str:
        """What must be said of a named prior, or of the box around all nine, however it was written."""
        (low, high), sds = ends_of(self.mean), ends_of(self.sd)
        if self.is_single:
            own, known = (float(ndtr(-abs(low) / sds[0])), MASS_PAST_NULL) if low else (sds[0], NEUTRAL_SD)
            is_named = any(math.isclose(own, each, rel_tol=1e-12) for each in known.values())
            return " The prior is one of those named by Zampieri et al. 2021." * is_named
        if not (1e-3 < high < 100 and math.isclose(-low, high)):
            return ""
        return (
            " This box spans the nine named priors of Zampieri et al. 2021, but it also holds far firmer "
            "priors than any of them, as it pairs each mean with each sd; their panel holds the nine alone."
        ) * bool(np.allclose(ends_of(Normal.spanning(math.exp(high)).sd), sds, rtol=1e-5))

    def told(self, groups: tuple[str, str]) -> str:
        mean, sd = in_words(self.mean), in_words(self.sd)
        return f"a normal prior on the log {self.ratio.symbol} with mean {mean} and sd {sd}"

    def doubt(self) -> Doubt:
        """An analysis of credibility: how firm a sceptic must be to doubt the conclusion."""
        of, steps = f"the log {self.ratio.symbol}", (1e4, 300.0, *np.geomspace(30, 1e-4, 28).tolist())
        return Doubt(
            partial(Normal, 0, on=self.on),
            steps,
            nested=False,
            noun="sd",
            phrase=f"a sceptical sd of {{}} for a normal prior on {of} that is centred on no effect",
            words=f"normal priors on {of} that are centred on no effect, from vague to firm",
            label=f"Sceptical prior sd of {of}",
            geometric=True,
        )

    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        mean, sd = self.ranges.values()
        return [Region.box([mean.fixed(direction), sd])]

    def theorem(self, link: Link) -> str:
        return "at a fixed sd the effect rises with the prior mean, so its two ends are extreme"

    def model(self, data: Floats | EffectLikelihood) -> NormalModel:
        return NormalModel(
            data if isinstance(data, EffectLikelihood) else TableLikelihood(data, self.prior_link)
        )

    def exact(self, counts: Any, measure: str, digits: int, lean: int) -> Any:
        from ..reference import NormalPosterior, Pool

        mean, sd = self.hyperparameters
        if isinstance(counts, Pool):
            return counts.posterior(mean, sd, measure)
        return NormalPosterior(counts, mean, sd, measure, digits, self.on)


def _ratio(on: object) -> Measure:
    if not isinstance(on, str) or on.lower() not in ("or", "rr"):
        raise ValueError(f"on must be 'or' or 'rr', the ratio whose log has the prior; got {on!r}.")
    return MEASURES[on.lower()]
