"""An analysis as pandas tables: its summary, and a sweep of its members."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from .. import arguments
from ..bounds.answer import Bounds
from ..bounds.sweep import evaluate, interior_points
from ..numerics.arrays import Floats
from ..priors.family import Family
from ..text import listed
from .criterion import Criterion
from .quantities import SIDES, of_members
from .result import Analysis

MAX_INTERIOR = 10_000_000
NO_SINGLE_LIMIT = (
    "No single limit: with these empty cells the risks tend to 0 or 1, and the value depends on how the "
    "point is approached."
)


def summary(found: Mapping[str, Bounds]) -> pd.DataFrame:
    """A row a quantity. The part, table and heterogeneity have columns only where they were free."""
    rows = list(found.values())
    columns = ["lower", "upper", "method", "lower_prior", "upper_prior"] + [
        f"{side}_{name}"
        for name in ("part", "table", "heterogeneity")
        if any(getattr(each.members[0], name) not in (None, "") for each in rows)
        for side in SIDES
    ]
    data = [
        [
            *(getattr(each, name) for name in columns),
            each.standing,
            *(each.outer or (np.nan, np.nan)),
            each.reason,
        ]
        for each in rows
    ]
    index = pd.Index(list(found), name="quantity")
    frame = pd.DataFrame(data, index, [*columns, "standing", "outer_lower", "outer_upper", "reason"])
    return frame.astype({"outer_lower": "Float64", "outer_upper": "Float64"})


def sweep(
    result: Analysis,
    criterion: Criterion,
    interior: int,
    n_jobs: int | None = None,
    at: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """A row a member: each family's vertices, extremal and interior points, or else the points `at`."""
    interior = arguments.whole("interior", interior, 0, MAX_INTERIOR)
    names = [name for name in result.quantity_names if name != "variance"]
    extremal = [] if at is not None else [m for name in names for m in result.bound(name, criterion).members]
    frames = {}
    for part, family in result.families.items():
        if at is None:
            points = {
                "vertex": family.vertices(),
                "extremal": np.array([*dict.fromkeys(m.values for m in extremal if m.part == part)]),
                "interior": interior_points(family, interior),
            }
        else:
            points = {"given": _given(at, part, result.families)}
        if points := {kind: values for kind, values in points.items() if len(values)}:
            frames[part] = _swept(result, criterion, names, family, points, n_jobs)
    frame = pd.concat(frames, names=["part", "row"]).reset_index("part").reset_index(drop=True)
    last = [*of_members(criterion, names), "note"]
    first = [name for name in frame if name not in last and (name != "part" or "" not in frames)]
    return frame[first + last]


def _swept(
    result: Analysis,
    criterion: Criterion,
    names: list[str],
    family: Family,
    points: dict[str, Floats],
    n_jobs: int | None,
) -> pd.DataFrame:
    values, asked = np.vstack(list(points.values())), of_members(criterion, names)
    limits = evaluate(family, result.data, list(asked.values()), values, n_jobs)
    frame = pd.DataFrame(values, columns=list(family.ranges))
    frame.insert(0, "kind", np.repeat(list(points), [len(each) for each in points.values()]))
    for name, each in zip(asked, limits, strict=True):
        frame[name] = settled(each) if (each[0] != each[-1]).any() else each[0]
    return frame.assign(note=np.where((limits[:, 0] != limits[:, -1]).any(axis=0), NO_SINGLE_LIMIT, ""))


def settled(limits: Floats) -> "pd.arrays.FloatingArray":
    """The answers where the least and the greatest (2, member) are one, and `pd.NA` elsewhere."""
    return pd.arrays.FloatingArray(limits[0].copy(), limits[0] != limits[1])


def _given(at: object, part: str, families: Mapping[str, Family]) -> Floats:
    """The user's points in one family. A hyperparameter that the set fixes may be left out."""
    if not isinstance(at, pd.DataFrame) or at.empty:
        raise ValueError("at must be a DataFrame with a row a prior, and columns named as in sweep().")
    if len(families) > 1:
        if "part" not in at or not at["part"].isin(list(families)).all():
            raise ValueError(f"at needs a column 'part' that names one of: {', '.join(families)}.")
        if (at := at[at["part"] == part]).empty:
            return np.empty(0)
    ranges = families[part].ranges
    if absent := [name for name, each in ranges.items() if each.is_free and name not in at]:
        raise ValueError(f"at lacks {listed(absent)}. The hyperparameters are: {', '.join(ranges)}.")
    columns = {name: at.get(name, each.low) for name, each in ranges.items()}
    values = pd.DataFrame(columns, index=at.index).apply(pd.to_numeric, errors="coerce").to_numpy(float)
    for row, point in zip(at.index, values.tolist(), strict=True):
        try:
            families[part].check(point)
        except ValueError as error:
            raise ValueError(f"at, row {row!r}: {error}") from error
    return np.asarray(values)
