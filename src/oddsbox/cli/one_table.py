"""`oddsbox analyze`."""

from dataclasses import replace
from pathlib import Path

from ..api.tables import analyze
from ..data.table import GROUPS, Table
from ..data.typed import events_and_total
from ..priors.base import PriorSet
from ..priors.dirichlet import Dirichlet
from ..report.tipping import borrowing, tipping_for
from .findings import Findings
from .folders import announce, check_folder
from .options import Question, Reading, Records, Workers, flag, given
from .terminal import say, send, show
from .workers import working


def table_from(
    counts: list[str], groups: tuple[str, str] | None, event: str | None, records: Records, reading: Reading
) -> Table:
    if records.data is not None:
        if counts or groups:
            raise ValueError("--data gives the counts and the names of the groups: do not type them as well.")
        return _counted(records.data, event, records, reading)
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
    return Table.from_totals(*first, *second, groups or GROUPS, event or "event")


def _counted(path: str, event: str | None, records: Records, reading: Reading) -> Table:
    from ..files import read_records

    if event is None or records.group is None or records.outcome is None or records.reference is None:
        missing = [flag(name) for name, value in (vars(records) | {"event": event}).items() if value is None]
        raise ValueError(
            f"--data needs {' and '.join(missing)}, as nothing is guessed from the file. "
            "Give, say, --group arm --reference placebo --outcome died --event yes."
        )
    table = read_records(
        path,
        group=records.group,
        outcome=records.outcome,
        event=event,
        reference=records.reference,
        **given(reading),
    )
    say(
        f"Patients counted: {sum(table.totals):,.0f}. "
        f"Rows left out for a missing group or outcome: {table.left_out:,}."
    )
    # A bare value such as "yes" would not say what happened.
    return replace(table, event=f"{records.outcome} = {event}")


def answer(
    table: Table,
    priors: PriorSet,
    question: Question,
    format: str,
    out: Path | None,
    source: str | None,
    workers: Workers,
    verify: bool,
    tipping: bool,
) -> bool:
    """Print the analysis, and return whether it passed every check that was asked for."""
    level, threshold = question.level, question.checked_threshold()
    result = analyze(table, priors, question.measure)
    check_folder(out)
    # The tipping point grows one of these two kinds of set, so it belongs beside them.
    tipping = tipping or (isinstance(priors, Dirichlet) and priors.t is None) or bool(borrowing(priors))
    with working(workers) as n_jobs:
        findings = Findings(
            result,
            level,
            threshold,
            tipping_for(result, level, threshold) if tipping else None,
            result.verify(level, threshold) if verify else None,
        )
        if out is not None:
            from ..report import write_analysis

            announce(write_analysis(result, out, level, threshold, n_jobs, source), out)
    if format == "text":
        show(findings.text())
    else:
        send(findings.json() if format == "json" else findings.csv())
    if format == "csv" and (remarks := findings.remarks()):
        say(remarks)
    return findings.agreed
