"""The examples in the manual are read as it says."""

import re
from pathlib import Path

import pytest

from importing.files import look, matrix

MANUAL = (Path(__file__).parents[2] / "docs" / "importing.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("heading", "options", "persons", "first"),
    [
        ("One row per person", {}, 3, [[1, 0, 1], [1, -1, 0]]),
        ("One row per response", {}, 2, [[2, 0], [1, 0]]),
        ("Patterns with counts", {}, 68, [[0, 0], [0, 0]]),
        ("Answer strings", {}, 3, [[1, 0, 1, 1, 0], [1, 1, -1, 0, 1]]),
        ("Items in rows", {"layout": "items-in-rows"}, 3, [[1, 1, 0], [0, 1, 0]]),
        ("Multiple choice with a key", {}, 3, [[1, 1, 0], [0, 1, 0]]),
    ],
)
def test_layout_example(heading, options, persons, first):
    example = re.search(rf"\*\*{heading}.*?```\n(.*?)```", MANUAL, re.DOTALL)[1]
    scores = matrix(look(example, **options))
    assert (len(scores), scores[:2]) == (persons, first)
