"""Responses in a project file. Kernels check no bounds, so all that they take for granted is checked here."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from irtdesk.project.saved.arrays import LABELS, TEXTS, VECTOR, Array, within
from irtdesk.project.saved.forms import COUNT, TEXT, Choice, Form, Many, Maybe, Record, Row, Via, require
from irtdesk_engine.arrays import Ints
from irtdesk_engine.data.responses import MISSING, Item, Responses
from irtdesk_engine.findings import Finding, Remedy

_ANSWERS_AT_ONCE = 1 << 22
_MOST_OPTIONS = 127

NAMES = Many(TEXT)
CELL = Maybe(Row(COUNT, COUNT))
REMEDY = Record("remedy", Remedy, {"action": TEXT, "label": TEXT, "items": NAMES, "value": TEXT, "sets": Many(NAMES)})
FINDING = Record(
    "finding",
    Finding,
    {
        "code": TEXT,
        "severity": Choice("error", "warning", "info"),
        "message": TEXT,
        "items": NAMES,
        "remedies": Many(REMEDY),
        "why": TEXT,
        "cell": CELL,
        "evidence": TEXT,
    },
)
FINDINGS = Many(FINDING)
FINDING.keys["related"] = "related", FINDINGS
ITEM = Record("item", Item, {"name": TEXT, "categories": ("labels", NAMES), "options": NAMES, "key": NAMES})
STARTS, ITEM_OF_ANSWER = Array(1, "int64"), Array(1, "int16")


@dataclass(frozen=True)
class _Background:
    name: str
    numbers: np.ndarray | None
    labels: pd.Categorical | None


_BACKGROUND = Record(
    "background column",
    _Background,
    {"name": TEXT, "numbers": Maybe(Array(1, "float64", "int64")), "labels": Maybe(LABELS)},
    check=lambda column: require((column.numbers is None) != (column.labels is None), "it needs numbers or labels"),
)


def _columns(background: pd.DataFrame) -> list[_Background]:
    return [
        _Background(str(name), np.asarray(cells, np.float64 if cells.dtype.kind == "f" else np.int64), None)
        if cells.dtype.kind in "fiu"
        else _Background(str(name), None, pd.Categorical(cells))
        for name, cells in background.items()
    ]


def check_layout(starts: Ints, item: Ints, n_items: int) -> None:
    """Each person's answers are a run of the list, in the order of the items."""
    is_rising = starts.size > 1 and (starts[1:] >= starts[:-1]).all()
    require(is_rising and starts[0] == 0 and starts[-1] == item.size, "the people do not share out the answers")
    require(within(item, 0, n_items - 1), "an answer is to no item")
    falls = np.zeros(item.size + 1, bool)
    np.less(item[1:], item[:-1], out=falls[1:-1])
    falls[starts] = False
    require(not falls.any(), "a person's answers are out of order")


def check_weights(weights: np.ndarray | None, n_persons: int) -> None:
    if weights is not None:
        is_sound = weights.size == n_persons and within(weights, 0, n_persons + 1)
        require(is_sound and abs(weights.mean() - 1) < 1e-6, "the weights are not one for each person, with mean 1")


def _check_answers(responses: Responses) -> None:
    item, score, option = responses.item, responses.score, responses.option
    require(0 < responses.n_items == len(set(responses.names)), "the items need names that differ")
    check_layout(responses.starts, item, responses.n_items)
    each = (values for values in (score, option, responses.rater) if values is not None)
    require(all(len(values) == item.size for values in each), "the lists of answers differ in length")
    n_options = np.array([len(one.options) if one.key else _MOST_OPTIONS for one in responses.items])
    require(n_options.max() <= _MOST_OPTIONS, "an item has too many options")
    require(_on_scales(score, item, 0, responses.n_categories), "a score is off its item's scale")
    require(option is None or _on_scales(option, item, MISSING, n_options), "an option is not one of its item's")


def _on_scales(values: Ints, item: Ints, least: int, sizes: Ints) -> bool:
    parts = (slice(first, first + _ANSWERS_AT_ONCE) for first in range(0, item.size, _ANSWERS_AT_ONCE))
    return all(values[own].min() >= least and (values[own] < sizes.astype(np.int8)[item[own]]).all() for own in parts)


def _responses(background: tuple[_Background, ...] | None, **parts: Any) -> Responses:
    responses = Responses(**parts)
    _check_answers(responses)
    n, ids = responses.n_persons, responses.person_ids
    check_weights(responses.weights, n)
    require(ids is None or len(ids) == n, "the IDs are not one for each person")
    if background is None:
        return responses
    columns: dict[str, Any] = {one.name: one.labels if one.numbers is None else one.numbers for one in background}
    require(all(len(cells) == n for cells in columns.values()), "a background column is not one cell for each person")
    return replace(responses, background=pd.DataFrame(columns, pd.RangeIndex(n)))


_ANSWERS: dict[str, Form] = {
    "items": Many(ITEM),
    "starts": STARTS,
    "item": ITEM_OF_ANSWER,
    "score": Array(1, "int8"),
    "option": Maybe(Array(1, "int8")),
    "rater": Maybe(LABELS),
    "findings": FINDINGS,
}
ANSWERS = Record("answers", Responses, _ANSWERS, check=_check_answers)
"""Without the people, who are those of other responses."""
RESPONSES = Record(
    "responses",
    Responses,
    {
        **_ANSWERS,
        "ids": ("person_ids", Maybe(TEXTS)),
        "background": Maybe(Via(Many(_BACKGROUND), _columns, tuple)),
        "weights": Maybe(VECTOR),
        "group": Maybe(TEXT),
        "weight": Maybe(TEXT),
        "cluster": Maybe(TEXT),
        "missing_codes": NAMES,
        "omitted": Choice("missing", "wrong"),
    },
    _responses,
)


def given_by(people: Responses, answers: Responses) -> Responses:
    require(answers.n_persons == people.n_persons, "the fitted answers are of other people")
    require(set(answers.names) <= set(people.names), "the fitted answers are to other items")
    return replace(people, **{attribute: getattr(answers, attribute) for attribute, _ in ANSWERS.keys.values()})
