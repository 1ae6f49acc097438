"""Tables from a file or a frame: a row a table, a row an arm, a row a patient, or a row a cell."""

import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import MISSING, fields, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..data.arms import ArmColumns, pair_arms
from ..data.cells import as_label, key
from ..data.columns import TOTALS, Layout, find_columns, layouts, named_in
from ..data.frames import column_named, distinct, matches
from ..data.records import Coding, several, stratify, tabulate
from ..data.table import Table
from ..data.typed import is_count, is_missing
from .datasets import Dataset
from .decimals import parse_counts
from .excel import UNCALCULATED
from .header import Needs, Wanted, frame_of, has_header
from .sources import load

READING = ("sheet", "encoding", "decimal")

Options = TypeVar("Options", ArmColumns, Coding)


def read_tables(
    path: object,
    columns: Mapping[str, Hashable] | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    **arms: Any,
) -> tuple[pd.DataFrame, Layout]:
    """Read a file that has one table a row, or one arm a row.

    Parameters
    ----------
    path : str, Path or DataFrame
        A text, Excel, Parquet, Stata, SPSS or SAS file; ``"-"`` for standard input; or a pandas, polars or
        Arrow frame.
    columns : mapping, optional
        The columns that hold the counts, as in `analyze_many`.
    sheet : str, optional
        The name of the worksheet. It is needed only if several could be meant, or it is hidden.
    encoding : str, optional
        The text's encoding, if it is guessed wrongly.
    decimal : {".", ","}, optional
        The decimal mark, for a file in which a count such as ``1.200`` is ambiguous.
    study, group, events, total : column names, optional
        For a row an arm. `study` may be a list of columns that together name a study.
    reference, compare : values in the `group` column, optional
        For a row an arm: the group to compare against and, if there are more than two, the first.

    Returns
    -------
    frame : DataFrame
        A table a row, indexed by row number, with the counts as numbers. The other columns of a text file
        or a workbook are text.
    layout : Layout
        Where the counts are: pass ``columns=layout.columns`` to `analyze_many`.
    """
    if arms:
        if columns not in (None, dict(zip(TOTALS, TOTALS, strict=True))):
            raise ValueError("columns were named both for a row a table and for a row an arm: name one set")
        return _read_arms(partial(_Source, path, sheet=sheet, encoding=encoding, decimal=decimal), arms)

    def needs(header: list[str]) -> Needs:
        return {name: is_count for layout in named_in(header, columns) for name in layout.names}

    source = _Source(path, needs, sheet, encoding, decimal)
    counts = {name for layout in layouts(source.frame, columns) for name in layout.names}
    frame = source.shown(counts)
    return frame.set_axis(distinct(list(frame.columns)), axis=1), find_columns(frame, columns)


def read_records(path: object, **options: Any) -> Table:
    """Read a file that has one row a patient, several rows a patient, or one row a cell.

    A patient whose group or outcome is empty or ``NA`` is left out, and counted in the table's `left_out`.

    Parameters
    ----------
    path, sheet, encoding, decimal
        As in `read_tables`.
    group, outcome, event, reference, compare, non_event, unknown, count, subject
        As in `Table.from_records`. A value that has a label may be named by that or by its code.
    """
    return tabulate(*_records(path, [], **options))


def read_strata(path: object, strata: Hashable, **options: Any) -> tuple[pd.DataFrame, Table]:
    """Read the file of `read_records` into a table for each value of the column `strata`, and their sum."""
    return stratify(*_records(path, [strata], **options), strata)


class _Source:
    """The frame under a header, with what its file says about how to read it."""

    def __init__(
        self, path: object, needs: Wanted, sheet: str | None, encoding: str | None, decimal: str | None
    ) -> None:
        found = load(path, sheet, encoding, partial(has_header, wanted=needs))
        self.frame = found.frame if isinstance(found, Dataset) else frame_of(found, needs)
        self.labels = found.labels if isinstance(found, Dataset) else {}
        self.is_typed, self.decimal = isinstance(found, Dataset), decimal
        self.has_commas = isinstance(found, Dataset) or found.delimiter == ","

    def parsed(self, counts: Iterable[Hashable]) -> pd.DataFrame:
        """Return the frame with these columns as numbers, and the others' codes by their labels."""
        frame, counts = self.frame, set(counts)
        typed = [name for name in frame if name in counts and frame[name].dtype.kind == "O"]
        refuse_uncalculated(frame[typed])
        for name, numbers in parse_counts(frame[typed], self.decimal, self.has_commas).items():
            frame[name] = numbers
        for name in self.labels.keys() - counts:
            frame[name] = [self.labels[name].get(code, code) for code in frame[name]]
        return frame

    def shown(self, counts: Collection[Hashable]) -> pd.DataFrame:
        """Return the `parsed` frame with a sheet's other cells as text, so that a CSV of it reads alike."""
        frame = self.parsed(counts)
        if self.is_typed:
            return frame
        cells, others = frame.to_numpy(dtype=object, copy=True), ~frame.columns.isin(counts)
        cells[:, others] = np.frompyfunc(as_label, 1, 1)(cells[:, others])
        shown = pd.DataFrame(cells, frame.index, frame.columns, object)
        for name in counts:
            shown[name] = frame[name]
        return shown

    def label(self, column: Hashable, named: Any) -> Any:
        """Return the label of a value that was named by its code."""
        labels = self.labels.get(column, {})
        coded = {key(code): label for code, label in labels.items()}
        if named is None or key(named) not in coded:
            return named
        if key(named) not in map(key, labels.values()):
            return coded[key(named)]
        if key(coded[key(named)]) != key(named):
            warnings.warn(
                f"{named!r} was taken as a label in column {column!r}, though it is also the code of "
                f"{coded[key(named)]!r}: name values by their labels",
                stacklevel=1,
            )
        return named


def refuse_uncalculated(cells: pd.DataFrame) -> None:
    """Raise ValueError if one of these cells is a formula with no value."""
    for name, column in cells.items():
        if column.dtype.kind == "O" and (blank := column.isin([UNCALCULATED])).any():
            raise ValueError(
                f"row {blank.idxmax()}, column {name!r} is a formula that was never calculated: open the "
                "workbook in a spreadsheet, recalculate it and save it, or type the value in"
            )


def _read_arms(opened: Callable[[Wanted], _Source], options: dict[str, Any]) -> tuple[pd.DataFrame, Layout]:
    arms = _complete(ArmColumns, options, "a row an arm")
    tests: Needs = dict.fromkeys(arms.columns(), bool)
    tests |= {arms.group: _is(arms.reference), arms.events: is_count, arms.total: is_count}
    source = opened(_all_of(tests))
    *_, group, events, total = names = [column_named(source.frame, name) for name in arms.columns()]
    refuse_uncalculated(source.frame[names])
    named = {role: source.label(group, getattr(arms, role)) for role in ("reference", "compare")}
    frame, groups = pair_arms(source.shown([events, total]), replace(arms, **named))
    return frame, Layout(TOTALS, TOTALS, groups)


def _records(path: object, strata: list[Hashable], **options: Any) -> tuple[pd.DataFrame, Coding]:
    reading = [options.pop(name, None) for name in READING]
    coding = _complete(Coding, options, "a row a patient")
    tests: Needs = dict.fromkeys([*coding.columns().values(), *strata], bool)
    tests |= {coding.group: _is(coding.reference), coding.outcome: _is(coding.event)}
    source = _Source(path, _all_of(tests), *reading)
    names = {wanted: column_named(source.frame, wanted) for wanted in tests}
    refuse_uncalculated(source.frame[list(names.values())])
    frame = source.parsed([names[coding.count]] if coding.count in names else [])

    coding = coding.respelt(*(partial(source.label, names[each]) for each in (coding.group, coding.outcome)))
    # In a file, NA is no name, unless the user says that it is one.
    for wanted in names.keys() - {coding.outcome, coding.count}:
        labels = frame[names[wanted]]
        gaps = {label for label in labels.unique() if isinstance(label, str) and is_missing(label)}
        frame[names[wanted]] = labels.mask(labels.isin(gaps - {coding.reference, coding.compare}))
    return frame, coding


def _complete(kind: type[Options], options: dict[str, Any], shape: str) -> Options:
    known = {each.name: each.default is MISSING for each in fields(kind)}
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"{unknown[0]!r} is not an option for {shape}: those are {', '.join(known)}")
    if absent := [name for name, needed in known.items() if needed and options.get(name) is None]:
        raise ValueError(
            f"{shape} needs {' and '.join('--' + name for name in absent)} too: nothing is guessed"
        )
    return kind(**options)


def _all_of(tests: Needs) -> Wanted:
    return lambda header: tests if all(matches(header, name) for name in tests) else {}


def _is(values: object) -> Callable[[str], bool]:
    keys = set(map(key, several(values)))
    return lambda cell: key(cell) in keys
