"""Smaller regions for sets whose hyperparameters move a Beta posterior just as missing outcomes do.

Many members then share one posterior. A proof would have to follow the whole ridge that they form.
"""

import itertools
from dataclasses import replace

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.kernels import Shapes
from .arms import Arms, GroupSet, TwoShapes
from .dirichlet import Dirichlet
from .family import Family
from .neighbourhood import Neighbourhood
from .ranges import Range, Region


def without_overlap(base: Family, shares: list[Range]) -> list[Region] | None:
    """Regions of the base's coordinates and the shares that still reach every posterior; None if unknown."""
    if isinstance(base, Neighbourhood) and not base.epsilon:  # it depends on the base's posterior alone
        inner = without_overlap(base.base, shares)
        return inner and [_leaning(region, lean) for lean in (-1, 1) for region in inner]
    if isinstance(base, Arms) and len(base.regions()) == 1:  # a range of weights is searched in two ways
        pairs = itertools.product(_faces(base.first, shares[0]), _faces(base.second, shares[1]))
        return [Region.box([*first, *second, one, other]) for (first, one), (second, other) in pairs]
    return [_tied(base, shares)] if isinstance(base, Dirichlet) and base.t is None else None


def _leaning(region: Region, lean: int) -> Region:
    def members(counts: Floats, unit: Floats) -> Floats:
        return np.insert(region.members(counts, unit), -2, lean, axis=1)

    return replace(region, members=members, lean=lean)


def _faces(arm: GroupSet, share: Range) -> list[tuple[list[Range], Range]]:
    """Events can pass from the missing to the prior until the share, or the prior, is at an end."""
    own = list(arm.ranges.values())
    if not (isinstance(arm, TwoShapes) and arm.kernel == Shapes.beta and share.is_free):
        return [(own, share)]
    moving = [place for place, trend in enumerate(arm.trends) if trend]
    if not moving or not all(own[place].is_free for place in moving):
        return [(own, share)]
    ends = ([*own[:place], own[place].fixed(arm.trends[place]), *own[place + 1 :]] for place in moving)
    return [(own, share.fixed(-1)), *((face, share) for face in ends)]


def _tied(base: Dirichlet, shares: list[Range]) -> Region:
    """In each group, one axis splits both the prior's weight and the missing into events and others."""
    strength = base.ranges["s"]
    splits = (Range.share((0.0, 1.0), worth) for worth in (strength.high + each.worth for each in shares))
    cube = Region.box([strength, Range.share((0.0, 1.0), strength.high), *splits])

    def members(counts: Floats, unit: Floats) -> Floats:
        s, row, first, second = cube.members(counts, unit).T
        cells = np.array([row * first, row * (1 - first), (1 - row) * second, (1 - row) * (1 - second)])
        cells[cells < 1e-50] = 0  # too small for a prior's share
        return np.column_stack([s, *cells, shares[0].at(first), shares[1].at(second)])

    return Region(cube.points, members, cube.worths)
