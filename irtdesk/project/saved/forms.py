"""The forms that a value can take in a project file. Each writes a value as JSON, and checks what it reads back.

What is read is decided by the form alone: the file names no class, function or attribute.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from irtdesk.project.saved.archive import Damaged
from irtdesk_engine.errors import InputError
from irtdesk_engine.limits import check_limit


@dataclass
class Packing:
    """What is written beside the values themselves."""

    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    names: dict[bytes, str] = field(default_factory=dict)
    """Of the arrays, by a hash of their bytes, so that each is written once."""
    tables: dict[str, list[Any]] = field(default_factory=dict)
    places: dict[tuple[str, Any], int] = field(default_factory=dict)

    def array(self, name: str, dtype: np.dtype, size: int) -> np.ndarray:
        """As an archive would give it back."""
        return self.arrays[name].reshape(-1).view(dtype)


@dataclass
class Unpacking:
    tables: Mapping[str, Any]
    array: Callable[[str, np.dtype, int], np.ndarray]
    folder: Path | None = None
    """The project's own."""
    known: dict[tuple[str, int], Any] = field(default_factory=dict)
    _spent: int = 0

    def spend(self, size: int) -> None:
        """An array counts each time it is used, or a small file could fill the memory by naming one many times."""
        self._spent += size
        check_limit("bytes once unpacked", self._spent)


class Form(Protocol):
    @property
    def name(self) -> str:
        """As the description of the format writes it."""

    def write(self, value: Any, out: Packing) -> Any: ...

    def read(self, saved: Any, source: Unpacking) -> Any: ...


def require(holds: Any, fault: str) -> None:
    if not holds:
        raise Damaged(fault)


def _read_at(place: str | int, form: Form, saved: Any, source: Unpacking) -> Any:
    try:
        return form.read(saved, source)
    except Damaged as error:
        raise Damaged(error.fault, place, *error.place) from None


@dataclass(frozen=True)
class Plain:
    name: str
    kind: type

    def write(self, value: Any, out: Packing) -> Any:
        return self.kind(value)

    def read(self, saved: Any, source: Unpacking) -> Any:
        if type(saved) is not self.kind or (isinstance(saved, int) and not 0 <= saved < 1 << 53):
            raise Damaged(f"{self.name} was expected")
        return saved


class _Number:
    name = "number"

    def write(self, value: float, out: Packing) -> float | str:
        return float(value) if math.isfinite(value) else str(float(value))

    def read(self, saved: Any, source: Unpacking) -> float:
        is_whole = type(saved) is int and abs(saved) < 1 << 53
        require(is_whole or type(saved) is float or saved in ("nan", "inf", "-inf"), "a number was expected")
        return float(saved)


TEXT, COUNT, FLAG, NUMBER = Plain("text", str), Plain("count", int), Plain("true or false", bool), _Number()


class Choice:
    """One of a fixed list of words."""

    def __init__(self, *words: str) -> None:
        self.words = words
        self.name = "one of " + ", ".join(f"`{word}`" for word in words)

    def write(self, value: str, out: Packing) -> str:
        return value

    def read(self, saved: Any, source: Unpacking) -> str:
        require(saved in self.words, "this is none of the choices")
        return saved


class Maybe:
    def __init__(self, form: Form) -> None:
        self.form, self.name = form, f"{form.name}, or null"

    def write(self, value: Any, out: Packing) -> Any:
        return None if value is None else self.form.write(value, out)

    def read(self, saved: Any, source: Unpacking) -> Any:
        return None if saved is None else self.form.read(saved, source)


class Many:
    """A list, read as a tuple."""

    def __init__(self, form: Form) -> None:
        self.form, self.name = form, f"list of {form.name}"

    def write(self, value: Iterable[Any], out: Packing) -> list[Any]:
        return [self.form.write(one, out) for one in value]

    def read(self, saved: Any, source: Unpacking) -> tuple[Any, ...]:
        require(type(saved) is list, "a list was expected")
        return tuple(_read_at(place, self.form, one, source) for place, one in enumerate(saved))


class Row:
    """A list of a fixed length, with a form for each place."""

    def __init__(self, *forms: Form) -> None:
        self.forms, self.name = forms, f"({'; '.join(form.name for form in forms)})"

    def write(self, value: Iterable[Any], out: Packing) -> list[Any]:
        return [form.write(one, out) for form, one in zip(self.forms, value, strict=True)]

    def read(self, saved: Any, source: Unpacking) -> tuple[Any, ...]:
        require(type(saved) is list and len(saved) == len(self.forms), f"a list of {len(self.forms)} was expected")
        return tuple(_read_at(place, self.forms[place], one, source) for place, one in enumerate(saved))


class Via:
    """A value that is saved as a plainer one."""

    def __init__(self, form: Form, plain: Callable[[Any], Any], rich: Callable[[Any], Any]) -> None:
        self.form, self.name, self._plain, self._rich = form, form.name, plain, rich

    def write(self, value: Any, out: Packing) -> Any:
        return self.form.write(self._plain(value), out)

    def read(self, saved: Any, source: Unpacking) -> Any:
        return self._rich(self.form.read(saved, source))


def pairs(key: Form, value: Form) -> Via:
    """A dict, in its order."""
    return Via(Many(Row(key, value)), lambda found: found.items(), dict)


class Record:
    """A JSON object with exactly these keys. A key's form comes with the attribute that it holds, if that differs.

    Keys never change: when an attribute is renamed, it is named here beside its old key.
    """

    def __init__(
        self,
        name: str,
        kind: type,
        keys: Mapping[str, Form | tuple[str, Form]],
        make: Callable[..., Any] | None = None,
        check: Callable[[Any], object] | None = None,
    ) -> None:
        """`make` stands in for `kind` on reading. `check` sees what it made, before anything else can."""
        self.name, self.kind, self._make, self._check = name, kind, make or kind, check
        self.keys = {key: held if isinstance(held, tuple) else (key, held) for key, held in keys.items()}

    def write(self, value: Any, out: Packing) -> dict[str, Any]:
        return {key: form.write(getattr(value, attribute), out) for key, (attribute, form) in self.keys.items()}

    def read(self, saved: Any, source: Unpacking) -> Any:
        if type(saved) is not dict or saved.keys() != self.keys.keys():
            raise Damaged(f"these are not the keys of {self.name}")
        parts = {attribute: _read_at(key, form, saved[key], source) for key, (attribute, form) in self.keys.items()}
        try:
            value = self._make(**parts)
            if self._check:
                self._check(value)
        except InputError as error:
            raise Damaged(str(error).rstrip(".")) from None
        return value


class Either:
    """An object with one key, which is the name of the record under it."""

    def __init__(self, *records: Record) -> None:
        self.forms, self.name = records, " or ".join(record.name for record in records)

    def write(self, value: Any, out: Packing) -> dict[str, Any]:
        (record,) = (record for record in self.forms if isinstance(value, record.kind))
        return {record.name: record.write(value, out)}

    def read(self, saved: Any, source: Unpacking) -> Any:
        for record in self.forms:
            if type(saved) is dict and saved.keys() == {record.name}:
                return _read_at(record.name, record, saved[record.name], source)
        raise Damaged(f"{self.name} was expected")


class Shared:
    """A value that several others use. It is written once, in a table, and they give its place there."""

    def __init__(self, table: str, form: Form) -> None:
        self.table, self.form, self.name = table, form, f"place in `{table}`"

    def write(self, value: Any, out: Packing) -> int:
        if (self.table, value) not in out.places:
            rows = out.tables.setdefault(self.table, [])
            rows.append(self.form.write(value, out))
            out.places[self.table, value] = len(rows) - 1
        return out.places[self.table, value]

    def read(self, saved: Any, source: Unpacking) -> Any:
        place, rows = COUNT.read(saved, source), source.tables.get(self.table)
        if (self.table, place) not in source.known:
            if type(rows) is not list or place >= len(rows):
                raise Damaged(f"there is no such place in {self.table}")
            source.known[self.table, place] = self.form.read(rows[place], source)
        return source.known[self.table, place]
