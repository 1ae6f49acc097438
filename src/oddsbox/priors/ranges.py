"""Hyperparameters, each a number or a range, and the regions that map a unit cube onto a set of them."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..arguments import checked as checked
from ..numerics.arrays import Floats

# What users give, and the form in which a set keeps it.
Given = float | Sequence[float] | Floats
Value = float | tuple[float, float]

STRONG = 300


def checked_share(name: str, given: Any) -> Value:
    """A share of a prior's strength. One too small to compute with is refused, not rounded to 0."""
    value = checked(name, given, 0, 1)
    if any(0 < end < 1e-50 for end in ends_of(value)):
        raise ValueError(f"{name} must be 0 or at least 1e-50; got {given!r}.")
    if isinstance(value, tuple) and value[1] - value[0] < 1e-12:
        raise ValueError(f"{name} must be one number, or a range at least 1e-12 wide; got {given!r}.")
    return value


class Range(NamedTuple):
    """A hyperparameter's interval, crossed in equal steps or in equal ratios, on a grid of `points`.

    `worth` is how many pseudo-observations are moved by crossing it in equal steps. `label` names it
    for a reader, and `group` is 0 or 1 if it belongs to that group.
    """

    low: float
    high: float
    geometric: bool
    points: int
    worth: float = 0.0
    label: str = ""
    group: int | None = None

    @classmethod
    def linear(cls, value: Value, points: int = 7) -> "Range":
        low, high = ends_of(value)
        return cls(low, high, False, points)

    @classmethod
    def share(cls, value: Value, strength: float) -> "Range":
        """A share of this many pseudo-observations. A stronger prior has finer features."""
        low, high = ends_of(value)
        points = 5 + 2 * min(int(math.log10(1 + strength / 0.3)), 4) * (strength > 2)
        return cls(low, high, False, points, strength * (high - low))

    @classmethod
    def positive(cls, value: Value) -> "Range":
        low, high = ends_of(value)
        return cls(low, high, True, min(3 + math.ceil(math.log(high / low) / 2), 15))

    @property
    def is_free(self) -> bool:
        return self.low < self.high

    def named(self, label: str, group: int | None = None) -> "Range":
        return Range(*self[:5], label, group)

    def fixed(self, end: int) -> "Range":
        """Only the high end, for a positive `end`, or only the low one."""
        value = self.high if end > 0 else self.low
        return self._replace(low=value, high=value)

    def at(self, unit: Floats) -> Floats:
        if not self.geometric:
            return interpolate(self.low, self.high, unit)
        inside = np.minimum(self.low * (self.high / self.low) ** unit, self.high)
        return np.where(unit == 1, self.high, inside)


def ends_of(value: Value) -> tuple[float, float]:
    return value if isinstance(value, tuple) else (value, value)


def interpolate(low: float | Floats, high: float | Floats, unit: Floats) -> Floats:
    """Exact at both ends, and never outside them."""
    return np.asarray(np.minimum(np.maximum(low * (1 - unit) + high * unit, low), high))


@dataclass(frozen=True)
class Region:
    """A smooth map from a unit cube into a set. With no axes it is one prior, and nothing is left to search.

    `members(data, unit)` gives the coordinates (point, coordinate), given each point's own data.
    `points` is, for each axis, a grid that is fine enough to tell the basins of a search apart.

    For a proof, any box in the cube must map into the hull of its corners' natural parameters, as it does if
    they are linear along each axis. If not, `kinks(data)` gives the cuts (case, kink) on the first axis.
    `lean` is 1 if only greatest answers can lie in it, and −1 if only least ones can. For an answer that
    falls as the effect rises, it is the other way round.
    """

    points: tuple[int, ...]
    members: Callable[[Any, Floats], Floats]
    worths: tuple[float, ...] = ()
    kinks: Callable[[Any], Floats] | None = None
    lean: int = 0

    @classmethod
    def box(cls, ranges: Sequence[Range]) -> "Region":
        free = [place for place, each in enumerate(ranges) if each.is_free]

        def members(data: Any, unit: Floats) -> Floats:
            values = np.full((len(unit), len(ranges)), [each.low for each in ranges])
            for axis, place in enumerate(free):
                values[:, place] = ranges[place].at(unit[:, axis])
            return values

        return cls(
            tuple(ranges[place].points for place in free),
            members,
            tuple(ranges[place].worth for place in free),
        )

    def zoomed(self) -> list["Region"]:
        """Under a strong prior, a second view of this region that magnifies the faces.

        A posterior changes as much between 1 and 10 pseudo-observations as between 1e7 and 1e8, and on an
        even grid the first of those would lie unseen against a face.
        """
        depths = np.array([math.log(worth) if worth > STRONG else 0.0 for worth in self.worths])
        if not depths.any():
            return []

        def members(data: Any, unit: Floats) -> Floats:
            near, depth = np.minimum(unit, 1 - unit), np.maximum(depths, 1)
            near = np.sinh(2 * depth * near) / np.sinh(depth) / 2
            return self.members(data, np.where(depths > 0, np.where(unit < 0.5, near, 1 - near), unit))

        points = tuple(
            max(count, 3 + 2 * math.ceil(depth)) for count, depth in zip(self.points, depths, strict=True)
        )
        return [Region(points, members, lean=self.lean)]

    def coarsened(self, most: float) -> "Region":
        """The same region with about this many grid points. The finest axes give way, but keep their ends."""
        points = list(self.points)
        while math.prod(points) > most and max(points) > 2:
            points[points.index(max(points))] -= 1
        return replace(self, points=tuple(points))


def corners(ranges: Sequence[Range]) -> Floats:
    return np.array(list(itertools.product(*(sorted({each.low, each.high}) for each in ranges))))
