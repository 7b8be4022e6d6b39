"""The options that say how a file is read."""

import argparse

from irtdesk_engine.data.reading import read
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.progress import Progress

_NAMES = ("sheet", "id", "items", "long", "count", "key", "missing", "omitted", "order", "reverse", "group", "weight")


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    for name in _NAMES:
        parser.add_argument(f"--{name}")


def read_responses(args: argparse.Namespace, progress: Progress) -> Responses:
    return read(args.file, progress=progress, **{name: getattr(args, name) for name in _NAMES})
