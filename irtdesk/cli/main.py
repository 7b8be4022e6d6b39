"""The `irtdesk` command."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

# Each command is the module of its name, imported only when asked for so that no command waits for another's needs.
COMMANDS = {
    "inspect": "show how a file is read, and what is odd in it",
    "fit": "fit a model to a file",
    "recover": "check by simulation that a fit finds the truth, or plan a sample size",
    "setup-stan": "install and compile what Bayesian fits need",
    "self-test": "drive the real window through the examples, and save a picture of each page",
}


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        parser = argparse.ArgumentParser(
            f"irtdesk {name}", description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}."
        )
    else:
        name, parser = "window", _window_parser()
    command = importlib.import_module(f"irtdesk.cli.{name.replace('-', '_')}")
    command.add_arguments(parser)
    arguments = parser.parse_args(words)
    try:
        return command.run(arguments)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except MemoryError:
        print("irtdesk: There is not enough memory for this.", file=sys.stderr)
        return 2
    except ValueError as error:
        from irtdesk_engine import InputError

        if not isinstance(error, InputError):
            raise
        print(f"irtdesk: {error}", file=sys.stderr)
        return 2


def _window_parser() -> argparse.ArgumentParser:
    commands = "\n".join(f"  irtdesk {name:<11} {summary}" for name, summary in COMMANDS.items())
    return argparse.ArgumentParser(
        "irtdesk",
        description="Open the IRT Desk window.",
        epilog=f"other commands, each with its own --help:\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
