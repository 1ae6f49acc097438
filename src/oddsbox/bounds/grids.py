"""The parts of a set that a question must search, as few as the set's theorems allow, and their grids."""

import itertools
from functools import lru_cache

import numpy as np

from ..numerics.arrays import Floats, Rows
from ..posterior.links import Link
from ..priors.family import Data, Family
from .starts import grid, to_unit

MAX_GRID, MAX_AXES = 8000, 12


class Grids:
    """Regions, with their grids laid end to end. A region with no axes is one point: a proved prior.

    For each of the `size` points, `direction` is 1 or −1 if it serves only the search for the greatest
    or the least posterior, and 0 if it serves any.
    """

    def __init__(self, family: Family, link: Link, monotone: bool) -> None:
        least, greatest = (family.extreme_regions(link, way) if monotone else None for way in (-1, 1))
        ways = {-1: least, 1: greatest} if least and greatest else {0: family.regions()}
        plain = [(way or region.lean, region) for way, regions in ways.items() for region in regions]
        views = plain + [(way, view) for way, region in plain for view in region.zoomed()]
        # The places and directions of those that a proof must cover.
        self.plain_regions = [(place, way) for place, (way, region) in enumerate(plain) if region.points]
        if (axes := max(len(view.points) for _, view in views)) > MAX_AXES:
            raise ValueError(
                f"This question leaves {axes} hyperparameters to search, and the limit is {MAX_AXES}. "
                "Give some of them one value."
            )
        directions = [way for way, _ in views]
        self.regions = [view.coarsened(MAX_GRID / len(views)) for _, view in views]
        self._units = [to_unit(grid(region.points)) for region in self.regions]
        sizes = [len(unit) for unit in self._units]
        self.link, self.size, self.width = link, sum(sizes), len(family.ranges)
        self.parts = [slice(*ends) for ends in itertools.pairwise([0, *itertools.accumulate(sizes)])]
        self.direction, self.is_searched = np.array(directions).repeat(sizes), axes > 0

    def on_grids(self, data: Data) -> Floats:
        """The coordinates at every grid point, case after case."""
        values = np.empty((len(data), self.size, self.width))
        for region, unit, part in zip(self.regions, self._units, self.parts, strict=True):
            case, point = np.divmod(np.arange(len(data) * len(unit)), len(unit))
            values[case, part.start + point] = region.members(data[case], unit[point])
        return values.reshape(-1, self.width)

    def at(self, regions: Rows, data: Data, u: Floats) -> Floats:
        """The coordinates at points u, each on its own region and for its own case."""
        values = np.empty((len(u), self.width))
        for number in np.unique(regions):
            own = regions == number
            region = self.regions[number]
            values[own] = region.members(data[own], to_unit(u[own, : len(region.points)]))
        return values


# Sets are immutable, and one set usually meets many tables.
grids_for = lru_cache(maxsize=128)(Grids)
