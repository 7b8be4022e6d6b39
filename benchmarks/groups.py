"""Time multiple-group fits with their DIF tests, beside R mirt, on simulated data and on any files given."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from timing import duration, print_row, run_peer, timed
from workloads import Workload

import irtdesk_engine as irt
from irtdesk_engine.data.tables import as_responses

SIMULATED = (
    (Workload("2pl", 2_000, 20), 2),
    (Workload("grm", 5_000, 30, categories=5), 4),
    (Workload("2pl", 50_000, 100), 2),
    (Workload("2pl", 20_000, 600, missing=0.9), 2),
)
MOST_FOR_R = 100_000
"""Answers. Beyond this, R's refits take many minutes."""


def cases(options: argparse.Namespace) -> Iterator[tuple[str, irt.Responses]]:
    if options.fims:
        yield "FIMS 6,371 × 14, 2 groups", irt.read(options.fims, items="M1PTI1:M1PTI23", group="country")
    if options.pisa:
        responses = irt.read(options.pisa, items="R055Q01:R227Q06", group="cnt", weight="wgt")
        yield "PISA 110,236 × 28, 26 groups, weighted", responses
    for workload, groups in SIMULATED * (not options.files_only):
        background = pd.DataFrame({"group": np.arange(workload.persons) % groups})
        responses = replace(as_responses(workload.simulate(options.seed)), background=background, group="group")
        yield f"{workload}, {groups} groups", responses


def with_errors(responses: irt.Responses) -> Any:
    return irt.compare_groups(irt.fit(responses))


def with_tests(responses: irt.Responses, purify: bool) -> Any:
    return irt.dif(irt.fit(responses), purify=purify)


def cpu_seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def beside_r(responses: irt.Responses, rscript: str, seconds: float, statistics: "pd.Series[float]") -> list[str]:
    if not rscript or not responses.is_binary or responses.score.size > MOST_FOR_R or responses.groups is None:
        return [""] * 4
    with tempfile.TemporaryDirectory() as folder:
        scores = pd.DataFrame(responses.matrix()).replace(-1, None).assign(group=responses.groups.of_person)
        scores.to_csv(path := Path(folder, "scores.csv"), index=False)
        r = run_peer(rscript, "groups.R", path)
    cpu, apart = cpu_seconds(partial(with_tests, responses, False)), np.abs(statistics - r["lr"]).max()
    return [duration(r["seconds"]), f"{r['seconds'] / seconds:,.0f}×", f"{r['cpu'] / cpu:,.0f}×", f"{apart:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="", help="an Rscript that has mirt and jsonlite")
    parser.add_argument("--fims", help="the scored FIMS data of R's TAM, as CSV")
    parser.add_argument("--pisa", help="the PISA 2006 reading data of R's sirt, as CSV with the columns cnt and wgt")
    parser.add_argument("--files-only", action="store_true")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    ours = ["Workload", "Fit", "With errors", "Fit and DIF", "Fit and purified DIF"]
    print_row([*ours, "R mirt, fit and DIF", "Gain", "Gain in CPU time", "Largest gap in χ²"], True)
    for name, responses in cases(options):
        steps = irt.fit, with_errors, partial(with_tests, purify=False), partial(with_tests, purify=True)
        runs = [timed(partial(step, responses), seconds=0.5, least=1) for step in steps]
        peer = beside_r(responses, options.rscript, runs[2][0], runs[2][1].table["lr"])
        print_row([name, *(duration(seconds) for seconds, _ in runs), *peer])


if __name__ == "__main__":
    main()
