import json
import subprocess
import sys

import pytest

from irtdesk.cli.main import main
from irtdesk.resources import EXAMPLES

LSAT, MATHS, RATING = (str(EXAMPLES[name].path) for name in ("lsat", "maths", "rating"))


def fit_json(capsys, *words):
    assert main(["fit", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=lambda constant: pytest.fail(f"{constant} is not JSON"))


def test_json_has_the_estimates_and_one_score_for_each_person(capsys):
    content = fit_json(capsys, LSAT, "--scores", "ml")
    assert (content["persons"], content["n_items"], content["n_parameters"]) == (1000, 5, 10)
    assert content["loglik"] == pytest.approx(-2658.805, abs=0.002)
    item = content["items"]["Item.3"]
    assert [item["a"], *item["b"], item["c"], item["se_a"], *item["se_b"]] == pytest.approx(
        [1.707, -1.057, 0, 0.321, 0.115], abs=0.003
    )
    assert {len(column) for column in content["scores"].values()} == {1000}
    assert content["scores"]["theta"].count(None) == 12 + 308


def test_items_are_chosen_by_range_and_findings_name_theirs(capsys):
    findings = {finding["code"]: finding["items"] for finding in fit_json(capsys, MATHS)["findings"]}
    assert findings["extreme_slope"] == ["G1", "G2", "G3", "G4"]
    content = fit_json(capsys, MATHS, "--items", "I1:I4,C2", "--scores", "eap")
    assert list(content["items"]) == ["I1", "I2", "I3", "I4", "C2"]
    assert content["scores"]["id"][:2] == ["S001", "S002"]


@pytest.mark.parametrize("model", ["pcm", "rsm", "gpcm", "grm", "nrm"])
def test_a_rating_item_has_a_list_of_steps(capsys, model):
    item = next(iter(fit_json(capsys, RATING, "--model", model)["items"].values()))
    steps = "d" if model == "nrm" else "b"
    assert len(item[steps]) == len(item[f"se_{steps}"]) == 4


def test_the_table_goes_to_standard_output_and_warnings_to_standard_error(capsys):
    assert main(["fit", MATHS]) == 0
    printed = capsys.readouterr()
    assert "787 people, 16 items, converged" in printed.out
    assert [line.split()[0] for line in printed.out.splitlines()[-16:-14]] == ["G1", "G2"]
    assert "G1–G4" in printed.err


@pytest.mark.parametrize(
    ("words", "named"),
    [(["absent.csv"], "absent.csv"), ([RATING, "--model", "2pl"], "grm"), ([MATHS, "--items", "Z9"], "Z9")],
)
def test_unusable_input_exits_2_with_a_plain_message(capsys, words, named):
    assert main(["fit", *words]) == 2
    printed = capsys.readouterr()
    assert (printed.out, named in printed.err) == ("", True)


def test_fitting_does_not_import_qt():
    program = "import sys; from irtdesk.cli.main import main; sys.exit(main(sys.argv[1:]) or 'PySide6' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", program, "fit", LSAT], capture_output=True, check=False).returncode == 0
    )
