"""A data set in a project file: its responses, how they were read, and the cells from which to read them again."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, Self

import numpy as np

from irtdesk.project.saved.answers import CELL, NAMES, RESPONSES
from irtdesk.project.saved.arrays import CODES, TEXTS, Array, within
from irtdesk.project.saved.forms import (
    COUNT,
    FLAG,
    TEXT,
    Choice,
    Many,
    Maybe,
    Packing,
    Record,
    Row,
    Shared,
    Unpacking,
    Via,
    pairs,
    require,
)
from irtdesk.project.spec import Dataset
from irtdesk_engine.data.files.kept import KeptWorkbook
from irtdesk_engine.data.files.source import Source
from irtdesk_engine.data.overrides import Overrides
from irtdesk_engine.data.plan import ColumnPlan, Decision, ItemPlan, Plan, RowPlan
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.data.rules.keys import Key
from irtdesk_engine.data.sheet import Column, Sheet, check_size


@dataclass(frozen=True)
class _FileName:
    """Where a file was. It is never opened with the project, but nothing may be saved over it."""

    in_full: bool = True
    name = "file name"

    def write(self, value: str | Path, out: Packing) -> str:
        return str(Path(value).absolute() if value and self.in_full else value)

    def read(self, saved: Any, source: Unpacking) -> str:
        name, folder = TEXT.read(saved, source), source.folder
        if folder is None or not name:
            return name
        beside, drive = folder / PureWindowsPath(name).name, Path(name).drive
        # Windows signs in to whichever server a path names, merely to see whether the file is there.
        is_foreign = drive.startswith(("\\", "/")) and drive.lower() != folder.drive.lower()
        has_moved = not is_foreign and not os.path.exists(name) and os.path.isfile(beside)  # noqa: PTH110, PTH113
        return str(beside) if is_foreign or has_moved else name


FILE_NAME = _FileName()
PATH = Via(FILE_NAME, str, Path)
_LAYOUT = Choice("wide", "long", "patterns", "items-in-rows", "strings")
_OMITTED, _REPEATS = Choice("missing", "wrong"), Choice("rows", "attempts", "first", "last")
_OPTIONS = Record(
    "data options",
    Overrides,
    {
        "sheet": Maybe(TEXT),
        "separator": Maybe(TEXT),
        "encoding": Maybe(TEXT),
        "header": Maybe(COUNT),
        "skip_rows": NAMES,
        "keep_rows": NAMES,
        "layout": Maybe(_LAYOUT),
        "long": NAMES,
        "count": Maybe(TEXT),
        "id": Maybe(TEXT),
        "items": NAMES,
        "also_items": NAMES,
        "background": NAMES,
        "ignore": NAMES,
        "rater": Maybe(TEXT),
        "group": Maybe(TEXT),
        "weight": Maybe(TEXT),
        "cluster": Maybe(TEXT),
        "key": Maybe(_FileName(in_full=False)),
        "missing": NAMES,
        "not_missing": NAMES,
        "omitted": Maybe(_OMITTED),
        "order": NAMES,
        "reverse": NAMES,
        "merge": NAMES,
        "repeats": Maybe(_REPEATS),
        "where": NAMES,
    },
)
_ROW_ROLE = Choice("data", "title", "header", "key", "maximum", "summary", "note", "blank", "skipped")
_ROLE = Choice(
    "item", "id", "name", "date", "total", "background", "group", "weight", "count", "rater", "ignored",
    "item name", "response", "key",
)  # fmt: skip
_SCORING = Record(
    "scoring",
    ItemPlan,
    {
        "name": TEXT,
        "categories": ("labels", NAMES),
        "scores": Many(Row(TEXT, COUNT)),
        "options": NAMES,
        "key": NAMES,
        "slips": NAMES,
    },
)
_PLAN = Record(
    "reading plan",
    Plan,
    {
        "options": ("overrides", _OPTIONS),
        "layout": _LAYOUT,
        "header": Maybe(COUNT),
        "rows": Many(Record("row role", RowPlan, {"row": COUNT, "role": _ROW_ROLE, "reason": TEXT})),
        "columns": Many(Record("column role", ColumnPlan, {"name": TEXT, "role": _ROLE, "reason": TEXT})),
        "items": Many(_SCORING),
        "omitted": _OMITTED,
        "repeats": _REPEATS,
    },
)
_DECISION = Record(
    "decision", Decision, {"topic": TEXT, "sentence": TEXT, "columns": NAMES, "values": NAMES, "cell": CELL}
)
_KEY = Record("key", Key, {"origin": TEXT, "named": pairs(TEXT, TEXT), "listed": NAMES}, partial(Key, is_apart=True))


def _check_sheet(sheet: Sheet) -> None:
    check_size(sheet.n_rows, sheet.n_columns)
    require(all(column.codes.size == sheet.n_rows for column in sheet.columns), "the columns differ in length")


_COLUMN = Record(
    "column",
    Column,
    {"codes": CODES, "values": Via(TEXTS, lambda values: values, partial(np.array, dtype=object))},
    check=lambda column: require(within(column.codes, 0, column.values.size - 1), "a cell has no value"),
)
_SHEET = Record("sheet", Sheet, {"name": TEXT, "columns": Many(_COLUMN)}, check=_check_sheet)


def _source(name: str, is_pasted: bool, table_bytes: bytes | None) -> Source:
    source = KeptWorkbook(name) if table_bytes is None else Source(name, table_bytes)
    source.is_pasted = is_pasted
    return source


_SOURCE = Record(
    "source",
    Source,
    {
        "name": TEXT,
        "pasted": ("is_pasted", FLAG),
        "bytes": ("table_bytes", Maybe(Via(Array(1, "uint8"), partial(np.frombuffer, dtype=np.uint8), bytes))),
    },
    _source,
)


@dataclass(frozen=True)
class _SavedData:
    name: str
    path: Path | None
    responses: Responses
    plan: Plan | None
    decisions: tuple[Decision, ...]
    source: Source | None
    sheet: Sheet | None
    key: Key | None

    @classmethod
    def of(cls, data: Dataset) -> Self:
        source = data.source
        sheet = source.sheet(data.sheet) if source and source.sheet_names else None
        return cls(data.name, data.path, data.responses, data.plan, data.decisions, source, sheet, data.key)

    def restored(self) -> Dataset:
        source, sheet = self.source, self.sheet
        require(isinstance(source, KeptWorkbook) == (sheet is not None), "a workbook, and only that, has a sheet")
        name = sheet.name if sheet else ""
        data = Dataset(self.name, self.responses, self.path, self.plan, self.decisions, source, name, self.key)
        if isinstance(source, KeptWorkbook) and sheet:
            # With no sheet named, the first is read.
            source.sheets = source.sheets | {name: sheet} if data.overrides.sheet else {name: sheet} | source.sheets
        if source and self.path:
            source.path = self.path
        if source and self.key:
            source.kept_keys[data.overrides.key] = self.key
        return data


_DATA = Record(
    "data",
    _SavedData,
    {
        "name": TEXT,
        "path": Maybe(PATH),
        "responses": RESPONSES,
        "plan": Maybe(_PLAN),
        "decisions": Many(_DECISION),
        "source": Maybe(Shared("sources", _SOURCE)),
        "sheet": Maybe(Shared("sheets", _SHEET)),
        "key": Maybe(_KEY),
    },
)
DATA = Shared("data", Via(_DATA, _SavedData.of, _SavedData.restored))
