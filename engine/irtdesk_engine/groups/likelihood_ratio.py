"""Likelihood-ratio tests of DIF (Thissen, Steinberg and Wainer 1993), and the purification of their anchors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from irtdesk_engine.analysis.many_tests import false_discovery_rates
from irtdesk_engine.arrays import Bools, Floats, Ints
from irtdesk_engine.groups.design_effects import tail_probabilities
from irtdesk_engine.groups.split import Splitter
from irtdesk_engine.limits import LIMITS
from irtdesk_engine.progress import Progress

LEVEL = 0.05
KEPT_ANCHORS, KEPT_SHARE = 4, 0.2
"""Purification leaves each group at least this many anchors, and this share of its items."""
MOST_ROUNDS = 6
MESSAGE = "Testing items for DIF"
# Items are tested in batches once the refits would pass this many answers. An item costs as much as 2,000 more.
_BUDGET, _ITEM_COST, _LEAST_BATCHES = 1e8, 2000, 24


@dataclass(frozen=True, eq=False)
class Tests:
    """One entry for each item. NaN for an item that fewer than two groups answered often enough."""

    anchors: Bools
    statistic: Floats
    df: Ints
    p: Floats
    adjusted: Floats
    parameters: list[Floats]
    """[group, parameter], from the fit in which the item was free."""
    populations: list[Floats]
    """From the same fit."""
    exact: bool
    """False if items were tested in batches."""
    unconverged: Bools


class Tester:
    def __init__(self, splitter: Splitter, progress: Progress) -> None:
        self.splitter = splitter
        self._known: dict[bytes, Tests] = {}
        responses = splitter.responses
        self.unsplit = splitter.unsplit(progress.within(MESSAGE, 0))
        self.testable = splitter.n_copies > 1
        families = [splitter.fit.model.family(size) for size in responses.n_categories.tolist()]
        widths = np.array([family.n_parameters - family.n_shared for family in families])
        self._df, self._tail = widths * (splitter.n_copies - 1), tail_probabilities(splitter, widths, progress)
        self.most_batches = max(_LEAST_BATCHES, int(_BUDGET / (responses.score.size + _ITEM_COST * responses.n_items)))

    def has_room(self, anchors: Bools) -> bool:
        """Whether the other items, and a batch of anchors, can be split within the limit on items."""
        extra = self.splitter.n_copies - 1
        batch = math.ceil(anchors.sum() / self.most_batches) * extra.max()
        return bool(anchors.size + extra[~anchors].sum() + batch <= LIMITS["items"])

    def against(self, anchors: Bools, progress: Progress, message: str = MESSAGE) -> Tests:
        """All other items are free in each group. Each is tested by joining it up, and an anchor by freeing it."""
        if anchors.tobytes() not in self._known:
            self._known[anchors.tobytes()] = self._run(anchors, progress, message)
        return self._known[anchors.tobytes()]

    def _run(self, anchors: Bools, progress: Progress, message: str) -> Tests:
        splitter, n_items = self.splitter, anchors.size
        free = self.testable & ~anchors
        base = splitter.refit(free, self.unsplit, progress.within(message, 0)) if free.any() else self.unsplit
        statistic, unconverged = np.full(n_items, np.nan), np.zeros(n_items, bool)
        parameters = [base.of_item(item) for item in range(n_items)]
        populations = [base.calibration.populations] * n_items
        batches = [*self._batches(self.testable & anchors), *self._batches(free)]
        for done, batch in enumerate(batches):
            changed = free.copy()
            changed[batch] ^= True
            other = splitter.refit(changed, base, progress.within(message, done / len(batches)))
            narrow, wide = (other, base) if free[batch[0]] else (base, other)
            gain: Floats | float = wide.loglik - narrow.loglik
            if batch.size > 1:
                gain = splitter.gains(free | changed, narrow, wide, progress)[batch]
            statistic[batch] = 2 * np.maximum(gain, 0)
            unconverged[batch] = not (base.converged and other.converged)
            for item in batch:
                parameters[item], populations[item] = wide.of_item(item), wide.calibration.populations
        p, exact = self._tail(statistic), len(batches) == self.testable.sum()
        return Tests(
            anchors, statistic, self._df, p, false_discovery_rates(p), parameters, populations, exact, unconverged
        )

    def purified(self, progress: Progress) -> Tests:
        """Start from all items, and take those that show no DIF as the next anchors, until a set comes round again."""
        anchors, seen, was_short = self.testable, set(), False
        while True:
            seen.add(anchors.tobytes())
            tests = self.against(anchors, progress, f"{MESSAGE}, round {len(seen)}")
            clean = tests.adjusted >= LEVEL
            anchors = self.topped_up(clean, tests)
            # When too few items are clean twice running, further rounds only shuffle the least bad.
            is_short = bool((anchors != clean).any())
            if anchors.tobytes() in seen or (is_short and was_short) or len(seen) == MOST_ROUNDS:
                return tests
            was_short = is_short

    def topped_up(self, clean: Bools, tests: Tests) -> Bools:
        """With as many of the items that show the least DIF as it takes."""
        anchors = clean.copy()
        best = np.lexsort((tests.statistic / np.maximum(tests.df, 1), -tests.p))[: self.testable.sum()]
        for answered in self.splitter.enough.T:
            own = best[answered[best]]
            anchors[own[: max(KEPT_ANCHORS, math.ceil(KEPT_SHARE * own.size))]] = True
        for item in best:
            if self.has_room(anchors):
                break
            anchors[item] = True
        return anchors

    def _batches(self, chosen: Bools) -> Iterator[Ints]:
        items = np.flatnonzero(chosen)
        return (items[first :: self.most_batches] for first in range(min(items.size, self.most_batches)))
