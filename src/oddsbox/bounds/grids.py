"""The parts of a set that a question must search, as few as the set's theorems allow, and their grids."""

import itertools
from functools import lru_cache

import numpy as np

from ..numerics.arrays import Floats, Rows
from ..posterior.links import Link
from ..priors.base import JointSet
from .search import grid, to_unit

MAX_GRID = 8000


class Grids:
    """Regions, with their grids laid end to end. A region with no axes is one point: a proved prior.

    For each of the `size` points, `direction` is 1 or −1 if it serves only the search for the greatest
    or the least posterior, and 0 if it serves any; `searched` is whether its region has axes.
    """

    def __init__(self, priors: JointSet, link: Link, monotone: bool) -> None:
        least, greatest = (priors.extreme_regions(link, way) if monotone else None for way in (-1, 1))
        ways = {-1: least, 1: greatest} if least and greatest else {0: priors.regions()}
        views = [
            (way, view) for way, regions in ways.items() for region in regions for view in region.with_zoom()
        ]
        directions = [way for way, _ in views]
        self.regions = [view.coarsened(MAX_GRID / len(views)) for _, view in views]
        self._units = [to_unit(grid(region.points)) for region in self.regions]
        sizes = [len(unit) for unit in self._units]
        self.link, self.size, self.width = link, sum(sizes), len(priors.ranges)
        self.parts = [slice(*ends) for ends in itertools.pairwise([0, *itertools.accumulate(sizes)])]
        self.direction, self.searched = (
            np.array(directions).repeat(sizes),
            (np.array(sizes) > 1).repeat(sizes),
        )

    def on_grids(self, counts: Floats) -> Floats:
        """The hyperparameters at every grid point, table after table."""
        values = np.empty((len(counts), self.size, self.width))
        for region, unit, part in zip(self.regions, self._units, self.parts, strict=True):
            table, point = np.divmod(np.arange(len(counts) * len(unit)), len(unit))
            values[table, part.start + point] = region.members(counts[table], unit[point])
        return values.reshape(-1, self.width)

    def at(self, regions: Rows, counts: Floats, u: Floats) -> Floats:
        """The hyperparameters at points u, each on its own region and for its own table."""
        values = np.empty((len(u), self.width))
        for number in np.unique(regions):
            own = regions == number
            values[own] = self.regions[number].members(counts[own], to_unit(u[own]))
        return values


# Sets are immutable, and one set usually meets many tables.
grids_for = lru_cache(maxsize=32)(Grids)
