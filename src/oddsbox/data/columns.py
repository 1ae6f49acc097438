"""Which columns of a frame hold the counts, when each row is a table."""

import re
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import combinations

import numpy as np
import pandas as pd

from ..numerics.arrays import Floats, Mask
from .cells import Column, as_label, numbers
from .frames import as_frame, listing, matches, picked, plain_name
from .typed import halves

CELLS = ("a", "b", "c", "d")
TOTALS = ("events1", "total1", "events2", "total2")

# The names that the field's tools use, each with the roles that they play.
_SCHEMES = {
    CELLS: CELLS,
    TOTALS: TOTALS,  # and RevMan 5's "Events 1", "Total 1", ...
    ("ai", "bi", "ci", "di"): CELLS,
    ("ai", "n1i", "ci", "n2i"): TOTALS,
    ("tpos", "tneg", "cpos", "cneg"): CELLS,
    ("event.e", "n.e", "event.c", "n.c"): TOTALS,
    ("ev.exp", "n.exp", "ev.cont", "n.cont"): TOTALS,
    ("tdeath", "tnodeath", "cdeath", "cnodeath"): CELLS,
    ("tcases", "tnoncases", "ccases", "cnoncases"): CELLS,
    ("Experimental cases", "Experimental N", "Control cases", "Control N"): TOTALS,
}
# A name such as "Aspirin events" or "total_placebo": a group, and what is counted.
_COUNTED = r"(?P<others>no[nt]?[ ._-]?(?:events?|cases))|(?P<events>events?|cases)|(?P<total>total|n)"
_GROUP = r"(?P<group>.{1,80}?)"
_OF_A_GROUP = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (rf"{_GROUP}[ ._:(-]+(?:{_COUNTED})\)?", rf"(?:{_COUNTED})[ ._:(-]+{_GROUP}\)?")
]
_CONTROL = re.compile(
    r"(?<![a-z])(controls?|ctrl?|ctl|cont?|comparator|comparison|placebo|plac|pbo|sham|reference|usual"
    r"|standard|conventional|(un|no[nt].?)(exposed|treated))(?![a-z])|\Ac\Z",
    re.IGNORECASE,
)
# "Tight control" and "rate control" are treatments.
_A_TREATMENT = re.compile(
    r"(?<![a-z])(?!(?:(?:non?)?events?|cases|total|n|active|historical|in|of)[ ._-])([a-z]+)[ ._-]control",
    re.IGNORECASE,
)
_OTHER_PAIRS = re.compile(r"\b(sex|gender|m/f|f/m|male/female|men/women|bp|mmhg|date)\b", re.IGNORECASE)
_HOW_TO_NAME = (
    "If a row is an arm, give --study --group --reference --events --total. Otherwise name the events and "
    "non-events with --a --b --c --d, or the events and totals with --events1 --total1 --events2 --total2"
    "; in Python, map those names to yours with columns={...}"
)


@dataclass(frozen=True)
class Layout:
    """The four columns that hold the counts, and what each means.

    Attributes
    ----------
    roles : tuple of str
        Either ``a b c d`` or ``events1 total1 events2 total2``.
    names : tuple
        The frame's column for each role. One that is named for both of a group's holds "events/total".
    groups : pair of str, optional
        The names of the groups, if the data gave them.
    """

    roles: tuple[str, ...]
    names: tuple[Hashable, ...]
    groups: tuple[str, str] | None = field(default=None, compare=False)

    @property
    def has_totals(self) -> bool:
        """Whether the second and fourth columns are group sizes, not non-events."""
        return self.roles == TOTALS

    @property
    def columns(self) -> dict[str, Hashable]:
        """The layout as the `columns` argument of `analyze_many`."""
        return dict(zip(self.roles, self.names, strict=True))

    def read(self, frame: pd.DataFrame) -> list[tuple[Floats, list[tuple[Mask, str]]]]:
        """Return the `numbers` of each role."""
        return [
            numbers(frame[name], place % 2 if name == self.names[place ^ 1] else None)
            for place, name in enumerate(self.names)
        ]

    def __str__(self) -> str:
        rest = "total" if self.has_totals else "non-events"
        labels = [f" ({name})" for name in self.groups] if self.groups else ["", ""]
        return "; ".join(
            f"group {group}{labels[group - 1]}: "
            + (
                f"events/total from {events!r}"
                if events == others
                else f"events from {events!r}, {rest} from {others!r}"
            )
            for group, (events, others) in ((1, self.names[:2]), (2, self.names[2:]))
        )


def find_columns(frame: object, columns: Mapping[str, Hashable] | None = None) -> Layout:
    """Find the counts in a frame that has one table a row.

    Parameters
    ----------
    frame : DataFrame
        In its column names, case, spaces, dots, hyphens and underscores do not matter.
    columns : mapping, optional
        From the roles ``a b c d``, or ``events1 total1 events2 total2``, to the frame's column names;
        ``events1 events2`` alone name two columns of "events/total". Left out, the names of oddsbox,
        metafor, meta, metan and RevMan are recognised.

    Raises
    ------
    ValueError
        If no reading fits, two that disagree do, or a count's name occurs twice.
    """
    frame = as_frame(frame)
    fits = layouts(frame, columns)
    first, second = fits[0].names[::2]
    if not columns and not _known(frame.columns) and _is_control(first) == _is_control(second):
        warnings.warn(
            f"{second!r} was taken for the reference group, as it comes after {first!r}: to choose, name the "
            "columns with --events1 and --events2, and any totals with --total1 and --total2",
            stacklevel=1,
        )
    if len(fits) == 1:
        return fits[0]
    cells = [_cells(frame, fit) for fit in fits]
    best = int(np.argmin([np.isnan(each).sum() for each in cells]))
    for fit, each in zip(fits, cells, strict=True):
        differs = ~(np.isclose(each, cells[best], rtol=1e-12, atol=0) | np.isnan(each + cells[best]))
        if differs.any():
            raise _refusal(
                f"the counts can be read as ({listing(fits[best].names)}) or as ({listing(fit.names)}), "
                f"which disagree in row {frame.index[differs.any(axis=0).argmax()]}",
                list(frame.columns),
            )
    return fits[best]


def layouts(frame: pd.DataFrame, columns: Mapping[str, Hashable] | None = None) -> list[Layout]:
    """Return every way to find the counts in a frame, by its own spelling of their names."""
    header = list(frame.columns)
    fits = named_in(header, columns) or ([] if columns else _slashed(frame))
    if not fits and columns is None:
        raise _refusal("no columns were recognised as the counts", header)
    if not fits:
        absent = [name for name in (columns or {}).values() if not matches(header, name)]
        raise _refusal(f"there is no column {listing(absent)}", header)
    # A recognised name may not pick "a" over "A", as one that is spelled out does.
    return [_spelt(fit, frame, matches if fit.names in _SCHEMES and not columns else picked) for fit in fits]


def named_in(header: Iterable[Hashable], columns: Mapping[str, Hashable] | None = None) -> list[Layout]:
    """Return the naming schemes, or the user's own, whose four names are all in a header."""
    if columns is None:
        return _known(header) or _by_group(header)
    layout = _named(columns)
    return [layout] if all(matches(header, name) for name in layout.names) else []


def _known(header: Iterable[Hashable]) -> list[Layout]:
    present = set(map(plain_name, header))
    fits = (Layout(roles, names) for names, roles in _SCHEMES.items())
    return [layout for layout in fits if present.issuperset(map(plain_name, layout.names))]


def _spelt(fit: Layout, frame: pd.DataFrame, lookup: Callable[..., list[Hashable]]) -> Layout:
    header, names = list(frame.columns), []
    for wanted in fit.names:
        if len(found := lookup(header, wanted)) > 1:
            raise _refusal(f"the name {wanted!r} fits {len(found):,} columns: rename all but one", header)
        names += found
    layout = Layout(fit.roles, tuple(names))
    # Groups of equal size may share their totals, and "31/40" is two counts. Any other repeat is a slip.
    shared = {(0, 1), (2, 3), (1, 3)} if layout.has_totals else set()
    if any(names[i] == names[j] and (i, j) not in shared for i, j in combinations(range(4), 2)):
        raise _refusal(f"one column was named for two counts, in {layout.columns}", header)
    return layout


def _by_group(header: Iterable[Hashable]) -> list[Layout]:
    """Read names that give a group and what is counted, as a header of two rows does."""
    groups: dict[str, dict[str, Hashable]] = {}
    for name in header:
        found = next(filter(None, (each.fullmatch(str(name)) for each in _OF_A_GROUP)), None)
        if found and re.search(r"[^\W\d_]", found["group"]):
            roles = groups.setdefault(plain_name(found["group"]), {"group": found["group"]})
            role = next(role for role in ("others", "events", "total") if found[role])
            roles[found["total"] if found["total"] in ("n", "N") else role] = name
    for roles in groups.values():
        # Beside "N", "n" is the events.
        roles.setdefault("total", roles.get("N", roles.get("n")))
        roles.setdefault("events", roles.get("n") if "N" in roles else None)
    fits = []
    for meaning, rest in (TOTALS, "total"), (CELLS, "others"):
        whole = {each["group"]: (each["events"], each.get(rest)) for each in groups.values()}
        whole = {group: pair for group, pair in whole.items() if None not in pair}
        if len(whole) == 2:
            first, second = _control_last(whole)
            fits.append(Layout(meaning, (*whole[first], *whole[second])))
    return fits


def _slashed(frame: pd.DataFrame) -> list[Layout]:
    names = [name for name, column in frame.head(200).items() if _holds_pairs(column)]
    names = [name for name in names if not _OTHER_PAIRS.search(str(name))]
    if len(names) != 2:
        return []
    if all(halves(str(name)) for name in names):
        raise ValueError(f"the first row holds the counts {listing(names)}: put a header above it")
    first, second = _control_last(names)
    return [Layout(TOTALS, (first, first, second, second))]


def _holds_pairs(column: Column) -> bool:
    """Whether a column is mostly of "events/total", and not of months such as 3/2019 or of codes."""
    labels = (as_label(cell) for cell in column.tolist() if not isinstance(cell, date))
    cells = [label for label in labels if re.search(r"\d", label)]
    pairs = [parts for parts in map(halves, cells) if parts]
    padded = any(re.match(r"0\d", part) for parts in pairs for part in parts)
    months = all(re.fullmatch(r"([1-9]|1[0-2])/(19[4-9]|20[0-3])\d", "/".join(parts)) for parts in pairs)
    return 2 * len(pairs) > len(cells) and not padded and not months


def _control_last(names: Iterable[Hashable]) -> list[Hashable]:
    return sorted(names, key=_is_control)


def _is_control(name: Hashable) -> bool:
    return bool(_CONTROL.search(_A_TREATMENT.sub(r"\1", str(name))))


def _cells(frame: pd.DataFrame, layout: Layout) -> Floats:
    cells = np.array([np.where(np.isfinite(values), values, np.nan) for values, _ in layout.read(frame)])
    cells[1::2] -= layout.has_totals * cells[::2]
    return cells


def _named(columns: Mapping[str, Hashable]) -> Layout:
    if not isinstance(columns, Mapping):
        raise TypeError(f"columns must be a mapping, not {type(columns).__name__}. {_HOW_TO_NAME}")
    if set(columns) == {"events1", "events2"}:
        columns = {role: columns["events" + role[-1]] for role in TOTALS}
    for roles in (CELLS, TOTALS):
        if set(columns) == set(roles):
            return Layout(roles, tuple(columns[role] for role in roles))
    raise ValueError(
        f"columns were named for {listing(columns)}, which is not one set of four. {_HOW_TO_NAME}"
    )


def _refusal(cause: str, header: list[str]) -> ValueError:
    return ValueError(f"{cause}. The columns are {listing(header, 60)}. {_HOW_TO_NAME}")
