import gc
import sys
import threading
import weakref

import numpy as np
import pytest

from irtdesk.content.common import NotApplicable
from irtdesk.ui import application
from irtdesk.ui.parts.page import Page
from irtdesk.ui.parts.widgets import label
from irtdesk.ui.state import session as session_module
from irtdesk.ui.tour import settle
from irtdesk_engine import Cancelled, Remedy
from window.driving import press
from window.wandering import endless


def test_work_runs_off_the_gui_thread_and_reports_on_it(window, session):
    seen = []
    session.jobs.submit(
        "a", "", lambda _: threading.get_ident(), lambda worker: seen.extend([worker, threading.get_ident()])
    )
    settle(window)
    assert seen[0] != seen[1] == threading.get_ident()


def test_a_stale_result_is_dropped(window, session, qtbot):
    seen, started, release = [], threading.Event(), threading.Event()
    session.jobs.submit("a", "", lambda _: started.set() or release.wait(), seen.append, seen.append)
    assert started.wait(10)
    session.jobs.submit("a", "", lambda _: "new", seen.append)
    settle(window)
    release.set()
    qtbot.wait(30)
    assert seen == ["new"]


def test_long_jobs_show_progress_hold_nothing_up_and_stop(window, session, qtbot):
    seen, status = [], window.workspace.status
    for key in range(5):
        session.jobs.submit(key, "", endless, seen.append, seen.append, long=True)
    session.jobs.submit("quick", "", lambda _: "done", seen.append)
    qtbot.waitUntil(
        lambda: seen == ["done"] and status.activity.text() == "Working…" and status.cancel_button.isVisible()
    )
    status.cancel_button.click()
    assert isinstance(seen[1], Cancelled) and len(session.jobs.running) == 4


def test_a_wait_says_when_it_is_for_compiling(window, maths, session, monkeypatch, qtbot):
    monkeypatch.setattr(session_module, "_LOADING_SECONDS", -1)
    monkeypatch.setattr(session_module.irt, "warm_up", endless)
    session.warm_up()
    page = maths.show_page("People")
    assert page.notice.detail.isVisible() and "Compiling" in page.notice.detail.text()


class RaschOnly(Page):
    title, question = "Trial", ""

    def build(self):
        self.presented = []
        return label()

    @staticmethod
    def compute(context, options):
        if context.spec.model == "2pl":
            raise NotApplicable("This needs the Rasch model.", Remedy("model", "Use Rasch", value="rasch"))
        return [context.fit.latent_sd] if context.spec.model == "rasch" else 1 / 0

    def present(self, content):
        self.presented.append(content)


@pytest.fixture
def page(window, maths, session):
    page = RaschOnly(session)
    maths.addWidget(page)
    settle(window)
    return page


def test_a_page_that_does_not_apply_offers_the_step_and_remembers_its_content(window, page, session):
    assert page.notice.message.text() == "This needs the Rasch model."
    press(page, "Use Rasch")
    first = page.content
    assert first == [session.fit.latent_sd]
    session.undo.undo()
    settle(window)
    session.undo.redo()
    assert page.content is first and not page.notice.isVisible()


def test_a_fault_in_a_page_is_shown_in_place(window, page, session):
    session.set_model("3pl")
    settle(window)
    assert "ZeroDivisionError" in page.notice.message.text() and session.fit is not None


class Slow(RaschOnly):
    release = threading.Event()

    @staticmethod
    def sketch(context, options):
        return "sketch"

    @staticmethod
    def compute(context, options):
        Slow.release.wait(30)
        return "whole"


def test_a_slow_page_shows_its_sketch_meanwhile_and_does_not_remember_it(window, maths, session, qtbot):
    maths.addWidget(page := Slow(session))
    qtbot.waitUntil(lambda: page.presented == ["sketch"], timeout=30_000)
    assert not page.up_to_date and not page.notice.isVisible()
    Slow.release.set()
    settle(window)
    page.refresh()
    assert page.presented == ["sketch", "whole"] and page.up_to_date


def test_a_fault_in_a_callback_does_not_leave_the_window_looking_busy(window, session, qtbot):
    running = []
    session.jobs.changed.connect(lambda: running.append(len(session.jobs.running)))
    with qtbot.captureExceptions() as raised:
        session.jobs.submit("a", "", lambda _: 0, lambda zero: 1 / zero)
        settle(window)
    assert len(raised) == 1 and running == [1, 0]


def test_a_failed_job_lets_go_of_its_data_with_no_collection(window, session):
    held = []

    def work(_):
        held.append(weakref.ref(data := np.zeros(1)))
        raise NotApplicable(str(data))

    session.jobs.submit("a", "", work, print, lambda _: None)
    settle(window)
    assert held[0]() is None


@pytest.mark.parametrize(("longest", "imports", "is_set_aside"), [(-1, 0, True), (60, 1, True), (60, 0, False)])
def test_what_was_imported_or_slow_to_scan_is_not_scanned_again(window, monkeypatch, longest, imports, is_set_aside):
    monkeypatch.setattr(application, "_LONGEST_SCAN_SECONDS", longest)
    collector = application.Collector(window)
    try:
        collector._collect()
        frozen, left = gc.get_freeze_count(), [[] for _ in range(10_000)]
        if imports:
            monkeypatch.setitem(sys.modules, "a_library", sys)
        collector._collect()
        assert (gc.get_freeze_count() > frozen + len(left) / 2) == is_set_aside
    finally:
        collector.deleteLater()
        gc.unfreeze()
