"""Simulated tests to time."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Workload:
    model: str
    persons: int
    items: int
    categories: int = 2
    missing: float = 0.0
    correlation: float = 1.0
    """Between the two abilities that the first and second half of the items measure."""

    def __str__(self) -> str:
        notes = [f"{self.categories} categories"] * (self.categories > 2) + [f"{self.missing:.0%} missing"] * (
            self.missing > 0
        )
        name = "Rasch" if self.model == "rasch" else self.model.upper()
        return ", ".join([f"{name} {self.persons:,} × {self.items}", *notes])

    def simulate(self, seed: int) -> np.ndarray:
        """Scores as float64 with NaN for no answer, the form in which pandas hands them over."""
        rng = np.random.default_rng(seed)
        slope = np.ones(self.items) if self.model == "rasch" else rng.lognormal(0.2, 0.3, self.items)
        steps = np.linspace(-1.5, 1.5, self.categories - 1) if self.categories > 2 else np.zeros(1)
        thresholds = rng.normal(0, 1 if self.categories == 2 else 0.6, self.items) + steps[:, None]
        guess = rng.uniform(0.1, 0.3, self.items) if self.model == "3pl" else 0.0
        scores = np.zeros((self.persons, self.items))
        for rows in np.array_split(scores, 1 + scores.size // 1_000_000):
            theta, luck = rng.normal(size=(len(rows), 1)), rng.random(rows.shape)
            if self.correlation < 1:
                own = rng.normal(size=(len(rows), 2))[:, np.arange(self.items) * 2 // self.items]
                theta = np.sqrt(self.correlation) * theta + np.sqrt(1 - self.correlation) * own
            for threshold in thresholds:
                rows += luck < guess + (1 - guess) / (1 + np.exp(-slope * (theta - threshold)))
            if self.missing:
                rows[rng.random(rows.shape) < self.missing] = np.nan
        return scores


FITS = (
    Workload("2pl", 1_000, 20),
    Workload("2pl", 5_000, 50),
    Workload("2pl", 50_000, 100),
    Workload("grm", 20_000, 40, categories=5),
    Workload("2pl", 20_000, 300, missing=0.9),
    Workload("3pl", 20_000, 60),
    Workload("rasch", 50_000, 100),
)
