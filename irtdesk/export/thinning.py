"""Curves with fewer points, for files that hold hundreds of them. Qt holds the GIL while it packs a PDF page."""

from dataclasses import replace

import numpy as np

from irtdesk.content.figure import Curves, Line, Mark, Plot

_EVERY = 8
_UNSEEN = 0.0015
"""A share of the plot's height: under half a pixel in a report."""


def thinned(plot: Plot) -> Plot:
    low, high = plot.ranges[1]
    return replace(plot, marks=[_thinned(mark, _UNSEEN * (high - low)) for mark in plot.marks])


def _thinned(mark: Mark, unseen: float) -> Mark:
    """Points go only from the stretches where a straight line would look the same."""
    if not isinstance(mark, Line | Curves) or mark.right or mark.x.size < 100 or not (np.diff(mark.x) > 0).all():
        return mark
    x, places = mark.x, np.arange(mark.x.size)
    keep = np.ones(x.size, bool)
    for every in (2, 4, _EVERY):
        start = places // every * every
        end = np.minimum(start + every, x.size - 1)
        share = (x - x[start]) / np.maximum(x[end] - x[start], np.finfo(float).tiny)
        chord = mark.y[..., start] * (1 - share) + mark.y[..., end] * share
        bends = ~np.atleast_2d(np.abs(mark.y - chord) <= unseen).all(axis=0)
        keep &= (places == start) | (places == end) | np.isin(start, start[bends])
    return replace(mark, x=x[keep], y=mark.y[..., keep])
