import sys
import threading
import types

import pytest

from irtdesk_engine import Cancelled, Progress, libraries


def test_a_job_stops_in_the_middle_of_an_import_and_the_next_finds_it_done(tmp_path, monkeypatch):
    (tmp_path / "slow_library.py").write_text("import gate\ngate.opened.wait(60)\nANSWER = 42\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "gate", gate := types.SimpleNamespace(opened=threading.Event()))
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        libraries.wait_for("slow_library", progress)
    gate.opened.set()
    libraries.wait_for("slow_library", Progress())
    assert sys.modules.pop("slow_library").ANSWER == 42
