"""What no member of a cell can pass, from the posteriors at a few natural parameters.

With Z the log normaliser, both Z and Z + log E[f] are convex for any f ≥ 0. Inside the hull of a cell's
corners, each lies below its values there and above its secants at one anchor. The manual has the proof.

Everything is in terms of a gain, which every problem maximises: the log odds of an answer that is
confined to a range, and otherwise its log; negated for a lower bound.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import log_expit, logit

from ..numerics.arrays import Floats, Rows
from ..posterior.base import Exponential
from ..posterior.links import Link
from ..posterior.questions import Between, QuickTail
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
    """Each cell has a `problem` and the natural parameters of its `corners` (cell, corner, parameter)."""

    def __init__(self, model: Exponential, link: Link, problems: Problems, is_costly: bool) -> None:
        self.model, self.link, self.problems, self.order = model, link, problems, model.order(link)
        self.is_confined = problems.question.extent[1] < np.inf
        self.spent = np.zeros(len(problems.cases))  # posteriors, for each problem
        self._known_gains = Remembered(self._gains)
        self._normalisers = Remembered(model.log_normaliser) if is_costly else model.log_normaliser

    def gains(self, problem: Rows, eta: Floats) -> Floats:
        """At one point (cell, parameter) of each cell, or at several (cell, point, parameter)."""
        points = eta.reshape(-1, eta.shape[-1])
        return self._known_gains(problem.repeat(len(points) // len(eta)), points).reshape(eta.shape[:-1])

    def pushed(self, problem: Rows, corners: Floats) -> Floats:
        """The corners, with each parameter in which Z is too steep moved to its worst value in the cell."""
        if self.order is None or not self.problems.question.trend:
            return corners
        steep = self.model.is_steep(self.problems.cases[problem], corners.min(axis=1), corners.max(axis=1))
        worst = self._extreme(corners, self.problems.question.trend * self.problems.sides[problem])
        return np.where((steep & (self.order != 0))[:, None], worst[:, None], corners)

    def by_convexity(
        self, problem: Rows, corners: Floats, gains: Floats, anchor: Floats, wanted: Floats
    ) -> Floats:
        """A ceiling that errs in the square of the cell's width. It is refined only if it passes `wanted`."""
        behind = anchor - SECANT * (corners - anchor)
        points = np.concatenate([anchor, corners, behind], axis=1)
        at_anchor, ahead, back = np.split(
            self.normalisers(problem, points), [1, 1 + corners.shape[1]], axis=1
        )
        rounding = 1e-15 / SECANT * np.abs(at_anchor)
        gaps = np.nan_to_num(ahead - at_anchor - (at_anchor - back) / SECANT + rounding, nan=np.inf)
        gaps[(corners == anchor).all(axis=2)] = 0

        most = (np.maximum(self._log_mass(gains), UNDERFLOW) + gaps).max(axis=1)
        ceiling = (
            self._gain(most) if self.is_confined else np.where(self.problems.sides[problem] > 0, most, np.inf)
        )
        likely = gains.max(axis=1) > LIKELY if self.is_confined else self.problems.sides[problem] < 0
        if (at := likely & (ceiling > wanted) & (gaps.max(axis=1) < -UNDERFLOW)).any():
            rest = self._log_mass(-self.gains(problem[at], np.concatenate([anchor[at], behind[at]], axis=1)))
            rest[np.abs(rest) > -UNDERFLOW] = np.nan
            least = (rest[:, :1] + (rest[:, :1] - rest[:, 1:]) / SECANT - gaps[at]).min(axis=1)
            ceiling[at] = np.fmin(ceiling[at], -self._gain(least))
        return np.where(np.isnan(ceiling), np.inf, ceiling)

    def by_order(self, problem: Rows, corners: Floats) -> Floats:
        """A ceiling from the corners of the cell's bounding box. It errs in the width, but holds anywhere."""
        question, ceiling = self.problems.question, np.full(len(problem), np.inf)
        if (
            self.order is None
            or not (at := ((np.ptp(corners, axis=1) == 0) | (self.order != 0)).all(axis=1)).any()
        ):
            return ceiling
        problem, corners, sides = problem[at], corners[at], self.problems.sides[problem[at]]
        if question.trend:
            ceiling[at] = self.gains(problem, self._extreme(corners, question.trend * sides))
        elif isinstance(question, Between):
            # The chance of passing the low end under one extreme, less that of the high end under the other.
            both, ways = np.tile(problem, 2), np.append(sides, -sides)
            ends = self.problems.arguments[:, problem].reshape(1, -1)
            tails = Problems(QuickTail(question.measure), self.problems.cases[both], ways, ends)
            eta = self._extreme(np.tile(corners, (2, 1, 1)), ways)
            low, high = tails.values(self._losses(tails, np.arange(len(both)), eta)).reshape(2, -1)
            ceiling[at] = sides * logit(np.clip(low - high + sides * 1e-10, 0, 1))
            np.add.at(self.spent, problem, 1)
        return ceiling

    def telling_mass(self, gains: Floats) -> Floats:
        """The log mass at each corner that the cell's ceiling will rest on: an event's, or its rest's."""
        return self._log_mass(np.where(gains.max(axis=1, keepdims=True) > LIKELY, -gains, gains))

    def normalisers(self, problem: Rows, points: Floats) -> Floats:
        """Z at points (cell, point, parameter); NaN where it does not compare with that at a cell's first."""
        flat = self.problems.cases[problem].repeat(points.shape[1]), points.reshape(-1, points.shape[2])
        normalisers, limits = self._normalisers(*flat).reshape(points.shape[:2]), self.model.at_limit(*flat)
        if limits.any():
            limits = limits.reshape(points.shape)
            normalisers[(limits != limits[:, :1]).any(axis=2)] = np.nan
        return np.asarray(normalisers)

    def _extreme(self, corners: Floats, ways: Rows) -> Floats:
        """Parameters whose effect is above every member's for a way of 1, and below for −1."""
        assert self.order is not None
        return np.where(ways[:, None] * self.order > 0, corners.max(axis=1), corners.min(axis=1))

    def _log_mass(self, gain: Floats) -> Floats:
        return np.asarray(log_expit(gain)) if self.is_confined else gain

    def _gain(self, log_mass: Floats) -> Floats:
        return log_mass - np.log(-np.expm1(np.minimum(log_mass, 0))) if self.is_confined else log_mass

    def _gains(self, problem: Rows, eta: Floats) -> Floats:
        np.add.at(self.spent, problem, 1)
        return self.problems.gains(self._losses(self.problems, problem, eta), problem)

    def _losses(self, problems: Problems, problem: Rows, eta: Floats) -> Floats:
        return problems.losses_at(self.model.at_natural, self.link, problem, eta)
