"""The folder that `--out` names."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated

import typer

from .terminal import say

Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Let --out replace files that are not ours, or were edited.")
]


def check_folder(
    out: Path | None, names: Collection[str], inputs: Sequence[str | Path], overwrite: bool
) -> None:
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
