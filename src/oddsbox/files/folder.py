"""Writing one run's files, in place of the last run's and of nothing else."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from fnmatch import fnmatch
from glob import escape
from hashlib import sha256
from pathlib import Path

from ..text import listed
from .atomic import atomic_path, check_writable, is_among, is_read_only

# The checksums of the last run's files, by which the next run tells them from the user's.
RECORD = ".oddsbox.sha256"
# Those of files that were named one by one. They are kept apart, as a folder's next run must not remove them.
SINGLES = ".oddsbox-files.sha256"

Inputs = Sequence[str | Path]


def check_folder(
    folder: Path, names: Collection[str], inputs: Inputs = (), *, overwrite: bool = False
) -> None:
    """Raise ValueError if files of these names, which may be globs, could not be written without a loss."""
    check_writable(folder / RECORD, inputs)
    # The file system says whether a name is taken, as it may ignore case.
    there = {folder / name for name in names} | {
        path for path in folder.iterdir() if any(fnmatch(path.name, name) for name in names)
    }
    taken = sorted(path for path in there if path.exists() or path.is_symlink())
    for path in taken:
        check_writable(path, inputs)
    ours = _recorded(folder / RECORD) | _recorded(folder / SINGLES)
    known = {name for _, name in ours}
    lost = [
        f"{path.name} ({'edited since' if path.name in known else 'not from'} the last run)"
        for path in taken
        if not overwrite and not (path.exists() and _entry(path) in ours)
    ]
    if lost:
        raise ValueError(
            f"writing to {folder.absolute()} would replace {listed(lost)}: choose another place, or give "
            "--overwrite; in Python, overwrite=True"
        )


def check_results_file(path: Path, inputs: Inputs = (), *, overwrite: bool = False) -> None:
    """As `check_folder`, for one file. An empty one, as `mktemp` makes, is no loss."""
    check_writable(path, inputs)
    check_writable(path.parent / SINGLES, inputs)
    if not overwrite and path.exists() and path.stat().st_size:
        check_folder(path.parent, [escape(path.name)], inputs)


def write_results_file(path: Path, data: bytes, inputs: Inputs = (), *, overwrite: bool = False) -> None:
    """Write one file, as `check_results_file` allows, and note that it is ours."""
    check_results_file(path, inputs, overwrite=overwrite)
    with atomic_path(path) as scratch:
        scratch.write_bytes(data)
    if _entry(path) not in _recorded(path.parent / SINGLES):
        # Appended, because other runs may be writing other files here.
        with (path.parent / SINGLES).open("ab") as record:
            record.write(_line(path.name, data))


def write_folder(
    folder: Path, files: Mapping[str, bytes], inputs: Inputs = (), *, overwrite: bool = False
) -> list[Path]:
    """Write all the files or none, as `check_folder` allows. Then remove what is left of the last run."""
    check_folder(folder, files, inputs, overwrite=overwrite)
    record = b"".join(_line(name, data) for name, data in files.items())
    last = _recorded(folder / RECORD)
    stale = {name for _, name in last} - files.keys()
    with ExitStack() as staged:
        for name, data in {RECORD: record, **files}.items():
            staged.enter_context(atomic_path(folder / name)).write_bytes(data)
    for path in sorted(folder.iterdir()):
        if path.name not in stale or not path.is_file() or is_among(path, inputs):
            continue
        if kept := "is read-only" if is_read_only(path) else "has been edited" * (_entry(path) not in last):
            warnings.warn(f"{path} is from an earlier run, and was kept because it {kept}", stacklevel=1)
        else:
            path.unlink()
    return [folder / name for name in files]


def _line(name: str, data: bytes) -> bytes:
    return f"{sha256(data).hexdigest()}  {name}\n".encode(errors="surrogateescape")


def _entry(path: Path) -> tuple[str, str]:
    return sha256(path.read_bytes()).hexdigest(), path.name


def _recorded(record: Path) -> set[tuple[str, str]]:
    lines = record.read_bytes().decode(errors="surrogateescape").splitlines() if record.exists() else []
    return {line.partition("  ")[::2] for line in lines}
