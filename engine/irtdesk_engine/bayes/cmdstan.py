"""Run a compiled Stan program.

cmdstanpy writes its data and reads its draws. The processes are ours, since cmdstanpy's cannot be cancelled.
"""

import json
import logging
import math
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from irtdesk_engine.arrays import Floats
from irtdesk_engine.bayes import toolchain
from irtdesk_engine.bayes.processes import StanFailed, run_all
from irtdesk_engine.progress import Progress

Values = Mapping[str, Any]
"""Numbers and arrays, by their names in the program."""
Arrays = dict[str, Floats]

_ITERATION = re.compile(r"Iteration:\s*(\d+)")
_TRANSITIONS = ("lp__", "divergent__", "treedepth__", "n_leapfrog__")
# Past this many parameters a dense metric costs more than the gradient does, or cannot be learnt in a warm-up.
_MOST_DENSE, _MOST_LEARNT = 1500, 80
_NUMBERS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Effort:
    warmup: int
    acceptance: float
    max_depth: int = 10
    learns_metric: bool = True
    """Otherwise the warm-up tunes only the step size, and the metric stays as given."""


@dataclass(frozen=True, eq=False)
class Problem:
    """A program with its data, and whatever is known about where its posterior lies."""

    executable: Path
    data: Values
    kept: tuple[str, ...]
    """The variables whose draws are wanted."""
    starts: Sequence[Values] = ()
    """One for each chain. Without them, chains start at random."""
    covariance: Floats | None = None
    """Of the unconstrained parameters."""


class Sampled(NamedTuple):
    parameters: Arrays
    """The kept variables, as [chain, draw, element]."""
    transitions: Arrays
    """The sampler's record of each transition, as [chain, draw]."""
    stan: str
    """The version that the program was compiled with, which need not be the one that is installed now."""


def sample(
    problem: Problem, effort: Effort, chains: int, draws: int, seed: int, progress: Progress, doing: str = "Sampling"
) -> Sampled:
    iterations = effort.warmup + draws
    method = ["sample", f"num_warmup={effort.warmup}", f"num_samples={draws}", "adapt", f"delta={effort.acceptance}"]
    if not effort.learns_metric:
        method += ["init_buffer=0", "window=0", f"term_buffer={effort.warmup}"]
    method += ["algorithm=hmc", "engine=nuts", f"max_depth={effort.max_depth}"]
    progress.report(doing)
    with _workspace(problem.data) as folder:
        if (covariance := problem.covariance) is not None:
            dense = len(covariance) <= (_MOST_LEARNT if effort.learns_metric else _MOST_DENSE)
            _write(folder / "metric.json", {"inv_metric": covariance if dense else covariance.diagonal()})
            method += [f"metric={'dense_e' if dense else 'diag_e'}", "metric_file=metric.json"]
        for chain, start in enumerate(problem.starts):
            _write(folder / f"start{chain}.json", start)
        commands = [
            [
                *_command(problem.executable, method, seed, f"chain{chain}"),
                f"refresh={1 if problem.covariance is not None else 10}",
                f"id={chain + 1}",
                f"init=start{chain}.json" if problem.starts else "init=1",
            ]
            for chain in range(chains)
        ]
        run_all(commands, folder, toolchain.environment(), progress, _reporter(chains, iterations, progress, doing))
        found: Arrays = {}
        for chain in range(chains):
            progress.report("Reading the draws")
            read, stan = _read(folder, [f"chain{chain}"], progress, (*problem.kept, *_TRANSITIONS))
            for name, values in read.items():
                if not chain:  # single precision halves the memory of many people's abilities
                    found[name] = np.empty((chains, *values.shape), np.float32 if values.size > 1e6 else np.float64)
                found[name][chain] = values
    transitions = {name.rstrip("_"): found.pop(name)[:, :, 0] for name in _TRANSITIONS}
    return Sampled({name: found[name] for name in problem.kept if name in found}, transitions, stan)


def approximate(
    executable: Path, data: Values, start: Values, draws: int, seed: int, progress: Progress
) -> tuple[Arrays, Floats] | None:
    """The normal approximation at the mode: [draw, element] of each variable, and the unconstrained covariance.

    None if there is no clear mode.
    """
    progress.report("Finding where to start the chains")
    with _workspace(data) as folder:
        _write(folder / "start.json", start)
        climb = [*_command(executable, ["optimize", "jacobian=1"], seed, "mode"), "init=start.json"]
        method = ["laplace", "mode=mode.csv", "jacobian=1", f"draws={draws}", "calculate_lp=0"]
        spread = [*_command(executable, method, seed, "normal"), "diagnostic_file=curvature.json"]
        try:
            for command in (climb, spread):
                run_all([command], folder, toolchain.environment(), progress)
            curvature = -np.array(json.loads((folder / "curvature.json").read_text("utf-8"))["Hessian"], np.float64)
            root = np.linalg.inv(np.linalg.cholesky(curvature))
        except (StanFailed, np.linalg.LinAlgError):
            return None
        covariance, found = root.T @ root, _read(folder, ["normal", "mode"], progress)[0]
    sound = all(np.isfinite(values).all() for name, values in found.items() if not name.endswith("__"))
    return (found, (covariance + covariance.T) / 2) if sound and np.isfinite(covariance).all() else None


@contextmanager
def _workspace(data: Values) -> Iterator[Path]:
    """A private folder, which holds the answers only as long as Stan runs."""
    try:
        with tempfile.TemporaryDirectory(prefix="irtdesk-stan-", ignore_cleanup_errors=True) as folder:
            _write(Path(folder, "data.json"), data)
            yield Path(folder)
    except OSError as error:
        raise StanFailed(f"Stan's working files could not be kept in {tempfile.gettempdir()}: {error}.") from error


def _command(executable: Path, method: list[str], seed: int, output: str) -> list[str]:
    # Bare file names: CmdStan cannot open a path with accents on Windows.
    files = ["data", "file=data.json", "output", f"file={output}.csv", "save_cmdstan_config=1"]
    return [str(executable), *method, "random", f"seed={seed}", *files]


def _write(path: Path, values: Values) -> None:
    import cmdstanpy

    # A tuple would be written as Stan's own kind. A matrix goes by rows, so that other threads can run in between.
    arrays = {name: np.asarray(value) for name, value in values.items()}
    cmdstanpy.write_stan_json(str(path), {name: list(a) if a.ndim > 1 else a for name, a in arrays.items()})


def _read(folder: Path, outputs: Sequence[str], progress: Progress, names: Sequence[str] = ()) -> tuple[Arrays, str]:
    """[draw, element] of these variables of the first output, or of all, and the version of Stan."""
    import cmdstanpy
    from cmdstanpy.utils import stancsv

    logging.getLogger("cmdstanpy").setLevel(logging.ERROR)  # its warnings are among our own checks
    files = [folder / f"{output}{ending}" for output in outputs for ending in (".csv", "_config.json")]
    try:
        run = cmdstanpy.from_output_files(files)
    except ValueError as error:
        raise StanFailed(f"Stan's draws could not be read, perhaps because the disk is full. {error}") from error
    variables = run.metadata.stan_vars | run.metadata.method_vars
    lines = stancsv.parse_comments_header_and_draws(files[0])[2]
    found = {
        name: np.empty((len(lines), variable.num_elts()))
        for name, variable in variables.items()
        if name in names or not names
    }
    # `run.draws()` would parse them all at once, and with many people stop every other thread for seconds.
    step = max(1, _NUMBERS_AT_ONCE // len(run.column_names))
    for first in range(0, len(lines), step):
        progress.check()
        block = stancsv.csv_bytes_list_to_numpy(lines[first : first + step])
        for name, values in found.items():
            values[first : first + step] = block[:, variables[name].start_idx : variables[name].end_idx]
    config = run.config
    return found, f"{config.stan_major_version}.{config.stan_minor_version}.{config.stan_patch_version}"


def _reporter(chains: int, iterations: int, progress: Progress, doing: str) -> Callable[[int, str], None]:
    reached, began, due = [0] * chains, time.monotonic(), 0.0

    def hear(chain: int, line: str) -> None:
        nonlocal due
        if found := _ITERATION.match(line):
            reached[chain] = int(found[1])
            if (spent := time.monotonic() - began) >= due:
                due, done = spent + 0.1, sum(reached) / (chains * iterations)
                known = done > 0.1 or (spent > 3 and done > 0.002)
                progress.report(f"{doing}, {time_left(spent * (1 - done) / done)}" if known else doing, done)

    return hear


def time_left(seconds: float) -> str:
    if seconds <= 55:
        return f"about {5 * math.ceil(seconds / 5) if seconds > 10 else max(1, math.ceil(seconds))} s left"
    return f"about {round(seconds / 60)} min left" if seconds < 5400 else f"about {seconds / 3600:.1f} h left"
