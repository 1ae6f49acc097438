"""Writing a file whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path to write to, which replaces `path` only if the block succeeds.

    The scratch file has the same name, so writers that go by the suffix work. Missing folders are made.

    Raises
    ------
    ValueError
        If the file cannot be written.

    Examples
    --------
    >>> with atomic_path("out/pbox.png") as scratch:  # doctest: +SKIP
    ...     figure.savefig(scratch)
    """
    with _scratch(path) as (scratch, target):
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


def write_text(path: str | Path, text: str) -> None:
    """Write text atomically, as UTF-8 with the same line endings on every system."""
    with atomic_path(path) as scratch:
        scratch.write_bytes(text.encode())


def check_writable(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Make a file's folder, and raise ValueError if writing it would fail, or replace one of the inputs."""
    if is_among(Path(path), inputs):
        raise ValueError(f"writing {path} would overwrite the data that were read: choose another place")
    with _scratch(path):
        pass


def is_among(path: Path, files: Iterable[str | Path]) -> bool:
    """Whether a path leads to one of these files, under any name. "-" is standard input."""
    for file in files:
        with suppress(OSError):  # what does not exist cannot be lost
            if os.path.samestat(path.stat(), os.fstat(0) if file == "-" else Path(file).stat()):
                return True
    return False


def is_read_only(path: Path) -> bool:
    """Whether a file is marked so. A rename would replace it all the same, and so would the superuser."""
    return path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


@contextmanager
def _scratch(path: str | Path) -> Iterator[tuple[Path, Path]]:
    try:
        target = Path(os.path.realpath(path))  # write through a link, not over it
        with suppress(FileNotFoundError):
            target.stat()  # raises for a loop of links, which `exists` would hide
        if target.exists() and not target.is_file():
            raise ValueError(f"cannot write {path}, which is a folder or a device: give the name of a file")
        if is_read_only(target):
            raise ValueError(f"cannot write {path}, which is read-only: choose another place")
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, because a rename is atomic only within one file system.
        with TemporaryDirectory(prefix=".oddsbox-", dir=target.parent) as folder:
            yield Path(folder, target.name), target
    except OSError as error:
        causes = dict.fromkeys([errno.EEXIST, errno.ENOTDIR], "a file is where its folder should be")
        causes[errno.ELOOP] = "its symbolic links form a loop"
        cause = causes.get(error.errno or 0, error.strerror or error)
        raise ValueError(f"cannot write {path} ({cause}): choose a folder that you can write to") from error
