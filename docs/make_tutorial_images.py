"""Remake the pictures in the tutorials by following them in the real window.

    python docs/make_tutorial_images.py

Run `irtdesk setup-stan` first. With no display, set QT_QPA_PLATFORM=offscreen.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QPushButton

from irtdesk.ui.application import Collector, application, keep_settings_in
from irtdesk.ui.main_window import MainWindow
from irtdesk.ui.style import choose_theme
from irtdesk.ui.tour import settle

IMAGES = Path(__file__).parent / "images"


def follow(window: MainWindow) -> None:
    workspace = window.workspace

    def press(text: str) -> None:
        buttons = workspace.page.findChildren(QPushButton)
        next(button for button in buttons if button.text() == text and button.isVisible()).click()
        settle(window)

    def picture(name: str) -> None:
        settle(window)
        workspace.page.grab().save(str(IMAGES / f"tutorial-{name}.png"), quality=0)

    window.open_example("maths")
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


def main() -> None:
    with TemporaryDirectory() as settings:
        keep_settings_in(Path(settings))
        application()
        choose_theme("light")
        window = MainWindow()
        Collector(window)
        window.resize(1240, 720)
        window.show()
        try:
            follow(window)
        finally:
            window.close()
            window.stop_work()


if __name__ == "__main__":
    main()
