"""The pooled estimates that a reader would get without a prior."""

import math

import numpy as np
import pandas as pd
from scipy.special import logit, ndtri

from ...numerics.arrays import Floats
from ...posterior.normal import is_silent
from ..context import NOT_DEFINED, OWN, bayesian_row, context_frame, context_row
from ..criterion import Criterion
from .result import PoolAnalysis

COMMON_EFFECT = "one common effect, same priors"
MANTEL_HAENSZEL, DERSIMONIAN_LAIRD = "Mantel–Haenszel, common effect", "DerSimonian–Laird, random effects"


def context(result: PoolAnalysis, criterion: Criterion) -> pd.DataFrame:
    """The frame of `PoolAnalysis.context`."""
    rows = {OWN: bayesian_row(result, criterion), COMMON_EFFECT: bayesian_row(result.common, criterion)}
    if result.is_common:
        del rows[COMMON_EFFECT]
    counts = result.review.counts[~is_silent(result.review.counts)]
    for name, method in ((MANTEL_HAENSZEL, mantel_haenszel), (DERSIMONIAN_LAIRD, dersimonian_laird)):
        log_or, error, note = method(counts)
        rows[name] = {"note": note}
        if not math.isnan(log_or):
            ends = log_or + error * ndtri([0.5, 0.5, *criterion.ends])
            origin = logit(np.array(result.baseline or 0.5))
            rows[name] = (
                context_row(*result.measure.from_link(result.measure.link.difference(origin + ends, origin)))
                | rows[name]
            )
    return context_frame(rows)


def mantel_haenszel(counts: Floats) -> tuple[float, float, str]:
    """The log odds ratio, its standard error by Robins, Breslow and Greenland, and a note."""
    a, b, c, d = counts.T
    size = a + b + c + d
    over, under, agreeing = a * d / size, b * c / size, (a + d) / size
    if not (over.any() and under.any()):
        return math.nan, math.nan, f"{NOT_DEFINED}, as every table has a zero cell on the same side"
    shares = over / over.sum() + under / under.sum()
    variance = shares @ (agreeing / over.sum() + (1 - agreeing) / under.sum()) / 2
    return math.log(over.sum() / under.sum()), math.sqrt(variance), ""


def dersimonian_laird(counts: Floats) -> tuple[float, float, str]:
    """The same for their random-effects estimate, which needs ½ added to each table that has a zero cell."""
    if len(counts) < 2:
        return math.nan, math.nan, f"{NOT_DEFINED} for fewer than two informative tables"
    has_zero = counts.min(axis=1) == 0
    cells = counts + 0.5 * has_zero[:, None]
    logs, weights = np.log(cells) @ [1, -1, -1, 1], 1 / (1 / cells).sum(axis=1)
    spread = weights @ (logs - np.average(logs, weights=weights)) ** 2
    excess = max(spread - (len(counts) - 1), 0)
    square = excess / (weights.sum() - weights @ weights / weights.sum())
    weights = 1 / (1 / weights + square)
    note = f"τ = {math.sqrt(square):.2f} and I² = {excess and 100 * excess / spread:.0f}%"
    note += f", with 0.5 added to each cell of {has_zero.sum():,} of the tables" if has_zero.any() else ""
    return float(np.average(logs, weights=weights)), weights.sum() ** -0.5, note
