"""A figure on screen, with hover, selection and zoom."""

import math
import time

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from irtdesk.content.figure import Curves, Figure, Grid, Plot, Points, Range
from irtdesk.plots.draw import SMALLEST_PANEL, columns_for, draw_plot, panels_of
from irtdesk.plots.frame import Frame, View, elided, pen
from irtdesk.plots.hover import Hit, hit_at
from irtdesk.plots.theme import theme_of

_PAINT_SECONDS = 0.03
_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class Canvas(QAbstractScrollArea):
    """Draws only the panels in view, a few at a time, and keeps their pictures until something changes."""

    item_clicked = Signal(str)
    item_opened = Signal(str)
    zoomed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.figure: Figure = Grid("", ())
        self.selected = ""
        self.corner = 0
        """Width kept clear for controls, beside the title of a single plot."""
        self.hit: Hit | None = None
        self.complete = False
        """Whether every panel of this figure that is in view has been painted."""
        self._views: dict[int, View] = {}
        self._drawn: dict[int, tuple[QPixmap, list[Frame]]] = {}
        self._columns, self._cell = 1, QSizeF(1, 1)
        self._drag: tuple[QPointF, QPointF] | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(220, 170)
        self.viewport().setMouseTracking(True)
        self.setAccessibleDescription("Plus and minus zoom, the arrow keys move, and 0 resets.")

    def set_figure(self, figure: Figure) -> None:
        self.figure, self.hit, self.complete = figure, None, False
        self.setAccessibleName(figure.title)
        self.reset_zoom()
        self._lay_out()

    def select(self, item: str) -> None:
        self.selected = item
        panels = panels_of(self.figure)
        for index in list(self._drawn):
            if any(isinstance(mark, Curves | Points) and len(mark.items) for mark in panels[index].marks):
                del self._drawn[index]
        for index, plot in enumerate(panels):
            if item and plot.item == item:
                box, bar = self._box(index), self.verticalScrollBar()
                bar.setValue(bar.value() + int(min(box.top(), max(0, box.bottom() - self.viewport().height()))))
        self.viewport().update()

    def reset_zoom(self) -> None:
        self._views.clear()
        self._drawn.clear()
        self.zoomed.emit(False)
        self.viewport().update()

    def frames(self, index: int = 0) -> list[Frame]:
        """A panel's frames, in the panel's own pixels."""
        return self._panel(index)[1]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hit = None
            self.viewport().update()
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, panels = theme_of(self.palette()), panels_of(self.figure)
        top = self.verticalScrollBar().value()
        first = int(top // self._cell.height()) * self._columns
        last = math.ceil((top + self.viewport().height()) / self._cell.height()) * self._columns
        shown = range(first, min(last, len(panels)))
        self._drawn = {
            index: (picture, frames)
            for index, (picture, frames) in self._drawn.items()
            if index in shown and frames[0].theme is theme and picture.devicePixelRatio() == self.devicePixelRatioF()
        }
        deadline = time.perf_counter() + _PAINT_SECONDS
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colour("paper"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in shown:
                if index not in self._drawn and index != first and time.perf_counter() > deadline:
                    continue
                painter.drawPixmap(self._box(index).topLeft().toPoint(), self._panel(index)[0])
                if len(panels) > 1 and self.selected and panels[index].item == self.selected:
                    painter.setPen(pen(theme.colour("accent"), 1.5))
                    painter.drawRoundedRect(self._box(index).adjusted(2, 2, -2, -2), 5, 5)
            self._paint_pointer(painter)
        self.complete = all(index in self._drawn for index in shown)
        if not self.complete:
            self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = event.position(), event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], event.position()
        self.hit = self._hit_at(event.position())
        shape = Qt.CursorShape.PointingHandCursor if self.hit and self.hit.item else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag is None or (index := self._index_at(drag[0])) is None:
            return
        box = QRectF(drag[0], event.position()).normalized().translated(-self._box(index).topLeft())
        if min(box.width(), box.height()) > 8:
            frame = self.frames(index)[0]
            (left, low), (right, high) = frame.at(box.left(), box.bottom()), frame.at(box.right(), box.top())
            self._zoom_to(index, ((left, right), (low, high)))
        elif item := ((hit := self._hit_at(event.position())) and hit.item) or self._plot(index).item:
            self.item_clicked.emit(item)
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._views:
            self.reset_zoom()
        elif (index := self._index_at(event.position())) is not None and self._plot(index).item:
            self.item_opened.emit(self._plot(index).item)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls, here or in the page around; with Ctrl it zooms."""
        index = self._index_at(event.position())
        if index is None or not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.hit = None
            super().wheelEvent(event)
            return
        frame, place = self.frames(index)[0], event.position() - self._box(index).topLeft()
        factor, (x, y) = 0.8 ** (event.angleDelta().y() / 120), frame.at(place.x(), place.y())
        self._zoom_to(index, (_scaled(frame.x, x, factor), _scaled(frame.y, y, factor)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, panels = Qt.Key(event.key()), panels_of(self.figure)
        index = next((index for index, plot in enumerate(panels) if plot.item == self.selected), 0)
        if self._views and key in (Qt.Key.Key_0, Qt.Key.Key_Escape):
            self.reset_zoom()
        elif panels and (key in _ZOOMS or (key in _PANS and index in self._views)):
            frame, (dx, dy), factor = self.frames(index)[0], _PANS.get(key, (0, 0)), _ZOOMS.get(key, 1.0)
            x, y = (_scaled(span, sum(span) / 2, factor, 0.1 * step) for span, step in ((frame.x, dx), (frame.y, dy)))
            self._zoom_to(index, (x, y))
        elif key in _PANS and len(panels) > 1 and panels[index].item:
            dx, dy = _PANS[key]
            self.item_clicked.emit(panels[max(0, min(index + dx - dy * self._columns, len(panels) - 1))].item)
        else:
            super().keyPressEvent(event)

    def _plot(self, index: int) -> Plot:
        return panels_of(self.figure)[index]

    def _lay_out(self) -> None:
        width, height = max(1, self.viewport().width()), max(1, self.viewport().height())
        # By the outer width, which the scroll bar does not change; otherwise the two could flip to and fro.
        self._columns = columns_for(self.figure, self.width() - 14, height)
        rows = max(1, math.ceil(len(panels_of(self.figure)) / self._columns))
        self._cell = QSizeF(width // self._columns, max(height // rows, SMALLEST_PANEL.height()))
        bar = self.verticalScrollBar()
        bar.setRange(0, max(0, int(rows * self._cell.height()) - height))
        bar.setPageStep(height)
        bar.setSingleStep(30)
        self._drawn.clear()

    def _box(self, index: int) -> QRectF:
        row, column = divmod(index, self._columns)
        top = row * self._cell.height() - self.verticalScrollBar().value()
        return QRectF(QPointF(column * self._cell.width(), top), self._cell)

    def _index_at(self, place: QPointF) -> int | None:
        column = min(int(place.x() // max(self._cell.width(), 1)), self._columns - 1)
        index = int((place.y() + self.verticalScrollBar().value()) // self._cell.height()) * self._columns + column
        return index if 0 <= index < len(panels_of(self.figure)) else None

    def _panel(self, index: int) -> tuple[QPixmap, list[Frame]]:
        if index not in self._drawn:
            theme, ratio = theme_of(self.palette()), self.devicePixelRatioF()
            picture = QPixmap((self._cell * ratio).toSize())
            picture.setDevicePixelRatio(ratio)
            picture.fill(theme.colour("paper"))
            with QPainter(picture) as painter:
                box, view = QRectF(QPointF(), self._cell), self._views.get(index)
                frames = draw_plot(painter, box, self._plot(index), theme, self.selected, view, self.corner)
            self._drawn[index] = picture, frames
        return self._drawn[index]

    def _hit_at(self, place: QPointF) -> Hit | None:
        if (index := self._index_at(place)) is None:
            return None
        origin = self._box(index).topLeft()
        for frame in self.frames(index):
            if frame.area.contains(place - origin):
                hit = hit_at(frame, place - origin)
                return Hit(hit.place + origin, tuple(dict.fromkeys(filter(None, hit.lines))), hit.item)
        return None

    def _zoom_to(self, index: int, view: View) -> None:
        home = self._plot(index).ranges[:2]
        if all(1e-4 < (high - low) / (end - start) < 1e3 for (low, high), (start, end) in zip(view, home, strict=True)):
            self._views[index], self.hit = view, None
            self._drawn.pop(index, None)
            self.zoomed.emit(True)
            self.viewport().update()

    def _paint_pointer(self, painter: QPainter) -> None:
        theme = theme_of(self.palette())
        if self._drag and (self._drag[0] - self._drag[1]).manhattanLength() > 8:
            painter.setPen(pen(theme.colour("accent")))
            painter.setBrush(theme.colour("accent", 0.12))
            painter.drawRect(QRectF(*self._drag).normalized())
        elif self.hit:
            place, room = self.hit.place, self.viewport().rect()
            text = "\n".join(elided(painter, line, room.width() - 24) for line in self.hit.lines)
            box = QRectF(painter.fontMetrics().boundingRect(room, 0, text)).adjusted(0, 0, 16, 10)
            left = place.x() + 14 if place.x() + 14 + box.width() < room.width() else place.x() - 14 - box.width()
            box.moveTo(max(2.0, left), max(2.0, place.y() - box.height() - 8))
            painter.setPen(pen(theme.colour("ink"), 1.2))
            painter.drawEllipse(place, 4, 4)
            painter.setPen(pen(theme.colour("border")))
            painter.setBrush(theme.colour("panel", 0.96))
            painter.drawRoundedRect(box, 5, 5)
            painter.setPen(theme.colour("ink"))
            painter.drawText(box.adjusted(8, 5, 0, 0), 0, text)


def _scaled(span: Range, about: float, factor: float, shift: float = 0.0) -> Range:
    move = (span[1] - span[0]) * shift
    return about + (span[0] - about) * factor + move, about + (span[1] - about) * factor + move
