"""A figure as files: the same bytes on every run, and in SVG with text that a journal can edit."""

import io
import zlib
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import style

FORMATS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_type": zlib.Z_RLE}},  # quicker, and suits flat colours
    "pdf": {"metadata": {"CreationDate": None}},
}
_SETTINGS: dict[Any, Any] = style.PLAIN_TEXT | {
    "svg.hashsalt": "oddsbox",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
}


def saved(draw: Callable[[Axes], object], formats: Iterable[str]) -> dict[str, bytes]:
    """What `draw` puts on new axes, which pyplot does not know of, in each format."""
    files = {}
    with matplotlib.rc_context(_SETTINGS):
        figure = Figure(figsize=(6.4, 4.4), gid=style.OURS)
        draw(ax := figure.add_subplot())
        style.fit(ax)
        for format in formats:
            figure.savefig(data := io.BytesIO(), format=format, dpi=300, **FORMATS[format])
            files[format] = data.getvalue()
    return files
