"""The options that come in groups, each group declared once."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

Text = str | None
Format = StrEnum("Format", ["text", "csv", "json"])
FORMAT_HELP = "Of standard output. All but text are unrounded."
Printed = Annotated[Format, typer.Option(help=FORMAT_HELP)]
Folder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Also write the tables, figures and report here.")
]


def options_under(panel: str) -> Callable[..., Any]:
    def option(metavar: str, help: str, *names: str) -> Any:
        return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False)

    return option


_question = options_under("Question")
_workers = options_under("Workers")


@dataclass(frozen=True)
class Question:
    measure: Annotated[str, _question("NAME", "or (the default), log_or, rr, log_rr or rd.")] = "or"
    level: Annotated[float, _question("NUMBER", "Of the interval and the verdict; 0.95 by default.")] = 0.95
    threshold: Annotated[
        float | None, _question("NUMBER", "What the effect is held against; no effect by default.")
    ] = None

    def checked_threshold(self) -> float:
        """The threshold of the verdict, once the whole question is known to be sound."""
        from .. import arguments
        from ..posterior.measures import as_measure

        with in_option_terms(vars(self)):
            arguments.tail_probabilities(self.level)
            return as_measure(self.measure).threshold(self.threshold)


@dataclass(frozen=True)
class Workers:
    jobs: Annotated[int | None, _workers("N", "Processes; by default a long job uses all cores.")] = None
    scheduler: Annotated[Text, _workers("ADDRESS", "Run on this Dask cluster instead.")] = None


def given(group: Any) -> dict[str, Any]:
    """The options of a group that the user typed."""
    return {name: value for name, value in vars(group).items() if value is not None}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@contextmanager
def in_option_terms(names: Iterable[str]) -> Iterator[None]:
    """Reword the library's refusal of an argument: `alpha` becomes `--alpha`, and `(1.0, 2.0)` `1:2`."""
    try:
        yield
    except (ValueError, TypeError) as error:
        message = re.sub(r"(?<!\w)\((-?\d[\d.e+-]*), (-?\d[\d.e+-]*)\)", r"\1:\2", str(error))
        message = re.sub(r"(?<=\d)\.0(?!\d|')", "", message).replace("(low, high) pair", "low:high range")
        subject = re.split(r"\W", message, maxsplit=1)[0]
        if subject in names:
            message = flag(subject) + message.removeprefix(subject)
        raise ValueError(message) from error
