"""The analysis of a pool: of its mean effect, of a new study's effect, or of τ."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from ... import arguments
from ...bounds.answer import Bounds
from ...data.counts import Kind
from ...numerics.arrays import Floats
from ...posterior.links import LOGIT
from ...posterior.measures import MEASURES, Measure
from ...posterior.pooled.pool import Pool
from ...priors.family import Family, Member
from ...priors.heterogeneity import HalfNormal, Heterogeneity, Tau, as_heterogeneity
from ...priors.normal import Normal
from ...priors.pooled import Pooled
from ...text import capital
from ..result import Analysis
from .review import Review

DEFAULT_PRIORS, DEFAULT_HETEROGENEITY, COMMON = Normal(0, (1, 4)), HalfNormal((0.25, 1)), Tau(0)


class _Spread(Measure):
    @property
    def support(self) -> tuple[float, float]:
        return 0.0, np.inf

    def from_link(self, difference: Floats) -> Floats:
        return np.maximum(difference, 0)

    def __reduce__(self) -> Any:
        return "TAU"


TAU = _Spread("tau", "τ", "between-study sd", LOGIT, is_ratio=False)


@dataclass(frozen=True, eq=False, repr=False)
class PoolAnalysis(Analysis):
    review: Review
    heterogeneity: Heterogeneity
    baseline: float | None = None
    of: str = "effect"
    route = "SciPy"

    def __post_init__(self) -> None:
        if (
            self.baseline is not None
            and not 1e-12 <= arguments.number("baseline", self.baseline) <= 1 - 1e-12
        ):
            raise ValueError(
                f"baseline must be a risk for the second group, above 0 and below 1; got {self.baseline:g}."
                + arguments.percent_hint(self.baseline)
            )
        if self.baseline is None and self.measure.link is not LOGIT:
            raise ValueError(
                f"baseline is needed for a pool's {self.measure.label}, as the tables share only an odds "
                "ratio. Give a risk for the second group, such as 0.2, or use the odds ratio."
            )
        super().__post_init__()

    @property
    def data(self) -> Pool:
        return self.review.pool

    @cached_property
    def families(self) -> dict[str, Family]:
        return {
            name: Pooled(family, self.heterogeneity, self.of, self.baseline and float(self.baseline))
            for name, family in self.priors.families().items()
        }

    @property
    def is_common(self) -> bool:
        """Whether all the tables have one odds ratio."""
        return self.heterogeneity == COMMON

    @property
    def groups(self) -> tuple[str, str]:
        return self.review.groups

    @property
    def headline(self) -> tuple[str, ...]:
        review, about = self.review, {"effect": "", "new_study": ": a new study", "tau": ": heterogeneity"}
        event = [f"Event: {review.event}"] * (review.event != "event")
        pooled = f"{' against '.join(review.groups)}, {review.counted(len(review.counts))}{about[self.of]}"
        return *event, pooled, *self.caveats

    @property
    def caveats(self) -> list[str]:
        """What every figure must say. Many rows that were left out are named by their numbers."""
        review, lines = self.review, [self.review.left_out] * bool(self.review.missing)
        if len(review.missing) > 3:
            numbers = map(str, review.frame.index[review.kinds == Kind.MISSING])
            lines = [f"{len(review.missing):,} rows left out for missing counts: {', '.join(numbers)}"]
        return lines if self.measure.link is LOGIT else [capital(self.at_baseline), *lines]

    @property
    def at_baseline(self) -> str:
        return f"at a risk of {self.baseline:.6g} in {self.groups[1]}"

    def before(self) -> Self:
        return replace(self, review=self.review.only(np.zeros(len(self.review.frame), dtype=bool)))

    @property
    def quantity_names(self) -> tuple[str, ...]:
        return tuple(name for name in super().quantity_names if self.of != "tau" or name != "expected_log_or")

    @cached_property
    def effect(self) -> Self:
        """The analysis of the mean effect."""
        return self._about("effect")

    @cached_property
    def new_study(self) -> Self:
        """The same questions, about the true effect in a new study."""
        return self._about("new_study")

    @cached_property
    def tau(self) -> Self:
        """The same questions, about the between-study standard deviation of the log odds ratio."""
        return self._about("tau")

    @cached_property
    def common(self) -> Self:
        """The same analysis with one effect common to all the tables."""
        return self if self.is_common else replace(self, heterogeneity=COMMON)

    def expectation(self, f: Callable[..., Any], *, of: Literal["effect", "risks"] = "effect") -> Bounds:
        if of == "risks":
            raise ValueError(
                "A pool has no one pair of risks: give a function of the effect, and leave out of."
            )
        return super().expectation(f, of=of)

    def expected_log_or(self) -> Bounds:
        return self.effect.expected_log_or() if self.of == "tau" else super().expected_log_or()

    def exact(self, member: Member, measure: str, digits: int, lean: int) -> Any:
        from ...reference import Pool as Reference

        measure = "log_or" if self.of == "tau" else measure  # any scale with no ends
        spread = as_heterogeneity(member.heterogeneity)
        values = tuple(each.low for each in spread.ranges.values())
        return member.prior.exact(
            Reference(self._tables, spread.kind, values, self.of, self.baseline), measure, digits, lean
        )

    @cached_property
    def _tables(self) -> Any:
        from ...reference.studies import Tables

        return Tables(self.review.counts.tolist())

    def _about(self, of: str) -> Self:
        measure = TAU if of == "tau" else MEASURES["or"] if self.of == "tau" else self.measure
        return self if of == self.of else replace(self, of=of, measure=measure)
