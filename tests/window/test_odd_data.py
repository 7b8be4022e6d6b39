import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from irtdesk.ui.tour import settle, views
from irtdesk_engine import MODELS, InputError, Item, Responses
from window.driving import cells, open_responses, responses_of, simulated_scores, turn_to

AWKWARD = [
    "<b>x</b>",
    "=1+1",
    "R&D",
    "id",
    "two\nlines",
    *(f"How I felt about the week ahead, {'and so on, ' * 12}{i}" for i in "ab"),
]


def bank():
    scores = simulated_scores(500, 600)
    return responses_of(np.where(np.random.default_rng(2).random(scores.shape) < 0.7, -1, scores))


def gaps():
    scores = simulated_scores(200, 7, categories=4)
    scores[:, 0], scores[:, 1], scores[::9] = 1, -1, -1
    scores[:, 2] = scores[:, 2].clip(max=1)
    return responses_of(scores, AWKWARD)


def repeats():
    scores = simulated_scores(20, 40)
    person, attempt = np.indices(scores.shape).reshape(2, -1)
    items = [Item(name, ("miss", "hit")) for name in "ABCD"]
    return Responses.from_answers(person, attempt % 4, scores.ravel(), items, 20)


def attempts_at_one_item():
    scores = simulated_scores(150, 6, categories=4)
    person = np.indices(scores.shape)[0].ravel()
    return Responses.from_answers(person, 0 * person, scores.ravel(), [Item("A", tuple("0123"))], 150)


ODD = {
    "one item": lambda: responses_of(simulated_scores(50, 1)),
    "three items": lambda: responses_of(simulated_scores(300, 3)),
    "600 items": bank,
    "awkward names, constant items, empty rows": gaps,
    "repeats": repeats,
    "many attempts at one item": attempts_at_one_item,
    "a Guttman pattern": lambda: responses_of((np.arange(30)[:, None] % 6 > np.arange(5)).astype(int)),
    "many people": lambda: responses_of(simulated_scores(8000, 6)),
    "eleven categories": lambda: responses_of(simulated_scores(300, 4, categories=11)),
}


def assert_every_page_draws_or_explains(window):
    for view in views(window):
        page = window.workspace.page
        assert page.error is None or isinstance(page.error, InputError), (view, page.error)
        assert not window.grab().isNull()
        assert (window.width(), window.height()) == (1280, 720), view
    assert window.workspace.page.minimumSizeHint().width() < 1080


@pytest.mark.parametrize("kind", ODD)
def test_every_page_takes_odd_data(window, session, kind):
    open_responses(window, ODD[kind]())
    assert (session.fit is None) == (kind == "one item")
    assert_every_page_draws_or_explains(window)
    assert kind == "one item" or turn_to(window.workspace, "Items").up_to_date


@pytest.mark.parametrize("model", MODELS)
def test_every_page_takes_every_model(window, session, model):
    open_responses(window, responses_of(simulated_scores(300, 5, 2 if MODELS[model].for_ratings else 4)))
    window.workspace.toolbar.model.setCurrentText(MODELS[model].title)
    settle(window)
    assert session.fit.model.name == model
    assert_every_page_draws_or_explains(window)


def test_names_stay_text_and_every_row_keeps_its_place(window):
    open_responses(window, gaps())
    page = turn_to(window.workspace, "Items")
    assert cells(page.table, "item")[:3] == AWKWARD[:3]
    tip = page.table.model.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == "<b>x</b>"
    assert page.absent.message.text().startswith("<b>x</b> has no curve")
    assert {text.textFormat() for text in window.findChildren(QLabel) if "<b>" in text.text()} == {
        Qt.TextFormat.PlainText
    }
    blank = [not text for text in cells(turn_to(window.workspace, "People").table, "theta")]
    assert blank == [row % 9 == 0 for row in range(200)]


def test_repeated_attempts_are_all_listed(window):
    open_responses(window, repeats())
    assert len(cells(turn_to(window.workspace, "Data").table, "answer")) == 800


def test_the_error_curve_says_that_it_is_for_one_attempt(window):
    open_responses(window, repeats())
    assert "for one answer to each item" in turn_to(window.workspace, "Information").content.test.note


def test_a_long_table_is_sorted_in_a_job(window):
    open_responses(window, ODD["many people"]())
    table = turn_to(window.workspace, "People").table
    table.sort(0)
    table.sort(0)
    settle(window)
    assert [table.model.name(row) for row in range(2)] == ["8000", "7999"]
