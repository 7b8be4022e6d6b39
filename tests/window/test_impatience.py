"""The window under a user who will not wait."""

import gc
import random
import threading
import weakref

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog

from irtdesk.resources import EXAMPLES
from irtdesk.ui.data_controls import DataControls
from irtdesk.ui.tick_list import TickList
from irtdesk.ui.tour import settle
from irtdesk_engine import Fit, InputError
from window.driving import open_responses, responses_of, simulated_scores, turn_to
from window.reading_back import slips
from window.wandering import Wanderer, assert_current, pause


@pytest.mark.parametrize("seed", range(2))
def test_a_random_walk_leaves_nothing_stale_or_broken(no_stan, window, maths, tmp_path, caplog, seed):
    rng = random.Random(seed)
    wanderer = Wanderer(window, rng, [EXAMPLES[name].path for name in ("maths", "rating")], tmp_path)
    for _ in range(12):
        # Each step starts from a settled window, so that the seed alone decides the walk.
        for _ in range(4):
            print(wanderer.step())
            wanderer.cancel(only_long=True)
            settle(window)
        assert_current(window)
        assert not slips(window)
    assert not [record for record in caplog.records if record.name == "irtdesk"]


@pytest.mark.parametrize("title", ["Overview", "Items", "Drop-out", "Model fit"])
def test_after_a_burst_of_changes_the_last_is_shown(window, maths, tmp_path, title):
    page, rng = maths.show_page(title), random.Random(title)
    wanderer = Wanderer(window, rng, [], tmp_path)
    for _ in range(25):
        rng.choice([wanderer.change_model, wanderer.drop, wanderer.undo, wanderer.cancel])()
        if maths.session.spec is None:
            maths.session.undo.redo()
        pause(rng.choice([0, 5]))
    window.open_example("rating")
    settle(window)
    assert maths.session.spec.data.name == EXAMPLES["rating"].title
    assert_current(window)
    assert page.error is None or isinstance(page.error, InputError)


def test_a_choice_of_people_survives_a_redraw_before_its_list_opens(window, maths):
    page = turn_to(maths, "Data")
    controls = page.findChild(DataControls)
    QTest.keyClick(controls.column, Qt.Key.Key_Down)
    name = controls.column.currentData()
    page.present(page.content)
    settle(window)
    assert controls.findChild(TickList).isVisible() and name
    controls.findChild(QDialog).reject()


def test_quitting_in_the_midst_of_work_leaves_no_thread_or_half_a_file(window, maths, tmp_path):
    (folder := tmp_path / "saved").mkdir()
    maths.show_page("Recovery").check.click()
    maths.export_menu.save(folder / "report.html")
    maths.session.set_model("3pl")
    assert len(maths.session.jobs.running) >= 3
    window.close_unasked()
    assert window.stop_work(60)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("irtdesk-job")]
    assert all(file.read_text("utf-8").rstrip().endswith("</html>") for file in folder.iterdir())


def test_old_fits_are_let_go(window, session):
    open_responses(window, responses_of(simulated_scores(200, 10)))
    window.workspace.show_page("Items")
    fits, names = [], session.spec.kept
    for number in range(1, 41):
        session.show(session.spec.dropping(name for at, name in enumerate(names) if number >> at & 1), "drop")
        settle(window)
        assert isinstance(session.fit, Fit)
        fits.append(weakref.ref(session.fit))
    gc.collect()
    assert not any(fit() for fit in fits[:25])
