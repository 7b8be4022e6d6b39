"""What keeps a released project opening: if one of these fails, see "Changing the format" in its description."""

import dataclasses
import json
import re
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import irtdesk_engine as irt
from irtdesk.project.saved.contents import CONTENTS
from irtdesk.project.saved.file import VERSION, open_project
from irtdesk.project.saved.forms import Choice, Record
from irtdesk.project.spec import PRIORS, Dataset
from irtdesk_engine.analysis.conventions import CONVENTIONS
from irtdesk_engine.bayes.options import DEFAULT_PRIORS, Centring, Form, StepSD
from irtdesk_engine.data.edits import EDITS
from irtdesk_engine.data.overrides import Overrides
from irtdesk_engine.data.plan import Role, RowRole
from irtdesk_engine.data.reading import examine
from irtdesk_engine.dimensions import structure
from irtdesk_engine.dimensions.estimate import FactorEstimate
from irtdesk_engine.dimensions.surface import Surface
from irtdesk_engine.findings import Severity
from irtdesk_engine.mml.climb import Climb
from irtdesk_engine.models.calibration import Block, Calibration
from irtdesk_engine.simulation import planning, replication, targets, truth
from projects.kinds import figures
from projects.make_kept import KEPT

DESCRIPTION = Path(__file__).parents[2] / "docs" / "project-format.md"
PEOPLE = "person_ids background weights group weight cluster missing_codes omitted"
NOT_SAVED = {
    "answers": PEOPLE,
    "key": "is_apart",
    # A workbook's cells have none of these, and other files are kept whole.
    "sheet": "separator encoding has_names is_spaced is_cut",
    "column": "name description labels declared_missing",
}
TAKEN_APART = {
    Dataset: ("data", "models _edited"),
    irt.Fit: ("fit", "responses calibration anchors _results _locks"),
    Calibration: ("fit", "blocks first_row latent_mean latent_sd other_groups"),
    Block: ("fit", "family items rows x"),
    irt.FactorFit: ("factor fit", "responses estimate runs _covariance"),
    FactorEstimate: ("factor fit", "surface"),
    Surface: ("factor fit", "vector"),
    irt.CrossValidation: ("cross-validation", "answers"),
}
"""Values that are saved through another: its record, and the fields that are rebuilt rather than saved by name."""


def forms(form=CONTENTS, seen=None):
    seen = {} if seen is None else seen
    if id(form) not in seen:
        seen[id(form)] = form
        inner = [held for _, held in form.keys.values()] if isinstance(form, Record) else getattr(form, "forms", [])
        for one in [*inner, *filter(None, [getattr(form, "form", None)])]:
            forms(one, seen)
    return list(seen.values())


RECORDS = {form.name: form for form in forms() if isinstance(form, Record)}


def saved_by(record):
    return {attribute for attribute, _ in RECORDS[record].keys.values()}


def fields_of(kind):
    return {field.name for field in dataclasses.fields(kind)}


@pytest.mark.parametrize("name", [name for name, record in RECORDS.items() if dataclasses.is_dataclass(record.kind)])
def test_every_field_of_a_saved_value_is_in_the_format(name):
    assert fields_of(RECORDS[name].kind) == saved_by(name) | set(NOT_SAVED.get(name, "").split())


@pytest.mark.parametrize("kind", TAKEN_APART)
def test_every_field_of_a_value_that_is_taken_apart_is_accounted_for(kind):
    record, rebuilt = TAKEN_APART[kind]
    assert fields_of(kind) - saved_by(record) <= set(rebuilt.split()) <= fields_of(kind)


def test_every_choice_that_the_program_offers_can_be_saved():
    options = [option.metadata["choices"] for option in dataclasses.fields(Overrides) if option.metadata["choices"]]
    offered = [
        *(irt.ALL_MODELS, irt.METHODS, irt.SCORE_METHODS, PRIORS, DEFAULT_PRIORS, CONVENTIONS, EDITS, structure.KINDS),
        *map(get_args, (Role, RowRole, Severity, StepSD, Centring, Form, replication.Outcome, planning.Varying)),
        *(planning.PLANNED, truth.POOLED, targets.KINDS.keys() - {"theta"}, *options),
    ]
    saved = [set(form.words) for form in forms() if isinstance(form, Choice)]
    assert [words for words in map(set, offered) if words not in saved] == []


def test_the_description_gives_every_record_key_and_form():
    text = DESCRIPTION.read_text(encoding="utf-8")
    sections = re.findall(r"^### (.+?)\n(.*?)(?=^##|\Z)", text, re.MULTILINE | re.DOTALL)
    described = {
        title.lower(): {
            key.strip("`"): form
            for keys, form in re.findall(r"^\| (`.+?`) \| (.+?) \|", body, re.MULTILINE)
            for key in keys.split(", ")
        }
        for title, body in sections
    }
    assert f"format version {VERSION}" in text
    assert described == {
        name.lower(): {key: form.name for key, (_, form) in record.keys.items()} for name, record in RECORDS.items()
    }


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_project_of_each_format_gives_the_figures_that_it_gave_when_saved(version, monkeypatch):
    monkeypatch.setattr(Climb, "__init__", lambda *_: pytest.fail("It was fitted again."))
    document, results = open_project(KEPT / f"format-{version}.irtdesk")
    wanted, found = json.loads((KEPT / f"format-{version}.json").read_text()), figures(document, results)
    assert list(found) == list(wanted)
    for name, values in wanted.items():
        np.testing.assert_allclose(found[name], np.array(values, float), rtol=1e-4, atol=1e-5, err_msg=name)
    assert {analysis.spec.model for analysis in document.analyses} >= {"3pl", "nrm", "hierarchical"}
    for data in {analysis.spec.data for analysis in document.analyses}:
        np.testing.assert_array_equal(examine(data.origin, data.overrides).responses.score, data.responses.score)
