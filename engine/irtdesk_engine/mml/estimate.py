"""Climb to the mode of the marginal likelihood, then confirm the grid."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from irtdesk_engine.arrays import Floats
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.mml.e_step import EStep
from irtdesk_engine.mml.grid import GRID_TOLERANCE, MOST_NODES, Grid, choose_grid, steepest
from irtdesk_engine.mml.m_step import Point
from irtdesk_engine.mml.parameters import Parameters
from irtdesk_engine.mml.phrases import Chunk
from irtdesk_engine.mml.posterior import Posterior
from irtdesk_engine.models.calibration import Calibration
from irtdesk_engine.progress import Progress

MOST_CYCLES = 1000
_MEMORY = 12
# Any closer to 0, and the gradient would be too faint to bring a probability back.
_LEAST_LOG_ODDS = -12
# The first steps are long, and the curvature along them would mislead the later ones.
_PLAIN_CYCLES = 4

Secant = tuple[Floats, Floats, float]
"""A step, the fall in the gradient along it, and their product."""


@dataclass(frozen=True, eq=False)
class Estimate:
    calibration: Calibration
    loglik: float
    converged: bool
    cycles: int
    grid: Grid
    grid_error: float
    """How far a finer grid moved the log-likelihood."""


def estimate(responses: Responses, chunks: list[Chunk], parameters: Parameters, progress: Progress) -> Estimate:
    climb = _Climb(responses, chunks, parameters, progress)
    vector = parameters.vector(parameters.template)
    while True:
        here, step, converged = climb.to_mode(vector)
        vector, finer = climb.moved(here, step), here.grid.finer()
        calibration = parameters.calibration(vector)
        loglik = Posterior(chunks, calibration, finer).expect(progress, counting=False).loglik
        log_prior = parameters.log_prior(vector, calibration)[0]
        error = abs(loglik + log_prior - here.value - 0.5 * float(step @ here.gradient))
        if error < GRID_TOLERANCE or finer.size > MOST_NODES or not converged:
            return Estimate(calibration, loglik, converged, climb.cycles, here.grid, error)
        climb.use(finer)


class _Climb:
    """EM steps, accelerated by L-BFGS, with a line search so that the objective never falls.

    A log odds is stepped along its odds: there the 3PL's ridge is straight, and guessing can approach 0 quickly.
    """

    def __init__(self, responses: Responses, chunks: list[Chunk], parameters: Parameters, progress: Progress) -> None:
        self._responses, self._chunks, self._parameters, self._progress = responses, chunks, parameters, progress
        self._secants: deque[Secant] = deque(maxlen=_MEMORY)
        self._chosen_for = self._outline(parameters.template)
        self.use(choose_grid(parameters.template, responses))
        self.cycles = 0

    def use(self, grid: Grid) -> None:
        self._e_step = EStep(self._chunks, grid, self._progress)

    def to_mode(self, vector: Floats) -> tuple[Point, Floats, bool]:
        """The last point visited, a last small step from it, and whether that reaches the mode."""
        here = self._visit(vector)
        while self.cycles < MOST_CYCLES:
            step = self._limited(here, self._direction(here))
            gain = 0.5 * float(step @ here.gradient)
            if gain <= 0 and self._secants:
                self._secants.clear()
                continue
            if gain < 1e-5 + 1e-10 * abs(here.value):
                return here, step, True
            self._follow(self._parameters.calibration(self.moved(here, step)))
            here, there = self._search(here, step)
            if there is None and not self._secants:  # not even a short EM step climbs: only rounding is left
                return here, 0 * step, gain < GRID_TOLERANCE
            if there is None:
                self._secants.clear()
                continue
            self._remember(here, there)
            here = there
        return here, np.zeros_like(vector), False

    def moved(self, here: Point, step: Floats) -> Floats:
        vector, odds = here.vector + step, self._parameters.log_odds
        vector[odds] = here.vector[odds] + np.log1p(step[odds])
        return vector

    def _stretch(self, point: Point) -> Floats:
        """How fast each coordinate of the climb changes with its parameter."""
        stretch, odds = np.ones(point.vector.size), self._parameters.log_odds
        stretch[odds] = np.exp(point.vector[odds])
        return stretch

    def _visit(self, vector: Floats) -> Point:
        self.cycles += 1
        self._progress.report(f"Fitting, cycle {self.cycles}")
        return Point(self._parameters, vector, self._e_step)

    def _search(self, here: Point, step: Floats) -> tuple[Point, Point | None]:
        for _ in range(8):
            there = self._visit(self.moved(here, step))
            if there.value < here.value and here.grid is not there.grid:
                here = self._visit(here.vector)
            if there.value >= here.value:
                return here, there
            step = step / 3
        return here, None

    def _remember(self, here: Point, there: Point) -> None:
        if self.cycles <= _PLAIN_CYCLES:
            return
        before, after, odds = self._stretch(here), self._stretch(there), self._parameters.log_odds
        step, fall = there.vector - here.vector, here.gradient / before - there.gradient / after
        step[odds] = (after - before)[odds]
        if (product := float(step @ fall)) > 0:
            self._secants.append((step, fall, product))

    def _direction(self, here: Point) -> Floats:
        """The two-loop recursion of L-BFGS (Nocedal 1980), with the EM step as its first guess."""
        if not self._secants:
            return here.em_step(here.gradient)
        stretch = self._stretch(here)
        gradient, shares = here.gradient / stretch, []
        for step, fall, product in reversed(self._secants):
            shares.append(step @ gradient / product)
            gradient = gradient - shares[-1] * fall
        direction = here.em_step(gradient * stretch) * stretch
        for step, fall, product in self._secants:
            direction += (shares.pop() - fall @ direction / product) * step
        return direction / stretch

    def _limited(self, here: Point, step: Floats) -> Floats:
        """Shorten each item's step where it would go far, or leave the item without valid probabilities."""
        room = 1.0 + 0.6 * np.abs(here.vector)
        room[self._parameters.n_for_items :] = 0.5
        if (odds := self._parameters.log_odds).size:
            room[odds] = np.where(step[odds] < 0, 0.8, 2.0)
            step[odds[(step[odds] < 0) & (here.vector[odds] < _LEAST_LOG_ODDS)]] = 0
        if (np.abs(step) > room).any():
            excess = np.maximum(np.abs(step) / room, 1)
            for index in self._parameters.index:
                excess[index] = excess[index].max(axis=1, keepdims=True)
            step = step / excess
        for block, index in zip(here.calibration.blocks, self._parameters.index, strict=True):
            while not (valid := block.family.valid(block.x + 1.25 * step[index])).all():
                step[index[~valid]] *= 0.7
        return step

    def _outline(self, calibration: Calibration) -> list[float]:
        """A few numbers, on scales where a change of 0.15 may call for another grid."""
        populations = calibration.populations.tolist()
        return [
            math.log(steepest(calibration) + 0.1),
            *(n for mean, sd in populations for n in (mean / 4, math.log(sd))),
        ]

    def _follow(self, calibration: Calibration) -> None:
        """Change the grid when the estimates have outgrown it."""
        outline = self._outline(calibration)
        if all(abs(now - then) < 0.15 for now, then in zip(outline, self._chosen_for, strict=True)):
            return
        self._chosen_for = outline
        now, wanted = self._e_step.grid, choose_grid(calibration, self._responses)
        covered = 0.6 < (wanted.reach + abs(wanted.centre - now.centre)) / now.reach < 1.05
        if wanted.spacing < 0.95 * now.spacing or not covered:
            self.use(wanted)
