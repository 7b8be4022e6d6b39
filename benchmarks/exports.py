"""Time each export of a fresh fit, and the longest that the window waits meanwhile.

python benchmarks/exports.py
"""

import itertools
import os
import tempfile
import time
from pathlib import Path

from timing import duration, print_row
from workloads import Workload

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, QTimer

from irtdesk.project.spec import Dataset
from irtdesk.ui.application import application, keep_settings_in
from irtdesk.ui.main_window import MainWindow
from irtdesk.ui.tour import settle
from irtdesk_engine.data.tables import as_responses

WORKLOADS = (Workload("2pl", 5_000, 50), Workload("grm", 5_000, 50, categories=5), Workload("2pl", 100_000, 30))
FILES = {"PDF": "report.pdf", "Word": "report.docx", "HTML": "report.html", "Workbook": "results.xlsx"}


def export(window: MainWindow, path: Path) -> str:
    jobs, loop, timer, ticks = window.workspace.session.jobs, QEventLoop(), QTimer(interval=5), [time.perf_counter()]
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()) if jobs.get(path) else loop.quit())
    cpu = time.process_time()
    window.workspace.export_menu.save(path)
    timer.start()
    loop.exec()
    timer.stop()
    assert path.exists()
    wait = max(after - before for before, after in itertools.pairwise(ticks))
    return f"{duration(ticks[-1] - ticks[0])} (CPU {duration(time.process_time() - cpu)}; wait {duration(wait)})"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        keep_settings_in(Path(folder))
        application()
        window = MainWindow()
        window.show()
        print_row(["Test", *FILES], heading=True)
        for workload in WORKLOADS:
            times = []
            for name in FILES.values():  # a new fit each time, so that no export is helped by the last
                window.workspace.session.open(Dataset("simulated", as_responses(workload.simulate(1))))
                settle(window)
                times.append(export(window, Path(folder, f"{workload.model} {workload.persons} {name}")))
            print_row([workload, *times])
        window.stop_work()


if __name__ == "__main__":
    main()
