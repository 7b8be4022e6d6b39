"""The Data page."""

from PySide6.QtWidgets import QLayout

from irtdesk.content.data import DataContent, data_content
from irtdesk.project.results import Context
from irtdesk.ui.page import Page
from irtdesk.ui.table_view import TableView
from irtdesk.ui.widgets import column, label


class DataPage(Page[None, DataContent]):
    title = "Data"
    question = "What was read?"
    needs_fit = False

    def build(self) -> QLayout:
        self.sentence, self.table = label(wrap=True), TableView(self.session)
        self.sentence.setContentsMargins(13, 10, 12, 2)
        return column(self.sentence, self.table, spacing=0)

    @staticmethod
    def compute(context: Context, options: None) -> DataContent:
        return data_content(context.spec.data.responses)

    def present(self, content: DataContent) -> None:
        self.sentence.setText(content.sentence)
        self.table.set_table(content.table)
