"""A batch of bounds to find, and the bounds once they are found."""

from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows
from ..posterior.questions import Question
from .members import Members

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

    def take(self, which: Rows) -> Self:
        return type(self)(self.question, self.cases[which], self.sides[which], self.arguments[:, which])

    def losses(self, members: Members, which: Rows, problems: Rows) -> Floats:
        """Scores, negated for an upper bound, so that every problem is a minimum."""
        least, greatest = members.scores(self.question, which, self.arguments[:, problems])
        losses = np.where(self.sides[problems] > 0, -greatest, least)
        return np.where(losses > self.question.floor, losses, -np.inf)

    def values(self, losses: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self.question.value(-self.sides * losses) + 0.0  # −0 becomes 0


class Extremes(NamedTuple):
    """For each problem: its least loss, and the family and coordinates (problem, coordinate) that give it.

    `outer` is a value that no member passes, or NaN; `closed` is whether it is within the tolerance.
    """

    loss: Floats
    part: Rows
    coordinates: Floats
    outer: Floats
    closed: Mask

    def improve(self, which: Rows, loss: Floats, part: int, coordinates: Floats) -> Rows:
        """Keep the best of these candidates for the problems `which`, and return those that gained."""
        order = np.lexsort((loss, which))
        order = order[np.diff(which[order], prepend=-1) > 0]
        order = order[~(loss[order] >= self.loss[which[order]])]
        gained = which[order]
        self.loss[gained], self.part[gained] = loss[order], part
        self.coordinates[gained, : coordinates.shape[1]] = coordinates[order]
        return gained
