"""Time `irt.fit(array)` beside its peers, and compare the log-likelihoods of everyone's estimates."""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp
from timing import duration, print_row, run_peer, timed
from workloads import FITS, Workload

import irtdesk_engine as irt


def loglik(scores: np.ndarray, a: Any, b: Any, c: Any = 0.0, **_: Any) -> float:
    """A plain calculation on 321 nodes. Programs' own figures cannot be compared, since their grids differ."""
    theta, items = np.linspace(-8, 8, 321), scores.shape[1]
    a, b, c = np.reshape(a, (items, 1, 1)), np.reshape(b, (items, -1, 1)), np.reshape(c, (-1, 1, 1))
    above = np.pad(
        c + (1 - c) * expit(a * (theta - b)), [(0, 0), (1, 1), (0, 0)], constant_values=[(0, 0), (1, 0), (0, 0)]
    )
    logs = np.log(np.maximum(-np.diff(above, axis=1), 1e-300))
    joint = sum((scores == k) @ logs[:, k] for k in range(logs.shape[1]))
    return float(logsumexp(joint - theta**2 / 2 - logsumexp(-(theta**2) / 2), axis=1).sum())


def our_loglik(scores: np.ndarray, result: irt.Fit) -> float:
    table, sd = result.items, result.latent_sd
    return loglik(scores, table["a"] * sd, table.filter(regex="^b").to_numpy() / sd, table.get("c", 0.0))


def peers(workload: Workload, scores: np.ndarray, python: str, rscript: str) -> tuple[dict[str, Any], Any]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(array := Path(folder, "scores.npy"), scores)
        pd.DataFrame(scores).astype("Int8").to_csv(text := Path(folder, "scores.csv"), index=False)
        return run_peer(python, "fit.py", array, workload.model), run_peer(rscript, "fit.R", text, workload.model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="a Python that has mirt and theta-irt")
    parser.add_argument("--rscript", required=True, help="an Rscript that has mirt and jsonlite")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    print_row(["Workload", "IRT Desk", "Fastest Python peer", "Gain", "R mirt", "Gain", "Log-likelihood lead"], True)
    for workload in FITS:
        scores = workload.simulate(options.seed)
        others, r = peers(workload, scores, options.python, options.rscript)
        name, fastest = min(others.items(), key=lambda pair: pair[1]["seconds"])
        best = max(loglik(scores, **peer) for peer in [*others.values(), r])
        for priors in ("default", "none") if workload.model == "3pl" else ("default",):
            seconds, result = timed(partial(irt.fit, scores, workload.model, priors=priors))
            print_row(
                [
                    f"{workload}{', no prior' * (priors == 'none')}",
                    duration(seconds),
                    f"{duration(fastest['seconds'])} ({name})",
                    f"{fastest['seconds'] / seconds:.0f}×",
                    duration(r["seconds"]),
                    f"{r['seconds'] / seconds:,.0f}×",
                    f"{our_loglik(scores, result) - best:+.3f}",
                ]
            )


if __name__ == "__main__":
    main()
