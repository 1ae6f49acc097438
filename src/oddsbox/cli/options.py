"""The options that come in groups, each group declared once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from typing import Annotated, Any

import typer

Text = str | None


def _options_under(panel: str) -> Callable[..., Any]:
    def option(metavar: str, help: str, *names: str) -> Any:
        return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False)

    return option


_prior = _options_under("Prior set (a RANGE is a number, or LOW:HIGH)")
_question = _options_under("Question")
_records = _options_under("One row a patient")
_column = _options_under("Columns, if their names are not recognised")
_reading = _options_under("Reading the file")
_workers = _options_under("Workers")


@dataclass(frozen=True)
class PriorOptions:
    prior: Annotated[
        Text,
        _prior(
            "FAMILY",
            "dirichlet (the default), kumaraswamy, beta, history, arms, normal, neutral, optimistic, "
            "pessimistic, spanning, log-linear or near-ignorance.",
            "--prior",
        ),
    ] = None
    s: Annotated[Text, _prior("RANGE", "dirichlet: its worth in observations; 2 by default.")] = None
    t: Annotated[Text, _prior("A,B,C,D", "dirichlet: a RANGE for each cell's share; any by default.")] = None
    alpha: Annotated[Text, _prior("RANGE", "kumaraswamy, beta: the first shape.")] = None
    beta: Annotated[Text, _prior("RANGE", "kumaraswamy, beta: the second shape.")] = None
    mean: Annotated[
        Text, _prior("RANGE", "beta: of the risk. normal: of the log OR. log-linear: three, with commas.")
    ] = None
    strength: Annotated[
        Text,
        _prior(
            "RANGE|WORD",
            "beta, with --mean: its worth in observations. neutral, optimistic, pessimistic: weak, "
            "moderate or strong.",
        ),
    ] = None
    history: Annotated[Text, _prior("EVENTS/TOTAL", "history: the earlier data.")] = None
    weight: Annotated[Text, _prior("RANGE", "history: the weight of those data, within 0:1.")] = None
    history_group: Annotated[Text, _prior("first|second", "history: the group that they are about.")] = None
    first: Annotated[Text, _prior("SET", "arms: the first group's, as 'beta alpha=0.5:2 beta=1'.")] = None
    second: Annotated[Text, _prior("SET", "arms: the second group's.")] = None
    sd: Annotated[Text, _prior("RANGE", "normal, with --mean: of the log OR.")] = None
    median: Annotated[Text, _prior("RANGE", "normal, in clinical terms: the prior median OR.")] = None
    beyond: Annotated[Text, _prior("OR", "normal, with --median: an OR to one side of it.")] = None
    probability: Annotated[Text, _prior("RANGE", "normal, with --median: of an OR past --beyond.")] = None
    design: Annotated[Text, _prior("OR", "optimistic, pessimistic, spanning: the OR hoped for.")] = None
    cov: Annotated[Text, _prior("NUMBERS", "log-linear: nine by rows, or three variances.")] = None
    tilt: Annotated[Text, _prior("RANGE", "near-ignorance: the greatest |mean| / variance.")] = None


@dataclass(frozen=True)
class Question:
    measure: Annotated[str, _question("NAME", "or (the default), log_or, rr, log_rr or rd.")] = "or"
    level: Annotated[float, _question("NUMBER", "Of the interval and the verdict; 0.95 by default.")] = 0.95
    threshold: Annotated[
        float | None, _question("NUMBER", "What the effect is held against; no effect by default.")
    ] = None


@dataclass(frozen=True)
class Records:
    data: Annotated[Text, _records("FILE", "Count the table from this file; - is standard input.")] = None
    group: Annotated[Text, _records("COLUMN", "The column of groups.")] = None
    outcome: Annotated[Text, _records("COLUMN", "The column of outcomes; --event is one of them.")] = None
    reference: Annotated[Text, _records("VALUE", "The group to compare against.")] = None


@dataclass(frozen=True)
class Columns:
    a: Annotated[Text, _column("COLUMN", "Events in the first group.")] = None
    b: Annotated[Text, _column("COLUMN", "Non-events in the first group.")] = None
    c: Annotated[Text, _column("COLUMN", "Events in the second group.")] = None
    d: Annotated[Text, _column("COLUMN", "Non-events in the second group.")] = None
    events1: Annotated[Text, _column("COLUMN", "Or, with totals: events in the first group.")] = None
    total1: Annotated[Text, _column("COLUMN", "The size of the first group.")] = None
    events2: Annotated[Text, _column("COLUMN", "Events in the second group.")] = None
    total2: Annotated[Text, _column("COLUMN", "The size of the second group.")] = None


@dataclass(frozen=True)
class Reading:
    sheet: Annotated[Text, _reading("NAME", "The worksheet, if several could be meant.")] = None
    encoding: Annotated[Text, _reading("NAME", "If not UTF-8, UTF-16 or Windows-1252.")] = None


@dataclass(frozen=True)
class Workers:
    jobs: Annotated[int | None, _workers("N", "Processes; by default a long job uses all cores.")] = None
    scheduler: Annotated[Text, _workers("ADDRESS", "Run on this Dask cluster instead.")] = None


Decimal = Annotated[Text, _reading(".|,", "The decimal mark, if a count such as 1.200 is ambiguous.")]


def given(group: Any) -> dict[str, str]:
    """The options of a group that the user typed."""
    return {name: value for name, value in vars(group).items() if value is not None}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options, and gather them up again for the call."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    parameters = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, parameter in own.items()
        for each in (inspect.signature(groups[name]).parameters.values() if name in groups else [parameter])
    ]

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        made = {
            name: group(**{field.name: values.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**values, **made)

    vars(gathered)["__signature__"] = inspect.Signature(parameters)
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
