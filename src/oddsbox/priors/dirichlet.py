"""Dirichlet priors on the four cells, with means in the whole simplex or in a box cut with it."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.conjugate import ShapesModel
from ..posterior.links import LOGIT, Link
from ..rounding import rounded
from .base import JointSet, in_words
from .beta import STRENGTH_LIMITS
from .doubt import Doubt, of_strength
from .ranges import Given, Range, Region, Value, checked, checked_share, ends_of
from .simplex import DIAGONAL, OFF_DIAGONAL, SUM_TOLERANCE, CutBox

CELLS = ("t00", "t01", "t10", "t11")


@dataclass(frozen=True, repr=False, init=False)
class Dirichlet(JointSet):
    """Dirichlet(s·t) priors on the four cell probabilities.

    Parameters
    ----------
    s
        The strength in pseudo-observations: a number or a (low, high) pair, from 1e-12 to 1e12.
    t
        The prior means of the cells in table order, as four numbers or pairs; the box is cut with
        the simplex. Left out, it is the whole simplex: the imprecise Dirichlet model.

    Examples
    --------
    Two imaginary patients, who may fall in any cells:

    >>> import oddsbox as ob
    >>> priors = ob.Dirichlet(s=2)
    """

    s: Value
    t: tuple[Value, ...] | None
    kind = "Dirichlet"

    def __init__(self, s: Given, t: Sequence[Given] | Floats | None = None) -> None:
        object.__setattr__(self, "s", checked("s", s, *STRENGTH_LIMITS))
        object.__setattr__(self, "t", None if t is None else _checked_means(t))

    @cached_property
    def box(self) -> CutBox:
        return CutBox(*np.array([ends_of(cell) for cell in self.t or [(0.0, 1.0)] * 4]).T)

    @cached_property
    def ranges(self) -> dict[str, Range]:
        ranges = {"s": Range.positive(self.s).named("prior strength s")}
        for cell, ends in enumerate(zip(self.box.low.tolist(), self.box.high.tolist(), strict=True)):
            ranges[CELLS[cell]] = Range.linear(ends).named(f"share of {'non-' * (cell % 2)}events", cell // 2)
        return ranges

    @property
    def is_limit(self) -> bool:
        return bool((self.box.high == 0).any())

    def member(self, values: Sequence[float]) -> "Dirichlet":
        return Dirichlet(values[0], values[1:])

    def describe(self) -> str:
        prior = f"The four cells have a Dirichlet prior worth {in_words(self.s)} observations"
        if self.t is None:
            return f"{prior}, shared among them in any way (the imprecise Dirichlet model; Walley 1996)."
        if self.is_single:
            return f"{prior}: {self.told(('the first group', 'the second group'))}."
        a, b, c, d = map(in_words, self.t)
        return (
            f"{prior}, in shares that sum to 1: {a} for the first group's events, {b} for its non-events, "
            f"and {c} and {d} for the second group's."
        )

    def told(self, groups: tuple[str, str]) -> str:
        strength, *shares = self.hyperparameters
        added = []
        for group, own in zip(groups, (shares[:2], shares[2:]), strict=True):
            counts = zip((in_words(strength * share) for share in own), ("event", "non-event"), strict=True)
            if words := [f"{count} {kind}{'s' * (count != '1')}" for count, kind in counts if count != "0"]:
                added.append(f"{' and '.join(words)} added to {group}")
        return ", and ".join(added)

    def doubt(self) -> Doubt:
        family = partial(Dirichlet, t=self.t)
        if self.t is not None:
            return of_strength(family, "Dirichlet priors of each strength, with the same shares", False)
        words = "the imprecise Dirichlet model, which adds s pseudo-observations to the cells in every way"
        return replace(of_strength(family, words, nested=True), overturning=Dirichlet._added)

    def _added(self, groups: tuple[str, str]) -> str:
        strength, *shares = self.hyperparameters
        return "adds " + " and ".join(
            f"{rounded(share * strength, 1, 3)} {'non-' * (cell % 2)}events to {groups[cell // 2]}"
            for cell, share in enumerate(shares)
            if share > 0
        )

    def vertices(self) -> Floats:
        strengths = sorted(set(ends_of(self.s)))
        return np.array([[s, *t] for s, t in itertools.product(strengths, self.box.vertices())])

    def spread(self, unit: Floats) -> Floats:
        return np.column_stack([self.ranges["s"].at(unit[:, 0]), self.box.spread(unit[:, 1:4])])

    def centred(self, **held: float) -> Floats:
        shares = self.box.centre({CELLS.index(name): value for name, value in held.items() if name != "s"})
        return np.append(super().centred(**held)[0], shares)

    def regions(self) -> list[Region]:
        return [self._region(masses) for masses in self.box.slabs()]

    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        # Moving prior mass onto the diagonal raises the first risk and lowers the second.
        mass = self.box.masses[direction > 0]
        if link is not LOGIT:
            return [self._region((mass, mass))]
        strength = Region.box([self.ranges["s"]])
        pairs = (DIAGONAL, mass, direction > 0), (OFF_DIAGONAL, 1 - mass, direction < 0)

        def members(counts: Floats, unit: Floats) -> Floats:
            s = strength.members(counts, unit)[:, 0]
            splits = []
            for pair, share, is_evened in pairs:
                # A product of two gamma variables is greatest when their shapes are as equal as can be.
                low, high = self.box.split_range(pair, share)
                even = share / 2 + (counts[:, pair[1]] - counts[:, pair[0]]) / (2 * s)
                uneven = np.where(even < (low + high) / 2, high, low)
                splits.append(np.minimum(np.maximum(even, low), high) if is_evened else uneven)
            return np.column_stack([s, self.box.point(mass, *splits)])

        def kinks(counts: Floats) -> Floats:
            """Where the even split meets an end of its range, or the uneven one changes ends."""
            strengths = [
                (counts[:, pair[1]] - counts[:, pair[0]]) / (2 * split - share)
                for pair, share, is_evened in pairs
                for ends in [self.box.split_range(pair, share)]
                for split in (ends if is_evened else [sum(ends) / 2])
            ]
            low, high = ends_of(self.s)
            return np.asarray(np.log(np.transpose(strengths) / low) / math.log(high / low))

        return [Region(tuple(2 * points - 1 for points in strength.points), members, kinks=kinks)]

    def rises_with_events(self, link: Link) -> bool:
        return True  # the risks are independent

    def theorem(self, link: Link) -> str:
        if link is not LOGIT:
            return "the effect rises as prior weight moves onto the table's diagonal"
        return "the odds ratio is ordered by the prior's weight on the diagonal and by how evenly it is split"

    def model(self, counts: Floats) -> Model:
        return ShapesModel(counts, lambda counts, values: values[:, :1] * values[:, 1:])

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference import Independent, Risk

        added = (self.ranges["s"].low * self.box.low).tolist()
        first, second = (Risk(counts[i], counts[i + 1], added[i], added[i + 1], "beta") for i in (0, 2))
        return Independent(first, second, measure, digits, lean)

    def _region(self, masses: tuple[float, float]) -> Region:
        """The priors whose mass on the diagonal is in this range, with any split that has slack."""
        strength, middle = self.ranges["s"].high, sum(masses) / 2
        slack = self.box.has_slack(DIAGONAL, middle), self.box.has_slack(OFF_DIAGONAL, 1 - middle)
        splits = [Range.share((0.0, float(free)), strength) for free in slack]
        along = Range.share(masses, strength)
        along = along._replace(points=max(3, math.ceil(along.points * (masses[1] - masses[0]) ** 0.5)))
        cube = Region.box([self.ranges["s"], along, *splits])

        def members(counts: Floats, unit: Floats) -> Floats:
            s, mass, on, off = cube.members(counts, unit).T
            return np.column_stack([s, self.box.point_at(mass, on, off)])

        return replace(cube, members=members)


def _checked_means(t: Any) -> tuple[Value, ...]:
    if isinstance(t, str) or not hasattr(t, "__len__") or getattr(t, "ndim", 1) == 0 or len(t) != 4:
        raise ValueError(
            f"t must be four numbers or (low, high) pairs, in table order a, b, c, d; got {t!r}."
        )
    cells = tuple(checked_share(f"t[{place}]", cell) for place, cell in enumerate(t))
    least, most = np.sum([ends_of(cell) for cell in cells], axis=0)
    if least > 1 + SUM_TOLERANCE or most < 1 - SUM_TOLERANCE:
        sums = (
            f"sum to {least:.10g}"
            if least == most
            else f"can only sum to between {least:.10g} and {most:.10g}"
        )
        raise ValueError(f"t must allow four shares that sum to 1, but {t!r} {sums}, so the set is empty.")
    return cells
