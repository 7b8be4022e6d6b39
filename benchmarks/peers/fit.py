"""Time the Python peers on one workload: fit.py SCORES.npy MODEL. Runs in the peers' own environment."""

import json
import sys
from functools import partial
from pathlib import Path

import mirt
import numpy as np
import theta

sys.path.insert(0, str(Path(__file__).parents[1]))
from timing import timed

scores, model = np.load(sys.argv[1]), sys.argv[2].upper().replace("RASCH", "1PL")
whole, results = np.nan_to_num(scores, nan=-1).astype(int), {}
for accelerate in ("none", "squarem"):
    fit = partial(mirt.fit_mirt, whole, model, n_quadpts=61, compute_standard_errors=False, accelerate=accelerate)
    seconds, result = timed(fit, least=2)
    found = result.model.parameters
    a, b, c = found["discrimination"], found.get("difficulty", found.get("thresholds")), found.get("guessing", 0)
    results["mirt" if accelerate == "none" else "mirt, SQUAREM"] = {"seconds": seconds, "a": a, "b": b, "c": c}
if model != "GRM":
    seconds, result = timed(partial(theta.fit, scores, model, n_points=61), least=2)
    results["theta-irt"] = {"seconds": seconds, "a": result.a, "b": result.b, "c": result.c}
print(json.dumps(results, default=np.ndarray.tolist))
