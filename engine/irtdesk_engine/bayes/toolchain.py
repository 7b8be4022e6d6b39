"""Find a CmdStan that can compile, or install conda-forge's, with its own compiler, in the user's data folder."""

import asyncio
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from irtdesk_engine.errors import Cancelled, InputError
from irtdesk_engine.progress import Progress

_OLDEST = (2, 36)  # the first with sum_to_zero_vector
_ROOM_NEEDED = 1_500_000_000
# Packages have their own folder written into them unquoted, which breaks on a space. Nothing that we run needs
# that path, so they are given one that is harmless, and the folder can then be anywhere and be renamed.
_NO_PREFIX = "/irtdesk-stan"
_SYSTEM = "Library" if sys.platform == "win32" else ""


def home() -> Path:
    """Where the toolchain and the compiled programs are kept."""
    return Path(os.environ.get("IRTDESK_STAN_HOME") or user_data_path("irtdesk", appauthor=False) / "stan").absolute()


@dataclass(frozen=True)
class Toolchain:
    cmdstan: Path
    make: str = "make"
    settings: tuple[str, ...] = ()
    """Variables for `make`. Their paths are relative to `cmdstan`, since `make` cannot cope with spaces."""


def environment() -> dict[str, str]:
    """For compiling and sampling. Windows finds the programs' libraries through PATH."""
    path = [str(home() / "toolchain" / _SYSTEM / "bin"), os.environ.get("PATH", os.defpath)]
    return {**os.environ, "PATH": os.pathsep.join(path)}


def installed() -> Toolchain | None:
    """The toolchain that `install` left, if it has been run."""
    tools = home() / "toolchain" / _SYSTEM / "bin"
    compilers = sorted(found for name in ("*-g++", "*-g++.exe", "*-clang++") for found in tools.glob(name))
    if not compilers or not (tools / "cmdstan" / "makefile").is_file():
        return None
    # A program looks for its libraries beside itself, as in an installer, and then in the toolchain.
    origin = "@loader_path" if sys.platform == "darwin" else "$$ORIGIN"
    search = f"-Wl,-rpath,'{origin}' -Wl,-rpath,'{origin}/../toolchain/lib'" * (sys.platform != "win32")
    settings = (f"CXX={compilers[0].name}", "TBB_INC=../../include", "TBB_LIB=../../lib", f"LDFLAGS_TBB_RPATH={search}")
    return Toolchain(tools / "cmdstan", shutil.which("make", path=tools) or "make", settings)


def users_own() -> Toolchain | None:
    """A recent enough CmdStan named by CMDSTAN, or else the newest where CmdStanPy and CmdStanR put theirs."""
    named = [Path(folder) for folder in [os.environ.get("CMDSTAN")] if folder]
    usual = sorted((Path.home() / ".cmdstan").glob("cmdstan-*"), key=_version, reverse=True)
    return next((Toolchain(folder) for folder in named + usual if _version(folder) >= _OLDEST), None)


def _version(cmdstan: Path) -> tuple[int, ...]:
    with suppress(OSError):
        if found := re.search(rb"CMDSTAN_VERSION := (\d+)\.(\d+)", (cmdstan / "makefile").read_bytes()):
            return int(found[1]), int(found[2])
    return ()


@contextmanager
def changing_home(progress: Progress) -> Iterator[None]:
    """One thread of one process at a time installs or compiles."""
    import filelock

    try:
        home().mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(home() / "lock")
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.1)
            except filelock.Timeout:
                progress.report("Waiting for another set-up of Stan to finish")
        try:
            yield
        finally:
            lock.release()
    except OSError as error:
        raise InputError(
            f"Stan could not be set up in {home()}: {error.strerror or error}. "
            "Make room or allow writing there, or name another folder in IRTDESK_STAN_HOME, and try again."
        ) from error


def install(progress: Progress) -> None:
    """The toolchain takes its name only once it is whole. Finished downloads are kept for the next try."""
    with changing_home(progress):
        if installed():
            return
        if (free := shutil.disk_usage(home()).free) < _ROOM_NEEDED:
            raise OSError(f"it needs {_ROOM_NEEDED / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free")
        partial, downloads = home() / "unfinished", home() / "downloads"
        for stale in (partial, home() / "toolchain"):
            shutil.rmtree(stale, ignore_errors=True)
        try:
            asyncio.run(_watch(partial, downloads, progress))
            partial.rename(home() / "toolchain")
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        shutil.rmtree(downloads, ignore_errors=True)


class _Downloads:
    """Counts what rattler reports from its own threads."""

    def __init__(self) -> None:
        self.sizes: dict[str, int] = {}
        self.received: dict[int, int] = {}
        self._names: dict[int, str] = {}

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        self._names[operation] = package_name
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self.received[download_idx] = progress

    def on_populate_cache_complete(self, cache_entry: int) -> None:
        self.received[cache_entry] = self.sizes.get(self._names[cache_entry], 0)

    def state(self) -> tuple[str, float | None]:
        done, total = sum(list(self.received.values())), sum(self.sizes.values())
        if not total:
            return "Looking for Stan", None
        return ("Unpacking Stan", None) if done >= total else (f"Downloading Stan, {total / 1e6:.0f} MB", done / total)


async def _watch(folder: Path, cache: Path, progress: Progress) -> None:
    downloads = _Downloads()
    task = asyncio.ensure_future(_fetch(folder, cache, downloads))
    try:
        while not task.done():
            progress.report(*downloads.state())
            await asyncio.wait([task], timeout=0.1)
        task.result()
    except Cancelled:
        raise
    except Exception as error:  # rattler's errors have no common class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Stan could not be downloaded ({cause}). Check the internet connection and try again: "
            "nothing is left half installed, and fits by marginal ML work without Stan."
        ) from error
    finally:
        task.cancel()


async def _fetch(folder: Path, cache: Path, downloads: _Downloads) -> None:
    import rattler

    records = await rattler.solve(
        [os.environ.get("IRTDESK_STAN_CHANNEL") or "conda-forge"],
        [f"cmdstan >={_OLDEST[0]}.{_OLDEST[1]},<3"],
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    downloads.sizes = {record.name.normalized: record.size or 0 for record in records}
    await rattler.install(
        records,
        folder,
        cache_dir=cache / "packages",
        reporter=downloads,  # type: ignore[arg-type]
        alternative_target_prefix=_NO_PREFIX,
    )
