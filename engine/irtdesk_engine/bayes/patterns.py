"""People who gave the same answers, taken together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.errors import InputError
from irtdesk_engine.mml.e_step import LEAST_PROBABILITY
from irtdesk_engine.mml.grid import Grid
from irtdesk_engine.models.calibration import Calibration

MOST_CELLS = 12_000_000


@dataclass(frozen=True, eq=False)
class Patterns:
    counts: Floats
    """[pattern, category row]: how often each answer was given."""
    frequency: Ints
    of_person: Ints
    """The pattern of each person who answered."""

    @classmethod
    def of(cls, responses: Responses, first_row: Ints) -> Self:
        row, answering = first_row[responses.item] + responses.score, responses.answered > 0
        # Sums of random 64-bit marks tell patterns apart without a table of everyone's answers.
        marks = np.random.default_rng(0).integers(-(2**63), 2**63, first_row[-1])
        _, example, of_person, frequency = np.unique(
            responses.per_person(marks[row])[answering], return_index=True, return_inverse=True, return_counts=True
        )
        if (cells := example.size * int(first_row[-1])) > MOST_CELLS:
            raise InputError(
                f"The data are too large for a Bayesian fit: {example.size:,} different patterns of answers over "
                f"{first_row[-1]:,} categories make {cells:,} cells, and the limit is {MOST_CELLS:,}. "
                "With so many people, marginal ML gives nearly the same answer."
            )
        place = np.full(responses.n_persons, -1)
        place[np.flatnonzero(answering)[example]] = np.arange(example.size)
        pattern = place[responses.person]
        counts = np.bincount((pattern * first_row[-1] + row)[pattern >= 0], minlength=cells)
        return cls(counts.reshape(example.size, -1).astype(np.float64), frequency, of_person)

    def posterior(self, calibration: Calibration, grid: Grid) -> tuple[Floats, Floats]:
        """Each pattern's posterior of θ as [pattern, node], and its marginal log-likelihood."""
        joint = self.counts @ np.log(np.maximum(calibration.probabilities(grid.theta), LEAST_PROBABILITY))
        joint += np.log(grid.normal(calibration.latent_mean, calibration.latent_sd))
        peak = joint.max(axis=1, keepdims=True)
        joint -= peak
        np.exp(np.maximum(joint, -60, out=joint), out=joint)
        total = joint.sum(axis=1, keepdims=True)
        joint /= total
        return joint, (peak + np.log(total))[:, 0]
