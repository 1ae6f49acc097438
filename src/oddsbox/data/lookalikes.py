"""Frames that pass for a row a patient, and would be miscounted as such."""

import math
import re
import warnings
from collections.abc import Hashable, Iterator, Mapping
from shlex import quote

import numpy as np
import pandas as pd

from ..numerics.arrays import Floats, Rows
from .cells import Column, Levels, as_label, numbers
from .frames import listing, matches, plain_name
from .groups import NO_GROUP
from .typed import readings

# These are patterns for `plain_name`.
_FREQUENCY = r"freq|fweight|cell(count|n)"
_PEOPLE = r"patients|subjects|participants|people|persons|cases|obs"
_COUNT = (
    rf"{_FREQUENCY}|nn?|num|number|frequency|counts?|tally|{_PEOPLE}"
    rf"|(n|no|num|number|count)(of)?({_PEOPLE}|pats?|pts?|subj)|(patient|subject)count"
)
_PERSON = r"(u|unique)?(subj|subject|patient|pat|pt|participant|person|animal)"
_SUBJECT = rf"{_PERSON}(id|identifier|no|nr|num|number|code|name|#)?|id{_PERSON}|pid|mrn"
_IDENTIFIER = r"(record|case)?id"
# These may as well name a trial or a drug.
_PERHAPS_SUBJECT = r"(full)?name|(study|rand|randomi[sz]ation|screening|hospital|chart)(id|no|num|number)"
_OCCASION = (
    r"a?visit(n|no|num|number)?|timepoint|occasion|period|wave|week|cycle|eye|redcapeventname"
    r"|paramcd|aedecod|aeterm"
)
_MEASUREMENT = (
    r"(?!.*(count|freq))((patient|baseline|maternal|gestational)?age.*|height.*|bmi|year.*|dose.*|day.*"
    rf"|week.*|month.*|time.*|score|[sd]bp|.*(kg|lbs?|cm)\)?|bodyweight|site|cent(re|er)|column\d+|index"
    rf"|{_OCCASION})"
)
# Of all combinations of its factors, a table of cells has most. Matched pairs have half.
_DENSE, _MOST_CELLS = 0.6, 10_000
_FEW = 6  # so few rows fall into a pattern by chance

Names = Mapping[str, Hashable]


def refuse_headings(labels: Levels) -> None:
    """Refuse a column that names each block of rows once, as merged cells do when they are saved as CSV."""
    blank = labels.blank()
    named = labels.codes[~blank]
    if not 2 <= len(named) <= blank.sum() or blank[0]:
        return
    if np.diff(named).all() or blank[1:][~blank[:-1]].mean() >= 0.75:
        raise ValueError(
            f"column {labels.name!r} is filled only at the head of each block, so the rows between would be "
            "lost: fill it down, or give the workbook in which its cells are merged"
        )


def refuse_cell_counts(frame: pd.DataFrame, names: Names) -> None:
    """Refuse a row a cell. A column gives it away by its name, or by there being one row for each cell."""
    others = {name: column for name, column in frame.items() if name not in names.values()}
    of_patients = any(_is(name, _SUBJECT, _IDENTIFIER) and each.is_unique for name, each in others.items())
    is_personal = any(_is(name, _SUBJECT) and each.is_unique for name, each in others.items())
    tallies = [name for name in _tallies(frame, names, others) if not is_personal or _is(name, _COUNT)]
    suspects = [name for name in others if _is(name, _FREQUENCY if of_patients else _COUNT)]
    # Hardly any study has just one patient in each of the four cells.
    pairs = frame[[names["group"], names["outcome"]]]
    is_one_a_cell = (
        len(pairs) == len(pairs.drop_duplicates()) == math.prod(pairs.nunique()) and not of_patients
    )
    # Those with a count's name go first, so that the message names the right column.
    for name in sorted([*suspects, *tallies], key=lambda name: not _is(name, _COUNT)):
        values = _counts(others[name])
        # Counts may run 1, 2, 3, 4 by chance, but not for long.
        is_short = len(values) <= _FEW and (is_one_a_cell or _is(name, _FREQUENCY, "counts?"))
        is_numbering = len(values) > 2 and not is_short and (np.diff(values) == 1).all()
        if not len(values) or (values == 1).all() or is_numbering:
            continue
        if _is(name, _COUNT) or is_one_a_cell or (values.max() > 1 and not (values % 1).any()):
            raise ValueError(
                f"column {name!r} looks like the number of patients that each row stands for. Give --count "
                f'{quote(str(name))} if it is, or --count "" if each row is one patient'
            )


def refuse_repeated_subjects(frame: pd.DataFrame, names: Names, side: Rows, layer: Rows) -> None:
    """Refuse several rows a patient. One column that tells all the patients apart is enough to pass."""
    others = {name: column for name, column in frame.items() if name not in names.values()}
    others.pop("PT", None)  # a preferred term or a prothrombin time, where "Pt" is a patient
    named = [[each for name, each in others.items() if _is(name, kind)] for kind in (_SUBJECT, _IDENTIFIER)]
    for columns in *named, _behaving_as_subjects(others, side):
        repeats = []
        for column in columns:
            if column.is_unique:
                return
            subjects = Levels.of(column)
            rows = pd.DataFrame({"subject": subjects.codes, "layer": layer, "side": side})
            if len(rows := rows[(side < NO_GROUP) & ~subjects.blank()]):
                repeats.append((subjects, rows, rows.duplicated(["subject", "layer"])))
        if repeats:
            subjects, rows, repeated = min(repeats, key=lambda each: each[2].sum())
            if repeated.any():
                _object_to(subjects.name, subjects.labels[rows["subject"][repeated].iloc[0]], rows)
            return


def warn_of_parameters(frame: pd.DataFrame) -> None:
    """An ADaM file often has several endpoints, each with its own row for a patient."""
    for name in matches(frame.columns, "PARAMCD")[:1]:
        if len(endpoints := pd.unique(frame[[name]].iloc[:, 0])) > 1:
            warnings.warn(
                f"a patient has the event if any row has, under any {name!r} of {listing(endpoints)}: "
                "for one endpoint, keep only its rows",
                stacklevel=1,
            )


def _object_to(column: Hashable, subject: str, rows: pd.DataFrame) -> None:
    cause, name = f"column {column!r} has {subject!r} in several rows", quote(str(column))
    if rows.duplicated().any():
        raise ValueError(
            f"{cause}, so one patient would count as several. Give --subject {name} to count each patient "
            'once, or --subject "" if each row is one patient'
        )
    # Either the numbering starts afresh in each group, or the groups are not independent.
    doubt = f'{cause}, one in each group. Give --strata {name} if they are paired, or else --subject ""'
    if "subj" in plain_name(column):
        raise ValueError(doubt)
    warnings.warn(f"each row was counted as a patient, though {doubt}", stacklevel=1)


def _is(name: Hashable, *patterns: str) -> bool:
    return any(re.fullmatch(pattern, plain_name(name)) for pattern in patterns)


def _behaving_as_subjects(others: Mapping[Hashable, Column], side: Rows) -> Iterator[Column]:
    """Yield the columns whose values keep to one group, and recur once a visit or under a likely name."""
    occasions = [column.to_numpy() for name, column in others.items() if _is(name, _OCCASION)]
    for name, column in others.items():
        if _is(name, _MEASUREMENT) or not (occasions or _is(name, _PERHAPS_SUBJECT)):
            continue
        who = pd.DataFrame({"who": column.to_numpy(), "side": side}).dropna()
        if not 2 < (size := who["who"].nunique()) <= len(who) / 1.5 or len(who.drop_duplicates()) > size:
            continue
        once = (not who.assign(when=each[who.index]).duplicated().any() for each in occasions)
        if (_is(name, _PERHAPS_SUBJECT) and size > _FEW) or any(once):
            yield column


def _tallies(frame: pd.DataFrame, names: Names, others: Mapping[Hashable, Column]) -> Iterator[Hashable]:
    """Yield the columns that are left over, if the rows are combinations of factors, once each."""
    if not 2 < len(frame) <= _MOST_CELLS:
        return
    rest = [name for name in others if not _is(name, _SUBJECT, _IDENTIFIER, _MEASUREMENT)]
    if not frame.duplicated([names["group"], names["outcome"]]).any():
        yield from rest
        return
    if len(frame) <= _FEW:
        return
    sizes = {name: column.nunique(dropna=False) for name, column in frame.items()}
    factors = {name for name, size in sizes.items() if 1 < size <= len(frame) / 3} | set(names.values())
    combinations = math.prod(sizes[name] for name in factors)
    for name in rest:
        dense = len(frame) / _DENSE >= combinations // (sizes[name] if name in factors else 1)
        if dense and not frame.duplicated(list(factors - {name})).any():
            yield name


def _counts(column: Column) -> Floats:
    """Return the numbers in a column's first rows, or none unless most are counts. 1.200 is a whole one."""
    column = column.head(_MOST_CELLS)
    values = numbers(column)[0].copy()
    for place in np.flatnonzero(np.isnan(values)):
        values[place] = max(readings(as_label(column.iloc[place]).split("(")[0]).values(), default=math.nan)
    known = values[np.isfinite(values)]
    return known if 2 * len(known) > len(values) and known.min() >= 0 else known[:0]
