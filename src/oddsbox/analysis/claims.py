"""Claims about an effect, such as RR < 0.9, and several sets of priors held against them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from ..bounds.answer import Bounds
from ..errors import ConvergenceError
from ..posterior.measures import Measure
from ..priors.base import PriorSet
from ..priors.union import AnyOf
from .criterion import DEPENDS, GREATER, LESS, Criterion
from .result import Analysis

Answer = TypeVar("Answer")


class Claim(NamedTuple):
    """That the effect is "greater" or "less" than a criterion's threshold."""

    criterion: Criterion
    side: str = GREATER

    @classmethod
    def parse(cls, text: object, level: float, example: str = '"rr < 0.9"') -> "Claim":
        """From text such as "rr < 0.9"."""
        match = re.fullmatch(
            r"\s*(\w+)\s*([<>])\s*([-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*", str(text)
        )
        if not match:
            raise ValueError(f"cannot read {text!r}: give < or > and a number, as in {example}.")
        criterion = Criterion.of(match[1], level, float(match[3].replace("−", "-")))
        return cls(criterion, LESS if match[2] == "<" else GREATER)

    def chance(self, greater: Bounds) -> tuple[float, float]:
        """The bounds on its probability, from those on P(effect > threshold)."""
        return (
            (greater.lower, greater.upper) if self.side == GREATER else (1 - greater.upper, 1 - greater.lower)
        )


def opened(priors: Mapping[str, PriorSet]) -> dict[str, PriorSet]:
    """The sets with each union replaced by its parts. A lone union's name is left out of theirs."""
    parts = {}
    for name, each in priors.items():
        prefix = f"{name}: " * (len(priors) > 1)
        if isinstance(each, AnyOf):
            inner = {prefix + (str(part) if own == repr(part) else own): part for own, part in each.parts}
            named = opened(inner) if len(inner) == len(each.parts) else {name: each}
        else:
            named = {name: each}
        for title, part in named.items():
            while title in parts or (title != name and title in priors):
                title += "′"
            parts[title] = part
    return parts


@dataclass
class Comparison:
    """The same data under several sets. One that gives no answer has None, and stops no other.

    `problems` holds each such reason, by the set and the measure, and `failures` those of them that are
    no refusal but a computation that did not converge.
    """

    analyse: Callable[[PriorSet, Measure], Analysis]
    priors: Mapping[str, PriorSet]
    claims: Sequence[Claim]
    problems: dict[tuple[PriorSet, Measure], str] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    _results: dict[tuple[PriorSet, Measure], Analysis | None] = field(default_factory=dict)

    @cached_property
    def parts(self) -> dict[str, PriorSet]:
        return opened(self.priors)

    def result(self, priors: PriorSet, measure: Measure) -> Analysis | None:
        if (priors, measure) not in self._results:
            try:
                self._results[priors, measure] = self.analyse(priors, measure)
            except ValueError as refusal:
                self._results[priors, measure], self.problems[priors, measure] = None, str(refusal)
        return self._results[priors, measure]

    def bound(self, priors: PriorSet, name: str, criterion: Criterion) -> Bounds | None:
        return self._asked(priors, name, criterion, lambda result: result.bound(name, criterion))

    def verdict(self, priors: PriorSet, criterion: Criterion) -> str | None:
        return self._asked(priors, "verdict", criterion, lambda result: result.judge(criterion))

    def verdicts(self, criterion: Criterion) -> tuple[dict[str, str | None], str | None]:
        """Each part's verdict, and that of them all together."""
        each = {name: self.verdict(priors, criterion) for name, priors in self.parts.items()}
        first, *others = distinct = set(each.values())
        return each, None if None in distinct else DEPENDS if others else first

    def is_ever_shown(self, claim: Claim) -> bool:
        """Whether some prior gives the claim the probability that a verdict needs."""
        found = (self.bound(each, "p_greater", claim.criterion) for each in self.parts.values())
        return any(each and claim.chance(each)[1] >= claim.criterion.ends[1] for each in found)

    def check(self) -> None:
        """Raise an error if a computation failed, or if no set gave any answer."""
        for what, reason in self.failures.items():
            raise ConvergenceError(f"The {what} could not be computed. {reason}")
        if not any(self._results.values()):
            raise ValueError(next(iter(self.problems.values())))

    def _asked(
        self, priors: PriorSet, name: str, criterion: Criterion, ask: Callable[[Analysis], Answer]
    ) -> Answer | None:
        measure = criterion.measure
        what = f"{name} of the {measure.label}, against {criterion.threshold:.12g}, under {priors},"
        if (result := self.result(priors, measure)) is None or what in self.failures:
            return None
        try:
            return ask(result)
        except ConvergenceError as error:
            self.failures[what] = str(error)
            self.problems[priors, measure] = f"The {name} could not be computed. {error}"
            return None
