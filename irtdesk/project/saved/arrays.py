"""The forms of long values, whose bytes lie beside the JSON: arrays, columns of text, and labels."""

import hashlib
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from irtdesk.project.saved.archive import Damaged
from irtdesk.project.saved.forms import COUNT, TEXT, Choice, Many, Packing, Record, Row, Unpacking, Via, require

_TEXTS_AT_ONCE = 50_000
"""Each batch holds the GIL."""
_BYTES_FOR_A_TEXT = 16


class Array:
    """The entry's name, the type and the shape. Kernels are compiled for one type, so only these are read."""

    def __init__(self, dimensions: int, *types: str) -> None:
        self.name = f"{dimensions}-D array of {' or '.join(types)}"
        self._dimensions, self._types = dimensions, types
        self._header = Row(TEXT, Choice(*types), Many(COUNT))

    def write(self, value: np.ndarray, out: Packing) -> list[Any]:
        kind = value.dtype.name if value.dtype.name in self._types else self._types[0]
        array = np.ascontiguousarray(value.astype(np.dtype(kind).newbyteorder("<"), casting="safe", copy=False))
        digest = hashlib.sha256(array.reshape(-1).view(np.uint8).data).digest()
        entry = out.names.setdefault(digest, f"arrays/{len(out.names)}")
        out.arrays.setdefault(entry, array)
        return self._header.write((entry, kind, array.shape), out)

    def read(self, saved: Any, source: Unpacking) -> np.ndarray:
        entry, kind, shape = self._header.read(saved, source)
        require(len(shape) == self._dimensions, f"a {self.name} was expected")
        # An empty array can claim any length in its other directions.
        source.spend(math.prod(max(1, side) for side in shape) * np.dtype(kind).itemsize)
        array = source.array(entry, np.dtype(kind).newbyteorder("<"), math.prod(shape))
        return array.astype(kind, copy=False).reshape(shape)


class _Texts:
    """Many texts: all of them run together as UTF-8, and the length of each in code points."""

    name = "texts"
    _parts = Row(Array(1, "uint8"), Array(1, "int32"))

    def write(self, value: Sequence[str], out: Packing) -> list[Any]:
        joined, lengths = [], np.empty(len(value), np.int32)
        for first in range(0, len(value), _TEXTS_AT_ONCE):
            batch = value[first : first + _TEXTS_AT_ONCE]
            texts = batch.tolist() if isinstance(batch, np.ndarray) else batch
            joined.append("".join(texts).encode(errors="surrogatepass"))
            lengths[first : first + _TEXTS_AT_ONCE] = list(map(len, texts))
        return self._parts.write((np.frombuffer(b"".join(joined), np.uint8), lengths), out)

    def read(self, saved: Any, source: Unpacking) -> list[str]:
        data, lengths = self._parts.read(saved, source)
        source.spend(_BYTES_FOR_A_TEXT * lengths.size)
        try:
            joined = str(data.data, "utf-8", "surrogatepass")
        except UnicodeError:
            raise Damaged("this is not UTF-8") from None
        require(lengths.min(initial=0) >= 0 and lengths.sum() == len(joined), "the texts are not of the lengths stated")
        ends = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        batches = (ends[first : first + _TEXTS_AT_ONCE + 1] for first in range(0, lengths.size, _TEXTS_AT_ONCE))
        return [joined[start:stop] for batch in batches for start, stop in pairwise(batch.tolist())]


TEXTS = _Texts()
CODES = Array(1, "int64", "int32", "int16", "int8")
VECTOR, MATRIX = Array(1, "float64"), Array(2, "float64")


def within(values: np.ndarray, least: float, most: float) -> bool:
    """False if any is NaN."""
    return not values.size or bool(values.min() >= least and values.max() <= most)


def _labels(codes: np.ndarray, categories: list[str]) -> pd.Categorical:
    names = pd.Index(categories, dtype=object)
    require(names.is_unique and within(codes, -1, len(names) - 1), "the labels repeat, or a code has none")
    return pd.Categorical.from_codes(codes, names)


LABELS = Record(
    "labels",
    pd.Categorical,
    {"codes": CODES, "names": ("categories", Via(TEXTS, lambda names: [str(name) for name in names], list))},
    _labels,
)
