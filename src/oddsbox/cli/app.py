"""The program: its commands, and how a function becomes one."""

import atexit
import functools
import gc
import inspect
import re
import sys
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Annotated, Any

import typer

from .. import __version__
from .commands import analyze, batch, run
from .design import design
from .options import Text, flag
from .pools import pool
from .priors import priors
from .terminal import clean_exits, notes_shown, tolerate_any_encoding

# A command is a function whose parameters are Typer's options, or dataclasses of them.
COMMANDS: list[Callable[..., None]] = [analyze, batch, pool, design, run, priors]
_HELP = ["--help", "-h"]


def main() -> None:
    # The libraries make many objects and little garbage: looking for it took a fifth of a report's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    tolerate_any_encoding()
    # The space keeps a negative count, as in -3/10, from being taken for an unknown option.
    words = [re.sub(r"^(?=-[\d.]+/)", " ", word) for word in sys.argv[1:]]
    app = typer.Typer(
        callback=oddsbox,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich",
        context_settings={"help_option_names": _HELP},
    )
    keys = _keys_of_priors() if words[1:] and set(_HELP).isdisjoint(words) else set()
    for command in COMMANDS:
        app.command()(_flattened(command, keys))
    with clean_exits():  # --help and --version print before any command runs
        app(words, prog_name="oddsbox")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"oddsbox {__version__}")
        raise typer.Exit


def oddsbox(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Prior sensitivity for two-by-two tables: exact posterior bounds over sets of priors.

    Examples:
      oddsbox analyze 54/122 14/65 --prior kumaraswamy --alpha 0.5:2 --beta 0.5:2
      oddsbox batch trials.csv --format csv
      oddsbox run study.toml --out results
    """


def _keys_of_priors() -> set[str]:
    from ..priors.grammar import FORMS, keys

    return {key for form in FORMS for key in keys(form)}


def _flattened(command: Callable[..., None], keys: set[str]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options, and gather them up again for the call.

    Beside --prior, each key of a family is an option too, unless the command has its own of that name.
    """
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    fields = {name: dict(inspect.signature(group).parameters) for name, group in groups.items()}
    shown = {key: p for name in own for key, p in fields.get(name, {name: own[name]}).items()}
    extra = sorted(keys - shown.keys()) if shown.pop("keys", None) else []
    for key in extra:
        hidden = Annotated[Text, typer.Option(flag(key), hidden=True)]
        shown[key] = shown["prior"].replace(name=key, annotation=hidden)

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        values["keys"] = {key: values[key] for key in extra if values[key] is not None}
        with clean_exits(), notes_shown():
            made = {name: groups[name](**{key: values[key] for key in fields[name]}) for name in groups}
            command(**{name: (values | made)[name] for name in own})

    vars(gathered)["__signature__"] = inspect.Signature(
        [p.replace(kind=p.KEYWORD_ONLY) for p in shown.values()]
    )
    gathered.__annotations__ = {key: p.annotation for key, p in shown.items()}
    return gathered
