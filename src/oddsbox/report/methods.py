"""The methods paragraph, put together from what an analysis really did."""

from collections.abc import Mapping, Sequence

from .. import __version__, arguments
from ..analysis.one_table import TableAnalysis as Analysis
from ..analysis.screening import NO_EVENTS_RULE
from ..bounds.grids import grids_for
from ..data.table import Table
from ..posterior.measures import MEASURES, Measure
from ..priors.arms import Arms
from ..priors.base import PriorSet
from ..rounding import percent
from ..text import listed
from . import parts, sentences
from .tipping import borrowing

_QUANTITIES = {
    "mean": "mean",
    "expected_log_or": "expected log odds ratio",
    "median": "median",
    "interval": "interval",
    "p_greater": "tail probability",
    "variance": "variance",
}
COMPUTATION = (
    f"Posteriors were computed with oddsbox {__version__}, in closed form or by numerical integration, with "
    "no simulation, normal approximation or continuity correction."
)


def of_analysis(result: Analysis, level: float, threshold: float | None) -> str:
    found, cut = result.quantities(level, threshold), result.measure.threshold(threshold)
    attaining = [prior for each in found.values() for prior in (each.lower_prior, each.upper_prior)]
    sentences = [
        comparison(result.table, [result.measure]),
        model(result.priors),
        COMPUTATION,
        reporting(level, result.priors.is_single),
        "" if result.priors.is_single else bounding({name: each.method for name, each in found.items()}),
        limits(result.priors.is_single) if any(prior.is_limit for prior in attaining) else "",
        parts.rule(f"the {result.measure.label}", f"{cut:.12g}", level),
        TIPPING_WEIGHT if borrowing(result.priors) else TIPPING,
    ]
    return " ".join(filter(None, sentences))


def of_batch(priors: PriorSet, measure: Measure, level: float, threshold: float) -> str:
    sentences = [
        separately([measure]),
        model(priors),
        COMPUTATION,
        reporting(level, priors.is_single),
        "" if priors.is_single else bounding(routes(priors, measure, threshold)),
        parts.rule(f"the {measure.label}", f"{threshold:.12g}", level),
        UNOBSERVED,
    ]
    return " ".join(filter(None, sentences))


TIPPING = (
    "The tipping point is the least strength s of the imprecise Dirichlet model at which a verdict of "
    "“greater” or “less” is lost; it was sought by root finding."
)
TIPPING_WEIGHT = (
    "The tipping point for borrowing is the least weight of the historical data, within its range, at which "
    "a verdict of “greater” or “less” is lost; it was sought by root finding."
)
UNOBSERVED = f"{NO_EVENTS_RULE} With an empty cell, a bound may be a limit that the priors only approach."


def comparison(table: Table, measures: Sequence[Measure]) -> str:
    text = (
        f"We compared {' with '.join(table.group_labels())} by the "
        f"{listed([each.label for each in measures])} for {sentences.event(table)}, in a Bayesian analysis."
    )
    if not all(count.is_integer() for count in table.counts):
        text += " Fractional counts entered the likelihood as weights, unrounded."
    return text


def separately(measures: Sequence[Measure]) -> str:
    return (
        f"We compared the first group with the second by the {listed([each.label for each in measures])}, in "
        "a separate Bayesian analysis of each table, with no pooling and no adjustment for multiplicity."
    )


def model(priors: PriorSet) -> str:
    kind = (
        "binomial in each group"
        if isinstance(priors.families()[""], Arms)
        else "multinomial on the four cells"
    )
    which = "one prior" if priors.is_single else "a set of priors"
    words = priors.describe()
    return f"The likelihood was {kind}, and we used {which}. {words}"


def reporting(level: float, is_single: bool) -> str:
    if is_single:
        return f"The {percent(level)} credible interval is equal-tailed."
    small, large = (percent(round(end, 14)) for end in arguments.tail_probabilities(level))
    return (
        "We report the least and greatest value of each posterior quantity over the whole set, rounded "
        f"outwards. The robust {percent(level)} interval runs from the least {small} quantile to the "
        f"greatest {large} quantile, and so holds every prior's equal-tailed credible interval."
    )


def routes(priors: PriorSet, measure: Measure, threshold: float) -> dict[str, str]:
    """How `analyze_many` reaches each bound, which does not depend on the table."""
    # At the null, every measure's tail is the odds ratio's.
    tail = MEASURES["or"] if threshold == measure.null else measure

    def route(effect: Measure) -> str:
        grids = grids_for(priors.families()[""], effect.link, monotone=True)
        return "search" if grids.is_searched else "theorem"

    return dict.fromkeys(("mean", "median", "interval"), route(measure)) | {"p_greater": route(tail)}


def bounding(methods: Mapping[str, str], subject: str = "The bounds") -> str:
    """Which bounds rest on a theorem and which on a search."""
    ways = {
        "theorem": "come from priors that are proved to be extreme, by stochastic ordering",
        "search": "were found by a deterministic search (a grid, then Newton's method), not by proof",
    }
    groups = {way: [_QUANTITIES[name] for name, used in methods.items() if used == way] for way in ways}
    return " ".join(
        f"{subject} on the {listed(names)} {ways[way]}." for way, names in groups.items() if names
    )


def limits(is_single: bool) -> str:
    if is_single:
        return "The prior is improper, and its results are limits of those of proper priors."
    return "Some bounds are limits, approached towards an improper prior on the edge of the set."
