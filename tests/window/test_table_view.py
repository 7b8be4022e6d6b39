"""Tables in the window, above all those with too many rows to go through on the GUI thread."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from irtdesk.content.table import Column, Table, number
from irtdesk.plots.theme import LIGHT
from irtdesk.ui.parts import table_view
from irtdesk.ui.parts.table_model import TableModel
from irtdesk.ui.tour import settle
from window.driving import turn_to

ROWS = 12_000


def people(sign=1):
    frame = pd.DataFrame({"id": [f"P{row}" for row in range(ROWS)], "score": sign * np.arange(ROWS) / 4})
    return Table("People", frame, [Column("id", "ID"), Column("score", "Score", format=",.2f")])


class Counting(TableModel):
    asked = 0

    def flags(self, index):
        self.asked += 1
        return super().flags(index)


@pytest.fixture
def view(window, maths, session, monkeypatch):
    monkeypatch.setattr(table_view, "TableModel", Counting)
    maths.addWidget(view := table_view.TableView(session))
    view.set_table(people())
    settle(window)
    return view


def test_selecting_everything_looks_only_at_the_rows_in_view(view):
    view.view.selectAll()
    view.grab()
    assert 0 < view.model.asked < ROWS / 4


def test_a_sorted_table_never_shows_the_figures_of_the_last(window, view):
    view.sort(1)
    settle(window)
    view.set_table(people(-1))
    assert view.model.index(1, 1).data() == "−0.25"
    settle(window)
    assert view.model.name(0) == f"P{ROWS - 1}"


def test_a_cancelled_sort_claims_no_order(window, view, session):
    view.filter.setText("7")
    view.sort(0)
    session.jobs.cancel(view)
    settle(window)
    assert (view.model.sorted_by[0], view.filter.text(), view.model.rowCount()) == ("", "", ROWS)


def test_every_row_is_copied_in_the_order_given():
    lines = people(-1).as_cells(np.arange(ROWS)[::-1], [0, 1], header=False).splitlines()
    assert lines == [f"P{row}\t{-row / 4:.2f}" for row in reversed(range(ROWS))]


def test_an_items_colour_is_one_picture_however_often_it_is_painted(maths):
    index = turn_to(maths, "Items").table.model.index(1, 0)
    first, second = (index.data(Qt.ItemDataRole.DecorationRole) for _ in range(2))
    assert first.cacheKey() == second.cacheKey()
    assert first.pixmap(9).toImage().pixelColor(4, 4).name() == LIGHT.series[1]


def test_a_column_fits_its_widest_text_and_not_only_its_longest(view):
    frame = pd.DataFrame({"id": ["a", "b"], "verdict": ["illicit ill", "WWWWWWWW"]})
    columns = [Column("id", "ID"), Column("verdict", "DIF"), *[Column("id", "Another column")] * 20]
    view.set_table(Table("Verdicts", frame, columns))
    assert view.view.columnWidth(1) > view.fontMetrics().horizontalAdvance("WWWWWWWW")


def test_zero_has_no_sign():
    assert [number(value, "+.2f") for value in (-0.001, 0.001, 0.01, -0.01)] == ["0.00", "0.00", "+0.01", "−0.01"]
