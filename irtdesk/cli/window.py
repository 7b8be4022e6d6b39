"""`irtdesk [FILE] [--example NAME]`: open the window."""

import argparse
import sys
from pathlib import Path

from irtdesk.resources import EXAMPLES
from irtdesk.ui.system import obstacle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a file of responses or a .irtdesk project")
    what.add_argument("--example", choices=EXAMPLES, help="a bundled example to open")


def run(args: argparse.Namespace) -> int:
    if problem := obstacle():
        print(problem, file=sys.stderr)
        return 2
    from irtdesk.ui import application

    return application.run(args.file, args.example)
