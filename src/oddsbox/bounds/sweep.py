"""Exact posteriors at many members of a set, in parallel blocks."""

from functools import partial

import numpy as np

from ..numerics.arrays import Floats
from ..numerics.batching import slices
from ..numerics.parallel import map_blocks
from ..posterior.measures import MEASURES, Measure
from ..posterior.questions import Quantile, QuickTail, mean_of
from ..priors.base import JointSet
from .members import members_by_link

COLUMNS = ("mean", "expected_log_or", "median", "interval_lower", "interval_upper", "p_greater")
NO_SINGLE_LIMIT = (
    "No single limit: with these empty cells the risks tend to 0 or 1, and the value depends on how the "
    "point is approached."
)
MAX_INTERIOR = 10_000_000


def interior_points(priors: JointSet, count: int) -> Floats:
    """The same space-filling members (point, hyperparameter) on every call: a Halton sequence."""
    from scipy.stats import qmc

    sequence = qmc.Halton(len(priors.ranges), scramble=False).fast_forward(1)  # its first point is a corner
    return priors.spread(sequence.random(0 if priors.is_single else count))


def evaluate(
    priors: JointSet,
    counts: Floats,
    measure: Measure,
    ends: tuple[float, float],
    values: Floats,
    n_jobs: int | None,
) -> Floats:
    """The least and greatest limit (column, 2, member) of each of COLUMNS, for one table."""
    blocks = [values[part] for part in slices(len(values), priors.batch_size // 2)]
    work = partial(_evaluate_block, priors, counts, measure, ends)
    return np.concatenate(list(map_blocks(work, blocks, n_jobs)), axis=2)


def _evaluate_block(
    priors: JointSet, counts: Floats, measure: Measure, ends: tuple[float, float], values: Floats
) -> Floats:
    members, log_or = members_by_link(priors, counts, values), MEASURES["log_or"]
    own, odds = members(measure.link), members(log_or.link)
    quantiles = (own.answers(Quantile(measure), p) for p in (0.5, *ends))
    return np.array(
        [
            own.answers(mean_of(measure)),
            odds.answers(mean_of(log_or)),
            *quantiles,
            odds.answers(QuickTail(log_or), 0),
        ]
    )
