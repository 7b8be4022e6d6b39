"""A report as a Word file, in Word's own styles so that it takes on those of a paper that it is pasted into."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Emu, Mm, Pt, RGBColor
from PySide6.QtCore import QSize

from irtdesk.export.blocks import PADDING, WIDTH, Cells, Picture, Report, Text
from irtdesk.plots.export import to_png
from irtdesk.plots.theme import LIGHT
from irtdesk_engine.progress import Progress

_EMU, _TWIPS = 9525, 15
"""In a pixel."""
_DPI = 200
_W = nsdecls("w")
_STYLES = {
    # Word's name, size in points, colour, space before, space after
    "body": ("Normal", 10, "ink", 0, 5),
    "title": ("Title", 20, "ink", 0, 4),
    "subtitle": ("Subtitle", 10, "muted", 0, 6),
    "section": ("Heading 1", 15, "accent", 18, 5),
    "heading": ("Heading 2", 11, "ink", 11, 3),
    "lead": ("Normal", 10, "ink", 0, 5),
    "point": ("Point", 10, "ink", 3, 0),
    "note": ("Note", 8, "muted", 2, 0),
    "code": ("Command", 9, "ink", 2, 6),
    "cell": ("Cell", 8, "ink", 1, 1),
    "footer": ("Footer", 8, "muted", 0, 0),
}


def write_word(file: BinaryIO, report: Report, progress: Progress) -> None:
    document = _blank(report.title)
    for done, block in enumerate(report.blocks):
        step = progress.within("Writing the report", done / len(report.blocks))
        if isinstance(block, Text):
            last = _text(document, block)
        elif isinstance(block, Cells):
            last = _table(document, block, report.holds(done), step)
        else:
            last = _picture(document, block, step)
        if report.holds(done):
            last.paragraph_format.keep_with_next = True
    document.save(file)


def _blank(title: str) -> Any:
    document: Any = docx.Document()
    about, page = document.core_properties, document.sections[0]
    about.title, about.author, about.comments = title[:255], "IRT Desk", ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Emu((Mm(210) - WIDTH * _EMU) // 2)
    page.top_margin = page.bottom_margin = Mm(18)
    page.footer_distance = Mm(9)
    for role, (name, size, colour, before, after) in _STYLES.items():
        styles = document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size = "Consolas" if role == "code" else "Calibri", Pt(size)
        style.font.color.rgb = RGBColor.from_string(getattr(LIGHT, colour)[1:].upper())
        style.font.italic, form = False, style.paragraph_format
        form.space_before, form.space_after, form.line_spacing = Pt(before), Pt(after), 1.0
    footer = page.footer.paragraphs[0]
    footer.alignment = 2
    footer._p.append(parse_xml(f'<w:fldSimple {_W} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    return document


def _text(document: Any, block: Text) -> Any:
    paragraph = document.add_paragraph(f"{block.sign}\t" * bool(block.sign) + block.text, _STYLES[block.style][0])
    if block.sign:
        paragraph.paragraph_format.left_indent, paragraph.paragraph_format.first_line_indent = Pt(14), Pt(-14)
    return paragraph


def _table(document: Any, block: Cells, held: bool, progress: Progress) -> Any:
    """Row by row as XML, since python-docx takes time in proportion to the table for each cell that it sets."""
    widths = [round(width * _TWIPS) for width in block.widths]
    margins = "".join(f'<w:{side} w:w="{PADDING * _TWIPS}" w:type="dxa"/>' for side in ("left", "right"))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    table = parse_xml(
        f'<w:tbl {_W}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
        f"<w:tblCellMar>{margins}</w:tblCellMar></w:tblPr><w:tblGrid>{grid}</w:tblGrid></w:tbl>"
    )
    # The empty paragraph keeps two tables from joining.
    after = document.add_paragraph(style="Cell")
    after._p.addprevious(table)
    if block.header:
        table.append(_row(block, widths, block.header, -1, True))
    for place, texts in enumerate(block.rows):
        progress.check()
        table.append(_row(block, widths, texts, place, block.holds(place) or (held and place == len(block.rows) - 1)))
    return after


def _row(block: Cells, widths: Sequence[int], texts: Sequence[str], place: int, held: bool) -> Any:
    """The header is at place −1."""
    if place < 0:
        edge = f'<w:bottom w:val="single" w:sz="4" w:color="{LIGHT.muted[1:]}"/>'
        look = f'<w:tcBorders>{edge}</w:tcBorders><w:vAlign w:val="bottom"/>'
    else:
        look = f'<w:shd w:val="clear" w:color="auto" w:fill="{LIGHT.panel[1:]}"/>' * (place % 2 == 0)
    keep, cells = "<w:keepNext/>" * held, []
    for column, text in enumerate(texts):
        bold = "<w:b/>" * (place < 0 or not (column or block.header))
        grey, right = f'<w:color w:val="{LIGHT.muted[1:]}"/>' * block.quiet[column], block.numeric[column]
        cells.append(
            f'<w:tc><w:tcPr><w:tcW w:w="{widths[column]}" w:type="dxa"/>{look}</w:tcPr>'
            f'<w:p><w:pPr><w:pStyle w:val="Cell"/>{keep}<w:ind w:left="{block.indent(column) * _TWIPS}"/>'
            f'<w:jc w:val="{"right" if right else "left"}"/></w:pPr>'
            f'<w:r><w:rPr>{bold}{grey}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r></w:p></w:tc>'
        )
    return parse_xml(
        f"<w:tr {_W}><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * (place < 0)}</w:trPr>{''.join(cells)}</w:tr>"
    )


def _picture(document: Any, block: Picture, progress: Progress) -> Any:
    png = to_png(block.figure, QSize(*block.drawn), _DPI, progress=progress)
    paragraph = document.add_paragraph(style="Cell")
    shape = paragraph.add_run().add_picture(io.BytesIO(png), Emu(block.width * _EMU))
    shape._inline.attrib.update(dict.fromkeys(("distL", "distR", "distT", "distB"), "0"))
    shape._inline.docPr.set("descr", block.description)
    return paragraph
