"""`oddsbox design`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from .folders import Overwrite, announce, check_folder
from .options import (
    Folder,
    Format,
    Printed,
    Question,
    Text,
    Workers,
    flag,
    given,
    in_option_terms,
    options_under,
)
from .priors import PriorOptions
from .terminal import progress_bar, send, show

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
    format: Printed = Format.text,
    out: Folder = None,
    overwrite: Overwrite = False,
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
    from ..analysis.criterion import Criterion
    from ..analysis.design.protocol import Assumptions, Protocol
    from ..files import frame_to_text
    from ..priors.grammar import from_data
    from ..report.design import DesignDocument
    from .findings import strict
    from .one_table import name_failures

    if sizes and len(sizes) == 1 and not sizes[0].isdigit():
        from . import studies

        if typed := given(trial) | priors.keys | _changed(question, priors):
            raise ValueError(f"{flag(next(iter(typed)))} belongs in the study file: move it there.")
        studies.answer(Path(sizes[0]), format, out, Workers(), overwrite, is_design=True)
        return
    chosen, options = priors.chosen(), dict[str, Any](given(trial))
    criterion = Criterion.of(question.measure, question.level, question.checked_threshold())
    check_folder(out, DesignDocument.FILES, (), overwrite)
    with progress_bar() as progress:
        with in_option_terms(vars(trial)):
            options |= {"within": from_data(trial.within, "within")} if trial.within else {}
            assumed = Assumptions.of(list(map(_size, sizes)) if sizes else None, **options)
            document = DesignDocument(protocol := Protocol(assumed, chosen, criterion, progress))
        text, record = document.text(), document.record()
        written = out and document.write(out, overwrite=overwrite)
    if out and written:
        announce(written, out)
    if format == "text":
        show(text)
    elif format == "csv":
        send(frame_to_text(document.frame(), "csv"))
    else:
        data = {
            "priors": chosen,
            "groups": assumed.groups,
            "event": assumed.event,
            **record,
            "within": assumed.within,
        }
        data["by_first_risk"] = protocol.by_first_risk.to_dict("records") if assumed.risks else None
        data["by_second_risk"] = protocol.by_second_risk.to_dict("records")
        send(json.dumps(strict(data | {"text": document.methods()}), indent=2, ensure_ascii=False) + "\n")
    name_failures(document)


def _changed(question: Question, priors: PriorOptions) -> dict[str, Any]:
    usual = vars(Question()) | {"prior": None}
    return {
        name: value
        for name, value in (vars(question) | {"prior": priors.prior}).items()
        if value != usual[name]
    }


def _size(text: str) -> object:
    """A number if it is one. Anything else is refused by the library, in its words."""
    try:
        return float(text) if "." in text else int(text)
    except ValueError:
        return text
