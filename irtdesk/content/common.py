"""What the content of every page shares."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from irtdesk.content.figure import Axis, Points
from irtdesk.content.scale import ability_axis
from irtdesk.project.spec import Spec
from irtdesk_engine.analysis.conventions import Metric
from irtdesk_engine.analysis.curves import theta_range
from irtdesk_engine.arrays import Bools, Floats
from irtdesk_engine.errors import InputError
from irtdesk_engine.findings import Remedy
from irtdesk_engine.result import Fit

BAND = "95% credible band"
LOW_RELIABILITY = 0.7


class NotApplicable(InputError):
    """Raised by content that does not apply to an analysis: why, and the steps that would make it apply."""

    def __init__(self, message: str, *remedies: Remedy) -> None:
        super().__init__(message)
        self.remedies = remedies


def item_colours(spec: Spec, names: Iterable[str]) -> list[int]:
    """An item's colour is its place in the file, so that it keeps it when others are dropped or in another scale."""
    return spec.data.after(spec.edits).responses.positions(names)


def named_once(*marks: Points) -> list[Points]:
    """The selected item is named beside each of its points that has no text, so all but one are given a blank one."""
    seen, parts = set[str](), []
    for points in marks:
        last = {item: row for row, item in enumerate(points.items) if item not in seen}
        seen.update(last)
        if len(last) == len(points.items):
            parts.append(points)
            continue
        named = np.isin(np.arange(points.x.size), list(last.values()))
        parts += [replace(_some(points, ~named), texts=[""] * (named.size - len(last))), _some(points, named)]
    return parts


def _some(points: Points, rows: Bools) -> Points:
    arrays = {key: values[rows] for key, values in vars(points).items() if isinstance(values, np.ndarray)}
    lists = {key: list(compress(getattr(points, key), rows)) for key in ("labels", "items", "colours")}
    return replace(points, **arrays, **lists)  # type: ignore[arg-type]


def theta_axis(fit: Fit, metric: Metric) -> tuple[Floats, Axis]:
    """Where to evaluate curves, finely enough for a slope of 30 unless there are very many, and the axis."""
    low, high = theta_range(fit)
    points = int(np.clip(20_000 // fit.fitted.n_items, 61, 401))
    return np.linspace(low, high, points), ability_axis(metric, (low, high))


def expected_axis(top: int) -> Axis:
    """For the curve of an item whose highest score is `top`."""
    return Axis("Probability" if top == 1 else "Expected score", (-0.02 * top, 1.02 * top))


def whole_test_note(fit: Fit) -> str:
    """Where people answered far more or fewer times than there are items, their own errors are unlike the test's."""
    answers = fit.fitted.score.size / fit.fitted.n_answering
    if 0.8 < answers / fit.fitted.n_items < 1.2:
        return ""
    return f" Errors are for one answer to each item; these people gave {answers:,.0f} answers on average."
