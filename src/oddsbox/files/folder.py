"""Writing one run's files to a folder, in place of the last run's and of nothing else."""

import warnings
import zipfile
import zlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from fnmatch import fnmatch
from hashlib import file_digest, sha256
from pathlib import Path

from ..text import listed
from .atomic import atomic_path, check_writable, is_among, is_read_only

# The checksums of the last run's files, by which the next run tells them from the user's.
RECORD = ".oddsbox.sha256"
OVERWRITE = "choose another place, or give --overwrite; in Python, overwrite=True"
_OUR_COLUMN = b"p_greater_lower"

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
    if overwrite:
        return
    recorded = _recorded(folder)
    lost = [
        f"{path.name} ({'edited since' if path in recorded else 'not from'} the last run)"
        for path in taken
        if not path.exists() or recorded.get(path) != _digest(path)
    ]
    if lost:
        raise ValueError(f"writing to {folder} would replace {listed(lost)}: {OVERWRITE}")


def check_results_file(path: Path, inputs: Inputs = (), *, overwrite: bool = False) -> None:
    """Raise ValueError if results could not be written to this one file, or it holds anything else."""
    check_writable(path, inputs)
    if overwrite or not path.exists() or not path.stat().st_size:
        return
    if path in _recorded(path.parent):
        check_folder(path.parent, [path.name], inputs)
    elif not _holds_results(path):
        raise ValueError(f"writing {path} would replace a file that is not our results: {OVERWRITE}")


def write_folder(
    folder: Path, files: Mapping[str, bytes], inputs: Inputs = (), *, overwrite: bool = False
) -> list[Path]:
    """Write all the files or none, as `check_folder` allows. Then remove what is left of the last run."""
    check_folder(folder, files, inputs, overwrite=overwrite)
    record = "".join(f"{sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
    stale = {path: digest for path, digest in _recorded(folder).items() if path.name not in files}
    with ExitStack() as staged:
        for name, data in {RECORD: record.encode(), **files}.items():
            staged.enter_context(atomic_path(folder / name)).write_bytes(data)
    for path, digest in stale.items():
        if is_among(path, inputs):
            continue
        if kept := "is read-only" if is_read_only(path) else "has been edited" * (_digest(path) != digest):
            warnings.warn(f"{path} is from an earlier run, and was kept because it {kept}", stacklevel=1)
        else:
            path.unlink()
    return [folder / name for name in files]


def _holds_results(path: Path) -> bool:
    """Whether a file, or the top of some part of a workbook, has the name of a column that only we write."""
    if not zipfile.is_zipfile(path):
        return _OUR_COLUMN in path.read_bytes()
    with suppress(zipfile.BadZipFile, zlib.error, RuntimeError), zipfile.ZipFile(path) as book:
        return any(_OUR_COLUMN in book.open(part).read(1_000_000) for part in book.namelist())
    return False


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _recorded(folder: Path) -> dict[Path, str]:
    record = folder / RECORD
    lines = record.read_text(encoding="utf-8", errors="replace").splitlines() if record.exists() else []
    digests = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    return {path: digests[path.name] for path in folder.iterdir() if path.name in digests and path.is_file()}
