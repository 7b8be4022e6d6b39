"""The choice of a report's sections and format."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QWidget

from irtdesk.export.report import SECTIONS
from irtdesk.ui.parts.widgets import button, choice, column, label, row

REPORTS = {".pdf": "PDF", ".docx": "Word document", ".html": "Web page"}
_LAST = "saving/report"


class ReportDialog(QDialog):
    """The ticks start afresh each time, so that people are never put in a report by an earlier choice."""

    def __init__(
        self, parent: QWidget, usual: Collection[str], chosen: Callable[[str, tuple[str, ...]], object]
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Save a report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.kind = choice("Format", [(name, kind, "") for kind, name in REPORTS.items()])
        self.kind.setCurrentIndex(max(0, self.kind.findData(QSettings().value(_LAST))))
        self.save = button("Save…", self.accept, role="primary")
        self.save.setDefault(True)
        self.boxes, grid = {name: QCheckBox(section.title) for name, section in SECTIONS.items()}, QGridLayout()
        grid.setHorizontalSpacing(18)
        for place, (name, box) in enumerate(self.boxes.items()):
            applies = name in usual or name == "people"
            summary = SECTIONS[name].summary if applies else "Nothing to show yet. If ticked, the report says why."
            box.setChecked(name in usual)
            box.setAccessibleDescription(summary)
            box.toggled.connect(lambda: self.save.setEnabled(bool(self.ticked)))
            grid.addWidget(box, place, 0)
            grid.addWidget(label(summary, "muted"), place, 1)
        buttons = row(label("Format"), self.kind, None, button("Cancel", self.reject), self.save)
        note = label("Every report ends with the command that repeats the analysis.", "muted")
        self.setLayout(column(label("Sections", "strong"), grid, note, buttons, margin=16, spacing=10))
        self.accepted.connect(lambda: self._done(chosen))

    @property
    def ticked(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.boxes.items() if box.isChecked())

    def _done(self, chosen: Callable[[str, tuple[str, ...]], object]) -> None:
        QSettings().setValue(_LAST, self.kind.currentData())
        chosen(self.kind.currentData(), self.ticked)
