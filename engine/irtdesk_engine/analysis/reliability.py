"""The share of the variation in scores that is not measurement error."""

import numpy as np

from irtdesk_engine.analysis.curves import item_information
from irtdesk_engine.progress import SILENT, Progress
from irtdesk_engine.result import Fit


def marginal_reliability(fit: Fit) -> float:
    """What the model predicts: the mean over θ of I/(I + 1/σ²), with each item counted as often as it was answered."""
    exposure = fit.fitted.category_counts.sum(axis=1) / fit.fitted.n_answering
    information = exposure @ item_information(fit, fit.grid.theta)
    return float(fit.latent_weights @ (information / (information + fit.overall_moments[1] ** -2)))


def empirical_reliability(fit: Fit, method: str = "eap", progress: Progress = SILENT) -> float:
    """From these people's scores: V/(V + E) for EAP and MAP, and (V − E)/V for WLE and ML.

    V is the variance of the scores, and E their mean squared SE. NaN when fewer than two people have a score.
    """
    theta, se = fit.theta(method, progress)
    scored = ~np.isnan(theta)
    if scored.sum() < 2:
        return np.nan
    variance, error = float(theta[scored].var(ddof=1)), float((se[scored] ** 2).mean())
    if method in ("eap", "map"):
        return variance / (variance + error)
    return 1 - error / variance if variance > error else 0.0
