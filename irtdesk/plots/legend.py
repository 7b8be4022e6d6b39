"""The legend, which sits above the plot so that it never covers anything."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt

from irtdesk.content.figure import Band, Bars, Colour, Curves, HeatMap, Line, Mark, Points, Rule
from irtdesk.content.table import number
from irtdesk.plots.frame import Look
from irtdesk.plots.marks import FEW_CURVES, dash_of
from irtdesk.plots.notes import ALIGN, Notes, pen
from irtdesk.plots.theme import Theme

_MOST_ROWS = 3
_SWATCH = 24


@dataclass(frozen=True)
class _Entry:
    text: str
    colour: Colour
    mark: Mark
    style: Qt.PenStyle = Qt.PenStyle.SolidLine
    width: float = 2.0


def add_legend(notes: Notes, box: QRectF, look: Look) -> float:
    """Draw at the top of the box, and return the height used. If the items do not fit, only the selected is named."""
    line, theme = notes.line + 2, look.theme
    for every_item in (True, False):
        placed, x, row = [], 0.0, 0
        for entry in (entry for mark in look.plot.marks for entry in _entries(mark, theme, look.selected, every_item)):
            one_of_many = every_item and isinstance(entry.mark, Curves) and len(entry.mark.items) <= FEW_CURVES
            text = notes.elided(entry.text, 125 if one_of_many else box.width() - _SWATCH)
            width = _SWATCH + notes.metrics.horizontalAdvance(text)
            if x and x + width > box.width():
                x, row = 0.0, row + 1
            placed.append((entry, text, QRectF(box.left() + x, box.top() + row * line, width + 2, line), row))
            x += width + 14
        if row < _MOST_ROWS:
            break
    for entry, text, place, at in placed:
        if at < _MOST_ROWS:
            _swatch(notes, entry, QPointF(place.left() + 9, place.center().y()), theme)
            notes.write(place.adjusted(_SWATCH - 1, 0, 0, 0), text, theme.colour("ink"), ALIGN.AlignVCenter)
    return min(row + 1, _MOST_ROWS) * line if placed else 0.0


def _entries(mark: Mark, theme: Theme, selected: str, every_item: bool) -> list[_Entry]:
    if isinstance(mark, Curves):
        everyone = every_item and len(mark.items) <= FEW_CURVES
        return [
            _Entry(item, colour, mark, width=4)
            if item == selected
            else _Entry(item, colour, mark, dash_of(colour, theme), 1.5)
            for item, colour in zip(mark.items, mark.colours, strict=True)
            if everyone or item == selected
        ]
    if isinstance(mark, HeatMap):
        if mark.limit is None:
            most = np.nan_to_num(mark.values).max()
            return [_Entry(f"{mark.name} in a cell: 1 (faint) to {most:,.0f}", mark.colour, mark)]
        return [
            _Entry(f"{mark.name}: {number(-mark.limit)} or less", 0, mark),
            _Entry(f"{number(mark.limit)} or more", 1, mark),
        ]
    dashed = isinstance(mark, Rule) or (isinstance(mark, Line) and mark.dashed)
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return [_Entry(mark.name, mark.colour, mark, style, 1.5 if dashed else 2)] if mark.name else []


def _swatch(notes: Notes, entry: _Entry, centre: QPointF, theme: Theme) -> None:
    colour = theme.colour(entry.colour, {Band: 0.25, Bars: 0.6}.get(type(entry.mark), 1.0))
    if isinstance(entry.mark, Points):
        notes.draw("drawEllipse", centre, 3.2, 3.2, fill=colour)
    elif isinstance(entry.mark, Band | Bars | HeatMap):
        notes.draw("drawRect", QRectF(-7, -5, 14, 10).translated(centre), fill=colour)
    else:
        notes.draw("drawLine", QLineF(-9, 0, 9, 0).translated(centre), edge=pen(colour, entry.width, entry.style))
