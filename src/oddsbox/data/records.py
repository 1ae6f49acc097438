"""From one row a patient to the four counts of a table."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Words that people type for a missing value. Counting them as "no event" would bias the risks.
MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "."})
_DOUBTFUL_WORDS = MISSING_WORDS | {"?", "unknown", "missing"}


def tabulate(
    frame: pd.DataFrame, group: Hashable, outcome: Hashable, event: Hashable, reference: Hashable
) -> tuple[list[int], tuple[Hashable, Hashable]]:
    """Count the complete records, for `Table.from_records`.

    Returns
    -------
    counts : list of int
        The cells a, b, c and d.
    groups : pair
        The group that is not the reference, then the reference.
    """
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a DataFrame with one row a patient, received {type(frame).__name__}")
    if group == outcome:
        raise ValueError(f"the group and the outcome are both {group!r}: name two different columns")
    group_codes, groups = _levels(frame, group, "reference", reference)
    outcome_codes, outcomes = _levels(frame, outcome, "event", event)

    if len(groups) != 2 or _plain(groups[0]) == _plain(groups[1]):
        raise ValueError(
            f"column {group!r} must hold two groups, but holds {listing(groups)}: "
            "keep the rows of the two groups to compare, each spelled one way"
        )
    if len(outcomes) > 2 or any(_plain(other) in {*_DOUBTFUL_WORDS, _plain(event)} for other in outcomes[1:]):
        raise ValueError(
            f"column {outcome!r} holds {listing(outcomes)}, so it is not clear who was free of the event: "
            "recode it to one value for the event and one for its absence, and leave unknown outcomes empty"
        )
    counts = [int(np.sum((group_codes == row) & (outcome_codes == col))) for row in (1, 0) for col in (0, 1)]
    return counts, (groups[1], groups[0])


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote the first few values, for a message."""
    values = list(values)
    rest = f" and {len(values) - most} more" if len(values) > most else ""
    return ", ".join(map(repr, values[:most])) + rest or "nothing"


def _levels(
    frame: pd.DataFrame, column: Hashable, role: str, named: Hashable
) -> tuple[NDArray[np.intp], list[Any]]:
    """Return each row's code (-1 if missing) and the column's values, with the named one first."""
    matches = sum(name == column for name in frame.columns)
    if matches != 1:
        raise ValueError(
            f"{matches or 'no'} columns are named {column!r}: name one that occurs once among "
            f"{listing(frame.columns, 60)}"
        )
    codes, uniques = pd.factorize(frame[column])
    found = uniques.tolist()
    values = [value for value in found if _plain(value)]
    if named not in values:
        raise ValueError(
            f"the {role} {named!r} does not occur in column {column!r}, which holds {listing(values)}: "
            "name one of its values, or give the counts themselves"
        )
    values.insert(0, values.pop(values.index(named)))
    rank = {value: code for code, value in enumerate(values)}
    # The last entry serves factorize's code for a missing value, -1.
    return np.array([*(rank.get(value, -1) for value in found), -1])[codes], values


def _plain(value: object) -> str:
    return str(value).strip().casefold()
