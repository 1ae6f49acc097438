"""Writing one run's files to a folder, in place of the last run's."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

from .atomic import atomic_path, check_writable, is_among

# The checksums of the last run's files, by which the next run tells them from the user's.
RECORD = ".oddsbox.sha256"


def write_folder(folder: Path, files: Mapping[str, bytes], inputs: Sequence[str | Path] = ()) -> list[Path]:
    """Write all the files or none, and never over an input. Then remove what is left of the last run."""
    record = "".join(f"{sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
    contents = {RECORD: record.encode(), **files}
    for name in contents:
        check_writable(folder / name, inputs)
    stale = {path: digest for path, digest in _recorded(folder).items() if path.name not in files}
    with ExitStack() as staged:
        for name, data in contents.items():
            staged.enter_context(atomic_path(folder / name)).write_bytes(data)
    for path, digest in stale.items():
        if is_among(path, inputs):
            continue
        if sha256(path.read_bytes()).hexdigest() == digest:
            path.unlink()
        else:
            warnings.warn(
                f"{path} is from an earlier run, and was kept because it has been edited", stacklevel=1
            )
    return [folder / name for name in files]


def _recorded(folder: Path) -> dict[Path, str]:
    record = folder / RECORD
    lines = record.read_text(encoding="utf-8", errors="replace").splitlines() if record.exists() else []
    digests = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    return {path: digests[path.name] for path in folder.iterdir() if path.name in digests and path.is_file()}
