"""Blocks as HTML: a whole page, or a fragment for a notebook."""

import base64
from collections.abc import Mapping, Sequence

import jinja2

from ..text import capital, printable
from .blocks import Block, Sections, pieces

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("oddsbox.report"),
    autoescape=True,
    finalize=lambda value: printable(value) if type(value) is str else value,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "capital": capital,
    "pieces": pieces,
    "base64": lambda data: base64.b64encode(data).decode(),
}


def page(title: str, subtitle: str, sections: Sections, files: Mapping[str, bytes]) -> str:
    """`files` holds each picture's SVG."""
    template = _TEMPLATES.get_template("report.html")
    return template.render(title=title, subtitle=subtitle, sections=sections, files=files)


def fragment(blocks: Sequence[Block]) -> str:
    body = _TEMPLATES.get_template("blocks.html").render(blocks=blocks, count=None)
    # The classes stop a notebook from reading two dollar signs in a label as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
