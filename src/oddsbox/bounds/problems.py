"""A batch of bounds to find, and the bounds once they are found."""

from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import Floats, Rows, distinct_rows
from ..posterior.links import Link
from ..posterior.questions import Question
from .members import Members, Posteriors

# The arguments of a question. A pair gives the lower and the upper bound each its own.
Arguments = tuple[float | tuple[float, float], ...]


class Problems(NamedTuple):
    """Each is a case, a side (1 for the upper bound, −1 for the lower) and arguments (argument, problem)."""

    question: Question
    cases: Rows
    sides: Rows
    arguments: Floats

    @classmethod
    def of(cls, question: Question, count: int, *arguments: Arguments) -> Self:
        """For each set of arguments, the lower bounds of `count` cases and then their upper ones."""
        pairs = np.array([[x if isinstance(x, tuple) else (x, x) for x in each] for each in arguments], float)
        columns = pairs.reshape(len(arguments), -1, 2).transpose(1, 0, 2).reshape(-1, 2 * len(arguments))
        block, cases = np.divmod(np.arange(2 * len(arguments) * count), count)
        return cls(question, cases, block % 2 * 2 - 1, columns[:, block])

    @classmethod
    def at(cls, question: Question, points: Floats, *sides: int) -> Self:
        """For one case and each side in turn, the bounds at each value of the question's one argument."""
        each = np.repeat(sides, len(points))
        return cls(question, np.zeros_like(each), each, np.tile(points, (1, len(sides))))

    @classmethod
    def one_each(cls, question: Question, sides: Rows, argument: float) -> Self:
        """One bound for each case, on its own side."""
        return cls(question, np.arange(len(sides)), sides, np.full((1, len(sides)), argument))

    @property
    def directions(self) -> Rows:
        """1 where a bound lies among the greatest posteriors or answers, and −1 among the least."""
        return (self.question.trend or 1) * self.sides

    def losses(self, members: Members, which: Rows, problems: Rows, may_repeat: bool = True) -> Floats:
        """Scores, negated for an upper bound, so that every problem is a minimum. Each is computed once."""
        arguments = self.arguments[:, problems]
        asked, same = distinct_rows(np.column_stack([which, *arguments])) if may_repeat else np.s_[:, :]
        least, greatest = members.scores(self.question, which[asked], arguments[:, asked])[:, same]
        losses = np.where(self.sides[problems] > 0, -greatest, least)
        return np.where(losses > self.question.floor, losses, -np.inf)

    def losses_at(self, model: Posteriors, link: Link, problem: Rows, values: Floats) -> Floats:
        """Each problem's loss at its own coordinates. Repeated ones are computed once."""
        cases = self.cases[problem]
        first, member = distinct_rows(np.column_stack([cases, values]))
        return self.losses(Members(model, link, cases[first], values[first]), member, problem)

    def gains(self, losses: Floats, problems: Rows | slice = slice(None)) -> Floats:
        """What a proof maximises: `Question.log_odds`, negated for a lower bound."""
        return self.sides[problems] * self.question.log_odds(-self.sides[problems] * losses)

    def values(self, losses: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self.question.value(-self.sides * losses) + 0.0  # −0 becomes 0


class Extremes(NamedTuple):
    """For each problem: its least loss, and the family and coordinates (problem, coordinate) that give it."""

    loss: Floats
    part: Rows
    coordinates: Floats

    def improve(self, which: Rows, loss: Floats, part: int, coordinates: Floats) -> None:
        """Keep the best of these candidates for the problems `which`, where it gains."""
        order = np.arange(len(which))
        if (which[1:] <= which[:-1]).any():
            order = np.lexsort((loss, which))
            order = order[np.diff(which[order], prepend=-1) > 0]
        order = order[~(loss[order] >= self.loss[which[order]])]
        gained = which[order]
        self.loss[gained], self.part[gained] = loss[order], part
        self.coordinates[gained, : coordinates.shape[1]] = coordinates[order]
