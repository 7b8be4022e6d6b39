"""How long cross-validation and PSIS-LOO take, and how much memory they need at 20,000 people × 50 items.

    python benchmarks/validation.py [--only folds|bayes|person|response]

`person` and `response` are the two units of PSIS-LOO at that size. Sampling it would take most of an hour, so their
4,000 draws are simulated around the marginal ML estimates. Each runs in a new process, whose peak memory is shown.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
from timing import duration, print_row, timed
from workloads import Workload

import irtdesk_engine as irt
from irtdesk.resources import EXAMPLES
from irtdesk_engine.bayes.draws import Draws, mean_calibration
from irtdesk_engine.models.calibration import Calibration

BY_MML = (Workload("2pl", 1_000, 20), Workload("2pl", 20_000, 50), Workload("grm", 20_000, 40, categories=5))
BY_MML += (Workload("2pl", 20_000, 300, missing=0.9),)
BY_STAN = (("scouting", "hierarchical"), ("scouting-binary", "hierarchical"), ("lsat", "2pl"))
LARGE = Workload("rasch", 20_000, 50)


def folds() -> None:
    print_row(["Marginal ML", "Fit", "5 folds"], heading=True)
    for workload in BY_MML:
        fit = irt.fit(workload.simulate(1), workload.model)
        fitting = timed(lambda fit=fit: irt.fit(fit.responses, fit.model.name), 0.5)[0]
        print_row([workload, duration(fitting), duration(timed(lambda fit=fit: irt.cross_validate(replace(fit)))[0])])


def bayes() -> None:
    irt.setup_stan()
    print_row(["Bayesian", "Fit", "5 folds", "PSIS-LOO and WAIC"], heading=True)
    for name, model in BY_STAN:
        responses, marks = irt.read(EXAMPLES[name].path), [time.perf_counter()]
        fit = irt.fit(responses, model, method="bayes")
        for step in (lambda _: None, irt.cross_validate, irt.loo):
            step(fit)
            marks.append(time.perf_counter())
        print_row([f"{EXAMPLES[name].title}, {model}", *map(duration, np.diff(marks))])


def with_simulated_draws(unit: str) -> irt.Fit:
    fit, rng, shape = irt.fit(LARGE.simulate(1), "rasch"), np.random.default_rng(1), (4, 1000)
    centres = {"threshold": (fit.items["b"], fit.items["se_b"]), "sd_ability": ([fit.latent_sd], [0.01])}
    values = {name: rng.normal(*centre, (*shape, len(centre[0]))) for name, centre in centres.items()}
    model = irt.ALL_MODELS["hierarchical" if unit == "response" else "rasch"]
    if unit == "response":
        values["ability"] = rng.standard_normal((*shape, LARGE.persons), np.float32)
        values["ability"] *= fit.theta()[1]
        values["ability"] += fit.theta()[0]
    draws = Draws(values, {"lp": np.zeros(shape)}, irt.BayesOptions(), 1, 0, 10, "")
    template = Calibration.rough(model, fit.fitted.n_categories, fit.fitted.category_counts)
    return replace(fit, model=model, calibration=mean_calibration(draws.take(), template), draws=draws)


def large(unit: str) -> list[str]:
    import resource

    fit, start = with_simulated_draws(unit), time.process_time()
    result = irt.loo(fit)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [result.count(result.lpd.size), duration(seconds), f"{peak / 1024:,.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["folds", "bayes", "person", "response"])
    only = parser.parse_args().only
    for part in (folds, bayes):
        if only in (None, part.__name__):
            part()
    if units := [unit for unit in ("person", "response") if only in (None, unit)]:
        print_row(["PSIS-LOO and WAIC, 20,000 × 50", "CPU time", "Peak memory (Linux)"], heading=True)
    for unit in units:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print_row(pool.submit(large, unit).result())


if __name__ == "__main__":
    main()
