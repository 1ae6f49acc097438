"""What the documents of one pool and of several say alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..analysis.criterion import Criterion
from ..analysis.pooling.result import PoolAnalysis
from ..analysis.pooling.subsets import COLUMNS
from ..analysis.tipping import TippingPoint
from ..data.counts import Kind
from ..data.incomplete import Incomplete
from ..posterior.links import LOGIT
from ..posterior.measures import Measure
from ..priors.base import PriorSet
from ..rounding import number
from ..text import listed
from . import estimates, methods, missing

MOST_TYPED = 200
ALONE = "The bounds for each table alone were searched, not proved."


def facts(result: PoolAnalysis, data: str = "") -> dict[str, str]:
    """`data` replaces the first sentence, which sums the tables."""
    review, (a, b, c, d) = result.review, result.review.counts.sum(axis=0)
    first, second = review.groups
    sums = f"{first} {a:,.0f}/{a + b:,.0f} against {second} {c:,.0f}/{c + d:,.0f}"
    data = data or f"{review.counted(len(review.counts))}, in all {sums}."
    found = {"Data": " ".join(filter(None, [data, _silent(result), *_unused(result)])), "Event": review.event}
    if review.missing:
        found["Left out"] = f"For missing counts: {'; '.join(review.missing)}."
    if result.baseline is not None:
        found["Baseline"] = result.at_baseline.removeprefix("at ")
    return found | {"Heterogeneity": result.heterogeneity.describe()}


def columns(result: PoolAnalysis) -> dict[str, Any]:
    review, spread = result.review, result.heterogeneity.given
    return {
        "event": review.event,
        "heterogeneity": repr(spread),
        "baseline": result.baseline,
        "tables": len(review.counts),
        "uninformative": review.silent,
        "left_out": "; ".join(review.missing),
    }


def design(result: PoolAnalysis, measures: Sequence[Measure], pooled: str) -> str:
    review = result.review
    model = (
        "The odds ratio was common to all the tables."
        if result.is_common
        else "The tables' log odds ratios were normally distributed about a mean effect. "
        + result.heterogeneity.describe()
    )
    implied = [each for each in measures if each.link is not LOGIT]
    sentences = [
        f"We compared {' with '.join(review.groups)} by pooling the odds ratios of {pooled}, in a Bayesian "
        "analysis of each table's exact likelihood given its margins (Stijnen et al. 2010), which needs no "
        "prior for the baseline risks.",
        _silent(result),
        review.left_out,
        review.total and any(review.total.missing) and missing.left_out(Incomplete(review.total)),
        model,
        implied and f"From the odds ratio we derived the {methods.named(implied)} {result.at_baseline}.",
        not result.heterogeneity.is_single
        and "Each prior for τ was taken with each prior for the mean effect.",
    ]
    return " ".join(each for each in sentences if isinstance(each, str) and each)


def notes(result: PoolAnalysis) -> list[str]:
    a, b, c, d = result.review.counts.T
    if not ((a * d).any() or (b * c).any()):
        return ["No table says anything about the odds ratio, so these are the priors' own answers."]
    if not ((a * d).any() and (b * c).any()):
        side = "small" if (b * c).any() else "large"
        return [
            f"Every table has a zero cell on the same side, so only the priors limit how {side} the odds "
            "ratio is."
        ]
    if len(a) - result.review.silent == 1 and not result.is_common:
        return ["One informative table cannot show heterogeneity, so what is said of τ comes from its prior."]
    return []


def tolerated(tip: TippingPoint) -> str:
    """Each end of a stretch of τ is rounded inwards."""
    if not tip.holds:
        return f"No fixed τ from 0 to {tip.within[1]:g} gives the verdict “greater” or “less”."
    ends = [
        [
            f"{tau:g}" if tau in tip.within else number(tau, side, 3)
            for tau, side in zip(each, (1, -1), strict=True)
        ]
        for each in tip.holds
    ]
    where = "above that" if len(ends) == 1 and not tip.holds[0][0] else "at any other"
    lost = "the greatest tried" if tip.holds[-1][1] == tip.within[1] else f"and is lost {where}"
    held = listed([f"from τ = {low} to {high}" for low, high in ends])
    return f"With τ fixed, the verdict “{tip.verdict}” holds {held}, {lost}."


def cells(row: Any, criterion: Criterion, is_single: bool) -> list[str]:
    return estimates.cells(row[COLUMNS].tolist(), criterion, is_single)


def code(result: PoolAnalysis) -> str:
    review, spread = result.review, result.heterogeneity.given
    frame = 'pd.read_csv("studies.csv").dropna()'
    if len(review.counts) <= MOST_TYPED:
        rows = "".join(
            f"    ({label!r}, {', '.join(f'{n:.0f}' for n in row)}),\n"
            for label, row in zip(review.labels, review.counts, strict=True)
        )
        frame = f'pd.DataFrame([\n{rows}], columns=["study", *"abcd"])'
    options = {
        "measure": result.effect.measure.name,
        "baseline": result.baseline,
        "groups": review.groups,
        "event": review.event,
    }
    given = ", ".join(f"{name}={value!r}" for name, value in options.items() if value is not None)
    return (
        f"import pandas as pd\nimport oddsbox as ob\n\ntables = {frame}\npriors = "
        f"{methods.call(result.priors)}\nheterogeneity = "
        f"{methods.call(spread) if isinstance(spread, PriorSet) else spread}\nresult = ob.pool(tables, "
        f"priors, heterogeneity=heterogeneity, {given})"
    )


def _silent(result: PoolAnalysis) -> str:
    review = result.review
    kinds = {
        "no events in either group": review.eventless,
        "an empty group, or only events": review.silent - review.eventless,
    }
    return " ".join(
        f"{review.counted(count)} had {kind}, and so added nothing." for kind, count in kinds.items() if count
    )


def _unused(result: PoolAnalysis) -> list[str]:
    review = result.review
    counts = {
        "Rows of headings or totals, not pooled": np.count_nonzero(review.kinds == Kind.SUMMARY),
        "Rows of outcomes that are not binary, not pooled": np.count_nonzero(review.kinds == Kind.NOT_BINARY),
        "Records left out for a missing group, outcome or stratum": review.total and review.total.left_out,
    }
    return [f"{words}: {count:,}." for words, count in counts.items() if count]
