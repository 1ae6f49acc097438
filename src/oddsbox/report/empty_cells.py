"""Why a table's bound is 0 or infinite."""

import math
from collections.abc import Mapping

from ..analysis.one_table import TableAnalysis
from ..bounds.answer import Bounds
from ..data.table import Table
from ..text import listed

_NO_EMPTY_CELL = "the set holds priors that cancel a cell's whole count, or very nearly"


def notes(result: TableAnalysis, found: Mapping[str, Bounds]) -> list[str]:
    """Why one of these bounds is 0 or infinite, and what kind of set would give a finite one."""
    table, measure = result.table, result.measure
    lower, upper = (
        {name: getattr(each, side) for name, each in found.items()} for side in ("lower", "upper")
    )
    # The cells that, when empty, let the effect run to its least and to its greatest value.
    on_odds = math.isinf(measure.link.ends[1])
    falls, rises = ("ad", "bc") if on_odds else ("a", "c")
    sides = zip(
        ("lower", "upper"),
        (lower.get("median"), upper.get("median")),
        measure.support,
        (falls, rises),
        strict=True,
    )
    sentences = [
        # The cure is promised for the interval only: the mean of a ratio can still be infinite.
        _unbounded(
            f"The {side} bounds are {'infinite' if end else 0}", _cells(table, cells, 0), "the interval"
        )
        for side, bound, end, cells in sides
        if bound == end and math.isinf(measure.link.span)
    ]
    if not sentences and upper.get("variance") == math.inf:
        order = 1 if upper.get("mean") == math.inf else 2
        sentences.append(_heavy_tail(order, _cells(table, rises, at_most=order), rises))
    cells = "ad" * (lower.get("expected_log_or") == -math.inf) + "bc" * (
        upper.get("expected_log_or") == math.inf
    )
    if cells and not sentences:
        sentences.append(_unbounded("E[log OR] is unbounded", _cells(table, cells, 0), "it"))
    return sentences


def _unbounded(claim: str, cause: str, cured: str) -> str:
    reason = f"{cause} and the set holds priors that add nothing there" if cause else _NO_EMPTY_CELL
    return (
        f"{claim} because {reason}; a set that gives every cell some weight, such as Beta or Kumaraswamy "
        f"shapes from 0.5 to 2, gives a finite bound on {cured}."
    )


def _heavy_tail(order: int, cause: str, cells: str) -> str:
    claim = "The upper mean and variance are" if order == 1 else "The upper variance is"
    if not cause:
        return f"{claim} infinite, or too large for a floating-point number."
    return (
        f"{claim} infinite because {cause}, which leaves a heavy tail; a set whose priors all bring "
        f"{listed([f'cell {cell}' for cell in cells])} above 2, such as Beta(3, 3), gives a finite bound."
    )


def _cells(table: Table, names: str, at_most: float) -> str:
    """Those of the named cells that hold at most this count, in words."""
    by_count: dict[float, list[str]] = {}
    for place, (name, count) in enumerate(zip("abcd", table.counts, strict=True)):
        if name in names and count <= at_most:
            outcome = f"not {table.event}" if place % 2 else table.event
            by_count.setdefault(count, []).append(f"cell {name} ({table.groups[place // 2]}, {outcome})")

    def state(count: float, many: bool) -> str:
        if count:
            return f"{'each hold' if many else 'holds'} only {count:.12g}"
        return "are empty" if many else "is empty"

    return " and ".join(
        f"{listed(cells)} {state(count, len(cells) > 1)}" for count, cells in by_count.items()
    )
