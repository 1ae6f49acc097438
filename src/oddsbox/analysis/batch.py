"""Many tables at once: a row of bounds and a verdict for each."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from ..data.columns import find_columns
from ..data.counts import read_counts
from ..data.frames import as_frame
from ..numerics.arrays import Floats, Rows
from ..priors.union import Priors, as_priors
from .blocks import Progress, bound_tables
from .criterion import VERDICTS, Criterion
from .one_table import without_events
from .quantities import IN_BATCHES, SIDES

COLUMNS = tuple(f"{name}_{side}" for name in IN_BATCHES for side in SIDES)
ADDED_COLUMNS = (*COLUMNS, "verdict", "without_events", "problem")


def analyze_many(
    frame: object,
    priors: Priors = None,
    measure: str = "or",
    level: float = 0.95,
    threshold: float | None = None,
    columns: Mapping[str, Hashable] | None = None,
    n_jobs: int | None = None,
    *,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Bound the effect in every row of a frame of tables.

    Parameters
    ----------
    frame
        A pandas, polars or Arrow frame. A row is a table, with counts named `a b c d`,
        `events1 total1 events2 total2`, or as metafor, meta, metan and RevMan name them.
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
    `verdict`, the group `without_events` ("first", "second" or "both"), and `problem`. A row that is not a
    table has missing values, and its reason in `problem`.

    Examples
    --------
    >>> import pandas as pd, oddsbox as ob
    >>> trials = pd.DataFrame({"ai": [38, 27], "n1i": [55, 295], "ci": [17, 52], "n2i": [52, 307]})
    >>> ob.analyze_many(trials)["verdict"].tolist()
    ['greater', 'less']
    """
    frame = as_frame(frame)
    priors, criterion = as_priors(priors), Criterion.of(measure, level, threshold)
    layout = find_columns(frame, columns)
    check_unused(frame, ADDED_COLUMNS)
    counts, problems = read_counts(frame, layout)
    valid = np.flatnonzero(pd.isna(problems))
    tables, which = distinct_tables(counts[valid])
    bounds, reasons = bound_tables(priors, criterion, tables, n_jobs=n_jobs, progress=progress)
    failures = np.full(len(tables), None)
    failures[list(reasons)] = list(reasons.values())
    values = np.full((len(frame), len(COLUMNS)), np.nan)
    values[valid], problems[valid] = bounds.reshape(-1, len(COLUMNS))[which], failures[which]
    verdicts = np.array(VERDICTS, dtype=object)[criterion.verdict_codes(values[:, -2], values[:, -1])]
    eventless = without_events(counts)
    verdicts[pd.notna(problems)] = eventless[pd.notna(problems)] = None
    return frame.assign(**dict(zip(ADDED_COLUMNS, [*values.T, verdicts, eventless, problems], strict=True)))


def check_unused(frame: pd.DataFrame, added: tuple[str, ...]) -> None:
    if taken := [name for name in added if name in frame.columns]:
        raise ValueError(
            f"The data already have columns named {', '.join(taken)}, which the results would overwrite. "
            "Rename or remove them."
        )


def distinct_tables(counts: Floats) -> tuple[Floats, Rows]:
    """The distinct tables, and each row's place among them. Hashing keeps the cost linear."""
    which = pd.DataFrame(counts).groupby([0, 1, 2, 3], sort=False).ngroup().to_numpy()
    tables = np.empty((which.max(initial=-1) + 1, 4))
    tables[which] = counts
    return tables, np.asarray(which, dtype=np.intp)
