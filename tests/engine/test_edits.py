import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irtdesk_engine import InputError, Item, Responses
from irtdesk_engine.data.edits import Edit, describe_edits, edited

SCORES = np.array([[0, 1, 2], [1, -1, 0], [1, 0, 1], [-1, -1, -1]])
ITEMS = [Item("A", ("0", "1")), Item("B, b", ("no", "yes")), Item("C", ("low", "mid", "high"))]


def after(*texts):
    return edited(Responses.from_matrix(SCORES, ITEMS), map(Edit.parse, texts))


def test_reversing_turns_scores_and_labels_and_undoes_itself():
    turned = after("reverse=C")
    assert turned.matrix()[:, 2].tolist() == [0, 2, 1, -1] and turned.items[2].labels == ("high", "mid", "low")
    assert (after("reverse=C,A", "reverse=A,C").matrix() == SCORES).all()


def test_a_merge_sums_the_scores_of_those_who_answered_every_part():
    merged = after('merge=C,"B, b"')
    assert merged.names == ("A", "B, b+C") and merged.items[1].labels == ("0", "1", "2", "3")
    assert merged.matrix().tolist() == [[0, 3], [1, -1], [1, 1], [-1, -1]]


def test_edits_apply_in_order_and_may_name_a_merged_item():
    result = after("reverse=A", "merge=A,C", "join=A+C,0,1", 'drop="B, b"')
    assert result.items == (Item("A+C", ("0+1", "2", "3")),)
    assert result.matrix()[:, 0].tolist() == [2, 0, 0, -1]


def test_a_key_can_be_set_and_then_changed():
    assert after("key=C,mid").matrix()[:, 2].tolist() == [0, 0, 1, -1]
    changed = after("key=C,mid", "key=C,low,C,high")
    assert changed.matrix().tolist() == [[0, 1, 1], [1, -1, 1], [1, 0, 0], [-1, -1, -1]]
    assert changed.items[2].key == ("low", "high")


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["flip=A"], "An edit is written"),
        (["reverse"], "An edit is written"),
        (["reverse=Z"], "no item called Z"),
        (["merge=A"], "two items or more"),
        (["join=C,low,high"], "neighbours"),
        (["key=C"], "pairs"),
        (["key=C,top"], "no option top"),
        (["key=C,mid", "reverse=C"], "Change the key"),
    ],
)
def test_a_bad_edit_names_its_cause(texts, cause):
    with pytest.raises(InputError, match=cause):
        after(*texts)


@given(st.lists(st.text('a1 ,"=+:\né', min_size=1).filter(lambda word: word == word.strip()), min_size=1))
def test_an_edit_reads_back_as_written(words):
    edit = Edit("merge", tuple(words))
    assert Edit.parse(str(edit)) == edit


def test_edits_are_described_by_kind():
    edits = map(Edit.parse, ["reverse=A", "key=C,mid", "reverse=B"])
    assert describe_edits(edits) == ["A and B reversed", "C rekeyed"]
