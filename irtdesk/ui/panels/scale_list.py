"""The Overview's list of scales. It follows the page, which does not wait for it."""

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from irtdesk.content.scale_list import ScaleListContent, scale_list_content
from irtdesk.project.results import Context
from irtdesk.project.spec import Spec
from irtdesk.ui.parts.remedies import remedy_buttons
from irtdesk.ui.parts.short_table import ShortTable
from irtdesk.ui.parts.widgets import boxed, column, label, refill, row
from irtdesk.ui.shell.dimension_bar import look_at
from irtdesk.ui.state.jobs import AFTER_A_REDRAW_MS
from irtdesk.ui.state.session import Session
from irtdesk_engine.dimensions.structure import Structure


class ScaleList(QWidget):
    """Empty until the user has put the items on correlated factors, as a split does."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[Spec, Structure] | None = None
        self.table, self._buttons = ShortTable(session, 12), row()
        heading = row(label("EVERY SCALE", "caption"), None, self._buttons, margin=(0, 8, 0, 0))
        self._body = boxed(column(heading, self.table, spacing=2))
        self._body.hide()
        self.setLayout(column(self._body))
        self.table.view.clicked.connect(self._chosen)
        self.table.view.activated.connect(self._chosen)
        session.changed.connect(self._update)

    def showEvent(self, event: QShowEvent) -> None:
        self._update()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._session.jobs.drop(self)

    def _update(self) -> None:
        session, spec, structure = self._session, self._session.spec, self._session.document.structure
        session.jobs.drop(self)
        if spec is None or structure is None or structure.has_general or len(structure.factors) < 2:
            self._body.hide()
            return
        current, results = self._shown == (spec, structure), session.results
        self._body.setVisible(self._shown is not None and self._shown[0].data is spec.data)
        self._body.setEnabled(current)
        if not current and self.isVisible() and session.fit is not None:
            session.jobs.submit(
                self,
                "Checking every scale",
                lambda progress: scale_list_content(Context(spec, results, progress), structure),
                lambda content: self._arrived(content, spec, structure),
                after_ms=AFTER_A_REDRAW_MS,
            )

    def _arrived(self, content: ScaleListContent, spec: Spec, structure: Structure) -> None:
        self._shown = spec, structure
        self.table.set_table(content.table)
        refill(self._buttons, remedy_buttons(self._session, content.remedies))
        self._update()

    def _chosen(self, index: QModelIndex) -> None:
        look_at(self._session, self._session.document.structure, self.table.model.name(index.row()))
