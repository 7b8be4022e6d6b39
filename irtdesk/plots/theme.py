"""The colours of plots and of the window."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette


@dataclass(frozen=True)
class Theme:
    paper: str
    panel: str
    grid: str
    border: str
    muted: str
    ink: str
    accent: str
    selection: str
    warning: str
    series: tuple[str, ...]

    def colour(self, colour: int | str, opacity: float = 1.0) -> QColor:
        """A place in the series, or the name of a role."""
        result = QColor(getattr(self, colour) if isinstance(colour, str) else self.series[colour % len(self.series)])
        result.setAlphaF(opacity)
        return result


# The series follow Okabe and Ito's colour-blind-safe hues, darkened or lightened to stand out from the paper.
LIGHT = Theme(
    paper="#ffffff",
    panel="#f3f5f8",
    grid="#e9ecf0",
    border="#d0d6de",
    muted="#5f6b7a",
    ink="#1b2430",
    accent="#1263b0",
    selection="#d9e8f8",
    warning="#a85400",
    series=("#0072b2", "#d55e00", "#009e73", "#c2659a", "#d99400", "#3fa5dd", "#5b3f99", "#5c6670"),
)
DARK = Theme(
    paper="#181c22",
    panel="#21262e",
    grid="#292f38",
    border="#3b434f",
    muted="#9ba7b6",
    ink="#e6eaf0",
    accent="#6db3f2",
    selection="#27425f",
    warning="#f5b031",
    series=("#4a9fe3", "#f07f3c", "#2fc49a", "#e292bf", "#f0c040", "#9ad8f7", "#a78bfa", "#aab3bd"),
)


def theme_of(palette: QPalette) -> Theme:
    return DARK if palette.window().color().lightness() < 128 else LIGHT
