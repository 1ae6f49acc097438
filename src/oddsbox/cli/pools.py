"""`oddsbox pool`, and the strata of `oddsbox analyze`. The library is loaded only when one runs."""

import shlex
import sys
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Question, Text, in_option_terms, options_under
from .output import Output
from .priors import PriorOptions
from .reading import Columns, Reading, Records, Texts, strata_in, tables_in
from .terminal import say
from .workers import Workers

if TYPE_CHECKING:
    from ..analysis.pooling.review import Review
    from ..api.pools import PoolAnalysis

_option = options_under("Pooling")
_SPREAD = """For τ: 0 for a common effect, a number, LOW:HIGH, or half-normal, half-cauchy or log-normal with
its keys. For studies it is [bold]"half-normal scale=0.25:1"[/] by default, and for strata 0.""".replace(
    "\n", " "
)
Strata = Annotated[
    Text, _option("COLUMN", "With --data: pool a table for each site, stratum or matched set.")
]


@dataclass(frozen=True)
class Pooling:
    heterogeneity: Annotated[Text, _option("SET", _SPREAD)] = None
    baseline: Annotated[
        float | None, _option("RISK", "The second group's risk, at which to give rr or rd.")
    ] = None

    def analysis(self, review: "Review", priors: PriorOptions, question: Question) -> "PoolAnalysis":
        from ..api.pools import analysis_of
        from ..priors.grammar import from_data

        chosen = priors.chosen("normal mean=0 sd=1:4")
        question.criterion()
        with in_option_terms(vars(self)):
            spread = None if self.heterogeneity is None else from_data(self.heterogeneity, "heterogeneity")
            return analysis_of(review, chosen, spread, question.measure, self.baseline)


def stratified(records: Records, event: Texts, reading: Reading, strata: str, typed: object) -> "Review":
    from ..analysis.pooling.review import Review

    if records.data is None or typed:
        raise ValueError(
            "--strata is a column of --data FILE, which alone gives the counts, the groups and who is "
            "missing. For a file of tables, use oddsbox pool."
        )
    return Review.of_strata(*strata_in(records, event, reading, strata)).checked()


def pool(
    *,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A table a row, or an arm a row, as for batch.")
    ],
    groups: Annotated[
        tuple[str, str] | None, typer.Option(metavar="FIRST SECOND", help="The names of the groups.")
    ] = None,
    event: Annotated[Text, typer.Option(metavar="NAME", help="The name of the event.")] = None,
    output: Output,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check the bounds by another route; exit 1 if it disagrees.")
    ] = False,
    question: Question,
    priors: PriorOptions,
    pooling: Pooling,
    by: Annotated[
        Texts, _option("COLUMN", "A pool for each of its values, or each RevMan outcome. Repeatable.")
    ] = None,
    outcome: Annotated[
        Text, _option("NUMBER", "The one outcome of a RevMan export to pool, such as 1.2.")
    ] = None,
    columns: Columns,
    reading: Reading,
    workers: Workers,
) -> None:
    """Pool the tables of a file in a meta-analysis, over sets of priors for the effect and for τ.

    Examples:
      oddsbox pool trials.csv --groups magnesium control --event death --out report
      oddsbox pool trials.csv --prior "normal mean=0 sd=2" --heterogeneity "half-cauchy scale=0.2:1"
      oddsbox pool trials.csv --heterogeneity 0 --measure rd --baseline 0.1
      oddsbox pool review.csv --by outcome --format csv
    """
    from ..analysis.pooling.review import Review
    from ..report.pools import PoolsDocument
    from . import findings

    frame, layout, _ = tables_in(file, columns, reading)
    with in_option_terms(["outcome", "by", "groups"]):
        review = Review.read(frame, layout, groups, event)
        review = review if by and outcome is None else review.checked(outcome)
        parts = review.split(by) if by else {}
    result = pooling.analysis(review, priors, question)
    if not parts:
        findings.answer(result, question, output, file, workers, verify)
        return
    if verify:
        raise ValueError("--verify checks one pool at a time: leave out --by, and give that pool's rows.")
    pools = {name: replace(result, review=each) for name, each in parts.items()}
    document = PoolsDocument(result, pools, question.criterion(), shlex.join(["oddsbox", *sys.argv[1:]]))
    with output.making(document, [file], workers):
        _ = document.found
    if output.format != "text" and review.missing:
        say(review.left_out)
    output.print(document)
