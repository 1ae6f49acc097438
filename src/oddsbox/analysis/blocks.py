"""The bounds that a batch reports for each table. Workers import only this much."""

import numpy as np

from ..bounds.envelope import Envelope
from ..bounds.grids import grids_for
from ..errors import ConvergenceError
from ..numerics.arrays import Floats
from ..posterior.measures import Measure
from ..posterior.questions import Quantile, QuickTail, mean_of
from ..priors.base import JointSet

COLUMNS = tuple(
    f"{quantity}_{side}"
    for quantity in ("mean", "median", "interval", "p_greater")
    for side in ("lower", "upper")
)


def tables_a_block(priors: JointSet, measure: Measure) -> int:
    """As many tables as keep the posteriors on the grids within the set's batch size, or a few times it."""
    grids = grids_for(priors, measure.link, monotone=True)
    return max(1, priors.batch_size * (2 if grids.searched.any() else 1) // grids.size)


def bound_tables(
    priors: JointSet, measure: Measure, ends: tuple[float, float], threshold: float, counts: Floats
) -> tuple[Floats, dict[int, str]]:
    """COLUMNS (table, column), and the reason for each table that could not be answered."""
    envelope = Envelope(priors, counts)
    try:
        quantities = (
            *envelope.both(mean_of(measure), ()),
            *envelope.both(Quantile(measure), (0.5,), (ends,)),
            *envelope.both(QuickTail(measure), (threshold,)),
        )
    except ConvergenceError as error:
        if len(counts) == 1:
            return np.full((1, len(COLUMNS)), np.nan), {0: str(error)}
        # Halve the block until the table at fault stands alone.
        half = len(counts) // 2
        (first, early), (second, late) = (
            bound_tables(priors, measure, ends, threshold, part) for part in (counts[:half], counts[half:])
        )
        return np.vstack([first, second]), early | {half + row: reason for row, reason in late.items()}
    return np.hstack([np.sort(each.value.reshape(2, -1).T) for each in quantities]), {}
