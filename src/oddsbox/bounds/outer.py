"""Outer bounds: what each kind of question asks of the branch and bound."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from ..errors import ConvergenceError
from ..numerics.arrays import Floats, Mask, Rows
from ..posterior.base import Exponential
from ..posterior.questions import Between, Density, Quantile, Tail
from ..priors.family import Family
from .problems import Extremes, Problems
from .proof import Proof, Target
from .search import Objective, Search

# In probability or, for a density or a moment, relative. A little under the 1e-6 that is promised.
TOLERANCE = 9e-7
# What the integrals' own error can add to a gain.
ERROR = 4e-8
# Posteriors for each bound: fewer where they are dear, and fewer for other answers than probabilities.
BUDGET, IF_COSTLY, IF_NO_EVENT = 80_000, 0.15, 0.05
_PASSES = 5


def is_in_reach(searches: Sequence[Search], problems: Problems) -> bool:
    """Whether the argument covers this question, in every family that must be searched."""
    question = problems.question
    return (isinstance(question, Quantile) or question.extent[0] > -np.inf) and all(
        isinstance(each.model, Exponential)
        and (each.family.odds_factor == 1 or isinstance(question, Quantile | Tail | Between | Density))
        and (
            not each.model.curved or Proof(each, grids, problems, np.zeros(len(problems.cases))).is_in_reach()
        )
        for each in searches
        if (grids := each.grids(problems)).is_searched
    )


class Prover:
    """Proofs of the bounds `found`. A better member that turns up is refined, and takes its bound's place."""

    def __init__(self, searches: Sequence[Search], problems: Problems, found: Extremes) -> None:
        self.searches, self.problems, self.found = searches, problems, found
        self._searched = [each for each in searches if each.grids(problems).is_searched]

    def outer(self) -> tuple[Floats, Mask]:
        """Values that no member passes, and whether each is within the tolerance of its bound."""
        problems, (least, most) = self.problems, self.problems.question.extent
        if isinstance(problems.question, Quantile):
            return self._of_quantiles()

        def target(best: Floats) -> Floats:
            if most == np.inf:
                return best + TOLERANCE
            return np.asarray(logit(np.minimum(expit(best) + TOLERANCE / (most - least), 1)))

        every = np.arange(len(problems.cases))
        gains, _ = self._prove(problems, every, problems.gains(self.found.loss), target)
        signed = problems.sides * (gains + ERROR)
        outer = np.exp(signed) if most == np.inf else least + (most - least) * expit(signed)
        return outer, gains <= target(problems.gains(self.found.loss) + ERROR)

    def clear(self, levels: Sequence[float]) -> None:
        """Prove no more of a tail's bounds than which side of each of these probabilities they are on."""
        problems = self.problems
        marks = np.outer(problems.sides, logit(levels))

        def target(best: Floats) -> Floats:
            return _reaching(np.where(marks >= best[:, None], marks, np.inf).min(axis=1), 1e-7)(best)

        every = np.arange(len(marks))
        gains, _ = self._prove(problems, every, problems.gains(self.found.loss), target, is_verdict=True)
        if not (gains <= target(problems.gains(self.found.loss)) + ERROR).all():
            raise ConvergenceError("The verdict could not be proved over the whole set. Try a narrower set.")

    def _of_quantiles(self) -> tuple[Floats, Mask]:
        """A quantile is proved by the tail at a point just beyond it, further out each time that fails."""
        problems, found = self.problems, self.found
        p, sides, measure = problems.arguments[0], problems.sides, problems.question.measure
        tail, end = Tail(replace(measure, is_ratio=False)), measure.to_link(np.array(measure.support))
        outer, closed = np.where(sides > 0, end[1], end[0]), np.zeros(len(p), dtype=bool)
        tight = np.minimum(TOLERANCE, 1e-3 * np.minimum(p, 1 - p))
        margin, done = tight.copy(), (tight == 0) | (-sides * found.loss == outer)
        outer[done], closed[done] = (-sides * found.loss)[done], True
        # The furthest such point need not be that of the prior which attains the bound.
        furthest = deepcopy(found)
        for _ in range(_PASSES):
            beyond = problems._replace(arguments=(p + sides * margin)[None])
            if not len(
                which := np.flatnonzero(~done & (beyond.arguments[0] > 0) & (beyond.arguments[0] < 1))
            ):
                break
            furthest.loss[which] = before = losses_of(self.searches, beyond, which, furthest)
            x = -sides[which] * before
            # A hair further still, in case all the probability is at x itself.
            hair = np.clip(4e-16 * np.abs(x), 1e-100, 1e80)
            past = np.clip(x + sides[which] * hair, -1e99, 1e99)
            tails = Problems(tail, problems.cases[which], sides[which], past[None])
            goal, start = -sides[which] * logit([p[which], beyond.arguments[0, which]])
            target = _reaching(goal, (goal - start) / 2)
            gains, best = self._prove(tails, which, start, target, (beyond, furthest))
            held = gains <= goal
            outer[which[held]], done[which[held]] = x[held], True
            closed[which] = held & (margin == tight)[which]
            stuck = ~held & ~(furthest.loss[which] < before)
            margin[which[stuck]] = np.maximum(2 * (expit(gains) - expit(best)), 8 * margin[which])[stuck]
        return measure.from_link(outer), closed

    def _prove(
        self,
        asked: Problems,
        which: Rows,
        best: Floats,
        target: Target,
        *others: tuple[Problems, Extremes],
        is_verdict: bool = False,
    ) -> tuple[Floats, Floats]:
        """The proved and the best gains of the problems `asked`, which stand for ours at `which`.

        A better member is a new start for our problems, and for any `others`.
        """
        proved = best
        for search in self._searched:
            # Where members can multiply any odds by a factor, it is the odds before it that are proved.
            boost, grids = np.log(search.family.odds_factor), search.grids(self.problems)
            proof = Proof(search, grids, asked, best - boost)
            ceilings = proof.run(_lowered(target, boost), _budget(search.family, asked, is_verdict))
            proved, best = np.maximum(proved, ceilings + boost), np.maximum(best, proof.best + boost)
            for number in np.unique(proof.region[proof.region >= 0]):
                met = np.flatnonzero(proof.region == number)
                u, regions = proof.place[met, : len(grids.regions[number].points)], proof.region[met]
                for problems, found in (self.problems, self.found), *others:
                    objective = Objective(search, grids, problems, which[met], regions)
                    loss = objective.loss(np.arange(len(u)), u)
                    search.descend(objective, u, loss, np.full(len(found.loss), 1e-12), found)
        return proved, best


def losses_of(searches: Sequence[Search], problems: Problems, which: Rows, found: Extremes) -> Floats:
    """Those of some problems, at the members that were `found` for others."""
    losses = np.empty(len(which))
    for part in np.unique(found.part[which]):
        search, own = searches[part], found.part[which] == part
        values = found.coordinates[which[own], : len(search.family.ranges)]
        losses[own] = problems.losses_at(search.model, search.grids(problems).link, which[own], values)
    return losses


def _budget(family: Family, asked: Problems, is_verdict: bool) -> float:
    budget = BUDGET * (1 if isinstance(asked.question, Tail | Between) else IF_NO_EVENT)
    budget *= IF_COSTLY if family.is_costly else 1
    return budget if is_verdict else min(budget, family.proof_limit)


def _lowered(target: Target, by: float) -> Target:
    return lambda best: target(best + by) - by


def _reaching(goal: Floats, slack: Floats | float) -> Target:
    """A ceiling at the goal is enough, until a member comes within the slack of it."""
    return lambda best: np.maximum(goal, best + slack)
