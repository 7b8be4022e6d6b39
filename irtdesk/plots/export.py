"""Figures on white, as the bytes of a file. Sizes are in pixels at 96 to the inch. A job must pass its progress."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QFont, QFontInfo, QImageWriter, QPageSize, QPainter, QPdfWriter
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
    size, buffer = _begin(figure, size)
    if dpi is not None and not (dpi >= 24 and size.width() * size.height() * (dpi / 96) ** 2 <= MOST_PIXELS):
        raise InputError(f"A picture needs 24 dpi or more, and can have up to {MOST_PIXELS / 1e6:.0f} million pixels.")
    QImageWriter(buffer, b"png").write(to_image(figure, size, (dpi or 192) / 96, selected, progress))
    return bytes(buffer.data().data())


def to_svg(figure: Figure, size: QSize | None = None, selected: str = "", progress: Progress = SILENT) -> bytes:
    size, buffer = _begin(figure, size)
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, Tiny, cannot clip
    svg.setOutputDevice(buffer)
    svg.setResolution(96)
    svg.setSize(size)
    svg.setViewBox(QRect(0, 0, size.width(), size.height()))
    svg.setTitle(figure.title)
    text = _paint(svg, buffer, [figure], size, selected, progress).decode()
    # Qt writes its own alias for the font, which other programs do not know, and characters that XML forbids.
    families = f"font-family=\"'{QFontInfo(QFont()).family()}', Helvetica, Arial, sans-serif\""
    return re.sub(r'font-family="[^"]*"', families, re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", text)).encode()


def to_pdf(figure: Figure, size: QSize | None = None, selected: str = "", progress: Progress = SILENT) -> bytes:
    """One page, of the figure's size."""
    return to_pdf_pages([figure], size, figure.title, selected, progress)


def to_pdf_pages(
    figures: Sequence[Figure], size: QSize | None, title: str, selected: str = "", progress: Progress = SILENT
) -> bytes:
    size, buffer = _begin(figures[0], size)
    pdf = QPdfWriter(buffer)
    pdf.setResolution(96)
    pdf.setPageSize(QPageSize(QSizeF(size) * 0.75, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(title)
    return _paint(pdf, buffer, figures, size, selected, progress)


def _begin(figure: Figure, size: QSize | None) -> tuple[QSize, QBuffer]:
    start_qt()
    if size is not None and size.isEmpty():
        raise InputError("A figure needs a width and a height above zero.")
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return size or natural_size(figure), buffer


def _paint(
    device: QSvgGenerator | QPdfWriter,
    buffer: QBuffer,
    figures: Sequence[Figure],
    size: QSize,
    selected: str,
    progress: Progress,
) -> bytes:
    box, painter = QRectF(0, 0, size.width(), size.height()), QPainter(device)
    try:
        for done, figure in enumerate(figures):
            if done and isinstance(device, QPdfWriter):
                device.newPage()
            step = progress.within("Drawing the figures", done / len(figures)) if len(figures) > 1 else progress
            painter.fillRect(box, LIGHT.colour("paper"))
            draw_figure(painter, box, figure, LIGHT, selected, step)
    except BaseException:
        painter.end()
        raise
    del painter  # unlike end(), this lets go of the GIL while Qt compresses the page
    return bytes(buffer.data().data())
