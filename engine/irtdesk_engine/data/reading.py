"""From a file to `Responses`."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from irtdesk_engine.data.responses import Item, Responses
from irtdesk_engine.errors import InputError
from irtdesk_engine.progress import SILENT, Progress


def read(path: str | Path, *, progress: Progress = SILENT, **options: Any) -> Responses:
    """Read a tidy file with one row per person."""
    path = Path(path)
    progress.report(f"Reading {path.name}")
    try:
        table = pd.read_excel(path, engine="calamine") if path.suffix == ".xlsx" else pd.read_csv(path)
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} could not be read: {error}") from error
    count, weight, wanted = options.get("count"), options.get("weight"), options.get("items")
    if count:
        table = table.loc[table.index.repeat(table.pop(count))].reset_index(drop=True)
    names = list(table.columns)
    if wanted:
        ranges = [part.split(":") for part in (wanted.split(",") if isinstance(wanted, str) else wanted)]
        chosen = [name for ends in ranges for name in names[names.index(ends[0]) : names.index(ends[-1]) + 1]]
    else:
        chosen = [
            name
            for name in table.select_dtypes("number")
            if table[name].nunique() <= 11 and name.lower() not in {"group", "gender", "education", "country"}
        ]
    coded = [pd.factorize(table[name], sort=True) for name in chosen]
    rest = table.drop(columns=chosen)
    ids = next((rest.pop(name).astype(str).tolist() for name in list(rest) if rest[name].is_unique), None)
    return Responses.from_matrix(
        np.column_stack([codes for codes, _ in coded]),
        [Item(name, tuple(f"{value:g}" for value in values)) for name, (_, values) in zip(chosen, coded, strict=True)],
        person_ids=ids,
        background=rest,
        weights=(table[weight] / table[weight].mean()).to_numpy() if weight else None,
    )
