"""An analysis in plain sentences, for the terminal, notebooks and reports. The text is never markup."""

import math

from . import arguments
from .analysis import Analysis
from .bounds.answer import Bounds
from .measures import Measure
from .rounding import percent, rounded, span
from .table import Table
from .verdicts import DEPENDS, GREATER, INCONCLUSIVE


def setting(result: Analysis) -> dict[str, str]:
    """What was analysed: the groups, the event, the prior set and the measure."""
    table, (first, second) = result.table, result.table.groups
    (a, _, c, _), (total1, total2) = table.counts, table.totals
    return {
        "Groups": f"{first} ({a:.15g}/{total1:.15g}) against {second} ({c:.15g}/{total2:.15g})",
        "Event": table.event,
        "Priors": f"{result.priors}. {result.priors.describe()}",
        "Measure": f"{result.measure.label} ({result.measure.symbol}), {first} against {second}",
    }


def quantity_names(measure: Measure, level: float, threshold: float | None) -> dict[str, str]:
    """What the rows of a summary are called when shown."""
    return {
        "mean": f"E[{measure.symbol}]",
        "expected_log_or": "E[log OR]",
        "variance": f"Var[{measure.symbol}]",
        "median": f"median {measure.symbol}",
        "interval": f"robust {percent(level)} interval",
        "p_greater": f"P({measure.symbol} > {arguments.threshold_for(measure, threshold):.12g})",
    }


def conclusion(result: Analysis, threshold: float | None = None, level: float = 0.95) -> str:
    """The verdict as a sentence that names the groups and the event."""
    measure, (first, second) = result.measure, result.table.groups
    cut, verdict = arguments.threshold_for(measure, threshold), result.verdict(threshold, level)
    effect = f"the {measure.label} for {result.table.event}, {first} against {second},"
    every = "Under this prior" if result.priors.is_single else "Under every prior in the set"
    if verdict == DEPENDS:
        return f"Whether {effect} is above or below {cut:.12g} at the {percent(level)} level depends on the prior."
    if verdict == INCONCLUSIVE:
        return f"{every}, {effect} may lie on either side of {cut:.12g} at the {percent(level)} level: inconclusive."
    side, wrong = ("greater", result.cdf(cut)) if verdict == GREATER else ("less", result.probability(cut))
    return f"{every}, {effect} is {side} than {cut:.12g}, with probability {_at_least(wrong)}."


def _at_least(wrong: Bounds) -> str:
    if wrong.upper < 1e-6:
        return "above 0.999999"
    return f"at least {rounded(1 - wrong.upper, -1, max(3, 1 - math.floor(math.log10(wrong.upper))))}"


def interval_sentence(result: Analysis, level: float = 0.95) -> str:
    interval = result.interval(level)
    return f"The robust {percent(level)} interval is {span(interval.lower, interval.upper, 3)}."


def notes(result: Analysis) -> list[str]:
    """Why a bound is 0 or infinite, and what kind of set would give a finite one."""
    table, measure, median = result.table, result.measure, result.quantile(0.5)
    low, high = measure.support
    # Which cells, when empty, let the effect run to its least and to its greatest value.
    both_ends = math.isinf(measure.link.ends[1])
    causes = {"lower": (0, 3)[: 1 + both_ends], "upper": (2, 1)[: 1 + both_ends]}
    sentences = []
    for side, bound, end in (("lower", median.lower, low), ("upper", median.upper, high)):
        if bound == end and math.isinf(measure.link.span):
            cause = _cells(table, causes[side], below=math.ulp(0)) or _cells(
                table, causes[side], below=math.inf
            )
            sentences.append(f"The {side} bounds are {end:g} because {cause}, {_NO_WEIGHT}")
    if not sentences and math.isinf(result.variance().upper):
        moments, order = (
            ("mean and variance are", 1) if math.isinf(result.mean().upper) else ("variance is", 2)
        )
        if cause := _cells(table, causes["upper"], below=order + 1e-9):
            sentences.append(
                f"The upper {moments} infinite because {cause}, which leaves a heavy tail; a set whose priors "
                f"all bring that count above {order}, such as Beta({order + 1}, {order + 1}), gives a finite bound."
            )
        else:
            sentences.append(f"The upper {moments} infinite, or too large for a floating-point number.")
    log_or = result.expected_log_or()
    if not sentences and math.inf in (-log_or.lower, log_or.upper):
        if cause := _cells(table, (0, 1, 2, 3), below=math.ulp(0)):
            sentences.append(f"E[log OR] is unbounded because {cause}, {_NO_WEIGHT}")
    return sentences


_NO_WEIGHT = (
    "and the set holds priors that add nothing there; a set that gives every cell some weight, such as Beta or "
    "Kumaraswamy shapes from 0.5 to 2, gives finite bounds."
)


def _cells(table: Table, cells: tuple[int, ...], below: float) -> str:
    """Those of the cells whose counts are below a limit, in words."""
    phrases = []
    for cell in cells:
        if (count := table.counts[cell]) < below:
            amount, outcome = f"only {count:.12g}" if count else "none", "without" if cell % 2 else "with"
            phrases.append(
                f"{table.groups[cell // 2]} has {amount} {outcome} {table.event} (cell {'abcd'[cell]})"
            )
    return " and ".join(phrases)
