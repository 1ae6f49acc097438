"""Results to standard output, messages to standard error, and failures as exit statuses."""

import errno
import io
import logging
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn, TextIO

import typer

from ..errors import ConvergenceError

DISAGREED, BAD_INPUT, UNCONVERGED = 1, 2, 3
# The first is from sysexits.h. A shell reports the others for a program that SIGINT or SIGPIPE has ended.
OUR_FAULT, INTERRUPTED, CLOSED_PIPE = 70, 130, 141


def tolerate_any_encoding() -> None:
    """Spell out a character that the terminal lacks, where Python would raise an error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(message: str) -> None:
    try:
        print(_harmless(message), file=sys.stderr, flush=True)
    except OSError:  # there is nowhere left to say so, and the status must still be the run's own
        _abandon(sys.stderr)


def show(text: str) -> None:
    """Print text that is meant for people, in their terminal's encoding."""
    print(_harmless(text), flush=True)


def send(data: str | bytes) -> None:
    """Print what is meant for programs: the same bytes as in a file, whatever the locale."""
    if sys.stdout is None:
        raise ValueError("standard output is closed: open it, or give --out")
    if isinstance(data, str) and sys.stdout.isatty():
        show(data.removesuffix("\n"))
        return
    rest = memoryview(data.encode(errors="backslashreplace") if isinstance(data, str) else data)
    while rest:  # an unbuffered stream may take only a part
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.buffer.flush()


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A callback for steps that know their length, if there is a terminal. Between them the bar pulses."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Working", total=None)

        def advance(done: int, total: int) -> None:
            nonlocal task
            bar.update(task, completed=done, total=total, refresh=done == total)
            if done == total:
                bar.remove_task(task)
                task = bar.add_task("Working", total=None)

        yield advance


@contextmanager
def clean_exits() -> Iterator[None]:
    """End every expected failure with one message and its status. Python's own, 1, is kept for --verify."""
    try:
        yield
    except KeyboardInterrupt:
        _end(INTERRUPTED, "Interrupted.")
    except (BrokenPipeError, SystemExit) as ending:
        # Typer and Rich turn a closed pipe into status 1.
        if not any(isinstance(each, BrokenPipeError) for each in (ending, ending.__context__)):
            raise
        _abandon(sys.stdout)  # the reader has had enough, as `head` has
        sys.exit(CLOSED_PIPE)
    except ConvergenceError as error:
        _end(UNCONVERGED, f"Error: {error}")
    except (ValueError, TypeError, OSError) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG) and not error.filename:
            _abandon(sys.stdout)
        _end(BAD_INPUT, f"Error: {error}".partition("; in Python, ")[0])
    except MemoryError:
        _end(
            BAD_INPUT, "Error: there is not enough memory for this input: split it, or use a larger machine."
        )
    except typer.Exit:
        raise
    except Exception:
        _end(
            OUR_FAULT,
            f"{traceback.format_exc()}Error: this is a fault in oddsbox: please report the text above.",
        )


def _end(status: int, message: str) -> NoReturn:
    say(message)
    sys.exit(status)


def _abandon(stream: TextIO) -> None:
    """Keep Python's last flush from failing as the write before it did."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def notes_shown() -> Iterator[None]:
    """Show the library's warnings, and what it logs, such as the encoding or the sheet that it read."""
    log, handler = logging.getLogger("oddsbox"), logging.StreamHandler(sys.stderr)
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def _harmless(text: str) -> str:
    from ..text import printable

    return "\n".join(line if line.isprintable() else printable(line) for line in text.split("\n"))
