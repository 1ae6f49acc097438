"""The three ways in which a plan gives its data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ..data.columns import Layout
from ..data.table import Table, as_table
from ..files import read_records, read_tables
from .keys import checked

_READING = {"file": str, "sheet": str, "encoding": str}


@dataclass(frozen=True)
class Tables:
    """A file with one table a row."""

    frame: pd.DataFrame
    layout: Layout
    name: str


def _table(given: object, folder: Path) -> Table:
    keys = checked(given, {"events": list, "totals": list, "counts": list, "groups": list, "event": str})
    labels = {key: keys[key] for key in ("groups", "event") if key in keys}
    numbers = keys.keys() - labels.keys()
    if numbers == {"counts"}:
        return Table(*as_table(keys["counts"]).counts, **labels)
    if numbers == {"events", "totals"} and len(keys["events"]) == len(keys["totals"]) == 2:
        (events1, events2), (total1, total2) = keys["events"], keys["totals"]
        return Table.from_totals(events1, total1, events2, total2, **labels)
    raise ValueError(
        "give either events = [first, second] with totals = [first, second], or counts = [[a, b], [c, d]]."
    )


def _tables(given: object, folder: Path) -> Tables:
    keys = dict(checked(given, _READING | {"columns": dict, "decimal": str}, ["file"]))
    path = located(folder, keys.pop("file"))
    return Tables(*read_tables(path, **keys), path.name)


def _patients(given: object, folder: Path) -> Table:
    roles = {"group": str, "outcome": str, "event": object, "reference": object}
    keys = dict(checked(given, _READING | roles | {"labels": dict}, ["file", *roles]))
    path, labels = located(folder, keys.pop("file")), keys.pop("labels", {})
    keys |= {role: str(keys[role]) for role in roles}  # a file's cells are compared as text
    table = read_records(path, **keys)
    # Labels go by value, not by position, so that they cannot swap the groups.
    checked(labels, dict.fromkeys([*table.groups, table.event], str))
    first, second = (labels.get(group, group) for group in table.groups)
    event = labels.get(table.event, f"{keys['outcome']} = {table.event}")
    return replace(table, groups=(first, second), event=event)


def located(folder: Path, name: str) -> Path:
    # A plan that was written on Windows must run elsewhere too.
    return folder.absolute() / name.replace("\\", "/")


SOURCES: dict[str, Callable[[object, Path], Table | Tables]] = {
    "table": _table,
    "tables": _tables,
    "patients": _patients,
}
