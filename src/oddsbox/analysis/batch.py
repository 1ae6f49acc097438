"""Many tables at once: a row of bounds and a verdict for each."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from .. import arguments
from ..data.columns import find_columns
from ..data.counts import read_counts
from ..numerics.arrays import Floats, Rows
from ..numerics.batching import slices
from ..numerics.parallel import map_blocks
from ..posterior.measures import as_measure
from ..priors.base import PriorSet
from ..priors.grammar import as_priors
from .blocks import COLUMNS, bound_tables, tables_a_block
from .verdicts import VERDICTS, verdict_codes

ADDED_COLUMNS = (*COLUMNS, "verdict", "problem")


def analyze_many(
    frame: pd.DataFrame,
    priors: PriorSet | None = None,
    measure: str = "or",
    level: float = 0.95,
    threshold: float | None = None,
    columns: Mapping[str, Hashable] | None = None,
    n_jobs: int | None = None,
    *,
    progress: Callable[[int, int], None] | None = None,
) -> pd.DataFrame:
    """Bound the effect in every row of a frame of tables.

    Parameters
    ----------
    frame
        A row a table, with counts named `a b c d`, `events1 total1 events2 total2`, or as metafor,
        meta and RevMan name them.
    priors, measure
        As for `analyze`.
    level, threshold
        As for `Analysis.verdict`.
    columns
        Other names for the counts, such as `{"events1": "deaths", "total1": "n", ...}`.
    n_jobs
        The number of joblib workers. By default a long job uses all cores, and a short one starts none.
    progress
        Called after each block with the numbers of distinct tables done and in all.

    Returns
    -------
    A copy of the frame with the lower and upper `mean`, `median`, `interval` and `p_greater`, the
    `verdict`, and `problem`. A row that is not a table has missing values, and its reason in `problem`.

    Examples
    --------
    >>> import pandas as pd, oddsbox as ob
    >>> trials = pd.DataFrame({"ai": [38, 27], "n1i": [55, 295], "ci": [17, 52], "n2i": [52, 307]})
    >>> ob.analyze_many(trials)["verdict"].tolist()
    ['greater', 'less']
    """
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"frame must be a pandas DataFrame with a row a table; got {type(frame).__name__}.")
    joint, effect = as_priors(priors).for_table(), as_measure(measure)
    ends, threshold = arguments.tail_probabilities(level), arguments.threshold_for(effect, threshold)
    layout = find_columns(frame, columns)
    if taken := [name for name in ADDED_COLUMNS if name in frame.columns]:
        raise ValueError(
            f"The data already have columns named {', '.join(taken)}, which the results would overwrite. "
            "Rename or remove them."
        )
    counts, problems = read_counts(frame, layout)
    for row, reason in joint.refusals(counts, effect.link):
        problems[row] = reason

    valid = np.flatnonzero(pd.isna(problems))
    tables, which = _distinct(counts[valid])
    parts = slices(len(tables), tables_a_block(joint, effect))
    answers = map_blocks(
        partial(bound_tables, joint, effect, ends, threshold), [tables[p] for p in parts], n_jobs
    )
    bounds, failures = np.empty((len(tables), len(COLUMNS))), np.full(len(tables), None)
    for part, (block, reasons) in zip(parts, answers, strict=True):
        bounds[part] = block
        failures[part][list(reasons)] = list(reasons.values())
        if progress:
            progress(part.start + len(block), len(tables))

    values = np.full((len(frame), len(COLUMNS)), np.nan)
    values[valid], problems[valid] = bounds[which], failures[which]
    verdicts = np.array(VERDICTS, dtype=object)[verdict_codes(values[:, -2], values[:, -1], ends)]
    verdicts[pd.notna(problems)] = None
    return frame.assign(**dict(zip(ADDED_COLUMNS, [*values.T, verdicts, problems], strict=True)))


def _distinct(counts: Floats) -> tuple[Floats, Rows]:
    """The distinct tables, and each row's place among them. Hashing keeps the cost linear."""
    which = pd.DataFrame(counts).groupby([0, 1, 2, 3], sort=False).ngroup().to_numpy()
    tables = np.empty((which.max(initial=-1) + 1, 4))
    tables[which] = counts
    return tables, np.asarray(which, dtype=np.intp)
