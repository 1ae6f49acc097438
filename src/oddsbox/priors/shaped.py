"""What Beta and Kumaraswamy boxes share: two shapes, with the risk rising in α and falling in β."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

from ..numerics.arrays import Floats
from .arms import TwoShapes
from .base import in_words
from .ranges import Given, Range, Value, checked


@dataclass(frozen=True, repr=False, init=False)
class ShapeBox(TwoShapes):
    alpha: Value
    beta: Value
    limits: ClassVar[tuple[float, float]]
    trends = (1, -1)

    def __init__(self, alpha: Given, beta: Given) -> None:
        object.__setattr__(self, "alpha", checked("alpha", alpha, *self.limits))
        object.__setattr__(self, "beta", checked("beta", beta, *self.limits))

    @cached_property
    def ranges(self) -> dict[str, Range]:
        return {"alpha": Range.positive(self.alpha).named("α"), "beta": Range.positive(self.beta).named("β")}

    def member(self, values: Sequence[float]) -> Self:
        return type(self)(*values)

    def prior_shapes(self, values: Floats) -> Floats:
        return values

    def in_words(self) -> str:
        if not any(each.is_free for each in self.ranges.values()):
            return f"a {self.kind}({in_words(self.alpha)}, {in_words(self.beta)}) prior"
        return f"a {self.kind} prior with α {in_words(self.alpha)} and β {in_words(self.beta)}"
