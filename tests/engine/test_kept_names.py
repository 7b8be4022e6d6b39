"""Names that a released manual gave must go on working."""

import pkgutil
import re
from pathlib import Path

import pytest

import irtdesk_engine as irt

DOCS = Path(__file__).parents[2] / "docs"
INNER = {
    "analysis.conventions": "Metric Reporting",
    "analysis.dropout": "drop_out",
    "analysis.item_fit": "item_fit",
    "analysis.leave_one_out": "leave_one_out",
    "analysis.linking": "Linked",
    "analysis.overall_fit": "m2 srmsr",
    "data.files.source": "Source",
    "data.overrides": "Overrides",
    "data.reading": "command_words examine",
    "review.gathering": "review",
}


@pytest.mark.parametrize("module", INNER)
def test_an_inner_name_is_still_there(module):
    assert all(callable(pkgutil.resolve_name(f"irtdesk_engine.{module}:{name}")) for name in INNER[module].split())


def test_the_manual_uses_only_names_that_are_kept():
    text = "\n".join(page.read_text(encoding="utf-8") for page in DOCS.rglob("*.md"))
    assert set(re.findall(r"\birt\.(\w+)", text)) <= set(irt.__all__)
    for module, names in re.findall(r"from irtdesk_engine\.(\S+) import (.+)", text):
        assert set(names.split(", ")) <= set(INNER[module].split())
