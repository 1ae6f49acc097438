"""The options that come in groups, each group declared once."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ..analysis.criterion import Criterion

Text = str | None


def options_under(panel: str) -> Callable[..., Any]:
    def option(metavar: str, help: str, *names: str) -> Any:
        return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False)

    return option


_question = options_under("Question")


@dataclass(frozen=True)
class Question:
    measure: Annotated[str, _question("NAME", "or (the default), log_or, rr, log_rr or rd.")] = "or"
    level: Annotated[float, _question("NUMBER", "Of the interval and the verdict; 0.95 by default.")] = 0.95
    threshold: Annotated[
        float | None, _question("NUMBER", "What the effect is held against; no effect by default.")
    ] = None

    def criterion(self) -> "Criterion":
        from ..analysis.criterion import Criterion

        with in_option_terms(vars(self)):
            return Criterion.of(**vars(self))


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
