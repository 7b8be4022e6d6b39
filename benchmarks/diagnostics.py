"""Time a fit with its standard errors, scores and all diagnostics beside R mirt, and compare the statistics."""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from timing import duration, print_row, run_peer, timed
from workloads import Workload

import irtdesk_engine as irt
from irtdesk_engine.analysis.classical import classical
from irtdesk_engine.analysis.dependence import q3
from irtdesk_engine.analysis.item_fit import item_fit
from irtdesk_engine.analysis.overall_fit import m2, srmsr
from irtdesk_engine.analysis.person_fit import person_fit
from irtdesk_engine.analysis.verdict import verdict
from irtdesk_engine.review.gathering import review

COMPARED = (Workload("2pl", 5_000, 50), Workload("grm", 2_000, 20, categories=5))
LARGE = (
    Workload("2pl", 1_000_000, 50),
    Workload("grm", 100_000, 100, categories=5, missing=0.1),
    Workload("2pl", 2_000, 5_000),
    Workload("2pl", 20_000, 5_000, missing=0.98),
)


def everything(scores: np.ndarray, model: str) -> dict[str, Any]:
    result = irt.fit(scores, model)
    found = {"items": result.items, "eap": result.scores("eap"), "wle": result.scores("wle")}
    statistics = (m2, srmsr, item_fit, q3, person_fit, classical, review, verdict)
    return found | {statistic.__name__: statistic(result) for statistic in statistics}


def compare(rscript: str, seed: int) -> None:
    print_row(["Workload", "IRT Desk", "R mirt", "Gain", "M2 or C2", "In mirt", "Largest gap in Q3"], True)
    for workload in COMPARED:
        scores = workload.simulate(seed)
        with tempfile.TemporaryDirectory() as folder:
            pd.DataFrame(scores).astype("Int8").to_csv(text := Path(folder, "scores.csv"), index=False)
            r = run_peer(rscript, "diagnostics.R", text, workload.model)
        seconds, ours = timed(partial(everything, scores, workload.model))
        times = duration(seconds), duration(r["seconds"]), f"{r['seconds'] / seconds:.0f}×"
        gap = np.abs(ours["q3"].values - r["q3"]).max()
        print_row([workload, *times, f"{ours['m2'].value:.1f}", f"{r['m2']:.1f}", f"{gap:.4f}"])


def large(seed: int) -> None:
    print_row(["Workload", "Fit and everything", "Findings"], True)
    for workload in LARGE:
        seconds, ours = timed(partial(everything, workload.simulate(seed), workload.model), 0, 1)
        print_row([workload, duration(seconds), ", ".join(finding.code for finding in ours["review"]) or "none"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", help="an Rscript that has mirt and jsonlite; without it, time the large tests")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    if options.rscript:
        compare(options.rscript, options.seed)
    else:
        large(options.seed)


if __name__ == "__main__":
    main()
