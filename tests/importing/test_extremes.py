"""Files at and past the limits."""

import gzip
import tracemalloc

import pytest
import xlsxwriter

from importing.files import as_text, look, scores, with_ids
from irtdesk.cli.main import main
from irtdesk_engine import InputError, read
from irtdesk_engine.limits import LIMITS


@pytest.mark.parametrize("n_items", [120, 309, 600])
@pytest.mark.parametrize("with_id", [False, True])
def test_answer_strings_too_long_to_be_numbers(n_items, with_id):
    right = scores(40, n_items)
    lines = (f"P{row:03} " * with_id + "".join(map(str, answers)) for row, answers in enumerate(right))
    assert look("\n".join(lines)).responses.matrix().tolist() == right.tolist()


def test_a_stray_cell_in_the_far_corner_is_named_as_the_cause(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("XFD1048576", "x")
    with pytest.raises(InputError, match=r"spans 17,179,869,184 cells.*stray cell"):
        read(tmp_path / "a.xlsx")


def test_a_compressed_file_past_the_limit_is_refused_without_being_held(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes once unpacked", limit := 200_000_000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"0,1\n" * 1_000_000) * 51)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="more than the limit"):
            read(tmp_path / "a.gz")
        assert tracemalloc.get_traced_memory()[1] < limit / 2
    finally:
        tracemalloc.stop()


def test_a_compressed_file_at_the_limit_is_read_whole(tmp_path, monkeypatch):
    text = as_text(with_ids(right := scores(60))).encode()
    monkeypatch.setitem(LIMITS, "bytes once unpacked", len(text))
    (tmp_path / "a.gz").write_bytes(gzip.compress(text))
    assert read(tmp_path / "a.gz").matrix().tolist() == right.tolist()


def test_running_out_of_memory_is_a_plain_message(monkeypatch, capsys):
    def exhausted(_):
        raise MemoryError

    monkeypatch.setattr("irtdesk.cli.inspect.run", exhausted)
    assert main(["inspect", "a.csv"]) == 2
    assert capsys.readouterr().err == "irtdesk: There is not enough memory for this.\n"
