"""The Debian package and the portable archive, from the frozen folder."""

import platform
import shutil
import subprocess
import sys
from importlib.metadata import metadata
from pathlib import Path

from icons import SIZES

from irtdesk.resources import ICON

HERE = Path(__file__).resolve().parent
_ABOUT = metadata("irtdesk")
_CONTROL = """\
Package: irtdesk
Version: {version}
Architecture: {architecture}
Maintainer: IRT Desk developers
Installed-Size: {kilobytes}
Depends: {libraries}, fontconfig
Recommends: hicolor-icon-theme, shared-mime-info, xdg-utils
Section: science
Priority: optional
Description: {summary}
 Open a spreadsheet of responses and see which items work, how precise the
 test is, and what changes without the bad ones. Python and Stan are included.
"""


def check_tools() -> None:
    if missing := [tool for tool in ("dpkg-deb", "dpkg-shlibdeps", "strip") if not shutil.which(tool)]:
        sys.exit(f"Not found: {', '.join(missing)}. Build on Debian or Ubuntu, after running packaging/prepare-debian.")


def packages(work: Path, out: Path) -> None:
    tree, version = work / "debian" / "irtdesk", _ABOUT["Version"]
    _lay_out(work, tree)
    architecture = _output("dpkg", "--print-architecture")
    (tree / "DEBIAN").mkdir()
    control = _CONTROL.format(
        version=version,
        architecture=architecture,
        kilobytes=_output("du", "-sk", "--apparent-size", tree).split()[0],
        libraries=_libraries(work, tree),
        summary=_ABOUT["Summary"],
    )
    (tree / "DEBIAN" / "control").write_text(control, "utf-8")
    _output("chmod", "-R", "u+rwX,go=rX,a-s", tree)
    archive = out / f"irtdesk-{version}-linux-{platform.machine()}.tar.gz"
    package = out / f"irtdesk_{version}_{architecture}.deb"
    _output("tar", "--owner=0", "--group=0", "-czf", archive, "-C", tree / "opt", "irtdesk")
    _output("dpkg-deb", "--root-owner-group", "-Zzstd", "-z12", "--build", tree, package)


def _lay_out(work: Path, tree: Path) -> None:
    """Debian's own triggers then refresh the menus, icons and file types, so the package needs no scripts."""
    shared = {
        "applications/irtdesk.desktop": HERE / "irtdesk.desktop",
        "mime/packages/irtdesk.xml": HERE / "mime.xml",
        "doc/irtdesk/copyright": work / "licences.txt",
        "icons/hicolor/scalable/apps/irtdesk.svg": ICON,
        **{f"icons/hicolor/{size}x{size}/apps/irtdesk.png": work / "icons" / f"{size}.png" for size in SIZES},
    }
    for name, source in shared.items():
        target = tree / "usr/share" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    for folder in ("opt", "usr/bin"):
        (tree / folder).mkdir()
    (work / "irtdesk").rename(tree / "opt/irtdesk")
    shutil.copyfile(work / "licences.txt", tree / "opt/irtdesk/licences.txt")
    (tree / "usr/bin/irtdesk").symlink_to("/opt/irtdesk/irtdesk")


def _libraries(work: Path, tree: Path) -> str:
    """The packages, with their oldest versions, that hold what the binaries link to and the bundle lacks."""
    bundle = tree / "opt/irtdesk"
    binaries = [bundle / "irtdesk", *(file for file in bundle.rglob("*.so*") if not file.is_symlink())]
    (work / "debian/control").write_text("Source: irtdesk\n\nPackage: irtdesk\nArchitecture: any\n", "utf-8")
    folders = [f"-l{bundle / '_internal'}"]
    found = _output("dpkg-shlibdeps", "-O", "--warnings=0", "--ignore-missing-info", *folders, *binaries, folder=work)
    return found.removeprefix("shlibs:Depends=")


def _output(*words: str | Path, folder: Path | None = None) -> str:
    return subprocess.check_output(words, cwd=folder, text=True).strip()
