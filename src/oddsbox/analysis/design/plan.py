"""A trial of fixed sizes: the chance of each verdict at any true risks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ... import arguments
from ...bounds.answer import Bounds
from ...bounds.envelope import Envelope
from ...numerics.arrays import Floats
from ...posterior.questions import Tail
from ...priors.base import PriorSet
from ..blocks import Progress
from ..criterion import GREATER, LESS, VERDICTS, Criterion
from .boundary import Census, Walk, boundary_of
from .judge import Judge
from .null import NullCurve
from .outcomes import Outcomes, Runs, Window

if TYPE_CHECKING:
    import pandas as pd

MAX_SIZE = 1_000_000
EITHER = "either"
# The verdicts that are errors when the effect is at the threshold, as weights on VERDICTS.
ERRORS = {GREATER: [1, 0, 0, 0], LESS: [0, 1, 0, 0], EITHER: [1, 1, 0, 0]}


class Error(NamedTuple):
    """The greatest chance of a wrong claim, and the true risks at which it is reached."""

    error: float
    risk1: float
    risk2: float


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """Tables are judged when a question first needs them, and only once."""

    sizes: tuple[int, int]
    priors: PriorSet
    criterion: Criterion
    progress: Progress | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _ = self._boundary  # refuses a set that cannot answer for this measure

    def chances(self, first: float, second: float) -> "pd.Series[float]":
        """The chance of each of the four verdicts, when these are the groups' true risks."""
        import pandas as pd

        outcomes = Outcomes(self.sizes, (risk("first", first), risk("second", second)))
        chances = self._boundary.runs(outcomes.window).chances(outcomes)
        return pd.Series(chances, pd.Index(VERDICTS, name="verdict"), name="chance")

    def boundary(self) -> "pd.DataFrame":
        """The decision rule: with `events2`, any `events1_from` to `events1_to` give the `verdict`."""
        return self.runs.frame()

    def type_one_error(self, *, within: Sequence[float] = (0, 1)) -> "pd.DataFrame":
        """The greatest chance of "greater", of "less" and of "either" when the effect is at the threshold.

        It is over the second group's risks `within` a range. A row holds the `error`, and the `risk1` and
        `risk2` at which it is reached.
        """
        import pandas as pd

        errors = self.errors(NullCurve.of(self.criterion, within))
        return pd.DataFrame(list(errors.values()), pd.Index(list(errors), name="verdict"))

    def prior_probability(self) -> Bounds:
        """P(effect > threshold) before any data."""
        measure, threshold = self.criterion.measure, self.criterion.threshold
        families, unseen = self.priors.families(), np.zeros((1, 4))
        # At the null, the ratio that a prior is on answers for every measure.
        if threshold != measure.null and any(
            each.refusals(unseen, measure.link) for each in families.values()
        ):
            raise ValueError(
                "Priors that are flat on the baseline risk give no probability to a margin on the "
                f"{measure.label} before any data. Put the margin on the ratio that they are on."
            )
        return Envelope(families, unseen).bounds(Tail(measure), (threshold,))[0]

    @cached_property
    def runs(self) -> Runs:
        return self._boundary.runs(Window(0, self.sizes[0], 0, self.sizes[1]))

    def along(self, risks: Floats) -> Floats:
        """The chances (pair, verdict) at pairs of true risks (pair, 2)."""
        runs = self._runs_between(risks.min(axis=0), risks.max(axis=0))
        return np.array([runs.chances(Outcomes(self.sizes, pair)) for pair in risks.tolist()])

    def errors(self, null: NullCurve) -> dict[str, Error]:
        from scipy.optimize import minimize_scalar

        grid = null.grid(self.sizes)
        on_grid, runs = self.along(null.risks(grid)), self._runs_between(*null.risks(grid[[0, -1]]))
        errors = {}
        for name, weights in ERRORS.items():

            def loss(second: float, weights: list[int] = weights) -> float:
                pair = null.risks(np.array([second]))[0].tolist()
                return -float(runs.chances(Outcomes(self.sizes, pair)) @ weights)

            values = on_grid @ weights
            best = (-values.max(), grid[values.argmax()])
            for place in _peaks(values):
                low, high = grid[max(place - 1, 0)], grid[min(place + 1, len(grid) - 1)]
                found = minimize_scalar(loss, bounds=(low, high), options={"xatol": 1e-5 * (high - low)})
                best = min(best, (found.fun, found.x))
            errors[name] = Error(min(-float(best[0]), 1.0), *null.risks(np.array(best[1:]))[0].tolist())
        return errors

    def __repr__(self) -> str:
        question = "measure={measure!r}, threshold={threshold:g}, level={level:g}".format(
            **self.criterion.keywords
        )
        return f"Design({self.sizes[0]}, {self.sizes[1]}, {self.priors}, {question})"

    @cached_property
    def _boundary(self) -> Walk | Census:
        return boundary_of(Judge(self.priors, self.criterion, self.sizes, progress=self.progress))

    def _runs_between(self, least: Floats, greatest: Floats) -> Runs:
        low, high = (Outcomes(self.sizes, risks.tolist()).window for risks in (least, greatest))
        totals = low.totals[0], high.totals[1]
        return self._boundary.runs(Window(low.a_low, high.a_high, low.c_low, high.c_high, totals))


def risk(group: str, given: object) -> float:
    value = arguments.number(f"The {group} group's risk", given)
    if not 0 <= value <= 1:
        raise ValueError(
            f"The {group} group's risk must be from 0 to 1; got {value:g}.{arguments.percent_hint(value)}"
        )
    return value


def size(group: str, given: object) -> int:
    is_whole = arguments.is_number(given) and arguments.as_float(given).is_integer()
    name = f"The {group} group's size"
    return arguments.whole(name, int(arguments.as_float(given)) if is_whole else given, 1, MAX_SIZE)


def _peaks(values: Floats) -> list[int]:
    """The local maxima of a grid that could hide the greatest value: a parabola gains at most its drop."""
    padded = np.pad(values, 1, mode="reflect") if len(values) > 1 else np.repeat(values, 3)
    before, after = padded[:-2], padded[2:]
    reach = 2 * values - np.minimum(before, after)
    return np.flatnonzero((values >= np.maximum(before, after)) & (reach > values.max() + 1e-11)).tolist()
