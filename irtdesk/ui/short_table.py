"""A table of a few rows, which takes only the height that they need."""

from collections.abc import Collection

from PySide6.QtWidgets import QSizePolicy

from irtdesk.content.table import Table
from irtdesk.ui.session import Session
from irtdesk.ui.table_view import TableView


class ShortTable(TableView):
    """It has no filter. Ctrl+C copies the selection."""

    def __init__(self, session: Session, most_rows: int = 6) -> None:
        super().__init__(session)
        self._most_rows = most_rows
        self.tools.hide()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def set_table(self, table: Table, unticked: Collection[str] | None = None, least_rows: int = 1) -> None:
        super().set_table(table, unticked)
        rows = max(least_rows, min(len(table), self._most_rows))
        edges = self.view.horizontalHeader().sizeHint().height() + self.view.horizontalScrollBar().sizeHint().height()
        self.view.setFixedHeight(edges + rows * self.view.verticalHeader().defaultSectionSize())
