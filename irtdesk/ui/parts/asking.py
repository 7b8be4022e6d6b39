"""A question that must be answered before the user goes on."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from irtdesk.ui.parts.widgets import tip

Role = QMessageBox.ButtonRole
Answer = tuple[str, Role, Callable[[], object] | None]


def ask(parent: QWidget, question: str, more: str, answers: Sequence[Answer]) -> QMessageBox:
    """Returns at once. Enter gives the first answer, and Escape the one with `RejectRole`."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "IRT Desk", f"<b>{tip(question)}</b>", parent=parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.RichText)
    box.setInformativeText(tip(more))
    steps = {box.addButton(text, role): step for text, role, step in answers}
    box.setDefaultButton(next(iter(steps)))

    def answered() -> None:
        if step := next((step for button, step in steps.items() if button is box.clickedButton()), None):
            step()

    box.finished.connect(answered)
    box.open()
    return box
