import gc

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QGraphicsItem, QLineEdit, QWidget

from irtdesk.content.figure import Axis, Bars, Curves, HeatMap, Line, Plot, Points, Rule
from irtdesk.plots.axes import ticks
from irtdesk.plots.canvas import Canvas
from irtdesk.plots.frame import Look
from irtdesk.plots.panel import Panel
from irtdesk.plots.theme import DARK, LIGHT
from irtdesk.ui.parts.style import choose_theme
from irtdesk.ui.parts.widgets import column
from irtdesk.ui.tour import settle
from window.driving import LEFT, pixel, turn_to
from window.figures import X, assorted, grid_of, pixels, plot_of


@pytest.fixture
def canvas(qtbot):
    holder, canvas = QWidget(), Canvas()
    holder.setLayout(column(canvas, QLineEdit()))
    holder.resize(640, 480)
    qtbot.addWidget(holder)
    holder.show()
    qtbot.waitExposed(holder)
    yield canvas


def shown(canvas, figure=None):
    if figure is not None:
        canvas.set_figure(figure)
    while not canvas.complete:
        QApplication.processEvents()
    return pixels(canvas.grab().toImage())


def wheel(canvas, place, notches, keys=Qt.KeyboardModifier.NoModifier):
    spot, phase = QPointF(canvas.viewport().mapToGlobal(place)), Qt.ScrollPhase.NoScrollPhase
    turn = QPoint(0, 120 * notches)
    event = QWheelEvent(QPointF(place), spot, QPoint(), turn, Qt.MouseButton.NoButton, keys, phase, False)
    QApplication.sendEvent(canvas.viewport(), event)
    return event.isAccepted()


def drag(canvas, start, end):
    QTest.mousePress(canvas.viewport(), LEFT, pos=start)
    QTest.mouseMove(canvas.viewport(), end)
    QTest.mouseRelease(canvas.viewport(), LEFT, pos=end)


@pytest.mark.parametrize(
    ("mark", "inked", "blank"),
    [
        (Line(X, X**2, width=5, colour=1), (0.75, 0.5625), (0.55, 0.75)),
        (Line(X, 100 + 50 * X**2, width=5, colour=1, right=True), (0.75, 0.5625), (0.55, 0.75)),
        (Points(np.array([0.25]), np.array([0.65]), colour=1), (0.25, 0.65), (0.65, 0.25)),
        (Points(np.array([0.25]), np.array([9.0]), colour=1), (0.25, 0.985), (0.25, 0.015)),
        (Bars(np.array([0, 0.5, 1]), np.array([0.3, 0.9]), colour=1), (0.75, 0.65), (0.25, 0.65)),
        (HeatMap(np.array([[0, 1], [np.nan, 0]]), (0, 1), (0, 1), limit=1), (0.75, 0.25), (0.25, 0.75)),
        (HeatMap(np.array([[np.nan, 1], [np.nan, 9]]), (0, 1), (0, 1), colour=1), (0.75, 0.75), (0.25, 0.75)),
        (Rule(y=0.9, slope=-0.6, colour=1), (0.75, 0.45), (0.25, 0.45)),
    ],
)
def test_a_mark_is_drawn_at_its_values(canvas, mark, inked, blank):
    picture = shown(canvas, plot_of(mark, right=Axis("", (100, 150))))

    def redness(x, y):
        at = pixel(canvas, x, y)
        near = picture[at.y() - 2 : at.y() + 3, at.x() - 3 : at.x() + 4]
        return (near[..., 0] - near[..., 2]).max()

    assert redness(*inked) > 80 and redness(*blank) < 10


def test_a_panel_keeps_no_trace_of_earlier_plots(canvas):
    plots = assorted()
    first = [shown(canvas, plot) for plot in plots]
    for plot, picture in reversed(list(zip(plots, first, strict=True))):
        assert (shown(canvas, plot) == picture).all()


def test_nothing_piles_up_over_200_figures(canvas):
    def count(changes):
        for change in range(changes):
            shown(canvas, assorted()[change % 6])
        gc.collect()
        return len(canvas.scene().items()), sum(isinstance(thing, QGraphicsItem) for thing in gc.get_objects())

    assert count(6) == count(200)


def test_a_long_grid_has_panels_only_for_the_plots_in_view(canvas):
    shown(canvas, grid_of(600))
    for item in ("Q300", "Q599"):
        canvas.select(item)
        shown(canvas)
    panels = [item for item in canvas.scene().items() if isinstance(item, Panel)]
    assert len(panels) <= 12
    assert [panel.look.plot.item for panel in panels if panel.isVisible() and panel.look.outlined] == ["Q599"]

    heard = []
    canvas.item_clicked.connect(heard.append)
    canvas.item_opened.connect(heard.append)
    QTest.mouseClick(canvas.viewport(), LEFT, pos=QPoint(100, canvas.height() - 80))
    QTest.keyClick(canvas, Qt.Key.Key_Up)
    QTest.mouseDClick(canvas.viewport(), LEFT, pos=QPoint(300, canvas.height() - 80))
    assert heard == ["Q597", "Q596", "Q598"]


def test_the_wheel_scrolls_and_with_ctrl_zooms_about_the_pointer(canvas):
    shown(canvas, plot_of())
    place = pixel(canvas, 0.25, 0.75)
    assert not wheel(canvas, place, -1), "the page around must get it"
    wheel(canvas, place, 2, Qt.KeyboardModifier.ControlModifier)
    frame = canvas.frames()[0]
    assert np.ptp(frame.x) < 0.7 and frame.at(place.x(), place.y()) == pytest.approx((0.25, 0.75), abs=0.01)

    shown(canvas, grid_of(60))
    wheel(canvas, place, -1)
    assert canvas.verticalScrollBar().value() > 0 and canvas.frames()[0].x == (0, 1)


def test_keys_zoom_move_and_reset_within_limits(canvas):
    shown(canvas, plot_of())
    QTest.keyClick(canvas, Qt.Key.Key_Plus)
    QTest.keyClick(canvas, Qt.Key.Key_Right)
    np.testing.assert_allclose([canvas.frames()[0].x, canvas.frames()[0].y], [(0.18, 0.98), (0.1, 0.9)])
    QTest.keyClicks(canvas, "+" * 60)
    assert np.ptp(canvas.frames()[0].x) == pytest.approx(1e-4)
    QTest.keyClick(canvas, Qt.Key.Key_0)
    assert canvas.frames()[0].x == (0, 1)


def test_a_thin_drag_does_not_zoom_and_a_drag_on_an_axis_moves_along_it(canvas):
    shown(canvas, plot_of())
    drag(canvas, pixel(canvas, 0.2, 0.5), pixel(canvas, 0.6, 0.505))
    assert canvas.frames()[0].x == (0, 1)
    drag(canvas, pixel(canvas, 0.6, -0.03), pixel(canvas, 0.2, -0.03))
    np.testing.assert_allclose([canvas.frames()[0].x, canvas.frames()[0].y], [(0.4, 1.4), (0, 1)], atol=0.01)


def test_menus_drops_and_the_tab_key_are_left_to_the_window(canvas, qtbot):
    shown(canvas, plot_of())
    canvas.activateWindow()
    for button in (Qt.MouseButton.RightButton, LEFT):
        QTest.mouseClick(canvas.viewport(), button, pos=pixel(canvas, 0.5, 0.5))
    assert QApplication.activePopupWidget() is None and not canvas.viewport().acceptDrops()
    qtbot.waitUntil(canvas.hasFocus)
    QTest.keyClick(canvas, Qt.Key.Key_Tab)
    assert isinstance(QApplication.focusWidget(), QLineEdit)


def test_numbers_on_a_short_axis_do_not_touch(qapp):
    assert all(2 <= len(ticks(Axis(""), (0, top), 1.2)) <= 3 for top in np.linspace(1, 10, 91))


def test_a_page_that_was_hidden_comes_back_in_the_new_theme(window, maths):
    page = turn_to(maths, "Items")
    for name, theme in ("dark", DARK), ("light", LIGHT):
        turn_to(maths, "Data")
        choose_theme(name)
        settle(window)
        assert turn_to(maths, "Items") is page
        for widget in (page.plot.canvas, page.table.view.horizontalHeader()):
            assert widget.grab().toImage().pixelColor(2, 2).name() == theme.paper


def test_the_selected_item_is_named_once_among_its_points(canvas):
    x = np.array([-1.0, 0.0, 1.0])
    canvas.select("G1")
    shown(canvas, plot_of(*(Points(x, np.full(3, y), items=["G1"] * 3) for y in (0.3, 0.7))))
    strokes = canvas._panels[0].notes.strokes
    assert [call[-1] for name, calls, *_ in strokes if name == "drawText" for call in calls].count("G1") == 1


def test_a_crowd_of_curves_has_as_much_ink_on_a_fine_screen(qapp):
    names = [f"Q{n}" for n in range(100)]
    plot, inks = plot_of(Curves(X, np.linspace(0.1, 0.9, 100)[:, None] * X, names, [0] * 100)), []
    for ratio in (1, 2):
        view = pg.GraphicsView()
        Panel(view.scene()).display(Look(plot, QRectF(0, 0, 600, 400), pixel_ratio=ratio))
        image = QImage(600 * ratio, 400 * ratio, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            view.scene().render(painter, QRectF(image.rect()), QRectF(0, 0, 600, 400))
        colours = pixels(image)[:, 400 * ratio :]
        inks.append((colours[..., 2] - colours[..., 0]).clip(0).mean())
    assert inks[1] == pytest.approx(inks[0], rel=0.15)


def test_a_cell_with_one_person_can_be_seen(canvas):
    picture = shown(canvas, plot_of(HeatMap(np.array([[1.0, 500]]), (0, 1), (0, 1))))
    at = pixel(canvas, 0.25, 0.55)
    assert 255 - picture[at.y(), at.x(), 0] > 90


def test_a_long_axis_title_keeps_clear_of_the_heading(canvas):
    shown(canvas, Plot("Heading", Axis("x"), Axis("long " * 60), [Line(X, X)]))
    strokes = canvas._panels[0].notes.strokes
    box, turn = next((stroke.calls[0][0], stroke.transform) for stroke in strokes if stroke.transform)
    assert turn.mapRect(box).top() >= canvas.frames()[0].area.top() - 0.6 * box.height()
