"""The ways in which a plan gives its data."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..analysis.design.protocol import Assumptions
from ..analysis.pooling.review import Review
from ..api.pools import PoolAnalysis, analysis_of
from ..data.arms import ArmColumns
from ..data.columns import Layout
from ..data.incomplete import Incomplete
from ..data.records import Coding
from ..data.table import Table, as_table
from ..files import read_crosstab, read_records, read_strata, read_tables
from ..files.read import READING
from ..priors.grammar import from_data
from .keys import checked

_READING = dict.fromkeys(["file", *READING], str)
_CODING, _ARMS = ({each.name: object for each in fields(kind)} for kind in (Coding, ArmColumns))
_TABLES = _READING | {"columns": dict} | _ARMS
_NEEDED = [each.name for each in fields(Coding) if each.default is MISSING]
_CROSSTAB = {key: object for key in _CODING if key not in Coding.COLUMNS}


@dataclass(frozen=True)
class Tables:
    """A file with one table a row."""

    frame: pd.DataFrame
    layout: Layout
    name: str


def _table(given: object, folder: Path) -> Table:
    if isinstance(given, dict) and "file" in given:
        path, keys, labels = _file(given, folder, _CROSSTAB, ["reference", "event"])
        return _relabelled(read_crosstab(path, **keys), labels)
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
    keys = dict(checked(given, _TABLES, ["file"]))
    path = located(folder, keys.pop("file"))
    return Tables(*read_tables(path, **keys), path.name)


def _patients(given: object, folder: Path) -> Table:
    path, keys, labels = _file(given, folder, _CODING, _NEEDED)
    return _relabelled(read_records(path, **keys), labels, keys["outcome"])


def _pool(given: Any, folder: Path) -> PoolAnalysis:
    """The keys of [tables], or those of [patients] with `strata`, and the pool's own."""
    own = {"heterogeneity": object, "baseline": object}
    if "strata" in given:
        path, keys, labels = _file(given, folder, _CODING | {"strata": str} | own, _NEEDED)
        tables, total = read_strata(path, **{key: keys[key] for key in keys.keys() - own})
        review = Review.of_strata(tables, _relabelled(total, labels, keys["outcome"])).checked()
    else:
        own |= {"groups": list, "event": str, "outcome": str}
        checked(given, _TABLES | own)
        read = _tables({key: given[key] for key in given.keys() - own}, folder)
        review = Review.read(read.frame, read.layout, given.get("groups"), given.get("event"))
        review = review.checked(given.get("outcome"))
    return analysis_of(
        review, None, from_data(given.get("heterogeneity"), "heterogeneity"), "or", given.get("baseline")
    )


def _file(
    given: object, folder: Path, allowed: Mapping[str, type], required: list[str]
) -> tuple[Path, dict[str, Any], object]:
    keys = dict(checked(given, {**_READING, **allowed, "labels": dict}, ["file", *required]))
    path, labels = located(folder, keys.pop("file")), keys.pop("labels", {})
    return path, keys, labels


def _relabelled(table: Table, given: object, outcome: str | None = None) -> Table:
    # Labels go by value, not by position, so that they cannot swap the groups.
    labels = checked(given, dict.fromkeys([*table.groups, table.event], str))
    first, second = (labels.get(group, group) for group in table.groups)
    event = labels.get(table.event, f"{outcome} = {table.event}" if outcome else table.event)
    return replace(table, groups=(first, second), event=event)


def located(folder: Path, name: str) -> Path:
    # A plan that was written on Windows must run elsewhere too.
    return folder.absolute() / name.replace("\\", "/")


def with_missing(data: object, given: object) -> Incomplete:
    """The data under a [missing] section. A file of patients gives its own numbers."""
    keys = dict(checked(given, {"patients": list, "first": object, "second": object}))
    if not isinstance(data, Table):
        raise ValueError("it goes with one table: give the data in [table] or [patients], with no strata.")
    if "patients" not in keys and not any(data.missing):
        raise ValueError("these data lack no outcomes: add patients = [first, second], the numbers missing.")
    return Incomplete(data, keys.pop("patients", None), **keys)


def assumptions(given: object) -> Assumptions:
    """A [design] section."""
    numbers = dict.fromkeys(["power", "allocation", "within"], object)
    return Assumptions.of(
        **checked(given, {"sizes": list, "risks": list, **numbers, "groups": list, "event": str})
    )


SOURCES: dict[str, Callable[[object, Path], Table | Tables | PoolAnalysis]] = {
    "table": _table,
    "tables": _tables,
    "patients": _patients,
    "pool": _pool,
}
