"""Two separate calibrations, put on one scale through the items that they share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from irtdesk_engine.analysis.linking import Linear
from irtdesk_engine.analysis.many_tests import false_discovery_rates
from irtdesk_engine.anchors.categories import places_on_scale
from irtdesk_engine.anchors.saved import Anchor, Anchors
from irtdesk_engine.anchors.table import as_anchors
from irtdesk_engine.arrays import Bools, Floats
from irtdesk_engine.errors import InputError
from irtdesk_engine.findings import Finding, counted, listing
from irtdesk_engine.mml.grid import Grid
from irtdesk_engine.models.calibration import Calibration
from irtdesk_engine.progress import SILENT, Progress
from irtdesk_engine.review.wording import listed

LINK_METHODS = {
    "stocking-lord": ("Stocking–Lord", "Makes the common items' expected total agree at every ability."),
    "mean-sigma": ("Mean–sigma", "Gives their difficulties the same mean and SD. One weak item can throw it."),
}
LEAST_COMMON, FEW_COMMON = 3, 5
DRIFT, LEVEL = 0.05, 0.05
"""An item has drifted if its curves lie this share of its range apart, and its parameters differ significantly."""
_STANDARD = Grid(0, 4, 41)
_NORMAL = _STANDARD.normal(0, 1)


@dataclass(frozen=True, eq=False)
class Link:
    method: str
    change: Linear
    """From the new θ to the old."""
    constants: pd.DataFrame
    """One row for each method: `unit` and `origin` (A and B), with `se_unit` and `se_origin`."""
    items: pd.DataFrame
    """One row for each common item, on the old scale: `a_old`, `a_new`, `b_old`, `b_new` (the mean threshold),
    `shift` with `se_shift`, `size` (the gap between the curves), `p_adjusted`, `drifted` and `used`.
    """
    population: tuple[float, float]
    """The new people's mean and SD on the old scale."""
    pair: "_Pair"
    findings: tuple[Finding, ...]

    def curves(self, theta: Floats) -> tuple[Floats, Floats]:
        """The common items' expected scores [item, old θ], by the old calibration and by the new."""
        return _expected(self.pair.old, theta)[0], _expected(self.pair.new, self.change.back(theta))[0]


def link(
    new: Any,
    old: Any,
    method: str = "stocking-lord",
    leave_out: Iterable[str] = (),
    purify: bool = True,
    progress: Progress = SILENT,
) -> Link:
    """`new` and `old` are fits or saved calibrations. With `purify`, drifted items are left out, the worst first."""
    if method not in LINK_METHODS:
        raise InputError(f"There is no linking method {method!r}. The methods are {listing(list(LINK_METHODS))}.")
    newer = as_anchors(new, progress=progress)
    older = as_anchors(old, newer.model.name, progress)
    pair, unlike = _Pair.of(newer, older)
    left = [leave_out] if isinstance(leave_out, str) else list(leave_out)
    used = ~np.isin(pair.names, left)
    if used.sum() < LEAST_COMMON:
        shared = f"{'only ' * bool(used.any())}{counted(int(used.sum()), 'item') if used.any() else 'none'}"
        aside = f" {listed(unlike)} {'has' if len(unlike) == 1 else 'have'} other categories in each." * bool(unlike)
        raise InputError(
            f"A link needs at least {LEAST_COMMON} common items, matched by name, and has {shared}.{aside}"
        )
    if pair.new.slopes[used] @ pair.old.slopes[used] < 0:
        raise InputError(
            "The two calibrations point opposite ways: the common items rise with θ in one and fall in the other. "
            "Reverse the items that run backwards, or fit the same scale on both sides, and link again."
        )
    least = max(LEAST_COMMON, used.sum() / 2)
    while True:
        progress.report("Linking")
        change = pair.solve(method, used)[0]
        table = pair.drift(change)
        suspects = np.flatnonzero(table["drifted"] & used)
        if not purify or not suspects.size or used.sum() - 1 < least:
            break
        worst = suspects[np.argsort(-table["size"].to_numpy()[suspects], kind="stable")]
        used[worst[: max(1, min(used.size // 50, int(used.sum() - least)))]] = False
    solved = {name: pair.solve(name, used) for name in LINK_METHODS}
    rows = {name: [one.unit, se[1], one.origin, se[0]] for name, (one, se) in solved.items()}
    constants = pd.DataFrame.from_dict(rows, "index", columns=["unit", "se_unit", "origin", "se_origin"])
    table, (mean, sd) = table.assign(used=used), newer.population or newer.standard
    population = change(mean), change.spread(sd)
    return Link(
        method, change, constants.rename_axis("method"), table, population, pair, tuple(_findings(table, unlike))
    )


@dataclass(frozen=True, eq=False)
class _Pair:
    """The common items as each side has them."""

    names: list[str]
    new: Calibration
    old: Calibration
    items: list[tuple[Anchor, Anchor]]
    theta: Floats
    """Nodes that span the old population."""
    has_slopes: bool

    @classmethod
    def of(cls, new: Anchors, old: Anchors) -> tuple["_Pair", list[str]]:
        """Also the items that share a name but not their categories."""
        if new.model.family_type is not old.model.family_type:
            raise InputError(f"A link needs one model on both sides, but has {new.model.title} and {old.model.title}.")
        if not new.model.family(2).ordered:
            raise InputError(
                "The nominal model has no difficulties or expected scores to link by. Use anchors instead."
            )
        matched = old.matching(anchor.name for anchor in new.items)
        pairs = [(anchor, matched[anchor.name]) for anchor in new.items if anchor.name in matched]
        alike = [pair for pair in pairs if _same_categories(*pair)]
        unlike = [pair[0].name for pair in pairs if not _same_categories(*pair)]
        if not alike:
            cause = (
                f"{listed(unlike)} {'has' if len(unlike) == 1 else 'have'} other categories in each"
                if unlike
                else "no names match"
            )
            raise InputError(f"A link needs at least {LEAST_COMMON} common items, but {cause}.")
        ours, theirs = zip(*alike, strict=True)
        mean, sd = old.population or old.standard
        names, theta = [anchor.name for anchor in ours], mean + sd * _STANDARD.theta
        return cls(names, new.calibration(ours), old.calibration(theirs), alike, theta, new.model.has_slopes), unlike

    def solve(self, method: str, used: Bools) -> tuple[Linear, Floats]:
        """The change of scale, and the jackknife standard errors of its origin and unit over the items."""
        change, without_each = (self._stocking_lord if method == "stocking-lord" else self._mean_sigma)(used)
        return change, np.sqrt((len(without_each) - 1) * without_each.var(axis=0))

    def _mean_sigma(self, used: Bools) -> tuple[Linear, Floats]:
        """Marco's (1977) method, on all thresholds."""
        sides = (_reported(side, "b") for side in (self.new, self.old))
        sums = np.array([[[b.size, b.sum(), b @ b] for b in side] for side in sides])[:, used]
        total = sums.sum(axis=1, keepdims=True)
        count, first, second = np.concatenate([total, total - sums], axis=1).transpose(2, 0, 1)
        means = first / count
        sds = np.sqrt(np.maximum(second / count - means**2, 1e-12))
        unit = sds[1] / sds[0] if self.has_slopes else np.ones(count.shape[1])
        constants = np.column_stack([means[1] - unit * means[0], unit])
        return Linear(*constants[0].tolist()), constants[1:]

    def _stocking_lord(self, used: Bools) -> tuple[Linear, Floats]:
        """Stocking and Lord's (1983) least squares, weighted by the old population. Each jackknife takes one step."""
        from scipy.optimize import least_squares

        target, root, width = _expected(self.old, self.theta)[0][used], np.sqrt(_NORMAL), 1 + self.has_slopes

        def parts(x: Floats) -> tuple[Floats, Floats]:
            """Residuals [item, node] and their gradient [item, node, (origin, log unit)]."""
            unit = np.exp(x[1:].sum())
            own = (self.theta - x[0]) / unit
            expected, rise = (values[used] for values in _expected(self.new, own))
            return root * (expected - target), np.stack([-root * rise / unit, -root * rise * own], axis=2)[:, :, :width]

        def total(part: int, x: Floats) -> Floats:
            return parts(x)[part].sum(axis=0)

        x = least_squares(partial(total, 0), np.zeros(width), partial(total, 1)).x
        residual, gradient = (values.sum(axis=0) - values for values in parts(x))
        each = x - (np.linalg.pinv(gradient) @ residual[:, :, None])[:, :, 0]
        without_each = np.column_stack([each[:, 0], np.exp(each[:, 1:].sum(axis=1).clip(-20, 20))])
        return Linear(float(x[0]), float(np.exp(x[1:].sum()))), without_each

    def drift(self, change: Linear) -> pd.DataFrame:
        """Each parameter has a z test, and an item's p is its smallest, times their number."""
        before, after = _expected(self.old, self.theta)[0], _expected(self.new, change.back(self.theta))[0]
        size = np.abs(after - before) @ _NORMAL / (np.diff(self.old.first_row) - 1)
        reports = (_reported(side, name) for side in (self.new, self.old) for name in "ab")
        rows = []
        for (ours, theirs), a, b, old_a, old_b in zip(self.items, *reports, strict=True):
            moved = np.concatenate([a / change.unit - old_a, change(b) - old_b])
            own = np.concatenate([ours.errors["a"] / change.unit, change.spread(ours.errors["b"])])
            se = np.hypot(np.nan_to_num(own), np.nan_to_num(np.concatenate([theirs.errors["a"], theirs.errors["b"]])))
            p = 2 * ndtr(-np.abs(moved[se > 0]) / se[se > 0])
            smallest = min(p.min() * p.size, 1.0) if p.size else np.nan
            rows.append(
                [old_a[0], a[0] / change.unit, old_b.mean(), change(b).mean(), se[1:].mean() or np.nan, smallest]
            )
        table = pd.DataFrame(
            rows, pd.Index(self.names, name="item"), ["a_old", "a_new", "b_old", "b_new", "se_shift", "p"]
        )
        table.insert(4, "shift", table["b_new"] - table["b_old"])
        adjusted = false_discovery_rates(table.pop("p").to_numpy())
        return table.assign(size=size, p_adjusted=adjusted, drifted=(size >= DRIFT) & ~(adjusted >= LEVEL))


def _same_categories(new: Anchor, old: Anchor) -> bool:
    if new.n_categories != old.n_categories or not (new.labels and old.labels):
        return new.n_categories == old.n_categories
    return places_on_scale(new.labels, old) == [old.scale.index(label) for label in old.labels]


def _reported(calibration: Calibration, name: str) -> list[Floats]:
    blocks = calibration.blocks
    return calibration.in_item_order(block.family.report(block.x)[name].reshape(len(block.x), -1) for block in blocks)


def _expected(calibration: Calibration, theta: Floats) -> tuple[Floats, Floats]:
    """[item, θ] expected scores, and their slopes."""
    weighted = calibration.probabilities(theta) * calibration.score_of_row[:, None]
    return calibration.sum_by_item(weighted), calibration.sum_by_item(weighted * calibration.log_slopes(theta))


def _findings(table: pd.DataFrame, unlike: list[str]) -> Iterator[Finding]:
    if names := tuple(compress(table.index, table["drifted"])):
        kept, one = list(compress(table.index, table["drifted"] & table["used"])), len(names) == 1
        outcome = (
            f"The link still rests on {listed(kept)}." if kept else f"The link leaves {'it' if one else 'them'} out."
        )
        yield Finding(
            "drift",
            "warning",
            f"{listed(names)} {'has' if one else 'have'} changed between the two calibrations. {outcome}",
            names,
            why="An item that was leaked, taught differently or moved in the booklet no longer measures as it did. "
            "In a link it would pass its change to everyone's score.",
        )
    if (count := int(table["used"].sum())) < FEW_COMMON:
        why = "With so few, drift in one item cannot be told from a change in the people."
        yield Finding("few_anchors", "warning", f"The link rests on only {count} items.", why=why)
    if unlike:
        message = f"{listed(unlike)} cannot link, for lack of the same categories in both calibrations."
        yield Finding("unlike_categories", "info", message, tuple(unlike))
