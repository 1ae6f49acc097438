"""A summary held against the mpmath route, and against a sweep of the set's interior."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from .. import arguments
from ..bounds import sweep
from ..bounds.members import members_by_link
from ..posterior.measures import MEASURES
from ..posterior.questions import Quantile, Tail, Variance, mean_of
from ..priors.base import PriorSet
from .result import Analysis

INTERIOR = 128
# Relative to the bound or, for a difference near 0, to the posterior's spread.
TOLERANCE = 1e-7
COLUMNS = ["quantity", "side", "check", "bound", "reference", "difference", "agrees"]


def verify(result: Analysis, level: float, threshold: float | None, digits: int) -> pd.DataFrame:
    digits = arguments.whole("digits", digits, 9, 100)
    cut, ends = arguments.threshold_for(result.measure, threshold), arguments.tail_probabilities(level)
    quantities, interior = result.quantities(level, cut), dict(_interior(result, ends, cut))

    @cache
    def posteriors(prior: PriorSet, measure: str) -> list[Any]:
        leans = (-1, 1) if prior.is_limit else (1,)
        return [prior.for_table().exact(result.table.counts, measure, digits, lean) for lean in leans]

    rows = []
    for name, bounds in quantities.items():
        sides = (
            ("lower", bounds.lower, bounds.lower_prior, min),
            ("upper", bounds.upper, bounds.upper_prior, max),
        )
        for (side, bound, prior, extreme), end in zip(sides, ends, strict=True):
            # The probability beyond the null is the same for every measure, and cheapest for the odds ratio.
            at_null = name == "p_greater" and cut == result.measure.null
            measure = "log_or" if name == "expected_log_or" or at_null else result.measure.name
            limits = posteriors(prior, measure)
            exact = extreme(float(_exactly(each, name, bound, end, 0 if at_null else cut)) for each in limits)
            allowed = TOLERANCE * _scale(result, name, bound)
            rows.append((name, side, "mpmath", bound, exact, gap := _gap(bound, exact), abs(gap) <= allowed))
            if name in interior:
                inner = float(extreme(interior[name][int(side == "upper")]))
                gap = _gap(bound, inner)
                rows.append(
                    (
                        name,
                        side,
                        "interior",
                        bound,
                        inner,
                        gap,
                        extreme(bound, inner) == bound or abs(gap) <= allowed,
                    )
                )
    return pd.DataFrame(rows, columns=COLUMNS).sort_values(
        "check", ascending=False, kind="stable", ignore_index=True
    )


def _exactly(posterior: Any, name: str, bound: float, end: float, cut: float) -> Any:
    if name in ("median", "interval"):
        return posterior.quantile(0.5 if name == "median" else end, start=bound)
    if name == "p_greater":
        return posterior.survival(cut)
    return posterior.variance() if name == "variance" else posterior.mean()


def _interior(result: Analysis, ends: tuple[float, float], cut: float) -> Iterator[tuple[str, Any]]:
    """Each quantity's values at the swept interior priors, for its lower bound and for its upper one."""
    priors, measure, log_or = result.priors.for_table(), result.measure, MEASURES["log_or"]
    if priors.is_single:
        return
    members = members_by_link(
        priors, np.array([result.table.counts]), sweep.interior_points(priors, INTERIOR)
    )
    own, odds = members(measure.link), members(log_or.link)
    yield "mean", own.answers(mean_of(measure))
    yield "expected_log_or", odds.answers(mean_of(log_or))
    yield "variance", own.answers(Variance(measure))
    yield "median", own.answers(Quantile(measure), 0.5)
    yield "interval", [own.answers(Quantile(measure), p)[side] for side, p in enumerate(ends)]
    yield "p_greater", own.answers(Tail(measure), cut)


def _scale(result: Analysis, name: str, bound: float) -> float:
    if math.isinf(bound):
        return 0.0
    if name == "expected_log_or":
        return max(abs(bound), 1.0)
    if name in ("variance", "p_greater") or result.measure.is_ratio:
        return abs(bound) + 1e-280
    spread = math.sqrt(result.variance().lower)
    return max(abs(bound), spread if math.isfinite(spread) else 1.0)


def _gap(bound: float, reference: float) -> float:
    return 0.0 if bound == reference else bound - reference
