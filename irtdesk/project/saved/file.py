"""Saving and opening a project."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

from irtdesk.project.document import Document
from irtdesk.project.files import replacing
from irtdesk.project.results import Results
from irtdesk.project.saved.archive import Damaged, read_archive, write_archive
from irtdesk.project.saved.contents import CONTENTS, Contents
from irtdesk.project.saved.forms import Packing, Unpacking, require
from irtdesk_engine.errors import InputError
from irtdesk_engine.progress import SILENT, Progress

SUFFIX = ".irtdesk"
FORMAT = "IRT Desk project"
VERSION = 1


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(path: Path, document: Document, results: Results, progress: Progress = SILENT) -> None:
    with replacing(path, document.inputs, progress) as file:
        write_project(file, document, results, progress)


def write_project(file: BinaryIO, document: Document, results: Results, progress: Progress = SILENT) -> None:
    """It is read back first, so that a project that would not open never takes the place of one that does."""
    progress.report("Saving the project")
    # Data whose analyses were all deleted must not travel on in the file.
    used = {analysis.spec.data for analysis in document.analyses}
    document = replace(document, structures=tuple(pair for pair in document.structures if pair[0] in used))
    out = Packing()
    contents = CONTENTS.write(Contents.of(document, results), out)
    top = {"format": FORMAT, "version": VERSION, "saved_by": version("irtdesk"), "contents": contents}
    try:
        _read(contents, Unpacking(out.tables, out.array), progress.within("Saving the project", 0))
        write_archive(file, top | {"tables": out.tables}, out.arrays, progress)
    except Damaged as error:
        raise AssertionError(f"The project would not open again: {error}") from error
    except InputError as error:
        raise InputError(f"The project is too large to save. {error} Delete some analyses.") from error


def open_project(path: Path, progress: Progress = SILENT, in_place: bool = True) -> tuple[Document, Results]:
    """Nothing is fitted, and no other file is read. Data that have moved are looked for beside one `in_place`."""
    try:
        if path.exists() and not path.is_file():
            raise InputError("That is the name of a folder or a device.")
        with read_archive(path, progress) as archive:
            top = _of_this_version(archive.contents())
            folder = path.absolute().parent if in_place else None
            return _read(top["contents"], Unpacking(top["tables"], archive.array, folder), progress)
    except Damaged as error:
        raise InputError(f"{path.name} is damaged, or is not a project, and cannot be opened ({error}).") from error
    except InputError as error:
        raise InputError(f"{path.name} cannot be opened. {error}") from error
    except FileNotFoundError as error:
        raise InputError(f"{path.name}: There is no such file.") from error
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {str(error.strerror).lower()}.") from error


def _of_this_version(top: Any) -> dict[str, Any]:
    require(type(top) is dict and top.get("format") == FORMAT, "it has no list of contents")
    number = top.get("version")
    if type(number) is int and VERSION < number < 1_000_000:
        raise InputError(
            f"It was saved by a newer IRT Desk, in format {number}, and this one ({version('irtdesk')}) "
            f"reads up to format {VERSION}. Update IRT Desk to open it."
        )
    require(type(number) is int and number == VERSION, "it has no format version")
    is_whole = top.keys() == {"format", "version", "saved_by", "contents", "tables"} and type(top["tables"]) is dict
    require(is_whole, "its list of contents is incomplete")
    return top


def _read(contents: Any, source: Unpacking, progress: Progress) -> tuple[Document, Results]:
    try:
        return CONTENTS.read(contents, source).restored(progress)
    except RecursionError:
        raise Damaged("its findings are nested too deeply") from None
