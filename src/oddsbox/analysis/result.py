"""Data, a set of priors and a measure: every question that can be asked of them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np

from .. import arguments
from ..bounds.answer import Bounds
from ..bounds.envelope import Envelope
from ..bounds.pbox import PBox
from ..bounds.problems import Arguments, Problems
from ..data.table import GROUPS
from ..errors import ConvergenceError
from ..posterior.links import LOG
from ..posterior.measures import MEASURES, Measure
from ..posterior.mixtures import Weight
from ..posterior.questions import Between, Density, Moment, Quantile, Question, Tail
from ..posterior.utility import Expectation
from ..priors.base import PriorSet
from ..priors.family import Data, Family, Member
from .criterion import VERDICTS, Criterion
from .quantities import QUANTITIES
from .samples import samples

MAX_ORDER = 1e6


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(ABC):
    """Each question is computed when first asked, and returns `Bounds`.

    A kind of data is a subclass with its own fields.
    """

    priors: PriorSet
    measure: Measure
    route: ClassVar[str] = "mpmath"  # what `exact` computes with

    def __post_init__(self) -> None:
        if reason := self._refusal(self.measure):
            raise ValueError(reason)

    @property
    @abstractmethod
    def data(self) -> Data:
        """The data as `families` take them: a batch of one case."""

    @abstractmethod
    def exact(self, member: Member, measure: str, digits: int, lean: int) -> Any:
        """A member's posterior by the mpmath route."""

    @cached_property
    def families(self) -> dict[str, Family]:
        """Everything that is free to vary."""
        return self.priors.families()

    @property
    def quantity_names(self) -> tuple[str, ...]:
        """The rows of its summary."""
        is_refused = bool(self._refusal(MEASURES["log_or"]))
        return tuple(name for name in QUANTITIES if name != "expected_log_or" or not is_refused)

    @property
    def headline(self) -> tuple[str, ...]:
        """The lines that name its data above a figure."""
        return ()

    @property
    def groups(self) -> tuple[str, str]:
        return GROUPS

    @property
    def counts(self) -> tuple[float, ...] | None:
        """The cells a, b, c and d, if its data are one table."""
        return None

    def under(self, priors: PriorSet, measure: Measure) -> Self:
        """The same data under other priors, or of another measure; or itself, with what it has computed."""
        is_own = (priors, measure) == (self.priors, self.measure)
        return self if is_own else replace(self, priors=priors, measure=measure)

    def before(self) -> Self:
        """The same analysis with no data."""
        raise ValueError("This kind of analysis has no form without data.")

    def mean(self) -> Bounds:
        """The posterior mean of the effect."""
        return self.bound("mean", self.criterion())

    def expected_log_or(self) -> Bounds:
        """The posterior mean of the log odds ratio, whatever the measure."""
        if reason := self._refusal(MEASURES["log_or"]):
            raise ValueError(reason)
        return self.bound("expected_log_or", self.criterion())

    def variance(self) -> Bounds:
        """The posterior variance of the effect."""
        return self.bound("variance", self.criterion())

    def moment(self, order: float) -> Bounds:
        """E[OR^order] or E[RR^order], for any real order. A moment that does not exist is `inf`."""
        if not self.measure.is_ratio:
            raise ValueError(
                f"moment is for 'or' and 'rr'. For the {self.measure.label}, use mean and variance."
            )
        if abs(order := arguments.number("The order", order)) > MAX_ORDER:
            raise ValueError(f"The order must be at most {MAX_ORDER:g} in size; got {order:g}.")
        return self.ask(Moment(self.measure, order))

    def expectation(self, f: Callable[..., Any], *, of: Literal["effect", "risks"] = "effect") -> Bounds:
        """The lower and upper posterior expectation of f(effect) or, `of` the "risks", of f(first, second).

        f takes and returns arrays, and may have kinks and steps. A monotone one is much quicker. If f is
        NaN where the posterior has mass, or its integral does not converge, that is an error.
        """
        if not callable(f):
            raise TypeError(f"f must be a function, such as lambda x: np.maximum(x - 1, 0); got {f!r}.")
        if of not in ("effect", "risks"):
            raise ValueError(f'of must be "effect" or "risks"; got {of!r}.')
        if of == "risks" and (reason := self._refusal(MEASURES["rd"])):
            raise ValueError(reason)
        # Under a prior on the risk ratio, no theorem orders the two risks together.
        is_ordered = of == "effect" or all(e.prior_link is not LOG for e in self.priors.families().values())
        is_free = any(region.points for family in self.families.values() for region in family.regions())
        asked = self.families.values(), self.data, self.measure, of == "risks"
        fine = samples(*asked) if is_ordered and is_free else ()
        return self.envelope.bounds(Expectation(self.measure, f, of == "risks", fine), ())[0]

    def posterior_weight(self, *, group: int | None = None) -> Bounds:
        """The posterior weight of a `Mixture`'s first part. If both groups have one, `group` is 1 or 2."""
        mixtures = {None if own is None else own + 1: each for own, each in self.priors.mixtures().items()}
        if not mixtures:
            raise ValueError(f"posterior_weight needs a Mixture, by itself or in Arms; got {self.priors}.")
        if group is None and len(mixtures) == 1:
            (group,) = mixtures
        if group not in mixtures:
            raise ValueError(
                f"group must be one with a mixture: {' or '.join(map(str, mixtures))}; got {group!r}."
            )
        return self.ask(Weight(self.measure, mixtures[group]))

    def cdf(self, value: float) -> Bounds:
        """P(effect ≤ value)."""
        return self.ask(Tail(self.measure, -1), arguments.number("The value", value))

    def density(self, value: float) -> Bounds:
        """The posterior density of the effect at a value."""
        return self.ask(Density(self.measure), arguments.number("The value", value))

    def quantile(self, p: float) -> Bounds:
        """The value that the effect is below with probability p."""
        return self.ask(Quantile(self.measure), arguments.probability(p))

    def probability(self, low: float = -math.inf, high: float = math.inf) -> Bounds:
        """P(low < effect ≤ high). With one argument, P(effect > low)."""
        low, high = arguments.number("low", low), arguments.number("high", high)
        if low > high:
            raise ValueError(f"The interval ({low:g}, {high:g}) is reversed. Give the low end first.")
        if high >= self.measure.support[1]:
            return self.ask(Tail(self.measure, 1), low)
        return (
            self.cdf(high) if low <= self.measure.support[0] else self.ask(Between(self.measure), low, high)
        )

    def interval(self, level: float = 0.95) -> Bounds:
        """The robust interval: the envelope of every prior's equal-tailed credible interval at this level."""
        question, ends = Quantile(self.measure), arguments.tail_probabilities(level)
        if self.is_costly or not self.envelope.needs_search(Problems.of(question, 1, (ends,))):
            # An interval is nearly always shown with its median, which costs little more in the same batch.
            self._answer(question, (ends,), (0.5,))
        return self.ask(question, ends)

    def verdict(self, threshold: float | None = None, level: float = 0.95) -> str:
        """Whether the effect is beyond a threshold, the null by default, under every prior.

        With P = P(effect > threshold) and q = (1 + level) / 2, it is "greater" if every prior has
        P ≥ q, "less" if every prior has P ≤ 1 − q, "inconclusive" if no prior has either, and
        otherwise "depends on prior".
        """
        return self.judge(self.criterion(level, threshold))

    def pbox(self) -> PBox:
        """The lower and upper CDF and quantile functions."""
        return PBox(self, self.measure, self.envelope)

    def quantities(self, level: float = 0.95, threshold: float | None = None) -> dict[str, Bounds]:
        """The rows of `summary`, as `Bounds` by name."""
        found, failures = self.attempt(self.criterion(level, threshold))
        for name, reason in failures.items():
            raise ConvergenceError(f"The {QUANTITIES[name].words} could not be bounded. {reason}")
        return found

    @property
    def is_costly(self) -> bool:
        """Whether its posteriors may take milliseconds each, so that a grid of them should be coarse."""
        return any(family.is_costly for family in self.families.values())

    def criterion(self, level: float = 0.95, threshold: float | None = None) -> Criterion:
        return Criterion.of(self.measure, level, threshold)

    def judge(self, criterion: Criterion) -> str:
        """The verdict. Its proof goes only as far as it must to clear the level."""
        question, given = QUANTITIES["p_greater"].ask(criterion)
        known = self._answers.get((question, given))
        ends = np.array(
            [[known.lower, known.upper], known.outer or (known.lower, known.upper)] if known else []
        )
        if not known or np.ptp(criterion.verdict_codes(*ends.T)):
            ends = self.envelope.both(question, given, levels=criterion.ends)[:, :, 0]
        return VERDICTS[criterion.verdict_codes(*ends.T)[0]]

    def bound(self, name: str, criterion: Criterion) -> Bounds:
        """One of the registered quantities."""
        question, given = QUANTITIES[name].ask(criterion)
        return self.ask(question, *given)

    def attempt(self, criterion: Criterion) -> tuple[dict[str, Bounds], dict[str, str]]:
        """The quantities that could be computed, and why each other one could not."""
        asked = {name: QUANTITIES[name].ask(criterion) for name in self.quantity_names}
        found, failures = {}, {}
        for name, (question, given) in asked.items():
            try:
                with suppress(ConvergenceError):  # together is quicker, but one may spoil it for the others
                    self._answer(question, *(others for same, others in asked.values() if same == question))
                found[name] = self.ask(question, *given)
            except ConvergenceError as error:
                failures[name] = str(error)
        return found, failures

    def ask(self, question: Question, *given: float | tuple[float, float]) -> Bounds:
        self._answer(question, given)
        return self._answers[question, given]

    @cached_property
    def envelope(self) -> Envelope:
        return Envelope(self.families, self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def _answers(self) -> dict[tuple[Question, Arguments], Bounds]:
        return {}

    def _refusal(self, measure: Measure) -> str:
        """Why these data and priors give no posterior of a measure, if they give none."""
        refusals = (family.refusals(self.data, measure.link) for family in self.families.values())
        return next((reason for each in refusals for _, reason in each), "")

    def _answer(self, question: Question, *arguments: Arguments) -> None:
        if new := [given for given in arguments if (question, given) not in self._answers]:
            for given, bounds in zip(new, self.envelope.bounds(question, *new), strict=True):
                self._answers[question, given] = bounds
