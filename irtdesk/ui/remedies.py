"""What each remedy's button does."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QPushButton

from irtdesk.ui.session import Session
from irtdesk.ui.widgets import button
from irtdesk_engine.findings import Remedy

ACTIONS: dict[str, Callable[[Session, Remedy], None]] = {
    "drop": lambda session, remedy: session.drop(remedy.items),
    "restore": lambda session, remedy: session.restore(remedy.items),
    "model": lambda session, remedy: session.set_model(remedy.value),
    "priors": lambda session, remedy: session.set_priors(remedy.value),
    "page": lambda session, remedy: session.page_wanted.emit(remedy.value),
    "fit": lambda session, remedy: session.refit(),
    "undo": lambda session, remedy: session.undo.undo(),
}


def remedy_buttons(session: Session, remedies: Iterable[Remedy]) -> list[QPushButton]:
    """A button for each remedy that the window can carry out."""

    def make(remedy: Remedy) -> QPushButton:
        return button(remedy.label, lambda: ACTIONS[remedy.action](session, remedy))

    return [make(remedy) for remedy in remedies if remedy.action in ACTIONS]
