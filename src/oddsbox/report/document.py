"""One document for each result. A kind of result lists its blocks; every format is rendered from them."""

import platform
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, TypeVar

from .. import __version__
from ..errors import ConvergenceError
from . import references, terminal
from .blocks import Block, Facts, Picture, Sections, Text

if TYPE_CHECKING:
    import pandas as pd

Answer = TypeVar("Answer")
_FIGURES = ("svg", "png", "pdf")
_LIBRARIES = ("NumPy", "SciPy", "pandas", "Matplotlib")
_NO_GLYPH = (
    "The figures' font lacks some characters of the labels, which show as boxes in the PNG and PDF files. "
    "Use the SVG files, or set font.family in your matplotlibrc."
)


def figure_files(*stems: str) -> tuple[str, ...]:
    return tuple(f"{stem}.{kind}" for stem in stems for kind in _FIGURES)


class Document(ABC):
    """A terminal and a notebook show `brief`. Only a report asks for the rest, which may be dear."""

    # The names, or globs, of all that `write` may write, so that a folder can be checked before the work.
    FILES: ClassVar[tuple[str, ...]] = ("report.html", "report.docx")
    title = "Prior sensitivity report"
    to_repeat = "This Python code repeats the analysis."

    @abstractmethod
    def subtitle(self) -> str: ...

    @abstractmethod
    def setting(self) -> dict[str, str]:
        """What was analysed, and under which priors."""

    @abstractmethod
    def summary(self) -> Iterable[Block]:
        """The verdict and the main numbers, which every format shows."""

    @abstractmethod
    def methods(self) -> list[str]:
        """Paragraphs for a manuscript."""

    @abstractmethod
    def code(self) -> str:
        """What repeats the analysis."""

    def data(self) -> Iterable[Block]:
        """What a report adds to the setting."""
        return []

    def details(self) -> Sections:
        """A report's further blocks, under their headings."""
        return {}

    def tables(self) -> dict[str, "pd.DataFrame"]:
        """The frames to write beside a report, by their files' names."""
        return {}

    @cached_property
    def failures(self) -> dict[str, str]:
        """What could not be computed, and why. Everything else is still shown."""
        return {}

    def tried(self, what: str, compute: Callable[[], Answer]) -> Answer | None:
        try:
            return compute()
        except ConvergenceError as error:
            self.failures[what] = str(error)
            return None

    def failed(self) -> list[Text]:
        return [
            Text(f"The {what} could not be computed. {why}", "note") for what, why in self.failures.items()
        ]

    def brief(self) -> list[Block]:
        return [Facts(self.setting()), *self.summary(), *self.failed()]

    @cached_property
    def sections(self) -> Sections:
        """The whole report."""
        libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
        versions = f"Made with oddsbox {__version__}, Python {platform.python_version()}, {libraries}."
        summary, details, methods = list(self.summary()), self.details(), self.methods()
        sections: Sections = {
            "Verdict": [*summary, *self.failed()],
            "Data and priors": [Facts(self.setting()), *self.data()],
            **details,
            "Methods": [Text(paragraph, "quote") for paragraph in methods],
            "References": list(map(Text, references.cited(" ".join(methods)))),
            "To repeat this": [Text(self.to_repeat), Text(self.code(), "code"), Text(versions)],
        }
        return {heading: blocks for heading, blocks in sections.items() if blocks}

    def text(self) -> str:
        """The verdict and the main numbers, as plain text."""
        return terminal.as_text(self.brief())

    def notebook(self) -> str:
        """The same as HTML."""
        from .page import fragment

        return fragment(self.brief())

    def html(self) -> str:
        """The report as a page that needs no other file and no network."""
        from .page import page

        return page(self.title, self.subtitle(), self.sections, self._drawn(["svg"]))

    def write(
        self, folder: str | Path, inputs: Sequence[str | Path] = (), *, overwrite: bool = False
    ) -> list[Path]:
        """Write the tables, the figures, `report.docx` and `report.html`, but never over the `inputs`."""
        from ..files import format_of
        from ..files.folder import check_folder, write_folder
        from .page import page
        from .word import word

        check_folder(Path(folder), self.FILES, inputs, overwrite=overwrite)
        files = {name: self.as_bytes(frame, format_of(name)) for name, frame in self.tables().items()}
        files |= self._drawn(_FIGURES)
        files["report.docx"] = word(self.title, self.subtitle(), self.sections, files)
        files["report.html"] = page(self.title, self.subtitle(), self.sections, files).encode()
        return write_folder(Path(folder), files, inputs, overwrite=overwrite)

    def as_bytes(self, frame: "pd.DataFrame", format: str) -> bytes:
        """The file of one of its `tables`."""
        from ..files import frame_to_bytes

        return frame_to_bytes(frame, format)

    def _drawn(self, formats: Sequence[str]) -> dict[str, bytes]:
        from ..plots.saving import Drawing

        pictures = [block for block in chain(*self.sections.values()) if isinstance(block, Picture)]
        with warnings.catch_warnings(record=True) as caught:
            drawings = {picture.name: Drawing(picture.draw) for picture in pictures}
            files = {
                f"{name}.{kind}": each.saved(kind) for name, each in drawings.items() for kind in formats
            }
        # Matplotlib warns of every missing character in every file. A browser brings its own fonts.
        said = {(_NO_GLYPH if "Glyph" in str(w.message) else str(w.message)): w.category for w in caught}
        for text, category in said.items():
            if text != _NO_GLYPH or "png" in formats:
                warnings.warn(text, category, stacklevel=3)
        return files
