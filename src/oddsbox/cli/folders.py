"""The folder that `--out` names."""

from pathlib import Path

from .terminal import say


def check_folder(out: Path | None) -> None:
    """Fail now, not after the work, if the folder cannot be written."""
    if out is None:
        return
    from ..files import check_writable

    if names_a_table(out):
        raise ValueError(
            f"--out is a folder here, but {out} looks like a file. Name a folder, or use --format and "
            "redirect the output."
        )
    check_writable(out / "report.html")


def names_a_table(out: Path) -> bool:
    from ..files import FORMATS

    return out.suffix[1:].lower() in FORMATS and not out.is_dir()


def announce(written: list[Path], out: Path) -> None:
    say(f"Wrote to {out}: {', '.join(path.name for path in written)}")
