"""What a document is made of. A block holds plain text, never markup."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Text:
    """A paragraph."""

    text: str
    kind: Literal["plain", "verdict", "note", "quote", "code"] = "plain"
    label: str = ""  # what a terminal puts before it, in place of its kind's

    @property
    def lines(self) -> list[str]:
        """Only code keeps its line breaks."""
        return self.text.expandtabs(4).split("\n") if self.kind == "code" else [self.text]


@dataclass(frozen=True)
class Facts:
    """Short statements under their names."""

    items: Mapping[str, str]
    kind = "facts"


@dataclass(frozen=True)
class Grid:
    """A table of text, with the columns at `numbers` set right. A short row's last cell spans the rest.

    A terminal leaves out the caption.
    """

    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers: Collection[int] = ()
    footnote: str = ""
    kind = "grid"


@dataclass(frozen=True, eq=False)
class Picture:
    """A figure, with the stem of its files' names. It is drawn, on the axes given, only when it is shown."""

    name: str
    caption: str
    draw: Callable[["Axes"], object]
    kind = "picture"


Block = Text | Facts | Grid | Picture
Sections = dict[str, list[Block]]


def pieces(cell: str) -> list[str]:
    """The parts of a cell that should each stay on one line, such as an estimate and its interval."""
    return re.split(r" (?=\()", cell)
