"""The items of the hierarchical model, P(X ≥ k) = logistic(θ + d_k): the graded family with every slope at 1."""

from functools import cached_property

import numpy as np

from irtdesk_engine.arrays import Bools, Floats
from irtdesk_engine.models.family import Family
from irtdesk_engine.models.graded import Graded


class UnitGraded(Family):
    """Parameters: the falling intercepts d_k."""

    @cached_property
    def _graded(self) -> Graded:
        return Graded(self.n_categories)

    @property
    def n_parameters(self) -> int:
        return self.n_categories - 1

    @property
    def n_slopes(self) -> int:
        return 0

    def start(self, counts: Floats) -> Floats:
        return self._graded.start(counts)[:, 1:]

    def probabilities(self, x: Floats, theta: Floats) -> Floats:
        return self._graded.probabilities(_with_slope(x), theta)

    def derivatives(self, x: Floats, theta: Floats) -> tuple[Floats, Floats]:
        probability, derivative = self._graded.derivatives(_with_slope(x), theta)
        return probability, derivative[:, 1:]

    def log_slopes(self, x: Floats, theta: Floats) -> Floats:
        return self._graded.log_slopes(_with_slope(x), theta)

    def shift(self, x: Floats) -> Floats:
        return np.ones(x.shape)

    def slope(self, x: Floats) -> Floats:
        return np.ones(len(x))

    def valid(self, x: Floats) -> Bools:
        return self._graded.valid(_with_slope(x))

    def report(self, x: Floats) -> dict[str, Floats]:
        return self._graded.report(_with_slope(x))

    def from_report(self, values: dict[str, Floats]) -> Floats:
        return -values["b"]

    def thresholds(self, x: Floats, probability: float) -> Floats:
        return self._graded.thresholds(_with_slope(x), probability)


def _with_slope(x: Floats) -> Floats:
    return np.column_stack([np.ones(len(x)), x])
