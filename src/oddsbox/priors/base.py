"""What a set of priors must provide. A new family is one subclass of `JointSet` or of `GroupSet`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.links import Link
from .ranges import Range, Region, Value, corners, ends_of


class PriorSet(ABC):
    """An immutable set of priors. A single prior is a set whose hyperparameters are all numbers."""

    kind: ClassVar[str]  # the public name of its constructor
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    @abstractmethod
    def ranges(self) -> dict[str, Range]:
        """The hyperparameters that can vary, by name, in the order in which arrays hold them."""

    @abstractmethod
    def member(self, values: Sequence[float]) -> "PriorSet":
        """The single prior with these hyperparameters."""

    @abstractmethod
    def describe(self) -> str:
        """The set in words."""

    @abstractmethod
    def for_table(self) -> "JointSet":
        """The priors for a whole table that this set stands for."""

    @property
    def is_single(self) -> bool:
        return not any(each.is_free for each in self.ranges.values())

    @property
    def hyperparameters(self) -> list[float]:
        """A single prior's values: the inverse of `member`."""
        return [each.low for each in self.ranges.values()]

    @property
    def is_limit(self) -> bool:
        """Whether this is an improper prior on the edge of a set, which proper members only approach."""
        return False

    def spec(self) -> dict[str, Any]:
        """The set as plain data, in the form that study files and `from_spec` take."""
        return {"kind": self.kind} | {field.name: _plain(getattr(self, field.name)) for field in fields(self)}

    def __repr__(self) -> str:
        return self._call("r")

    def __str__(self) -> str:
        return ("limit " if self.is_limit else "") + self._call(".6g")

    def _call(self, style: str) -> str:
        def show(value: Any) -> str:
            if isinstance(value, PriorSet):
                return value._call(style)
            if isinstance(value, tuple):
                return f"({', '.join(map(show, value))})"
            return repr(value).removesuffix(".0") if style == "r" else format(value, style)

        given = {field.name: getattr(self, field.name) for field in fields(self)}
        return f"{self.kind}({', '.join(f'{k}={show(v)}' for k, v in given.items() if v is not None)})"


class JointSet(PriorSet):
    """Priors for a whole table. The defaults suit a box of hyperparameters about which nothing is proved."""

    # Posteriors to compute at a time: enough to spread NumPy's overhead, and about a second's work at most.
    batch_size: ClassVar[int] = 4096

    @abstractmethod
    def model(self, counts: Floats) -> Model:
        """The posteriors of members, for these tables (table, 4)."""

    @abstractmethod
    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        """A single prior's posterior by the mpmath route."""

    def for_table(self) -> "JointSet":
        return self

    def refusals(self, counts: Floats, link: Link) -> list[tuple[int, str]]:
        """The tables for which this set gives no posterior of the effect, each with the reason."""
        return []

    def regions(self) -> list[Region]:
        """Regions that cover the set."""
        return [Region.box(list(self.ranges.values()))]

    def extreme_regions(self, link: Link, direction: int) -> list[Region] | None:
        """Regions that hold a prior stochastically above (1) or below (−1) any member; None if unknown."""
        return None

    def vertices(self) -> Floats:
        return corners(list(self.ranges.values()))

    def spread(self, unit: Floats) -> Floats:
        """Members that fill the set as the points (point, hyperparameter) fill the unit cube."""
        return np.array([each.at(u) for each, u in zip(self.ranges.values(), unit.T, strict=True)]).T

    def centred(self, **held: float) -> Floats:
        """The hyperparameters with some held at given values, and the others at their centres."""
        return np.array([held.get(name, (each.low + each.high) / 2) for name, each in self.ranges.items()])


def in_words(value: Value) -> str:
    low, high = ends_of(value)
    return f"{low:.6g}" if low == high else f"from {low:.6g} to {high:.6g}"


def _plain(value: Any) -> Any:
    if isinstance(value, PriorSet):
        return value.spec()
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
