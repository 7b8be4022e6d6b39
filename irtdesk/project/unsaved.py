"""Copies of unsaved work, which outlive a crash.

Each window has a folder of its own and holds a lock beside it. The system frees a lock when its process ends, so
a folder whose lock is free has been left behind.
"""

import json
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock

from irtdesk.project.document import Document
from irtdesk.project.files import replacing
from irtdesk.project.results import Results
from irtdesk.project.saved.file import save_project
from irtdesk_engine.progress import Progress

_LOOKING_SECONDS = 0.05
"""Another window holds a lock for a moment when it looks to see whether it is free."""


@dataclass(frozen=True)
class Home:
    """A project's file, as it was when last opened or saved."""

    path: Path
    stamp: tuple[int, int]

    @classmethod
    def of(cls, path: Path) -> Self:
        try:
            found = path.stat()
        except OSError:
            return cls(path, (0, 0))
        return cls(path, (found.st_mtime_ns, found.st_size))

    @property
    def was_changed(self) -> bool:
        """Whether something else has saved over it since."""
        return self.of(self.path).stamp not in (self.stamp, (0, 0))


class Copy:
    def __init__(self, folder: Path) -> None:
        self.folder, self.file, self._note = folder, folder / "work.irtdesk", folder / "about.json"
        self._lock = FileLock(folder.with_suffix(".lock"), thread_local=False)

    @classmethod
    def within(cls, parent: Path) -> Self:
        """Nothing is on disk until it is written."""
        return cls(parent / secrets.token_hex(8))

    def write(self, title: str, home: Home | None, document: Document, results: Results, progress: Progress) -> None:
        self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not self._lock.is_locked:
            self._lock.acquire(timeout=5)
        self.folder.mkdir(0o700, exist_ok=True)
        save_project(self.file, document, results, progress)
        with replacing(self._note, {}) as file:
            file.write(json.dumps([title, home and [str(home.path), *home.stamp]]).encode())

    def about(self) -> tuple[str, Home | None]:
        """What the work is called, and the project that it changes."""
        try:
            title, home = json.loads(self._note.read_bytes())
            return str(title), home and Home(Path(home[0]), (home[1], home[2]))
        except (OSError, ValueError, TypeError, LookupError):
            return "an analysis", None

    @property
    def time(self) -> float:
        """When it was written, or 0 if it never was."""
        try:
            return self.file.stat().st_mtime
        except OSError:
            return 0.0

    def claim(self) -> bool:
        """Take it, unless a running window has it."""
        with suppress(OSError):  # a timeout is one
            self._lock.acquire(timeout=_LOOKING_SECONDS)
        return self._lock.is_locked

    def release(self) -> None:
        """Leave it for a later window."""
        self._lock.release(force=True)

    def discard(self) -> None:
        if self._lock.is_locked:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.release()
            with suppress(OSError):
                self.folder.with_suffix(".lock").unlink()


def claim_newest(parent: Path) -> Copy | None:
    """Of the copies that were left behind. Those that were never finished are removed."""
    copies = [Copy(folder) for folder in {entry.with_suffix("") for entry in parent.glob("*")}]
    newest = None
    for copy in sorted(copies, key=lambda copy: -copy.time):
        if (newest is None or not copy.time) and copy.claim():
            if copy.time:
                newest = newest or copy
            else:
                copy.discard()
    return newest
