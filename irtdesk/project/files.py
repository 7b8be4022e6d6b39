"""The one way to write a user's file: whole or not at all, and never over a file that an analysis reads."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from irtdesk_engine.errors import InputError
from irtdesk_engine.progress import SILENT, Progress

Inputs = Mapping[Path, str]
"""Files that must not be replaced, and what each holds, such as "the responses"."""
_DRAFT = ".irtdesk-{}.tmp"
_ABANDONED_SECONDS = 3600


def check_target(path: Path, spare: Inputs) -> Path:
    """The file that saving would replace, with links followed. Call it early too, so that a slip costs no work."""
    with _explained(path):
        target = Path(os.path.realpath(path))
        for other, what in spare.items():
            # The same file can have many names: links, and other cases or spellings of one name.
            # The other may be in a colleague's folder, of which Path.exists would complain.
            if target.exists() and os.path.exists(other) and target.samefile(other):  # noqa: PTH110
                raise InputError(f"{path.name} holds {what}, so it was not replaced. Choose another name.")
        if not target.parent.is_dir():
            raise InputError(f"{path.name} could not be saved: there is no folder {path.parent}.")
        if target.exists() and not target.is_file():
            raise InputError(f"{path.name} could not be saved: that is the name of a folder or a device.")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{path.name} is read-only, so it was not replaced. Choose another name.")
        return target


@contextmanager
def replacing(path: Path, spare: Inputs, progress: Progress = SILENT) -> Iterator[BinaryIO]:
    """A new file, which takes the place of `path` only if the block ends well and the job was not cancelled."""
    target = check_target(path, spare)
    draft = target.with_name(_DRAFT.format(secrets.token_hex(6)))
    _remove_old_drafts(target.parent)
    with _explained(path):
        try:
            with draft.open("xb") as file:
                if target.exists():
                    with suppress(OSError):  # some drives have no permissions
                        shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            progress.check()
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


def _remove_old_drafts(folder: Path) -> None:
    """A save that was killed leaves its draft, hidden and full of responses."""
    with suppress(OSError):
        for draft in folder.glob(_DRAFT.format("[0-9a-f]" * 12)):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        advice = " Is it open in another program, or is its folder read-only?" * isinstance(error, PermissionError)
        kept = " The earlier file is unchanged." * os.path.isfile(path)  # noqa: PTH113, as Path.is_file may fail too
        raise InputError(f"{path.name} could not be saved: {cause}.{advice}{kept}") from error
