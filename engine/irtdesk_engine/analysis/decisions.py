"""Pass and fail at a cut on θ, and how often those decisions should be right."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, sici

from irtdesk_engine.analysis.linking import Linked
from irtdesk_engine.analysis.samples import effective_weights
from irtdesk_engine.analysis.score_table import MOST_TOTAL, highest_total, total_scores
from irtdesk_engine.arrays import Bools, Floats
from irtdesk_engine.progress import SILENT, Progress
from irtdesk_engine.result import Fit


@dataclass(frozen=True, eq=False)
class Decisions:
    """A person passes if their EAP score is at the cut or above. Shares are of the people with a score, by weight."""

    passes: Bools
    fails: Bools
    """Someone without a score does neither."""
    pass_rate: float
    false_passes: float
    """The share expected to pass though their true θ is below the cut."""
    false_fails: float

    @property
    def results(self) -> "pd.Categorical[str]":
        return pd.Categorical.from_codes(np.select([self.passes, self.fails], [0, 1], -1), pd.Index(["Pass", "Fail"]))

    @property
    def accuracy(self) -> float:
        return 1 - self.false_passes - self.false_fails


def decisions(test: Linked, cut: float, progress: Progress = SILENT) -> Decisions:
    """Each person's decision is right with the posterior probability of their side of the cut (Guo 2006)."""
    theta, se = test.scores(progress)
    if test.fit.draws:  # its scores allow for the uncertainty of the items and raters, which one calibration cannot
        above = ndtr((theta - cut) / se)
    else:
        above = _chance_above(test.fit, test.link.back(cut), progress)
        above = above if test.link.unit > 0 else 1 - above
    passes, fails = theta >= cut, theta < cut
    weights = effective_weights(test.fit.fitted)
    weights = weights / weights[passes | fails].sum()
    wrong = float(weights[passes] @ (1 - above[passes])), float(weights[fails] @ above[fails])
    return Decisions(passes, fails, float(weights[passes].sum()), *wrong)


def _chance_above(fit: Fit, cut: float, progress: Progress) -> Floats:
    """The cut falls between nodes, so each node's share above it is that of the sinc curve that interpolates it."""
    grid = replace(fit.grid, size=2 * fit.grid.size)
    share = 0.5 + sici(np.pi * (grid.theta - cut) / grid.spacing)[0] / np.pi
    parts = replace(fit.posterior, grid=grid).map(lambda _, weights: np.einsum("pq,q->p", weights, share), progress)
    return np.concatenate(parts).clip(0, 1)


def raw_cuts(test: Linked, progress: Progress = SILENT) -> Floats:
    """For each total from 1 up, the cut midway between its EAP score and that of the total below.

    Empty if totals are too many, or if a higher total does not always mean a higher score.
    """
    if highest_total(test.fit) > MOST_TOTAL:
        return np.empty(0)
    scores = test.link(total_scores(test.fit, progress))
    steps = np.diff(scores)
    return scores[1:] - steps / 2 if (steps > -1e-6).all() else np.empty(0)


def passing_total(test: Linked, cut: float, progress: Progress = SILENT) -> float:
    """The lowest total whose EAP score reaches the cut. NaN if there is no such rule."""
    if not raw_cuts(test, progress).size:
        return np.nan
    passing = np.flatnonzero(test.link(total_scores(test.fit, progress)) >= cut)
    return float(passing[0]) if passing.size else np.nan
