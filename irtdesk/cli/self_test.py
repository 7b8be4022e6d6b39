"""`irtdesk self-test --out FOLDER`: drive the real window through the examples, and save a picture of each page."""

import argparse
import os
import sys
from pathlib import Path

from irtdesk.ui.system import obstacle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="where to save the pictures")
    parser.add_argument("--theme", choices=["light", "dark"], default="light", help="the colours of the pictures")


def run(args: argparse.Namespace) -> int:
    if obstacle():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    problem = obstacle()
    try:
        args.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"The folder {args.out} cannot be made: {error.strerror}."
    if problem:
        print(problem, file=sys.stderr)
        return 2
    from irtdesk.ui.tour import tour

    failures = 0
    for name, failure in tour(args.out, args.theme):
        print(f"FAILED  {name}: {failure}" if failure else f"ok      {name}")
        failures += bool(failure)
    return 1 if failures else 0
