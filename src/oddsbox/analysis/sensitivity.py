"""Slices through a set of priors: some hyperparameters move, and the others stay at their centres."""

import numpy as np
import pandas as pd

from .. import arguments
from ..bounds.members import Members, members_by_link
from ..numerics.arrays import Floats
from ..posterior.links import Link
from ..posterior.measures import MEASURES
from ..posterior.questions import Quantile, Question, QuickTail, mean_of
from .result import Analysis

_STEPS = 9


def sensitivity(
    result: Analysis, quantity: str = "median", level: float = 0.95, threshold: float | None = None
) -> pd.DataFrame:
    """Move each hyperparameter across its range, with the others held at their centres.

    On a simplex, the other shares give way in proportion. These slices lie inside the set, so they
    explain the bounds but do not replace them.

    Parameters
    ----------
    result
        From `analyze`.
    quantity
        "median", "mean", "expected_log_or", "interval_lower", "interval_upper" or "p_greater".
    level, threshold
        As for `Analysis.verdict`.

    Returns
    -------
    A row for each hyperparameter that varies, the most influential first: its `low` and `high` ends,
    the quantity `at_low`, `at_centre` and `at_high` (`pd.NA` where it has no single limit), and its
    `least` and `greatest` value at nine points from end to end.
    """
    joint, ranges = result.priors.for_table(), result.priors.for_table().ranges
    names = free_hyperparameters(result)
    steps = [(name, value) for name in names for value in ranges[name].at(np.linspace(0, 1, _STEPS))]
    values = np.array([joint.centred(), *(joint.centred(**{name: value}) for name, value in steps)])
    limits = evaluate(result, values, quantity, level, threshold)
    centre, along = limits[:, :1], limits[:, 1:].reshape(2, len(names), _STEPS)
    least, greatest = along[0].min(axis=1), along[1].max(axis=1)
    frame = pd.DataFrame(
        {
            "low": [ranges[name].low for name in names],
            "high": [ranges[name].high for name in names],
            "at_low": _settled(along[:, :, 0]),
            "at_centre": _settled(centre.repeat(len(names), axis=1)),
            "at_high": _settled(along[:, :, -1]),
            "least": least,
            "greatest": greatest,
        },
        index=pd.Index(names, name="hyperparameter"),
    )
    with np.errstate(all="ignore"):
        swing = greatest / least if is_effect(quantity) and result.measure.is_ratio else greatest - least
    return frame.iloc[np.argsort(-swing, kind="stable")]


def free_hyperparameters(result: Analysis) -> list[str]:
    return [name for name, each in result.priors.for_table().ranges.items() if each.is_free]


def is_costly(result: Analysis) -> bool:
    """Whether posteriors may take milliseconds each, so that a grid of them should be coarse."""
    return result.priors.for_table().batch_size < 1024


def is_effect(quantity: str) -> bool:
    """Whether a quantity is on the scale of the measure."""
    return quantity not in ("p_greater", "expected_log_or")


def evaluate(
    result: Analysis, values: Floats, quantity: str, level: float, threshold: float | None
) -> Floats:
    """The least and greatest limit (2, member) of a quantity, at hyperparameters (member, hyperparameter)."""
    measure, (small, large) = result.measure, arguments.tail_probabilities(level)
    questions: dict[str, tuple[Question, list[float]]] = {
        "median": (Quantile(measure), [0.5]),
        "mean": (mean_of(measure), []),
        "expected_log_or": (mean_of(MEASURES["log_or"]), []),
        "interval_lower": (Quantile(measure), [small]),
        "interval_upper": (Quantile(measure), [large]),
        "p_greater": (QuickTail(measure), [arguments.threshold_for(measure, threshold)]),
    }
    if quantity not in questions:
        raise ValueError(f"Unknown quantity {quantity!r}. Choose one of: {', '.join(questions)}.")
    question, given = questions[quantity]
    return members(result, values, question.link(np.array(given))).answers(question, *given)


def members(result: Analysis, values: Floats, link: Link) -> Members:
    """The posteriors of these members of the set, as one batch."""
    return members_by_link(result.priors.for_table(), np.array([result.table.counts]), values)(link)


def _settled(limits: Floats) -> "pd.arrays.FloatingArray":
    return pd.arrays.FloatingArray(limits[0].copy(), limits[0] != limits[1])
