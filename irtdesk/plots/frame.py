"""The place where marks are drawn: from data to pixels and back, and text that never covers text."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shiboken6
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from irtdesk.content.figure import Plot, Range
from irtdesk.plots.theme import Theme
from irtdesk_engine.arrays import Floats

View = tuple[Range, Range]
_FAR = 1e5


@dataclass(frozen=True)
class Frame:
    plot: Plot
    area: QRectF
    x: Range
    y: Range
    theme: Theme
    selected: str = ""
    written: list[QRectF] = field(default_factory=list)

    @property
    def right(self) -> Range:
        """The second y axis zooms in step with the first."""
        _, (low, high), (start, end) = self.plot.ranges
        ratio = (end - start) / (high - low)
        return start + (self.y[0] - low) * ratio, start + (self.y[1] - low) * ratio

    def px(self, x: Any) -> Any:
        return np.clip(self.area.left() + (x - self.x[0]) * (self.area.width() / (self.x[1] - self.x[0])), -_FAR, _FAR)

    def py(self, y: Any, right: bool = False) -> Any:
        low, high = self.right if right else self.y
        return np.clip(self.area.bottom() - (y - low) * (self.area.height() / (high - low)), -_FAR, _FAR)

    def at(self, px: float, py: float) -> tuple[float, float]:
        return (
            self.x[0] + (px - self.area.left()) / self.area.width() * (self.x[1] - self.x[0]),
            self.y[0] + (self.area.bottom() - py) / self.area.height() * (self.y[1] - self.y[0]),
        )

    def write(self, painter: QPainter, px: float, py: float, text: str, colour: QColor, gap: float = 6) -> None:
        """Write beside a point, on whichever side is free, or not at all."""
        metrics = painter.fontMetrics()
        text = elided(painter, text, 160)
        width, height = metrics.horizontalAdvance(text) + 1, metrics.height() - 2
        for left in (px + gap, px - gap - width):
            box = QRectF(left, py - height / 2, width, height)
            if abs(py - self.area.top()) < height:
                box.moveTop(max(box.top(), self.area.top()))
            if self.area.contains(box) and not any(box.intersects(other) for other in self.written):
                self.written.append(box)
                painter.setPen(colour)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
                return


def elided(painter: QPainter, text: str, width: float) -> str:
    """One line, cut in the middle, since long item names often differ only at their ends."""
    return painter.fontMetrics().elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, int(width))


def pen(colour: QColor, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(colour, width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin)


def polygon(x: Floats, y: Floats) -> QPolygonF:
    """Filled through its buffer, which is far faster than making a QPointF of each point."""
    points = QPolygonF()
    if x.size:
        points.resize(x.size)
        memory: Any = shiboken6.VoidPtr(points.data(), 16 * x.size, True)  # type: ignore[call-arg, arg-type]
        pairs = np.frombuffer(memory, np.float64)
        pairs[0::2], pairs[1::2] = x, y
    return points


def polyline(painter: QPainter, x: Floats, y: Floats) -> None:
    """NaN leaves a gap."""
    gaps = np.flatnonzero(np.isnan(x + y))
    for start, stop in zip([0, *(gaps + 1)], [*gaps, x.size], strict=True):
        if stop - start > 1:
            painter.drawPolyline(polygon(x[start:stop], y[start:stop]))
