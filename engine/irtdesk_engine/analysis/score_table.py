"""From a total raw score to θ (Thissen, Pommerich, Billeaud and Williams 1995)."""

import numpy as np
import pandas as pd

from irtdesk_engine.analysis.scores import check_method
from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.compiled import kernel
from irtdesk_engine.errors import InputError
from irtdesk_engine.mml.grid import Grid
from irtdesk_engine.mml.lanes import WIDTH, load, spread, store
from irtdesk_engine.progress import SILENT, Progress
from irtdesk_engine.result import Fit

MOST_TOTAL = 1500
_NODES = 800
_LEAST = 1e-250


def highest_total(fit: Fit) -> int:
    return int(fit.fitted.most_points.sum())


def score_table(fit: Fit, method: str = "eap", progress: Progress = SILENT) -> pd.DataFrame:
    """One row for each total on all the fitted items: `raw`, `theta`, `se`, `percentile` and `people`.

    Each scoring method is applied to P(total | θ). Without slopes, that gives each person's own score.
    The percentile rank is the model's; `people` counts those who answered every item once.
    """
    check_method(method)
    return fit.once(("score table", method), lambda: _score_table(fit, method, progress)).copy()


def total_scores(fit: Fit, progress: Progress = SILENT) -> Floats:
    """Just the EAP score of each total, quickly."""

    def compute() -> Floats:
        joint = _total_given_theta(fit, fit.grid, progress) * _prior(fit, fit.grid)
        return joint @ fit.grid.theta / joint.sum(axis=1)

    return fit.once("total scores", compute)


def _prior(fit: Fit, grid: Grid) -> Floats:
    """The one with which people are scored, whatever their group."""
    return np.asarray(grid.normals(np.array([fit.overall_moments]))[0])


def _total_given_theta(fit: Fit, grid: Grid, progress: Progress) -> Floats:
    """[total, node], by Lord and Wingersky's (1984) recursion."""
    if highest_total(fit) > MOST_TOTAL:
        raise InputError(f"Raw scores run to {highest_total(fit):,}, and the limit for a table is {MOST_TOTAL:,}.")
    progress.check()
    calibration, table = fit.calibration, np.zeros((highest_total(fit) + 1, grid.size))
    points = fit.fitted.points[calibration.item_of_row, calibration.score_of_row]
    _convolve(calibration.probabilities(grid.theta), calibration.first_row, points, table)
    return table


@kernel
def _convolve(probability: Floats, first_row: Ints, points: Ints, table: Floats) -> None:
    """Each total is made from lower ones and itself, so going from the top down needs no second table."""
    nodes, reached = table.shape[1], 0
    for node in range(0, nodes, WIDTH):
        store(table, node, spread(1.0))
    for item in range(first_row.size - 1):
        most = 0
        for row in range(first_row[item], first_row[item + 1]):
            most = points[row] if points[row] > most else most
        reached += most
        for total in range(reached, -1, -1):
            for node in range(0, nodes, WIDTH):
                lane = spread(_LEAST)
                for row in range(first_row[item], first_row[item + 1]):
                    if points[row] <= total:
                        before = load(table, (total - points[row]) * nodes + node)
                        lane = lane + before * load(probability, row * nodes + node)
                store(table, total * nodes + node, lane)


def _score_table(fit: Fit, method: str, progress: Progress) -> pd.DataFrame:
    progress.report("Making the score table")
    mean, sd = fit.overall_moments
    reach = max(1.5 * fit.grid.reach, 12.0)
    # An integral needs few nodes, but a peak is found between them.
    fine = Grid(mean, reach, max(_NODES, 3 * fit.grid.size))
    grid = Grid.spaced(mean, reach, fit.grid.finer().spacing) if method == "eap" else fine
    likelihood = _total_given_theta(fit, grid, progress)
    prior = _prior(fit, grid)
    shares = likelihood @ (fit.group_shares @ grid.normals(fit.calibration.populations))
    if method == "eap":
        posterior = likelihood * prior / (likelihood @ prior)[:, None]
        theta = posterior @ grid.theta
        se = np.sqrt(np.maximum(posterior @ grid.theta**2 - theta**2, 0))
    else:
        logs = np.log(likelihood)
        information = (likelihood * np.gradient(logs, grid.spacing, axis=1) ** 2).sum(axis=0) + 1e-100
        weight = {"map": np.log(prior), "wle": 0.5 * np.log(information), "ml": 0.0}[method]
        theta = _peaks(logs + weight, grid)
        se = np.interp(theta, grid.theta, (information + (method == "map") / sd**2) ** -0.5)
    fitted = fit.fitted
    complete = fitted.per_person(fitted.earned)[(fitted.answered == fitted.n_items) & (not fitted.has_repeats)]
    columns = {
        "raw": np.arange(shares.size),
        "theta": theta,
        "se": se,
        "percentile": 100 * (np.cumsum(shares) - shares / 2),
        "people": np.bincount(complete, minlength=shares.size),
    }
    return pd.DataFrame(columns)


def _peaks(curves: Floats, grid: Grid) -> Floats:
    """Where each row is highest, by a parabola through three nodes. NaN if it only levels off towards an end."""
    rows, top = np.arange(len(curves)), curves.argmax(axis=1).clip(1, grid.size - 2)
    before, at, after = (curves[rows, top + step] for step in (-1, 0, 1))
    real = at > np.maximum(curves[:, 0], curves[:, -1]) + 1e-6
    return grid.theta[top] + grid.spacing * (after - before) / np.where(real, 2 * (2 * at - before - after), np.nan)
