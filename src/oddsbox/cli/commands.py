"""The options and help of `analyze`, `batch` and `run`. Each loads the library only when it runs."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .missing import Missing
from .options import Question, flag, given
from .output import FORMAT_HELP, Output, Overwrite
from .pools import Pooling, Strata, stratified
from .priors import PriorOptions
from .reading import Columns, Reading, Records, Texts, table_from
from .workers import Workers

BatchFormat = StrEnum("BatchFormat", ["text", "csv", "json", "xlsx", "parquet"])


def analyze(
    *,
    counts: Annotated[
        list[str] | None,
        typer.Argument(metavar="EVENTS/TOTAL EVENTS/TOTAL", help="The first group, then the reference."),
    ] = None,
    groups: Annotated[
        tuple[str, str] | None, typer.Option(metavar="FIRST SECOND", help="The names of the groups.")
    ] = None,
    event: Annotated[
        Texts, typer.Option(metavar="NAME", help="The name of the event; with --data, its value. Repeatable.")
    ] = None,
    output: Output,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check the bounds with mpmath; exit 1 if it disagrees.")
    ] = False,
    tipping: Annotated[
        bool,
        typer.Option("--tipping-point", help="Find a tipping point even for a set with no axis of its own."),
    ] = False,
    question: Question,
    priors: PriorOptions,
    missing: Missing,
    records: Records,
    strata: Strata = None,
    pooling: Pooling,
    reading: Reading,
    workers: Workers,
) -> None:
    """Bound the effect in one table, over a set of priors.

    Examples:
      oddsbox analyze 38/55 17/52 --groups streptomycin control --event improved
      oddsbox analyze 54/122 14/65 --prior kumaraswamy --alpha 0.5:2 --beta 0.5:2
      oddsbox analyze 9/9 6/10 --prior dirichlet --s 2 --measure rd --format json
      oddsbox analyze 27/295 52/307 --prior normal --mean -0.5:0.8 --sd 0.3:1
      oddsbox analyze 27/288 52/300 --missing 7 7 --missing-share 0:0.5 0:1
      oddsbox analyze --data trial.csv --group arm --reference placebo \\
          --outcome died --event yes --out report
    """
    from ..api import tables as api
    from ..api.results import Analysis
    from . import findings

    result: Analysis
    if strata is not None:
        review = stratified(records, event, reading, strata, counts or groups or given(missing))
        result = pooling.analysis(review, priors, question)
    elif unused := given(pooling):
        raise ValueError(
            f"{flag(next(iter(unused)))} is for several tables: give --strata too, or use oddsbox pool."
        )
    else:
        chosen = priors.chosen()
        table = table_from(counts or [], groups, event, records, reading)
        result = api.analyze(missing.added_to(table), chosen, question.measure)
    findings.answer(result, question, output, records.data, workers, verify, tipping)


def batch(
    *,
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="Text, Excel, Parquet, Stata, SPSS or SAS; - is standard input."),
    ],
    format: Annotated[BatchFormat, typer.Option(help=FORMAT_HELP)] = BatchFormat.text,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR|FILE",
            help="A folder for the tables, figures and report, or one .csv, .json, .xlsx or .parquet file.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    context: Annotated[
        bool, typer.Option("--context", help="Add the sample estimate, expected events and tipping point.")
    ] = False,
    rank: Annotated[bool, typer.Option("--rank", help="Put the strongest rows first.")] = False,
    question: Question,
    priors: PriorOptions,
    columns: Columns,
    reading: Reading,
    workers: Workers,
) -> None:
    """Bound the effect in every row of a file of tables.

    The counts may be named a b c d, events1 total1 events2 total2, or as metafor, meta, metan and RevMan
    do. Cells such as 12/50, and a row an arm, are read too.

    Examples:
      oddsbox batch trials.csv --measure rr --out report
      oddsbox batch trials.xlsx --sheet Death --out bounds.xlsx
      oddsbox batch reports.csv --context --rank --out screen.xlsx
      oddsbox batch trials.csv --prior beta --alpha 0.5:1 --beta 0.5:1 --format csv
      oddsbox batch trials.csv --events1 x1 --total1 n1 --events2 x2 --total2 n2
    """
    from . import many_tables

    chosen = priors.chosen()
    many_tables.answer(
        file, columns, reading, chosen, question, format, out, workers, overwrite, context, rank
    )


def run(
    *,
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The plan of the study.")],
    output: Output,
    workers: Workers,
) -> None:
    """Compare the prior sets, measures and thresholds of a study file.

    Example:
      oddsbox run study.toml --out results
    """
    answer_study(study, output, workers)


def answer_study(path: Path, output: Output, workers: Workers, is_design: bool = False) -> None:
    from ..study.run import prepared

    study = prepared(path, is_design=is_design)
    with output.making(study, study.plan.files, workers):
        study.run()
    output.print(study)
