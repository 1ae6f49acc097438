"""Functions whose expectations are wanted: of the effect, or of the two logits."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Rows
from ..numerics.roots import Function
from .links import Link


class OfEffect(NamedTuple):
    """`values(at, x)` is a stack (function, node, panel), where `at` counts the rows that were asked for.

    `marks` are its known kinks and steps. Past ±`reach` it is cut off, and stays as it is there.
    """

    values: Function
    marks: Floats = np.empty(0)
    reach: float = np.inf
    is_common: bool = False  # whether all rows have the same functions

    def taken(self, at: Rows) -> "OfEffect":
        return self._replace(values=lambda own, x: self.values(at[own], x))

    def after_one(self) -> "OfEffect":
        """The stack with the constant 1 in front."""
        return self._replace(
            values=lambda at, x: np.concatenate([np.ones((1, *x.shape)), self.values(at, x)])
        )

    def at_points(self, logits: Floats, x: Floats) -> Floats:
        return self.values(np.arange(len(x)), x[None])[:, 0]


class OfRisks(NamedTuple):
    """`values(at, first, second)` is such a stack at two logits. It may step where effects have `levels`."""

    values: Callable[[Rows, Floats, Floats], Floats]
    levels: tuple[tuple[Link, Floats], ...] = ()
    is_common: bool = False

    def taken(self, at: Rows) -> "OfRisks":
        levels = tuple((link, x[at]) for link, x in self.levels)
        return OfRisks(lambda own, first, second: self.values(at[own], first, second), levels, self.is_common)

    def at_points(self, logits: Floats, x: Floats) -> Floats:
        return self.values(np.arange(len(x)), *logits[:, None])[:, 0]


Integrand = OfEffect | OfRisks
