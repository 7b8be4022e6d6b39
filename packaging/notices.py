"""The licence notices of everything in the frozen application, as one text."""

import json
import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution, packages_distributions, version
from pathlib import Path, PurePath

from contents import Entry, is_from_system

from irtdesk_engine.bayes import toolchain

Notice = tuple[str, str]
_TEXTS = Path(__file__).with_name("licences")
_QT = """\
IRT Desk uses Qt and Qt for Python (PySide6 and Shiboken6) {version}, copyright The Qt Company Ltd and other
contributors, under version 3 of the GNU Lesser General Public License. That licence and the GNU General Public
License, which it extends, are at the end of this text.

They are unchanged, and are loaded as shared libraries from the folders PySide6 and shiboken6, where you may replace
them with your own builds. Their source code is at https://download.qt.io/official_releases/. The notices of the
libraries built into Qt are in that source code, and at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
"""
_STAN = """\
The Stan programs hold code from CmdStan, Stan, the Stan Math Library, Boost, Eigen and SUNDIALS, whose notices follow.
Eigen's source code is at https://eigen.tuxfamily.org. They come with oneTBB (Apache License 2.0, copyright Intel
Corporation) and the compiler's run-time libraries (GNU General Public License 3 with the GCC Runtime Library
Exception), as built by conda-forge. Those licences are at the end of this text.
"""


def notices(entries: Iterable[Entry]) -> str:
    entries = list(entries)
    parts = [
        ("Qt", _QT.format(version=version("PySide6-Essentials"))),
        *_python(),
        *_packages(entries),
        ("Stan", _STAN),
        *_stan(),
        *_system([Path(entry[1]) for entry in entries if is_from_system(entry)]),
        *((file.stem, _read(file)) for file in sorted(_TEXTS.iterdir())),
    ]
    sections = (f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text.strip()}\n" for title, text in parts)
    return "\n".join(["IRT Desk and the software that comes with it: licences and notices\n", *sections])


def _read(file: Path) -> str:
    return file.read_text("utf-8", errors="replace")


def _python() -> Iterator[Notice]:
    folder = Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"))
    for file in folder.glob("LICENSE*.txt"):
        yield f"Python {platform.python_version()}", _read(file)


def _packages(entries: list[Entry]) -> Iterator[Notice]:
    owners = packages_distributions()
    tops = {PurePath(name).parts[0].partition(".")[0] for name, _, _ in entries} | {"PyInstaller"}
    for name in sorted({owner for top in tops for owner in owners.get(top, [])}, key=str.lower):
        package = distribution(name)
        files = {file: Path(str(file.locate())) for file in package.files or []}
        texts = [_read(path) for file, path in files.items() if _is_licence(file)]
        texts += [_components(path) for file, path in files.items() if file.match("sboms/*.cyclonedx.json")]
        stated = package.metadata.get("License-Expression") or package.metadata.get("License")
        if not (texts or stated):
            sys.exit(f"{name} would be in the installer, but states no licence.")
        yield f"{name} {package.version}", "\n\n".join(dict.fromkeys(texts or [str(stated)]))


def _is_licence(file: PurePath) -> bool:
    named = re.match(r"(LICEN[CS]E|COPYING|NOTICE)", file.name) and file.suffix not in (".py", ".pyc")
    return bool(named) or ".dist-info/licenses/" in file.as_posix()


def _components(bill: Path) -> str:
    """What a wheel's CycloneDX bill of materials says was built into it."""
    lines = set()
    for part in json.loads(_read(bill)).get("components", []):
        terms = (one.get("expression") or one["license"].get("id", "") for one in part.get("licenses", []))
        lines.add(" ".join(filter(None, [part["name"], part.get("version"), *terms, part.get("author")])))
    return "\n".join(["Components, by its bill of materials:", *sorted(lines)])


def _stan() -> Iterator[Notice]:
    tools = toolchain.installed()
    assert tools is not None
    math = tools.cmdstan / "stan/lib/stan_math"
    files = {
        "CmdStan": tools.cmdstan / "LICENSE",
        "Stan library": tools.cmdstan / "stan/LICENSE.md",
        "Stan Math Library": math / "LICENSE.md",
        "Boost": math / "licenses/boost-license.txt",
        "Eigen": math / "licenses/eigen-license.txt",
        "SUNDIALS": math / "licenses/sundials-license.txt",
    }
    return ((title, _read(file)) for title, file in files.items())


def _system(libraries: list[Path]) -> Iterator[Notice]:
    """Of libraries that Debian's packages own. Python's own library need not be one."""
    for library in sorted(libraries):
        search = ["dpkg-query", "--search", f"*/{library.resolve().name}"]
        owner = subprocess.run(search, capture_output=True, text=True, check=False).stdout.partition(":")[0]
        if owner and (file := Path("/usr/share/doc", owner, "copyright")).is_file():
            yield library.name, _read(file)
