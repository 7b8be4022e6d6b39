import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import irtdesk_engine as irt
from irtdesk.resources import EXAMPLES
from irtdesk.ui.help.explorer import Explorer
from irtdesk.ui.shell.analysis_rows import FILE_ROLE
from irtdesk.ui.tour import settle
from window.driving import LEFT, cells, choose, numbers, open_file, pixel, press, turn_to

MATHS = pd.read_csv(EXAMPLES["maths"].path)
NAMES = list(MATHS.columns[2:])


@pytest.fixture(scope="module")
def fit():
    return irt.fit(MATHS[NAMES], "2pl")


def test_data_shows_the_cells_of_a_workbook(window, tmp_path):
    MATHS.to_excel(tmp_path / "marks.xlsx", index=False)
    open_file(window, tmp_path / "marks.xlsx")
    page = turn_to(window.workspace, "Data")
    assert cells(page.table, "id") == list(MATHS["Student"])
    assert cells(page.table, "item 4") == list(MATHS["I1"].astype(str))
    assert "787 people" in page.sentence.text() and "not as items: Group" in page.sentence.text()


def test_items_shows_the_estimates_and_the_selected_curve(maths, fit):
    page = turn_to(maths, "Items")
    assert cells(page.table, "item") == NAMES
    for key in ("a", "b", "se_a", "se_b"):
        np.testing.assert_allclose(numbers(page.table, key), fit.items[key], atol=0.006)
    assert cells(page.table, "flag")[:5] == ["⚠"] * 4 + [""]

    view = page.table.view
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(page.table.model.index(5, 2)).center())
    curve, observed = page.plot.figure.marks
    a, b = fit.items.loc["I2", ["a", "b"]]
    assert page.plot.figure.title.startswith("I2")
    np.testing.assert_allclose(curve.y, 1 / (1 + np.exp(-a * (curve.x - b))), atol=1e-4)
    assert observed.x.size == 15
    page.bins.setValue(6)
    settle(maths.window())
    assert page.plot.figure.marks[1].x.size == 6


@pytest.mark.parametrize("model", ["rasch", "2pl", "3pl"])
def test_the_item_table_shows_every_column_at_1280_pixels(maths, session, model):
    session.set_model(model)
    assert not turn_to(maths, "Items").table.view.horizontalScrollBar().maximum()


def test_a_clicked_curve_is_selected_everywhere(maths, fit):
    page = turn_to(maths, "Items")
    press(page, "Overlay")
    a, b = fit.items.loc["C1", ["a", "b"]]
    QTest.mouseClick(page.plot.canvas.viewport(), LEFT, pos=pixel(page.plot.canvas, -2, 1 / (1 + np.exp(a * (2 + b)))))
    assert page.table.model.name(page.table.view.currentIndex().row()) == "C1"
    assert turn_to(maths, "Wright map").plot.canvas.selected == "C1"


def test_a_rating_item_has_category_curves_and_thresholds(window):
    QTest.mouseClick(window.start.examples["rating"], LEFT)
    settle(window)
    categories, expected = turn_to(window.workspace, "Items").plot.figure.panels
    curves = np.array([mark.y for mark in categories.marks if mark.name])
    np.testing.assert_allclose(curves.sum(axis=0), 1)
    np.testing.assert_allclose(np.arange(5) @ curves, expected.marks[0].y)
    assert turn_to(window.workspace, "Wright map").plot.figure.marks[-1].y.size == 40


def test_huge_information_does_not_flatten_the_rest(maths, fit):
    page = turn_to(maths, "Information")
    highest_ordinary = fit.items["a"][4:].max() ** 2 / 4
    assert highest_ordinary < page.items.figure.y.range[1] < 1.2 * highest_ordinary
    assert "G1, G2, G3 and G4" in page.items.figure.note
    _, information, error = page.test.figure.marks
    np.testing.assert_allclose(error.y, information.y**-0.5)

    page.item_limit.setValue(400)
    settle(maths.window())
    assert (page.items.figure.y.range, page.items.figure.note) == ((0, 400), "")
    press(page, "Auto")
    press(page, "Grid")
    assert ["▲" in panel.title for panel in page.items.figure.panels] == [True] * 4 + [False] * 12


def test_wright_map_puts_items_at_their_difficulties_beside_everyone(maths, fit):
    plot = turn_to(maths, "Wright map").plot.figure
    ordered = fit.items["b"].sort_values()
    assert list(plot.x.names) == list(ordered.index)
    np.testing.assert_allclose(plot.marks[-1].y, ordered, atol=1e-3)
    assert plot.beside.marks[0].heights.sum() == 787


def test_people_follow_the_method_and_the_reference_group(maths, fit):
    page = turn_to(maths, "People")
    np.testing.assert_allclose(numbers(page.table, "theta"), fit.scores("eap")["theta"], atol=0.006)
    page.method.setCurrentText("ML")
    page.reference.setCurrentText("Group: block")
    settle(maths.window())
    raw = MATHS[NAMES].sum(axis=1)
    block = raw[MATHS["Group"] == "block"]
    np.testing.assert_allclose(numbers(page.table, "z"), (raw - block.mean()) / block.std(), atol=0.006)
    diagonal, theirs = page.against_raw.figure.marks[0], fit.scores("ml")["theta"][block.index]
    assert (diagonal.y, diagonal.slope) == pytest.approx((theirs.mean(), theirs.std()), abs=0.01)
    assert list(np.isnan(numbers(page.table, "theta"))) == list(raw.isin([0, 16]))

    open_file(maths.window(), EXAMPLES["lsat"].path)
    page = turn_to(maths, "People")
    assert page.up_to_date and page.reference.currentText() == "Everyone"


def test_the_sidebar_keeps_each_files_analyses_together(maths, session):
    session.drop(["G1"])
    open_file(maths.window(), EXAMPLES["lsat"].path)
    listed = maths.sidebar.analyses
    headings = [listed.item(row).data(FILE_ROLE) for row in range(listed.count())]
    assert headings == [EXAMPLES["maths"].path.name, "", EXAMPLES["lsat"].path.name]
    listed.setCurrentRow(1)
    assert session.spec.dropped == ("G1",)


def test_a_table_sorts_filters_and_copies(maths):
    table = turn_to(maths, "Items").table
    header, place = table.view.horizontalHeader(), [column.key for column in table.table.columns].index("a")
    spot = header.rect().center()
    spot.setX(header.sectionViewportPosition(place) + header.sectionSize(place) // 2)
    QTest.mouseClick(header.viewport(), LEFT, pos=spot)
    assert list(numbers(table, "a")) == sorted(numbers(table, "a"))
    QTest.keyClicks(table.filter, "e")
    assert sorted(cells(table, "item")) == ["E1", "E2", "E3", "E4"]
    press(table, "Copy")
    pasted = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert pasted[0][place] == "a"
    assert [float(line[place]) for line in pasted[1:]] == list(numbers(table, "a"))

    table.view.selectRow(0)
    QTest.keyClick(table.view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    settle(maths.window())
    assert QGuiApplication.clipboard().text().splitlines() == ["\t".join(pasted[1])]


def test_a_plot_reads_out_zooms_resets_and_saves(maths, tmp_path):
    view = turn_to(maths, "Information").test
    canvas, line = view.canvas, view.figure.marks[1]
    QTest.mouseMove(canvas.viewport(), pixel(canvas, -2, np.interp(-2, line.x, line.y)))
    assert canvas.hit.lines[0] == "Information" and canvas.hit.lines[1].startswith("Ability θ: −")

    QTest.mousePress(canvas.viewport(), LEFT, pos=pixel(canvas, -2, 6))
    QTest.mouseMove(canvas.viewport(), pixel(canvas, 0, 2))
    QTest.mouseRelease(canvas.viewport(), LEFT, pos=pixel(canvas, 0, 2))
    np.testing.assert_allclose([canvas.frames()[0].x, canvas.frames()[0].y], [(-2, 0), (2, 6)], atol=0.05)
    press(view, "Reset zoom")
    assert canvas.frames()[0].x == view.figure.x.range and not view.reset_button.isVisible()
    QTest.keyClick(canvas, Qt.Key.Key_Plus)
    assert view.reset_button.isVisible()

    press(view, "Copy")
    assert QGuiApplication.clipboard().image().width() == 1600
    view.save(tmp_path / "plot.png")
    view.save(tmp_path / "absent" / "plot.png")
    settle(maths.window())
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert "could not be saved" in maths.banner.message.text()


def test_the_explorer_follows_its_sliders(window):
    choose(window, "Help", "Curve explorer")
    explorer = window.findChild(Explorer)
    for name, hundredths in {"a": 200, "b": -100, "c": 25}.items():
        explorer.sliders[name].setValue(hundredths)
    curve = explorer.view.figure.marks[1]
    np.testing.assert_allclose(curve.y, 0.25 + 0.75 / (1 + np.exp(-2 * (curve.x + 1))))
    explorer.close()
