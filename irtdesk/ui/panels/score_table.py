"""The People page's table from raw score to scale."""

from PySide6.QtWidgets import QWidget

from irtdesk.content.score_table import ScoreTableContent, score_table_content
from irtdesk.project.results import Context
from irtdesk.ui.parts.figure_view import FigureView
from irtdesk.ui.parts.page import Page
from irtdesk.ui.parts.table_view import TableView
from irtdesk.ui.parts.widgets import split


class ScoreTableView(Page[str, ScoreTableContent]):
    title = "the score table"
    question = ""
    headed = False

    def build(self) -> QWidget:
        self._method = "eap"
        self.table, self.plot = TableView(self.session), FigureView(self.session)
        return split((self.table, 1), (self.plot, 1))

    def set_method(self, method: str) -> None:
        self._method = method
        self.refresh()

    def options(self) -> str:
        return self._method

    @staticmethod
    def compute(context: Context, options: str) -> ScoreTableContent:
        return score_table_content(context, options)

    def present(self, content: ScoreTableContent) -> None:
        self.table.set_table(content.table)
        self.plot.set_figure(content.plot)
