"""A table as a spreadsheet's cells: full-precision numbers, and headings that stand without the window."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import IO, Any

import numpy as np
import pandas as pd

from irtdesk.content.table import Table, inert, shown
from irtdesk_engine.arrays import Ints
from irtdesk_engine.progress import SILENT, Progress

Cell = str | int | float | None
_BATCH = 10_000
"""Cells. A batch holds the GIL."""
_PLAIN_NUMBER = re.compile(r"(0|-?[1-9]\d{0,14})|-?(0|[1-9]\d{0,7})\.\d{0,6}[1-9]")


def headings(table: Table) -> list[str]:
    """A title that repeats, such as SE, also names the column that it belongs to."""
    counts, owner, titles = Counter(column.title for column in table.columns), "", []
    for column in table.columns:
        if column.quiet and column.format and counts[column.title] > 1:
            titles.append(f"{column.title} ({owner})")
        else:
            owner = column.title
            titles.append("Flag" if owner == "⚑" else owner)
    return titles


def rows_of(table: Table, rows: Ints | None = None, progress: Progress = SILENT) -> Iterator[tuple[Cell, ...]]:
    rows = np.arange(len(table)) if rows is None else rows
    readers = []
    for column in table.columns:
        progress.check()
        readers.append(_reader(table.frame[column.tip_key or column.key], column is table.columns[0]))
    step = max(50, _BATCH // max(1, len(readers)))
    for start in range(0, rows.size, step):
        progress.report(f"Writing {table.title}", start / rows.size)
        yield from zip(*(read(rows[start : start + step]) for read in readers), strict=True)


def write_csv(file: IO[bytes], table: Table, rows: Ints | None = None, progress: Progress = SILENT) -> None:
    """With the byte-order mark by which Excel knows UTF-8."""
    text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
    writer = csv.writer(text)
    writer.writerow(map(inert, headings(table)))
    for row in rows_of(table, rows, progress):
        writer.writerow(map(_written, row))
    text.detach()


def _written(cell: Cell) -> Cell:
    """A count in a column with gaps is a float, but should not read 15.0."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell
    return inert(cell) if type(cell) is str else cell


def _reader(values: "pd.Series[Any]", is_name: bool) -> Callable[[Ints], list[Cell]]:
    """From rows to their cells in this column."""
    array, convert = values.array, _as_numbers if _holds_typed_numbers(values, is_name) else _cells
    if isinstance(array, pd.Categorical):
        used = array.remove_unused_categories()
        distinct = np.array([*convert(used.categories), None], object)
        return lambda rows: distinct[used.codes[rows]].tolist()
    return lambda rows: convert(array[rows])


def _cells(array: Any) -> list[Cell]:
    values = np.asarray(array)
    if values.dtype == np.float32:  # otherwise 0.1 would be written as 0.10000000149
        values = values.astype(str).astype(np.float64)
    if values.dtype.kind == "f":
        return np.where(np.isnan(values), np.array(None), values).tolist()
    return [cell if type(cell) in (str, int) else _cell(cell) for cell in values.tolist()]


def _cell(value: Any) -> Cell:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.number):
        return None if math.isnan(value) else value.item() if isinstance(value, np.number) else value
    return shown(value) or None


def _holds_typed_numbers(values: "pd.Series[Any]", is_name: bool) -> bool:
    """Whether a column of labels, such as ages or IDs, is all numbers that lose nothing as numbers. 007 would."""
    if pd.api.types.is_numeric_dtype(values):
        return False
    return all(
        isinstance(text, str) and (not text or (_PLAIN_NUMBER.fullmatch(text) and not (is_name and text[0] == "-")))
        for text in values.dropna().unique().tolist()
    )


def _as_numbers(array: Any) -> list[Cell]:
    cells = _cells(array)
    return [(float if "." in cell else int)(cell) if isinstance(cell, str) and cell else None for cell in cells]
