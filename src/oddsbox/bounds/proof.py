"""The one branch and bound. It halves a family's regions until no cell can hold a better member."""

import itertools
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows
from ..posterior.base import Exponential
from ..posterior.questions import Between
from .ceilings import Ceilings, IntervalCeilings
from .grids import Grids
from .problems import Problems
from .search import Search

# From each problem's best gain so far to the ceiling that is low enough.
Target = Callable[[Floats], Floats]

MAX_ROUNDS, FEW = 200, 100
# The order is tried too where Z bends by more than the second, or where rounding may hide its bend.
_ROUNDING, _ROUGH = 1e-7, 0.02
# Cells stop this short of a kink, so that rounding cannot put a corner on the wrong side of it.
_HAIR = 1e-12


class Cells(NamedTuple):
    """Boxes (cell, axis) in the coordinates of the search, each with a ceiling on its members' gains."""

    problem: Rows
    region: Rows
    low: Floats
    high: Floats
    ceiling: Floats

    def take(self, which: Rows | Mask) -> Self:
        return type(self)(*(field[which] for field in self))  # type: ignore[arg-type]

    def halved(self, axes: Mask) -> Self:
        """Each cell, cut across its marked axes."""
        cells = self
        for axis in range(axes.shape[1]):
            parent = np.arange(len(axes)).repeat(1 + axes[:, axis])
            cells, axes, second = cells.take(parent), axes[parent], np.flatnonzero(np.diff(parent) == 0) + 1
            middle = (cells.low[second, axis] + cells.high[second, axis]) / 2
            cells.high[second - 1, axis] = cells.low[second, axis] = middle
        return cells


class Proof:
    """`problems` on one family's `grids`. Where a member beats `best`, that gain and its place are kept."""

    def __init__(self, search: Search, grids: Grids, problems: Problems, best: Floats) -> None:
        assert isinstance(search.model, Exponential)
        self.model, self.data, self.grids, self.problems = search.model, search.data, grids, problems
        kind = IntervalCeilings if isinstance(problems.question, Between) else Ceilings
        self.ceilings, self.best = kind(search.model, grids.link, problems, search.family.is_costly), best
        axes = max(len(region.points) for region in grids.regions)
        self.region, self.place = np.full(len(best), -1), np.zeros((len(best), axes))
        self._is_high = np.array(list(itertools.product((False, True), repeat=axes)))
        # The corners (2, axis, end) at the ends of the edges that meet at the first corner and at the last.
        edges = np.outer(1 << np.arange(axes)[::-1], [0, 1])
        self._edges = np.array([edges, 2**axes - 1 - edges])
        self._first = self._first_cells(axes)

    def is_in_reach(self) -> bool:
        """Whether the parameters that are not natural ones stay fixed in each region."""
        if not (curved := self.model.curved):
            return True
        return not np.ptp(self._natural(self._first, self._corners(self._first))[:, :, curved], axis=1).any()

    def run(self, target: Target, budget: float) -> Floats:
        """For each problem, a gain that no member passes. Past its `budget` of posteriors it stays wide."""
        is_open = target(self.best) < np.inf
        proved, cells = np.where(is_open, self.best, np.inf), self._first.take(is_open[self._first.problem])
        for _ in range(MAX_ROUNDS):
            if not len(cells.problem):
                break
            cells, axes = self._bounded(cells, target)
            spent = self.ceilings.spent + np.bincount(cells.problem, 2.0 ** axes.sum(axis=1), len(proved))
            going = axes.any(axis=1) & (spent <= budget)[cells.problem]
            np.maximum.at(proved, cells.problem[~going], cells.ceiling[~going])
            cells = cells.take(going).halved(axes[going])
        np.maximum.at(proved, cells.problem, cells.ceiling)
        return np.maximum(proved, self.best)

    def _bounded(self, cells: Cells, target: Target) -> tuple[Cells, Mask]:
        """The cells with their ceilings, and the axes across which to cut those that are still too high."""
        ceilings, problem, places = self.ceilings, cells.problem, self._corners(cells)
        corners = self._natural(cells, places)
        gains = ceilings.corner_gains(problem, corners)
        top = np.arange(len(problem)), gains.argmax(axis=1)
        self._meet(cells, places[top], ceilings.gains(problem, corners[top]))
        wanted = target(self.best)[problem]

        # A corner's number has a bit for each axis, so this mirrors each cell to put its top corner first.
        from_top = top[0][:, None], top[1][:, None] ^ np.arange(len(self._is_high))
        corners, gains = corners[from_top], gains[from_top]
        bends = self._bends(problem, pushed := ceilings.pushed(problem, corners))
        weights = self._anchor(gains, bends[:, 0])
        ceiling = np.minimum(cells.ceiling, ceilings.by_convexity(problem, corners, gains, weights, wanted))
        pushes = np.abs(np.diff((corners - pushed)[:, self._edges], axis=3)).sum(axis=(3, 4))
        errors = (bends + pushes).max(axis=1)
        is_smooth = (errors.max(axis=1) > _ROUNDING) & (errors.max(axis=1) < _ROUGH)
        if (rough := (ceiling > wanted) & ~is_smooth).any():
            ceiling[rough] = np.minimum(ceiling[rough], ceilings.by_order(problem[rough], corners[rough]))

        # A round has a fixed cost, so a few cells are cut across several axes at once.
        worst = errors.max(axis=1, keepdims=True, where=np.isfinite(errors), initial=0)
        is_few = np.count_nonzero(ceiling > wanted) < FEW
        axes = ~(errors < worst / (8 if is_few else 1)) & (cells.high - cells.low > 1e-15)
        return cells._replace(ceiling=ceiling), axes & (ceiling > wanted)[:, None]

    def _bends(self, problem: Rows, corners: Floats) -> Floats:
        """The second differences of Z (cell, 2, axis) on the edges at the first corner and at the last."""
        first, last = np.moveaxis(corners[:, self._edges], 3, 0)
        edges = np.stack([first, (first + last) / 2, last], axis=3).reshape(-1, 3, corners.shape[2])
        along = self.ceilings.normalisers(problem.repeat(len(edges) // len(problem)), edges)
        return np.asarray(np.abs(along @ [1, -2, 1]).reshape(first.shape[:3]))

    def _anchor(self, gains: Floats, bends: Floats) -> Floats:
        """Weights that give both ends of each edge about one ceiling. On a steep slope the top has all."""
        falls = -np.diff(self.ceilings.telling_mass(gains)[:, self._edges[0]])[:, :, 0]
        shares = np.clip(np.nan_to_num(0.5 - np.abs(falls) / (4 * bends)), 0, 0.5)[:, None]
        return np.asarray(np.where(self._is_high, shares, 1 - shares).prod(axis=2))

    def _meet(self, cells: Cells, places: Floats, gains: Floats) -> None:
        order = np.flatnonzero(gains > self.best[cells.problem] + 1e-9)
        order = order[np.argsort(gains[order])]  # so that each problem's best is written last
        problem = cells.problem[order]
        self.best[problem], self.region[problem], self.place[problem] = (
            gains[order],
            cells.region[order],
            places[order],
        )

    def _corners(self, cells: Cells) -> Floats:
        return np.where(self._is_high, cells.high[:, None], cells.low[:, None])

    def _natural(self, cells: Cells, places: Floats) -> Floats:
        count = places.shape[1]
        cases = self.problems.cases[cells.problem].repeat(count)
        values = self.grids.at(cells.region.repeat(count), self.data[cases], places.reshape(len(cases), -1))
        return self.model.natural(cases, values).reshape(len(places), count, -1)

    def _first_cells(self, axes: int) -> Cells:
        """A cell for each region that a problem must search, or one between each two of its kinks."""
        parts = []
        for number, direction in self.grids.plain_regions:
            region, problem = (
                self.grids.regions[number],
                np.flatnonzero(self.problems.directions * direction >= 0),
            )
            cuts = np.tile([0.0, 1.0], (len(problem), 1))
            if region.kinks:
                kinks = np.clip(np.nan_to_num(region.kinks(self.data[self.problems.cases[problem]])), 0, 1)
                cuts = np.sort(np.hstack([cuts, np.arcsin(np.sqrt(kinks)) * 2 / np.pi]))
            which, piece = np.nonzero(np.diff(cuts) > 2 * _HAIR)
            low, high = np.zeros((2, len(which), axes))
            high[:, : len(region.points)] = 1
            start, end = cuts[which, piece], cuts[which, piece + 1]
            low[:, 0], high[:, 0] = start + _HAIR * (start > 0), end - _HAIR * (end < 1)
            parts.append(
                (problem[which], np.full(len(which), number), low, high, np.full(len(which), np.inf))
            )
        return Cells(*map(np.concatenate, zip(*parts, strict=True)))
