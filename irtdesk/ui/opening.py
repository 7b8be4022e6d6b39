"""From a path to an open data set."""

from pathlib import Path

from irtdesk.project.spec import Dataset
from irtdesk.ui import recent
from irtdesk.ui.session import Session
from irtdesk_engine.data.files.source import Source
from irtdesk_engine.data.reading import examine

OPEN = "open"


def open_file(session: Session, path: Path, title: str = "") -> None:
    """Read in a job. If that fails, the open work is untouched. Only an example has a `title`."""

    def opened(data: Dataset) -> None:
        if not title:
            recent.remember(path)
        session.open(data)

    session.jobs.submit(
        OPEN,
        f"Reading {title or path.name}",
        lambda progress: Dataset.of(examine(Source(path), progress=progress), title),
        opened,
    )
