import json

import pytest

from irtdesk.cli.main import main
from irtdesk.resources import EXAMPLES

LSAT, MATHS = (str(EXAMPLES[name].path) for name in ("lsat", "maths"))


def printed(capsys, *words):
    assert main(["fit", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_diagnostics_have_the_documented_keys(capsys):
    result = printed(capsys, LSAT, "--diagnostics", "--scores", "eap")
    found, names = result["diagnostics"], list(result["items"])
    assert (found["m2"], found["m2_df"], found["srmsr"]) == pytest.approx((11.938, 5, 0.03196), rel=1e-3)
    for key in ("s_x2", "s_x2_df", "infit", "outfit", "rmsd", "item_rest", "q3"):
        assert list(found[key]) == names
    assert found["q3"][names[0]][names[2]] == pytest.approx(-0.214, abs=0.001)
    assert len(result["scores"]["lz"]) == 1000


def test_a_missing_statistic_is_null_with_a_reason(capsys):
    found = printed(capsys, MATHS, "--items", "I1:I3", "--diagnostics")["diagnostics"]
    assert found["m2"] is None and found["rmsea_interval"] == [None, None]
    assert any("too few items" in note for note in found["notes"])


def test_a_symptom_names_its_cause(capsys):
    first, second = printed(capsys, MATHS)["findings"]
    assert (first["code"], second["follows_from"]) == ("extreme_slope", "extreme_slope") and "95%" in first["evidence"]


def test_the_text_report_has_the_verdict_and_the_tables(capsys):
    assert main(["fit", MATHS, "--diagnostics"]) == 0
    out, err = capsys.readouterr()
    assert all(part in out for part in ("Precise range:", "SRMSR: 0.021", "Item fit", "Largest Q3"))
    assert "G1–G4 behave as one" in err


def test_a_bad_edit_is_refused_plainly(capsys):
    assert main(["fit", MATHS, "--edit", "reverse=G9"]) == 2
    assert "no item called G9" in capsys.readouterr().err
