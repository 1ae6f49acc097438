"""What no member of a cell can pass, from the posteriors at a few natural parameters.

With Z the log normaliser, both Z and Z + log E[f] are convex for any f ≥ 0. Inside the hull of a cell's
corners, each lies below its values there and above its secants at one anchor. The manual has the proof.

The search minimises a loss, which is any smooth score of the answer. A proof maximises a gain: the answer's
log odds if it is confined to a range and otherwise its log, negated for a lower bound. The gain's mass is the
E[f] that rises with it, the rest is 1 less that, and a ceiling is a gain that no member of a cell passes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit, log_expit, logit

from ..numerics.arrays import Floats, Rows
from ..posterior.base import Exponential
from ..posterior.links import Link
from ..posterior.questions import Tail
from .problems import Problems

# A secant runs back from the anchor by this share of the way to a corner. A shorter one magnifies noise.
SECANT = 1 / 8
# The error is a factor, so past these log odds it matters less on the rest of an event than on the event.
LIKELY = 1.0
# The log of the least value that the engine tells from 0.
UNDERFLOW = -667.0


class Remembered:
    """A function of (owners, η) that is computed once for each distinct pair."""

    def __init__(self, function: Callable[[Rows, Floats], Floats]) -> None:
        self.function = function
        self._known: dict[bytes, float] = {}

    def __call__(self, owners: Rows, eta: Floats) -> Floats:
        rows = np.ascontiguousarray(np.column_stack([owners, eta]))
        keys = rows.view(f"V{8 * rows.shape[1]}").ravel().tolist()
        if new := {key: place for place, key in enumerate(keys) if key not in self._known}:
            fresh = rows[list(new.values())]
            answers = self.function(fresh[:, 0].astype(np.intp), fresh[:, 1:])
            self._known.update(zip(new, answers.tolist(), strict=True))
        return np.fromiter(map(self._known.__getitem__, keys), float, len(keys))


class Ceilings:
    """Each cell has a `problem`, and the natural parameters (cell, corner, parameter) of its corners.

    Its anchor is the mean of those with the `weights` (cell, corner).
    """

    def __init__(self, model: Exponential, link: Link, problems: Problems, is_costly: bool) -> None:
        self.model, self.link, self.problems = model, link, problems
        self.order = model.order(link) if problems.question.trend else None
        self.is_confined = problems.question.extent[1] < np.inf
        self.spent = np.zeros(len(problems.cases))  # posteriors, for each problem
        self._known_gains = Remembered(self._gains)
        self._normalisers = Remembered(model.log_normaliser) if is_costly else model.log_normaliser

    def gains(self, problem: Rows, eta: Floats) -> Floats:
        """At one point (cell, parameter) of each cell, or at several (cell, point, parameter)."""
        points = eta.reshape(-1, eta.shape[-1])
        return self._known_gains(problem.repeat(len(points) // len(eta)), points).reshape(eta.shape[:-1])

    def normalisers(self, problem: Rows, points: Floats) -> Floats:
        """Z at points (cell, point, parameter); NaN where it does not compare with that at a cell's first."""
        flat = self.problems.cases[problem].repeat(points.shape[1]), points.reshape(-1, points.shape[2])
        normalisers, limits = self._normalisers(*flat).reshape(points.shape[:2]), self.model.at_limit(*flat)
        if limits.any():
            limits = limits.reshape(points.shape)
            normalisers[(limits != limits[:, :1]).any(axis=2)] = np.nan
        return np.asarray(normalisers)

    def pushed(self, problem: Rows, corners: Floats) -> Floats:
        """The corners, with each parameter in which Z is too steep moved to its worst value in the cell."""
        if self.order is None:
            return corners
        steep = self.model.is_steep(self.problems.cases[problem], corners.min(axis=1), corners.max(axis=1))
        return np.where((steep & (self.order != 0))[:, None], self._worst(problem, corners), corners)

    def corner_gains(self, problem: Rows, corners: Floats) -> Floats:
        """Those that the cell's ceiling will rest on."""
        return self.gains(problem, self.pushed(problem, corners))

    def telling_mass(self, gains: Floats) -> Floats:
        """For those gains, the log mass of the event or, if that is likely, of its rest."""
        return self._log_mass(np.where(gains.max(axis=1, keepdims=True) > LIKELY, -gains, gains))

    def by_convexity(
        self, problem: Rows, corners: Floats, gains: Floats, weights: Floats, wanted: Floats
    ) -> Floats:
        """A ceiling that errs in the square of the cell's width. It is refined only if it passes `wanted`."""
        return self._convex(problem, self.pushed(problem, corners), gains, weights, wanted)

    def by_order(self, problem: Rows, corners: Floats) -> Floats:
        """A ceiling from a corner of the cell's bounding box. It errs in the width, but needs no Z."""
        ceiling = np.full(len(problem), np.inf)
        if self.order is not None and (at := ~np.ptp(corners, axis=1)[:, self.order == 0].any(axis=1)).any():
            ceiling[at] = self.gains(problem[at], self._worst(problem[at], corners[at])[:, 0])
        return ceiling

    def masses_above(self, problem: Rows, corners: Floats, weights: Floats) -> Floats:
        """Values at the corners whose interpolation lies above an event's probability in the whole cell."""
        corners = self.pushed(problem, corners)
        gains, (gaps, secants) = self.gains(problem, corners), self._gaps(problem, corners, weights)
        masses = np.exp(self._log_above(gains, gaps))
        if (at := (gains.min(axis=1) > 2 * LIKELY) & (gaps.max(axis=1) < 1)).any():
            rests = self._log_rests_below(problem[at], secants[at], gaps[at])
            least = rests.min(axis=1, keepdims=True)  # an exponential lies above its tangent there
            masses[at] = np.where(np.isnan(least), 1, 1 - np.exp(least) * (1 + rests - least))
        return masses

    def _convex(
        self, problem: Rows, corners: Floats, gains: Floats, weights: Floats, wanted: Floats
    ) -> Floats:
        gaps, secants = self._gaps(problem, corners, weights)
        ceiling = self._gain(self._log_above(gains, gaps).max(axis=1))
        likely = gains.max(axis=1) > LIKELY
        if not self.is_confined:  # there is no rest, and the least of a mean is bounded as a rest would be
            likely = self.problems.sides[problem] < 0
            ceiling[likely] = np.inf
        if not self.problems.question.trend:  # with two limits a member's answer may be the lesser of two
            likely &= self.model.at_limit(self.problems.cases[problem], secants[:, 0]).sum(axis=1) < 2
        if (at := likely & ~(ceiling <= wanted) & (gaps.max(axis=1) < -UNDERFLOW)).any():
            least = self._log_rests_below(problem[at], secants[at], gaps[at]).min(axis=1)
            ceiling[at] = np.fmin(ceiling[at], -self._gain(least))
        return np.where(np.isnan(ceiling), np.inf, ceiling)

    def _log_above(self, gains: Floats, gaps: Floats) -> Floats:
        return np.maximum(self._log_mass(gains), UNDERFLOW) + gaps

    def _log_rests_below(self, problem: Rows, secants: Floats, gaps: Floats) -> Floats:
        rest = self._log_mass(-self.gains(problem, secants))
        rest[np.abs(rest) > -UNDERFLOW] = np.nan
        return rest[:, :1] + (rest[:, :1] - rest[:, 1:]) / SECANT - gaps

    def _gaps(self, problem: Rows, corners: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """How far Z at each corner is above its secant; and the anchor, followed by the secants' far ends."""
        anchor = corners[:, :1] + weights[:, None] @ (corners - corners[:, :1])
        secants = np.concatenate([anchor, anchor - SECANT * (corners - anchor)], axis=1)
        normalisers = self.normalisers(problem, np.concatenate([secants, corners], axis=1))
        middle, behind, ahead = np.split(normalisers, [1, secants.shape[1]], axis=1)
        gaps = ahead - middle - (middle - behind - 1e-15 * np.abs(middle)) / SECANT
        return np.where((corners == anchor).all(axis=2), 0, np.where(np.isnan(gaps), np.inf, gaps)), secants

    def _worst(self, problem: Rows, corners: Floats) -> Floats:
        """The corner (cell, 1, parameter) of the bounding box whose gain is above every member's."""
        assert self.order is not None
        rises = self.problems.question.trend * self.problems.sides[problem, None] * self.order > 0
        return np.asarray(np.where(rises, corners.max(axis=1), corners.min(axis=1))[:, None])

    def _log_mass(self, gain: Floats) -> Floats:
        return np.asarray(log_expit(gain)) if self.is_confined else gain

    def _gain(self, log_mass: Floats) -> Floats:
        return log_mass - np.log(-np.expm1(np.minimum(log_mass, 0))) if self.is_confined else log_mass

    def _gains(self, problem: Rows, eta: Floats) -> Floats:
        np.add.at(self.spent, problem % len(self.spent), 1)
        losses = self.problems.losses_at(self.model.at_natural, self.link, problem, eta)
        return self.problems.gains(losses, problem)


class IntervalCeilings(Ceilings):
    """An interval's probability follows no order, but the tails at its two ends do."""

    def __init__(self, model: Exponential, link: Link, problems: Problems, is_costly: bool) -> None:
        super().__init__(model, link, problems, is_costly)
        question, cases, sides, ends = problems
        tails = Problems(
            Tail(question.measure), np.tile(cases, 2), np.append(sides, -sides), ends.reshape(1, -1)
        )
        self.tails = Ceilings(model, link, tails, is_costly)
        self.tails.spent = self.spent

    def pushed(self, problem: Rows, corners: Floats) -> Floats:
        return self.tails.pushed(problem, corners)

    def corner_gains(self, problem: Rows, corners: Floats) -> Floats:
        return self.gains(problem, corners)

    def by_convexity(
        self, problem: Rows, corners: Floats, gains: Floats, weights: Floats, wanted: Floats
    ) -> Floats:
        ceiling = self._convex(problem, corners, gains, weights, wanted)
        if (at := (ceiling > wanted) & (self.pushed(problem, corners) != corners).any(axis=(1, 2))).any():
            masses = self.tails.masses_above(*self._at_both_ends(problem[at], corners[at], weights[at]))
            ceiling[at] = np.minimum(ceiling[at], self._of_tails(problem[at], masses))
        return ceiling

    def by_order(self, problem: Rows, corners: Floats) -> Floats:
        masses = expit(self.tails.by_order(*self._at_both_ends(problem, corners)))[:, None]
        # Where both risks tend to one end the tails can be anything, but the density is low everywhere.
        question, cases, sides, ends = self.problems
        height = self.model.greatest_density(
            self.link, cases[problem], corners.min(axis=1), corners.max(axis=1)
        )
        most = np.fmin(height * np.diff(question.measure.to_link(ends[:, problem]), axis=0)[0], 1)
        return np.minimum(self._of_tails(problem, masses), np.where(sides[problem] > 0, logit(most), np.inf))

    def _at_both_ends(self, problem: Rows, *others: Floats) -> tuple[Any, ...]:
        return np.append(problem, problem + len(self.spent)), *(np.concatenate([each] * 2) for each in others)

    def _of_tails(self, problem: Rows, masses: Floats) -> Floats:
        """The two events overlap in the interval for an upper bound, and make up its rest for a lower one."""
        total = (masses[: len(problem)] + masses[len(problem) :]).max(axis=1)
        return np.asarray(logit(np.clip(total - (self.problems.sides[problem] > 0) + 1e-15, 0, 1)))
