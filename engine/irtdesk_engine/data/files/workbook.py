"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
import python_calamine as calamine

from irtdesk_engine.data.sheet import Column, Part, Sheet, check_size, typed_part
from irtdesk_engine.errors import InputError
from irtdesk_engine.limits import check_limit
from irtdesk_engine.progress import Progress

_CELLS_PER_CHUNK = 200_000  # small, since other threads wait while a chunk is made
_SURELY_DATA = 100_000


class Workbook:
    def __init__(self, data: bytes) -> None:
        with _plain_errors():
            if data.startswith(b"PK"):
                members = zipfile.ZipFile(io.BytesIO(data)).infolist()
                check_limit("bytes once unpacked", sum(member.file_size for member in members))
            elif "EncryptedPackage".encode("utf-16-le") in data:
                raise calamine.PasswordError
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        self.names = tuple(sheet.name for sheet in sheets)
        self._visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        self._sizes: dict[str, int] = {}
        self._loaded: dict[str, calamine.CalamineSheet] = {}

    def likeliest_first(self, progress: Progress) -> list[str]:
        """The visible sheets in their own order, but with those far smaller than the largest last."""
        for name in self._visible:
            progress.report(f"Reading the sheet {name}")
            if name not in self._sizes:
                self._load(name)
            if self._sizes[name] >= _SURELY_DATA:
                break
        largest = max(self._sizes.values(), default=0)
        return sorted(self._visible or self.names, key=lambda name: self._sizes.get(name, 0) < largest / 3)

    def sheet(self, name: str, progress: Progress) -> Sheet:
        if name not in self._loaded:
            self._load(name)
        cells = self._loaded.pop(name)
        if cells.start is None or cells.end is None:
            return Sheet((), name)
        height, width = cells.end[0] + 1, cells.end[1] + 1
        check_size(height, width)
        parts: list[list[Part]] = [[] for _ in range(width)]
        rows, done = cells.iter_rows(), 0
        while chunk := list(islice(rows, max(_CELLS_PER_CHUNK // width, 100))):
            progress.report(f"Reading the sheet {name}", done / height)
            grid = np.full((len(chunk), width), "", object)
            grid[:, width - len(chunk[0]) :] = chunk  # rows come without the empty columns on their left
            for held, column in zip(parts, grid.T, strict=True):
                held.append(typed_part(column))
            done += len(chunk)
        return Sheet(tuple(Column.joined(held) for held in parts), name)

    def _load(self, name: str) -> None:
        with _plain_errors():
            cells = self._loaded[name] = self._book.get_sheet_by_name(name, load_merged_cells=False)
        self._sizes[name] = cells.height * cells.width


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError as error:
        raise InputError("It is protected by a password. Save a copy without one.") from error
    except (calamine.CalamineError, zipfile.BadZipFile, OSError) as error:
        if sizes := re.search(r"(\d+) cells requested, max (\d+)", str(error)):
            raise InputError(
                f"A sheet spans {int(sizes[1]):,} cells, and the limit for a workbook is {int(sizes[2]):,}. "
                "Delete any stray cell far from the data, or save the sheet as CSV."
            ) from error
        raise InputError("It is cut short or damaged, or is not a workbook.") from error
