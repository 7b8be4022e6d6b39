"""The choice of format, size and resolution for a figure."""

from collections.abc import Callable

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QSpinBox, QWidget

from irtdesk.export.pictures import PIXELS_PER_MM, usual_dpi
from irtdesk.export.work import RESOLUTIONS, SIZES_MM, Layout
from irtdesk.plots.draw import MOST_PIXELS
from irtdesk.ui.parts.widgets import button, choice, column, label, row, tip

PICTURES = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF drawing"}
_SIZES = (("One column of a journal", (85, 70)), ("Two columns of a journal", (175, 110)), ("Slide", (254, 143)))
_LAST = "saving/picture"


class PictureDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, natural: QSize, chosen: Callable[[str, Layout], object]) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.kind = choice("Format", [(name, kind, "") for kind, name in PICTURES.items()])
        self.kind.setCurrentIndex(max(0, self.kind.findData(QSettings().value(_LAST))))
        own = tuple(round(side / PIXELS_PER_MM) for side in (natural.width(), natural.height()))
        self._sizes = [own, *(size for _, size in _SIZES)]
        self.preset = choice("Size", [(name, None, "") for name in ("Natural", *dict(_SIZES), "Other")])
        self.wide, self.high = (_number(name, SIZES_MM, " mm") for name in ("Width", "Height"))
        self.dpi = _number("Resolution", RESOLUTIONS, " dpi")
        self.dpi.setValue(usual_dpi(natural))
        self.dpi.setSingleStep(50)
        self.titled = QCheckBox("Include the title")
        self.titled.setChecked(True)
        self.titled.setToolTip(tip("A journal sets its own caption. The panels of a grid keep their titles."))
        self.outcome = label(role="muted")
        self.save = button("Save…", self.accept, role="primary")
        self.save.setDefault(True)
        form = QFormLayout()
        form.addRow("Format", self.kind)
        form.addRow("Size", self.preset)
        form.addRow("", row(self.wide, label("×"), self.high))
        form.addRow("Resolution", self.dpi)
        form.addRow("", self.titled)
        buttons = row(None, button("Cancel", self.reject), self.save)
        self.setLayout(column(form, self.outcome, buttons, margin=16, spacing=10))
        self.preset.activated.connect(self._resize)
        for signal in (self.kind.currentIndexChanged, *(box.valueChanged for box in (self.wide, self.high, self.dpi))):
            signal.connect(self._update)
        self.accepted.connect(lambda: self._done(chosen))
        self._resize(0)

    def _resize(self, preset: int) -> None:
        for box, side in zip(
            (self.wide, self.high), self._sizes[preset] if preset < len(self._sizes) else (), strict=False
        ):
            box.setValue(side)
        self.preset.setCurrentIndex(preset)

    def _update(self) -> None:
        size, is_png = (self.wide.value(), self.high.value()), self.kind.currentData() == ".png"
        self.preset.setCurrentIndex([*self._sizes, size].index(size))
        across, down = (round(round(side * PIXELS_PER_MM) * self.dpi.value() / 96) for side in size)
        too_large = is_png and across * down > MOST_PIXELS
        pixels = f"{across:,} × {down:,} pixels{' is too many. Lower the resolution' if too_large else ', on white'}."
        self.outcome.setText(pixels if is_png else "Sharp at any size, on white.")
        self.dpi.setEnabled(is_png)
        self.save.setEnabled(not too_large)

    def _done(self, chosen: Callable[[str, Layout], object]) -> None:
        QSettings().setValue(_LAST, self.kind.currentData())
        size = self.wide.value(), self.high.value()
        chosen(self.kind.currentData(), Layout(size, self.dpi.value(), self.titled.isChecked()))


def _number(name: str, limits: tuple[int, int], unit: str) -> QSpinBox:
    box = QSpinBox(minimum=limits[0], maximum=limits[1], suffix=unit)
    box.setAccessibleName(name)
    return box
