"""`oddsbox analyze`, and any other command that answers with one `Analysis`."""

from functools import partial
from pathlib import Path

import typer

from ..api.results import Analysis
from ..errors import ConvergenceError
from ..report.document import Document
from .findings import Findings
from .folders import announce, check_folder
from .options import Question, Workers
from .terminal import DISAGREED, progress_bar
from .workers import working


def answer(
    result: Analysis,
    question: Question,
    format: str,
    out: Path | None,
    source: str | None,
    workers: Workers,
    verify: bool = False,
    tipping: bool = False,
    overwrite: bool = False,
) -> None:
    level, threshold = question.level, question.checked_threshold()
    document = result.document(level, threshold)
    inputs = [source] if source else []
    check_folder(out, document.FILES, inputs, overwrite)
    # Only a set with an axis of its own shows a tipping point unasked.
    tipping = tipping or result.priors.doubt() is not None
    with working(workers) as document.n_jobs:
        checks = document.tried("verification", partial(result.verify, level, threshold)) if verify else None
        findings = Findings(document, document.tipping if tipping else None, checks)
        if out:
            with progress_bar() as document.progress:
                write(document, out, inputs, overwrite)
    findings.print(format)
    if not findings.agreed:
        raise typer.Exit(DISAGREED)
    name_failures(document)


def write(document: Document, out: Path | None, inputs: list[str], overwrite: bool) -> None:
    if out and (
        written := document.tried("report", partial(document.write, out, inputs, overwrite=overwrite))
    ):
        announce(written, out)


def name_failures(document: Document) -> None:
    """End in an error if anything is missing from what was shown."""
    if document.failures:
        raise ConvergenceError(" ".join(each.text for each in document.failed()) + " The rest is shown.")
