from collections import Counter

import numpy as np
import pytest

from importing.files import found, grid, look, matrix, numbered, roles, scores, with_ids, worded

RIGHT = scores(40)
IDS = numbered(40, "S")
LONG = [[who, name, RIGHT[row, at]] for row, who in enumerate(IDS) for at, name in enumerate(numbered(6))]


@pytest.mark.parametrize("header", [[["person", "item", "response"]], [["elev", "uppgift", "poäng"]], []])
def test_long_by_names_or_by_shape(header):
    reading = look([*header, *LONG])
    assert (reading.plan.layout, reading.responses.ids) == ("long", IDS)
    assert matrix(reading) == RIGHT.tolist()


def test_long_in_numbers_alone():
    assert matrix(look([[int(who[1:]), int(name[1:]), score] for who, name, score in LONG])) == RIGHT.tolist()


def test_long_keeps_raters_and_what_describes_the_person():
    rows = [[*row, judge, "ab"[int(row[0][1:]) % 2], at % 7] for at, row in enumerate(LONG) for judge in ("J1", "J2")]
    reading = look([["id", "item", "grade", "judge", "school", "seconds"], *rows])
    assert list(reading.responses.background) == ["school"]
    assert list(reading.responses.rater[:3]) == ["J1", "J2", "J1"]
    assert reading.responses.score.tolist() == np.repeat(RIGHT, 2).tolist()


@pytest.mark.parametrize(("repeats", "kept"), [(None, [0, 1]), ("first", [0]), ("last", [1])])
def test_repeated_attempts_in_a_long_file(repeats, kept):
    responses = look([["id", "item", "resp"], ["S0", "Q1", 0], *LONG, ["S０ ", "q1", 1]], repeats=repeats).responses
    assert responses.score[: responses.starts[1]].tolist() == kept


@pytest.mark.parametrize("nobody", ["", "NA", "#N/A"])
def test_long_rows_without_a_person_are_reported(nobody):
    reading = look([["id", "item", "resp"], *LONG[:9], [nobody, "Q1", 1], *LONG[9:]])
    assert (matrix(reading), found(reading), reading.findings[0].cell) == (RIGHT.tolist(), ["incomplete_row"], (10, 0))


def test_long_with_a_key_column():
    rows = [[who, name, "BA"[score], "A"] for who, name, score in LONG]
    assert matrix(look([["student", "question", "answer", "correct answer"], *rows])) == RIGHT.tolist()


def test_a_wide_file_with_few_items_is_not_long():
    before = {"class": np.repeat(["a", "b", "c", "d"], 10), "seat": list(range(1, 11)) * 4}
    assert matrix(look(grid(RIGHT[:, :3], before=before))) == RIGHT[:, :3].tolist()
    assert look(grid(scores(9, 3, top=10))).plan.layout == "wide"


@pytest.mark.parametrize(
    ("repeats", "persons", "at", "answers"),
    [(None, 41, 0, [0] * 6), ("first", 40, 0, [0] * 6), ("last", 40, 39, [1] * 6), ("attempts", 40, 0, [0, 1] * 6)],
)
def test_repeated_ids_in_a_wide_file(repeats, persons, at, answers):
    header, _, *rows = with_ids(RIGHT)
    reading = look([header, ["S1", *[0] * 6], *rows, ["S1", *[1] * 6]], repeats=repeats)
    responses = reading.responses
    assert (responses.n_persons, responses.ids[at]) == (persons, "S1")
    assert responses.score[responses.starts[at] : responses.starts[at + 1]].tolist() == answers
    assert found(reading) == ([] if repeats else ["repeated_id"])


@pytest.mark.parametrize("name", ["freq", "N", "antal"])
def test_patterns_with_counts(name):
    truth = scores(300, 4)
    patterns = Counter(map(tuple, truth.tolist()))
    reading = look(grid(list(patterns), after={name: list(patterns.values())}))
    assert (reading.plan.layout, roles(reading)) == ("patterns", {name: "count"})
    assert sorted(matrix(reading)) == sorted(truth.tolist())


def test_a_count_must_be_whole():
    rows = [["a", "b", "n"], [0, 1, "1,200"], [1, 1, 3]]
    assert look(rows, count="n").responses.n_persons == 1203
    assert "Row 4 of n holds “2.5”" in str(look([*rows, [0, 0, 2.5]], count="n").question)


def test_items_in_rows_are_suggested_and_read_on_request():
    rows = grid(RIGHT.T, IDS, {"Item": numbered(6)})
    assert "items_in_rows" in found(look(rows))
    reading = look(rows, layout="items-in-rows")
    assert (matrix(reading), reading.responses.ids) == (RIGHT.tolist(), IDS)


STRINGS = ["".join(map(str, row)) for row in RIGHT]


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", "{0:04} {1}"),
        ("", "{1}"),
        ("", "{0:04}{1}"),
        ("", "S{0},{1}"),
        ("id,answers\n", "{0},{1}"),
        ("", "{0:<5}F  {1}"),
    ],
)
def test_answer_strings(header, line):
    reading = look(header + "".join(line.format(at + 1, answers) + "\n" for at, answers in enumerate(STRINGS)))
    assert (reading.plan.layout, matrix(reading)) == ("strings", RIGHT.tolist())


def test_answer_strings_with_gaps_left_as_spaces():
    expected = RIGHT.copy()
    expected[0, 0] = expected[3, 2] = expected[8, 5] = -1
    lines = [f"{at:03} {''.join(row)}".rstrip() for at, row in enumerate(worded(expected, ["0", "1", " "]))]
    reading = look("\n".join(lines))
    assert (matrix(reading), reading.responses.ids[1]) == (expected.tolist(), "001")


def test_answer_strings_in_blocks():
    assert matrix(look("\n".join(f"{at:04} {row[:3]} {row[3:]}" for at, row in enumerate(STRINGS)))) == RIGHT.tolist()


def test_filtering_people():
    rows = with_ids(RIGHT, after={"Class": ["7a", "7b", "7c", "7a"] * 10})
    kept = [at for at in range(40) if at % 4 != 1]
    for where in ("class=7A,7c", {"Class": ["7a", "7c"]}):
        reading = look(rows, where=where)
        assert (matrix(reading), reading.responses.ids) == (RIGHT[kept].tolist(), [IDS[at] for at in kept])
    assert "Its values are 7a, 7b and 7c" in str(look(rows, where="Class=8").question)


@pytest.mark.parametrize("names", [None, ["Ideas", "Style", "Voice", "Grammar", "Spelling", "Layout"]])
def test_a_wide_file_with_columns_called_task_and_score(names):
    before = {"id": np.repeat(IDS[:20], 2), "task": ["essay", "letter"] * 20}
    assert matrix(look(grid(RIGHT, names, before, {"score": RIGHT.sum(axis=1)}))) == RIGHT.tolist()


@pytest.mark.parametrize("first", ["KEY", "S00"])
def test_the_first_answer_string_is_no_header(first):
    lines = [f"{at:03} {''.join(row)}" for at, row in enumerate(worded(RIGHT, ["B", "A"]))]
    reading = look("\n".join([f"{first} AAAAAA", *lines]), key=None if first == "KEY" else "AAAAAA")
    assert matrix(reading) == [[1] * 6] * (first != "KEY") + RIGHT.tolist()
