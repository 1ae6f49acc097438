"""The one search over a family: its grids, then a descent from the best points on them."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats, Rows
from ..posterior.questions import Offset
from ..priors.family import Data, Family
from .descent import descend
from .grids import Grids, grids_for
from .members import Members
from .problems import Extremes, Problems
from .starts import basins, grid, leaps, onto_ridge, tolerance_for

_LARGEST = np.finfo(float).max


class Search:
    """One family, the `part`-th of its set, on a batch of data. Posteriors on its grids are kept."""

    def __init__(self, family: Family, part: int, data: Data) -> None:
        self.family, self.part, self.data, self.model = family, part, data, family.model(data)
        self._members: dict[Grids, Members] = {}

    def grids(self, problems: Problems) -> Grids:
        question = problems.question
        return grids_for(self.family, question.link(problems.arguments), question.trend != 0)

    def improve(self, problems: Problems, found: Extremes) -> None:
        """Put this family's best members in `found`, where they beat those there."""
        grids = self.grids(problems)
        if grids not in self._members:
            cases = np.arange(len(self.data)).repeat(grids.size)
            self._members[grids] = Members(self.model, grids.link, cases, grids.on_grids(self.data))
        members, first = self._members[grids], problems.cases * grids.size
        served = problems.directions[:, None] * grids.direction >= 0
        problem, point = served.nonzero()
        losses = np.full(served.shape, np.inf)
        losses[problem, point] = problems.losses(members, first[problem] + point, problem, served.all())
        best = np.where(served, np.minimum(losses, _LARGEST), np.inf).argmin(axis=1)
        found.improve(np.arange(len(best)), losses.min(axis=1), self.part, members.values[first + best])

        for axes in {len(region.points) for region in grids.regions} - {0}:
            starts = []
            for number, (region, part) in enumerate(zip(grids.regions, grids.parts, strict=True)):
                if len(region.points) == axes:
                    which, point = basins(losses[:, part], region.points)
                    on_grid = grid(region.points)[point], losses[which, part.start + point]
                    starts.append((which, np.full(len(which), number), *on_grid))
                    if problems.question.peaks:
                        starts += self._ridge_starts(grids, members, problems, number)
            which, regions, u, loss = map(np.concatenate, zip(*starts, strict=True))
            kept = found.loss[which] > -np.inf  # nothing can better that
            objective = Objective(self, grids, problems, which[kept], regions[kept])
            self.descend(objective, u[kept], loss[kept], tolerance_for(losses), found)

    def descend(
        self, objective: "Objective", u: Floats, loss: Floats, tolerance: Floats, found: Extremes
    ) -> None:
        """Go down from the starts u to local minima, given each problem's tolerance."""
        question, which = objective.problems.question, objective.problem
        u, loss = descend(objective.loss, which, u, loss, tolerance[which] + question.noise, -question.floor)
        found.improve(which, loss, self.part, objective.coordinates(np.arange(len(u)), u))

    def _ridge_starts(
        self, grids: Grids, members: Members, problems: Problems, region: int
    ) -> list[tuple[Rows, Rows, Floats, Floats]]:
        """More starts for upper bounds, where narrow posteriors pass the arguments between grid points."""
        offsets = problems._replace(question=Offset(problems.question.measure), sides=-np.abs(problems.sides))
        upper, points = np.flatnonzero(problems.sides > 0), np.arange(grids.size)[grids.parts[region]]
        grid_members = (problems.cases[upper, None] * grids.size + points).ravel()
        on_grid = offsets.losses(members, grid_members, upper.repeat(len(points))).reshape(-1, len(points))
        which, low, high = leaps(on_grid, grids.regions[region].points)
        if not len(which):
            return []
        owners = upper[which], np.full(len(which), region)
        u = onto_ridge(Objective(self, grids, offsets, *owners).loss, low, high)
        return [(*owners, u, Objective(self, grids, problems, *owners).loss(np.arange(len(u)), u))]


@dataclass(frozen=True)
class Objective:
    """The loss at points of the cube, for starts that each have a problem and a region."""

    search: Search
    grids: Grids
    problems: Problems
    problem: Rows
    region: Rows

    def coordinates(self, starts: Rows, u: Floats) -> Floats:
        data = self.search.data[self.problems.cases[self.problem[starts]]]
        return self.grids.at(self.region[starts], data, u)

    def loss(self, starts: Rows, u: Floats) -> Floats:
        values = self.coordinates(starts, u)
        return self.problems.losses_at(self.search.model, self.grids.link, self.problem[starts], values)
