#!/usr/bin/env python3
"""Build the sdist, the wheel and this system's installer. Needs only Python 3.11 or later, and the internet."""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent


def run(*words: str | Path) -> None:
    if subprocess.call(list(map(str, words))):
        sys.exit(f"This step failed: {' '.join(map(str, words))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="for the finished files")
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="for all else; the next build reuses it")
    arguments = parser.parse_args()
    out, work = arguments.out.resolve(), arguments.work.resolve()

    python = work / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not list(python.parent.glob("pip*")):
        venv.create(work / "venv", with_pip=True, symlinks=os.name != "nt")
    pip = (python, "-m", "pip", "--quiet")
    install = (*pip, "install", "--no-compile", "--constraint", HERE / "pins.txt")
    run(*install, "--requirement", HERE / "tools.txt")

    # The wheel is made from the sdist and the installer from the wheel, so a file that one lacks is soon missed.
    shutil.rmtree(work / "python", ignore_errors=True)
    run(python, "-m", "build", "--no-isolation", "--outdir", work / "python", ROOT)
    shutil.copytree(work / "python", out, dirs_exist_ok=True)
    (wheel,) = (work / "python").glob("*.whl")
    run(*pip, "uninstall", "--quiet", "--yes", "irtdesk")
    run(*install, wheel)
    run(python, HERE / "freeze.py", work / "frozen", out)


if __name__ == "__main__":
    main()
