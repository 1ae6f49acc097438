"""One document for each result. A kind of result lists its blocks; every format is rendered from them."""

import platform
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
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
Tables = dict[str, "pd.DataFrame | None"]  # by their files' names; None if one could not be computed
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
    headings = ("Verdict", "Data and priors")  # of the summary and of the setting
    to_repeat = "This Python code repeats the analysis."
    # For its long steps.
    n_jobs: int | None = None
    progress: Callable[[int, int], None] | None = None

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

    @property
    def files(self) -> tuple[str, ...]:
        """`FILES`, with any that depend on the data."""
        return self.FILES

    def data(self) -> Iterable[Block]:
        """What a report adds to the setting."""
        return []

    def details(self) -> Sections:
        """A report's further blocks, under their headings."""
        return {}

    def tables(self) -> Mapping[str, "pd.DataFrame | None"]:
        """The frames to write beside a report."""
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

    def sections(self, files: Collection[str]) -> Sections:
        """The whole report, with the pictures that are among these files."""
        libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
        versions = f"Made with oddsbox {__version__}, Python {platform.python_version()}, {libraries}."
        summary, methods = list(self.summary()), self.methods()
        details = {
            heading: [each for each in blocks if not isinstance(each, Picture) or f"{each.name}.svg" in files]
            for heading, blocks in self._details.items()
        }
        sections: Sections = {
            self.headings[0]: [*summary, *self.failed()],
            self.headings[1]: [Facts(self.setting()), *self.data()],
            **details,
            "Methods": [Text(paragraph, "quote") for paragraph in methods],
            "References": list(map(Text, references.cited(" ".join(methods)))),
            "To repeat this": [Text(self.to_repeat), Text(self.code(), "code"), Text(versions)],
        }
        return {heading: blocks for heading, blocks in sections.items() if blocks}

    def text(self) -> str:
        """The verdict and the main numbers, as plain text."""
        return terminal.as_text(self.brief())

    def printed(self, format: str) -> str:
        """What a command prints: the text, or the first of its tables as CSV or JSON."""
        from ..files import frame_to_text

        if format == "text":
            return self.text()
        return frame_to_text(next(each for each in self.tables().values() if each is not None), format)

    def notebook(self) -> str:
        """The same as `text`, in HTML."""
        from .page import fragment

        return fragment(self.brief())

    def html(self, path: str | Path | None = None) -> str:
        """The report as a page that needs no other file and no network. It is written to any `path`."""
        from ..files import write_text
        from .page import page

        files = self._drawn(["svg"])
        text = page(self.title, self.subtitle(), self.sections(files), files)
        if path is not None:
            write_text(path, text)
        return text

    def write(
        self, folder: str | Path, inputs: Sequence[str | Path] = (), *, overwrite: bool = False
    ) -> list[Path]:
        """Write the tables, the figures, `report.docx` and `report.html`, but never over the `inputs`."""
        from ..files import format_of
        from ..files.folder import check_folder, write_folder
        from .page import page
        from .word import word

        check_folder(Path(folder), self.files, inputs, overwrite=overwrite)
        tables = {name: frame for name, frame in self.tables().items() if frame is not None}
        files = {name: self.as_bytes(frame, format_of(name)) for name, frame in tables.items()}
        files |= self._drawn(_FIGURES)
        report = self.title, self.subtitle(), self.sections(files), files
        files["report.docx"] = word(*report)
        files["report.html"] = page(*report).encode()
        return write_folder(Path(folder), files, inputs, overwrite=overwrite)

    def as_bytes(self, frame: "pd.DataFrame", format: str) -> bytes:
        """The file of one of its `tables`."""
        from ..files import frame_to_bytes

        return frame_to_bytes(frame, format)

    @cached_property
    def _details(self) -> Sections:
        return self.details()

    def _drawn(self, formats: Sequence[str]) -> dict[str, bytes]:
        from ..plots.saving import saved

        files: dict[str, bytes] = {}
        with warnings.catch_warnings(record=True) as caught:
            for each in chain(*self._details.values()):
                if isinstance(each, Picture):
                    drawn = self.tried(f"figure “{each.name}”", partial(saved, each.draw, formats)) or {}
                    files |= {f"{each.name}.{kind}": data for kind, data in drawn.items()}
        # Matplotlib warns of every missing character in every file. A browser brings its own fonts.
        said = {(_NO_GLYPH if "Glyph" in str(w.message) else str(w.message)): w.category for w in caught}
        for text, category in said.items():
            if text != _NO_GLYPH or "png" in formats:
                warnings.warn(text, category, stacklevel=3)
        return files
