"""The bounds beside the usual priors, the conventional estimates and the prior set without data."""

import pandas as pd

from ..data.table import Table
from ..priors.beta import Beta
from .conventional import NOT_DEFINED, conventional
from .criterion import Criterion
from .one_table import TableAnalysis
from .result import Analysis

OWN, BEFORE_DATA = "this analysis", "before any data"
USUAL_PRIORS = {"uniform prior": Beta(1, 1), "Jeffreys prior": Beta(0.5, 0.5)}
COLUMNS = [f"{name}_{side}" for name in ("estimate", "interval", "p_greater") for side in ("lower", "upper")]

Row = dict[str, float | str]


def context(result: TableAnalysis, criterion: Criterion) -> pd.DataFrame:
    """The frame of `Analysis.context`."""
    rows = {OWN: _bayesian(result, criterion)}
    for name, prior in USUAL_PRIORS.items():
        rows[name] = _bayesian(TableAnalysis(prior, result.measure, result.table), criterion)
    for name, found in conventional(result.table, result.measure, criterion.level).items():
        rows[name] = {"note": found} if isinstance(found, str) else _row(found[0], *found)
    try:
        unseen = TableAnalysis(result.priors, result.measure, Table(0, 0, 0, 0))
    except ValueError:
        rows[BEFORE_DATA] = {"note": f"{NOT_DEFINED}, as the priors on the risks are improper"}
    else:
        rows[BEFORE_DATA] = _bayesian(unseen, criterion)
    frame = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="analysis"))
    return frame.astype(dict.fromkeys(COLUMNS, "Float64"))


def _bayesian(result: Analysis, criterion: Criterion) -> Row:
    found = (result.bound(name, criterion) for name in ("median", "interval", "p_greater"))
    return _row(*(end for bounds in found for end in (bounds.lower, bounds.upper)))


def _row(*values: float) -> Row:
    return {**dict(zip(COLUMNS, values, strict=False)), "note": ""}
