"""Help's curve explorer."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QSlider, QWidget

from irtdesk.content.explorer import explorer_plot
from irtdesk.content.table import number
from irtdesk.ui.parts.figure_view import FigureView
from irtdesk.ui.parts.widgets import column, enter_presses, label
from irtdesk.ui.state.session import Session

# Lowest, highest and starting values, in hundredths.
_SLIDERS = {
    "a": ("Slope a", -200, 400, 150, "How sharply the item separates people"),
    "b": ("Difficulty b", -300, 300, 0, "Where on the scale it does so"),
    "c": ("Guessing c", 0, 50, 0, "The weakest people's chance"),
}


class Explorer(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Curve explorer")
        self.resize(700, 520)
        self.view = FigureView(session)
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name in _SLIDERS}
        self._values = {name: label(role="strong") for name in _SLIDERS}
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.setColumnMinimumWidth(2, 44)
        for line, (name, (title, low, high, start, meaning)) in enumerate(_SLIDERS.items()):
            slider = self.sliders[name]
            slider.setAccessibleName(title)
            slider.setRange(low, high)
            slider.setSingleStep((high - low) // 100 or 1)
            slider.setValue(start)
            slider.valueChanged.connect(self._draw)
            self._values[name].setAlignment(Qt.AlignmentFlag.AlignRight)
            for place, widget in enumerate((label(title), slider, self._values[name], label(meaning, "muted"))):
                grid.addWidget(widget, line, place)
        self.setLayout(column(self.view, grid, margin=14))
        enter_presses(self, None)
        self.sliders["a"].setFocus()
        self._draw()

    def _draw(self) -> None:
        values = {name: slider.value() / 100 for name, slider in self.sliders.items()}
        for name, value in values.items():
            self._values[name].setText(number(value))
        self.view.set_figure(explorer_plot(**values))
