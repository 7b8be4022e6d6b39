"""The kinds of file that an analysis can be saved as. The window and `--out` both choose here, by a name's ending."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from irtdesk.export.cells import write_csv
from irtdesk.export.item_file import item_file
from irtdesk.export.work import Work
from irtdesk.project.files import Inputs, replacing
from irtdesk_engine.errors import InputError
from irtdesk_engine.findings import listing

Writer = Callable[[BinaryIO, Work], None]


def _item_csv(file: BinaryIO, work: Work) -> None:
    write_csv(file, item_file(work.context), progress=work.progress)


FORMATS: dict[str, Writer] = {
    ".csv": _item_csv,
}


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in FORMATS:
        raise InputError(
            f"{path.name} is not a kind of file that can be saved. The kinds are {listing(list(FORMATS), 9)}."
        )
    return FORMATS[path.suffix.lower()]


def export(work: Work, path: Path, spare: Inputs) -> None:
    """`spare` is for files that the document does not know of: its own are always spared."""
    write = writer_for(path)
    with replacing(path, {**spare, **work.document.inputs}, work.progress) as file:
        write(file, work)
