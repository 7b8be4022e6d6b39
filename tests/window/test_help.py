import platform
import subprocess
import sys
from importlib.metadata import version

from PySide6.QtCore import QCoreApplication, QPoint, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from irtdesk.resources import MANUAL
from irtdesk.ui.help.about import About
from irtdesk.ui.help.manual import Manual, anchor_of
from window.driving import choose


def manual_of(window):
    choose(window, "Help", "Manual")
    return window.findChild(Manual)


def test_the_manual_lists_and_shows_every_page(window):
    manual, shown = manual_of(window), set()
    for row in range(manual.contents.count()):
        manual.contents.setCurrentRow(row)
        assert manual.text.toPlainText().startswith(manual.contents.currentItem().text().replace("`", ""))
        shown.add(manual.page)
    assert shown == set(MANUAL.rglob("*.md"))


def test_pictures_fit_the_page(window):
    text = manual_of(window).text
    picture = text.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("images/tutorial-overview.png"))
    assert 300 < picture.deviceIndependentSize().width() < text.width() and not text.horizontalScrollBar().maximum()


def test_a_link_leads_to_its_heading_and_back(window):
    manual = manual_of(window)
    start = manual.page
    manual.text.verticalScrollBar().setValue(150)
    manual.text.anchorClicked.emit(QUrl("installing.md#with-python"))
    QCoreApplication.processEvents()
    top = manual.text.cursorForPosition(QPoint(40, 16))
    assert (manual.page.name, top.block().text()) == ("installing.md", "With Python")
    manual.back.click()
    assert (manual.page, manual.text.verticalScrollBar().value()) == (start, 150)
    assert anchor_of("6. Settle it, by drop-out") == "6-settle-it-by-drop-out"


def test_only_a_link_to_the_web_leaves_the_manual(window, monkeypatch):
    opened, manual = [], manual_of(window)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda link: opened.append(link.toString()))
    for link in ("https://example.org", "no-such-page.md", "methods/models.md"):
        manual.text.anchorClicked.emit(QUrl(link))
    assert (opened, manual.page.name) == (["https://example.org"], "models.md")


def test_searching_keeps_the_pages_that_have_the_words(window):
    manual = manual_of(window)
    QTest.keyClicks(manual.search, "portable ARCHIVE")
    left = [entry.text() for entry in map(manual.contents.item, range(manual.contents.count())) if not entry.isHidden()]
    assert "Installing" in left and len(left) < 4
    assert manual.text.textCursor().selectedText().lower() == "portable archive"


def test_the_about_box_copies_the_versions(window):
    choose(window, "Help", "About")
    next(b for b in window.findChild(About).findChildren(QPushButton) if b.text() == "Copy the versions").click()
    lines = QGuiApplication.clipboard().text().splitlines()
    wanted = {f"IRT Desk {version('irtdesk')}", f"Python {platform.python_version()}", f"Numba {version('numba')}"}
    assert wanted <= set(lines)


def test_a_file_that_macos_hands_over_is_announced():
    code = """
from pathlib import Path
from PySide6.QtCore import QUrl
from PySide6.QtGui import QFileOpenEvent
from irtdesk.ui.application import application
app = application()
app.file_wanted.connect(lambda file: print(file == Path("/a b.irtdesk")))
app.sendEvent(app, QFileOpenEvent(QUrl.fromLocalFile("/a b.irtdesk")))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout.strip()) == (0, "True"), done.stderr
