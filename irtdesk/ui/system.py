"""Whether a window can open here. Qt aborts when it cannot, so this is asked first, without Qt."""

import ctypes
import os
import sys
from collections.abc import Callable, Mapping

# Each library, with the Debian and the Fedora package that holds it.
_FOR_QT = {
    "libEGL.so.1": ("libegl1", "mesa-libEGL"),
    "libGL.so.1": ("libgl1", "mesa-libGL"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_FOR_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
}
_FOR_WAYLAND = {
    "libwayland-client.so.0": ("libwayland-client0", "libwayland-client"),
    "libwayland-cursor.so.0": ("libwayland-cursor0", "libwayland-cursor"),
}
_NO_DISPLAY = "There is no display to open the window on. `irtdesk fit FILE` works without one."


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def obstacle(environment: Mapping[str, str] = os.environ, loads: Callable[[str], bool] = _loads) -> str:
    """Why the window cannot open and what to do about it, or nothing."""
    if not sys.platform.startswith("linux"):
        return ""
    usual = "wayland" if environment.get("WAYLAND_DISPLAY") else "xcb"
    platform = environment.get("QT_QPA_PLATFORM") or usual
    x11 = platform.startswith("xcb")
    needed = _FOR_QT | (_FOR_X11 if x11 else _FOR_WAYLAND if platform.startswith("wayland") else {})
    if missing := [library for library in needed if not loads(library)]:
        debian, fedora = (" ".join(dict.fromkeys(needed[library][at] for library in missing)) for at in (0, 1))
        return (
            f"The window needs system libraries that are not installed: {', '.join(missing)}.\n"
            f"On Debian or Ubuntu:  sudo apt install {debian}\n"
            f"On Fedora:            sudo dnf install {fedora}"
        )
    return _NO_DISPLAY if x11 and not _x_server_answers(environment.get("DISPLAY", "")) else ""


def _x_server_answers(display: str) -> bool:
    if not display:
        return False
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(display.encode(), None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed
