"""The icon in each system's format, from the one drawing."""

import struct
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from irtdesk.resources import ICON

SIZES = (16, 24, 32, 48, 64, 128, 256)
_MACOS = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}
_MACOS_MARGIN = 0.07  # icons in the Dock leave this much of their square empty


def write_icons(folder: Path) -> None:
    """`SIZE.png` for each size, `irtdesk.ico` and `irtdesk.icns`. Both containers are lists of PNG files."""
    folder.mkdir(parents=True)
    pictures = [_png(folder / f"{size}.png", size) for size in SIZES]
    index, offset = struct.pack("<3H", 0, 1, len(SIZES)), 6 + 16 * len(SIZES)
    for size, picture in zip(SIZES, pictures, strict=True):
        index += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    (folder / "irtdesk.ico").write_bytes(index + b"".join(pictures))
    entries = [_entry(kind, _png(folder / f"macos-{size}.png", size, _MACOS_MARGIN)) for kind, size in _MACOS.items()]
    (folder / "irtdesk.icns").write_bytes(_entry(b"icns", b"".join(entries)))


def _entry(kind: bytes, content: bytes) -> bytes:
    return kind + struct.pack(">I", 8 + len(content)) + content


def _png(file: Path, size: int, margin: float = 0) -> bytes:
    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    edge = size * margin
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter, QRectF(edge, edge, size - 2 * edge, size - 2 * edge))
    image.save(str(file))
    return file.read_bytes()
