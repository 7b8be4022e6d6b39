"""The People page."""

from PySide6.QtWidgets import QStackedWidget, QWidget

import irtdesk_engine as irt
from irtdesk.content.people import PeopleContent, Reference, people_content
from irtdesk.project.results import Context
from irtdesk.ui.figure_view import FigureView
from irtdesk.ui.page import Page
from irtdesk.ui.pass_mark import PassMark
from irtdesk.ui.person_answers import PersonAnswers
from irtdesk.ui.score_table import ScoreTableView
from irtdesk.ui.table_view import TableView
from irtdesk.ui.widgets import Line, Switch, boxed, choice, column, fill, label, row, split, tip

Options = tuple[str, Reference | None]
_EVERYONE = ("Everyone", None, "")


class PeoplePage(Page[Options, PeopleContent]):
    title = "People"
    question = "What is each person's score, and how sure is it?"

    def build(self) -> QWidget:
        self.table = TableView(self.session)
        self.answers = PersonAnswers(self.session, self.table)
        self.against_raw, self.precision = FigureView(self.session), FigureView(self.session)
        self.method = choice("Scoring method", [(name.upper(), name, hint) for name, hint in irt.SCORE_METHODS.items()])
        self.reference = choice("Reference group", [_EVERYONE])
        self.reference.setToolTip(tip("Raw scores are standardised by the mean and SD of these people."))
        self.switch, self.score_table = Switch("View", ["People", "Score table"]), ScoreTableView(self.session)
        self.add_controls(self.switch, label("  Scores"), self.method, label("  Reference"), self.reference)
        self.method.currentIndexChanged.connect(self.refresh)
        self.reference.currentIndexChanged.connect(self.refresh)
        views = QStackedWidget()
        self.pass_mark, self.passing = PassMark(self.session), Line()
        marking = row(self.pass_mark, self.passing, spacing=12)
        marking.setStretch(1, 1)
        marking.setContentsMargins(12, 6, 12, 0)
        tables = split((self.table, 3), (self.answers, 2), vertical=True)
        plots = split((self.against_raw, 3), (self.precision, 2), vertical=True)
        people = column(marking, split((tables, 6), (plots, 5)), spacing=0)
        people.setStretch(1, 1)
        views.addWidget(boxed(people))
        views.addWidget(self.score_table)
        self.switch.changed.connect(views.setCurrentIndex)
        self.method.currentIndexChanged.connect(lambda: self.score_table.set_method(self.method.currentData()))
        return views

    def options(self) -> Options:
        return self.method.currentData(), self.reference.currentData()

    @staticmethod
    def compute(context: Context, options: Options) -> PeopleContent:
        return people_content(context, *options)

    def present(self, content: PeopleContent) -> None:
        self.table.set_table(content.table)
        self.answers.refresh()
        self.pass_mark.follow(content.outcome.marks)
        self.passing.setText(content.outcome.line)
        self.against_raw.set_figure(content.against_raw)
        self.precision.set_figure(content.precision)
        self.method.setToolTip(tip(irt.SCORE_METHODS[self.method.currentData()]))
        fill(self.reference, [_EVERYONE, *((str(group), group, "") for group in content.references)])
        if not self.up_to_date:  # the chosen group is not in these data
            self.refresh()
