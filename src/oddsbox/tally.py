"""How many rows of a batch reached each verdict."""

import pandas as pd

from .columns import Layout
from .counts import read_counts
from .verdicts import LESS, VERDICTS

NO_EVENTS, PROBLEM = "no events observed", "problem"


def verdict_tally(results: pd.DataFrame, layout: Layout) -> "pd.Series[int]":
    """Count the rows of `analyze_many`'s results by verdict, with those that saw no events apart.

    A row counts as "no events observed" if neither group had an event, or if the first had none and
    the verdict is not "less". Any hint of an excess in such a row comes from the prior alone.

    Parameters
    ----------
    results
        The frame that `analyze_many` returned.
    layout
        Where its counts are, from `find_columns` or `read_tables`.

    Returns
    -------
    The counts for the four verdicts, "no events observed" and "problem". They sum to the number of rows.
    """
    names = [*VERDICTS, NO_EVENTS, PROBLEM]
    return triage(results, layout).value_counts().reindex(names, fill_value=0).rename("rows")


def triage(results: pd.DataFrame, layout: Layout) -> "pd.Series[str]":
    """The heading under which `verdict_tally` counts each row."""
    first, _, second, _ = (read_counts(results, layout)[0] == 0).T
    verdicts = results["verdict"].to_numpy(dtype=object, na_value=PROBLEM)
    unobserved = first & (second | (verdicts != LESS)) & (verdicts != PROBLEM)
    return pd.Series(verdicts, index=results.index, name="verdict", dtype=str).mask(unobserved, NO_EVENTS)
