import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QPushButton, QTableWidget

from importing.files import as_text, grid, numbered, roles, scores, with_ids, worded, write_workbook
from window.checking import (
    SHIFT,
    check_file,
    click_entries,
    click_heading,
    from_menu,
    hit,
    paste,
    pick,
    press_beside,
    read,
    said,
)
from window.driving import choose, press

RIGHT, RATED, CHOSEN = scores(40, 4), scores(40, 4, top=3), scores(40, 4, top=3, seed=2)
LETTERS = worded(CHOSEN, list("ABCD"))
MARKED = (np.array([1, 0, 3, 2]) == CHOSEN).astype(int).tolist()
"""By the key BADC."""


def test_pasted_cells_are_shown_by_role_and_enter_fits_them(window, session):
    QGuiApplication.clipboard().setText(as_text(with_ids(RIGHT, after={"Total": RIGHT.sum(axis=1)}), "\t"))
    press(window.start, "Paste cells")
    check = window.workspace.check
    headings = [check.preview.model().headerData(place, Qt.Orientation.Horizontal) for place in (0, 1, 5)]
    assert headings == ["Student\nID", "Q1\nItem", "Total\nTotal"] and "40 people" in check.summary.text()
    picture, view = check.preview.viewport().grab().toImage(), check.preview
    assert (
        len({picture.pixel(view.columnViewportPosition(c + 1) - 4, view.rowViewportPosition(3) + 3) for c in range(6)})
        == 3
    )
    assert session.spec is None
    hit(window, "Return")
    assert not check.isVisible() and session.fit.responses.matrix().tolist() == RIGHT.tolist()
    paste(window, with_ids(RATED))
    hit(window, "Return")
    assert [one.spec.data.name for one in session.document.analyses] == ["Pasted cells", "Pasted cells (2)"]


def test_escape_and_undo_leave_the_open_work_untouched(maths, window, session):
    before, steps = session.document, session.undo.count()
    check = paste(window, with_ids(RIGHT))
    click_heading(check, 1)
    from_menu(check.columns_button, "Left out")
    assert check.look.reading.responses.n_items == 3
    for _ in range(2):
        choose(window, "Edit", "Undo")
    assert read(check) == RIGHT.tolist()
    press(check, "No answer")
    hit(window, "Escape")
    assert check.isVisible() and check.card is None
    hit(window, "Escape")
    assert maths.isVisible() and maths.toolbar.isVisible()
    assert session.document is before and session.undo.count() == steps


def test_a_key_beside_the_file_is_offered_and_enter_takes_it(window, session, tmp_path):
    (tmp_path / "quiz.csv").write_text(as_text(grid(LETTERS), ";"))
    (tmp_path / "quiz.key.csv").write_text("key\nB\nA\nD\nC\n")
    check = check_file(window, tmp_path / "quiz.csv")
    assert not check.accept_button.isEnabled() and "--" not in said(check)
    hit(window, "Return")
    hit(window, "Return")
    assert session.fit.responses.matrix().tolist() == MARKED and "quiz.key.csv" in session.spec.command()


def test_a_typed_key_is_refused_in_place_until_it_fits_and_can_be_corrected_by_item(window):
    check = paste(window, with_ids(LETTERS))
    QTest.keyClicks(window.focusWidget(), "BAD")
    hit(window, "Return")
    assert "3 answers, but there are 4 items" in check.card.problem.text()
    QTest.keyClicks(window.focusWidget(), "C")
    hit(window, "Return")
    assert read(check) == MARKED
    press_beside(check, "Change", "4 items scored")
    check.card.findChild(QTableWidget).item(3, 1).setText("A/C")
    press(check, "Apply")
    assert [row[3] for row in read(check)] == np.isin(CHOSEN[:, 3], [0, 2]).tolist()


@pytest.mark.parametrize("place", ["row", "sheet", "file"])
def test_a_key_from_a_row_a_sheet_or_a_file(window, tmp_path, monkeypatch, place):
    rows = with_ids(LETTERS) + [["Teacher", *"BADC"]] * (place == "row")
    check = check_file(window, write_workbook(tmp_path / "a.xlsx", Class=rows, Extra=[numbered(4), list("BADC")]))
    if place == "file":
        (tmp_path / "b.txt").write_text("BADC")
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "b.txt"), ""))
        press(check, "From a file…")
    else:
        opener = next(one for one in check.card.findChildren(QPushButton) if one.text() == f"A {place}")
        from_menu(opener, "Row 42" if place == "row" else "Extra")
    assert read(check) == MARKED


def test_omissions_codes_and_slips(window):
    answers = LETTERS.copy()
    answers[0, 0] = ""
    check = paste(window, [*with_ids(answers), ["Key", *"BADC"]])
    assert read(check)[0][0] == 0
    press(check, "Omissions")
    press(check, "Leave it missing")
    assert read(check)[0][0] == -1

    typed = scores(300, 4, top=3)
    typed[250, 2], typed[:9, 1] = 33, 9
    paste(window, with_ids(typed))
    press_beside(check, "Show", "“33”")
    at = check.preview.currentIndex()
    assert at.data() == "33" and check.preview.viewport().rect().contains(check.preview.visualRect(at))
    press(check, "No answer")
    click_entries(check, "No answer", "3 ")
    hit(window, "Return")
    assert read(check) == np.where(typed > 2, -1, typed).tolist()
    press(check, "Treat 9 as an answer")
    assert check.look.reading.plan.items[1].labels[-1] == "9"


def test_an_unknown_order_is_asked_for(window):
    check = paste(window, grid(worded(RATED, ["ant", "cat", "bear", "dog"])))
    click_entries(check, "Answers from low to high", "cat")
    press(check, "Up")
    press(check, "Apply")
    assert read(check) == RATED.tolist()
    press(check, "Order")
    press(check, "Turn over")
    press(check, "Apply")
    assert read(check) == (3 - RATED).tolist()


def test_each_scale_of_a_questionnaire_gets_its_own_order(window):
    words = np.c_[worded(RATED, ["ant", "bear", "cat", "dog"]), worded(CHOSEN, ["ash", "beech", "cat", "fir"])]
    check = paste(window, grid(words))
    press(check, "Apply")
    press(check, "Use as items")
    assert "ash, beech, cat and fir" in check.card.question.text()
    press(check, "Turn over")
    press(check, "Apply")
    assert read(check) == np.c_[RATED, 3 - CHOSEN].tolist()


def test_many_columns_are_reversed_merged_and_set_aside_at_once(window):
    check = paste(window, with_ids(RATED))
    click_heading(check, 1)
    click_heading(check, 2, SHIFT)
    from_menu(check.columns_button, "Reversed")
    expected = np.where([True, True, False, False], 3 - RATED, RATED)
    assert read(check) == expected.tolist()
    click_heading(check, 3)
    hit(window, "Right")
    QTest.keyClick(check.preview, Qt.Key.Key_Left, SHIFT)
    assert check.preview.columns == {3, 4}
    press(check, "Merge")
    click_entries(check, "Categories", "0", "2")
    press(check, "Apply")
    assert "not neighbours" in check.card.problem.text()
    click_entries(check, "Categories", "1")
    press(check, "Apply")
    assert read(check) == np.c_[expected[:, :2], RATED[:, 2:] > 2].tolist()
    press_beside(check, "Forget", "Merged")
    from_menu(check.columns_button, "Background")
    assert roles(check.look.reading) == {"Student": "id", "Q3": "background", "Q4": "background"}
    press_beside(check, "Change", "Q3 and Q4")
    from_menu(check.columns_button, "Item")
    assert read(check) == expected.tolist()


def test_rows_and_repeated_ids(window):
    rows = with_ids(RIGHT)
    rows[3][0] = "S1"
    check = paste(window, rows)
    press(check, "Keep the last")
    assert read(check) == RIGHT[1:].tolist()
    press(check, "Repeats")
    press(check, "Each row is a person")
    click_heading(check, 5, row=True)
    click_heading(check, 7, SHIFT, row=True)
    from_menu(check.rows_button, "Left out")
    assert read(check) == np.delete(RIGHT, [4, 5, 6], axis=0).tolist()
    press_beside(check, "Change", "Rows 6, 7 and 8")
    from_menu(check.rows_button, "Data")
    assert read(check) == RIGHT.tolist()


def test_sheet_header_and_layout(window, tmp_path):
    turned = [list(line) for line in zip(*with_ids(RATED), strict=True)]
    check = check_file(window, write_workbook(tmp_path / "a.xlsx", First=grid(RIGHT), Second=turned))
    click_heading(check, 0)
    from_menu(check.columns_button, "Left out")
    pick(check.file_bar.boxes["header"], "in row 2")
    assert check.look.reading.plan.header == 1 and "were taken back" in said(check)
    pick(check.file_bar.boxes["sheet"], "Second")
    pick(check.file_bar.boxes["layout"], "an item")
    assert read(check) == RATED.tolist()


def test_separator_and_encoding(window, tmp_path):
    names = ["Вопрос один", "Вопрос два", "Вопрос три", "Вопрос пять"]
    (tmp_path / "a.txt").write_bytes(as_text(grid(RIGHT, names), "~").encode("cp1251"))
    check = check_file(window, tmp_path / "a.txt")
    pick(check.file_bar.boxes["encoding"], "Cyrillic")
    pick(check.file_bar.boxes["separator"], "other")
    QTest.keyClicks(window.focusWidget(), "~")
    hit(window, "Return")
    assert check.look.reading.responses.names == tuple(names) and read(check) == RIGHT.tolist()
    pick(check.file_bar.boxes["encoding"], "UTF-8")
    assert "cannot be read as utf-8" in said(check) and check.file_bar.boxes["encoding"].currentText() == "Cyrillic"


def test_the_columns_of_a_long_file_can_change_places(window):
    rows = [[f"S{person}", f"Q{item}", score] for (person, item), score in np.ndenumerate(RIGHT)]
    check = paste(window, [["person", "item", "score"], *rows])
    assert read(check) == RIGHT.tolist()
    click_heading(check, 1)
    from_menu(check.columns_button, "Person")
    assert read(check) == RIGHT.T.tolist()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7", "PDF"),
        (b"PK\x03\x04 and no more", "cut short"),
        (bytes(range(256)) * 9, "not a table"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_the_check_under_way_stays(window, tmp_path, content, cause):
    check = paste(window, with_ids(RIGHT))
    (tmp_path / "bad.csv").write_bytes(content)
    check_file(window, tmp_path / "bad.csv")
    assert "bad.csv" in check.problem.text() and cause in check.problem.text() and read(check) == RIGHT.tolist()


def test_nothing_to_paste(window):
    paste(window, [])
    assert "no cells to paste" in window.start.problem.text() and window.start.isVisible()
