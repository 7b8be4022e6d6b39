"""PSIS-LOO (Vehtari, Gelman and Gabry 2017) and WAIC from log-likelihoods, for many units at once."""

import math

import numpy as np
from scipy.special import exprel, softmax

from irtdesk_engine.arrays import Floats
from irtdesk_engine.compiled import in_parallel
from irtdesk_engine.progress import SILENT, Progress

_VALUES_AT_ONCE = 250_000
# A likelihood that varies less than this over the draws has equal weights, whatever the shape of their tail.
_CONSTANT = 1e-8


def pareto_limit(draws: int) -> float:
    """Above this k, so many draws are too few for the importance weights."""
    return min(1 - 1 / math.log10(draws), 0.7)


def pointwise(loglik: Floats, progress: Progress = SILENT) -> Floats:
    """From [unit, draw] to [(elpd_loo, Pareto k, lpd, p_waic), unit]."""

    def of_part(part: Floats) -> Floats:
        progress.check()
        return _pointwise(np.ascontiguousarray(part))

    return np.hstack(in_parallel(of_part, np.array_split(loglik, min(len(loglik), 1 + loglik.size // _VALUES_AT_ONCE))))


def _pointwise(loglik: Floats) -> Floats:
    draws = loglik.shape[1]
    length = math.ceil(min(draws / 5, 3 * math.sqrt(draws)))
    # The least likely draws have the greatest weights, 1/likelihood.
    loglik = np.partition(loglik, length, axis=1)
    tail = np.sort(loglik[:, :length], axis=1)[:, ::-1]
    least, most = tail[:, -1:], loglik.max(axis=1, keepdims=True)
    body, raw = np.exp(least - loglik[:, length:]), np.exp(least - tail)
    k, excess = _generalised_pareto(raw - body[:, :1])
    smoothed = np.where(np.isfinite(k)[:, None], np.minimum(body[:, :1] + excess, 1), raw)
    # Outside the tail, weight × likelihood is the least likelihood for every draw.
    scaled = draws - length + (smoothed * np.exp(np.minimum(tail - least, 700))).sum(axis=1)
    loo = least[:, 0] + np.log(scaled / (body.sum(axis=1) + smoothed.sum(axis=1)))
    lpd = most[:, 0] + np.log(np.exp(loglik - most).mean(axis=1))
    return np.array([loo, np.where((most - least)[:, 0] < _CONSTANT, 0, k), lpd, loglik.var(axis=1, ddof=1)])


def _generalised_pareto(x: Floats) -> tuple[Floats, Floats]:
    """For each rising row, the shape k by Zhang and Stephens (2009), drawn a little towards 0.5, and the quantiles
    that replace the row. k is infinite where there is no fit.
    """
    size = x.shape[1]
    points = 30 + math.isqrt(size)
    with np.errstate(all="ignore"):
        quartile = x[:, int(size / 4 + 0.5) - 1, None]
        candidates = 1 / x[:, -1:] + (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * quartile)
        shapes = np.log1p(-candidates[:, :, None] * x[:, None, :]).mean(axis=2)
        belief = softmax(size * (np.log(-candidates / shapes) - shapes - 1), axis=1)
        rate = (candidates * belief).sum(axis=1, keepdims=True)
        shape = np.log1p(-rate * x).mean(axis=1, keepdims=True)
        k, exponential = (size * shape + 5) / (size + 10), -np.log1p(-(np.arange(size) + 0.5) / size)
        return np.where(np.isfinite(k), k, np.inf)[:, 0], -shape / rate * exponential * exprel(k * exponential)
