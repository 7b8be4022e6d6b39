"""The graded response model, P(X ≥ k) = logistic(aθ + d_k). With two categories it is the 2PL."""

import numpy as np

from irtdesk_engine.arrays import Bools, Floats
from irtdesk_engine.models.family import Family, divided_by_slope, logistic_pair


class Graded(Family):
    """Parameters: a, then the falling intercepts d_k."""

    @property
    def n_parameters(self) -> int:
        return self.n_categories

    def start(self, counts: Floats) -> Floats:
        below = np.cumsum(counts + 0.25, axis=1)
        x = np.full(counts.shape, 1.2)
        x[:, 1:] = 1.25 * np.log(below[:, -1:] / below[:, :-1] - 1)
        return x

    def _boundaries(self, x: Floats, theta: Floats) -> tuple[Floats, Floats]:
        return logistic_pair(x[:, :1, None] * theta + x[:, 1:, None])

    def _between(self, x: Floats, above: Floats, below: Floats) -> Floats:
        probability = np.empty((len(x), self.n_categories, above.shape[2]))
        probability[:, 0], probability[:, -1] = below[:, 0], above[:, -1]
        if self.n_categories > 2:  # as a product, since the difference of two boundaries cancels in the tails
            probability[:, 1:-1] = above[:, :-1] * below[:, 1:] * -np.expm1(x[:, 2:] - x[:, 1:-1])[:, :, None]
        return probability

    def probabilities(self, x: Floats, theta: Floats) -> Floats:
        return self._between(x, *self._boundaries(x, theta))

    def derivatives(self, x: Floats, theta: Floats) -> tuple[Floats, Floats]:
        above, below = self._boundaries(x, theta)
        density, k = above * below, self.n_categories
        derivative = np.zeros((len(x), k * k, theta.size))
        derivative[:, k + 1 :: k + 1] = density
        derivative[:, k :: k + 1] = -density
        density *= theta
        derivative[:, 1:k] = density
        derivative[:, : k - 1] -= density
        return self._between(x, above, below), derivative.reshape(len(x), k, k, theta.size)

    def log_slopes(self, x: Floats, theta: Floats) -> Floats:
        above, below = self._boundaries(x, theta)
        slopes = np.zeros((len(x), self.n_categories, theta.size))
        slopes[:, 1:] = below
        slopes[:, :-1] -= above
        return slopes * x[:, :1, None]

    def shift(self, x: Floats) -> Floats:
        change = np.zeros(x.shape)
        change[:, 1:] = x[:, :1]
        return change

    def valid(self, x: Floats) -> Bools:
        return np.asarray((x[:, 2:] < x[:, 1:-1]).all(axis=1))

    def report(self, x: Floats) -> dict[str, Floats]:
        return {"a": x[:, 0], "b": divided_by_slope(x[:, 1:], x[:, 0])}

    def from_report(self, values: dict[str, Floats]) -> Floats:
        return np.column_stack([values["a"], -values["a"][:, None] * values["b"]])

    def thresholds(self, x: Floats, probability: float) -> Floats:
        return divided_by_slope(x[:, 1:] - np.log(probability / (1 - probability)), x[:, 0])
