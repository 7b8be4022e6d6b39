"""Records what a panel's items paint, so that another thread can play it at any scale.

pyqtgraph's exporters must finish on the GUI thread, and its pens and dots do not scale with a page. QPicture is no
help, since it holds the GIL while it plays."""

import atexit
from functools import cache
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPen

from irtdesk.plots.frame import Look
from irtdesk.plots.notes import NO_PEN, Notes, Stroke
from irtdesk.plots.panel import Panel

_HAIRLINE = 0.7


def record(look: Look) -> list[tuple[QRectF, list[Stroke]]]:
    """Each item's clip and strokes, from the bottom up. Call it on the GUI thread."""
    view, panel = _stage()
    panel.display(look)
    device, layers = QImage(1, 1, QImage.Format.Format_RGB32), []
    tape = _Tape(device)
    with tape:
        for item in view.scene().items(Qt.SortOrder.AscendingOrder):
            if item.isVisible() and isinstance(item, pg.GraphicsItem | Notes) and not isinstance(item, pg.ViewBox):
                clip = item.getViewBox().sceneBoundingRect() if isinstance(item, pg.GraphicsObject) else look.box
                layers.append((clip.adjusted(-1, -1, 0.5, 0.5), tape.strokes_of(item)))
    return [layer for layer in layers if layer[1]]


@cache
def _stage() -> tuple[Any, Panel]:
    # Once Python is shutting down, PySide leaves weak references to what it frees, and pyqtgraph holds many.
    atexit.register(_stage.cache_clear)
    view = pg.GraphicsView()
    return view, Panel(view.scene())


class _Tape(QPainter):
    """pyqtgraph paints in Python, so these methods are called in place of Qt's."""

    def strokes_of(self, item: Any) -> list[Stroke]:
        self._strokes: list[Stroke] = []
        self.setTransform(item.sceneTransform())
        self.setBrush(Qt.BrushStyle.NoBrush)
        if isinstance(item, Notes):
            return item.strokes
        if isinstance(item, pg.ScatterPlotItem):
            centres = self.transform().map(pg.functions.arrayToQPolygonF(*item.getData())).toList()
            radius = item.opts["size"] / 2
            return [Stroke("drawEllipse", [(centre, radius, radius) for centre in centres], brush=item.opts["brush"])]
        if isinstance(item, pg.BarGraphItem):
            bars = self.transform().map(item.shape())
            return [Stroke("drawPath", [(bars,)], self._scaling(item.opts["pen"]), item.opts["brush"])]
        if isinstance(item, pg.AxisItem):
            item.drawPicture(self, *item.generateDrawSpecs(self))
        else:
            item.boundingRect()  # where an InfiniteLine finds its ends
            item.paint(self, None, None)
        return self._strokes

    def drawPath(self, path: QPainterPath) -> None:
        # Qt writes a line of no length as a path that PDF readers reject.
        lines = [(line,) for line in path.toSubpathPolygons(self.transform()) if not line.boundingRect().isNull()]
        self._strokes.append(Stroke("drawPolyline", lines, self._scaling(self.pen())))

    def fillPath(self, path: QPainterPath, brush: Any) -> None:
        self._strokes.append(Stroke("drawPath", [(self.transform().map(path),)], NO_PEN, brush))

    def drawLine(self, start: QPointF, end: QPointF) -> None:  # type: ignore[override]
        line = self.transform().map(QLineF(start, end))
        self._strokes.append(Stroke("drawLine", [(line,)], self._scaling(self.pen())))

    def drawText(self, *call: Any) -> None:  # type: ignore[override]
        self._strokes.append(Stroke("drawText", [call], self.pen(), font=self.font(), transform=self.transform()))

    def drawImage(self, box: QRectF, image: QImage) -> None:  # type: ignore[override]
        # Enlarged, or viewers would blur one cell into the next. QImage.scaled would shift the cells.
        image = image.convertToFormat(QImage.Format.Format_ARGB32)
        times = max(1, 800 // max(image.width(), image.height()))
        pixels = pg.functions.ndarray_from_qimage(image).repeat(times, 0).repeat(times, 1)
        cells = pg.functions.ndarray_to_qimage(pixels, image.format()).copy()
        self._strokes.append(Stroke("drawImage", [(box, cells)], transform=self.transform()))

    @staticmethod
    def _scaling(pen: QPen) -> QPen:
        """A faint hairline becomes an opaque one with as little ink. In a PDF, Qt would write out its whole outline."""
        colour, width = pen.color(), pen.widthF()
        if not width:
            width = _HAIRLINE * colour.alphaF()
            colour.setAlphaF(1)
        return QPen(colour, width, pen.style(), pen.capStyle(), pen.joinStyle())
