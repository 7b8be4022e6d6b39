"""What goes into the frozen application, and what stays out."""

import hashlib
import re
import sys
from collections.abc import Iterable
from pathlib import Path, PurePath

Entry = tuple[str, str, str]
"""As PyInstaller has it: the name in the bundle, the source, and the kind."""

UNUSED_MODULES = [
    *("rattler", "setuptools", "pkg_resources", "tkinter", "readline", "curses", "sqlite3", "dbm", "_uuid"),
    *(f"PySide6.Qt{name}" for name in ("Network", "Test", "UiTools", "Qml", "Quick", "Designer")),
    *("numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool"),
]
# Qt is chosen by name, because some of its modules, such as the virtual keyboard, come only under the GPL.
_QT_MODULES = {
    *("Core", "Gui", "Widgets", "Svg", "SvgWidgets", "OpenGL", "OpenGLWidgets", "PrintSupport"),
    *("DBus", "XcbQpa", "WaylandClient", "WlShellIntegration"),
}
_QT_PLUGINS = re.compile(
    r"(lib)?(q(xcb|wayland|windows|cocoa|offscreen|svg|svgicon|ico|xdgdesktopportal)"
    r"|(compose|ibus)platforminputcontextplugin|xdg-shell|bradient|adwaita)\.(so|dll|dylib)"
)
# A Linux desktop's libraries must match its drivers and settings, so only those that it may well lack are carried.
_CARRIED = re.compile(r"lib(python|ffi|bz2|lzma|ssl|crypto|expat|xcb-(cursor|icccm|image|keysyms|render-util|util))")


def modules(package: Path) -> dict[str, Path]:
    """All of them, since commands and the workspace are imported by name."""
    files = (file for file in package.rglob("*.py") if file.name != "__main__.py")
    named = {".".join(file.relative_to(package.parent).with_suffix("").parts): file for file in files}
    return {name.removesuffix(".__init__"): file for name, file in sorted(named.items())}


def with_kernels(found: dict[str, Path]) -> list[str]:
    """Numba caches only a kernel whose source file exists."""
    return [name for name, file in found.items() if re.search(r"^\s*@kernel\b", file.read_text("utf-8"), re.MULTILINE)]


def digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def is_wanted(entry: Entry) -> bool:
    name = PurePath(entry[0])
    if name.parts[0] == "PySide6" and "translations" in name.parts:
        return False
    if name.parts[0] == "PySide6" and "plugins" in name.parts:
        return bool(_QT_PLUGINS.fullmatch(name.name))
    if name.name == "opengl32sw.dll":  # nothing is drawn with OpenGL
        return False
    qt_modules = (re.match(r"(?:lib)?Qt6?([A-Z]\w+)", part) for part in name.parts if name.parts[0] != "pyqtgraph")
    if any(found and found[1] not in _QT_MODULES for found in qt_modules):
        return False
    return not is_from_system(entry) or bool(_CARRIED.match(name.name))


def is_from_system(entry: Entry) -> bool:
    _, source, kind = entry
    return sys.platform == "linux" and kind == "BINARY" and not Path(source).is_relative_to(sys.prefix)
