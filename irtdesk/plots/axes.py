"""Ticks, grid lines and axis titles."""

import math

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from irtdesk.content.figure import Axis, Range
from irtdesk.content.table import number
from irtdesk.plots.frame import Frame, elided, pen

Ticks = list[tuple[float, str]]
_ALIGN = Qt.AlignmentFlag
_WRAPPED = _ALIGN.AlignHCenter | Qt.TextFlag.TextWordWrap
_LONGEST_NAME = 150
_MOST_LINES = 4
_ROOM_TO_WRAP = 70


def ticks(axis: Axis, span: Range, most: float) -> Ticks:
    """At most about `most` ticks: at round numbers, or at evenly thinned names."""
    low, high = span
    if len(axis.names):
        places = range(max(0, math.ceil(low)), min(len(axis.names) - 1, math.floor(high)) + 1)
        return [(place, axis.names[place]) for place in places[:: max(1, math.ceil(len(places) / max(most, 1)))]]
    span = low, high = axis.shown(low), axis.shown(high)
    rough = (high - low) / max(most, 2.5)
    power = 10.0 ** math.floor(math.log10(rough))
    steps = [size * power for size in (0.5, 1, 2, 5, 10) if _counts(span, size * power)[1:]]
    step = next((size for size in steps if size >= rough * 0.999), steps[-1])
    format_ = f",.{max(0, -math.floor(math.log10(step) + 1e-9))}f"
    return [(axis.shown.back(count * step), number(count * step, format_)) for count in _counts(span, step)]


def _counts(span: Range, step: float) -> range:
    return range(math.ceil(span[0] / step - 1e-9), math.floor(span[1] / step + 1e-9) + 1)


def y_ticks(painter: QPainter, axis: Axis, span: Range, height: float) -> Ticks:
    return ticks(axis, span, height / (painter.fontMetrics().height() * (1 if len(axis.names) else 2.4)))


def widest(painter: QPainter, labels: Ticks) -> float:
    metrics = painter.fontMetrics()
    return min(_LONGEST_NAME, max((metrics.horizontalAdvance(text) + 2 for _, text in labels), default=0))


def label_room(axis: Axis, span: Range, width: float) -> float:
    """The width that a level label on the x axis may take."""
    return width / max(span[1] - span[0], 1) if len(axis.names) else _LONGEST_NAME


def x_ticks(painter: QPainter, axis: Axis, span: Range, width: float) -> tuple[Ticks, bool]:
    """The ticks, and whether their labels must be turned on end to fit."""
    line = painter.fontMetrics().height()
    if not len(axis.names):
        rough = ticks(axis, span, width / 45)
        return ticks(axis, span, width / (widest(painter, rough) + min(34, width / 14))), False
    named = ticks(axis, span, width / line)
    room = label_room(axis, span, width) - 6
    if room >= _ROOM_TO_WRAP:
        named = [(place, elided(painter, text, 2.4 * room)) for place, text in named]
    return named, not all(_lines(painter, text, room) <= _MOST_LINES for _, text in named)


def x_labels_height(painter: QPainter, labels: Ticks, turned: bool, room: float) -> float:
    """`room` is the width that each label has."""
    if turned:
        return widest(painter, labels)
    return painter.fontMetrics().height() * max((_lines(painter, text, room - 6) for _, text in labels), default=1)


def _lines(painter: QPainter, text: str, width: float) -> float:
    """How many lines the text takes when wrapped; infinitely many if a word is too wide."""
    box = painter.boundingRect(QRectF(0, 0, max(width, 1), 0), _WRAPPED, text)
    return math.inf if box.width() > width else round(box.height() / painter.fontMetrics().height())


def draw_x_axis(painter: QPainter, frame: Frame, labels: Ticks, turned: bool, bottom: float) -> None:
    area, line = frame.area, painter.fontMetrics().height()
    for value, text in labels:
        x = float(frame.px(value))
        painter.setPen(pen(frame.theme.colour("grid")))
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        painter.setPen(frame.theme.colour("ink" if text == frame.selected else "muted"))
        if turned:
            room = bottom - line - area.bottom() - 6
            _upright(painter, x, area.bottom() + 4 + room / 2, room, text, _ALIGN.AlignRight)
        else:
            room = label_room(frame.plot.x, frame.x, area.width()) - 6
            painter.drawText(
                QRectF(x - room / 2, area.bottom() + 3, room, bottom - line - area.bottom() - 3), _WRAPPED, text
            )
    painter.setPen(pen(frame.theme.colour("border")))
    painter.drawLine(QLineF(area.bottomLeft(), area.bottomRight()))
    painter.setPen(frame.theme.colour("ink"))
    box = QRectF(area.left(), bottom - line, area.width(), line)
    painter.drawText(box, _ALIGN.AlignCenter, elided(painter, frame.plot.x.title, area.width()))


def draw_y_grid(painter: QPainter, frame: Frame, labels: Ticks) -> None:
    painter.setPen(pen(frame.theme.colour("grid")))
    for value, _ in labels:
        y = float(frame.py(value))
        painter.drawLine(QLineF(frame.area.left(), y, frame.area.right(), y))


def draw_y_axis(painter: QPainter, frame: Frame, title: str, labels: Ticks, edge: float, right: bool = False) -> None:
    """`edge` is the outer limit, where the title goes."""
    area, line = frame.area, painter.fontMetrics().height()
    left = area.right() + 5 if right else area.left() - 5 - _LONGEST_NAME
    align = (_ALIGN.AlignLeft if right else _ALIGN.AlignRight) | _ALIGN.AlignVCenter
    painter.setPen(frame.theme.colour("muted"))
    for value, text in labels:
        box = QRectF(left, float(frame.py(value, right)) - line / 2, _LONGEST_NAME, line)
        painter.drawText(box, align, elided(painter, text, _LONGEST_NAME))
    painter.setPen(frame.theme.colour("ink"))
    middle = edge - line / 2 if right else edge + line / 2
    _upright(painter, middle, area.center().y(), area.height() + 2 * line, title, _ALIGN.AlignHCenter)


def _upright(painter: QPainter, x: float, y: float, length: float, text: str, align: Qt.AlignmentFlag) -> None:
    line = painter.fontMetrics().height()
    painter.save()
    painter.translate(x, y)
    painter.rotate(-90)
    box = QRectF(-length / 2, -line / 2, length, line)
    painter.drawText(box, align | _ALIGN.AlignVCenter, elided(painter, text, length))
    painter.restore()
