"""Time a recovery study beside the same loop in R mirt: simulate, fit with standard errors, and score."""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

from timing import duration, print_row, run_peer, timed

import irtdesk_engine as irt


def study(design: irt.Design, replications: int) -> irt.Study:
    found = irt.recover(design, replications=replications)
    assert found.verdict
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", required=True, help="an Rscript that has mirt and jsonlite")
    parser.add_argument("--replications", type=int, default=500)
    parser.add_argument("--r-replications", type=int, help="run fewer in R, and scale its time up")
    options = parser.parse_args()
    design, count = irt.Design("2pl", 1000, 20), options.replications
    seconds, ours = timed(partial(study, design, count))
    start = time.process_time()
    study(design, count)
    cpu, in_r = time.process_time() - start, options.r_replications or count
    with tempfile.TemporaryDirectory() as folder:
        ours.by_item.pivot(index="item", columns="kind", values="true").to_csv(items := Path(folder, "items.csv"))
        r = run_peer(options.rscript, "recovery.R", items, design.persons, in_r)
    r_seconds, r_cpu = (r[name] * count / in_r for name in ("seconds", "cpu"))

    print(f"{count} replications of {ours.spec.describe()}, with standard errors and EAP scores\n")
    print_row(["Program", "Time", "CPU time", "RMSE of a, b, θ", "Coverage of a, b, θ"], True)
    rows = {
        "IRT Desk": (seconds, cpu, ours.summary.loc[["a", "b", "theta"]]),
        "R mirt" + f" (scaled up from {in_r})" * (in_r != count): (r_seconds, r_cpu, r),
    }
    for name, (wall, used, figures) in rows.items():
        rmse, coverage = (", ".join(f"{x:.3f}" for x in figures[column]) for column in ("rmse", "coverage"))
        print_row([name, duration(wall), duration(used), rmse, coverage])
    print_row(["Gain", f"{r_seconds / seconds:.0f}×", f"{r_cpu / cpu:.0f}×", "", ""])


if __name__ == "__main__":
    main()
