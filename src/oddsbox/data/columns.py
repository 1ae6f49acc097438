"""Which columns of a frame hold the counts, when each row is a table."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from .records import listing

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
    ("Experimental cases", "Experimental N", "Control cases", "Control N"): TOTALS,
}
_HOW_TO_NAME = (
    "Name the events and non-events with --a --b --c --d, or the events and totals with "
    "--events1 --total1 --events2 --total2; in Python, map those names to yours with columns={...}"
)


@dataclass(frozen=True)
class Layout:
    """The four columns that hold the counts, and what each means.

    Attributes
    ----------
    roles : tuple of str
        Either ``a b c d`` or ``events1 total1 events2 total2``.
    names : tuple
        The frame's column for each role.
    """

    roles: tuple[str, ...]
    names: tuple[Hashable, ...]

    @property
    def has_totals(self) -> bool:
        """Whether the second and fourth columns are group sizes, not non-events."""
        return self.roles == TOTALS

    @property
    def columns(self) -> dict[str, Hashable]:
        """The layout as the `columns` argument of `analyze_many`."""
        return dict(zip(self.roles, self.names, strict=True))

    def __str__(self) -> str:
        rest = "total" if self.has_totals else "non-events"
        return "; ".join(
            f"group {group}: events from {events!r}, {rest} from {others!r}"
            for group, (events, others) in ((1, self.names[:2]), (2, self.names[2:]))
        )


def find_columns(frame: pd.DataFrame, columns: Mapping[str, Hashable] | None = None) -> Layout:
    """Find the counts in a frame that has one table a row.

    Parameters
    ----------
    frame : DataFrame
        Only its column names are read. Case, spaces, dots, hyphens and underscores do not matter.
    columns : mapping, optional
        From the roles ``a b c d``, or ``events1 total1 events2 total2``, to the frame's column names.
        Left out, the names of oddsbox, metafor, meta and RevMan are recognised.

    Raises
    ------
    ValueError
        If no reading fits, two do, or a count's name occurs twice.
    """
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a DataFrame with one table a row, received {type(frame).__name__}")
    header = list(frame.columns)
    fits = readings(header, columns)
    if len(fits) > 1:
        choices = " or as ".join(f"({listing(fit.names)})" for fit in fits)
        raise _refusal(f"the counts can be read as {choices}", header)
    if not fits and columns is None:
        raise _refusal("no columns were recognised as the counts", header)
    if not fits:
        absent = [name for name in (columns or {}).values() if not matches(header, name)]
        raise _refusal(f"there is no column {listing(absent)}", header)

    names = []
    for wanted in fits[0].names:
        # A name that the user spelled out picks "a" over "A"; a recognised one may not.
        found = [name for name in header if columns and name == wanted] or matches(header, wanted)
        if len(found) > 1:
            raise _refusal(f"the name {wanted!r} fits {len(found)} columns: rename all but one", header)
        names.append(found[0])
    layout = Layout(fits[0].roles, tuple(names))
    # Groups of equal size may share a column of totals. Any other repeat is a slip.
    if len(set(names)) < (3 if layout.has_totals and names[1] == names[3] else 4):
        raise _refusal(f"one column was named for two counts, in {layout.columns}", header)
    return layout


def readings(header: Iterable[Hashable], columns: Mapping[str, Hashable] | None = None) -> list[Layout]:
    """Return the naming schemes, or the user's own, whose four names are all in a header."""
    present = set(map(plain_name, header))
    known = (
        [Layout(roles, names) for names, roles in _SCHEMES.items()] if columns is None else [_named(columns)]
    )
    return [layout for layout in known if present.issuperset(map(plain_name, layout.names))]


def matches(header: Iterable[Hashable], wanted: Hashable) -> list[Hashable]:
    """Return the names in a header that differ from `wanted` by case or spacing at most."""
    return [name for name in header if plain_name(name) == plain_name(wanted)]


def plain_name(name: Hashable) -> str:
    """Return a column's name without its case and spacing."""
    return re.sub(r"[\s._-]+", "", str(name)).casefold()


def _named(columns: Mapping[str, Hashable]) -> Layout:
    if not isinstance(columns, Mapping):
        raise TypeError(f"columns must be a mapping, not {type(columns).__name__}. {_HOW_TO_NAME}")
    for roles in (CELLS, TOTALS):
        if set(columns) == set(roles):
            return Layout(roles, tuple(columns[role] for role in roles))
    raise ValueError(
        f"columns were named for {listing(columns)}, which is not one set of four. {_HOW_TO_NAME}"
    )


def _refusal(cause: str, header: list[str]) -> ValueError:
    return ValueError(f"{cause}. The columns are {listing(header, 60)}. {_HOW_TO_NAME}")
