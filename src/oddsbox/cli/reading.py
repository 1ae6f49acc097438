"""The options that say how to read a file, and the tables that they give."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

from .options import Text, flag, given, options_under
from .terminal import say

if TYPE_CHECKING:
    import pandas as pd

    from ..data.columns import Layout
    from ..data.table import Table

Texts = list[str] | None

_records = options_under("A file of patients, of cell counts, or a crosstab")
_column = options_under("Columns, if their names are not recognised")
_arm = options_under("A row an arm")
_reading = options_under("Reading the file")
_COMPARE = "The first group, where there are more than two."


@dataclass(frozen=True)
class Records:
    data: Annotated[Text, _records("FILE", "Count the table from this file; - is standard input.")] = None
    group: Annotated[Text, _records("COLUMN", "The column of groups. A crosstab has none.")] = None
    outcome: Annotated[Text, _records("COLUMN", "The column of outcomes; --event is one of them.")] = None
    reference: Annotated[Text, _records("GROUP", "The group to compare against.")] = None
    compare: Annotated[Text, _records("GROUP", _COMPARE)] = None
    non_event: Annotated[
        Texts, _records("VALUE", 'An outcome that means no event; "" is a blank. Repeatable.')
    ] = None
    unknown: Annotated[Texts, _records("VALUE", "An outcome to take as missing. Repeatable.")] = None
    count: Annotated[Text, _records("COLUMN", "For a row a cell: its number of patients.")] = None
    subject: Annotated[
        Text, _records("COLUMN", "For several rows a patient, who has the event if any row has.")
    ] = None


@dataclass(frozen=True)
class Columns:
    a: Annotated[Text, _column("COLUMN", "Events in the first group.")] = None
    b: Annotated[Text, _column("COLUMN", "Non-events in the first group.")] = None
    c: Annotated[Text, _column("COLUMN", "Events in the second group.")] = None
    d: Annotated[Text, _column("COLUMN", "Non-events in the second group.")] = None
    events1: Annotated[Text, _column("COLUMN", "Or: events, or 12/50, in the first group.")] = None
    total1: Annotated[Text, _column("COLUMN", "The size of the first group.")] = None
    events2: Annotated[Text, _column("COLUMN", "Events, or 12/50, in the second group.")] = None
    total2: Annotated[Text, _column("COLUMN", "The size of the second group.")] = None
    study: Annotated[Texts, _arm("COLUMN", "The column that names the study. Repeatable.")] = None
    group: Annotated[Text, _arm("COLUMN", "The column that names the arm.")] = None
    reference: Annotated[Text, _arm("GROUP", "The arm to compare against.")] = None
    compare: Annotated[Text, _arm("GROUP", _COMPARE)] = None
    events: Annotated[Text, _arm("COLUMN", "The arm's events.", "--events")] = None
    total: Annotated[Text, _arm("COLUMN", "The arm's size.", "--total")] = None


@dataclass(frozen=True)
class Reading:
    sheet: Annotated[Text, _reading("NAME", "The worksheet, if several could be meant.")] = None
    encoding: Annotated[Text, _reading("NAME", "The text's encoding, if it is guessed wrongly.")] = None
    decimal: Annotated[Text, _reading(".|,", "The decimal mark, if a count like 1.200 is ambiguous.")] = None


def table_from(
    counts: list[str], groups: tuple[str, str] | None, event: Texts, records: Records, reading: Reading
) -> "Table":
    """The table that was typed, or that --data holds."""
    from ..data.table import GROUPS, Table
    from ..data.typed import events_and_total

    if records.data is not None:
        if counts or groups:
            raise ValueError("--data gives the counts and the names of the groups: do not type them as well.")
        return table_in(records, event, reading)
    if unused := given(records) | given(reading):
        hint = " To name the groups, use --groups FIRST SECOND." * ("group" in unused)
        raise ValueError(
            f"{flag(next(iter(unused)))} is for a file: give --data FILE, or leave it out.{hint}"
        )
    if len(counts) != 2:
        raise ValueError(
            f"Expected two groups as events/total, but got {' '.join(counts) or 'none'}. Type, say, "
            "oddsbox analyze 54/122 14/65, or give --data FILE with one row a patient."
        )
    if groups and groups[0] == groups[1]:
        raise ValueError(f"--groups names both groups {groups[0]!r}: give two different names.")
    first, second = map(events_and_total, ("The first group", "The second group"), counts)
    return Table.from_totals(*first, *second, groups or GROUPS, " or ".join(event or []) or "event")


def table_in(records: Records, event: Texts, reading: Reading) -> "Table":
    """The table of the patients, cell counts or crosstab that --data names."""
    from ..data.records import Coding
    from ..files import read_crosstab, read_records

    if given(records).keys() & set(Coding.COLUMNS) or not (event and records.reference):
        return _announced(read_records(records.data, **_options(records, event, reading)), records)
    options = given(records) | given(reading)
    return _announced(read_crosstab(options.pop("data"), event=event, **options), records)


def strata_in(records: Records, event: Texts, reading: Reading, strata: str) -> "tuple[pd.DataFrame, Table]":
    """A frame with a table for each stratum of --data, and their sum, which has the labels."""
    from ..files import read_strata

    tables, total = read_strata(records.data, strata, **_options(records, event, reading))
    return tables, _announced(total, records)


def tables_in(path: str, columns: Columns, reading: Reading) -> "tuple[pd.DataFrame, Layout, dict[str, Any]]":
    """A frame with a table a row, where its counts are, and the other options of `read_tables`."""
    from ..data.columns import CELLS, TOTALS
    from ..files import read_tables

    options = given(columns) | given(reading)
    named = {role: options.pop(role) for role in (*CELLS, *TOTALS) if role in options}
    frame, layout = read_tables(path, named or None, **options)
    say(f"Columns: {layout}.")
    return frame, layout, options


def _options(records: Records, event: Texts, reading: Reading) -> dict[str, Any]:
    options = {"event": event} | given(records) | given(reading)
    if absent := [
        flag(name) for name in ("group", "outcome", "reference", "event") if options.get(name) is None
    ]:
        raise ValueError(
            f"--data needs {' and '.join(absent)}, as nothing is guessed from the file. Give, say, "
            "--group arm --reference placebo --outcome died --event yes. A crosstab needs no columns."
        )
    del options["data"]
    return options


def _announced(table: "Table", records: Records) -> "Table":
    unit = "Rows" if not (records.count or records.subject) and records.group else "Patients"
    say(
        f"Patients counted: {sum(table.totals):,.15g}. "
        f"{unit} left out for a missing group or outcome: {table.left_out:,}."
    )
    # A bare value such as "yes" would not say what happened.
    return replace(table, event=f"{records.outcome} = {table.event}") if records.outcome else table
