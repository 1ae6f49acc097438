"""The verdict of every table that some unknown outcomes can make, by the quickest route that is proved."""

from typing import TYPE_CHECKING

import numpy as np

from ..criterion import VERDICTS
from .census import Census
from .judge import Judge
from .outcomes import Runs
from .walk import Walk

if TYPE_CHECKING:
    import pandas as pd


def boundary_of(judge: Judge, blocks: int = 100) -> Walk | Census:
    """Tables with no order are judged up to this many `blocks`."""
    return (
        Walk(judge, slanted=not judge.rises_with_events)
        if judge.rises_at_fixed_total
        else Census(judge, blocks)
    )


def as_frame(runs: Runs) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(
        {
            "events2": runs.c,
            "events1_from": runs.start,
            "events1_to": runs.stop - 1,
            "verdict": np.array(VERDICTS, dtype=object)[runs.verdict],
        }
    )
