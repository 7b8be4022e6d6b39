"""Checks of the arrays from which a caller makes `Responses`, since kernels check no bounds."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from irtdesk_engine.arrays import Ints
from irtdesk_engine.errors import InputError
from irtdesk_engine.limits import check_limit

if TYPE_CHECKING:
    from irtdesk_engine.data.responses import Item


def whole_numbers(what: str, values: Any, shape: tuple[int | None, ...]) -> Ints:
    """None in `shape` stands for any length."""
    array = np.asarray(values)
    if array.dtype.kind not in "biu" and array.size:
        raise InputError(f"The {what} must be whole numbers, with -1 for no answer.")
    if array.ndim != len(shape) or any(
        size not in (None, found) for size, found in zip(shape, array.shape, strict=True)
    ):
        wanted = " × ".join("n" if size is None else str(size) for size in shape)
        raise InputError(f"The {what} have the shape {array.shape}, where {wanted} is needed.")
    return array if array.dtype.kind in "iu" else array.astype(np.int8)


def check_numbering(what: str, values: Ints, count: int) -> None:
    if values.size and not 0 <= values.min() <= values.max() < count:
        raise InputError(f"The {what} must be numbered from 0 to {count - 1}.")


def check_answers(items: Sequence["Item"], score: Ints, option: Ints | None, item: Ints | None = None) -> None:
    """`item` says which item each answer is to. Without it, the answers have a column for each item."""
    check_limit("items", len(items))
    if not items or len({one.name for one in items}) < len(items) or not all(one.labels for one in items):
        raise InputError("There must be some items, each with a name of its own and at least one label.")
    _check_scale("score", score, [len(one.labels) for one in items], items, item)
    if option is not None:
        _check_scale("option", option, [len(one.options or one.labels) for one in items], items, item)


def _check_scale(what: str, values: Ints, sizes: list[int], items: Sequence["Item"], item: Ints | None) -> None:
    tops = (np.minimum(sizes, np.iinfo(np.int8).max) - 1).astype(np.int8)
    if not values.size or -1 <= int(values.min()) <= values.max() <= tops.min():
        return
    if (beyond := (values > (tops if item is None else tops[item])) | (values < -1)).any():
        first = int(beyond.argmax())
        place = first % len(items) if item is None else item[first]
        raise InputError(
            f"{items[place].name} has the {what} {values.flat[first]}, but its {what}s run from 0 to {tops[place]}, "
            "with -1 for no answer."
        )


def checked_people(n_persons: int, about: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `Responses` that describe its people, with the weights scaled to mean 1."""
    check_limit("people", n_persons)
    for name in ("person_ids", "background", "weights"):
        if about.get(name) is not None and len(about[name]) != n_persons:
            raise InputError(f"There are {n_persons:,} people, but {name} has the length {len(about[name]):,}.")
    if about.get("weights") is None:
        return dict(about)
    weights = np.asarray(about["weights"], np.float64)
    if weights.ndim != 1 or not (np.isfinite(weights).all() and weights.any() and weights.min() >= 0):
        raise InputError("Each weight must be a number, 0 or more, and some must be above 0.")
    return {**about, "weights": weights / weights.mean()}
