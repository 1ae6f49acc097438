"""Files whose columns have names and types of their own: Parquet, Stata, SPSS and SAS."""

import io
import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.frames import with_index

# Each package's first bytes, and pyreadstat's function for it.
_PACKAGES = {
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": ("Stata", "read_dta"),
    rb"\$FL[23]@": ("SPSS", "read_sav"),
    rb"HEADER RECORD\*{7}LIB": ("SAS transport", "read_xport"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "read_sas7bdat"),
}


@dataclass(frozen=True)
class Dataset:
    """A frame, and the labels of the codes in some of its columns."""

    frame: pd.DataFrame
    labels: dict[Any, dict[Any, str]] = field(default_factory=dict)


def dataset(data: bytes, path: Path, encoding: str | None) -> Dataset | None:
    """Return the contents of such a file, with its rows numbered from 1, or None for any other file."""
    if data.startswith(b"PAR1\x15"):
        found = Dataset(with_index(_parquet(data)))
    elif package := next((each for start, each in _PACKAGES.items() if re.match(start, data)), None):
        found = _packaged(data, path, encoding, *package)
    else:
        return None
    found.frame.index = pd.RangeIndex(1, len(found.frame) + 1)
    return found


def require_pyarrow() -> None:
    """Raise ValueError if the Parquet extra is not installed."""
    if find_spec("pyarrow") is None:
        raise ValueError("Parquet files need pyarrow: install it with pip install 'oddsbox[parquet]'")


def _parquet(data: bytes) -> pd.DataFrame:
    require_pyarrow()
    try:
        # NumPy's own integers cannot be missing, so a column with a gap would turn into floats.
        return pd.read_parquet(io.BytesIO(data), dtype_backend="numpy_nullable")
    except (OSError, ValueError) as error:
        raise ValueError(f"the Parquet file is damaged ({error}): export it again") from error


def _packaged(data: bytes, path: Path, encoding: str | None, package: str, reader: str) -> Dataset:
    import pyreadstat

    try:
        frame, about = getattr(pyreadstat, reader)(io.BytesIO(data), encoding=encoding)
        labels = about.variable_value_labels
        # SAS keeps value labels in a file of their own.
        catalogues = (path.parent / f"{stem}.sas7bcat" for stem in (path.stem, "formats"))
        if package == "SAS" and (catalogue := next(filter(Path.is_file, catalogues), None)):
            known = pyreadstat.read_sas7bcat(str(catalogue), encoding=encoding)[1].value_labels
            labels = {name: known[each] for name, each in about.variable_to_label.items() if each in known}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise ValueError(
            f"the {package} file cannot be read ({error}): export it again or, if its text is at fault, name "
            "its encoding with --encoding"
        ) from error
    return Dataset(frame, labels)
