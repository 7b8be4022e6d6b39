"""Run a compiled Stan program: its files, its command line and its progress."""

import json
import math
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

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


def sample(
    problem: Problem, effort: Effort, chains: int, draws: int, seed: int, progress: Progress, doing: str = "Sampling"
) -> tuple[Arrays, Arrays]:
    """The kept variables as [chain, draw, element], and the sampler's record of each transition as [chain, draw]."""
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
                *_command(problem.executable, method, seed, f"chain{chain}.csv"),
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
            for name, values in _read(folder / f"chain{chain}.csv", (*problem.kept, *_TRANSITIONS)).items():
                if not chain:  # single precision halves the memory of many people's abilities
                    found[name] = np.empty((chains, *values.shape), np.float32 if values.size > 1e6 else np.float64)
                found[name][chain] = values
    transitions = {name.rstrip("_"): found.pop(name)[:, :, 0] for name in _TRANSITIONS}
    return {name: found[name] for name in problem.kept if name in found}, transitions


def stan_version(executable: Path, progress: Progress) -> str:
    """Of the Stan that a program was compiled with, which need not be the one that is installed now."""
    lines: list[str] = []
    run_all(
        [[str(executable), "info"]],
        executable.parent,
        toolchain.environment(),
        progress,
        lambda _, line: lines.append(line),
    )
    return ".".join(re.findall(r"stan_version_\w+ = (\d+)", " ".join(lines)))


def approximate(
    executable: Path, data: Values, start: Values, draws: int, seed: int, progress: Progress
) -> tuple[Arrays, Floats] | None:
    """The normal approximation at the mode: [draw, element] of each variable, and the unconstrained covariance.

    None if there is no clear mode.
    """
    progress.report("Finding where to start the chains")
    with _workspace(data) as folder:
        _write(folder / "start.json", start)
        climb = [*_command(executable, ["optimize", "jacobian=1"], seed, "mode.csv"), "init=start.json"]
        method = ["laplace", "mode=mode.csv", "jacobian=1", f"draws={draws}", "calculate_lp=0"]
        spread = [*_command(executable, method, seed, "normal.csv"), "diagnostic_file=curvature.json"]
        try:
            for command in (climb, spread):
                run_all([command], folder, toolchain.environment(), progress)
            curvature = -np.array(json.loads((folder / "curvature.json").read_text("utf-8"))["Hessian"], np.float64)
            root = np.linalg.inv(np.linalg.cholesky(curvature))
        except (StanFailed, np.linalg.LinAlgError):
            return None
        covariance, found = root.T @ root, _read(folder / "normal.csv")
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
    return [str(executable), *method, "data", "file=data.json", "random", f"seed={seed}", "output", f"file={output}"]


def _write(path: Path, values: Values) -> None:
    with path.open("w", encoding="ascii") as file:
        for index, (name, value) in enumerate(values.items()):
            file.write(f'{"," if index else "{"}"{name}":')
            if not (array := np.asarray(value)).ndim:
                file.write(json.dumps(array.item()))
                continue
            # In pieces, since other threads cannot run while one is encoded.
            parts = np.array_split(array, max(1, min(len(array), array.size // 50_000)))
            file.write(f"[{','.join(json.dumps(part.tolist(), separators=(',', ':'))[1:-1] for part in parts)}]")
        file.write("}")


def _read(path: Path, names: Sequence[str] | None = None) -> Arrays:
    def wanted(column: object) -> bool:
        return names is None or str(column).partition(".")[0] in names

    table = pd.read_csv(path, comment="#", usecols=wanted, dtype=np.float64, encoding_errors="replace")
    variable, values = np.array([column.partition(".")[0] for column in table.columns]), table.to_numpy()
    return {name: values[:, variable == name] for name in dict.fromkeys(variable.tolist())}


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
