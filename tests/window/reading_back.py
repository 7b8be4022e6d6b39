"""Every word that the window shows, for checks that hold on any page."""

import re
from dataclasses import fields, is_dataclass

from PySide6.QtWidgets import QAbstractButton, QLabel, QTableView, QWidget

_SLIP = re.compile(
    r"\b(nan|NaN|inf|None(?= *[,.)%]|$)(?<=.None))\b|<NA>|np\.(float|int|str)|\{\w*\}|−0\.0+(?![\d.])"
    r"|(?<![\d,.–])\b1 (people|items|answers|factors|pairs|groups|categories|points|responses)\b|Something went wrong"
)
_ROWS, _COLUMNS = 12, 25


def _described(value):
    """The strings of a page's content, which include those that are painted on its figures."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | list):
        for part in value[:40]:
            yield from _described(part)
    elif is_dataclass(value) and type(value).__module__.startswith("irtdesk.content"):
        for field in fields(value):
            yield from _described(getattr(value, field.name))


def shown_words(window):
    for widget in window.findChildren(QWidget):
        if not widget.isVisible():
            continue
        if isinstance(widget, QLabel | QAbstractButton):
            yield widget.text()
        elif isinstance(widget, QTableView) and (model := widget.model()):
            for row in range(min(model.rowCount(), _ROWS)):
                yield from (str(model.index(row, at).data() or "") for at in range(min(model.columnCount(), _COLUMNS)))
    if window.workspace.isVisible():
        yield from _described(window.workspace.page.content)


def slips(window):
    """Text that shows a missing number or a broken sentence."""
    return {text for text in shown_words(window) if _SLIP.search(text)}
