"""From a table of counts with labels down its side and along its top, to a row a cell."""

import logging
import re
from shlex import quote

import numpy as np
import pandas as pd

from ..numerics.arrays import Mask
from .cells import IS_MISSING, key, numbers
from .frames import plain_name
from .records import Coding, several

# The names of margins, as `plain_name` gives them. A group's size goes by more than an outcome's total.
_TOTAL = (
    r"(grand|row|col|column|n)?(totals?|sum|all|overall)(n|\(n\)|patients)?:?|n|totale|totaal|gesamt|summe"
)
_SIZE = (
    r"(n|no|number|sample)?(of)?"
    r"(size|denominator|atrisk|patients|participants|subjects|enrolled|(randomi|analy)[sz]ed)"
)
_SHARE = re.compile(r"%|percent|\b(risk|rate|proportion)\b(?<!at risk)", re.IGNORECASE)
# Labels for an outcome's absence, or for one of two outcomes that leave no third.
_OPPOSITE = re.compile(
    r"\b(no(?!\.| of| in)|not|without|free)\b|^(non|un|surviv|fail|success)|^([01nyft]|yes|true|false"
    r"|alive|lived|living|dead|died|absent|present|neg(ative)?|pos(itive)?|well|healthy|other|censored)$"
)
UNNAMED = "(no label)"

log = logging.getLogger(__name__)


def melt_crosstab(cells: pd.DataFrame, coding: Coding) -> pd.DataFrame:
    """Return the columns `group`, `outcome` and `count` of a crosstab that has a row a group.

    Its margins are checked and dropped. Events beside their totals alone are a crosstab too.
    """
    events = set(map(key, several(coding.event)))
    named = events | set(
        map(key, [*several(coding.non_event), *several(coding.unknown), coding.reference, coding.compare])
    )
    cells = cells[[name for name in cells if key(name) in named or not _SHARE.search(str(name))]]
    below = _margins(cells.index, named, _TOTAL)
    beside = _margins(cells.columns, named, f"{_TOTAL}|{_SIZE}")

    counts = pd.DataFrame(np.nan, cells.index, cells.columns)
    for margin, (name, column) in zip(beside, cells.items(), strict=True):
        counts[name], faults = numbers(column)
        for rows, reason in faults:
            if (wrong := rows & ~((below | margin) & (reason == IS_MISSING))).any():
                raise ValueError(f"the count of {cells.index[wrong.argmax()]!r} and {name!r} {reason}")

    inner, totals = counts.loc[~below, ~beside], counts.loc[~below, beside]
    stated = (re.search(r"\bn ?= ?(\d+)\s*(\)|$)", str(label), re.IGNORECASE) for label in inner.index)
    sizes = pd.DataFrame([float(size[1]) if size else np.nan for size in stated], inner.index)
    others = [name for name in inner if key(name) not in named]
    if set(map(key, inner.columns)) <= events:
        if totals.shape[1] != 1 or UNNAMED in totals:
            raise ValueError(
                "the crosstab names no other outcome than the event: add the others, or a 'Total'"
            )
        rest = totals.iloc[:, 0] - inner.sum(axis=1)
        if not (rest >= 0).all():
            raise ValueError(
                f"the total of {(rest >= 0).idxmin()!r} is missing, or below its events: mend it"
            )
        inner = inner.assign(**{"no event": rest})
    elif len(others) == 1 and not several(coding.non_event):
        [other] = others
        is_checked = totals.notna().any(axis=None) or sizes.notna().any(axis=None)
        if not is_checked and not _OPPOSITE.search(key(other).casefold().replace("_", " ")):
            raise ValueError(
                f"{other!r} may count those without the event, or all the patients, or another outcome. Give "
                f"--non-event {quote(str(other))} for the first, or rename it 'Total' for the second"
            )
        log.info("%r was taken to mean no event.", other)
    for whole in inner.sum(axis=1), inner.sum(), inner.sum().sum():
        if (inner % 1 > 0).any(axis=None) and any(np.allclose(whole, each, rtol=0.002) for each in (1, 100)):
            raise ValueError("the crosstab holds proportions or percentages: give the numbers of patients")
    _check(inner, totals)
    _check(inner, sizes)
    _check(counts.loc[~below].T, counts.loc[below].T)
    return inner.rename_axis("group").reset_index().melt("group", var_name="outcome", value_name="count")


def _margins(labels: "pd.Index[str]", named: set[str], pattern: str) -> Mask:
    plain = labels.map(plain_name)
    # Beside "Y", "N" means no.
    lettered = sum(len(name) == 1 and name.isalpha() for name in plain) > 1
    return np.array(
        [
            label == UNNAMED
            or (
                bool(re.fullmatch(pattern, name))
                and key(label) not in named
                and not (lettered and name == "n")
            )
            for label, name in zip(labels, plain, strict=True)
        ]
    )


def _check(parts: pd.DataFrame, totals: pd.DataFrame) -> None:
    sums = parts.sum(axis=1, skipna=False)
    for _, given in totals.items():
        if (wrong := (given - sums).abs() > 1e-9 * sums).any():
            line = int(wrong.argmax())
            raise ValueError(
                f"the total of {sums.index[line]!r} is given as {given.iloc[line]:.15g}, but its counts "
                f"add up to {sums.iloc[line]:.15g}: mend the count or the total"
            )
