"""Pieces that the reports of one table, of many and of a study share."""

import math
import platform
import re
from importlib.metadata import version
from typing import Any

import pandas as pd

from .. import __version__
from ..data.table import Table
from ..plots.names import signs
from ..posterior.measures import Measure
from ..priors.base import PriorSet
from ..rounding import percent, rounded, span
from .page import Block, Grid, Text

_LIBRARIES = ("NumPy", "SciPy", "pandas", "Matplotlib")


def between(lower: float, upper: float, digits: int = 3) -> str:
    """Bounds rounded outwards or, where they coincide, the one value rounded to the nearest."""
    if math.isclose(lower, upper, rel_tol=1e-9):
        return nearest(lower, lower, digits)
    return signs(span(lower, upper, digits))


def nearest(lower: float, upper: float, digits: int = 3) -> str:
    """An ordinary interval, rounded as it would be elsewhere."""
    return signs(" to ".join(dict.fromkeys(rounded(end, 0, digits) for end in (lower, upper))))


def chances(lower: float, upper: float) -> str:
    """The same for probabilities, which are not shown as certain, nor to more digits than they have."""
    if lower > 0.9999 or upper < 0.0001:
        return "> 0.9999" if lower > 0.5 else "< 0.0001"
    if math.isclose(lower, upper, rel_tol=1e-9):
        return f"{lower:.4f}"
    if lower < 0.0001 and upper > 0.9999:
        return "0 to 1"
    return f"{math.floor(round(lower * 1e4, 6)) / 1e4:.4f} to {math.ceil(round(upper * 1e4, 6)) / 1e4:.4f}"


def estimates(row: "pd.Series[Any]") -> list[str]:
    """The median, the interval and the tail probability in a row of results."""
    return [
        show(row[f"{name}_lower"], row[f"{name}_upper"])
        for name, show in (("median", between), ("interval", between), ("p_greater", chances))
    ]


def call(priors: PriorSet) -> str:
    """Python code for a set of priors."""
    return re.sub(r"\b(?=[A-Z])", "ob.", repr(priors))


def counts(table: Table) -> list[Block]:
    rows = [
        [group, *(f"{count:,.15g}" for count in (events, total - events, total)), _risk(events, total)]
        for group, events, total in zip(table.groups, table.counts[::2], table.totals, strict=True)
    ]
    caption = f"The counts. The event is “{table.event}”, and the second group is the reference."
    if table.left_out:
        caption += f" Records left out for a missing group or outcome: {table.left_out:,}."
    return [Grid(caption, ["Group", "Event", "No event", "Total", "Observed risk"], rows, range(1, 5))]


def rule(effect: str, threshold: str, level: float) -> str:
    """How a verdict is reached."""
    return (
        f"The verdict is “greater” if every prior gives a posterior probability of at least "
        f"{(1 + level) / 2:.12g} that {effect} exceeds {threshold}, “less” if every prior gives at most "
        f"{(1 - level) / 2:.12g}, “inconclusive” if no prior does either, and otherwise “depends on prior”."
    )


def result_headings(symbol: str, level: float, is_single: bool) -> list[str]:
    return [
        f"Median {symbol}",
        f"{percent(level)} interval" if is_single else f"Robust {percent(level)} interval",
    ]


def exceeds(measure: Measure, threshold: float) -> str:
    return f"P({measure.symbol}\xa0>\xa0{signs(f'{threshold:.12g}')})"


def repeat(code: str, introduction: str = "This Python code repeats the analysis.") -> list[Block]:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return [
        Text(introduction),
        Text(code, "code"),
        Text(f"Made with oddsbox {__version__}, Python {platform.python_version()}, {libraries}."),
    ]


def _risk(events: float, total: float) -> str:
    return f"{100 * events / total:.3g}%" if total else "not defined"
