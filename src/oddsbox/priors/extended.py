"""A family of priors with more coordinates after its own, which say how it meets a kind of data."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Floats
from .family import Data, Family
from .ranges import Range, Region, corners


@dataclass(frozen=True)
class Extended(Family):
    """Each member of `base` with each point of a box."""

    base: Family

    @property
    @abstractmethod
    def own(self) -> dict[str, Range]:
        """The added coordinates."""

    def data_at(self, data: Data, own: Floats) -> Data:
        """The data by which the base places its regions, at each of these added coordinates."""
        return data

    @cached_property
    def ranges(self) -> dict[str, Range]:
        return self.base.ranges | self.own

    @property
    def odds_factor(self) -> float:
        return self.base.odds_factor

    @property
    def is_costly(self) -> bool:
        return self.base.is_costly

    def regions(self) -> list[Region]:
        return [self.product(region, list(self.own.values())) for region in self.base.regions()]

    def vertices(self) -> Floats:
        added = corners(list(self.own.values()))
        return np.array([[*vertex, *corner] for vertex in self.base.vertices() for corner in added])

    def spread(self, unit: Floats) -> Floats:
        first = len(self.base.ranges)
        added = (each.at(u) for each, u in zip(self.own.values(), unit.T[first:], strict=True))
        return np.column_stack([self.base.spread(unit[:, :first]), *added])

    def centred(self, **held: float) -> Floats:
        others = {name: value for name, value in held.items() if name not in self.own}
        return np.append(self.base.centred(**others), super().centred(**held)[len(self.base.ranges) :])

    def product(self, region: Region, ranges: Sequence[Range]) -> Region:
        """A region of the base, with each point of a box of added coordinates that leaves its kinks put."""
        box, axes = Region.box(ranges), len(region.points)

        def members(data: Data, unit: Floats) -> Floats:
            added = box.members(data, unit[:, axes:])
            return np.column_stack([region.members(self.data_at(data, added), unit[:, :axes]), added])

        def kinks(data: Data) -> Floats:
            assert region.kinks
            return region.kinks(self.data_at(data, box.members(data, np.zeros((len(data), len(box.points))))))

        worths = (region.worths or (0.0,) * axes) + box.worths
        return Region(region.points + box.points, members, worths, region.kinks and kinks, region.lean)
