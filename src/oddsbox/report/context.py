"""An analysis beside familiar ones, as a table."""

import pandas as pd

from .. import rounding
from ..analysis.context import COLUMNS
from ..analysis.criterion import Criterion
from ..analysis.quantities import QUANTITIES
from ..rounding import percent
from ..text import capital
from .blocks import Grid


def context_grid(frame: pd.DataFrame, criterion: Criterion, remark: str) -> Grid:
    """From the frame of a result's `context`. A note beside numbers goes beneath the table."""
    rows, notes, marks = [], [], [criterion.threshold]
    for name, row in frame.iterrows():
        cells = [row["note"]]
        if ends := row[COLUMNS].dropna().tolist():
            # Only a set has a range of probabilities, and only its bounds are rounded outwards.
            show = rounding.between if len(set(ends[4:])) > 1 or ends[0] != ends[1] else rounding.nearest
            chances = rounding.chances(ends[4], ends[5], criterion.ends) if ends[4:] else ""
            cells = [show(ends[0], ends[1], marks=marks), show(ends[2], ends[3], marks=marks), chances]
            notes += [f"{capital(str(name))}: {row['note']}."] * bool(row["note"])
        rows.append([capital(str(name)), *cells])
    footnote = (
        "Under a prior, the estimate is the median and the interval is equal-tailed. The conventional "
        "estimates use no prior, and have confidence intervals."
    )
    estimate, interval = f"estimate of {criterion.measure.symbol}", f"{percent(criterion.level)} interval"
    headings = ["analysis", estimate, interval, QUANTITIES["p_greater"].label(criterion)]
    footnote = " ".join(filter(None, [footnote, remark, *notes]))
    return Grid("This analysis beside familiar ones.", headings, rows, [1, 2, 3], footnote)
