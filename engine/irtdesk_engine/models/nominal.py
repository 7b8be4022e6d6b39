"""The nominal model, P(k) ∝ exp(a_k θ + d_k), and the algebra of every model that constrains it."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from irtdesk_engine.arrays import Floats
from irtdesk_engine.models.family import Family


class LinearLogits(Family):
    """A family whose a_k and d_k are linear in its parameters, with a_0 = d_0 = 0."""

    @abstractmethod
    def _designs(self) -> tuple[Floats, Floats]:
        """The matrices [slope parameter, category] and [other parameter, category] that give a_k and d_k."""

    @cached_property
    def _design(self) -> tuple[Floats, Floats]:
        """The same, each padded to [parameter, category]."""
        slopes, intercepts = self._designs()
        return np.vstack([slopes, 0 * intercepts]), np.vstack([0 * slopes, intercepts])

    @cached_property
    def _from_intercepts(self) -> Floats:
        return np.asarray(np.linalg.pinv(self._design[1]), np.float64)

    @property
    def n_parameters(self) -> int:
        return len(self._design[0])

    @cached_property
    def n_slopes(self) -> int:
        return len(self._designs()[0])

    def category_slopes(self, x: Floats) -> Floats:
        """a_k. With no slope parameter, a_k = k."""
        if self.n_slopes:
            return x @ self._design[0]
        return np.zeros((len(x), 1)) + np.arange(self.n_categories)

    def category_intercepts(self, x: Floats) -> Floats:
        return x @ self._design[1]

    def start(self, counts: Floats) -> Floats:
        """Slopes of about k, and intercepts that give the observed shares once θ is integrated out."""
        step = min(1.0, 1.6 / np.sqrt(self.n_categories - 1)) if self.n_slopes else 1.0
        scores, counts = np.arange(self.n_categories), counts + 0.5
        mean = (counts @ scores / counts.sum(axis=1))[:, None]
        variance = (counts * (scores - mean) ** 2).sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True)
        logits = np.log(counts) - 0.5 * (step * (scores - mean)) ** 2 / (1 + step**2 * variance)
        x = (logits - logits[:, :1]) @ self._from_intercepts
        x[:, : self.n_slopes] = step * np.arange(1, self.n_slopes + 1)
        return x

    def probabilities(self, x: Floats, theta: Floats) -> Floats:
        logits = self.category_slopes(x)[:, :, None] * theta + self.category_intercepts(x)[:, :, None]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def derivatives(self, x: Floats, theta: Floats) -> tuple[Floats, Floats]:
        probability = self.probabilities(x, theta)
        design = self._design[0] + self._design[1]
        derivative = (design[:, :, None] - (design @ probability)[:, :, None]) * probability[:, None]
        derivative[:, : self.n_slopes] *= theta
        return probability, derivative

    def log_slopes(self, x: Floats, theta: Floats) -> Floats:
        slopes = self.category_slopes(x)
        return (slopes[:, :, None] - slopes[:, None, :]) @ self.probabilities(x, theta)

    def shift(self, x: Floats) -> Floats:
        return self.category_slopes(x) @ self._from_intercepts

    def slope(self, x: Floats) -> Floats:
        """The spread of the a_k for each step between categories, signed by whether they rise."""
        slopes = self.category_slopes(x)
        rising = slopes @ (np.arange(self.n_categories) - (self.n_categories - 1) / 2)
        return np.copysign(np.ptp(slopes, axis=1), rising) / (self.n_categories - 1)

    def steepness(self, x: Floats) -> Floats:
        return np.ptp(self.category_slopes(x), axis=1) / np.sqrt(self.n_categories - 1)


class Nominal(LinearLogits):
    """Parameters: a_1 …, then d_1 …."""

    ordered = False
    slope_prior = (0.0, 1.5)

    def _designs(self) -> tuple[Floats, Floats]:
        free = np.eye(self.n_categories)[1:]
        return free, free

    def report(self, x: Floats) -> dict[str, Floats]:
        return {"a": x[:, : self.n_slopes], "d": x[:, self.n_slopes :]}

    def from_report(self, values: dict[str, Floats]) -> Floats:
        return np.column_stack([values["a"], values["d"]])
