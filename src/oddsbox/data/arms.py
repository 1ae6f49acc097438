"""From a row an arm to a row a table."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .cells import Levels, loosely, numbers
from .columns import TOTALS
from .counts import TOTAL_LABELS
from .frames import column_named, distinct, listing
from .groups import FIRST, NO_GROUP, SECOND, sides
from .records import check_values, several


@dataclass(frozen=True, kw_only=True)
class ArmColumns:
    """How a row an arm is to be read. Its fields are options of `read_tables`."""

    study: Any
    group: Hashable
    reference: Hashable
    events: Hashable
    total: Hashable
    compare: Hashable | None = None

    def __post_init__(self) -> None:
        check_values(self, lists=["study"])

    def columns(self) -> list[Hashable]:
        """The columns that are named, with the counts last."""
        return [*several(self.study), self.group, self.events, self.total]


def pair_arms(frame: pd.DataFrame, arms: ArmColumns) -> tuple[pd.DataFrame, tuple[str, str]]:
    """Return a row for each study that has either arm, and the names of the two groups.

    A row has the index of the study's first arm, the columns on which its arms agree, the groups, and the
    counts as `events1 total1 events2 total2`. Those of an arm that is absent are missing.
    """
    *study, group, events, total = names = [column_named(frame, name) for name in arms.columns()]
    if len({*study, group, events}) < len(study) + 2 or total in (*study, group):
        raise ValueError(f"one column was named twice, in {listing(names)}: name one for each purpose")
    frame = frame.set_axis(distinct(list(frame.columns)), axis="columns")
    # People name a study on its first arm only.
    for name in study:
        frame[name] = frame[name].mask(Levels.of(frame[name]).blank()).ffill()
    side, pair = sides(Levels.of(frame[group]), arms.reference, arms.compare, np.ones(len(frame), bool))
    counted = np.isfinite(numbers(frame[events])[0]) & ~frame[study].isin(TOTAL_LABELS).any(axis=1)
    lost = (side == NO_GROUP) & counted | (side < NO_GROUP) & frame[study].isna().all(axis=1)
    if lost.any():
        raise ValueError(f"row {lost.idxmax()} has no study or no group: fill it in, or remove it")

    frame, side = frame[side < NO_GROUP], side[side < NO_GROUP]
    spellings = zip(*(map(loosely, frame[name].tolist()) for name in study), strict=True)
    which = pd.factorize(pd.Series(list(spellings)))[0]
    if (again := pd.Index(2 * which + side).duplicated()).any():
        row = int(again.argmax())
        raise ValueError(
            f"row {frame.index[row]} is a second {pair[side[row]]!r} arm of "
            f"{listing(frame[study].iloc[row])}: add the two together, or give --study again with the "
            "column that tells them apart"
        )
    others = frame.drop(columns=[group, events, total])
    studies = others.mask(others.isin([""])).groupby(which)
    tables = studies.first().loc[:, (studies.nunique().max() <= 1) | others.columns.isin(study)]
    counts = [
        frame[name][side == each].set_axis(which[side == each]).reindex(tables.index)
        for each in (FIRST, SECOND)
        for name in (events, total)
    ]
    added = {"group1": pair[0], "group2": pair[1]} | dict(zip(TOTALS, counts, strict=True))
    return tables.assign(**added).set_axis(frame.index[~pd.Index(which).duplicated()]), pair
