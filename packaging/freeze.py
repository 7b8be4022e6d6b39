"""`freeze.py WORK OUT`: turn the irtdesk that is installed in this Python into an installer. build.py runs it."""

import platform
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import linux
from icons import write_icons
from stan_programs import gather_programs

HERE = Path(__file__).resolve().parent
VERSION = version("irtdesk")


def windows_installer(work: Path, out: Path) -> None:
    makensis = shutil.which("makensis") or shutil.which("makensis", path=r"C:\Program Files (x86)\NSIS")
    if not makensis:
        sys.exit("The installer is made by NSIS, and makensis was not found.")
    settings = {
        "VERSION": VERSION,
        "SOURCE": work / "irtdesk",
        "ICON": work / "icons" / "irtdesk.ico",
        "OUT": out / f"irtdesk-{VERSION}-windows-x64-setup.exe",
    }
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run([makensis, "-V2", "-WX", *defines, HERE / "irtdesk.nsi"], check=True)


def macos_image(work: Path, out: Path) -> None:
    """A disk image with the application beside a link to Applications, to drag it to."""
    disk = work / "disk"
    disk.mkdir()
    (work / "IRT Desk.app").rename(disk / "IRT Desk.app")
    (disk / "Applications").symlink_to("/Applications")
    image = out / f"irtdesk-{VERSION}-macos-{platform.machine()}.dmg"
    options = ["-volname", "IRT Desk", "-fs", "HFS+", "-format", "ULFO", "-ov"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", disk, image], check=True)


def main(work: Path, out: Path) -> None:
    if sys.platform == "linux":
        linux.check_tools()
    shutil.rmtree(work, ignore_errors=True)
    gather_programs(work / "stan")
    write_icons(work / "icons")
    folders = ["--distpath", str(work), "--workpath", str(work / "pyinstaller")]
    spec = str(HERE / "irtdesk.spec")
    subprocess.run([sys.executable, "-m", "PyInstaller", "--log-level", "WARN", *folders, spec], check=True, cwd=work)
    {"linux": linux.packages, "win32": windows_installer, "darwin": macos_image}[sys.platform](work, out)
    for file in sorted(out.glob(f"irtdesk[-_]{VERSION}*")):
        print(f"{file.stat().st_size / 1e6:7.1f} MB  {file}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
