"""Splitting separated text into columns of raw cells, quickly."""

import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtdesk_engine.data.sheet import CELLS_PER_CHUNK, Column, Part, check_size
from irtdesk_engine.errors import InputError
from irtdesk_engine.progress import Progress

_HEAD = 40
"""The first rows hold titles and long names, and are read apart from the rest."""


def separated_columns(data: bytes, separator: str, sample: list[list[str]], progress: Progress) -> tuple[Column, ...]:
    """`sample` holds the first rows, already split."""
    # One spare column shows whether some later line is longer than any in the sample.
    width = max(map(len, sample), default=1) + 1
    lines = data.count(b"\n") + 1
    long = {index for row in sample[_HEAD:] for index, cell in enumerate(row) if len(cell) > 6}
    while True:
        check_size(lines, width - 1)
        numbered = separator.join(f'"{index}"' for index in range(width)).encode() + b"\n" + data
        try:
            columns = _Parser(numbered, separator, width, lines, progress).columns(long)
            if not columns[-1].filled.any():
                break
        except pd.errors.ParserError as error:
            if "EOF inside string" in str(error):
                raise InputError("A quotation mark is never closed, so the file may be cut short.") from error
            if "Expected" not in str(error):
                raise InputError("Its lines cannot be split into cells.") from error
        width *= 2
    while columns and not columns[-1].filled.any():
        columns.pop()
    return tuple(columns)


@dataclass(frozen=True)
class _Parser:
    """A short cell is read as eight bytes and coded as one integer, which takes half the time of making a string."""

    data: bytes
    separator: str
    width: int
    lines: int
    progress: Progress

    def columns(self, long: Collection[int]) -> list[Column]:
        head = next(self._chunks(range(self.width), _HEAD))
        parts: list[list[Part]] = [[pd.factorize(cells)] for cells in head]
        skip, overflowed = _HEAD, set()
        for chunk in self._chunks(long) if len(head[0]) == _HEAD else ():
            for index, (held, cells) in enumerate(zip(parts, chunk, strict=True)):
                if index in long:
                    held.append(pd.factorize(cells[skip:]))
                    continue
                codes, packed = pd.factorize(np.ascontiguousarray(cells[skip:], "S8").view(np.uint64))
                texts = packed.view("S8").tolist()
                if max(map(len, texts), default=0) == 8:
                    overflowed.add(index)
                else:
                    held.append((codes.astype(np.min_scalar_type(-len(texts) - 1)), list(map(bytes.decode, texts))))
            skip = 0
        return self.columns({*long, *overflowed}) if overflowed else [Column.joined(held) for held in parts]

    def _chunks(self, long: Collection[int], most_rows: int | None = None) -> Iterator[list[np.ndarray]]:
        size = max(CELLS_PER_CHUNK // self.width, 2000)
        with pd.read_csv(
            io.BytesIO(self.data),
            sep=r"\s+" if self.separator == " " else self.separator,
            dtype={str(index): np.dtype(object if index in long else "S8") for index in range(self.width)},
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=f'{self.separator} "'.encode() in self.data[:200_000],
            low_memory=False,
            nrows=most_rows,
            chunksize=size,
        ) as chunks:
            for number, chunk in enumerate(chunks):
                self.progress.report("Reading the file", number * size / self.lines)
                yield [cells.to_numpy() for _, cells in chunk.items()]
