import os
import subprocess
import sys

import pytest

from irtdesk.resources import EXAMPLES
from irtdesk.ui.pages import PAGES
from irtdesk.ui.system import obstacle

linux = pytest.mark.skipif(not sys.platform.startswith("linux"), reason="only Linux lacks Qt's libraries")

LAUNCH = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from irtdesk.ui import application
from irtdesk.ui.main_window import MainWindow

application.keep_settings_in(Path(sys.argv[1]))
load = MainWindow.load_in_background

def watched(window):
    assert window.isVisible() and not {"numpy", "pandas", "numba"} & set(sys.modules)
    load(window)
    def check():
        if not window.starting and window.workspace.session.fit:
            print(window.workspace.session.fit.responses.n_persons)
            window.close()
    QTimer(window, interval=20, timeout=check).start()

MainWindow.load_in_background = watched
sys.exit(application.run(example="maths"))
"""


def python(*words):
    """Memory is spoilt as it is freed, so that any later use of it shows."""
    spoiling = {**os.environ, "PYTHONMALLOC": "debug"}
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, timeout=300, env=spoiling)


def test_the_window_shows_before_the_engine_is_imported_and_then_opens_its_file(tmp_path):
    done = python("-c", LAUNCH, str(tmp_path))
    assert (done.returncode, done.stdout.split()[:1]) == (0, ["787"]), done.stderr


def test_a_command_that_draws_pictures_ends_cleanly(tmp_path):
    done = python("-m", "irtdesk", "fit", str(EXAMPLES["maths"].path), "--out", str(tmp_path / "report.html"))
    assert (done.returncode, (tmp_path / "report.html").is_file()) == (0, True), done.stderr


def test_self_test_saves_a_picture_of_each_page(tmp_path):
    command = "import sys; from irtdesk.cli.main import main; sys.exit(main())"
    done = python("-c", command, "self-test", "--out", str(tmp_path))
    assert done.returncode == 0, done.stdout + done.stderr
    wanted = {f"{name}-{page.title.lower().replace(' ', '-')}.png" for name in EXAMPLES for page in PAGES}
    wanted |= {"import-check.png", "import-check-question.png", "import-check-keyed.png"}
    assert wanted <= {file.name for file in tmp_path.iterdir()}


@linux
def test_missing_libraries_are_named_with_their_packages():
    def loads(library):
        return library not in ("libEGL.so.1", "libxcb-cursor.so.0")

    assert "sudo apt install libegl1 libxcb-cursor0\n" in obstacle({}, loads)
    assert "sudo apt install libegl1\n" in obstacle({"QT_QPA_PLATFORM": "offscreen"}, loads)


@linux
def test_no_display_is_explained():
    assert "no display" in obstacle({}, lambda _: True)
    assert obstacle({"QT_QPA_PLATFORM": "offscreen"}, lambda _: True) == ""
