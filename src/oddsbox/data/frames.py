"""Frames of any library as pandas frames, and the names of their columns."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd


def as_frame(frame: object) -> pd.DataFrame:
    """Return a pandas, polars or Arrow frame as a pandas one."""
    if isinstance(frame, pd.DataFrame):
        return frame
    import narwhals

    other: Any = narwhals.from_native(frame, pass_through=True)
    if other is frame or not isinstance(other, narwhals.DataFrame | narwhals.LazyFrame):
        raise TypeError(f"expected a pandas, polars or Arrow DataFrame, received {type(frame).__name__}")
    # Column by column, because polars converts a whole frame only through pyarrow.
    return pd.DataFrame(
        {
            each.name: pd.array(each.to_list(), dtype="Int64")
            if each.dtype.is_integer() and each.null_count()
            else each.to_numpy()
            if each.dtype.is_numeric()
            else each.to_list()
            for each in other.lazy().collect().iter_columns()
        }
    )


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a frame with its index among the columns, unless that merely numbers the rows."""
    if frame.index.name is None and frame.index.dtype.kind in "iu":
        return frame
    return frame.reset_index(allow_duplicates=True)


def distinct(names: list[Any]) -> list[Any]:
    """Number the repeats of a name, because JSON and Parquet cannot hold two columns of one name."""
    taken, copies, numbered = set(names), Counter[Any](), []
    for name in names:
        copies[name] += 1
        while copies[name] > 1 and f"{name} ({copies[name]})" in taken:
            copies[name] += 1
        numbered.append(name if copies[name] == 1 else f"{name} ({copies[name]})")
    return numbered


def column_named(frame: pd.DataFrame, wanted: Hashable) -> Hashable:
    """Return the one column that a user's name for it picks out."""
    found = picked(frame.columns, wanted)
    if len(found) != 1:
        raise ValueError(
            f"{len(found) or 'no'} columns are named {wanted!r}: name one that occurs once among "
            f"{listing(frame.columns, 60)}"
        )
    return found[0]


def picked(header: Iterable[Hashable], wanted: Hashable) -> list[Hashable]:
    """Return the names that a user may mean: "a" picks "a" over "A", but "A" if that is all there is."""
    near = matches(header, wanted)
    return [name for name in near if name == wanted] or near


def matches(header: Iterable[Hashable], wanted: Hashable) -> list[Hashable]:
    """Return the names in a header that differ from `wanted` by case or spacing at most."""
    plain = plain_name(wanted)
    return [name for name in header if plain_name(name) == plain]


def plain_name(name: Hashable) -> str:
    """Return a column's name without its case and spacing."""
    return re.sub(r"[\s._-]+", "", str(name)).casefold()


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote the first few values, for a message."""
    values = list(values)
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    quoted = (text if len(text) <= 80 else f"{text[:76]}…{text[-1]}" for text in map(repr, values[:most]))
    return ", ".join(quoted) + rest or "nothing"
