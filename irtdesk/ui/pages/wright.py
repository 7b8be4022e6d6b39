"""The Wright map page."""

from PySide6.QtWidgets import QWidget

from irtdesk.content.figure import Plot
from irtdesk.content.wright import wright_map
from irtdesk.project.results import Context
from irtdesk.ui.figure_view import FigureView
from irtdesk.ui.page import Page
from irtdesk.ui.widgets import Switch


class WrightPage(Page[bool, Plot]):
    title = "Wright map"
    question = "Do the items match the people?"

    def build(self) -> QWidget:
        self.switch = Switch("Order of the items", ["By difficulty", "In file order"])
        self.switch.changed.connect(self.refresh)
        self.add_controls(self.switch)
        self.plot = FigureView(self.session)
        return self.plot

    def options(self) -> bool:
        return self.switch.index == 0

    @staticmethod
    def compute(context: Context, options: bool) -> Plot:
        return wright_map(context, by_difficulty=options)

    def present(self, content: Plot) -> None:
        self.plot.set_figure(content)
