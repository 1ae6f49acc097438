"""What missing outcomes do to a verdict, in words. It stands beside the complete cases' verdict too."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from ..analysis.criterion import DEPENDS, Criterion
from ..analysis.incomplete import IncompleteAnalysis
from ..analysis.quantities import REPORTED
from ..data.incomplete import Incomplete
from ..errors import ConvergenceError
from ..rounding import percent
from . import estimates
from .blocks import Block, Grid, Picture, Sections
from .document import figure_files

if TYPE_CHECKING:
    import pandas as pd

FILES = ("completions.csv", *figure_files("completions"))
COLUMNS = {"verdict_complete_cases": "complete cases", "verdict_all_completions": "all completions"}
UNKNOWN = "not known"
# The map may be too large, and then the rest of the report still stands.
_UNMAPPED = (ValueError, ConvergenceError)


def counted(data: Incomplete) -> str:
    return "{:,} in {} and {:,} in {}".format(
        *(each for pair in zip(data.missing, data.table.groups, strict=True) for each in pair)
    )


def assumed(data: Incomplete) -> str:
    """What is assumed about the missing outcomes."""
    if not data.is_restricted:
        return "Any of them may have been events"
    shares = (" to ".join(dict.fromkeys(map(percent, share))) for share in data.shares)
    each = (f"{share} in {group}" for share, group in zip(shares, data.table.groups, strict=True))
    return f"The share of them that were events is taken as {' and '.join(each)}"


def left_out(data: Incomplete) -> str:
    """For the Methods of an analysis of the complete cases."""
    return (
        f"Patients whose outcome was missing ({counted(data)}) were left out; we also give the verdict over "
        "all completions of their outcomes, which holds whatever made them go missing."
    )


def verdicts(result: IncompleteAnalysis, criterion: Criterion) -> dict[str, str]:
    """Both verdicts, under the names that they have in CSV and JSON. One that fails hides no other."""
    found = dict.fromkeys(COLUMNS, UNKNOWN)
    for name, each in zip(COLUMNS, (result.complete_case, result.unrestricted), strict=True):
        with suppress(ConvergenceError):
            found[name] = each.judge(criterion)
    return found


def beside_complete_cases(result: IncompleteAnalysis, criterion: Criterion) -> str:
    """For an analysis that left the missing outcomes out."""
    sentences = both(result.incomplete, *verdicts(result, criterion).values())
    return " ".join([sentences, *_overturn(result, criterion)])


def both(data: Incomplete, own: str, every: str) -> str:
    """The complete cases' `own` verdict, and that over `every` completion."""
    meaning = ": the conclusion rests on the missing outcomes too" * (every == DEPENDS != own)
    verdict = UNKNOWN if every == UNKNOWN else f"{'still ' * (own == every)}“{every}”{meaning}"
    return (
        f"This leaves out the patients whose outcome is missing: {counted(data)}. Over all completions of "
        f"those outcomes, the verdict is {verdict}."
    )


def beside_completions(result: IncompleteAnalysis, criterion: Criterion) -> str:
    """For an analysis over the completions."""
    own, every = verdicts(result, criterion).values()
    others = f", and all completions, whatever their shares, give “{every}”" * result.incomplete.is_restricted
    return " ".join([f"The complete cases alone give “{own}”{others}.", *_overturn(result, criterion)])


def section(result: IncompleteAnalysis, criterion: Criterion) -> Sections:
    """The two analyses side by side, and the map."""
    from .. import plots

    rows = []
    stated = {"With the stated shares": result} if result.incomplete.is_restricted else {}
    for name, each in {
        "Complete cases": result.complete_case,
        **stated,
        "All completions": result.unrestricted,
    }.items():
        try:
            found = [each.bound(quantity, criterion) for quantity in REPORTED]
            ends = [end for bounds in found for end in (bounds.lower, bounds.upper)]
            cells = estimates.cells(ends, criterion, found[1].standing == "single")
            rows.append([name, *cells, each.judge(criterion)])
        except ConvergenceError as error:
            rows.append([name, str(error)])
    headings = ["analysis", *estimates.headings(criterion, is_single=False), "verdict"]
    caption = "With the missing outcomes left out, and with them filled in."
    blocks: list[Block] = [Grid(caption, headings, rows, [1, 2, 3])]
    with suppress(*_UNMAPPED):
        result.runs(criterion)
        draw = partial(plots.completions, result, level=criterion.level, threshold=criterion.threshold)
        caption = "The verdict for each number of events among the patients whose outcome is missing."
        blocks.append(Picture("completions", caption, draw))
    return {"Missing outcomes": blocks}


def tables(result: IncompleteAnalysis, criterion: Criterion) -> dict[str, "pd.DataFrame"]:
    with suppress(*_UNMAPPED):
        return {"completions.csv": result.completions(threshold=criterion.threshold, level=criterion.level)}
    return {}


def _overturn(result: IncompleteAnalysis, criterion: Criterion) -> Iterator[str]:
    try:
        tip = result.overturn(threshold=criterion.threshold, level=criterion.level)
    except _UNMAPPED as error:
        yield f"The verdicts of single completions were not mapped. {error}"
        return
    if tip.events is None:
        yield f"No number of events among the missing changes “{tip.verdict}”."
        return
    data = result.incomplete
    events = " and ".join(
        f"{some:,} of the {all_:,} missing in {group}"
        for some, all_, group in zip(tip.events, data.missing, result.groups, strict=True)
        if all_
    )
    expected = " and ".join(
        f"{some:,}" for some, all_ in zip(tip.expected, data.missing, strict=True) if all_
    )
    yield (
        f"The nearest completion that turns “{tip.verdict}” into “{tip.becomes}” has events in {events}"
        f"{'' if data.allows(tip.events) else ', which is outside the stated shares'}."
    )
    if tip.changes:
        changes = f"{tip.changes:,} {'outcome' if tip.changes == 1 else 'outcomes'}"
        yield f"The observed risks would give {expected}, so it takes {changes} against expectation."
    else:
        yield "That is just what the observed risks would give."
    yield f"Of all {tip.completions:,} pairs of numbers of events, {tip.differing:,} would change it."
