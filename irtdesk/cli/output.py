"""How commands print: results to standard output, and progress to standard error."""

import json
import math
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from irtdesk_engine import Finding, Progress

_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


def plain(text: str) -> str:
    """A user's text without the characters that would steer a terminal."""
    return text.translate(_CONTROLS)


def print_json(content: Any) -> None:
    print(json.dumps(_strict(content), allow_nan=False))


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(inner) for key, inner in value.items()}
    if isinstance(value, np.ndarray | pd.Series):
        values = np.asarray(value)
        return (
            np.where(np.isfinite(values), values, np.array(None)).tolist()
            if values.dtype.kind == "f"
            else values.tolist()
        )
    if isinstance(value, list | tuple):
        return [inner if type(inner) is str else _strict(inner) for inner in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def findings_json(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    return [{"code": f.code, "severity": f.severity, "message": f.message, "items": list(f.items)} for f in findings]


def print_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        print(f"{finding.severity.capitalize()}: {plain(finding.message)}", file=sys.stderr)


def print_table(table: pd.DataFrame) -> None:
    """Text to the left, numbers to the right, and blanks for NaN. A named index is the first column."""
    columns = []
    for name, values in (table.reset_index() if table.index.name else table).items():
        if values.dtype.kind == "f":
            cells = ["" if math.isnan(value) else f"{value:.3f}" for value in values.tolist()]
        else:
            cells = [plain(str(value)) for value in values.tolist()]
        cells.insert(0, plain(str(name)))
        width, align = max(map(len, cells)), str.rjust if values.dtype.kind in "fiu" else str.ljust
        columns.append([align(cell, width) for cell in cells])
    print("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Once the work has taken a second, say what is happening: on one rewritten line, or line by line in a log."""
    due, shown, live = time.monotonic() + 1, "", sys.stderr.isatty()

    def show(message: str, done: float | None) -> None:
        nonlocal due, shown
        line = message if done is None or not live else f"{message} {done:.0%}"
        if time.monotonic() >= due and line != shown:
            print(
                f"\r{plain(line):<{len(shown)}}" if live else plain(line),
                end="" if live else "\n",
                file=sys.stderr,
                flush=True,
            )
            due, shown = time.monotonic() + (0.1 if live else 1), line

    progress = Progress(show)
    # Being told to end unwinds like Ctrl+C, which stops Stan's processes and removes their files.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield progress
    finally:
        signal.signal(signal.SIGTERM, before)
        progress.cancel()  # after Ctrl+C, this stops what is still running on other threads
        if live and shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr)
