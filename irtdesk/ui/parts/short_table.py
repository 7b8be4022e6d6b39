"""A table of a few rows, which takes only the height that they need."""

from collections.abc import Collection

from PySide6.QtWidgets import QBoxLayout, QSizePolicy

from irtdesk.content.table import Table
from irtdesk.ui.parts.table_view import TableView
from irtdesk.ui.parts.widgets import column
from irtdesk.ui.state.session import Session


class ShortTable(TableView):
    """It has no filter, and its buttons stand beside it so as to take no height."""

    def __init__(self, session: Session, most_rows: int = 6) -> None:
        super().__init__(session)
        self._most_rows, self._least_rows = most_rows, 1
        self.view.horizontalScrollBar().rangeChanged.connect(self._fit_height)
        self.tools.hide()
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.setDirection(QBoxLayout.Direction.LeftToRight)
        layout.addLayout(column(self.copy_button, self.save_button, None, margin=2, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def set_table(self, table: Table, unticked: Collection[str] | None = None, least_rows: int = 1) -> None:
        super().set_table(table, unticked)
        self._least_rows = least_rows
        self._fit_height()

    def show_at_most(self, rows: int) -> None:
        self._most_rows = rows
        self._fit_height()

    def _fit_height(self) -> None:
        view, bar = self.view, self.view.horizontalScrollBar()
        edges = view.horizontalHeader().sizeHint().height() + bar.sizeHint().height() * (bar.maximum() > 0)
        rows = max(self._least_rows, min(len(self.table), self._most_rows))
        view.setFixedHeight(edges + rows * view.verticalHeader().defaultSectionSize() + 1)
