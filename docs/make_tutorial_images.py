"""Remake the pictures in the README and the tutorials by following them in the real window.

    python docs/make_tutorial_images.py

Run `irtdesk setup-stan` first. With no display, set QT_QPA_PLATFORM=offscreen.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtWidgets import QPushButton

from irtdesk.ui.application import Collector, application, keep_settings_in
from irtdesk.ui.main_window import MainWindow
from irtdesk.ui.style import choose_theme
from irtdesk.ui.tour import settle
from irtdesk_engine import BayesOptions

IMAGES = Path(__file__).parent / "images"


def simulated_quiz() -> str:
    """As cells copied from a spreadsheet."""
    rng, key = np.random.default_rng(3), np.array(list("BADCCABD"))
    knows = rng.logistic(size=(60, key.size)) < rng.normal(0.3, 1.3, (60, 1))
    chosen = np.where(knows, key, rng.choice(list("ABCD"), knows.shape)).astype(object)
    chosen[4, 2], chosen[9, 6] = "7", ""
    rows = [
        ["Simulated quiz"],
        ["Student", "Class", *(f"Q{n + 1}" for n in range(key.size)), "Total"],
        ["Key", "", *key],
    ]
    rows += [[f"{n + 1:03}", f"7{'ab'[n % 2]}", *row, str((row == key).sum())] for n, row in enumerate(chosen)]
    return "\n".join("\t".join(row) for row in rows)


def follow(window: MainWindow) -> None:
    workspace = window.workspace

    def press(text: str) -> None:
        buttons = workspace.page.findChildren(QPushButton)
        next(button for button in buttons if button.text() == text and button.isVisible()).click()
        settle(window)

    def picture(name: str) -> None:
        settle(window)
        workspace.page.grab().save(str(IMAGES / f"tutorial-{name}.png"), quality=0)

    workspace.paste_cells(simulated_quiz())
    settle(window)
    workspace.check.grab().save(str(IMAGES / "import-check.png"), quality=0)
    workspace.check.end()

    window.open_example("maths")
    for title, theme in (("Information", "dark"), ("Items", "light"), ("Overview", "light")):
        settle(window)
        choose_theme(theme)
        workspace.show_page(title)
        settle(window)
        window.grab().save(str(IMAGES / f"{title.lower()}.png"), quality=0)
    picture("overview")
    press("Drop")
    press("See what it changed")
    picture("drop-out")
    workspace.page.pass_mark.on.click()
    settle(window)
    workspace.page.pass_mark.raw.setValue(9)
    press("What moved")
    picture("pass-mark")
    workspace.page.name.setText("Final test")
    press("Keep as")
    workspace.show_page("Compare")
    settle(window)
    press("Fit all models")
    picture("compare")

    window.open_example("scouting")
    settle(window)
    workspace.show_page("Overview")
    settle(window)
    press("Fit the hierarchical model")
    for title, name in (("Sampler", "sampler"), ("Wright map", "wright-map"), ("Items", "curves")):
        workspace.show_page(title)
        workspace.session.select("A04")
        picture(f"scouting-{name}")
    session = workspace.session
    session.show(replace(session.spec, bayes=BayesOptions(step_sd="item")), "change of options")
    session.refit()
    workspace.show_page("Compare/Prediction")
    settle(window)
    press("Cross-validate all")
    picture("scouting-prediction")


def main() -> None:
    with TemporaryDirectory() as settings:
        keep_settings_in(Path(settings))
        application()
        choose_theme("light")
        window = MainWindow()
        Collector(window)
        window.resize(1280, 720)
        window.show()
        try:
            follow(window)
        finally:
            window.close_unasked()
            window.stop_work()


if __name__ == "__main__":
    main()
