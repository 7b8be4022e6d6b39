"""How each kind of mark is drawn."""

from functools import singledispatch

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from irtdesk.content.figure import Band, Bars, Colour, Curves, HeatMap, Label, Line, Mark, Points, Rule
from irtdesk.plots.frame import Frame, pen, polygon, polyline
from irtdesk.plots.theme import Theme
from irtdesk_engine.arrays import Bools, Floats

FEW_CURVES = 24
"""Up to this many, curves differ by colour and dash, and are all in the legend."""
_MOST_CURVES = 600
_MOST_TEXTS = 400
_NAMED_PEAKS = 8
_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)


def dash_of(colour: int, theme: Theme) -> Qt.PenStyle:
    """Tells apart the items that share a colour."""
    return _DASHES[colour // len(theme.series) % len(_DASHES)]


@singledispatch
def draw_mark(mark: Mark, painter: QPainter, frame: Frame) -> None:
    raise TypeError(f"No way to draw a {type(mark).__name__}")


@draw_mark.register
def _line(mark: Line, painter: QPainter, frame: Frame) -> None:
    colour = frame.theme.colour(mark.colour)
    x, y = frame.px(mark.x), frame.py(mark.y, mark.right)
    painter.setPen(pen(colour, mark.width, _DASHES[mark.dashed]))
    polyline(painter, x, y)
    if not mark.right:
        _mark_peak(painter, frame, x, y, colour)


@draw_mark.register
def _curves(mark: Curves, painter: QPainter, frame: Frame) -> None:
    x, y = frame.px(mark.x), frame.py(mark.y, mark.right)
    count = len(mark.items)
    chosen = mark.items.index(frame.selected) if frame.selected in mark.items else None
    # Qt draws lines one pixel wide many times faster than wider ones.
    crowd = count > FEW_CURVES
    for row in range(count):
        colour = frame.theme.colour(mark.colours[row], max(0.25, min(0.85, 25 / count)))
        style = pen(colour, 0) if crowd else pen(colour, 1.5, dash_of(mark.colours[row], frame.theme))
        painter.setPen(style)
        if row != chosen:
            thin = slice(None, None, 1 + count // (2 * _MOST_CURVES))
            polyline(painter, x[thin], y[row, thin])
    for row in np.flatnonzero((y < frame.area.top()).any(axis=1))[:_MOST_CURVES]:
        _mark_peak(painter, frame, x, y[row], frame.theme.colour(mark.colours[row]))
    if chosen is not None:
        for colour, width in (frame.theme.colour("paper", 0.8), 6), (frame.theme.colour(mark.colours[chosen]), 3.2):
            painter.setPen(pen(colour, width))
            polyline(painter, x, y[chosen])
    if crowd:
        _name_peaks(mark, painter, frame, x, y)


def _name_peaks(mark: Curves, painter: QPainter, frame: Frame, x: Floats, y: Floats) -> None:
    """In place of a legend, the tallest humps are named."""
    heights = np.nan_to_num(y, nan=np.inf)
    tops = heights.argmin(axis=1)
    for row in np.argsort(heights.min(axis=1))[:_NAMED_PEAKS].tolist():
        if 0 < tops[row] < x.size - 1:
            frame.write(painter, x[tops[row]], y[row, tops[row]] - 6, mark.items[row], frame.theme.colour("ink"))


@draw_mark.register
def _band(mark: Band, painter: QPainter, frame: Frame) -> None:
    known = ~np.isnan(mark.low + mark.high)
    x, low, high = mark.x[known], mark.low[known], mark.high[known]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(frame.theme.colour(mark.colour, 0.16))
    painter.drawPolygon(polygon(frame.px(np.r_[x, x[::-1]]), frame.py(np.r_[low, high[::-1]], mark.right)))


@draw_mark.register
def _points(mark: Points, painter: QPainter, frame: Frame) -> None:
    x, y, area = frame.px(mark.x), frame.py(mark.y, mark.right), frame.area
    across = (x >= area.left()) & (x <= area.right()) & ~np.isnan(y)
    inside = across & (y >= area.top()) & (y <= area.bottom())
    shades = np.asarray(mark.colours, int) % len(frame.theme.series)
    groups: list[tuple[Colour, Bools]] = [(int(shade), shades == shade) for shade in np.unique(shades)]
    for shade, rows in groups or [(mark.colour, across)]:
        spans = []
        if mark.low is not None and mark.high is not None:
            spans.append(np.c_[x, frame.py(mark.low, mark.right), x, frame.py(mark.high, mark.right)])
        if mark.x_low is not None and mark.x_high is not None:
            spans.append(np.c_[frame.px(mark.x_low), y, frame.px(mark.x_high), y])
        painter.setPen(pen(frame.theme.colour(shade, 0.55 * mark.opacity), 1.3 if x.size < 300 else 0))
        for ends in spans:
            painter.drawLines([QLineF(*end) for end in ends[rows & across & ~np.isnan(ends).any(axis=1)].tolist()])
        dot = pen(frame.theme.colour(shade, mark.opacity), mark.size)
        dot.setCapStyle(Qt.PenCapStyle.RoundCap)
        painter.setPen(dot)
        painter.drawPoints(polygon(x[rows & inside], y[rows & inside]))
        if (frame.x, frame.y) == frame.plot.ranges[:2]:
            for row in np.flatnonzero(rows & across & ~inside)[:_MOST_CURVES]:
                _arrow(painter, frame, x[row], y[row] < area.top(), frame.theme.colour(shade))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(pen(frame.theme.colour("ink"), 1.5))
    for row, item in enumerate(mark.items):
        if item == frame.selected and inside[row]:
            painter.drawEllipse(QPointF(x[row], y[row]), mark.size / 2 + 2.5, mark.size / 2 + 2.5)
            if not len(mark.texts):
                frame.write(painter, x[row], y[row] - 10, item, frame.theme.colour("ink"), mark.size)
    if len(mark.texts) and inside.sum() <= _MOST_TEXTS:
        shown, radius = np.flatnonzero(inside).tolist(), mark.size / 2
        frame.written.extend(QRectF(x[row] - radius, y[row] - radius, mark.size, mark.size) for row in shown)
        for row in shown:
            if mark.texts[row]:
                frame.write(painter, x[row], y[row], mark.texts[row], frame.theme.colour("muted"), radius + 6)


@draw_mark.register
def _bars(mark: Bars, painter: QPainter, frame: Frame) -> None:
    painter.setPen(pen(frame.theme.colour("paper"), 0.7))
    painter.setBrush(frame.theme.colour(mark.colour, 0.6))
    for start, end, height in zip(mark.edges[:-1], mark.edges[1:], mark.heights, strict=True):
        if height and np.isfinite(height):
            x, y = np.array([start, end]), np.array([0, height])
            x, y = (frame.px(y), frame.py(x)) if mark.horizontal else (frame.px(x), frame.py(y, mark.right))
            painter.drawRect(QRectF(QPointF(x[0], y[0]), QPointF(x[1], y[1])).normalized())


@draw_mark.register
def _heat_map(mark: HeatMap, painter: QPainter, frame: Frame) -> None:
    values = np.nan_to_num(mark.values[::-1])
    if mark.limit is None:
        strength = np.where(values > 0, 0.2 + 0.8 * np.log(np.maximum(values, 1)) / np.log(max(values.max(), 2)), 0)
        colours = np.full(values.shape, frame.theme.colour(mark.colour).rgb(), np.uint32)
    else:
        strength = np.minimum(np.abs(values) / mark.limit, 1)
        colours = np.where(values > 0, frame.theme.colour(1).rgb(), frame.theme.colour(0).rgb()).astype(np.uint32)
    pixels = np.ascontiguousarray(colours & 0xFFFFFF | (strength * 255).astype(np.uint32) << 24)
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32).copy()
    x, y = frame.px(np.array(mark.x)), frame.py(np.array(mark.y))
    painter.drawImage(QRectF(QPointF(x[0], y[1]), QPointF(x[1], y[0])), image)


@draw_mark.register
def _rule(mark: Rule, painter: QPainter, frame: Frame) -> None:
    x = np.array(frame.x if mark.x is None else (mark.x, mark.x))
    y = frame.py(mark.y + mark.slope * x, mark.right) if mark.x is None else frame.py(np.array(frame.y))
    painter.setPen(pen(frame.theme.colour(mark.colour), 1.2, Qt.PenStyle.DashLine))
    polyline(painter, frame.px(x), y)


@draw_mark.register
def _label(mark: Label, painter: QPainter, frame: Frame) -> None:
    frame.write(painter, frame.px(mark.x), frame.py(mark.y, mark.right), mark.text, frame.theme.colour(mark.colour))


def _mark_peak(painter: QPainter, frame: Frame, x: Floats, y: Floats, colour: QColor) -> None:
    if (y < frame.area.top() - 1).any():
        _arrow(painter, frame, x[np.nanargmin(y)], True, colour)


def _arrow(painter: QPainter, frame: Frame, x: float, up: bool, colour: QColor) -> None:
    """A triangle at the edge, pointing at something beyond it."""
    tip, base = (frame.area.top(), frame.area.top() + 9) if up else (frame.area.bottom(), frame.area.bottom() - 9)
    painter.setPen(pen(frame.theme.colour("paper")))
    painter.setBrush(colour)
    painter.drawPolygon([QPointF(x, tip), QPointF(x - 6, base), QPointF(x + 6, base)])
