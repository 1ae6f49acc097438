"""Reading the files that people have, and writing results safely."""

from .atomic import atomic_path, check_writable, write_text
from .crosstabs import read_crosstab
from .read import read_records, read_strata, read_tables
from .write import FORMATS, format_of, frame_to_bytes, frame_to_text, names_a_table, write_frame

__all__ = [
    "FORMATS",
    "atomic_path",
    "check_writable",
    "format_of",
    "frame_to_bytes",
    "frame_to_text",
    "names_a_table",
    "read_crosstab",
    "read_records",
    "read_strata",
    "read_tables",
    "write_frame",
    "write_text",
]
