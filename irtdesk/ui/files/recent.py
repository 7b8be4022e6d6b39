"""The files opened lately."""

from pathlib import Path

from PySide6.QtCore import QSettings

_MOST = 8


def files() -> list[Path]:
    names = QSettings().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def remember(path: Path) -> None:
    paths = [path, *(other for other in files() if other != path)]
    QSettings().setValue("recent", [str(other) for other in paths[:_MOST]])


def forget() -> None:
    QSettings().remove("recent")
