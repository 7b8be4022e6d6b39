"""The free parameters of a calibration as one vector, and the priors and walls on them."""

from typing import Literal

import numpy as np

from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.models.calibration import Calibration

Priors = Literal["default", "none", "slopes"]
"""`default`: on guessing, and weakly on slopes in a small sample. `slopes`: on guessing, and firmly on slopes."""

SMALL_SAMPLE = 200
FIRM_PRIOR = 0.25
"""The SD of the firm prior on slopes, as a share of the weak prior's."""
MOST_SLOPE = 30.0
MOST_INTERCEPT = 300.0
LOG_SD_RANGE = 3.0


class Parameters:
    """Each block's own parameters, then its shared ones; last, if no item has a slope, log SD(θ).

    An estimate that would run to infinity meets a soft wall instead: a quadratic penalty that is 0 inside it.
    """

    def __init__(self, template: Calibration, priors: Priors, n_persons: int) -> None:
        self.template, self._family_priors = template, priors != "none"
        self.index: list[Ints] = []
        """For each block, the place in the vector of each [item, parameter]."""
        size = 0
        for block in template.blocks:
            (items, width), shared = block.x.shape, block.family.n_shared
            index = np.empty(block.x.shape, np.intp)
            index[:, : width - shared] = np.arange(size, size + items * (width - shared)).reshape(items, -1)
            size += items * (width - shared) + shared
            index[:, width - shared :] = np.arange(size - shared, size)
            self.index.append(index)
        self.free_sd = not any(block.family.n_slopes for block in template.blocks)
        self.size = size + self.free_sd
        self.wall = np.full(self.size, MOST_INTERCEPT)
        self._centre, self._precision = np.zeros(self.size), np.zeros(self.size)
        self._slope_prior = priors == "slopes" or (priors == "default" and n_persons < SMALL_SAMPLE)
        for block, index in zip(template.blocks, self.index, strict=True):
            slopes, (centre, sd) = index[:, : block.family.n_slopes], block.family.slope_prior
            self.wall[slopes] = MOST_SLOPE
            if self._slope_prior:
                self._centre[slopes] = centre
                self._precision[slopes] = (sd * FIRM_PRIOR if priors == "slopes" else sd) ** -2
        if self.free_sd:
            self.wall[-1] = LOG_SD_RANGE

    def scatter(self, parts: list[Floats], last: float = 0.0) -> Floats:
        """The vector that holds each block's [item, parameter] values."""
        vector = np.full(self.size, last)
        for index, part in zip(self.index, parts, strict=True):
            vector[index] = part
        return vector

    def vector(self, calibration: Calibration) -> Floats:
        return self.scatter([block.x for block in calibration.blocks], np.log(calibration.latent_sd))

    def calibration(self, vector: Floats) -> Calibration:
        sd = float(np.exp(vector[-1])) if self.free_sd else None
        return self.template.with_parameters((vector[index] for index in self.index), sd)

    def log_prior(self, vector: Floats, calibration: Calibration) -> tuple[float, Floats, Floats]:
        """Priors and walls together: the log density, its gradient, and its (diagonal) curvature."""
        value, gradient, curvature = 0.0, np.zeros(self.size), self._precision.copy()
        if self._slope_prior:
            gradient = self._precision * (self._centre - vector)
            value = 0.5 * float(gradient @ (vector - self._centre))
        beyond = np.abs(vector) - self.wall
        if beyond.max() > 0:
            beyond = np.maximum(beyond, 0)
            value -= 0.5 * float(beyond @ beyond)
            gradient -= np.copysign(beyond, vector)
            curvature += beyond > 0
        for block, index in zip(calibration.blocks, self.index, strict=True):
            if self._family_priors and (prior := block.family.prior(block.x)):
                value += prior[0]
                gradient[index] += prior[1]
                curvature[index] += prior[2]
        return value, gradient, curvature

    def scale_directions(self, calibration: Calibration) -> Floats:
        """[direction, parameter]: how the items change when θ is shifted and, if they have slopes, stretched."""
        directions = np.zeros((1 if self.free_sd else 2, self.size))
        for block, index in zip(calibration.blocks, self.index, strict=True):
            directions[0, index] = block.family.shift(block.x) * calibration.latent_sd
            if not self.free_sd:
                directions[1, index] = block.family.stretch(block.x)
        return directions
