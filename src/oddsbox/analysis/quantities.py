"""The quantities that are reported. Summaries, batches, sweeps and checks all choose from them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..bounds.problems import Arguments
from ..bounds.sweep import Asked
from ..posterior.measures import MEASURES
from ..posterior.questions import Quantile, Question, Tail, Variance, mean_of
from ..rounding import percent
from .criterion import Criterion

SIDES = ("lower", "upper")


@dataclass(frozen=True)
class Quantity:
    """`words` name it in a sentence and `template` in a table. `ask` gives its question and arguments."""

    words: str
    template: str
    ask: Callable[[Criterion], tuple[Question, Arguments]]
    is_effect: bool = True  # whether it is on the scale of the measure

    def label(self, criterion: Criterion) -> str:
        symbol, level = criterion.measure.symbol, percent(criterion.level)
        return self.template.format(symbol=symbol, level=level, threshold=criterion.cut)

    def by_side(self, criterion: Criterion) -> list[Asked]:
        """What to ask of a single prior for the lower bound, and for the upper one."""
        question, given = self.ask(criterion)
        return [(question, [x[place] if isinstance(x, tuple) else x for x in given]) for place in (0, 1)]


QUANTITIES = {
    "mean": Quantity("mean", "E[{symbol}]", lambda c: (mean_of(c.measure), ())),
    "expected_log_or": Quantity(
        "expected log odds ratio", "E[log OR]", lambda c: (mean_of(MEASURES["log_or"]), ()), False
    ),
    "median": Quantity("median", "median {symbol}", lambda c: (Quantile(c.measure), (0.5,))),
    "interval": Quantity("interval", "robust {level} interval", lambda c: (Quantile(c.measure), (c.ends,))),
    "p_greater": Quantity(
        "tail probability", "P({symbol} > {threshold})", lambda c: (Tail(c.measure), (c.threshold,)), False
    ),
    "variance": Quantity("variance", "Var[{symbol}]", lambda c: (Variance(c.measure), ()), False),
}
# Those of a batch's rows. Variances cost too much there, and in a sweep.
IN_BATCHES = tuple(name for name in QUANTITIES if name not in ("expected_log_or", "variance"))
# Those that a paper reports.
REPORTED = ("median", "interval", "p_greater")


def of_members(criterion: Criterion, names: Iterable[str]) -> dict[str, Asked]:
    """What to ask of single priors for these quantities, by column. An interval has a column for each end."""
    columns: dict[str, Asked] = {}
    for name in names:
        lower, upper = QUANTITIES[name].by_side(criterion)
        for side, (question, given) in zip(SIDES, (lower, upper), strict=True):
            columns[name if lower == upper else f"{name}_{side}"] = question.quick(), given
    return columns
