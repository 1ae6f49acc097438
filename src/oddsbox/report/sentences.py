"""An analysis in plain sentences, for the terminal, notebooks and reports. The text is never markup."""

import math

from ..analysis.criterion import DEPENDS, GREATER, INCONCLUSIVE
from ..analysis.one_table import TableAnalysis as Analysis
from ..analysis.tipping import TippingPoint
from ..bounds.answer import Bounds
from ..data.table import Table
from ..posterior.measures import Measure
from ..rounding import percent, rounded, span
from ..text import listed

_NO_EMPTY_CELL = "the set holds priors that cancel a cell's whole count, or very nearly"


def setting(result: Analysis) -> dict[str, str]:
    """What was analysed: the groups, the event, the prior set and the measure."""
    table, (first, second) = result.table, result.table.groups
    return {
        "Groups": " against ".join(table.group_labels()),
        "Event": table.event,
        "Priors": f"{result.priors}. {result.priors.describe()}",
        "Measure": f"{result.measure.label} ({result.measure.symbol}), {first} against {second}",
    }


def event(table: Table) -> str:
    return "the event" if table.event == "event" else table.event


def quantity_names(measure: Measure, level: float, threshold: float | None) -> dict[str, str]:
    """What the rows of a summary are called when shown."""
    return {
        "mean": f"E[{measure.symbol}]",
        "expected_log_or": "E[log OR]",
        "variance": f"Var[{measure.symbol}]",
        "median": f"median {measure.symbol}",
        "interval": f"robust {percent(level)} interval",
        "p_greater": f"P({measure.symbol} > {measure.threshold(threshold):.12g})",
    }


def conclusion(result: Analysis, threshold: float | None = None, level: float = 0.95) -> str:
    """The verdict as a sentence that names the groups and the event."""
    measure, (first, second) = result.measure, result.table.groups
    cut, verdict = measure.threshold(threshold), result.verdict(threshold, level)
    effect = f"the {measure.label} for {event(result.table)}, {first} against {second},"
    every = "Under this prior" if result.priors.is_single else "Under every prior in the set"
    if verdict == DEPENDS:
        chance = result.probability(cut)
        return (
            f"The conclusion at the {percent(level)} level depends on the prior: the probability that "
            f"{effect} is greater than {cut:.12g} runs from {span(chance.lower, chance.upper, 3)}."
        )
    if verdict == INCONCLUSIVE:
        doubt = f"may lie on either side of {cut:.12g} at the {percent(level)} level: inconclusive"
        return f"{every}, {effect} {doubt}."
    side, wrong = ("greater", result.cdf(cut)) if verdict == GREATER else ("less", result.probability(cut))
    return f"{every}, {effect} is {side} than {cut:.12g}, with probability {_at_least(wrong)}."


def _at_least(wrong: Bounds) -> str:
    if wrong.upper < 1e-6:
        return "above 0.999999"
    return f"at least {rounded(1 - wrong.upper, -1, max(3, 1 - math.floor(math.log10(wrong.upper))))}"


def tipping(point: TippingPoint, table: Table) -> str:
    """The tipping point of the imprecise Dirichlet model."""
    verdict = f"the verdict “{point.verdict}”"
    if not point.value:
        return f"There is no tipping point: even the weakest imprecise Dirichlet model gives {verdict}."
    if point.prior is None:
        return f"No Dirichlet prior worth up to {point.within[1]:g} observations overturns {verdict}."
    added = [
        f"{share * point.value:.6g} {'non-events' if cell % 2 else 'events'} to {table.groups[cell // 2]}"
        for cell, share in enumerate(point.prior.arguments()["t"])
        if share > 0
    ]
    return (
        f"The tipping point is a prior strength of {point.value:.6g} pseudo-observations: every weaker "
        f"Dirichlet prior gives {verdict}. The prior that overturns it adds {' and '.join(added)}."
    )


def tipping_weight(point: TippingPoint) -> str:
    """The tipping point over a growing range of weights for historical data."""
    verdict, (low, high) = f"the verdict “{point.verdict}”", point.within
    if not point.value:
        return (
            f"There is no tipping point: the least weight for the historical data, {low:g}, gives {verdict}."
        )
    if point.prior is None:
        return f"No weight from {low:g} to {high:g} for the historical data overturns {verdict}."
    return (
        f"The tipping point is a weight of {point.value:.6g} for the historical data: every weight from "
        f"{low:g} up to it gives {verdict}."
    )


def notes(result: Analysis) -> list[str]:
    """Why a bound is 0 or infinite, and what kind of set would give a finite one."""
    table, measure, median = result.table, result.measure, result.quantile(0.5)
    # The cells that, when empty, let the effect run to its least and to its greatest value.
    on_odds = math.isinf(measure.link.ends[1])
    falls, rises = ("ad", "bc") if on_odds else ("a", "c")
    sides = zip(
        ("lower", "upper"), (median.lower, median.upper), measure.support, (falls, rises), strict=True
    )
    sentences = [
        # The cure is promised for the interval only: the mean of a ratio can still be infinite.
        _unbounded(
            f"The {side} bounds are {'infinite' if end else 0}", _cells(table, cells, 0), "the interval"
        )
        for side, bound, end, cells in sides
        if bound == end and math.isinf(measure.link.span)
    ]
    if not sentences and math.isinf(result.variance().upper):
        order = 1 if math.isinf(result.mean().upper) else 2
        sentences.append(_heavy_tail(order, _cells(table, rises, at_most=order)))
    log_or = result.expected_log_or()
    cells = "ad" * (log_or.lower == -math.inf) + "bc" * (log_or.upper == math.inf)
    if cells and not sentences:
        sentences.append(_unbounded("E[log OR] is unbounded", _cells(table, cells, 0), "it"))
    return sentences


def _unbounded(claim: str, cause: str, cured: str) -> str:
    reason = f"{cause} and the set holds priors that add nothing there" if cause else _NO_EMPTY_CELL
    return (
        f"{claim} because {reason}; a set that gives every cell some weight, such as Beta or Kumaraswamy "
        f"shapes from 0.5 to 2, gives a finite bound on {cured}."
    )


def _heavy_tail(order: int, cause: str) -> str:
    claim = "The upper mean and variance are" if order == 1 else "The upper variance is"
    if not cause:
        return f"{claim} infinite, or too large for a floating-point number."
    return (
        f"{claim} infinite because {cause}, which leaves a heavy tail; a set whose priors all bring that "
        f"count above {order}, such as Beta({order + 1}, {order + 1}), gives a finite bound."
    )


def _cells(table: Table, names: str, at_most: float) -> str:
    """Those of the named cells that hold at most this count, in words."""
    by_count: dict[float, list[str]] = {}
    for place, (name, count) in enumerate(zip("abcd", table.counts, strict=True)):
        if name in names and count <= at_most:
            outcome = f"not {table.event}" if place % 2 else table.event
            by_count.setdefault(count, []).append(f"cell {name} ({table.groups[place // 2]}, {outcome})")

    def state(count: float, many: bool) -> str:
        if count:
            return f"{'each hold' if many else 'holds'} only {count:.12g}"
        return "are empty" if many else "is empty"

    return " and ".join(
        f"{listed(cells)} {state(count, len(cells) > 1)}" for count, cells in by_count.items()
    )
