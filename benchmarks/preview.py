"""The import check on large files: the GUI thread's longest step, and one frame of scrolling, in CPU time.

python benchmarks/preview.py [--data FOLDER]
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from reading import simulated_files
from timing import duration, print_row

from irtdesk.ui.application import application, keep_settings_in
from irtdesk.ui.main_window import MainWindow
from irtdesk.ui.tour import settle

FRAMES = 40


def on_this_thread(step: Callable[[], object]) -> float:
    start = time.thread_time()
    step()
    return time.thread_time() - start


def measure(window: MainWindow, path: Path) -> list[float]:
    app, check, steps = application(), window.workspace.check, []
    window.open_file(path)
    while window.workspace.session.jobs.running:
        steps.append(on_this_thread(app.processEvents))
        time.sleep(0.002)
    steps.append(on_this_thread(app.processEvents))
    check.preview.choose((), range(3))
    bar, frames = check.preview.verticalScrollBar(), []
    for place in np.linspace(100, bar.maximum(), FRAMES).astype(int).tolist():
        frames.append(on_this_thread(lambda place=place: (bar.setValue(place), app.processEvents())))
    check.end()
    return [max(steps), statistics.median(frames), max(frames)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder that holds pisa2006_reading.csv.gz")
    data = parser.parse_args().data
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        files = list(simulated_files(Path(folder)))
        if data:
            files.append(("PISA 2006, 110,236 × 28, gzipped", data / "pisa2006_reading.csv.gz"))
        keep_settings_in(Path(folder))
        application()
        window = MainWindow()
        window.resize(1280, 720)
        window.show()
        settle(window)
        print_row(["File", "Longest step while opening", "Usual frame", "Slowest frame"], heading=True)
        for title, path in files:
            print_row([title, *map(duration, measure(window, path))])
        window.close()
        window.stop_work()


if __name__ == "__main__":
    main()
