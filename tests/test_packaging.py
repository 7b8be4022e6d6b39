import importlib
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from numba.extending import is_jitted

import irtdesk
import irtdesk_engine
from irtdesk.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
contents = SimpleNamespace(**runpy.run_path(str(ROOT / "packaging" / "contents.py")))


def wanted(name):
    return contents.is_wanted((name, str(Path(sys.prefix, name)), "BINARY"))


@pytest.mark.parametrize(
    "name",
    [
        "PySide6/Qt/lib/libQt6VirtualKeyboard.so.6",
        "libQt6VirtualKeyboard.so.6",
        "PySide6/Qt6Quick3D.dll",
        "PySide6/Qt/lib/QtCharts.framework/Versions/A/Resources/Info.plist",
        "PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so",
    ],
)
def test_qt_modules_under_the_gpl_alone_stay_out(name):
    assert not wanted(name)


@pytest.mark.parametrize(
    "name",
    [
        "PySide6/QtWidgets.pyd",
        "PySide6/Qt6Svg.dll",
        "PySide6/plugins/platforms/qwindows.dll",
        "PySide6/Qt/plugins/platforms/libqcocoa.dylib",
        "PySide6/Qt/plugins/platforms/libqxcb.so",
        "PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui",
        "pyqtgraph/Qt/QtCore/__init__.pyi",
    ],
)
def test_what_the_window_needs_goes_in_on_each_system(name):
    assert wanted(name)


def test_every_command_is_frozen_though_nothing_imports_it():
    frozen = contents.modules(Path(irtdesk.__file__).parent)
    assert {f"irtdesk.cli.{name.replace('-', '_')}" for name in [*COMMANDS, "window"]} <= set(frozen)


def test_every_kernel_keeps_its_source_file():

    found = contents.modules(Path(irtdesk_engine.__file__).parent)
    values = [value for name in found for value in vars(importlib.import_module(name)).values()]
    cached = {value.py_func.__module__ for value in values if is_jitted(value) and value.stats.cache_path}
    assert cached and cached <= set(contents.with_kernels(found))
