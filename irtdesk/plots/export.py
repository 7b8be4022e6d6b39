"""Figures on white, as the bytes of a file. Sizes are in pixels at 96 to the inch. A job must pass its progress."""

import base64
import re
from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QFont, QFontInfo, QImage, QImageWriter, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from irtdesk.content.figure import Figure
from irtdesk.plots.draw import MOST_PIXELS, draw_figure, natural_size, start_qt, to_image
from irtdesk.plots.theme import LIGHT
from irtdesk_engine.errors import InputError
from irtdesk_engine.progress import SILENT, Progress

__all__ = ["draw_figure", "natural_size", "start_qt", "to_image", "to_pdf", "to_pdf_pages", "to_png", "to_svg"]


def to_png(
    figure: Figure, size: QSize | None = None, dpi: float | None = None, selected: str = "", progress: Progress = SILENT
) -> bytes:
    """With no `dpi`, it is 192, or less for a huge figure."""
    size = _size(figure, size)
    if dpi is not None and not (dpi >= 24 and size.width() * size.height() * (dpi / 96) ** 2 <= MOST_PIXELS):
        raise InputError(f"A picture needs 24 dpi or more, and can have up to {MOST_PIXELS / 1e6:.0f} million pixels.")
    return _png(to_image(figure, size, (dpi or 192) / 96, selected, progress))


def to_svg(figure: Figure, size: QSize | None = None, selected: str = "", progress: Progress = SILENT) -> bytes:
    size, buffer = _size(figure, size), _buffer()
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, Tiny, cannot clip
    svg.setOutputDevice(buffer)
    svg.setResolution(96)
    svg.setSize(size)
    svg.setViewBox(QRect(0, 0, size.width(), size.height()))
    svg.setTitle(figure.title)
    with (painter := _SvgPainter(svg)):
        _paint(painter, figure, size, selected, progress)
    text = bytes(buffer.data().data()).decode()
    pictures = (base64.b64encode(_png(picture)).decode() for picture in painter.pictures)
    text = re.sub(r'(<image [^>]*;base64,)[^"]*', lambda start: start[1] + next(pictures), text)
    # Qt writes its own alias for the font, which other programs do not know, and characters that XML forbids.
    families = f"font-family=\"'{QFontInfo(QFont()).family()}', Helvetica, Arial, sans-serif\""
    return re.sub(r'font-family="[^"]*"', families, re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", text)).encode()


def to_pdf(figure: Figure, size: QSize | None = None, selected: str = "", progress: Progress = SILENT) -> bytes:
    """One page, of the figure's size."""
    return to_pdf_pages([figure], size, figure.title, selected, progress)


def to_pdf_pages(
    figures: Sequence[Figure], size: QSize | None, title: str, selected: str = "", progress: Progress = SILENT
) -> bytes:
    size, buffer = _size(figures[0], size), _buffer()
    pdf = QPdfWriter(buffer)
    pdf.setResolution(96)
    pdf.setPageSize(QPageSize(QSizeF(size) * 0.75, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(title)
    painter = QPainter(pdf)
    try:
        for done, figure in enumerate(figures):
            if done:
                pdf.newPage()
            step = progress.within("Drawing the figures", done / len(figures)) if len(figures) > 1 else progress
            _paint(painter, figure, size, selected, step)
    except BaseException:
        painter.end()
        raise
    del painter  # unlike end(), this lets go of the GIL while Qt compresses the page
    return bytes(buffer.data().data())


class _SvgPainter(QPainter):
    """It draws a stand-in for each picture, since Qt would hold the GIL while it compressed the real one."""

    def __init__(self, svg: QSvgGenerator) -> None:
        super().__init__(svg)
        self.pictures: list[QImage] = []

    def drawImage(self, box: QRectF, picture: QImage) -> None:  # type: ignore[override]
        self.pictures.append(picture)
        super().drawImage(box, picture.copy(0, 0, 1, 1))


def _size(figure: Figure, size: QSize | None) -> QSize:
    start_qt()
    if size is not None and size.isEmpty():
        raise InputError("A figure needs a width and a height above zero.")
    return size or natural_size(figure)


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def _png(picture: QImage) -> bytes:
    QImageWriter(buffer := _buffer(), b"png").write(picture)
    return bytes(buffer.data().data())


def _paint(painter: QPainter, figure: Figure, size: QSize, selected: str, progress: Progress) -> None:
    box = QRectF(0, 0, size.width(), size.height())
    painter.fillRect(box, LIGHT.colour("paper"))
    draw_figure(painter, box, figure, LIGHT, selected, progress)
