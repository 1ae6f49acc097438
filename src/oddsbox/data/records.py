"""From records, a row a patient or a row a cell, to the counts of a table or of one table a stratum."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..numerics.arrays import Floats, Mask, Rows
from . import lookalikes
from .cells import Levels, counts_in, key, loosely
from .frames import as_frame, column_named, listing
from .groups import NO_GROUP, OTHER_GROUP, sides
from .table import Table
from .typed import is_missing

# In this order, so that a patient's outcome is the least of their rows'.
EVENT, NON_EVENT, UNKNOWN = range(3)
_MEANINGS = ("event", "non_event", "unknown")
# Words for what is not known, Stata's kinds of missing value, and a spreadsheet's errors.
_DOUBTFUL = re.compile(r"[?-]|unk(nown)?|missing|n[kr]|not(known|reported)|\.[a-z]|#.+[!?]")

MISSING = ("missing1", "missing2")


@dataclass(frozen=True, kw_only=True)
class Coding:
    """How records are to be read. Its fields are the options of `Table.from_records`."""

    COLUMNS: ClassVar = ("group", "outcome", "count", "subject")

    group: Hashable
    outcome: Hashable
    event: Any
    reference: Hashable
    compare: Hashable | None = None
    non_event: Any = None
    unknown: Any = None
    count: Hashable | None = None
    subject: Hashable | None = None

    def __post_init__(self) -> None:
        check_values(self, lists=_MEANINGS)

    def respelt(self, group: Callable[[Any], Any], outcome: Callable[[Any], Any]) -> "Coding":
        """The same coding, with each group and each outcome that it names as the data spell it."""
        changes: dict[str, Any] = {
            role: list(map(outcome, several(getattr(self, role)))) for role in _MEANINGS
        }
        compare = None if self.compare is None else group(self.compare)
        return replace(self, reference=group(self.reference), compare=compare, **changes)

    def columns(self) -> dict[str, Hashable]:
        """The columns that are named, by their roles."""
        roles = {role: getattr(self, role) for role in self.COLUMNS}
        return {role: name for role, name in roles.items() if name not in (None, "")}


def tabulate(frame: object, coding: Coding) -> Table:
    """Count the records into one table."""
    return _count(as_frame(frame), coding, None)[2]


def stratify(frame: object, coding: Coding, strata: Hashable) -> tuple[pd.DataFrame, Table]:
    """Count the records into a table for each value of the column `strata`.

    Returns
    -------
    tables : DataFrame
        The column `strata`, in order of appearance, and the cells `a b c d`. If any outcomes are missing,
        `missing1` and `missing2` have their numbers.
    total : Table
        Their sum, with the labels, and the numbers left out. Those include records with no stratum.
    """
    labels, cells, total = _count(as_frame(frame), coding, strata)
    tables = pd.DataFrame(cells, columns=[*"abcd", *MISSING], index=range(1, len(cells) + 1))
    tables = tables if any(total.missing) else tables.drop(columns=list(MISSING))
    if (cells % 1 == 0).all():
        tables = tables.astype("int64")
    tables.insert(0, "stratum" if str(strata).casefold() in tables else str(strata), labels)
    return tables, total


def several(values: Any) -> list[Hashable]:
    """Return an option that takes one value or many as a list."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def check_values(options: object, lists: Collection[str]) -> None:
    """Refuse an option that is not one name or value or, if it is among `lists`, several."""
    for name, given in vars(options).items():
        values = several(given) if name in lists and not isinstance(given, dict) else [given]
        if not all(isinstance(value, Hashable) for value in values):
            raise TypeError(
                f"{name} must be one name or value{', or a list' * (name in lists)}; got {given!r}"
            )


def _count(frame: pd.DataFrame, coding: Coding, strata: Hashable | None) -> tuple[list[str], Floats, Table]:
    names = _columns(frame, coding, strata)
    weights = counts_in(frame[names["count"]]) if "count" in names else np.ones(len(frame))
    groups = Levels.of(frame[names["group"]])
    layers = Levels.of(frame[names["strata"]] if "strata" in names else pd.Series("all", frame.index))
    if "subject" not in names:
        lookalikes.refuse_headings(groups)
    side, pair = sides(groups, coding.reference, coding.compare, weights > 0)
    lookalikes.refuse_headings(layers)
    layer = np.where(layers.blank(), -1, layers.codes)
    if "subject" in names:
        patient, side = _patients(Levels.of(frame[names["subject"]]), groups, side, layer, names)
    outcome = _outcomes(Levels.of(frame[names["outcome"]]), coding, (side < NO_GROUP) & (weights > 0))

    if "subject" in names:
        lookalikes.warn_of_parameters(frame)
        rows = pd.DataFrame({"side": side, "layer": layer, "outcome": outcome}).groupby(patient, sort=False)
        side, layer, outcome = rows.min().to_numpy().T
        weights = np.ones(len(side))
    elif "count" not in names:
        if coding.count is None:
            lookalikes.refuse_cell_counts(frame, names)
        if coding.subject is None:
            lookalikes.refuse_repeated_subjects(frame, names, side, layer)

    placed = (side < NO_GROUP) & (layer >= 0)
    places, shape = (layer * 6 + side * 3 + outcome)[placed], (len(layers.labels), 2, 3)
    cells = np.bincount(places, weights[placed], 6 * shape[0]).astype(float).reshape(shape)
    first, second = cells[..., UNKNOWN].sum(axis=0)
    left_out = first + second + weights[~placed & (side != OTHER_GROUP)].sum()
    kept = np.unique(layer[placed])
    tables = np.hstack([cells[kept, :, :UNKNOWN].reshape(-1, 4), cells[kept, :, UNKNOWN]])
    a, b, c, d = tables[:, :4].sum(axis=0)
    total = Table(a, b, c, d, pair, " or ".join(map(str, several(coding.event))))
    total = replace(total, left_out=_tidy(left_out), missing=(_tidy(first), _tidy(second)))
    return [layers.labels[code] for code in kept], tables, total


def _tidy(count: float) -> Any:
    return int(count) if count % 1 == 0 else float(count)


def _columns(frame: pd.DataFrame, coding: Coding, strata: Hashable | None) -> dict[str, Hashable]:
    wanted = coding.columns() | ({} if strata is None else {"strata": strata})
    names = {role: column_named(frame, name) for role, name in wanted.items()}
    if "count" in names and "subject" in names:
        raise ValueError("--count is for a row a cell, and --subject for several rows a patient: give one")
    roles: dict[Hashable, str] = {}
    for role, name in names.items():
        # In a crossover trial, each patient is a stratum.
        if roles.setdefault(name, role) != role and (roles[name], role) != ("subject", "strata"):
            raise ValueError(
                f"the {roles[name]} and the {role} are both {name!r}: name two different columns"
            )
    return names


def _patients(
    subjects: Levels, groups: Levels, side: Rows, layer: Rows, names: dict[str, Hashable]
) -> tuple[Rows, Rows]:
    """Return each row's patient, and its side, which a row with no group takes from the patient's others."""
    if (nameless := subjects.blank() & (side != OTHER_GROUP)).any():
        raise ValueError(
            f"column {subjects.name!r} is empty in {nameless.sum():,} of its rows: name the patient in each"
        )
    crossover = names.get("strata") == names["subject"]
    patient = pd.factorize(subjects.codes * (len(side) + 1) + (side if crossover else layer + 1))[0]
    rows = pd.Series(side).where(side != NO_GROUP).groupby(patient)
    least, greatest = (rows.transform(end).fillna(NO_GROUP).to_numpy(np.intp) for end in ("min", "max"))
    if (torn := least != greatest).any():
        row = torn.argmax()
        both = (groups.labels[code] for code in groups.held((patient == patient[row]) & (side != NO_GROUP)))
        raise ValueError(
            f"the subject {subjects.labels[subjects.codes[row]]!r} is in the groups {listing(both)}: give "
            f"each patient an identifier of their own or, for a crossover trial, add --strata {subjects.name}"
        )
    return patient, least


def _outcomes(outcomes: Levels, coding: Coding, compared: Mask) -> Rows:
    """Return what each row's outcome means. Only those of the `compared` rows need be clear."""
    meanings: dict[str, int] = {}
    for meaning, role in enumerate(_MEANINGS):
        for value in several(getattr(coding, role)):
            if meanings.setdefault(key(value), meaning) != meaning:
                raise ValueError(f"the outcome {value!r} is given two meanings: name it once")
    if not (events := several(coding.event)):
        raise ValueError("no event is named: give the outcome that counts as one")
    # With the other outcomes named too, a misspelt event is caught below, so the event need not occur.
    if NON_EVENT not in meanings.values():
        for event in events:
            outcomes.code("event", event)

    keys, held = list(outcomes.keys), outcomes.held(compared)
    unnamed = [keys[code] for code in held if keys[code] not in meanings]
    gaps = [each for each in unnamed if is_missing(each)]
    rest = [each for each in unnamed if not is_missing(each)]
    doubtful = any(_DOUBTFUL.fullmatch(each) or each in map(loosely, meanings) for each in map(loosely, rest))
    if len(rest) == 1 and NON_EVENT not in meanings.values() and not doubtful:
        meanings[rest.pop()] = NON_EVENT
    if rest:
        raise ValueError(
            f"column {outcomes.name!r} holds {listing(outcomes.labels[code] for code in held)}, so it is not "
            "clear who was free of the event: name each such outcome with --non-event, any other that is "
            "the event with --event, and any that says nothing with --unknown"
        )
    meant = np.array([meanings.get(each, UNKNOWN) for each in keys], dtype=np.intp)
    with_event, without, _ = np.bincount(meant[outcomes.codes[compared]], minlength=3)
    blanks = np.isin(outcomes.codes[compared], [outcomes.keys[each] for each in gaps]).sum()
    # One stray "N" does not stop a column from being a flag.
    if gaps and (not without or blanks > max(with_event, 4 * without)):
        raise ValueError(
            f"column {outcomes.name!r} holds {'little but' if without else 'only'} the event and "
            f"{repr(gaps[0]) if gaps[0] else 'blanks'}, as a flag does. If that means no event, give "
            f'--non-event "{gaps[0]}"{", and name the others too" * bool(without)}; if it means that the '
            f'outcome is not known, give --unknown "{gaps[0]}"'
        )
    return meant[outcomes.codes]
