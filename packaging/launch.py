"""Where the frozen application starts."""

import os
import runpy
import sys
from pathlib import Path

from irtdesk.cli.main import main

if sys.argv[1:2] == ["-P"]:  # the engine starts its reader of workbooks as it would with Python itself
    runpy.run_path(str(Path(sys._MEIPASS, "irtdesk_engine/data/files/child.py")), run_name="__main__")
    sys.exit()
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that the reader sets up its library path afresh

if sys.platform == "linux":
    # The loader has read the bundle's library path by now, and a browser that we start must not inherit it.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
elif sys.platform == "win32":
    # Numba stamps its cache with the executable, so the window and the command would each discard the other's.
    sys.executable = str(Path(sys.executable).with_name("irtdesk.exe"))
    if sys.stdout is None:  # the window has no console
        sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115

sys.exit(main())
