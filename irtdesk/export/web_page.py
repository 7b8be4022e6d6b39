"""A report as one HTML file. It is built as a tree, so no text can become markup, and it may load nothing."""

import base64
from typing import BinaryIO
from xml.etree.ElementTree import Element, ElementTree, SubElement

from PySide6.QtCore import QSize

from irtdesk.export.blocks import WIDTH, Cells, Picture, Report, Text
from irtdesk.plots.export import to_svg
from irtdesk.plots.theme import LIGHT
from irtdesk_engine.progress import Progress

_SCALE = 1.25
"""A screen is read from further off than paper."""
_TAGS = {"title": "h1", "section": "h2", "heading": "h3", "code": "pre"}
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = f"""
body {{ max-width: {WIDTH * _SCALE:.0f}px; margin: 2rem auto; padding: 0 1rem; background: {LIGHT.paper};
  color: {LIGHT.ink}; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }}
h1 {{ margin: 0; }}
h2 {{ margin: 2.2rem 0 .6rem; border-bottom: 1px solid {LIGHT.border}; color: {LIGHT.accent}; }}
h3 {{ margin: 1.4rem 0 .4rem; font-size: 1rem; }}
h2, h3, .lead {{ break-after: avoid; }}
p {{ margin: .5rem 0; }}
nav a {{ margin-right: 1rem; color: {LIGHT.accent}; white-space: nowrap; display: inline-block; }}
.subtitle, .note, .quiet {{ color: {LIGHT.muted}; }}
.note {{ margin: .2rem 0; font-size: 13px; }}
.point {{ margin: .3rem 0; }}
[data-sign] {{ padding-left: 1.5rem; }}
[data-sign]::before {{ content: attr(data-sign); float: left; margin-left: -1.5rem; }}
pre {{ padding: .6rem .8rem; background: {LIGHT.panel}; white-space: pre-wrap; user-select: all; }}
.table {{ margin: .5rem 0; overflow-x: auto; }}
table {{ border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }}
th, td {{ padding: 3px 6px; text-align: left; vertical-align: top; }}
thead th {{ border-bottom: 1px solid {LIGHT.muted}; vertical-align: bottom; overflow-wrap: normal; }}
tbody tr:nth-child(odd) {{ background: {LIGHT.panel}; }}
.number {{ text-align: right; }}
td.number {{ white-space: nowrap; }}
.number + :not(.number) {{ padding-left: 14px; }}
img {{ display: block; }}
"""


def write_web_page(file: BinaryIO, report: Report, progress: Progress) -> None:
    page = Element("html", lang="en-GB")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY})
    SubElement(head, "title").text, SubElement(head, "style").text = report.title, _STYLE
    contents = Element("nav")
    for done, block in enumerate(report.blocks):
        step = progress.within("Writing the report", done / len(report.blocks))
        if isinstance(block, Text):
            _text(body, contents, block)
        elif isinstance(block, Cells):
            _table(body, block)
        else:
            _picture(body, block, step)
    file.write(b"<!DOCTYPE html>\n")
    ElementTree(page).write(file, "utf-8", method="html")


def _text(body: Element, contents: Element, block: Text) -> None:
    element = SubElement(body, _TAGS.get(block.style, "p"), {"class": block.style})
    element.text, element.tail = block.text, "\n"
    if block.sign:
        element.set("data-sign", block.sign)
    if block.style == "subtitle":
        body.append(contents)
    elif block.style == "section":
        element.set("id", f"section-{len(contents) + 1}")
        SubElement(contents, "a", href=f"#{element.get('id')}").text = block.text


def _table(body: Element, block: Cells) -> None:
    table = SubElement(SubElement(body, "div", {"class": "table"}), "table")
    for width in block.widths:
        SubElement(table, "col", style=f"width: {width * _SCALE:.0f}px")
    looks = [
        " ".join(["number"] * number + ["quiet"] * quiet)
        for number, quiet in zip(block.numeric, block.quiet, strict=True)
    ]
    for tag, rows in ("thead", [block.header] * bool(block.header)), ("tbody", block.rows):
        part = SubElement(table, tag)
        for texts in rows:
            row = SubElement(part, "tr")
            for place, (text, look) in enumerate(zip(texts, looks, strict=True)):
                names = tag == "thead" or not (place or block.header)
                SubElement(row, "th" if names else "td", {"class": look} if look else {}).text = text


def _picture(body: Element, block: Picture, progress: Progress) -> None:
    svg = base64.b64encode(to_svg(block.figure, QSize(*block.drawn), progress=progress)).decode()
    style = f"width: {block.width / WIDTH:.2%}"
    SubElement(body, "img", src=f"data:image/svg+xml;base64,{svg}", alt=block.description, style=style)
