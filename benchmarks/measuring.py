"""What the runners of `features.py` share. Each times every feature through one interface, at one size, on Linux."""

import argparse
import ctypes
import gc
import json
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sizes import Size

Measured = dict[str, Any]
"""`seconds` and `bytes`; or `over`, the seconds after which it was stopped; or `refused`, with the reason.
Empty if what it needs was stopped."""

READS = {
    "CSV": "binary.csv",
    "gzipped CSV": "binary.csv.gz",
    "long CSV": "long.csv",
    "xlsx": "binary.xlsx",
    "xls": "binary.xls",
    "ods": "binary.ods",
    "SPSS": "binary.sav",
    "Stata": "binary.dta",
}
FITS = {
    "Rasch": ("rasch", "binary.csv"),
    "2PL": ("2pl", "binary.csv"),
    "3PL": ("3pl", "guessing.csv"),
    "PCM": ("pcm", "ratings.csv"),
    "RSM": ("rsm", "ratings.csv"),
    "GPCM": ("gpcm", "ratings.csv"),
    "GRM": ("grm", "ratings.csv"),
    "Nominal": ("nrm", "ratings.csv"),
}
SCORES = {f"{method.upper()} scores": method for method in ("eap", "map", "wle", "ml")}
EXPORTS = {
    "Workbook": "results.xlsx",
    "HTML report": "report.html",
    "PDF report": "report.pdf",
    "Word report": "report.docx",
}
REPLICATIONS = 10
CHAINS, DRAWS = 2, 250
DROPPED = 3


def forget_peak() -> None:
    """Hand freed memory back to the system, and start the record of the peak again."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")


def peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def arguments(description: str | None) -> tuple[Size, float, list[str]]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="one size's files, from sizes.py")
    parser.add_argument("most_seconds", type=float, help="after which a feature is stopped")
    parser.add_argument("features", nargs="*", help="default: all")
    options = parser.parse_args()
    return Size(options.folder), options.most_seconds, options.features


def report(features: Mapping[str, Any], wanted: list[str], measure: Callable[[Any], Measured]) -> None:
    found = {}
    for name, feature in features.items():
        if name in wanted or not wanted:
            found[name] = measure(feature)
            print(name, found[name], file=sys.stderr)
    print(json.dumps(found))
