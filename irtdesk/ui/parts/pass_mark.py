"""The controls that set the pass mark, as a score or as a raw score on the full test."""

import math
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSpinBox, QWidget

from irtdesk.content.pass_mark import MarkChoices
from irtdesk.ui.parts.widgets import label, row, tip
from irtdesk.ui.state.session import Session

_ARROWS = 38


def score_box(name: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setKeyboardTracking(False)
    box.setAccessibleName(name)
    return box


def set_score(box: QDoubleSpinBox, choices: MarkChoices, value: float) -> None:
    """Suit the box to the scale, without a signal."""
    with QSignalBlocker(box):
        box.setDecimals(choices.decimals)
        box.setSingleStep(10.0 ** (1 - choices.decimals))
        reach = 8 * max(choices.sd, 10.0 ** (2 - choices.decimals))
        box.setRange(min(value, choices.middle - reach), max(value, choices.middle + reach))
        box.setValue(value)


class PassMark(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._choices: MarkChoices | None = None
        self.on, self.score, self.raw = QCheckBox("Pass mark"), score_box("Pass mark"), QSpinBox()
        self._or = label("or raw")
        self.on.setToolTip(tip("See who passes, and how often pass and fail should be right."))
        self.score.setToolTip(tip("People pass with an EAP score of this or more."))
        self.raw.setToolTip(tip("Puts the pass mark just below the score that goes with this total on the full test."))
        self.raw.setAccessibleName("Pass mark as a raw score")
        self.raw.setKeyboardTracking(False)
        self.raw.setSpecialValueText("–")
        for box, widest in (self.score, "θ −000.00"), (self.raw, "000 of 000"):
            box.setFixedWidth(self.fontMetrics().horizontalAdvance(widest) + _ARROWS)
        self.setLayout(row(self.on, self.score, self._or, self.raw, spacing=6))
        self.on.clicked.connect(lambda on: self._set(self.score.value() if on else None))
        self.score.valueChanged.connect(self._set)
        self.raw.valueChanged.connect(self._set_raw)

    def follow(self, choices: MarkChoices) -> None:
        self._choices, mark = choices, self._session.document.reporting.pass_mark
        self.on.setChecked(mark is not None)
        set_score(self.score, choices, choices.middle if mark is None else mark)
        self.score.setEnabled(mark is not None)
        self.score.setPrefix("θ " * (choices.unit == "θ"))
        with QSignalBlocker(self.raw):
            self.raw.setRange(0, choices.raw_cuts.size)
            self.raw.setSuffix(f" of {choices.raw_cuts.size}")
            self.raw.setValue(0 if math.isnan(choices.passing_total) else int(choices.passing_total))
        for widget in (self._or, self.raw):
            widget.setEnabled(bool(choices.raw_cuts.size))

    def _set(self, mark: float | None) -> None:
        self._session.report_as(replace(self._session.document.reporting, pass_mark=mark), "change of pass mark")

    def _set_raw(self, total: int) -> None:
        if self._choices is not None and self._choices.raw_cuts.size:
            cut = float(self._choices.raw_cuts[max(total, 1) - 1])
            self._set(round(cut, self._choices.decimals + 2))
