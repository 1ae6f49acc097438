"""Frames that pass for a row a patient, and would be miscounted as such."""

import math
import re
import warnings
from collections.abc import Hashable, Mapping
from shlex import quote

import numpy as np
import pandas as pd

from ..numerics.arrays import Floats, Rows
from .cells import Column, Levels, numbers
from .frames import plain_name
from .groups import NO_GROUP

# These are matched against `plain_name`.
_COUNT = re.compile(
    r"(cell)?(n|nn|freq|frequency|count|counts|tally|fweight|fw)"
    r"|(n|no|num|number|count)?(of)?(patients|subjects|participants|people|persons|cases|obs)|num|number"
)
_SUBJECT = re.compile(
    r"u?subjid|(unique)?(subj|subject|patient|pat|pt|participant|person)(id|identifier|no|nr|num|number|code)?"
    r"|pid|mrn"
)
_IDENTIFIER = re.compile(r"(record|case|study)?id")
_MEASUREMENT = re.compile(
    r"age.*|.*age|height.*|bmi|year.*|dose.*|visit.*|day.*|week.*|month.*|time.*|score|[sd]bp|.*(kg|lbs?|cm)\)?"
    r"|bodyweight|site|cent(re|er)|column\d+|index"
)
_WEIGHT, _ADULT_KILOGRAMS = re.compile(r"weight|wt|wgt"), (35, 200)


def refuse_headings(labels: Levels) -> None:
    """Refuse a column that names each block of rows once, as merged cells do when they are saved as CSV."""
    blank = labels.blank()
    named = labels.codes[~blank]
    if 2 <= len(named) <= blank.sum() and not blank[0] and np.diff(named).all():
        raise ValueError(
            f"column {labels.name!r} is filled only where its value changes, so the rows between would be "
            "lost: fill it down, or give the workbook in which its cells are merged"
        )


def refuse_cell_counts(frame: pd.DataFrame, names: Mapping[str, Hashable]) -> None:
    """Refuse a row a cell. A column gives it away by its name, or by there being one row for each cell."""
    others = {name: column for name, column in frame.items() if name not in names.values()}
    names = {role: names[role] for role in ("group", "outcome")}
    once_each = not frame.duplicated(list(names.values())).any()
    if not once_each and any(_identifies(name) and each.is_unique for name, each in others.items()):
        return
    crossed = len(frame) > 2 and (once_each or _is_crossed(frame, names))
    # Those with a count's name go first, so that the message names the right column.
    for name in sorted(others, key=lambda name: not _COUNT.fullmatch(plain_name(name))):
        plain, named = plain_name(name), _COUNT.fullmatch(plain_name(name))
        innocent = _identifies(name) or _MEASUREMENT.fullmatch(plain)
        if not named and (not crossed or innocent or (not once_each and _is_balanced(others[name]))):
            continue
        values = numbers(others[name])[0]
        if not _could_be_counts(values) or not (named or (values % 1 == 0).all()):
            continue
        cause = f"column {name!r} looks like the number of patients that each row stands for"
        cure = f'Give --count {quote(str(name))} if it is, or --count "" if each row is one patient'
        low, high = _ADULT_KILOGRAMS
        if not _WEIGHT.fullmatch(plain) or values.min() < low or values.max() > high:
            raise ValueError(f"{cause}. {cure}")
        warnings.warn(f"{cause}, but was taken for a body weight. {cure}", stacklevel=1)


def refuse_repeated_subjects(
    frame: pd.DataFrame, names: Mapping[str, Hashable], side: Rows, layer: Rows
) -> None:
    """Refuse several rows a patient. One column that tells all the patients apart is enough to pass."""
    for pattern in _SUBJECT, _IDENTIFIER:
        repeats = []
        for name, column in frame.items():
            if pattern.fullmatch(plain_name(name)) and name not in names.values():
                if column.is_unique:
                    return
                subjects = Levels.of(column)
                rows = pd.DataFrame({"subject": subjects.codes, "layer": layer, "side": side})
                rows = rows[(side < NO_GROUP) & ~subjects.blank()]
                if len(rows):
                    repeats.append((subjects, rows, rows.duplicated(["subject", "layer"])))
        if not repeats:
            continue
        subjects, rows, repeated = min(repeats, key=lambda each: each[2].sum())
        if not repeated.any():
            return
        label, name = subjects.labels[rows["subject"][repeated].iloc[0]], quote(str(subjects.name))
        cause = f"column {subjects.name!r} has {label!r} in several rows"
        cure = f'Give --subject {name} to count each patient once, or --subject "" if each row is one patient'
        if rows.duplicated().any():
            raise ValueError(f"{cause}, so one patient would count as several. {cure}")
        # Either the numbering starts afresh in each group, or the groups are not independent.
        doubt = f'{cause}, one in each group. Give --strata {name} if they are paired, or else --subject ""'
        if "subj" in plain_name(name):
            raise ValueError(doubt)
        warnings.warn(f"each row was counted as a patient, though {doubt}", stacklevel=1)
        return


def _identifies(name: Hashable) -> bool:
    return bool(_SUBJECT.fullmatch(plain_name(name)) or _IDENTIFIER.fullmatch(plain_name(name)))


def _is_crossed(frame: pd.DataFrame, names: Mapping[str, Hashable]) -> bool:
    """Whether the rows are every combination of some factors, once each, as those of R's `table` are."""
    factors: list[Column] = [frame[name] for name in names.values()]
    factors += [
        column for name, column in frame.items() if name not in names.values() and _is_balanced(column)
    ]
    sizes = (each.nunique(dropna=False) for each in factors)
    return math.prod(sizes) == len(frame) and not pd.MultiIndex.from_arrays(factors).has_duplicates


def _is_balanced(column: Column) -> bool:
    sizes = column.astype(str).value_counts(dropna=False)
    return bool(sizes.min() == sizes.max() >= 4)  # a level has a row for each cell of its table


def _could_be_counts(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    numbering = (np.diff(known) == 1).all()
    return bool(2 * len(known) > len(values) and known.min() >= 0 and known.max() > 1 and not numbering)
