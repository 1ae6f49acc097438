"""The least and greatest answers over a set of priors, for a batch of tables."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..links import Link
from ..priors.base import JointSet
from ..priors.ranges import Chart
from .members import Members
from .questions import Question
from .search import basins, descend, grid, to_unit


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
        return np.where(self.sides[problems] > 0, -greatest, least)


class Atlas(NamedTuple):
    """Charts, the direction that each serves (0 for both), and the members on their grids for every table."""

    charts: list[Chart]
    directions: list[int]
    members: Members


def charts_for(priors: JointSet, link: Link, monotone: bool) -> tuple[list[Chart], list[int]]:
    """The charts that must be searched, as few as the set's theorems allow, with their directions."""
    least, greatest = (priors.extreme_charts(link, direction) if monotone else None for direction in (-1, 1))
    if least and greatest:
        return least + greatest, [-1] * len(least) + [1] * len(greatest)
    charts = priors.charts()
    return charts, [0] * len(charts)


class Envelope:
    """Bounds for the tables `counts` (table, 4). The posteriors on each grid are kept for later questions."""

    def __init__(self, priors: JointSet, counts: Floats) -> None:
        self.priors, self.counts, self.model = priors, counts, priors.model(counts)
        self._atlases: dict[tuple[Link, bool], Atlas] = {}

    def both(self, question: Question, *arguments: float | tuple[float, float]) -> Extremes:
        """The lower bounds for all tables, then the upper ones. A pair gives each side its own argument."""
        count = len(self.counts)
        per_side = np.array([np.broadcast_to(argument, 2) for argument in arguments], dtype=float).reshape(
            -1, 2
        )
        tables, sides = np.tile(np.arange(count), 2), np.repeat([-1, 1], count)
        return self.solve(Problems(question, tables, sides, np.repeat(per_side, count, axis=1)))

    def solve(self, problems: Problems) -> Extremes:
        question, count = problems.question, len(problems.tables)
        link = question.link(problems.arguments)
        atlas = self._atlas(link, question.trend != 0)
        loss, prior = np.full(count, np.inf), np.empty((count, atlas.members.values.shape[1]))
        proved = np.ones(count, dtype=bool)

        def keep(which: Rows, losses: Floats, values: Floats) -> None:
            order = np.argsort(-losses, kind="stable")  # the best of a repeated problem is written last
            order = order[losses[order] <= loss[which[order]]]
            loss[which[order]], prior[which[order]] = losses[order], values[order]

        starts: dict[int, list[tuple[Floats | Rows, ...]]] = {}
        for number, (which, members, losses) in enumerate(self._on_grids(atlas, problems)):
            best = (np.arange(len(which)), losses.argmin(axis=1))
            keep(which, losses[best], atlas.members.values[members[best]])
            if points := atlas.charts[number].points:
                proved[which] = False
                row, point = basins(losses, points)
                tolerance = _tolerance(losses)[row] + question.noise
                start = (
                    np.full(len(row), number),
                    which[row],
                    grid(points)[point],
                    losses[row, point],
                    tolerance,
                )
                starts.setdefault(len(points), []).append(start)
        for alike in starts.values():
            keep(*self._refine(atlas.charts, link, problems, *map(np.concatenate, zip(*alike, strict=True))))
        with np.errstate(over="ignore"):
            return Extremes(question.value(-problems.sides * loss) + 0.0, prior, proved)

    def _atlas(self, link: Link, monotone: bool) -> Atlas:
        if (link, monotone) not in self._atlases:
            charts, directions = charts_for(self.priors, link, monotone)
            tables, values = [], []
            for chart in charts:
                unit = to_unit(grid(chart.points))
                tables.append(np.repeat(np.arange(len(self.counts)), len(unit)))
                values.append(chart.members(self.counts[tables[-1]], np.tile(unit, (len(self.counts), 1))))
            members = Members(self.model, link, np.concatenate(tables), np.concatenate(values))
            self._atlases[link, monotone] = Atlas(charts, directions, members)
        return self._atlases[link, monotone]

    def _on_grids(self, atlas: Atlas, problems: Problems) -> list[tuple[Rows, Rows, Floats]]:
        """For each chart: the problems that it serves, and their members and losses (problem, point)."""
        served, members, first = [], [], 0
        for chart, direction in zip(atlas.charts, atlas.directions, strict=True):
            size = len(grid(chart.points))
            served.append(np.flatnonzero(problems.sides * problems.question.trend * direction >= 0))
            members.append(first + size * problems.tables[served[-1], None] + np.arange(size))
            first += size * len(self.counts)
        owners = [np.repeat(which, block.shape[1]) for which, block in zip(served, members, strict=True)]
        losses = problems.losses(atlas.members, np.concatenate(members, axis=None), np.concatenate(owners))
        parts = np.split(losses, np.cumsum([block.size for block in members])[:-1])
        return [(s, m, part.reshape(m.shape)) for s, m, part in zip(served, members, parts, strict=True)]

    def _refine(
        self,
        charts: list[Chart],
        link: Link,
        problems: Problems,
        chart: Rows,
        problem: Rows,
        u: Floats,
        loss: Floats,
        tolerance: Floats,
    ) -> tuple[Rows, Floats, Floats]:
        """Descend from all starts together: their problems, least losses and hyperparameters."""

        def values_at(starts: Rows, points: Floats) -> Floats:
            values = np.empty((len(starts), len(self.priors.ranges)))
            for number in np.unique(chart[starts]):
                at = np.flatnonzero(chart[starts] == number)
                counts = self.counts[problems.tables[problem[starts[at]]]]
                values[at] = charts[number].members(counts, to_unit(points[at]))
            return values

        def objective(starts: Rows, points: Floats) -> Floats:
            # Mirrored points coincide on a face, and several problems often stop at one vertex.
            owner, values = problem[starts], values_at(starts, points)
            first, member = _distinct(np.column_stack([problems.tables[owner], values]))
            members = Members(self.model, link, problems.tables[owner[first]], values[first])
            asked, answer = _distinct(np.column_stack([member, owner]))
            return problems.losses(members, member[asked], owner[asked])[answer]

        u, loss = descend(objective, u, loss, tolerance)
        return problem, loss, values_at(np.arange(len(u)), u)


def _tolerance(losses: Floats) -> Floats:
    """A gain too small to pursue, given how much each problem's losses vary over the grid."""
    least = losses.min(axis=1, initial=np.finfo(float).max, where=np.isfinite(losses))
    most = np.where(np.isfinite(losses), losses, least[:, None]).max(axis=1)
    return np.asarray(1e-11 * np.minimum(most - least, 1) + 4e-15 * np.minimum(np.abs(least), 1e4))


def _distinct(rows: Floats) -> tuple[Rows, Rows]:
    """One position for each distinct row, and each row's place among those."""
    order = np.lexsort(rows.T)
    is_new = np.append(True, (rows[order[1:]] != rows[order[:-1]]).any(axis=1))
    place = np.empty(len(rows), dtype=np.intp)
    place[order] = np.cumsum(is_new) - 1
    return order[is_new], place
