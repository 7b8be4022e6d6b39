"""Saving and opening a project, and the longest that the window waits meanwhile. The targets are 2 s and 100 ms.

python benchmarks/projects.py [--data FOLDER]
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pandas as pd
from PySide6.QtCore import Qt, QTimer
from timing import duration, print_row, timed
from workloads import Workload

from irtdesk.project.document import Document
from irtdesk.project.results import Results
from irtdesk.project.saved.file import open_project, save_project
from irtdesk.project.spec import Dataset, Spec
from irtdesk.ui.application import Collector, application, keep_settings_in
from irtdesk.ui.main_window import MainWindow
from irtdesk.ui.tour import settle
from irtdesk_engine.data.files.source import Source
from irtdesk_engine.data.reading import examine
from irtdesk_engine.progress import SILENT

SIMULATED = (Workload("2pl", 1_000, 20), Workload("2pl", 50_000, 100), Workload("2pl", 20_000, 300, missing=0.9))


def files(folder: Path, data: Path | None) -> Iterator[tuple[str, Path]]:
    if data:
        yield "PISA 2006, 110,236 × 28", data / "pisa2006_reading.csv.gz"
    for workload in SIMULATED:
        answers = pd.DataFrame(workload.simulate(1)).astype("Int8").add_prefix("Q")
        answers.to_csv(folder / "simulated.csv", index_label="id")
        yield f"Simulated {workload}", folder / "simulated.csv"


def three_analyses(path: Path) -> tuple[Document, Results]:
    spec = Spec.suggested(Dataset.of(examine(Source(path))))
    document, results = Document(), Results()
    for one in (spec, replace(spec, model="rasch"), spec.dropping(spec.kept[:3])):
        results.fit(one, SILENT)
        document = document.keeping(one).showing(one)
    return document, results


def longest_wait(window: MainWindow, step: Callable[[], object]) -> float:
    """From the step until the page has been drawn."""
    ticks = [time.perf_counter()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    step()
    settle(window)
    timer.stop()
    return max(later - earlier for earlier, later in pairwise(ticks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder that holds pisa2006_reading.csv.gz")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        keep_settings_in(Path(folder))
        application()
        window, path = MainWindow(), Path(folder) / "timed.irtdesk"
        window.show()
        Collector(window)
        window.open_example("maths")
        settle(window)
        project = window.workspace.project
        print_row(["Three analyses of", "Size", "Save", "Open", "Longest wait, saving", "and opening"], heading=True)
        for title, source in files(Path(folder), data):
            saving = timed(partial(save_project, path, *three_analyses(source)), 1)[0]
            opening = timed(partial(open_project, path), 1)[0]
            waits = [longest_wait(window, step) for step in (partial(window.open_file, path), project.save)]
            print_row([title, f"{path.stat().st_size / 1e6:.2g} MB", *map(duration, (saving, opening, *waits[::-1]))])
        window.close_unasked()
        window.stop_work()


if __name__ == "__main__":
    main()
