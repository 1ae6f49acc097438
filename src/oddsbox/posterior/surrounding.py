"""Models for neighbourhoods of a model's priors, and for the single priors on their edges."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from ..numerics.arrays import Floats, Mask, Rows
from .base import FAR, Exponential, Model, Parts, Posterior
from .extremes import Extreme
from .integrands import OfEffect
from .links import LOGIT, Link
from .mixed import Atoms, mixed
from .neighbourhood import Around
from .profiles import Profile, RiskProfile
from .questions import Between, Density, MeanDifference, Moment, Quantile, Question, Tail, Variance
from .scales import Scale
from .stepped import Steps
from .utility import Expectation

# A marginal likelihood of 0 is a limit. This one lets any point with some likelihood take all the weight.
_LEAST_MARGINAL = -1e200

Profiles = Callable[[Link], Profile]


class Surrounding(Model):
    """The last coordinate is the lean. Its sign picks the least or greatest answers, and its size is the
    share of `epsilon` and of log `ratio` that is used."""

    def __init__(self, base: Model, epsilon: float, ratio: float, profiles: Profiles) -> None:
        self.base, self.epsilon, self.ratio, self.profiles = base, epsilon, ratio, profiles

    def __call__(self, link: Link, cases: Rows, values: Floats) -> Parts:
        own, size, lean = values[:, :-1], np.abs(values[:, -1]), np.where(values[:, -1] < 0, -1.0, 1.0)
        profile, log_odds, ratio = None, logit(self.epsilon * size), self.ratio**size
        if self.epsilon:
            profile = self.profiles(link)
            link = profile.link
            log_odds = log_odds - np.maximum(self.base.log_marginal(cases, own), _LEAST_MARGINAL)
        parts: Parts = []
        for rows, base in self.base(link, cases, own):
            members = np.column_stack([cases, own])[rows]
            _, first, same = np.unique(members, axis=0, return_index=True, return_inverse=True)
            each = lean[rows], ratio[rows], cases[rows], log_odds[rows], first[same.ravel()]
            parts.append((rows, Around(base, profile, *each)))
        return parts


class ExponentialSurrounding(Surrounding, Exponential):
    """With no contamination, an event's odds are the base's times a constant: the base's proof will do."""

    base: Exponential

    def natural(self, cases: Rows, values: Floats) -> Floats:
        return self.base.natural(cases, values[:, :-1])

    def at_natural(self, link: Link, cases: Rows, eta: Floats) -> Parts:
        return self.base.at_natural(link, cases, eta)

    def log_normaliser(self, cases: Rows, eta: Floats) -> Floats:
        return self.base.log_normaliser(cases, eta)

    @property
    def curved(self) -> list[int]:
        return self.base.curved

    def at_limit(self, cases: Rows, eta: Floats) -> Mask:
        return self.base.at_limit(cases, eta)

    def is_steep(self, cases: Rows, low: Floats, high: Floats) -> Mask:
        return self.base.is_steep(cases, low, high)

    def order(self, link: Link) -> Floats | None:
        return self.base.order(link)


class Edge(NamedTuple):
    """What to do to a base prior to attain a bound: add these points, and then reweight it in these steps."""

    points: list[tuple[float, ...]]
    shares: list[float]
    cuts: list[float]
    weights: list[float]


def edge_of(
    around: Around, row: Rows, question: Question, arguments: tuple[float, ...], value: float
) -> Edge:
    """The prior behind one row's answer."""
    measure, profile = question.measure, around.profile
    if isinstance(question, Tail | Quantile | Between | Density):
        x = measure.to_link(np.array([value] if isinstance(question, Quantile) else arguments))
        if isinstance(question, Quantile) and np.isinf(x[0]) and 0 < arguments[0] < 1:
            x = around.quantile(row, np.array(arguments))  # a ratio may have overflowed
        if isinstance(question, Quantile):
            # A hair short of it, the quantile falls where the CDF is steep, so rounding cannot move it.
            hair = 1e-8 * np.minimum(
                around.width(row), 1 if measure.link is LOGIT else np.minimum(np.abs(x), 1)
            )
            x = np.clip(x - around.lean[row] * hair, -FAR, FAR)
        return _of_event(around, row, x, question)

    cut = measure.to_link(np.array([value])) / getattr(question, "order", 1)
    if not profile and isinstance(question, MeanDifference | Moment) and np.isfinite(cut[0]):
        return _of_event(around, row, cut, question)  # a mean lies on its own step

    sides = [0, 0]
    if isinstance(question, Expectation):
        found = around.freedom(row).expectation(integrand := question.integrand)
        if profile and question.of_risks:
            return Edge([tuple(found.points[:, 0].tolist())], [1.0], *_steps(found))
        if profile and isinstance(integrand, OfEffect):
            # Next to a step of the function, the point must stay on the better side of it.
            hair = 64 * np.spacing(np.abs(found.points[0])) + 1e-300
            beside = found.points[0] + hair * np.array([[0], [1], [-1]])
            here, right, left = gains = around.lean[row] * integrand.values(0 * row, beside)[0, :, 0]
            is_step = abs(right - left) > 1e-9 * np.abs(gains).max()
            if is_step and here - max(right, left) < 1e-3 * np.ptp(gains):
                sides[0] = 1 if right > left else -1
                found.points[0] = beside[sides[0]]
    elif isinstance(question, Variance):
        found = around.freedom(row).variance(Scale(1 * measure.is_ratio))
    else:
        found = around.freedom(row).mean(Scale(getattr(question, "order", 0)))
    shares: dict[tuple[float, ...], float] = {}
    for x, share, side in zip(found.points[:, 0], found.shares[:, 0].tolist(), sides, strict=False):
        if profile and share > 0:
            point = profile.point(float(x), side)
            shares[point] = shares.get(point, 0) + share
    return Edge(list(shares), list(shares.values()), *_steps(found))


def _of_event(around: Around, row: Rows, x: Floats, question: Question) -> Edge:
    up, profile, low = around.lean[row[0]] > 0, around.profile, 1 / around.ratio[row[0]]
    cuts = np.array([np.nextafter(x[0], -np.inf), x[0]]) if isinstance(question, Density) else x
    weights = np.where(np.arange(len(cuts) + 1) % 2 == up, 1, low)
    points = []
    if profile and up and isinstance(question, Density):
        points = [profile.point(x[0], 0)]
    elif profile:
        ends = np.array([[-np.inf, *cuts], [*cuts, np.inf]])[:, (np.arange(len(weights)) % 2 == up)]
        places, heights = profile.greatest(np.repeat(around.cases[row], ends.shape[1]), *ends)
        place, (start, end) = places[heights.argmax()], ends[:, heights.argmax()]
        if isinstance(question, Density) and abs(place - x[0]) < 1e-9 * profile.scale[0]:
            place = x[0] + 1e-6 * profile.scale[0]  # on x itself it would make the density infinite
        points = [profile.point(float(place), int(place == start) - int(place == end))]
    return Edge(points, [1.0] * len(points), *_steps(Extreme(x, cuts[:, None], weights[:, None], x, x)))


def _steps(found: Extreme) -> tuple[list[float], list[float]]:
    """The cuts that leave something on both sides, and weights of which the least is 1."""
    cuts = np.nan_to_num(found.cuts[:, :1].ravel(), nan=np.inf, posinf=np.inf, neginf=-np.inf)
    weights = found.weights[:, :1].ravel()
    start, stop = np.count_nonzero(cuts == -np.inf), np.count_nonzero(cuts < np.inf)
    weights = weights[start : stop + 1] if len(weights) else np.ones(1)
    return np.clip(cuts[start:stop], -1e100, 1e100).tolist(), (weights / weights.min()).tolist()


class WithSpikes(Model):
    """Point masses, with `log_shares` of the prior, at effects or pairs of logits (point, 1 or 2)."""

    def __init__(self, base: Model, points: Floats, log_shares: Floats, profiles: Profiles) -> None:
        self.base, self.points, self.log_shares, self.profiles = base, points, log_shares, profiles

    def __call__(self, link: Link, cases: Rows, values: Floats) -> Parts:
        points, count, link = self.points.repeat(len(cases), axis=0).T, len(cases), self.profiles(link).link
        atoms = Atoms(link, link.difference(*points), points) if len(points) > 1 else Atoms(link, points[0])
        parts = [*self.base(link, cases, values), (count + np.arange(points.shape[1]), atoms)]
        return mixed(parts, self._log_weights(link, cases, values))

    def log_marginal(self, cases: Rows, values: Floats) -> Floats:
        return np.asarray(np.logaddexp.reduce(self._log_weights(LOGIT, cases, values)))

    def _log_weights(self, link: Link, cases: Rows, values: Floats) -> Floats:
        profile, points = self.profiles(link), self.points.T[:, :, None].repeat(len(cases), axis=2)
        heights = (
            profile.of_logits(cases, *points)
            if isinstance(profile, RiskProfile)
            else profile(cases, points[0])
        )
        marginal = np.maximum(self.base.log_marginal(cases, values), _LEAST_MARGINAL)
        return np.asarray(self.log_shares[:, None] + np.vstack([marginal, heights]))


class WithSteps(Model):
    def __init__(
        self, base: Model, on: Link | Callable[[Floats, Floats], Floats], cuts: Floats, weights: Floats
    ) -> None:
        self.base, self.steps = base, (on, cuts, weights)

    def __call__(self, link: Link, cases: Rows, values: Floats) -> Parts:
        @cache
        def gathered(link: Link) -> list[Posterior]:
            """One batch for all members, or two if some have several limits."""
            parts = self.base(link, cases, values)
            return [
                posterior
                for _, posterior in (parts if len(parts) == 1 else mixed(parts, np.zeros((1, len(cases)))))
            ]

        def stepped(place: int) -> Posterior:
            return Steps(lambda link: gathered(link)[place], *self.steps).posterior(link)

        return [(np.arange(len(cases)), stepped(-place)) for place in range(len(gathered(link)))]
