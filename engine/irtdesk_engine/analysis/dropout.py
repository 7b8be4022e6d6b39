"""A test beside the same test without some items, both on the full test's θ."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from irtdesk_engine.analysis.decisions import Decisions, decisions, passing_total
from irtdesk_engine.analysis.linking import Linked, correlation, linked
from irtdesk_engine.analysis.raw_scores import raw_scores, standardised
from irtdesk_engine.analysis.reliability import marginal_reliability
from irtdesk_engine.arrays import Bools, Floats
from irtdesk_engine.progress import SILENT, Progress
from irtdesk_engine.result import Fit


@dataclass(frozen=True, eq=False)
class Side:
    """One of the two tests."""

    test: Linked
    reliability: float
    error: float
    """The standard error at the cut or, without one, at the people's mean."""
    theta: Floats
    se: Floats
    raw_z: Floats
    """The standardised raw score on this test's own items."""
    raw_correlation: float
    decisions: Decisions | None
    passing_total: float

    @classmethod
    def of(cls, test: Linked, cut: float | None, progress: Progress = SILENT) -> Self:
        fit, (theta, se) = test.fit, test.scores(progress)
        raw_z = fit.once("raw z", lambda: standardised(raw_scores(fit.fitted)["share"].to_numpy()))
        error = float(test.error(np.array([test.link(fit.overall_moments[0]) if cut is None else cut]))[0])
        verdicts = (
            (None, np.nan) if cut is None else (decisions(test, cut, progress), passing_total(test, cut, progress))
        )
        return cls(test, marginal_reliability(fit), error, theta, se, raw_z, correlation(theta, raw_z), *verdicts)


@dataclass(frozen=True, eq=False)
class DropOut:
    """It has no log-likelihood or AIC: those of different items cannot be compared."""

    full: Side
    reduced: Side

    @property
    def dropped(self) -> tuple[str, ...]:
        left = set(self.reduced.test.fit.responses.names)
        return tuple(name for name in self.full.test.fit.responses.names if name not in left)

    @property
    def score_correlation(self) -> float:
        return correlation(self.full.theta, self.reduced.theta)

    @property
    def unscored(self) -> Bools:
        """Those who answered only dropped items."""
        return np.isnan(self.reduced.theta) & ~np.isnan(self.full.theta)

    @property
    def changes(self) -> tuple[Bools, Bools]:
        """Who now passes, and who now fails."""
        before, after = self.full.decisions, self.reduced.decisions
        if before is None or after is None:
            nobody = np.zeros(self.full.theta.size, bool)
            return nobody, nobody
        return before.fails & after.passes, before.passes & after.fails


def drop_out(full: Fit, reduced: Fit, cut: float | None = None, progress: Progress = SILENT) -> DropOut:
    """`cut` is a pass mark on the full fit's θ."""
    before = Side.of(Linked(full), cut, progress)
    return DropOut(before, before if reduced is full else Side.of(linked(reduced, full, progress), cut, progress))
