import pytest

from importing.files import FIRST_NAMES, grid, look, matrix, numbered, scores, with_ids, worded

RIGHT = scores(20)
HEADER, *ROWS = with_ids(RIGHT)


def others(reading):
    return {row.row: row.role for row in reading.plan.rows}


@pytest.mark.parametrize(
    ("above", "below_header", "expected"),
    [
        ([["Spring test"], []], [], {0: "title", 1: "blank", 2: "header"}),
        ([["Exported", "2026-03-04"], ["Rows", 20]], [], {0: "title", 1: "title", 2: "header"}),
        ([["", "Algebra", "", "", "Shape", "", ""]], [], {0: "header", 1: "header"}),
        ([], [["", *["points"] * 6]], {0: "header", 1: "header"}),
        ([], [["", *["-"] * 6]], {0: "header", 1: "header"}),
        ([["Out of", *[1] * 6]], [], {0: "maximum", 1: "header"}),
        ([], [["Max", *[1] * 6]], {0: "header", 1: "maximum"}),
    ],
)
def test_rows_above_the_data(above, below_header, expected):
    reading = look([*above, HEADER, *below_header, *ROWS])
    assert others(reading) == expected
    assert reading.responses.names == tuple(numbered(6))
    assert matrix(reading) == RIGHT.tolist()


@pytest.mark.parametrize(
    ("below", "expected"),
    [
        ([["Total", *RIGHT.sum(axis=0)]], ["summary"]),
        ([["", *RIGHT.sum(axis=0)]], ["summary"]),
        ([["", 0.55, 0.45, 0.35, 0.5, 0.65, 0.7], ["SD", 0.5, 0.5, 0.5, 0.5, 0.5, 0.5]], ["summary", "summary"]),
        ([["Note: two were late"]], ["note"]),
        ([[], ["Codes"], [1, "right"], [0, "wrong"]], ["blank", "note", "note", "note"]),
    ],
)
def test_rows_below_the_data(below, expected):
    reading = look([HEADER, *ROWS, *below])
    assert list(others(reading).values())[1:] == expected
    assert matrix(reading) == RIGHT.tolist()


@pytest.mark.parametrize("cells", [[""] * 6, ["absent"] * 6, [9] * 6, [-999] * 6])
@pytest.mark.parametrize("at", [0, 20])
def test_an_absent_person_at_either_end_keeps_their_row(cells, at):
    responses = look([HEADER, *ROWS[:at], ["S99", *cells], *ROWS[at:]]).responses
    assert (responses.n_persons, responses.ids[at], responses.answered[at]) == (21, "S99", 0)


def test_people_called_max_and_key_are_people():
    letters = worded(RIGHT[:8], ["A", "B"])
    before = {"Surname": ["Key", *FIRST_NAMES[:7]], "First name": FIRST_NAMES[4:]}
    assert others(look(grid(letters, before=before))) == {0: "header"}
    assert look([HEADER, ["Max", 1, 0, 1, 1, 0, 1], *ROWS]).responses.ids[0] == "Max"
    assert look([HEADER, *ROWS, ["Max", 1, 1, 1, 1, 1, 1]]).responses.ids[-1] == "Max"


@pytest.mark.parametrize("ids", [None, numbered(20, "S"), [f"{at:03}" for at in range(20)]])
@pytest.mark.parametrize("words", [[0, 1], ["no", "yes"]])
def test_no_header(ids, words):
    reading = look(grid(worded(RIGHT, words), before=ids and {"": ids})[1:])
    assert reading.plan.header is None
    assert matrix(reading) == RIGHT.tolist()


def test_question_numbers_as_names_above_ratings():
    rated = scores(20, 5, top=4)
    assert matrix(look(grid(rated + 1, [1, 2, 3, 4, 5], {"Name": numbered(20, "S")}))) == rated.tolist()


def test_blank_and_duplicate_names():
    reading = look([["Student", "Q1", "Q1", "", "Q4", "Q1 (2)", "Q6"], *ROWS])
    assert reading.responses.names == ("Q1", "Q1 (3)", "Column D", "Q4", "Q1 (2)", "Q6")


@pytest.mark.parametrize("trailing", [0, 1, 500])
@pytest.mark.parametrize("persons", [3, 20])
def test_without_ids_a_row_of_empty_cells_between_people_keeps_its_place(persons, trailing):
    header, *rows = grid(RIGHT[:persons])
    responses = look([header, *rows[:2], [""] * 6, *rows[2:], *[[""] * 6] * trailing]).responses
    assert responses.matrix().tolist() == [*rows[:2], [-1] * 6, *rows[2:]]


def test_an_empty_line_is_nobody_and_numbering_still_follows_the_sheet():
    header, *rows = grid(RIGHT)
    responses = look([header, *rows[:2], [], *rows[2:]]).responses
    assert (responses.n_persons, responses.ids[:3]) == (20, ["1", "2", "4"])


def test_blank_rows_are_spacing_beside_ids_counts_and_subtotals_or_between_all_rows():
    header, *rows = grid(RIGHT)
    blank = [""] * 6
    assert matrix(look([HEADER, *ROWS[:5], [*blank, ""], *ROWS[5:]])) == rows
    assert matrix(look([header, *(line for row in rows for line in (row, blank))])) == rows
    assert look("Q1,Q2,freq\n0,0,5\n0,1,5\n,,\n1,0,5\n1,1,5\n").responses.n_persons == 20
    assert matrix(look([header, *rows[:9], blank, header, *rows[9:]])) == rows


def test_the_user_overrules_the_rows():
    rows = [HEADER, *ROWS, ["Total", *[1] * 6]]
    assert look(rows, keep_rows="22", skip_rows="2:3").responses.ids == [*numbered(20, "S")[2:], "Total"]
    assert look(grid(RIGHT)[1:], header=1).responses.n_persons == 19
    assert look(grid(scores(20, top=5) + 1, [1, 2, 3, 4, 5, 6]), header=0).responses.n_persons == 21


@pytest.mark.parametrize("names", [[104, 17, 33, 250, 12, 91], list("ABCDEF")])
def test_item_codes_and_letters_as_names(names):
    assert matrix(look(grid(RIGHT, names))) == RIGHT.tolist()
    assert matrix(look(grid(worded(RIGHT, ["B", "A"]), names), key="AAAAAA")) == RIGHT.tolist()
