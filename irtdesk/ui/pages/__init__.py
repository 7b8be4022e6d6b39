"""The pages, one module each, in the order of the sidebar."""

from typing import Any

from irtdesk.ui.page import Page
from irtdesk.ui.pages.data import DataPage
from irtdesk.ui.pages.information import InformationPage
from irtdesk.ui.pages.items import ItemsPage
from irtdesk.ui.pages.people import PeoplePage
from irtdesk.ui.pages.wright import WrightPage

PAGES: tuple[type[Page[Any, Any]], ...] = (
    DataPage,
    ItemsPage,
    InformationPage,
    WrightPage,
    PeoplePage,
)
FIRST_PAGE: type[Page[Any, Any]] = ItemsPage
"""The page that opens with the first file."""
