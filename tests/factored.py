"""Simulated answers with several factors."""

import numpy as np
import pandas as pd


def answers(logits, rng, categories=2, missing=0.0):
    """Graded scores from [person, item] logits."""
    scores = np.digitize(logits + rng.logistic(size=logits.shape), np.linspace(-2, 2, categories + 1)[1:-1])
    return np.where(rng.random(scores.shape) < missing, np.nan, scores)


def scales(correlations, persons=1000, each=6, seed=0, slope=1.6, **options):
    """A table with items A1, A2…, B1…, each scale's items, and the true θ and slopes."""
    rng, size = np.random.default_rng(seed), len(correlations)
    theta = rng.multivariate_normal(np.zeros(size), correlations, persons, method="eigh")
    slopes = slope * rng.uniform(0.75, 1.25, size * each)
    logits = slopes * (np.repeat(theta, each, axis=1) - rng.normal(0, 0.5, slopes.size))
    sets = {name: [f"{name}{place + 1}" for place in range(each)] for name in "ABCDEFGHIJKL"[:size]}
    names = [item for items in sets.values() for item in items]
    return pd.DataFrame(answers(logits, rng, **options), columns=names), sets, theta, slopes


def alike(size, correlation):
    return correlation + (1 - correlation) * np.eye(size)
