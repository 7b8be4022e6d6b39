"""Time and peak memory of a fit as the number of people grows, and how long starting takes."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
from timing import duration, print_row, timed
from workloads import Workload

import irtdesk_engine as irt


def measure(workload: Workload) -> tuple[float, float]:
    scores = workload.simulate(2027)
    seconds = timed(lambda: irt.fit(scores).loglik, seconds=3)[0]
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def command_times() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(Workload("2pl", 600, 32).simulate(2027), dtype=int).add_prefix("Q").to_csv(
            file := Path(folder, "test.csv"), index=False
        )
        for label in ("first ever, compiling included", "later"):
            start = time.perf_counter()
            command = [sys.executable, "-m", "irtdesk", "fit", str(file)]
            subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": folder}, capture_output=True, check=True)
            print_row([f"`irtdesk fit` on 600 × 32, {label}", duration(time.perf_counter() - start), ""])


def window_time() -> None:
    """From the command until the X server shows the window."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        own = os.environ | {"XDG_CONFIG_HOME": folder, "IRTDESK_STATE": folder}
        with subprocess.Popen([sys.executable, "-m", "irtdesk"], env=own) as window:
            search = ["xdotool", "search", "--onlyvisible", "--pid", str(window.pid)]
            while window.poll() is None and subprocess.run(search, capture_output=True, check=False).returncode:
                time.sleep(0.02)
            print_row(["The window appears", duration(time.perf_counter() - start), ""])
            window.kill()


def main() -> None:
    print_row(["Task", "Time", "Peak memory"], heading=True)
    for persons in (100_000, 1_000_000):
        with ProcessPoolExecutor(1) as fresh:
            seconds, gigabytes = fresh.submit(measure, workload := Workload("2pl", persons, 100)).result()
        print_row([workload, duration(seconds), f"{gigabytes:.2f} GB, of which the input is {persons * 800 / 1e9:.2f}"])
    command_times()
    if os.environ.get("DISPLAY") and shutil.which("xdotool"):
        window_time()


if __name__ == "__main__":
    main()
