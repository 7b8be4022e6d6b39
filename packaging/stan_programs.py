"""The Stan programs, compiled, with the libraries that they link to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

from irtdesk.cli.output import terminal_progress
from irtdesk_engine.bayes import programs, toolchain


def gather_programs(folder: Path) -> None:
    """conda-forge's compiler targets a baseline processor and an old system, which one's own CmdStan may not."""
    with terminal_progress() as progress:
        toolchain.install(progress)
        compiled = [programs.executable(file, progress) for file in programs.program_files()]
    tools = toolchain.installed()
    assert tools is not None
    system = tools.cmdstan.parents[1]
    shelves = [system / "lib", system / "bin", tools.cmdstan / "stan/lib/stan_math/lib/tbb"]
    folder.mkdir(parents=True)
    waiting = list(compiled)
    while waiting:
        file = waiting.pop()
        if not (folder / file.name).exists():
            shutil.copyfile(file, folder / file.name)
            (folder / file.name).chmod(0o755)
            names = [Path(name).name for name, _ in get_imports(str(file))]
            waiting += [shelf / name for name in names for shelf in shelves if (shelf / name).is_file()]
    if sys.platform == "linux":
        subprocess.run(["strip", "--strip-unneeded", *folder.iterdir()], check=True)
    for program in compiled:
        _check_stands_alone(folder / program.name)


def _check_stands_alone(program: Path) -> None:
    if subprocess.run([program, "info"], env=os.environ | {"PATH": ""}, capture_output=True, check=False).returncode:
        sys.exit(f"{program.name} does not run away from its compiler. Delete {toolchain.home() / 'programs'}.")
