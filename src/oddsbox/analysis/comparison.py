"""The bounds beside the usual priors, the conventional estimates and the prior set without data."""

import pandas as pd

from .. import arguments
from ..data.table import Table
from ..priors.beta import Beta
from .conventional import NOT_DEFINED, conventional
from .result import Analysis, analyze

OWN, BEFORE_DATA = "this analysis", "before any data"
USUAL_PRIORS = {"uniform prior": Beta(1, 1), "Jeffreys prior": Beta(0.5, 0.5)}
COLUMNS = [f"{name}_{side}" for name in ("estimate", "interval", "p_greater") for side in ("lower", "upper")]

Row = dict[str, float | str]


def context(result: Analysis, level: float = 0.95, threshold: float | None = None) -> pd.DataFrame:
    """Set the bounds beside results that readers know.

    Parameters
    ----------
    result
        From `analyze`.
    level, threshold
        As for `Analysis.verdict`.

    Returns
    -------
    A row each for this analysis, uniform and Jeffreys priors on both risks, the conventional estimates,
    and the prior set before any data. The columns are the lower and upper `estimate` (under a prior, the
    median), `interval` and `p_greater`, and a `note`. A figure that does not exist is `pd.NA`, and the
    note says "not defined" and why.
    """
    table, measure = result.table, result.measure
    cut = arguments.threshold_for(measure, threshold)
    rows = {OWN: _bayesian(result, level, cut)}
    for name, prior in USUAL_PRIORS.items():
        rows[name] = _bayesian(analyze(table, prior, measure.name), level, cut)
    for name, found in conventional(table, measure, level).items():
        rows[name] = {"note": found} if isinstance(found, str) else _row(found[0], *found)
    try:
        unseen = analyze(Table(0, 0, 0, 0), result.priors, measure.name)
    except ValueError:
        rows[BEFORE_DATA] = {"note": f"{NOT_DEFINED}, as the priors on the risks are improper"}
    else:
        rows[BEFORE_DATA] = _bayesian(unseen, level, cut)
    frame = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="analysis"))
    return frame.astype(dict.fromkeys(COLUMNS, "Float64"))


def _bayesian(result: Analysis, level: float, threshold: float) -> Row:
    found = result.quantile(0.5), result.interval(level), result.probability(threshold)
    return _row(*(end for bounds in found for end in (bounds.lower, bounds.upper)))


def _row(*values: float) -> Row:
    return {**dict(zip(COLUMNS, values, strict=False)), "note": ""}
