"""A summary held against the mpmath route, and against a sweep of the set's interior."""

import math
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from .. import arguments
from ..bounds.sweep import evaluate, interior_points
from ..posterior.questions import Quantile, Question, Tail, Variance
from ..priors.family import Member
from .criterion import Criterion
from .quantities import QUANTITIES, SIDES
from .result import Analysis

INTERIOR = 128
# Relative to the bound or, for a difference near 0, to the posterior's spread.
TOLERANCE = 1e-7
COLUMNS = ["quantity", "side", "check", "bound", "reference", "difference", "agrees"]


def verify(result: Analysis, criterion: Criterion, digits: int = 12) -> pd.DataFrame:
    """The frame of `Analysis.verify`. A quantity that could not be bounded has no rows."""
    digits = arguments.whole("digits", digits, 9, 100)
    found, _ = result.attempt(criterion)
    asked = {
        (name, place): each
        for name in found
        for place, each in enumerate(QUANTITIES[name].by_side(criterion))
    }
    swept = [
        evaluate(family, result.data, list(asked.values()), points)
        for family in result.families.values()
        if len(points := interior_points(family, INTERIOR))
    ]

    @cache
    def posteriors(member: Member, measure: str) -> list[Any]:
        leans = (-1, 1) if member.prior.is_limit else (1,)
        return [result.exact(member, measure, digits, lean) for lean in leans]

    rows, inner_rows = [], []
    for number, ((name, place), (question, given)) in enumerate(asked.items()):
        bound, extreme = (found[name].lower, found[name].upper)[place], (min, max)[place]
        measure = question.measure.name
        if question.link(np.array(given)) is not question.measure.link and "expected_log_or" in found:
            measure, given = "log_or", [0]  # the chance of an effect past the null is cheapest for the OR
        limits = posteriors(replace(found[name].members[place], values=()), measure)
        exact = extreme(float(_exactly(each, question, bound, *given)) for each in limits)
        allowed, gap = TOLERANCE * _scale(found, name, question, bound), _gap(bound, exact)
        rows.append((name, SIDES[place], result.route, bound, exact, gap, abs(gap) <= allowed))
        if swept:
            inner = float(extreme(extreme(each[number, place]) for each in swept))
            agrees = extreme(bound, inner) == bound or abs(_gap(bound, inner)) <= allowed
            inner_rows.append((name, SIDES[place], "interior", bound, inner, _gap(bound, inner), agrees))
    return pd.DataFrame(rows + inner_rows, columns=COLUMNS)


def _exactly(posterior: Any, question: Question, bound: float, *given: float) -> Any:
    if isinstance(question, Quantile):
        return posterior.quantile(*given, start=bound)
    if isinstance(question, Tail):
        return posterior.survival(*given)
    return posterior.variance() if isinstance(question, Variance) else posterior.mean()


def _scale(found: dict[str, Any], name: str, question: Question, bound: float) -> float:
    if math.isinf(bound):
        return 0.0
    if isinstance(question, Variance | Tail) or question.measure.is_ratio:
        return abs(bound) + 1e-280
    spread = (
        math.sqrt(found["variance"].lower or found["variance"].upper) if "variance" in found else math.inf
    )
    return max(abs(bound), spread if QUANTITIES[name].is_effect and math.isfinite(spread) else 1.0)


def _gap(bound: float, reference: float) -> float:
    return 0.0 if bound == reference else bound - reference
