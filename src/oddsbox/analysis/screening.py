"""The rows of a batch as a reader meets them: counted by verdict, and ranked by strength."""

import numpy as np
import pandas as pd

from ..numerics.arrays import Floats, Rows
from ..posterior.measures import Measure
from .criterion import VERDICTS, Criterion
from .one_table import WITHOUT_EVENTS

PROBLEM = "problem"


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
    low, high = _linked_intervals(results, criterion.measure)[places].T
    cut = criterion.measure.to_link(np.array(criterion.threshold))
    # An excess in a group that had no events comes from the prior alone.
    lacks = [results["without_events"].iloc[places].isin([which, "both"]) for which in ("first", "second")]
    strength = np.where(lacks, -np.inf, [low - cut, cut - high]).max(axis=0)
    places = places[np.argsort(-strength, kind="stable")[:most]]
    nearer = f"the end of the interval that is nearer {criterion.threshold:.12g}"
    return places, f"The {len(places)} strongest tables, ranked by {nearer} (an excess needs an event)"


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
