"""`oddsbox design`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from .commands import answer_study
from .options import Question, Text, flag, given, in_option_terms, options_under
from .output import Output
from .priors import PriorOptions
from .workers import Workers

_trial = options_under("The trial")


@dataclass(frozen=True)
class Trial:
    risks: Annotated[
        tuple[float, float] | None, _trial("FIRST SECOND", "The true risks that you hope for.")
    ] = None
    power: Annotated[
        float | None, _trial("NUMBER", "Find the size with this power; 0.8 if no sizes are given.")
    ] = None
    allocation: Annotated[
        float | None, _trial("NUMBER", "The first group's size over the second's; 1 by default.")
    ] = None
    within: Annotated[
        Text, _trial("LOW:HIGH", "The second group's risks for the type I error; 0:1 by default.")
    ] = None
    groups: Annotated[tuple[str, str] | None, _trial("FIRST SECOND", "The names of the groups.")] = None
    event: Annotated[Text, _trial("NAME", "The name of the event.")] = None


def design(
    *,
    sizes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SIZE SIZE | STUDY.toml", help="The groups' sizes, or a plan with \\[design]."
        ),
    ] = None,
    output: Output,
    trial: Trial,
    question: Question,
    priors: PriorOptions,
) -> None:
    """Plan a trial: its exact power and type I error, or the size that it needs.

    Examples:
      oddsbox design 150 150 --risks 0.45 0.30
      oddsbox design --risks 0.45 0.30 --power 0.9 --allocation 2 --out plan
      oddsbox design --risks 0.2 0.2 --measure rd --threshold 0.1 --within 0.1:0.3
      oddsbox design study.toml --out plan
    """
    from ..analysis.design.protocol import Assumptions
    from ..priors.grammar import from_data
    from ..report.design import DesignDocument

    if sizes and len(sizes) == 1 and not sizes[0].isdigit():
        asked = [name for name, usual in vars(Question()).items() if getattr(question, name) != usual]
        if typed := [*given(trial), *priors.keys, *asked, *["prior"] * bool(priors.prior)]:
            raise ValueError(f"{flag(typed[0])} belongs in the study file: move it there.")
        answer_study(Path(sizes[0]), output, Workers(), is_design=True)
        return
    chosen, criterion, options = priors.chosen(), question.criterion(), given(trial)
    with in_option_terms(vars(trial)):
        options |= {"within": from_data(trial.within, "within")} if trial.within else {}
        assumed = Assumptions.of(list(map(_size, sizes)) if sizes else None, **options)
    document = DesignDocument(assumed, chosen, criterion)
    with output.making(document, (), Workers()), in_option_terms(vars(trial)):
        document.text()
    output.print(document)


def _size(text: str) -> object:
    """A number if it is one. Anything else is refused by the library, in its words."""
    try:
        return float(text) if "." in text else int(text)
    except ValueError:
        return text
