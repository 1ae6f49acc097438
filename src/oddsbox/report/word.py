"""Blocks as a Word file, with real headings, tables and captions."""

import io
import re
import zipfile
from collections.abc import Mapping
from itertools import count
from typing import Any

import docx
from docx.enum.section import WD_ORIENTATION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor

from ..text import capital, printable
from .blocks import Facts, Grid, Picture, Sections, Text, pieces

_PAGE, _MARGIN, _LARGEST_PICTURE = (Mm(210), Mm(297)), Mm(20), (Mm(170), Mm(215))
_PADDING, _GUTTER, _LETTER = Mm(2.8), Mm(2), 0.56  # of a cell, between numbers and text, in points of type
# Points of type, and of space after.
_STYLES = {
    "Normal": (10, 6),
    "Title": (17, 4),
    "Subtitle": (12, 6),
    "Heading 1": (13, 4),
    "Caption": (9, 4),
    "Verdict": (11, 6),
    "Code": (8, 6),
    "Footnote": (8.5, 10),
    "Cell": (9, 2),
    "Small cell": (8, 2),
}
_KINDS = {"verdict": "Verdict", "code": "Code"}


def word(title: str, subtitle: str, sections: Sections, files: Mapping[str, bytes]) -> bytes:
    """`files` holds each picture's PNG. XML cannot hold control characters, so they are spelt out."""
    paper, tables, figures = _blank(printable(title)), count(1), count(1)
    paper.add_paragraph(printable(title), "Title")
    paper.add_paragraph(printable(subtitle), "Subtitle")
    for heading, blocks in sections.items():
        paper.add_heading(printable(heading))
        for block in blocks:
            if isinstance(block, Text):
                paper.add_paragraph("\n".join(map(printable, block.lines)), _KINDS.get(block.kind))
            elif isinstance(block, Facts):
                for name, text in block.items.items():
                    _labelled(paper, f"{name}:", text)
            elif isinstance(block, Grid):
                _table(paper, block, f"Table {next(tables)}.")
            else:
                _picture(paper, block, files[f"{block.name}.png"])
                _labelled(paper, f"Figure {next(figures)}.", block.caption, "Caption")
    paper.save(saved := io.BytesIO())
    return _undated(saved)


def _blank(title: str) -> Any:
    paper: Any = docx.Document()
    about, page = paper.core_properties, paper.sections[0]
    about.title, about.author, about.comments = title[:255], "", ""
    page.page_width, page.page_height = _PAGE
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    for name, (size, after) in _STYLES.items():
        style = paper.styles[name] if name in paper.styles else paper.styles.add_style(name, 1)
        style.element._remove_rPr()  # the template's theme fonts would outrank ours
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        style.font.name = "Courier New" if name == "Code" else "Arial"
        style.font.bold = name in ("Title", "Heading 1", "Verdict")
        style.paragraph_format.space_after, style.paragraph_format.line_spacing = Pt(after), 1
    for name, before in ("Caption", 8), ("Footnote", 3), ("Cell", 2), ("Small cell", 2):
        paper.styles[name].paragraph_format.space_before = Pt(before)
    for spacing in (paper.styles[name].paragraph_format for name in ("Cell", "Small cell")):
        spacing.left_indent = spacing.right_indent = Mm(-0.7)
    return paper


def _labelled(paper: Any, label: str, text: str, style: str | None = None) -> Any:
    paragraph = paper.add_paragraph(style=style)
    paragraph.add_run(f"{printable(label)} ").bold = True
    paragraph.add_run(printable(text))
    return paragraph


def _table(paper: Any, grid: Grid, label: str) -> None:
    """Three rules and no others, as journals set a table. One that is too wide gets pages on their side."""
    name = "Small cell" if len(grid.headings) > 6 else "Cell"
    least, wanted = _widths(grid, Pt(_LETTER * _STYLES[name][0]))
    if is_turned := sum(least) > _PAGE[0] - 2 * _MARGIN:
        _turn(paper)
    _labelled(paper, label, grid.caption, "Caption").paragraph_format.keep_with_next = True
    table, rows = paper.add_table(0, len(grid.headings)), [list(map(capital, grid.headings)), *grid.rows]
    table.autofit, spare = False, _PAGE[is_turned] - 2 * _MARGIN - sum(least)
    for column, width, most in zip(table.columns, least, wanted, strict=True):
        column.width = Emu(round(width + spare * most / sum(wanted)))
    style, is_dense = paper.styles[name].style_id, len(grid.headings) > 4
    for number, texts in enumerate(rows):
        row = table.add_row()
        row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit", *["tblHeader"] * (number == 0)]))
        cells, is_short = row.cells, len(texts) < len(grid.headings)
        if is_short:
            cells[len(texts) - 1].merge(cells[-1])
        sides = ["top"] * (number == 0) + ["bottom"] * (number in (0, len(grid.rows)))
        for place, (cell, text) in enumerate(zip(cells, texts, strict=False)):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style  # the public setter looks through every style, for every cell
            lines = pieces(text) if place in grid.numbers and is_dense else [text]
            paragraph.add_run("\n".join(map(printable, lines))).bold = number == 0 or None
            paragraph.paragraph_format.keep_with_next = len(rows) < 16 or None
            if place in grid.numbers and not (is_short and place == len(texts) - 1):
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            elif place - 1 in grid.numbers:
                paragraph.paragraph_format.left_indent = _GUTTER
            if sides:
                rules = _element("tcBorders")
                rules.extend(_element(side, val="single", sz="6") for side in sides)
                cell._tc.get_or_add_tcPr().append(rules)
    paper.add_paragraph(printable(grid.footnote), "Footnote")
    if is_turned:
        _turn(paper)


def _widths(grid: Grid, letter: int) -> tuple[list[int], list[int]]:
    """The room that each column needs for its longest word or estimate, and its longest cell's length."""
    rows, least, wanted = [row for row in grid.rows if len(row) == len(grid.headings)], [], []
    for place, (heading, *cells) in enumerate(zip(grid.headings, *rows, strict=True)):
        words = [word for cell in cells for word in (pieces(cell) if place in grid.numbers else cell.split())]
        # A heading is bold, and so a letter wider.
        words += [f"{word}n" for word in (pieces(heading) if heading.endswith(")") else heading.split())]
        # Signs and spaces are narrower than letters and digits.
        longest = max((len(word) - len(re.findall(r"[ .,()/]", word)) / 2 for word in words), default=0)
        gutter = _GUTTER * (place - 1 in grid.numbers and place not in grid.numbers)
        least.append(round(_PADDING + gutter + letter * min(longest, 20)))
        wanted.append(min(max(map(len, [heading, *cells])), 60))
    return least, wanted


def _turn(paper: Any) -> None:
    page = paper.add_section()
    page.orientation = (
        WD_ORIENTATION.LANDSCAPE if page.page_width < page.page_height else WD_ORIENTATION.PORTRAIT
    )
    page.page_width, page.page_height = page.page_height, page.page_width


def _picture(paper: Any, picture: Picture, png: bytes) -> None:
    paragraph = paper.add_paragraph()
    paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    shape = paragraph.add_run().add_picture(io.BytesIO(png))
    scale = min(0.85, _LARGEST_PICTURE[0] / shape.width, _LARGEST_PICTURE[1] / shape.height)
    shape.width, shape.height = round(scale * shape.width), round(scale * shape.height)
    shape._inline.docPr.set("descr", printable(picture.caption))


def _element(name: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): value for key, value in attributes.items()})


def _undated(saved: io.BytesIO) -> bytes:
    """The same archive without the time of writing, so that a rerun gives the same bytes."""
    with zipfile.ZipFile(saved) as dated, zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in dated.namelist():
            packing = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), dated.read(name), packing)
    return data.getvalue()
