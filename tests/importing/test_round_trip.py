"""Random data, written in a random layout, are read back with no help."""

import contextlib
import gzip
import random

import numpy as np
import pytest

from importing.files import AGREEMENT, FIRST_NAMES, as_text, look, numbered, scores, write_workbook
from irtdesk_engine.errors import InputError

SPELLINGS = [
    [0, 1],
    [1, 2],
    ["FALSE", "TRUE"],
    ["no", "Yes"],
    ["Incorrect", "Correct"],
    [0, 0.5, 1],
    [0, 1, 2],
    [1, 2, 3, 4, 5],
    [-2, -1, 0, 1, 2],
    list(range(11)),
    AGREEMENT,
    ["Never", "Rarely", "Sometimes", "Often", "Always"],
]
THINGS = "Comfort Work Future Benefit Sleep Trust Hope Worry Energy Focus Calm Drive Pride Mood".split()  # noqa: SIM905


def simulate(rng):
    spelling = rng.choice(SPELLINGS)
    persons, items = rng.choice([8, 12, 25, 60, 150]), rng.randint(4, 14)
    while True:
        truth = scores(persons, items, len(spelling) - 1, rng.randrange(10**9))
        gaps = np.array([[rng.random() < 0.05 for _ in range(items)] for _ in range(persons)])
        truth[gaps & (rng.random() < 0.6)] = -1
        if len(set(truth.ravel()) - {-1}) == len(spelling) and (truth >= 0).any(axis=1).all():
            break
    gap = rng.choice(["", "", " ", "NA", ".", "-", 99, -999, *([9] if spelling in SPELLINGS[:2] else [])])
    gap = "" if isinstance(spelling[0], str) and isinstance(gap, int) else gap
    names = rng.choice([numbered(items), numbered(items, "Item "), numbered(items, "item_"), THINGS[:items]])
    people = [f"{FIRST_NAMES[at % 12]} {FIRST_NAMES[at // 12 % 12]}son{'é' * (at // 144)}" for at in range(persons)]
    ids = rng.choice([numbered(persons, "S"), [f"{at * 7 + 3:05}" for at in range(persons)], people])
    return truth, [[gap if score < 0 else spelling[score] for score in row] for row in truth], names, ids


def wide(rng, truth, cells, names, ids):
    extras = {
        "Sex": [rng.choice([1, 2]) for _ in ids],
        "Age": [rng.randint(11, 16) for _ in ids],
        "Class": [rng.choice(["7a", "7b"]) for _ in ids],
        "Date": [f"2026-03-{rng.randint(1, 28):02}" for _ in ids],
        "Total": truth.clip(0).sum(axis=1).tolist(),
        "": [""] * len(ids),
    }
    chosen = rng.sample(list(extras), rng.randint(0, 4))
    split = rng.randint(0, len(chosen))
    rows = [[rng.choice(["ID", "Student", "Name"]), *chosen[:split], *names, *chosen[split:]]]
    for at, row in enumerate(cells):
        more = [extras[name][at] for name in chosen]
        rows.append([ids[at], *more[:split], *row, *more[split:]])
    if rng.random() < 0.3:
        rows.append(["Average", *[""] * split, *truth.clip(0).mean(axis=0).round(2).tolist()])
    return rows


def long(rng, truth, cells, names, ids):
    header = rng.choice([["id", "item", "resp"], ["Student", "Question", "Score"], ["player", "action", "grade"]])
    rows = [
        [who, name, cell] for who, row in zip(ids, cells, strict=True) for name, cell in zip(names, row, strict=True)
    ]
    if rng.random() < 0.5:
        rng.shuffle(rows)
    order = rng.sample(range(3), 3)
    return [[row[at] for at in order] for row in [header, *rows]]


def decorate(rng, rows):
    if rng.random() < 0.3:
        rows.insert(rng.randint(2, len(rows) - 1), [""] * len(rows[0]))
    if rng.random() < 0.3:
        rows = [["Spring test, all classes"], [], *rows]
    if rng.random() < 0.3:
        rows = [*rows, [], ["Marked on Friday"]]
    return rows


def save(rng, rows, folder):
    if rng.random() < 0.2:
        return write_workbook(folder / "data.xlsx", Notes=[["Read me"]], Data=rows)
    separator = rng.choice(",;\t")
    if separator != "," and rng.random() < 0.5:
        rows = [[str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows]
    text = as_text(rows, separator, rng.choice(["\n", "\r\n", "\r"]))
    data = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    (folder / "data.csv").write_bytes(gzip.compress(data) if rng.random() < 0.1 else data)
    return folder / "data.csv"


@pytest.mark.parametrize("seed", range(150))
def test_random_layout_reads_back(seed, tmp_path):
    rng = random.Random(seed)
    truth, cells, names, ids = simulate(rng)
    rows = decorate(rng, rng.choice([wide, wide, long])(rng, truth, cells, names, ids))
    reading = look(save(rng, rows, tmp_path))
    assert reading.question is None
    responses = reading.responses
    assert sorted(responses.names) == sorted(names)
    assert sorted(responses.ids) == sorted(ids)
    rows = [responses.ids.index(who) for who in ids]
    assert responses.matrix()[rows][:, responses.positions(names)].tolist() == truth.tolist()
    assert reading.unanswered == np.count_nonzero(truth < 0)


@pytest.mark.parametrize("seed", range(10))
def test_any_jumble_gives_responses_or_a_plain_message(seed):
    rng = random.Random(seed)
    cells = ["", *'0 1 2 9 -1 a B yes no Total key Max id item resp n 0.5 NA Q1 Q2 " 1e99 0011 agree ²'.split()]  # noqa: SIM905
    layouts = [{"layout": layout} for layout in ("long", "strings", "patterns", "items-in-rows")]
    options = [{}, *layouts, {"omitted": "wrong"}, {"key": "ab"}, {"key": "row:2"}, {"header": 2}, {"order": "a,B"}]
    for _ in range(30):
        width, few = rng.randint(1, 7), rng.sample(cells, rng.randint(1, 8))
        rows = [rng.choices(cells, k=width), *(rng.choices(few, k=width) for _ in range(rng.randint(0, 14)))]
        with contextlib.suppress(InputError):
            reading = look(as_text(rows, rng.choice(", \t")), **rng.choice(options))
            assert (reading.responses is None) != (reading.question is None)
            assert len(reading.plan.columns) == reading.sheet.n_columns
