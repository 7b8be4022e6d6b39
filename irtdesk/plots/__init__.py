"""Draws figure descriptions with pyqtgraph, on screen and in files."""

# pyqtgraph takes the Qt binding that is already imported, and would otherwise prefer PyQt.
import PySide6  # noqa: F401
