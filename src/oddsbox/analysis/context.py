"""The frame that sets an analysis beside others, whatever its data."""

import pandas as pd

from .criterion import Criterion
from .quantities import REPORTED
from .result import Analysis

OWN, NOT_DEFINED = "this analysis", "not defined"
COLUMNS = [f"{name}_{side}" for name in ("estimate", "interval", "p_greater") for side in ("lower", "upper")]

Row = dict[str, float | str]


def context_frame(rows: dict[str, Row]) -> pd.DataFrame:
    frame = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="analysis"))
    return frame.astype(dict.fromkeys(COLUMNS, "Float64"))


def bayesian_row(result: Analysis, criterion: Criterion) -> Row:
    found = (result.bound(name, criterion) for name in REPORTED)
    return context_row(*(end for bounds in found for end in (bounds.lower, bounds.upper)))


def context_row(*values: float) -> Row:
    return {**dict(zip(COLUMNS, values, strict=False)), "note": ""}
