"""Kernels check no bounds, so the constructors of `Responses` must."""

import numpy as np
import pytest

from irtdesk_engine import InputError, Item, Responses

ITEMS = [Item("A", ("0", "1")), Item("B", ("0", "1", "2"))]


def from_answers(scores, items, **rest):
    person, item = np.indices(np.shape(scores)).reshape(2, -1)
    return Responses.from_answers(person, item, np.ravel(scores), items, len(scores), **rest)


@pytest.mark.parametrize("make", [Responses.from_matrix, from_answers])
class TestEitherConstructor:
    @pytest.mark.parametrize("score", [2, 3, 256, -2, -255])
    def test_a_score_beyond_the_labels_is_refused(self, make, score):
        with pytest.raises(InputError, match=f"A has the score {score}, but its scores run from 0 to 1,"):
            make(np.array([[0, 2], [score, 1]]), ITEMS)

    @pytest.mark.parametrize("kind", [np.uint8, np.int8, np.uint64, np.int64])
    def test_each_item_may_reach_its_own_top(self, make, kind):
        assert make(np.array([[1, 2], [0, 1]], kind), ITEMS).category_counts.tolist() == [[1, 1, 0], [0, 1, 1]]

    def test_a_later_change_to_the_array_changes_nothing(self, make):
        scores = np.ones((2, 2), np.int8)
        responses = make(scores, ITEMS)
        scores[:] = 99
        assert responses.score.tolist() == [1, 1, 1, 1]

    def test_weights_get_mean_1(self, make):
        assert make([[0, -1], [1, 1]], ITEMS, weights=[1, 3]).weights.tolist() == [0.5, 1.5]

    @pytest.mark.parametrize(
        ("scores", "items", "rest"),
        [
            ([[0.5, np.nan]], ITEMS, {}),
            ([[0, 1, 1]], ITEMS, {}),
            ([[0, 1]], [ITEMS[0]] * 2, {}),
            ([[0, -1]], [ITEMS[0], Item("B", ())], {}),
            ([[0, 1]], ITEMS, {"weights": [1.0, 1.0]}),
            ([[0, 1]], ITEMS, {"weights": [np.nan]}),
            ([[0, 1]], ITEMS, {"person_ids": []}),
            ([[0, 1]], ITEMS, {"option": np.zeros(3, int)}),
        ],
    )
    def test_parts_that_disagree_are_refused(self, make, scores, items, rest):
        with pytest.raises(InputError):
            make(scores, items, **rest)


@pytest.mark.parametrize(("person", "item"), [([0, 2], [0, 1]), ([0, -1], [0, 1]), ([0, 1], [0, -1]), ([0], [0, 1])])
def test_answers_must_be_by_known_people_to_known_items(person, item):
    with pytest.raises(InputError):
        Responses.from_answers(person, item, [0, 1], ITEMS, 2)


def test_an_option_beyond_the_list_is_refused():
    keyed = [Item("A", ("wrong", "right"), ("a", "b", "c"), ("a",))]
    assert Responses.from_matrix([[0], [0]], keyed, [[2], [-1]]).option.tolist() == [2, -1]
    with pytest.raises(InputError, match="A has the option 3"):
        Responses.from_matrix([[0]], keyed, [[3]])
