"""An analysis beside familiar ones, as a table."""

from collections.abc import Iterator

import pandas as pd

from ..analysis import printed
from ..analysis.context import COLUMNS
from ..analysis.criterion import Criterion
from ..text import capital
from . import estimates
from .blocks import Grid


def context_grid(frame: pd.DataFrame | None, criterion: Criterion, remark: str) -> Iterator[Grid]:
    """From the frame of a result's `context`, if it has one. A note beside numbers goes beneath the table."""
    if frame is None:
        return
    rows, notes = [], []
    for name, row in frame.iterrows():
        cells = [row["note"]]
        if ends := row[COLUMNS].dropna().tolist():
            # Only a set has a range of probabilities, and only its bounds are rounded outwards.
            cells = estimates.cells(ends, criterion, len(set(ends[4:])) < 2 and ends[0] == ends[1])
            notes += [f"{capital(str(name))}: {row['note']}."] * bool(row["note"])
        rows.append([capital(str(name)), *cells])
    footnote = (
        "Under a prior, the estimate is the median and the interval is equal-tailed. The conventional "
        "estimates use no prior, and have confidence intervals."
    )
    estimate = printed.with_unit(f"estimate of {criterion.measure.symbol}", criterion.measure)
    headings = ["analysis", estimate, *estimates.headings(criterion, is_single=True)[1:]]
    footnote = " ".join(filter(None, [footnote, remark, *notes]))
    yield Grid("This analysis beside familiar ones.", headings, rows, [1, 2, 3], footnote)
