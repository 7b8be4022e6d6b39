"""What the user has decided about a file. Whatever they leave open is guessed."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal, Self

from irtdesk_engine.data.cells import folded, shown
from irtdesk_engine.errors import InputError
from irtdesk_engine.findings import listing

Names = tuple[str, ...]


def _option(metavar: str, meaning: str, default: Any = None, choices: Names = ()) -> Any:
    return field(default=default, metadata={"metavar": metavar, "help": meaning, "choices": choices})


@dataclass(frozen=True)
class Overrides:
    """Each field is a keyword of `read` and a command-line option.

    Columns go by name, so that the overrides still hold for a corrected file. Rows count from 1.
    """

    sheet: str | None = _option("NAME", "the sheet of a workbook that holds the responses")
    separator: str | None = _option("NAME", "comma, semicolon, tab, bar, space, fixed, or a character")
    encoding: str | None = _option("NAME", "the encoding of a text file, such as utf-8 or cp1251")
    header: int | None = _option("ROW", "the row of column names, or 0 for none")
    skip_rows: tuple[str, ...] = _option("ROWS", "rows that are not data, such as 2,40:45", ())
    keep_rows: tuple[str, ...] = _option("ROWS", "rows that are data, whatever they look like", ())
    layout: str | None = _option("", "what a row is", choices=("wide", "long", "patterns", "items-in-rows", "strings"))
    long: tuple[str, ...] = _option("PERSON,ITEM,RESPONSE", "one row per response; a pair may repeat", ())
    count: str | None = _option("COLUMN", "one row per pattern, given by this many people")
    id: str | None = _option("COLUMN", "the column that says who each person is")
    items: tuple[str, ...] = _option("ITEMS", "read only these items: names or first:last ranges", ())
    also_items: tuple[str, ...] = _option("COLUMNS", "columns that are items, besides those found", ())
    background: tuple[str, ...] = _option("COLUMNS", "columns to keep for labelling and grouping", ())
    ignore: tuple[str, ...] = _option("COLUMNS", "columns to leave out", ())
    rater: str | None = _option("COLUMN", "who gave each grade")
    group: str | None = _option("COLUMN", "the column of groups")
    weight: str | None = _option("COLUMN", "sampling weights, which are scaled to mean 1")
    cluster: str | None = _option("COLUMN", "the units, such as schools, in which people were sampled")
    key: str | None = _option("FILE-OR-LETTERS", "the right options: a file, BCA, B,A/C,D, row:N, sheet:NAME or none")
    missing: tuple[str, ...] = _option("CODES", "values that mean no answer, besides those found", ())
    not_missing: tuple[str, ...] = _option(
        "VALUES", "values that are answers, though they look like codes or slips", ()
    )
    omitted: str | None = _option("", "how no answer counts; by default wrong if keyed", choices=("missing", "wrong"))
    order: tuple[str, ...] = _option("LABELS", "text answers from low to high", ())
    reverse: tuple[str, ...] = _option("ITEMS", "reverse-keyed items", ())
    merge: tuple[str, ...] = _option("MERGES", "neighbouring categories to join, such as 1+2,4+5 or Q1:Q5=1+2", ())
    repeats: str | None = _option(
        "", "what a repeated ID is: another person, or an attempt", choices=("rows", "attempts", "first", "last")
    )
    where: tuple[str, ...] = _option(
        "COLUMN=VALUES", "only the people with one of these values, such as class=7a,7b", ()
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            choices, value = option.metadata["choices"], getattr(self, option.name)
            if choices and value is not None and value not in choices:
                raise InputError(f"{option.name} must be one of {', '.join(choices)}, not {value}.")
        if self.long and len(self.long) != 3:
            raise InputError("long needs three columns: the person, the item and the response.")

    @classmethod
    def of(cls, **options: Any) -> Self:
        """From the command line's strings, Python lists or `to_json`'s result."""
        return cls().changed(**options)

    def changed(self, **options: Any) -> Self:
        """With these options replaced. None hands a decision back to the rules."""
        defaults = {option.name: option.default for option in fields(self)}
        if unknown := sorted(options.keys() - defaults.keys()):
            raise InputError(f"There is no data option called {listing(unknown)}.")
        parsed = {name: _parsed(name, value, defaults[name]) for name, value in options.items()}
        return replace(self, **parsed)

    def with_role(self, columns: Iterable[str], role: str) -> Self:
        """With these columns as "item", "background" or "ignored", or one as "id", "count", "rater" and so on."""
        names = tuple(columns)
        lists = {"item": "items" if self.items else "also_items", "background": "background", "ignored": "ignore"}
        changes: dict[str, Any] = {one: None for one in (*SINGLE_ROLES, "cluster") if getattr(self, one) in names}
        for many in ("also_items", "background", "ignore"):
            changes[many] = tuple(name for name in getattr(self, many) if name not in names)
        if role in lists:
            changes[lists[role]] = (*changes.get(lists[role], self.items), *names)
        elif role in SINGLE_ROLES and len(names) == 1:
            changes[role] = names[0]
        else:
            raise InputError(f"{listing(names)} cannot be given the role {role}.")
        return replace(self, **changes)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, ())}

    def words(self) -> list[str]:
        """The command-line words that repeat these decisions, not yet quoted for a shell."""
        words = []
        for name, value in self.to_json().items():
            flag, text = "--" + name.replace("_", "-"), join_list(value) if isinstance(value, tuple) else str(value)
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
        return words


SINGLE_ROLES: tuple[Literal["id", "count", "rater", "group", "weight"], ...] = (
    "id",
    "count",
    "rater",
    "group",
    "weight",
)


def _parsed(name: str, value: Any, default: Any) -> Any:
    if value is None:
        return default
    if name == "header":
        if not str(value).isdecimal():
            raise InputError(f"header must be a row number, or 0 for none, not {value}.")
        return int(value)
    if name == "where" and isinstance(value, Mapping):
        ((column, wanted),) = value.items()
        first, *rest = _parsed("values", [wanted] if isinstance(wanted, str) else wanted, ())
        return (f"{column}={first}", *rest)
    if name == "key" and isinstance(value, Mapping):
        return join_list([f"{item}={_text(right)}" for item, right in value.items()])
    if isinstance(value, Iterable) and not isinstance(value, str):
        parts = tuple(map(_text, value))
        return parts if default == () else join_list(parts)
    return split_list(_text(value)) if default == () else _text(value)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | set):
        return "/".join(map(_text, value))
    return shown(value) if isinstance(value, float) else str(value)


def split_list(text: str) -> Names:
    """Split at commas. A part that holds a comma is written in double quotes."""
    return tuple(part.strip() for row in csv.reader(io.StringIO(text), skipinitialspace=True) for part in row)


def join_list(parts: Sequence[str]) -> str:
    return ",".join('"' + part.replace('"', '""') + '"' if set(part) & set(',"\n') else part for part in parts)


def positions(wanted: Iterable[str], names: Sequence[str], noun: str = "column") -> list[int]:
    """Where each name or first:last range lies among the names. Case matters only if it tells two apart."""
    if not (wanted := [part for part in wanted if part]):
        return []
    known = {folded(name): index for index, name in enumerate(names)} | {name: i for i, name in enumerate(names)}

    def find(name: str) -> int | None:
        return known.get(name, known.get(folded(name)))

    found: list[int] = []
    for part in wanted:
        splits = [(part, part), *((part[:at], part[at + 1 :]) for at, mark in enumerate(part) if mark == ":")]
        for first, last in ((find(one), find(other)) for one, other in splits):
            if first is not None and last is not None:
                found += range(min(first, last), max(first, last) + 1)
                break
        else:
            unknown = next(end for end in splits[-1] if find(end) is None)
            raise InputError(f"There is no {noun} called {unknown}. The {noun}s are {listing(names, 12)}.")
    return list(dict.fromkeys(found))


def row_numbers(wanted: Iterable[str], n_rows: int) -> list[int]:
    """Rows counted from 0, given numbers and first:last ranges counted from 1."""
    rows: list[int] = []
    for part in wanted:
        ends = part.split(":")
        if not all(end.isdecimal() and 1 <= int(end) <= n_rows for end in ends):
            raise InputError(f"There is no row {part}. The rows are 1 to {n_rows:,}.")
        rows += range(int(ends[0]) - 1, int(ends[-1]))
    return rows
