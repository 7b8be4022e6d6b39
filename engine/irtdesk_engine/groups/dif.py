"""Differential item functioning: whether people of equal ability in different groups answer an item alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from irtdesk_engine.arrays import Bools, Floats
from irtdesk_engine.errors import InputError
from irtdesk_engine.findings import Finding, counted, listing
from irtdesk_engine.groups.comparison import effect_sizes
from irtdesk_engine.groups.likelihood_ratio import LEVEL, MESSAGE, Tester, Tests
from irtdesk_engine.groups.mantel_haenszel import Comparison, compare, stratified_counts
from irtdesk_engine.groups.split import LEAST_ANSWERS, SplitFit, Splitter
from irtdesk_engine.limits import LIMITS
from irtdesk_engine.mml.grid import Grid
from irtdesk_engine.models.family import Family
from irtdesk_engine.progress import SILENT, Progress
from irtdesk_engine.result import Fit

MODERATE, LARGE = 0.05, 0.10
"""Sizes of DIF, as shares of an item's range of scores."""
LEAST_ANCHORS = 3
_STANDARD = Grid(0, 4.5, 61)


@dataclass(frozen=True, eq=False)
class Dif:
    splitter: Splitter
    tests: Tests
    anchored_by: str
    """One of "all", "purified" and "chosen"."""
    table: pd.DataFrame
    """One row for each item. `lr`, `df`, `p` and `p_adjusted` are of the test, and `anchor` says if it is one.

    `group` is the second of two, or else the one that departs most from the others. `gap` is its expected score
    less theirs, `size` the unsigned gap as a share of the item's range, and `flag` "", "moderate" or "large".
    The `mh_` columns compare that group with the others too.
    """
    gaps: Floats
    """[item, group]: each group's `gap`. NaN where it has too few answers."""
    first_pair: list[Comparison]
    """For each item, Mantel–Haenszel of the second group against the first."""
    unsplit: SplitFit
    adjusted: SplitFit
    """The fit in which the flagged items, anchors aside, are free in each group."""

    @property
    def groups(self) -> tuple[str, ...]:
        return self.splitter.groups.names

    @property
    def flagged(self) -> tuple[str, ...]:
        return tuple(self.table.index[self.table["flag"] != ""])

    @property
    def anchors(self) -> tuple[str, ...]:
        return tuple(self.table.index[self.table["anchor"]])

    @property
    def findings(self) -> tuple[Finding, ...]:
        from irtdesk_engine.groups.dif_findings import dif_findings

        return tuple(dif_findings(self))

    def item_curves(self, item: int, theta: Floats) -> Floats:
        """[group, θ] expected scores, from the fit in which the item was free."""
        probabilities = _family(self.splitter, item).probabilities(self.tests.parameters[item], theta)
        return _expected(self.splitter, item, probabilities)

    def total_curves(self, theta: Floats) -> Floats:
        """[group, θ] expected total scores, allowing for the flagged items."""
        calibration, place = self.adjusted.calibration, self.adjusted.place
        original = np.zeros(calibration.item_of_row.max() + 1, np.intp)
        original[place] = np.arange(len(place))[:, None]
        points = self.splitter.responses.points[original[calibration.item_of_row], calibration.score_of_row]
        expected = calibration.sum_by_item(calibration.probabilities(theta) * points[:, None])
        return expected[place].sum(axis=0)

    def impact(self, reference: str | None = None) -> pd.DataFrame:
        """One row for each group: its effect size `d`, and `d_adjusted` once the flagged items are allowed for.

        `total_gap` is what those items add to its expected total, beside reference people of the same ability.
        """
        base = self.groups.index(reference) if reference in self.groups else 0
        shares, fits = self.splitter.fit.group_shares[: len(self.groups)], (self.unsplit, self.adjusted)
        d, adjusted = (effect_sizes(fit.calibration.populations, shares, base)[0] for fit in fits)
        gaps = [(curves[group] - curves[base]) @ _STANDARD.normal(0, 1) for group, curves in enumerate(self._totals)]
        table = pd.DataFrame({"d": d, "d_adjusted": adjusted, "total_gap": gaps}, pd.Index(self.groups, name="group"))
        table.iloc[base] = np.nan
        return table

    @cached_property
    def _totals(self) -> list[Floats]:
        return [self.total_curves(mean + sd * _STANDARD.theta) for mean, sd in self.adjusted.calibration.populations]


def dif(fit: Fit, anchors: Iterable[str] | None = None, purify: bool = True, progress: Progress = SILENT) -> Dif:
    """Test every item of a multiple-group fit, against these `anchors`, or else a purified set, or else all others."""
    chosen = None if anchors is None else frozenset(fit.responses.names[i] for i in fit.responses.positions(anchors))
    return fit.once(("dif", chosen, purify), lambda: _dif(fit, chosen, purify, progress))


def _dif(fit: Fit, chosen: frozenset[str] | None, purify: bool, progress: Progress) -> Dif:
    tester = fit.once("dif tester", lambda: Tester(Splitter.of(fit), progress))
    splitter = tester.splitter
    _check_testable(splitter, tester.testable)
    if chosen is not None:
        tests = tester.against(_checked_anchors(splitter, tester, chosen), progress)
    else:
        tests = tester.purified(progress) if purify else tester.against(tester.testable, progress)
    sizes = np.array([_gaps(splitter, tests, item) for item in range(fit.fitted.n_items)])
    gaps, unsigned = np.where((splitter.enough & tester.testable[:, None])[:, None], sizes, np.nan).swapaxes(0, 1)
    # A small group's curve strays by chance, so its standard error is taken off before groups are ranked.
    worst = np.nan_to_num(unsigned - 0.5 / np.sqrt(splitter.answers + 1), nan=-np.inf).argmax(axis=1)
    if len(splitter.groups.names) == 2:
        worst[:] = 1
    size, gap = (values[np.arange(worst.size), worst] for values in (unsigned, gaps))
    flagged = (tests.adjusted < LEVEL) & (size >= MODERATE)
    against_others, first_pair = [], []
    # A total that held an item which some group never took would leave that group with nobody to match.
    common = tests.anchors & splitter.enough[:, splitter.enough.any(axis=0)].all(axis=1)
    matching = common if common.sum() >= LEAST_ANCHORS else tests.anchors
    for item, counts in enumerate(stratified_counts(splitter, matching, progress)):
        focal, enough = counts[worst[item]], splitter.enough[item]
        others = np.delete(counts, worst[item], axis=0).sum(axis=0)
        against_others.append(compare(others, focal) if tester.testable[item] else Comparison())
        first_pair.append(compare(counts[0], counts[1]) if enough[:2].all() else Comparison())
    columns = {
        "anchor": tests.anchors,
        "lr": tests.statistic,
        "df": np.where(tester.testable, tests.df, np.nan),
        "p": tests.p,
        "p_adjusted": tests.adjusted,
        "group": np.where(tester.testable, np.array(splitter.groups.names, object)[worst], ""),
        "gap": gap,
        "size": size,
        "flag": np.where(flagged, np.where(size >= LARGE, "large", "moderate"), ""),
    }
    table = pd.DataFrame(columns).join(pd.DataFrame(map(vars, against_others)).add_prefix("mh_"))
    table.index = pd.Index(fit.fitted.names, name="item")
    way = "chosen" if chosen is not None else "purified" if purify else "all"
    adjusted = _adjusted(splitter, tester, tests, flagged, way, progress.within(MESSAGE, 1))
    return Dif(splitter, tests, way, table, gaps, first_pair, tester.unsplit, adjusted)


def _adjusted(
    splitter: Splitter, tester: Tester, tests: Tests, flagged: Bools, way: str, progress: Progress
) -> SplitFit:
    anchors = tester.topped_up(tester.testable & ~flagged, tests) if way == "all" else tests.anchors
    free = flagged & ~anchors
    return splitter.refit(free, tester.unsplit, progress) if free.any() else tester.unsplit


def _family(splitter: Splitter, item: int) -> Family:
    return splitter.fit.model.family(int(splitter.responses.n_categories[item]))


def _expected(splitter: Splitter, item: int, probabilities: Floats) -> Floats:
    return np.array(splitter.responses.items[item].points) @ probabilities


def _gaps(splitter: Splitter, tests: Tests, item: int) -> Floats:
    """[(signed, unsigned), group]: its curve less the others' mean curve, averaged over its own people.

    These are Meade's (2010) SIDN and, as a share of the range, UIDN. For categories in no order, the unsigned
    gap is the share of people whose answer would change.
    """
    family, (means, sds) = _family(splitter, item), tests.populations[item].T
    theta = np.linspace((means - 4.5 * sds).min(), (means + 4.5 * sds).max(), 241)
    own, sizes = family.probabilities(tests.parameters[item], theta), splitter.answers[item][:, None, None]
    apart = own - ((sizes * own).sum(axis=0) - sizes * own) / np.maximum(sizes.sum() - sizes, 1)
    signed = _expected(splitter, item, apart)
    unsigned = np.abs(signed) / (family.n_categories - 1) if family.ordered else np.abs(apart).sum(axis=1) / 2
    density = np.exp(-0.5 * ((theta - means[:, None]) / sds[:, None]) ** 2) + 1e-300
    return (np.array([signed, unsigned]) * density).sum(axis=2) / density.sum(axis=1)


def _check_testable(splitter: Splitter, testable: Bools) -> None:
    if (count := int(testable.sum())) < LEAST_ANCHORS:
        sizes = listing(
            [f"{name} has {n:,}" for name, n in zip(splitter.groups.names, splitter.groups.sizes, strict=True)]
        )
        raise InputError(
            f"Testing fairness takes {LEAST_ANCHORS} items that {LEAST_ANSWERS} people answered in each of two "
            f"groups, and there {'is' if count == 1 else 'are'} {count or 'none'}. Of people, {sizes}."
        )


def _checked_anchors(splitter: Splitter, tester: Tester, chosen: frozenset[str]) -> Bools:
    anchors = np.array([name in chosen for name in splitter.responses.names]) & tester.testable
    if (count := int(anchors.sum())) < LEAST_ANCHORS:
        usable = f"{counted(count, 'anchor')} cannot" if count == len(chosen) else f"Only {count} of the anchors can"
        raise InputError(
            f"{usable} put the groups on one scale. Choose at least {LEAST_ANCHORS} items that you believe are fair."
        )
    wanted = np.minimum(splitter.enough[tester.testable].sum(axis=0), LEAST_ANCHORS)
    if (short := np.flatnonzero(splitter.enough[anchors].sum(axis=0) < wanted)).size:
        names = listing([splitter.groups.names[group] for group in short])
        raise InputError(f"Fewer than {LEAST_ANCHORS} of the anchors were answered in {names}. Choose more anchors.")
    if not tester.has_room(anchors):
        raise InputError(
            f"With a copy for each group, the other items would pass the limit of {LIMITS['items']:,} items. "
            "Choose more anchors."
        )
    return anchors
