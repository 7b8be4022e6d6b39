"""What the benchmarks share: a timer, a Markdown table, and a way to call R."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

PEERS = Path(__file__).parent / "peers"


def timed(work: Callable[[], Any], seconds: float = 2.0, least: int = 3) -> tuple[float, Any]:
    """The median time of warm calls, made for about this many seconds, and the last result."""
    result, times, end = work(), [], time.perf_counter() + seconds
    while len(times) < least or time.perf_counter() < end:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_row(cells: Iterable[object], heading: bool = False) -> None:
    cells = [str(cell) for cell in cells]
    print("| " + " | ".join(cells) + " |" + ("\n" + "|---" * len(cells) + "|") * heading, flush=True)


def run_peer(program: str, script: str, *arguments: object) -> Any:
    """Run a script from `peers/`, and read the JSON on its last line."""
    command = [program, str(PEERS / script), *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.strip().splitlines()[-1])
