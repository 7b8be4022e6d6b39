"""Text and small signs, placed in pixels. Unlike pyqtgraph's labels, the text is never read as HTML."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetrics, QPainter, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem, QGraphicsWidget

ALIGN = Qt.AlignmentFlag
NO_PEN = QPen(Qt.PenStyle.NoPen)


class Stroke(NamedTuple):
    """Calls of one QPainter method. It is a plain value, which any thread may play."""

    method: str
    calls: Sequence[tuple[Any, ...]]
    pen: QPen = NO_PEN
    brush: QBrush | QColor | Qt.BrushStyle = Qt.BrushStyle.NoBrush
    font: QFont | None = None
    transform: QTransform | None = None


def play(painter: QPainter, strokes: Iterable[Stroke]) -> None:
    for stroke in strokes:
        painter.save()
        painter.setPen(stroke.pen)
        painter.setBrush(stroke.brush)
        if stroke.font is not None:
            painter.setFont(stroke.font)
        if stroke.transform is not None:
            painter.setTransform(stroke.transform, True)
        for call in stroke.calls:
            getattr(painter, stroke.method)(*call)
        painter.restore()


def pen(colour: QColor, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(colour, width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin)


class Notes(QGraphicsWidget):
    def __init__(self, parent: QGraphicsItem | None = None) -> None:
        super().__init__(parent)
        self.strokes: list[Stroke] = []
        self.setZValue(1)
        self.use_font(12)

    def start(self, box: QRectF) -> None:
        self.strokes = []
        self.setGeometry(box)
        self.update()

    def use_font(self, pixels: int, weight: QFont.Weight = QFont.Weight.Normal) -> None:
        self.face = QFont()
        self.face.setPixelSize(pixels)
        self.face.setWeight(weight)
        self.metrics = QFontMetrics(self.face)
        self.line = self.metrics.height()

    def elided(self, text: str, width: float) -> str:
        """One line, cut in the middle, since long item names often differ only at their ends."""
        return self.metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, int(width))

    def wrapped(self, text: str, width: float) -> QRectF:
        return QRectF(self.metrics.boundingRect(0, 0, max(int(width), 1), 0, Qt.TextFlag.TextWordWrap, text))

    def draw(self, method: str, *call: Any, edge: QPen = NO_PEN, fill: QColor | None = None) -> None:
        self.strokes.append(Stroke(method, [call], edge, fill or Qt.BrushStyle.NoBrush))

    def write(self, box: QRectF, text: str, colour: QColor, flags: int = 0, turn: QTransform | None = None) -> None:
        call = box, flags | Qt.TextFlag.TextDontClip, text
        self.strokes.append(Stroke("drawText", [call], QPen(colour), font=self.face, transform=turn))

    def write_upright(self, middle: QPointF, length: float, text: str, colour: QColor, flags: int) -> None:
        box = QRectF(-length / 2, -self.line / 2, length, self.line)
        self.write(box, self.elided(text, length), colour, flags, QTransform(0, -1, 1, 0, middle.x(), middle.y()))

    def paint(self, painter: QPainter, *_: Any) -> None:
        play(painter, self.strokes)
