"""Time every feature as one whole `irtdesk` command: starting, reading, fitting and printing."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

from measuring import CHAINS, DRAWS, DROPPED, EXPORTS, FITS, READS, REPLICATIONS, SCORES, Measured, arguments, report
from sizes import Size


def commands(size: Size, out: Path) -> dict[str, list[object]]:
    fit, names = ["fit", size.file("binary.csv")], size.items
    factors, halves = ["fit", size.file("factors.csv")], [f"{n}={h}" for n, h in zip("AB", size.halves, strict=True)]
    bayes = [*fit, "--method=bayes", f"--chains={CHAINS}", f"--draws={DRAWS}"]
    return {
        **{f"Import {kind}": ["inspect", size.file(name)] for kind, name in READS.items() if size.file(name).exists()},
        **{title: ["fit", size.file(name), "--model", model] for title, (model, name) in FITS.items()},
        **{title: [*fit, "--scores", method] for title, method in SCORES.items()},
        "Scores as JSON": [*fit, "--scores=eap", "--json"],
        "Score table": [*fit, "--score-table"],
        "Plausible values": [*fit, "--plausible-values=10"],
        "All diagnostics": [*fit, "--diagnostics"],
        "Drop-out": [*fit, "--drop", ",".join(names[:DROPPED])],
        "Leave out each item": [*fit, "--leave-one-out"],
        "Compare models": [*fit, "--compare"],
        "Cross-validation": [*fit, "--cv"],
        "Groups": [*fit, "--group=group"],
        "Purified DIF": [*fit, "--group=group", "--dif"],
        "Item table": [*fit, "--out", out / "items.csv"],
        "Anchored fit": [*fit, "--anchors", out / "items.csv"],
        "Linking": [*fit, "--link", out / "items.csv"],
        "Exploratory factors": [*factors, "--dimensions=2"],
        "Two factors": [*factors, "--factors", *halves],
        "Bifactor": [*factors, "--bifactor", *halves],
        "Recovery": ["recover", size.file("binary.csv"), f"--replications={REPLICATIONS}"],
        "Bayesian 2PL": bayes,
        "Save": [*fit, "--out", out / "saved.irtdesk"],
        "Open": ["fit", out / "saved.irtdesk"],
        **{title: [*fit, "--out", out / name] for title, name in EXPORTS.items()},
    }


def measure(most_seconds: float, words: list[object]) -> Measured:
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        command = [sys.executable, "-m", "irtdesk", *map(str, words)]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        limit = threading.Timer(most_seconds, child.terminate)
        limit.start()
        _, status, used = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        limit.cancel()
        if seconds > most_seconds:
            return {"over": most_seconds}
        errors.seek(0)
        return {"refused": errors.read()} if status else {"seconds": seconds, "bytes": 1024 * used.ru_maxrss}


if __name__ == "__main__":
    size, most_seconds, wanted = arguments(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        report(commands(size, Path(folder)), wanted, partial(measure, most_seconds))
