"""The window goes before its jobs."""

import os
import sys
import threading

import pytest
from PySide6.QtWidgets import QWidget

from irtdesk.ui.parts.widgets import label, refill, row
from irtdesk.ui.state import precedence
from irtdesk.ui.tour import settle


@pytest.mark.skipif(sys.platform != "linux", reason="only there has a thread a niceness of its own")
def test_a_job_has_less_claim_on_the_cores_than_the_window(window, session):
    before, found = os.nice(0), []
    session.jobs.submit("a", "", lambda _: os.nice(0), found.append)
    settle(window)
    assert found[0] > before or before == 19
    assert os.nice(0) == before


def test_a_job_waits_while_the_window_paints_and_then_goes_on(window, session, monkeypatch):
    monkeypatch.setattr(precedence, "_LONGEST_PAUSE_SECONDS", 60)
    started, begun, checked, passed = threading.Event(), threading.Event(), threading.Event(), []

    def work(progress):
        started.set()
        begun.wait(60)
        progress.check()
        checked.set()

    class Slow(QWidget):
        def paintEvent(self, event):
            if not begun.is_set():
                begun.set()
                passed.append(checked.wait(0.2))

    session.jobs.submit("a", "", work, passed.append)
    assert started.wait(60)
    Slow(window).show()
    settle(window)
    assert passed == [False, None]


def test_new_widgets_show_side_by_side_in_place_of_the_old(window):
    owner, old, new = QWidget(window), label("old"), [label("one"), label("two")]
    owner.setLayout(row(inner := row(old)))
    owner.resize(300, 40)
    owner.show()
    refill(inner, new)
    assert [widget.isVisible() for widget in (old, *new)] == [False, True, True]
    settle(window)
    assert 0 < new[0].geometry().right() < new[1].geometry().left()
