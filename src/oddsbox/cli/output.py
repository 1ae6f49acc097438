"""How a command ends: the folder that `--out` names, standard output, and what could not be computed."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import ConvergenceError
from .terminal import progress_bar, say, send, show
from .workers import Workers, working

if TYPE_CHECKING:
    from ..report.document import Document

Format = StrEnum("Format", ["text", "csv", "json"])
FORMAT_HELP = "Of standard output. All but text are unrounded."
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Let --out replace files that are not ours, or were edited.")
]
Inputs = Sequence[str | Path]


@dataclass(frozen=True)
class Output:
    format: Annotated[Format, typer.Option(help=FORMAT_HELP)] = Format.text
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the tables, figures and report here.")
    ] = None
    overwrite: Overwrite = False

    @contextmanager
    def making(self, document: "Document", inputs: Inputs, workers: Workers) -> Iterator[None]:
        """The work is done inside, with the workers and a progress bar. The report is then written."""
        check_folder(self.out, document.files, inputs, self.overwrite)
        with working(workers) as document.n_jobs, progress_bar() as document.progress:
            yield
            written = self.out and document.tried(
                "report", partial(document.write, self.out, inputs, overwrite=self.overwrite)
            )
        if self.out and written:
            announce(written, self.out)

    def print(self, document: "Document") -> None:
        (show if self.format == "text" else send)(document.printed(self.format))
        name_failures(document)


def check_folder(out: Path | None, names: Collection[str], inputs: Inputs, overwrite: bool) -> None:
    """Fail now, not after the work, if a report's files cannot be written, or would replace the user's."""
    if out is None:
        return
    from ..files import folder, names_a_table

    if names_a_table(out):
        raise ValueError(
            f"--out is a folder here, but {out} looks like a file. Name a folder, or use --format and "
            "redirect the output."
        )
    folder.check_folder(out, names, inputs, overwrite=overwrite)


def announce(written: list[Path], out: Path) -> None:
    say(f"Wrote to {out}: {', '.join(path.name for path in written)}")


def name_failures(document: "Document") -> None:
    """End in an error if anything is missing from what was shown."""
    if document.failures:
        raise ConvergenceError(" ".join(each.text for each in document.failed()) + " The rest is shown.")
