"""A model's log predictive density, unit by unit."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from irtdesk_engine.arrays import Floats

Unit = Literal["response", "person"]
OTHER_ANSWERS = "different items, answers or weights"


@dataclass(frozen=True, eq=False)
class Density:
    method: str
    """How units were left out. For K-fold it names the folds, since other folds give other figures."""
    unit: Unit
    answers: str
    """The `key` of the answers."""
    pointwise: Floats
    weights: Floats | None = None
    doubt: str = ""
    """Why these figures may be wrong, in a few words."""

    @property
    def total(self) -> float:
        return float(self.pointwise.sum() if self.weights is None else self.weights @ self.pointwise)

    @property
    def mean(self) -> float:
        return self.total / float(self.pointwise.size if self.weights is None else self.weights.sum())

    @property
    def se(self) -> float:
        """Of the total: √(n/(n − 1)·Σ w²(x − mean)²), which without weights is √n·SD."""
        size = self.pointwise.size
        gaps = (self.pointwise - self.mean) * (1 if self.weights is None else self.weights)
        return math.sqrt(np.square(gaps).sum() * size / (size - 1)) if size > 1 else math.nan

    def unlike(self, other: Self) -> str:
        """Why this cannot be compared with the other. Empty if it can."""
        if self.unit != other.unit:
            return f"its unit is a {self.unit}, not a {other.unit}"
        if self.answers != other.answers:
            return OTHER_ANSWERS
        return "" if self.method == other.method else f"by {self.method}, not {other.method}"

    def minus(self, other: Self) -> Self:
        """Paired, so that the standard error leaves out how hard each unit is for any model."""
        return replace(self, pointwise=self.pointwise - other.pointwise)
