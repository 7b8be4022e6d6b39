"""Equally spaced values of θ over which to integrate, and how fine they must be."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from irtdesk_engine.arrays import Floats
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.mml.lanes import WIDTH
from irtdesk_engine.models.calibration import Calibration

MOST_NODES = 2048
GRID_TOLERANCE = 0.01
"""How far a finer grid may move the log-likelihood."""


@dataclass(frozen=True)
class Grid:
    centre: float
    reach: float
    """From the centre to either end."""
    size: int

    @classmethod
    def spaced(cls, centre: float, reach: float, spacing: float) -> Self:
        return cls(centre, reach, min(MOST_NODES, WIDTH * math.ceil((2 * reach / spacing + 1) / WIDTH)))

    @property
    def spacing(self) -> float:
        return 2 * self.reach / (self.size - 1)

    @cached_property
    def theta(self) -> Floats:
        return np.arange(self.size) * self.spacing + (self.centre - self.reach)

    def normal(self, mean: float, sd: float) -> Floats:
        """Weights that sum to 1."""
        density = np.exp(-0.5 * np.minimum(((self.theta - mean) / sd) ** 2, 400))
        return density / density.sum()

    def finer(self) -> "Grid":
        """A grid with closer nodes and a longer reach, on which to check this one."""
        size = WIDTH * math.ceil(1.45 * self.size / WIDTH)
        return Grid(self.centre, 1.12 * self.reach, size)


def steepest(calibration: Calibration) -> float:
    return max(float(block.family.steepness(block.x).max()) for block in calibration.blocks)


def choose_grid(calibration: Calibration, responses: Responses) -> Grid:
    """The coarsest grid that should integrate the sharpest posterior and the steepest curve.

    At spacing h, the trapezoid rule's relative error is about exp(−2π²σ²/h²) for a posterior
    with SD σ, and exp(−2π²/(ah)) for a curve with slope a. People's errors add as √N.
    """
    mean, sd = calibration.latent_mean, calibration.latent_sd
    information = calibration.information(mean + sd * np.arange(-3, 3.1, 0.5)).sum(axis=0).max()
    precision = information * responses.answered.max() / responses.n_items + 1 / sd**2
    exponent = math.log(1000 * math.sqrt(responses.n_answering + 1000))
    spacing = min(math.pi * math.sqrt(2 / (precision * exponent)), 2 * math.pi**2 / exponent / (steepest(calibration) + 1e-9))
    return Grid.spaced(mean, 6 * sd, min(spacing, 0.55 * sd))
