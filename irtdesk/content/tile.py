"""One figure that sums something up, with a line that says how to read it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tile:
    title: str
    value: str
    line: str
    tip: str
    """What the figure is, and what value should worry the reader."""
    worrying: bool = False
