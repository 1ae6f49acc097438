"""The bounds beside the usual priors, the conventional estimates and the prior set without data."""

import pandas as pd

from ..data.table import Table
from ..priors.beta import Beta
from .context import NOT_DEFINED, OWN, bayesian_row, context_frame, context_row
from .conventional import conventional
from .criterion import Criterion
from .one_table import TableAnalysis

BEFORE_DATA = "before any data"
USUAL_PRIORS = {"uniform prior": Beta(1, 1), "Jeffreys prior": Beta(0.5, 0.5)}


def context(result: TableAnalysis, criterion: Criterion) -> pd.DataFrame:
    """The frame of `Analysis.context`."""
    rows = {OWN: bayesian_row(result, criterion)}
    for name, prior in USUAL_PRIORS.items():
        rows[name] = bayesian_row(TableAnalysis(prior, result.measure, result.table), criterion)
    for name, found in conventional(result.table, result.measure, criterion.level).items():
        rows[name] = {"note": found} if isinstance(found, str) else context_row(found[0], *found)
    try:
        unseen = TableAnalysis(result.priors, result.measure, Table(0, 0, 0, 0))
    except ValueError:
        rows[BEFORE_DATA] = {"note": f"{NOT_DEFINED}, as the priors on the risks are improper"}
    else:
        rows[BEFORE_DATA] = bayesian_row(unseen, criterion)
    return context_frame(rows)
