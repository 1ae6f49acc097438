"""`oddsbox analyze`."""

from pathlib import Path

from ..api.tables import analyze
from ..data.table import Table
from ..priors.base import PriorSet
from ..priors.dirichlet import Dirichlet
from ..report.tipping import borrowing, tipping_for
from .findings import Findings
from .folders import announce, check_folder
from .options import Question, Workers
from .terminal import say, send, show
from .workers import working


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
