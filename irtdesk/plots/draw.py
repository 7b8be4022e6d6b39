"""Lays out and draws whole figures on any paint device."""

import math
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFont, QImage, QPainter

from irtdesk.content.figure import Figure, Grid, Plot
from irtdesk.plots import axes
from irtdesk.plots.frame import Frame, View, elided
from irtdesk.plots.legend import draw_legend
from irtdesk.plots.marks import draw_mark
from irtdesk.plots.theme import LIGHT, Theme

SMALLEST_PANEL = QSize(200, 160)
_MOST_PIXELS = 40e6


def panels_of(figure: Figure) -> Sequence[Plot]:
    return figure.panels if isinstance(figure, Grid) else [figure]


def columns_for(figure: Figure, width: float, height: float) -> int:
    """The columns that make the panels largest, or as many as fit if the grid must scroll."""
    if isinstance(figure, Grid) and figure.columns:
        return figure.columns
    count = max(1, len(panels_of(figure)))
    most = max(1, min(count, int(width // SMALLEST_PANEL.width())))
    return max(range(1, most + 1), key=lambda columns: min(width / columns, 1.4 * height / math.ceil(count / columns)))


def draw_plot(
    painter: QPainter,
    box: QRectF,
    plot: Plot,
    theme: Theme = LIGHT,
    selected: str = "",
    view: View | None = None,
    corner: float = 0,
) -> list[Frame]:
    """Returns the plot's frame, then that of the plot beside it. `corner` is kept clear to the right of the title."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    small = box.width() < 330 or box.height() < 230
    font = QFont(painter.font())
    font.setPixelSize(11 if small else 12)
    box = box.adjusted(6, 5, -8, -4) if small else box.adjusted(10, 9, -14, -8)
    top = _draw_heading(painter, box, plot, theme, font, small, corner)
    top += draw_legend(painter, QRectF(box.left(), top, box.width(), 0), plot, theme, selected)
    line = painter.fontMetrics().height()
    top += line * 0.6

    x, y = view or plot.ranges[:2]
    frame = Frame(plot, box, x, y, theme, selected)
    height = box.bottom() - top - 2 * line
    left = box.left() + line + 9 + axes.widest(painter, axes.y_ticks(painter, plot.y, y, height))
    right = box.right()
    if plot.right:
        right -= line + 9 + axes.widest(painter, axes.y_ticks(painter, plot.right, frame.right, height))
    split = left + (right - left) * 0.2 if plot.beside else left
    labels, turned = axes.x_ticks(painter, plot.x, x, right - split)
    room = axes.label_room(plot.x, x, right - split)
    below = line + 7 + min(axes.x_labels_height(painter, labels, turned, room), max(2 * line, height * 0.3))
    area = QRectF(split, top, max(right - split, 10), max(box.bottom() - below - top, 10))
    frames = [replace(frame, area=area)]
    if plot.beside:
        strip = QRectF(left, top, max(split - left - 18, 10), area.height())
        frames.append(Frame(plot.beside, strip, plot.beside.ranges[0], y, theme))

    levels = axes.y_ticks(painter, plot.y, y, area.height())
    axes.draw_y_axis(painter, frames[-1], plot.y.title, levels, box.left())
    if plot.right:
        second = axes.y_ticks(painter, plot.right, frame.right, area.height())
        axes.draw_y_axis(painter, frames[0], plot.right.title, second, box.right(), right=True)
    for part in frames:
        axes.draw_y_grid(painter, part, levels)
        axes.draw_x_axis(painter, part, *axes.x_ticks(painter, part.plot.x, part.x, part.area.width()), box.bottom())
        painter.save()
        painter.setClipRect(part.area.adjusted(-1, -1, 1, 1), Qt.ClipOperation.IntersectClip)
        for mark in part.plot.marks:
            draw_mark(mark, painter, part)
        painter.restore()
    painter.restore()
    return frames


def draw_figure(painter: QPainter, box: QRectF, figure: Figure, theme: Theme = LIGHT, selected: str = "") -> None:
    """The whole figure inside the box, whose units are pixels at 96 to the inch."""
    panels, columns = panels_of(figure), columns_for(figure, box.width(), box.height())
    width, height = box.width() / columns, box.height() / max(1, math.ceil(len(panels) / columns))
    for index, plot in enumerate(panels):
        row, column = divmod(index, columns)
        cell = QRectF(box.left() + column * width, box.top() + row * height, width, height)
        draw_plot(painter, cell, plot, theme, selected)


def natural_size(figure: Figure) -> QSize:
    """A size at which the whole figure reads well."""
    count = len(panels_of(figure))
    if count <= 1:
        return QSize(800, 520)
    columns = (isinstance(figure, Grid) and figure.columns) or math.ceil(math.sqrt(count))
    width = max(260, 960 // columns)
    return QSize(columns * width, math.ceil(count / columns) * min(width * 3 // 4, 340))


def to_image(figure: Figure, size: QSize | None = None, scale: float = 2.0, selected: str = "") -> QImage:
    """The figure on white. May be called in a job."""
    size = size or natural_size(figure)
    scale = min(scale, math.sqrt(_MOST_PIXELS / (size.width() * size.height())))
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    image.fill(LIGHT.colour("paper"))
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        draw_figure(painter, QRectF(0, 0, size.width(), size.height()), figure, LIGHT, selected)
    image.setDotsPerMeterX(round(96 * scale / 0.0254))
    image.setDotsPerMeterY(round(96 * scale / 0.0254))
    return image


def _draw_heading(
    painter: QPainter, box: QRectF, plot: Plot, theme: Theme, font: QFont, small: bool, corner: float
) -> float:
    """Returns where the heading ends, and leaves the painter with the plain font."""
    bold = QFont(font)
    bold.setPixelSize(12 if small else 14)
    bold.setWeight(QFont.Weight.DemiBold)
    painter.setFont(bold)
    painter.setPen(theme.colour("ink"))
    top = box.top() + painter.fontMetrics().height() + (0 if small else 4)
    painter.drawText(box, Qt.AlignmentFlag.AlignLeft, elided(painter, plot.title, box.width() - corner))
    painter.setFont(font)
    if plot.note:
        line = painter.fontMetrics().height()
        room = QRectF(box.left(), top, box.width() - corner * small, line * (1 if small else 2))
        note = elided(painter, plot.note, room.width() * (1 if small else 1.8))
        painter.setPen(theme.colour("muted"))
        top += min(room.height(), painter.boundingRect(room, Qt.TextFlag.TextWordWrap, note).height()) + 2
        painter.drawText(room, Qt.TextFlag.TextWordWrap, note)
    return top
