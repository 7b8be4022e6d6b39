"""SPSS and Stata files, with their labels and declared missing values."""

import io
from dataclasses import replace
from typing import Any

import numpy as np

from irtdesk_engine.data.cells import Value, value_of
from irtdesk_engine.data.sheet import CELLS_PER_CHUNK, Column, Part, Sheet, as_text, check_size, typed_part
from irtdesk_engine.errors import InputError
from irtdesk_engine.limits import check_limit
from irtdesk_engine.progress import Progress


def read_labelled(data: bytes, program: str, progress: Progress) -> Sheet:
    import pyreadstat

    read = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    try:
        _, about = read(io.BytesIO(data), metadataonly=True, user_missing=True)
        names, height = about.column_names, about.number_rows or 0
        check_size(height, len(names))
        check_limit("answers", height)
        parts: list[list[Part]] = [[(np.zeros(1, np.int8), [name])] for name in names]
        # Each chunk is found by reading from the start, so their number is kept small.
        step, done = max(CELLS_PER_CHUNK // 4 // max(len(names), 1), height // 16, 1), 0
        while True:
            progress.report("Reading the file", done / height if height else None)
            chunk, found = read(io.BytesIO(data), row_offset=done, row_limit=step, user_missing=True)
            for held, (_, cells) in zip(parts, chunk.items(), strict=False):
                held.append(typed_part(cells))
            for name, codes in found.missing_user_values.items():  # Stata's are known only once they are met
                about.missing_user_values.setdefault(name, []).extend(codes)
            done += len(chunk)
            if len(chunk) < step or done == height:
                break
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"This {program} file is cut short or damaged.") from error
    columns = (_described(Column.joined(held), name, about) for name, held in zip(names, parts, strict=True))
    return Sheet(tuple(columns), has_names=True)


def _described(column: Column, name: str, about: Any) -> Column:
    missing: set[Value] = {value_of(as_text(code)) for code in about.missing_user_values.get(name, ())}
    for span in about.missing_ranges.get(name, ()):
        if isinstance(span["lo"], str):
            missing.add(value_of(span["lo"]))
        else:
            values = map(value_of, column.values)
            missing.update(value for value in values if isinstance(value, float) and span["lo"] <= value <= span["hi"])
    labels = {
        float(code): str(label)
        for code, label in about.variable_value_labels.get(name, {}).items()
        if not isinstance(code, str) and not any(span["lo"] <= code <= span["hi"] for span in _spans(about, name))
    }
    description = about.column_names_to_labels.get(name) or ""
    return replace(column, description=description, labels=labels, declared_missing=frozenset(missing))


def _spans(about: Any, name: str) -> list[dict[str, float]]:
    return [span for span in about.missing_ranges.get(name, ()) if not isinstance(span["lo"], str)]
