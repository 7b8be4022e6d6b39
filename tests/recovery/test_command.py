import json
import shutil
import subprocess
import sys

import pytest

import irtdesk_engine as irt
from irtdesk.cli.main import main
from irtdesk.resources import EXAMPLES
from irtdesk_engine.simulation import study

LSAT = str(EXAMPLES["lsat"].path)


def recover(capsys, *words):
    assert main(["recover", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=lambda constant: pytest.fail(f"{constant} is not JSON"))


def test_a_design_gives_what_python_gives(capsys):
    content = recover(
        capsys, "--model", "gpcm", "--persons", "300", "--n-items", "6", "--replications", "4", "--seed", "3"
    )
    wanted = irt.recover(irt.Design("gpcm", 300, 6), replications=4, seed=3)
    assert (content["persons"], content["n_items"], content["replications"], content["failed"]) == (300, 6, 4, 0)
    for kind in ("a", "b", "theta"):
        for name in ("bias", "rmse", "coverage"):
            assert content["recovery"][kind][name] == wanted.summary[name][kind]
    assert (content["verdict"], len(content["by_item"])) == (wanted.verdict, 24)


def test_a_file_is_the_truth_and_may_be_resized_or_fitted_wrongly(capsys):
    content = recover(capsys, LSAT, "--replications", "2")
    assert [row["true"] for row in content["by_item"][:5]] == pytest.approx(irt.fit(irt.read(LSAT)).items["a"].tolist())
    content = recover(
        capsys, LSAT, "--true-model", "2pl", "--model", "rasch", "--persons", "150", "--replications", "2"
    )
    assert (content["true_model"], content["model"], content["persons"], content["n_items"]) == ("2pl", "rasch", 150, 5)
    assert content["recovery"]["a"]["coverage"] is None


def test_a_preset_keeps_its_truth_when_another_model_is_fitted(capsys):
    assert main(["recover", "--preset", "varying-slopes", "--model", "rasch", "--replications", "5", "--by-item"]) == 0
    out = capsys.readouterr().out
    assert "Rasch fitted to 2PL data" in out and "Item 20" in out and "does not find the truth" in out


def test_a_plan_answers_in_words_and_numbers(capsys):
    words = ["--model", "rasch", "--persons", "100", "--n-items", "5", "--within", "0.3", "--replications", "2"]
    content = recover(capsys, *words)
    assert f"about {content['plan']['needed']['persons']} people for difficulties within ±0.3" in content["verdict"]
    assert main(["recover", *words]) == 0
    assert content["findings"][0]["message"] in capsys.readouterr().out


def test_an_interruption_prints_what_had_finished(capsys, monkeypatch):
    def replicate(*arguments):
        if arguments[-2] == 3:
            raise KeyboardInterrupt
        return real(*arguments)

    real = study._replicate
    monkeypatch.setattr(study, "_replicate", replicate)
    assert main(["recover", "--persons", "100", "--replications", "500", "--json"]) == 130
    assert 3 <= json.loads(capsys.readouterr().out)["replications"] < 500


def test_simulated_data_never_replace_the_real_ones(capsys, tmp_path):
    mine = shutil.copy(LSAT, tmp_path / "mine.csv")
    assert main(["recover", str(mine), "--save-data", str(mine)]) == 2
    assert "holds the responses" in capsys.readouterr().err and mine.read_bytes() == EXAMPLES["lsat"].path.read_bytes()
    recover(capsys, str(mine), "--save-data", str(tmp_path / "new.csv"), "--replications", "1")
    assert irt.read(tmp_path / "new.csv").names == irt.read(mine).names


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--replications", "0"], "Replications must be"),
        (["--persons", "-5"], "People must be"),
        (["--items", "20"], "use --n-items"),
        (["--missing", "0.2"], "use --share-missing"),
        (["--model", "rasch", "--slope", "2"], "--slope has no effect"),
        (["--model", "2pl", "--categories", "5"], "two scores"),
        (["--chains", "2"], "--method bayes"),
        (["--for", "c"], "no parameter called"),
        (["--save-data", "out.xlsx"], ".csv"),
        ([LSAT, "--attempts", "100"], "is for a design"),
        ([LSAT, "--persons", "2000000", "--n-items", "5000"], "limit"),
        (["--preset", "hierarchical-binary"], "--yes"),
    ],
)
def test_unusable_input_exits_with_2_and_a_plain_message(capsys, no_stan, words, message):
    assert main(["recover", *words]) == 2
    out, error = capsys.readouterr()
    assert message in error and not out


def test_it_needs_no_qt():
    code = "import sys; from irtdesk.cli.main import main; main(sys.argv[1:]); sys.exit('PySide6' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, "recover", "--replications", "2"], capture_output=True, timeout=200
    )
    assert done.returncode == 0 and b"coverage" in done.stdout
