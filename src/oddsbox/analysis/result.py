"""One table, one set of priors and one measure: every question that can be asked of them."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import arguments
from ..bounds import sweep
from ..bounds.answer import Bounds
from ..bounds.envelope import Arguments, Envelope
from ..bounds.pbox import PBox
from ..data.table import Table, as_table
from ..posterior.measures import MEASURES, as_measure
from ..posterior.questions import Between, Density, Moment, Quantile, Question, Tail, Variance, mean_of
from ..priors.base import PriorSet
from ..priors.grammar import as_priors
from .verdicts import VERDICTS, verdict_codes

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd
    from numpy.typing import ArrayLike

MAX_ORDER = 1e6


def analyze(
    table: "Table | pd.DataFrame | ArrayLike", priors: PriorSet | None = None, measure: str = "or"
) -> "Analysis":
    """Bound the posterior of an effect over a set of priors.

    Parameters
    ----------
    table
        A `Table`, or a 2×2 array or DataFrame: rows are groups, and the first column is the event.
    priors
        A set of priors, or a single one. The default is `Dirichlet(s=2)`.
    measure
        "or", "log_or", "rr", "log_rr" or "rd": the first group against the second.

    Examples
    --------
    Whichever Kumaraswamy priors with shapes from ½ to 2 the groups have, the posterior mean of the
    odds ratio is between 2.71 and 3.29:

    >>> import oddsbox as ob
    >>> ob.analyze(ob.Table(54, 68, 14, 51), ob.Kumaraswamy((0.5, 2), (0.5, 2))).mean()
    Bounds(2.71823 to 3.28524, by theorem)
    """
    return Analysis(as_table(table), as_priors(priors), measure)


class Analysis:
    """The result of `analyze`. Each question is computed when first asked, and returns `Bounds`."""

    def __init__(self, table: Table, priors: PriorSet, measure: str) -> None:
        self.table, self.priors, self.measure = table, priors, as_measure(measure)
        self._joint, self._counts = priors.for_table(), np.array([table.counts])
        for _, reason in self._joint.refusals(self._counts, self.measure.link):
            raise ValueError(reason)
        self._answers: dict[tuple[Question, Arguments], Bounds] = {}

    def mean(self) -> Bounds:
        """The posterior mean of the effect."""
        return self._ask(mean_of(self.measure))

    def expected_log_or(self) -> Bounds:
        """The posterior mean of the log odds ratio, whatever the measure."""
        return self._ask(mean_of(MEASURES["log_or"]))

    def variance(self) -> Bounds:
        """The posterior variance of the effect."""
        return self._ask(Variance(self.measure))

    def moment(self, order: float) -> Bounds:
        """E[OR^order] or E[RR^order], for any real order. A moment that does not exist is `inf`."""
        if not self.measure.is_ratio:
            raise ValueError(
                f"moment is for 'or' and 'rr'. For the {self.measure.label}, use mean and variance."
            )
        if abs(order := arguments.number("The order", order)) > MAX_ORDER:
            raise ValueError(f"The order must be at most {MAX_ORDER:g} in size; got {order:g}.")
        return self._ask(Moment(self.measure, order))

    def cdf(self, value: float) -> Bounds:
        """P(effect ≤ value)."""
        return self._ask(Tail(self.measure, -1), arguments.number("The value", value))

    def density(self, value: float) -> Bounds:
        """The posterior density of the effect at a value."""
        return self._ask(Density(self.measure), arguments.number("The value", value))

    def quantile(self, p: float) -> Bounds:
        """The value that the effect is below with probability p."""
        return self._ask(Quantile(self.measure), arguments.probability(p))

    def probability(self, low: float = -math.inf, high: float = math.inf) -> Bounds:
        """P(low < effect ≤ high). With one argument, P(effect > low)."""
        low, high = arguments.number("low", low), arguments.number("high", high)
        if low > high:
            raise ValueError(f"The interval ({low:g}, {high:g}) is reversed. Give the low end first.")
        if high >= self.measure.support[1]:
            return self._ask(Tail(self.measure, 1), low)
        return (
            self.cdf(high) if low <= self.measure.support[0] else self._ask(Between(self.measure), low, high)
        )

    def interval(self, level: float = 0.95) -> Bounds:
        """The robust interval, which holds every prior's equal-tailed interval at this level."""
        question, ends = Quantile(self.measure), arguments.tail_probabilities(level)
        if not self._envelope.needs_search(question):
            # An interval is nearly always shown with its median, and one batch gives both for the same cost.
            self._answer(question, (ends,), (0.5,))
        return self._ask(question, ends)

    def verdict(self, threshold: float | None = None, level: float = 0.95) -> str:
        """Whether the effect is beyond a threshold, the null by default, under every prior.

        With P = P(effect > threshold) and q = (1 + level) / 2, it is "greater" if every prior has
        P ≥ q, "less" if every prior has P ≤ 1 − q, "inconclusive" if no prior has either, and
        otherwise "depends on prior".
        """
        ends = arguments.tail_probabilities(level)
        chance = self.probability(arguments.threshold_for(self.measure, threshold))
        return VERDICTS[verdict_codes(np.array([chance.lower]), np.array([chance.upper]), ends)[0]]

    def pbox(self) -> PBox:
        """The lower and upper CDF and quantile functions."""
        return PBox(self.table, self.measure, self._envelope)

    def quantities(self, level: float = 0.95, threshold: float | None = None) -> dict[str, Bounds]:
        """The rows of `summary`, as `Bounds` by name."""
        return self._located(level, threshold) | {"variance": self.variance()}

    def summary(self, level: float = 0.95, threshold: float | None = None) -> "pd.DataFrame":
        """A row a quantity, with `lower`, `upper`, `method`, `lower_prior` and `upper_prior`.

        The rows are `mean`, `expected_log_or`, `median`, `interval`, `p_greater`, which is
        P(effect > threshold), and `variance`.
        """
        import pandas as pd

        rows = self.quantities(level, threshold)
        columns = ["lower", "upper", "method", "lower_prior", "upper_prior"]
        data = [[getattr(bounds, column) for column in columns] for bounds in rows.values()]
        return pd.DataFrame(data, index=pd.Index(list(rows), name="quantity"), columns=columns)

    def sweep(self, interior: int = 256, n_jobs: int | None = None, level: float = 0.95) -> "pd.DataFrame":
        """The exact posterior at the set's vertices, its extremal priors and `interior` space-filling points.

        A row holds the `kind` of point, its hyperparameters, `mean`, `expected_log_or`, `median`,
        `interval_lower`, `interval_upper`, `p_greater` (within 1e-9) and a `note`. Where a quantity has no
        single limit it is `pd.NA`, and the note says why. The rows do not depend on `n_jobs`.
        """
        import pandas as pd

        interior = arguments.whole("interior", interior, 0, sweep.MAX_INTERIOR)
        located = self._located(level, None).values()
        attaining = dict.fromkeys(prior for each in located for prior in (each.lower_prior, each.upper_prior))
        points = {
            "vertex": self._joint.vertices(),
            "extremal": np.array([prior.hyperparameters for prior in attaining]),
            "interior": sweep.interior_points(self._joint, interior),
        }
        values, ends = np.vstack(list(points.values())), arguments.tail_probabilities(level)
        limits = sweep.evaluate(self._joint, self._counts, self.measure, ends, values, n_jobs)
        frame = pd.DataFrame(values, columns=list(self._joint.ranges))
        frame.insert(0, "kind", np.repeat(list(points), [len(each) for each in points.values()]))
        unsettled = limits[:, 0] != limits[:, 1]
        for name, (least, _), missing in zip(sweep.COLUMNS, limits, unsettled, strict=True):
            frame[name] = pd.arrays.FloatingArray(least.copy(), missing) if missing.any() else least
        frame["note"] = np.where(unsettled.any(axis=0), sweep.NO_SINGLE_LIMIT, "")
        return frame

    def verify(self, level: float = 0.95, threshold: float | None = None, digits: int = 12) -> "pd.DataFrame":
        """The summary's bounds beside mpmath's values at the same priors, and beside a sweep of the interior.

        A row holds the `quantity`, `side`, `check`, `bound`, `reference`, their `difference`, and whether
        it `agrees`. `digits` is the accuracy asked of mpmath.
        """
        from .verification import verify

        return verify(self, level, threshold, digits)

    def context(self, level: float = 0.95, threshold: float | None = None) -> "pd.DataFrame":
        """The bounds beside uniform and Jeffreys priors, conventional estimates and the set before any data.

        A row holds the lower and upper `estimate`, `interval` and `p_greater`, and a `note`. A figure that
        does not exist is `pd.NA`, and the note says "not defined" and why.
        """
        from .comparison import context

        return context(self, level, threshold)

    def sensitivity(
        self, quantity: str = "median", level: float = 0.95, threshold: float | None = None
    ) -> "pd.DataFrame":
        """How far each hyperparameter moves a quantity of `sweep`, with the others held at their centres.

        A row holds its `low` and `high` ends, the quantity `at_low`, `at_centre` and `at_high`, and the
        `least` and `greatest` value on the way. The most influential comes first.
        """
        from .sensitivity import sensitivity

        return sensitivity(self, quantity, level, threshold)

    def report(
        self, path: "str | Path | None" = None, level: float = 0.95, threshold: float | None = None
    ) -> str:
        """The report as one self-contained HTML page, which is also written to `path` if that is given."""
        from ..files import write_text
        from ..report import analysis_report

        page = analysis_report(self, level, threshold).html()
        if path is not None:
            write_text(path, page)
        return page

    def __repr__(self) -> str:
        from ..report.terminal import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from ..report.terminal import as_html

        return as_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Analysis, (self.table, self.priors, self.measure.name)

    @cached_property
    def _envelope(self) -> Envelope:
        return Envelope(self._joint, self._counts)

    def _located(self, level: float, threshold: float | None) -> dict[str, Bounds]:
        """The quantities that say where the effect lies."""
        interval = self.interval(level)
        return {
            "mean": self.mean(),
            "expected_log_or": self.expected_log_or(),
            "median": self.quantile(0.5),
            "interval": interval,
            "p_greater": self.probability(arguments.threshold_for(self.measure, threshold)),
        }

    def _ask(self, question: Question, *given: float | tuple[float, float]) -> Bounds:
        self._answer(question, given)
        return self._answers[question, given]

    def _answer(self, question: Question, *askings: Arguments) -> None:
        if new := [given for given in askings if (question, given) not in self._answers]:
            for given, extremes in zip(new, self._envelope.both(question, *new), strict=True):
                self._answers[question, given] = Bounds.of(extremes, self._joint)
