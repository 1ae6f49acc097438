"""The least and greatest answers over a set of priors, for a batch of tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows
from ..numerics.batching import slices
from ..posterior.links import Link
from ..posterior.questions import Offset, Question
from ..priors.base import JointSet
from .descent import descend
from .grids import Grids, grids_for
from .members import Members
from .search import basins, grid, leaps, onto_ridge, tolerance_for

# The arguments of a question. A pair gives the lower and the upper bound each its own.
Arguments = tuple[float | tuple[float, float], ...]

_LARGEST = np.finfo(float).max


class Extremes(NamedTuple):
    """For each problem: the bound, the hyperparameters that attain it, and whether a theorem placed them."""

    value: Floats
    prior: Floats
    proved: Mask


class Problems(NamedTuple):
    """Each is a table, a side (1 for the upper bound, −1 for the lower) and arguments (argument, problem)."""

    question: Question
    tables: Rows
    sides: Rows
    arguments: Floats

    def losses(self, members: Members, which: Rows, problems: Rows) -> Floats:
        """Scores, negated for an upper bound, so that every problem is a minimum."""
        least, greatest = members.scores(self.question, which, self.arguments[:, problems])
        losses = np.where(self.sides[problems] > 0, -greatest, least)
        return np.where(losses > self.question.floor, losses, -np.inf)


class Envelope:
    """Bounds for the tables `counts` (table, 4). The posteriors on each grid are kept for later questions."""

    def __init__(self, priors: JointSet, counts: Floats) -> None:
        self.priors, self.counts, self.model = priors, counts, priors.model(counts)
        self._grids: dict[tuple[Link, bool], tuple[Grids, Members]] = {}

    def both(self, question: Question, *askings: Arguments) -> list[Extremes]:
        """For each asking of a question, the lower bounds for all tables and then the upper ones."""
        count = len(self.counts)
        pairs = np.array(
            [[x if isinstance(x, tuple) else (x, x) for x in asking] for asking in askings], float
        )
        arguments = pairs.reshape(len(askings), -1, 2).transpose(1, 0, 2).reshape(-1, 2 * len(askings))
        block, tables = np.divmod(np.arange(2 * len(askings) * count), count)
        value, prior, proved = self.solve(Problems(question, tables, block % 2 * 2 - 1, arguments[:, block]))
        return [Extremes(value[at], prior[at], proved[at]) for at in slices(len(tables), 2 * count)]

    def needs_search(self, question: Question) -> bool:
        return bool(self._grid(question.measure.link, question.trend != 0)[0].searched.any())

    def solve(self, problems: Problems) -> Extremes:
        question = problems.question
        grids, members = self._grid(question.link(problems.arguments), question.trend != 0)
        served = (question.trend * problems.sides)[:, None] * grids.direction >= 0
        problem, point = served.nonzero()
        first = problems.tables * grids.size
        losses = np.full(served.shape, np.inf)
        losses[problem, point] = problems.losses(members, first[problem] + point, problem)

        best = np.where(served, np.minimum(losses, _LARGEST), np.inf).argmin(axis=1)
        loss, prior = losses.min(axis=1), members.values[first + best]
        for which, found, values in self._descents(grids, members, problems, losses):
            order = np.lexsort((found, which))
            order = order[np.diff(which[order], prepend=-1) > 0]  # each problem's best
            order = order[found[order] < loss[which[order]]]
            loss[which[order]], prior[which[order]] = found[order], values[order]
        with np.errstate(over="ignore"):
            value = question.value(-problems.sides * loss) + 0.0  # −0 becomes 0
        return Extremes(value, prior, ~(served & grids.searched).any(axis=1))

    def _grid(self, link: Link, monotone: bool) -> tuple[Grids, Members]:
        if (link, monotone) not in self._grids:
            grids = grids_for(self.priors, link, monotone)
            tables = np.arange(len(self.counts)).repeat(grids.size)
            self._grids[link, monotone] = (
                grids,
                Members(self.model, link, tables, grids.on_grids(self.counts)),
            )
        return self._grids[link, monotone]

    def _descents(
        self, grids: Grids, members: Members, problems: Problems, losses: Floats
    ) -> Iterator[tuple[Rows, Floats, Floats]]:
        """Local minima, with their problems and hyperparameters. Like regions descend together."""
        question = problems.question
        for axes in {len(region.points) for region in grids.regions} - {0}:
            starts = []
            for number, (region, part) in enumerate(zip(grids.regions, grids.parts, strict=True)):
                if len(region.points) == axes:
                    which, point = basins(losses[:, part], region.points)
                    on_grid = grid(region.points)[point], losses[which, part.start + point]
                    starts.append((which, np.full(len(which), number), *on_grid))
                    if question.peaks:
                        starts += self._ridge_starts(grids, members, problems, number)
            which, regions, u, loss = map(np.concatenate, zip(*starts, strict=True))
            objective = _Objective(self, grids, problems, which, regions)
            tolerance = tolerance_for(losses)[which] + question.noise
            u, found = descend(objective.loss, which, u, loss, tolerance, ceiling=-question.floor)
            yield which, found, objective.hyperparameters(np.arange(len(u)), u)

    def _ridge_starts(
        self, grids: Grids, members: Members, problems: Problems, region: int
    ) -> list[tuple[Rows, Rows, Floats, Floats]]:
        """More starts for upper bounds, where narrow posteriors pass the arguments between grid points."""
        offsets = problems._replace(question=Offset(problems.question.measure), sides=-np.abs(problems.sides))
        upper, points = np.flatnonzero(problems.sides > 0), np.arange(grids.size)[grids.parts[region]]
        grid_members = (problems.tables[upper, None] * grids.size + points).ravel()
        on_grid = offsets.losses(members, grid_members, upper.repeat(len(points))).reshape(-1, len(points))
        which, low, high = leaps(on_grid, grids.regions[region].points)
        if not len(which):
            return []
        owners = upper[which], np.full(len(which), region)
        u = onto_ridge(_Objective(self, grids, offsets, *owners).loss, low, high)
        return [(*owners, u, _Objective(self, grids, problems, *owners).loss(np.arange(len(u)), u))]


@dataclass(frozen=True)
class _Objective:
    """The loss at points of the cube, for starts that each have a problem and a region."""

    envelope: Envelope
    grids: Grids
    problems: Problems
    problem: Rows
    region: Rows

    def hyperparameters(self, starts: Rows, u: Floats) -> Floats:
        counts = self.envelope.counts[self.problems.tables[self.problem[starts]]]
        return self.grids.at(self.region[starts], counts, u)

    def loss(self, starts: Rows, u: Floats) -> Floats:
        # Mirrored points coincide on a face, and several problems often stop at one vertex.
        problem, values = self.problem[starts], self.hyperparameters(starts, u)
        tables = self.problems.tables[problem]
        first, member = _distinct(np.column_stack([tables, values]))
        members = Members(self.envelope.model, self.grids.link, tables[first], values[first])
        asked, answer = _distinct(np.column_stack([member, problem]))
        return self.problems.losses(members, member[asked], problem[asked])[answer]


def _distinct(rows: Floats) -> tuple[Rows, Rows]:
    """One position for each distinct row, and each row's place among those."""
    order = np.lexsort(rows.T)
    is_new = np.append(True, (rows[order[1:]] != rows[order[:-1]]).any(axis=1))
    place = np.empty(len(rows), dtype=np.intp)
    place[order] = np.cumsum(is_new) - 1
    return order[is_new], place
