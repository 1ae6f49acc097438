"""The curves that figures draw, on the scale of the link. They rest on a search alone, with no proof."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.special import ndtr

from ..analysis.result import Analysis
from ..bounds.members import Members
from ..data.table import Table
from ..numerics.arrays import Floats
from ..posterior.links import Link
from ..posterior.measures import Measure
from ..posterior.profiles import RiskProfile
from ..posterior.questions import Quantile, Question, Tail
from ..priors.base import PriorSet
from ..priors.family import Family, Member

# In normal scores. Further out a CDF cannot be told from 0 or 1, and quantiles cost far more.
_REACH = 3.05
SCORES = np.linspace(-_REACH, _REACH, 281)
IN_VIEW = np.abs(SCORES) < 2.7
_UNSEEN = 5e-4  # as a share of the band's width, about the width of a hairline


@dataclass(frozen=True)
class Curve:
    """One member's distribution. Of several limits, `side` takes the least (0) or the greatest."""

    result: Analysis
    values: Floats
    side: int

    @classmethod
    def of(cls, result: Analysis, member: Member, side: int, under: Analysis | None = None) -> Self:
        """A member's posterior or, `under` other data or priors, that with all else as in the member."""
        single = under or replace(result, priors=member.prior)
        (family,) = single.families.values()
        held = zip(result.families[member.part].ranges, member.values, strict=True)
        free = {name for name, each in family.ranges.items() if each.is_free}
        return cls(single, family.centred(**{name: x for name, x in held if name in free}), side)

    @cached_property
    def quantiles(self) -> Floats:
        """At SCORES."""
        return self.quantiles_from(np.linspace(-_REACH, _REACH, 11))

    def quantiles_from(self, scores: Floats) -> Floats:
        return smooth(scores, self._answers(Quantile(_linked(self.result)), ndtr(scores))[self.side])

    def density(self, low: float, high: float) -> tuple[Floats, Floats]:
        """Points between two ends, and the slopes of the CDF there, which stay finite at a pole."""
        ends = np.clip(self.quantiles[[0, -1]], low, high)
        own = np.clip(ends + np.diff(ends) * [-0.15, 0.15], low, high)
        x = np.linspace(own[0], own[1], 61 if self.result.is_costly else 241)
        cdf = self._answers(Tail(_linked(self.result), -1).quick(), x)[1 - self.side]
        return (x[1:] + x[:-1]) / 2, np.diff(cdf) / np.diff(x)

    def _answers(self, question: Question, given: Floats) -> Floats:
        (family,) = self.result.families.values()
        return _answers(self.result, family, self.values[None], question, given)[:, 0]


def edges(result: Analysis) -> tuple[Floats, Floats]:
    """The scores that fix the p-box's edges, and the edges. Steps are halved until no error would show."""

    def exact(scores: Floats) -> Floats:
        asked = [(p,) for p in ndtr(scores).tolist()]
        return result.envelope.both(Quantile(_linked(result)), *asked)[:, :, 0].T

    scores, step = np.linspace(-_REACH, _REACH, 9), _REACH / 8
    known, middles = exact(scores), scores[1:] - step
    central = known[:, 1:-1]
    width = np.ptp(np.append(central[np.isfinite(central)], 0))
    while len(middles) and step > SCORES[1] - SCORES[0]:
        new = exact(middles)
        is_missed = ~np.isclose(smooth(scores, known, middles), new, 0, _UNSEEN * width).all(axis=0)
        scores, order = np.unique(np.append(scores, middles), return_index=True)
        known, step = np.hstack([known, new])[:, order], step / 2
        # An edge that turns infinite does so somewhere between two scores, which must close in on the place.
        turns = np.flatnonzero(np.diff(np.isfinite(known)).any(axis=0))
        near = np.add.outer(middles[is_missed], [-step, step])
        middles = np.unique(np.append(near, (scores[turns] + scores[turns + 1]) / 2).round(12))
    return scores, smooth(scores, known)


def inside(result: Analysis, count: int, scores: Floats) -> list[Floats]:
    """The quantiles of about this many members that fill the set."""
    from ..bounds.sweep import interior_points

    curves: list[Floats] = []
    for place, family in enumerate(result.families.values()):
        share = len(range(place, count, len(result.families)))
        is_part = family.is_single and len(result.families) > 1
        if share and len(values := family.vertices() if is_part else interior_points(family, share)):
            known = _answers(result, family, values, Quantile(_linked(result)), ndtr(scores))[0]
            curves += list(smooth(scores, known))
    return curves


def intervals(result: Analysis, priors: PriorSet, ends: tuple[float, float]) -> Floats:
    """The ends of the robust interval, then those of the median, under other priors."""
    envelope = replace(result, priors=priors).envelope
    return envelope.both(Quantile(result.measure), (ends,), (0.5,)).ravel()


def log_profile(table: Table, link: Link, effects: Floats) -> Floats:
    """The greatest log likelihood over the baseline risk, less that at its peak."""
    with np.errstate(all="ignore"):
        logs = RiskProfile(np.array([table.counts]), link)(np.zeros(len(effects), np.intp), effects)
    return np.where(np.abs(effects) <= link.span, logs, -np.inf)


def smooth(scores: Floats, quantiles: Floats, at: Floats = SCORES) -> Floats:
    """Quantiles between those given. They are nearly straight in the normal score, so a few fix a curve."""
    if quantiles.ndim > 1:
        return np.array([smooth(scores, each, at) for each in quantiles])
    is_finite = np.isfinite(quantiles)
    curve = quantiles[np.abs(at[:, None] - scores).argmin(axis=1)]
    if is_finite.sum() > 1:
        between = PchipInterpolator(scores[is_finite], quantiles[is_finite], extrapolate=False)(at)
        curve = np.where(np.isnan(between), curve, between)
    return np.asarray(curve)


def _linked(result: Analysis) -> Measure:
    """A ratio's log, whose quantiles do not overflow."""
    return replace(result.measure, is_ratio=False)


def _answers(result: Analysis, family: Family, values: Floats, question: Question, given: Floats) -> Floats:
    """The least and greatest answers (2, member, argument)."""
    cases, arguments = np.zeros(len(values), np.intp), np.tile(given, (1, len(values)))
    members = Members(family.model(result.data), question.link(arguments), cases, values)
    scores = members.scores(question, np.arange(len(values)).repeat(len(given)), arguments)
    return question.value(scores).reshape(2, len(values), -1)
