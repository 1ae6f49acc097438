"""A report as sections of plain blocks, and its rendering to a page and to files."""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import jinja2
import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..files import format_of, frame_to_bytes
from ..files.folder import write_folder

# No dates or random identifiers, so that a rerun gives the same bytes; and text that a journal can edit.
_FORMATS: dict[str, dict[str, None]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}
_NO_GLYPH = (
    "The figures' font lacks some characters of the labels, which show as boxes in the PNG and PDF files. "
    "Use the SVG files, or set font.family in your matplotlibrc."
)
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("oddsbox.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Text:
    """A paragraph. Its `kind` is "plain", "verdict", "note", "quote" or "code"."""

    text: str
    kind: str = "plain"


@dataclass(frozen=True)
class Grid:
    """A table of text, with the columns at `numbers` set right. A short row's last cell spans the rest."""

    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers: Sequence[int] = ()
    footnote: str = ""
    kind = "grid"


@dataclass(frozen=True)
class Picture:
    """A figure, with the stem of its files' names."""

    name: str
    ax: Axes
    caption: str
    kind = "picture"

    @cached_property
    def svg(self) -> bytes:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser brings its own fonts
            return self._saved("svg")

    @property
    def address(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()

    def files(self) -> dict[str, bytes]:
        return {f"{self.name}.{kind}": self.svg if kind == "svg" else self._saved(kind) for kind in _FORMATS}

    def _saved(self, kind: str) -> bytes:
        figure, data = self.ax.figure, io.BytesIO()
        assert isinstance(figure, Figure)
        with matplotlib.rc_context({"svg.hashsalt": "oddsbox", "svg.fonttype": "none", "pdf.fonttype": 42}):
            if engine := figure.get_layout_engine():
                # Laid out once for all formats. A second pass settles text that hangs outside the axes.
                engine.execute(figure)
                engine.execute(figure)
                figure.set_layout_engine(None)
            figure.savefig(data, format=kind, dpi=300, metadata=_FORMATS[kind])
        return data.getvalue()


Block = Text | Grid | Picture


@dataclass(frozen=True)
class Report:
    """Blocks under their headings, and the frames to write beside the page, by their files' names."""

    title: str
    subtitle: str
    sections: dict[str, list[Block]]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    def html(self) -> str:
        """The page, which needs no other file and no network."""
        return _TEMPLATES.get_template("report.html").render(report=self)

    def write(self, folder: str | Path, inputs: Sequence[str | Path] = ()) -> list[Path]:
        """Write the tables, the figures and the page, by the rules of `write_folder`."""
        files = {name: frame_to_bytes(frame, format_of(name)) for name, frame in self.tables.items()}
        with _warning_once():
            for blocks in self.sections.values():
                for block in blocks:
                    files |= block.files() if isinstance(block, Picture) else {}
        files["report.html"] = self.html().encode()
        return write_folder(Path(folder), files, inputs)


@contextmanager
def _warning_once() -> Iterator[None]:
    """Matplotlib warns of every missing character in every file, and does not give the cure."""
    with warnings.catch_warnings(record=True) as caught:
        yield
    texts = ((str(each.message), each.category) for each in caught)
    for text, category in dict.fromkeys(
        (_NO_GLYPH if "Glyph" in text else text, kind) for text, kind in texts
    ):
        warnings.warn(text, category, stacklevel=4)
