import errno
import gc
import io
import os
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from export.saved import answers, fit, work_of, write
from irtdesk.content.table import Column, Table
from irtdesk.export import formats
from irtdesk.export.workbook import write_workbook
from irtdesk.project.files import replacing
from irtdesk_engine import Cancelled, InputError, Progress


@pytest.fixture
def data(tmp_path):
    return write(answers(), tmp_path / "marks.csv")


def other_names(path):
    """Each way to reach one file."""
    (folder := path.parent / "folder").mkdir()
    yield from (path, folder / ".." / path.name)
    os.link(path, hard := path.with_name("hard.csv"))
    yield hard
    if os.name != "nt":
        (soft := path.with_name("soft.csv")).symlink_to(path)
        (through := path.parent / "through").symlink_to(path.parent)
        yield from (soft, through / path.name)


@pytest.mark.parametrize("role", ["the responses", "the key", "--anchors", "--link"])
def test_no_file_that_is_read_is_replaced_by_any_of_its_names(role, data, tmp_path, capsys):
    spared, words = data, []
    if role == "the key":  # named without its folder, so found beside the responses
        (spared := tmp_path / "key.csv").write_text("1,1,1,1,1,1,1,1\n")
        words = ["--key", "key.csv"]
    elif role.startswith("--"):
        spared = tmp_path / "items.csv"
        assert fit(data, "--out", spared) == 0
        words, role = [role, spared], "a calibration"
    before = spared.read_bytes()
    for name in other_names(spared):
        assert fit(data, *words, "--out", name) == 2
        assert f"holds {role}" in capsys.readouterr().err
    assert spared.read_bytes() == before


@pytest.mark.parametrize("mishap", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()], ids=repr)
def test_a_failed_export_keeps_the_old_file_and_leaves_nothing(mishap, data, tmp_path, monkeypatch, capsys):
    def half(file, work):
        file.write(b"half")
        raise mishap

    monkeypatch.setitem(formats.FORMATS, ".xlsx", half)
    (old := tmp_path / "old.xlsx").write_bytes(b"last month")
    assert fit(data, "--out", old) == (2 if isinstance(mishap, OSError) else 130)
    assert ("no space left on device. The earlier file is unchanged" in capsys.readouterr().err) == isinstance(
        mishap, OSError
    )
    assert old.read_bytes() == b"last month" and set(tmp_path.iterdir()) == {data, old}


def test_a_job_that_is_cancelled_at_the_last_moment_replaces_nothing(tmp_path):
    progress = Progress()
    with pytest.raises(Cancelled), replacing(tmp_path / "new.csv", {}, progress) as file:
        file.write(b"all of it")
        progress.cancel()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("kind", "when"), [("pdf", "Drawing page"), ("docx", "Writing"), ("html", "Writing"), ("xlsx", "Writing Scores")]
)
def test_each_format_stops_midway_and_leaves_nothing(kind, when, data, tmp_path):
    progress = Progress(lambda message, _: message.startswith(when) and progress.cancel())
    with pytest.raises(Cancelled):
        formats.export(replace(work_of(data, ("verdict",)), progress=progress), tmp_path / f"new.{kind}", {})
    assert list(tmp_path.iterdir()) == [data]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("mishap", [Cancelled, OSError])
def test_a_workbook_stops_while_it_is_packed_and_says_no_more(mishap):
    class Drive(io.BytesIO):
        def write(self, data):
            if self.tell() > 2000:
                progress.cancel()
                if mishap is OSError:
                    raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    progress, table = Progress(), Table("T", pd.DataFrame({"x": range(5000)}), [Column("x", "x")])
    with Drive() as file:
        with pytest.raises((mishap, Cancelled)):
            write_workbook(file, [table], progress=progress)
        assert progress.cancelled and b"styles.xml" not in file.getvalue()
    gc.collect(1)


@pytest.mark.skipif(os.name == "nt", reason="Windows has other permissions and links")
def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    (private := tmp_path / "scores.csv").write_bytes(b"old")
    private.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(private)
    with replacing(link, {}) as file:
        file.write(b"new")
    assert link.is_symlink() and private.read_bytes() == b"new" and private.stat().st_mode & 0o777 == 0o600


def test_a_folder_that_goes_while_saving_is_reported(tmp_path):
    (folder := tmp_path / "stick").mkdir()
    with pytest.raises(InputError, match="could not be saved"), replacing(folder / "a.csv", {}) as file:
        file.write(b"x")
        shutil.rmtree(folder)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--out", "a.txt"], ".pdf or .docx"),
        (["--out", "absent/a.csv"], "no folder"),
        (["--out", "a.csv", "--out", "./a.csv"], "twice"),
        (["--out", "scors=a.csv"], "no part called scors"),
        (["--out", "scores=a.png"], ".csv or .xlsx"),
        (["--out", "draws=a.csv"], "Only a Bayesian fit"),
        (["--out", "a.pdf", "--sections", "verdikt"], "no section called verdikt"),
        (["--out", "q3=a.png", "--figure-size", "big"], "such as 85x70"),
        (["--out", "q3=a.png", "--figure-size", "2000x2000", "--dpi", "300"], "million pixels"),
        (["--out", "q3=a.png", "--dpi", "0"], "72 to 1,200"),
        (["--people"], "Add --out"),
    ],
)
def test_a_slip_is_named_and_nothing_is_written(words, said, data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert fit(data, *words) == 2
    assert said in capsys.readouterr().err and list(tmp_path.iterdir()) == [data]
