import json
import shlex
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from irtdesk.cli.main import main
from irtdesk.plots.theme import DARK, LIGHT
from irtdesk.resources import EXAMPLES
from irtdesk.ui.parts.style import choose_theme
from irtdesk.ui.tour import settle
from irtdesk_engine.data.edits import Edit
from window.driving import G_ITEMS, LEFT, accept_import, cells, choose, numbers, open_file, press, recent_card, turn_to


def listed(workspace):
    analyses = workspace.sidebar.analyses
    return [analyses.item(row).text() for row in range(analyses.count())]


def test_a_remedy_refits_and_undo_goes_back(window, maths, session):
    page = turn_to(maths, "Items")
    colours = page.table.table.item_colours
    assert "G1" in maths.banner.message.text() and not maths.banner.why.isVisible()
    press(maths.banner, "Why?")
    assert maths.banner.why.isVisible()

    session.select("G2")
    press(maths.banner, "Drop")
    assert session.spec.dropped == G_ITEMS and "12 of 16 items" in maths.status.summary.text()
    assert cells(page.table, "a")[:4] == [""] * 4 and page.table.table.item_colours == colours
    assert page.plot.figure.title.startswith("I1")
    session.select("G2")
    assert "G2 is dropped" in page.absent.message.text()

    choose(window, "Edit", "Undo")
    assert session.spec.dropped == () and numbers(page.table, "a")[0] > 10
    press(maths.banner, "Tame slopes")
    assert maths.toolbar.priors.currentData() == "slopes" and numbers(page.table, "a")[0] < 12


def test_unticking_an_item_drops_it(maths, session):
    table = turn_to(maths, "Items").table
    box = table.view.visualRect(table.model.index(6, 0))
    QTest.mouseClick(table.view.viewport(), LEFT, pos=box.adjusted(0, 0, 20 - box.width(), 0).center())
    settle(maths.window())
    assert session.spec.dropped == ("I3",) and "I3" not in session.fit.fitted.names
    session.select("I3")
    QTest.keyClick(table.view, Qt.Key.Key_Space)
    assert session.spec.dropped == ()


def test_analyses_are_kept_renamed_and_deleted(window, maths, session, monkeypatch):
    maths.toolbar.model.setCurrentText("Rasch")
    maths.toolbar.model.setCurrentText("3PL")
    assert listed(maths) == ["2PL, 16 items", "3PL, 16 items"]
    press(maths.sidebar, "Keep")
    maths.toolbar.model.setCurrentText("Rasch")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("3PL, 16 items", True))
    choose(window, "Analysis", "Rename")
    names = ["2PL, 16 items", "3PL, 16 items", "3PL, 16 items (2)"]
    assert listed(maths) == names

    maths.sidebar.analyses.setCurrentRow(1)
    assert maths.toolbar.model.currentText() == "3PL"
    for _ in names:
        choose(window, "Analysis", "Delete")
    assert window.start.isVisible()
    for _ in names:
        choose(window, "Edit", "Undo")
    assert listed(maths) == names and session.fit.model.name == "3pl"


def test_only_the_last_of_quick_changes_is_shown(maths, session):
    page = turn_to(maths, "Items")
    for title in ("3PL", "2PL", "3PL", "Rasch"):
        maths.toolbar.model.setCurrentText(title)
    settle(maths.window())
    assert page.up_to_date and set(cells(page.table, "a")) == {"1.00"}


def test_the_copied_command_repeats_the_analysis(window, maths, session, capsys):
    session.drop(G_ITEMS)
    session.set_priors("slopes")
    choose(window, "Analysis", "Copy the command")
    settle(window)
    assert main([*shlex.split(QGuiApplication.clipboard().text())[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["loglik"] == pytest.approx(session.fit.loglik, abs=0.02)


def test_a_cancelled_fit_can_be_run_again(maths, session):
    page = turn_to(maths, "Items")
    session.set_model("3pl")
    maths.status.cancel_button.click()
    assert session.fit is None and page.notice.message.text() == "Cancelled."
    press(page, "Fit")
    assert page.up_to_date and len(cells(page.table, "c")) == 16


def test_a_refused_fit_says_why_and_offers_undo(maths, session):
    page = turn_to(maths, "Items")
    session.drop(session.spec.kept)
    settle(maths.window())
    assert "item" in page.notice.message.text() and "went wrong" not in page.notice.message.text()
    press(page, "Undo")
    assert page.up_to_date and session.spec.dropped == ()


def test_a_bad_file_leaves_the_work_untouched(window, session, tmp_path):
    (tmp_path / "empty.csv").touch()
    open_file(window, tmp_path / "empty.csv")
    assert window.start.problem.isVisible() and "empty.csv" in window.start.problem.text()
    open_file(window, EXAMPLES["maths"].path)
    before = session.document
    open_file(window, tmp_path / "gone.csv")
    assert session.document == before and "gone.csv" in window.workspace.banner.message.text()


def test_a_dropped_file_opens_and_is_listed_as_recent(window, session):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(EXAMPLES["lsat"].path)])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))
    accept_import(window)
    assert session.fit.responses.n_persons == 1000
    choose(window, "File", "Close")
    card = recent_card(window)
    assert card.accessibleName() == "lsat7_patterns.csv"
    card.click()
    accept_import(window)
    assert session.fit.responses.n_items == 5


def test_plots_follow_the_theme(maths):
    canvas = turn_to(maths, "Wright map").plot.canvas
    for name, theme in ("dark", DARK), ("light", LIGHT):
        choose_theme(name)
        settle(maths.window())
        assert canvas.grab().toImage().pixelColor(2, 2).name() == theme.paper


def test_a_name_keeps_edits_apart_from_dropped_items_and_other_dimensions(maths, session):
    spec = replace(session.spec, edits=(Edit("reverse", ("C3", "C4")),)).dropping(["C1"])
    assert spec.describe() == "2PL without C1 (C3 and C4 reversed)"
    other = spec.looking_at("G", G_ITEMS)
    assert (other.describe(), other.changes()) == ("G: 2PL, 4 items", [])


def test_enter_goes_from_the_list_of_pages_to_the_remedy(window, maths):
    maths.sidebar.pages.setFocus()
    QTest.keyClick(maths.sidebar.pages, Qt.Key.Key_Return)
    assert window.focusWidget().text() == "Drop"


def test_the_summary_is_never_drawn_over_a_message(window):
    window.workspace.session.said.emit("Copied.")
    window.open_example("lsat")
    settle(window)
    status = window.workspace.status
    assert status.summary.isVisible() != bool(status.currentMessage())
