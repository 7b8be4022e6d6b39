"""pyqtgraph's axis, with our numbers and with names that fit."""

import math
from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from irtdesk.content.figure import Axis, Range
from irtdesk.content.table import number
from irtdesk.plots.notes import NO_PEN, Notes, pen
from irtdesk.plots.theme import Theme

Ticks = list[tuple[float, str]]
_LONGEST_NAME = 150
_MOST_LINES = 4
_ROOM_TO_WRAP = 70


class Ruler(pg.AxisItem):
    """It draws the grid and the numbers. Titles, and names that wrap or turn, are left to the notes."""

    def __init__(self, side: str, view: Any) -> None:
        self._reach = QRectF()
        self._theme: Theme | None = None
        super().__init__(side, linkView=view, parent=view.parentItem(), maxTickLength=0)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickAlpha=255, autoExpandTextSpace=False)
        self.setGrid(side != "right" and 255)
        self.setZValue(view.zValue() - 1)

    def place(self, area: QRectF, labels: Ticks, notes: Notes, theme: Theme, labelled: bool = True) -> None:
        """Lie along the plotting area."""
        if theme is not self._theme:
            self._theme = theme
            self.setPen(pen(theme.colour("border")) if self.orientation == "bottom" else NO_PEN)
            self.setTickPen(pen(theme.colour("grid")))
            self.setTextPen(theme.colour("muted"))
        self.prepareGeometryChange()
        self.setStyle(tickFont=notes.face, showValues=labelled, tickTextOffset=5)
        self.setTicks([labels])
        self.linkedViewChanged(self.linkedView())
        self.resize(area.size())
        left = area.left() - self.width() * (self.orientation == "left") + area.width() * (self.orientation == "right")
        self.setPos(left, area.bottom() if self.orientation == "bottom" else area.top())
        self._reach = notes.rect().translated(-self.pos())

    def boundingRect(self) -> QRectF:
        """The whole panel, or pyqtgraph would leave out the numbers at the ends."""
        return self._reach


class _Spacing(pg.AxisItem):
    def tickSpacing(self, low: float, high: float, most: float) -> Any:
        """The least round step that fits no more than `most` times. On a tiny axis pyqtgraph fits one 2.25 times."""
        least = (high - low) / most
        levels = super().tickSpacing(0, 2.25 * 2 * least, 1)
        if levels[0][0] < least * 0.999 and most >= 5:
            levels = super().tickSpacing(0, 2.25 * 2.5 * least, 1)
        return levels[:1]


@cache
def _spacing() -> _Spacing:
    return _Spacing("left")


def ticks(axis: Axis, span: Range, most: float) -> Ticks:
    """About `most` ticks or fewer: at round numbers, or at evenly thinned names."""
    if len(axis.names):
        places = range(max(0, math.ceil(span[0])), min(len(axis.names) - 1, math.floor(span[1])) + 1)
        return [(place, axis.names[place]) for place in places[:: max(1, math.ceil(len(places) / max(most, 1)))]]
    low, high = axis.shown(span[0]), axis.shown(span[1])
    slack = (high - low) * 1e-9
    step, values = _spacing().tickValues(low - slack, high + slack, max(most, 4))[0]
    if len(values) > max(1.5 * most, 2) + 1:
        values = [value for value in values if round(value / step) % 2 == 0]
    format_ = f",.{max(0, -math.floor(math.log10(step) + 1e-9))}f"
    return [(float(np.clip(axis.shown.back(value), *span)), number(value, format_)) for value in values]


def y_ticks(notes: Notes, axis: Axis, span: Range, height: float) -> Ticks:
    found = ticks(axis, span, height / (notes.line * (1 if len(axis.names) else 2.4)))
    return [(value, notes.elided(text, _LONGEST_NAME)) for value, text in found]


def x_ticks(notes: Notes, axis: Axis, span: Range, width: float) -> tuple[Ticks, float, float]:
    """The ticks along x, the width of each label (0 if they must be turned on end), and their height."""
    if not len(axis.names):
        room = widest(notes, ticks(axis, span, width / 45)) + min(34, width / 14)
        return ticks(axis, span, width / room), room, notes.line
    named, room = ticks(axis, span, width / notes.line), width / max(span[1] - span[0], 1) - 6
    if room >= _ROOM_TO_WRAP:
        named = [(place, notes.elided(text, 2.4 * room)) for place, text in named]
    boxes = [notes.wrapped(text, room) for _, text in named]
    if any(box.width() > room or box.height() > (_MOST_LINES + 0.5) * notes.line for box in boxes):
        return named, 0, widest(notes, named)
    return named, room, max((box.height() for box in boxes), default=notes.line)


def widest(notes: Notes, labels: Ticks) -> float:
    return min(_LONGEST_NAME, max((notes.metrics.horizontalAdvance(text) + 2 for _, text in labels), default=0))
