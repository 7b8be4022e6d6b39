"""Models of adjacent categories, log P(k)/P(k − 1) = a(θ − b_k): GPCM, PCM (Rasch when binary) and RSM."""

import numpy as np

from irtdesk_engine.arrays import Floats
from irtdesk_engine.models.family import divided_by_slope
from irtdesk_engine.models.nominal import LinearLogits


class GeneralisedPartialCredit(LinearLogits):
    """Parameters: a, then d_1 …."""

    def _designs(self) -> tuple[Floats, Floats]:
        return np.arange(self.n_categories, dtype=np.float64)[None], np.eye(self.n_categories)[1:]

    def report(self, x: Floats) -> dict[str, Floats]:
        slopes = self.category_slopes(x)[:, 1]
        return {"a": slopes, "b": divided_by_slope(np.diff(self.category_intercepts(x)), slopes)}

    def from_report(self, values: dict[str, Floats]) -> Floats:
        x = np.cumsum(-values["a"][:, None] * values["b"], axis=1) @ self._from_intercepts[1:]
        x[:, : self.n_slopes] = values["a"][:, None]
        return x


class PartialCredit(GeneralisedPartialCredit):
    """a = 1. Parameters: d_1 …."""

    def _designs(self) -> tuple[Floats, Floats]:
        slopes, intercepts = super()._designs()
        return slopes[:0], intercepts


class RatingScale(GeneralisedPartialCredit):
    """a = 1 and d_k = k·d + s_k. Parameters: d, then the shared s_k of the inner categories."""

    @property
    def n_shared(self) -> int:
        return self.n_categories - 2

    def _designs(self) -> tuple[Floats, Floats]:
        scores, intercepts = super()._designs()
        return scores[:0], np.vstack([scores, intercepts[:-1]])

    def start(self, counts: Floats) -> Floats:
        x = super().start(counts)
        x[:, 1:] = super().start(counts.sum(axis=0, keepdims=True))[:, 1:]
        return x
