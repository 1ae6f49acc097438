"""The rows of a batch as a reader meets them: in context, counted by verdict, and ranked by strength."""

import warnings

import numpy as np
import pandas as pd

from ..data.columns import Layout
from ..data.counts import read_counts
from ..numerics.arrays import Floats, Rows
from ..posterior.measures import Measure
from ..priors.base import PriorSet
from .batch import analyze_many, check_unused, distinct_tables
from .blocks import Progress
from .conventional import sample_estimates
from .criterion import VERDICTS, Criterion
from .one_table import WITHOUT_EVENTS
from .strengths import tipping_points

PROBLEM = "problem"
CONTEXT = ("sample_estimate", "sample_lower", "sample_upper", "expected_events", "tipping_point")


def screen(
    frame: pd.DataFrame,
    layout: Layout,
    priors: PriorSet,
    criterion: Criterion,
    context: bool,
    rank: bool,
    n_jobs: int | None,
    progress: Progress | None,
) -> pd.DataFrame:
    """The results of `analyze_many`, with the CONTEXT and in order of `rank` if those are wanted."""
    check_unused(frame, CONTEXT * context + ("rank",) * rank)
    results = analyze_many(
        frame, priors, **criterion.keywords, columns=layout.columns, n_jobs=n_jobs, progress=progress
    )
    is_answered = results["verdict"].notna().to_numpy()
    if context:
        tables, which = distinct_tables(read_counts(frame, layout)[0][is_answered])
        values = np.full((len(CONTEXT), len(frame)), np.nan)
        values[:, is_answered] = _context(tables, criterion, n_jobs, progress)[:, which]
        results = results.assign(**dict(zip(CONTEXT, values, strict=True)))
    if rank:
        ranks = pd.array(np.arange(1, len(frame) + 1), dtype="Int64")
        ranks[is_answered.sum() :] = pd.NA
        results = results.iloc[by_strength(results, criterion)].assign(rank=ranks)
    return results


def _context(tables: Floats, criterion: Criterion, n_jobs: int | None, progress: Progress | None) -> Floats:
    a, b, c, d = tables.T
    with np.errstate(invalid="ignore"):
        expected = (a + b) * (a + c) / (a + b + c + d)
    if failures := np.isnan(tips := tipping_points(tables, criterion, n_jobs, progress)).sum():
        warnings.warn(f"No tipping point could be computed for {failures:,} of the tables.", stacklevel=2)
    return np.vstack([sample_estimates(tables, criterion.measure, criterion.level), expected, tips])


def verdict_tally(results: pd.DataFrame) -> pd.DataFrame:
    """The `rows` with each verdict or with a problem, and how many of them had no events in which group."""
    counted = pd.DataFrame(
        {"rows": True}
        | {f"without_events_{which}": results["without_events"].isin([which]) for which in WITHOUT_EVENTS}
    )
    verdicts = results["verdict"].to_numpy(dtype=object, na_value=PROBLEM)
    return counted.groupby(verdicts).sum().reindex([*VERDICTS, PROBLEM], fill_value=0).rename_axis("verdict")


def selection(results: pd.DataFrame, criterion: Criterion, all_up_to: int, most: int) -> tuple[Rows, str]:
    """The places of the answered rows or, if they are many, of the strongest; and words that say which."""
    places = np.flatnonzero(results["verdict"].notna())
    if len(places) <= all_up_to:
        return places, "Every table, in the order of the data"
    places = by_strength(results, criterion)[: min(most, len(places))]
    return places, f"The {len(places)} strongest tables, ranked by {ranking(criterion)}"


def by_strength(results: pd.DataFrame, criterion: Criterion) -> Rows:
    """The places of the rows, from the strongest to those with a problem. Ties keep their order."""
    low, high = _linked_intervals(results, criterion.measure).T
    cut = criterion.measure.to_link(np.array(criterion.threshold))
    # An excess in a group that had no events comes from the prior alone.
    lacks = [results["without_events"].isin([which, "both"]) for which in ("first", "second")]
    return np.argsort(-np.where(lacks, -np.inf, [low - cut, cut - high]).max(axis=0), kind="stable")


def ranking(criterion: Criterion) -> str:
    return (
        f"how far the interval lies beyond {criterion.cut}, not counting an excess in a group with no events"
    )


def unbounded_note(results: pd.DataFrame, measure: Measure) -> str:
    """Why some of these rows' intervals reach 0 or infinity, if any do."""
    if not np.isinf(_linked_intervals(results, measure)).any():
        return ""
    return (
        "An interval is unbounded where a cell is empty and the set holds priors that add nothing, or next "
        "to nothing, to it. A set that gives every cell some weight, such as Beta shapes from 0.5 to 2, "
        "bounds it."
    )


def _linked_intervals(results: pd.DataFrame, measure: Measure) -> Floats:
    with np.errstate(divide="ignore"):
        return measure.to_link(results[["interval_lower", "interval_upper"]].to_numpy(float))
