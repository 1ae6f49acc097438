"""`oddsbox batch`."""

import sys
from pathlib import Path

import pandas as pd

from ..analysis.screening import screen
from ..files import format_of, frame_to_text, names_a_table
from ..files.folder import check_results_file
from ..priors.base import PriorSet
from ..report.screens import ScreenDocument
from .options import Question
from .output import announce, check_folder
from .reading import Columns, Reading, tables_in
from .terminal import progress_bar, say, send, show
from .workers import Workers, working

BINARY = ("xlsx", "parquet")
PROBLEMS_SHOWN = 5


def answer(
    path: str,
    columns: Columns,
    reading: Reading,
    priors: PriorSet,
    question: Question,
    format: str,
    out: Path | None,
    workers: Workers,
    overwrite: bool,
    context: bool,
    rank: bool,
) -> None:
    criterion = question.criterion()
    frame, layout, options = tables_in(path, columns, reading)
    file, folder = _destinations(path, format, out, overwrite)
    with working(workers) as n_jobs, progress_bar() as progress:
        results = screen(frame, layout, priors, criterion, context, rank, n_jobs, progress)
    _report_problems(results["problem"])

    written = format if format in BINARY else "csv"
    document = ScreenDocument(results, layout, priors, criterion, path, options, written, context, rank)
    if file is not None:
        document.write_file(file, overwrite=overwrite)
        say(f"Wrote {file}")
    if folder is not None:
        announce(document.write(folder, [path], overwrite=overwrite), folder)

    if format == "text" or file or (folder and format in BINARY):
        show(document.text())
    else:
        say(f"Verdicts: {document.in_a_line()}.")
        send(document.as_bytes(results, format) if format in BINARY else frame_to_text(results, format))


def _destinations(
    source: str, format: str, out: Path | None, overwrite: bool
) -> tuple[Path | None, Path | None]:
    """The file that takes the results in place of standard output, and the folder for the report."""
    if out is not None and names_a_table(out):
        if format not in ("text", format_of(out)):
            raise ValueError(f"--format {format} does not match --out {out}: leave out --format.")
        check_results_file(out, [source], overwrite=overwrite)
        return out, None
    if format in BINARY:
        format_of("the results", format)
        if out is None and sys.stdout.isatty():
            raise ValueError(f"A terminal cannot show {format}: give --out results.{format} instead.")
    results = f"results.{format if format in BINARY else 'csv'}"
    check_folder(out, [*ScreenDocument.FILES, results], [source], overwrite)
    return None, out


def _report_problems(problems: "pd.Series[str]") -> None:
    """Say how many rows had a problem, and the commonest reasons. It is an error only if all did."""
    reasons = problems.dropna()
    lines = [f"{len(reasons):,} of {len(problems):,} rows had a problem{':' if len(reasons) else '.'}"]
    kinds = reasons.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    for reason, count in kinds.head(PROBLEMS_SHOWN).items():
        rows = ", ".join(map(str, reasons.index[reasons == reason][:5]))
        rest = f" and {count - 5:,} more" if count > 5 else ""
        lines.append(f"  row{'s' * (count > 1)} {rows}{rest}: {reason}")
    if len(kinds) > PROBLEMS_SHOWN:
        lines.append("  and others: --format csv gives each row's reason.")
    if len(reasons) == len(problems):
        raise ValueError("No row could be answered. " + "\n".join(lines))
    say("\n".join(lines))
