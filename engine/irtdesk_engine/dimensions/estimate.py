"""Climb to the mode of a model with several factors, then confirm the integral with a finer rule."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import count
from operator import add

import numpy as np

from irtdesk_engine.arrays import Floats
from irtdesk_engine.compiled import each_in_parallel
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.dimensions.nodes import choose_nodes
from irtdesk_engine.dimensions.parameters import FactorParameters
from irtdesk_engine.dimensions.patterns import Patterns
from irtdesk_engine.dimensions.propagation import Propagated
from irtdesk_engine.dimensions.quadrature import Rule, integrate
from irtdesk_engine.dimensions.reduction import Reduced
from irtdesk_engine.dimensions.surface import Expected, Surface
from irtdesk_engine.mml.climb import Climb
from irtdesk_engine.mml.grid import GRID_TOLERANCE, MOST_NODES, Grid
from irtdesk_engine.mml.m_step import item_fisher, item_steps
from irtdesk_engine.progress import Progress

_MOST_CELLS = 20_000_000
_MOST_ROUNDS = 4
_MOST_POINTS = 1.5e8
"""In one pass over everyone, beyond which a lattice is made no finer."""


@dataclass(frozen=True, eq=False)
class FactorEstimate:
    surface: Surface
    """The estimates, on the nodes on which they were found."""
    loglik: float
    converged: bool
    cycles: int
    error: float
    """How far a finer rule moved the log-likelihood."""
    moments: Floats
    """[(mean, mean square), person, factor] of the posteriors."""


def expect(runs: list[Patterns], surface: Surface, progress: Progress) -> Expected:
    def of_run(run: Patterns) -> Expected:
        progress.check()
        return (Reduced if surface.inner else Propagated)(run, surface).expected()

    surface.tabulate()
    return reduce(add, each_in_parallel(of_run, runs))


class FactorPoint:
    """The objective, its gradient and its rough curvature."""

    def __init__(self, surface: Surface, expected: Expected, n_persons: float) -> None:
        parameters, self.vector = surface.parameters, surface.vector
        self.surface, self.grid, self.calibration = surface, surface.grid, parameters.calibration(self.vector)
        log_prior, self.gradient, self._curvature = parameters.log_prior(self.vector, self.calibration)
        self.pair_gradient = expected.gradient
        self.value, self._fisher, pooled = expected.loglik + log_prior, [], np.zeros(parameters.size)
        for block, index in surface.pieces():
            fisher = item_fisher(block, index, *surface.curves(block.family, block.x), expected.counts, self.gradient)
            np.add.at(pooled, index, fisher.diagonal(axis1=1, axis2=2))
            self._fisher.append((index, fisher))
        tied = [0] * (not parameters.has_slopes) + [-1] * (parameters.kind == "testlet")
        for index, fisher in self._fisher:
            for column in tied:  # own and shared parameters step separately
                fisher[:, column], fisher[:, :, column] = 0, 0
                fisher[:, column, column] = pooled[index[:, column]]
            if parameters.has_general:
                fisher[~parameters.free[index[:, -1]], -1, :-1] = fisher[~parameters.free[index[:, -1]], :-1, -1] = 0
        if not parameters.has_general:
            by_angles = parameters.by_angles(self.vector)
            self.gradient[parameters.n_for_items :] += by_angles @ expected.gradient
            # Near r = ±1 the correlations hardly change with the angles, and the curvature is that of the cosine.
            ridge = np.linalg.norm(expected.gradient) + 1e-3 * n_persons**0.5
            self._for_angles = by_angles @ expected.products @ by_angles.T + ridge * np.eye(len(by_angles))
        self.gradient *= parameters.free
        self._expansions = [
            (change, owner, np.bincount(owner, change**2 * self._curvature) + information * n_persons)
            for change, owner, information in parameters.expansions(self.vector)
        ]

    def em_step(self, gradient: Floats) -> Floats:
        """Fisher scoring for each item and for the correlations, plus what restandardises the factors."""
        parameters, step = self.surface.parameters, np.zeros(gradient.size)
        for index, fisher in self._fisher:
            step[index] = item_steps(fisher, self._curvature, gradient, index)
        for change, owner, information in self._expansions:
            step += change * (np.bincount(owner, change * gradient) / information)[owner]
        if not parameters.has_general:
            step[parameters.n_for_items :] = np.linalg.solve(self._for_angles, gradient[parameters.n_for_items :])
        return step * parameters.free


class _Climb(Climb[FactorPoint]):
    def __init__(
        self, responses: Responses, runs: list[Patterns], parameters: FactorParameters, progress: Progress
    ) -> None:
        super().__init__(parameters, progress)
        self._responses, self._runs, self._factors = responses, runs, parameters
        self._n_persons, self._chosen_for = responses.n_answering, np.zeros(2)
        self._nodes = choose_nodes(parameters, parameters.start(), responses)
        self._lift, self._tilt, self._pair_tilt = 0.0, np.zeros(parameters.size), np.zeros(parameters.pairs[0].size)
        """A plane that is added to the objective: its height, and its slopes by item parameter and by correlation."""

    def _point(self, vector: Floats) -> FactorPoint:
        surface = Surface(self._factors, vector, *self._nodes)
        expected = expect(self._runs, surface, self._progress)
        point = FactorPoint(surface, replace(expected, gradient=expected.gradient + self._pair_tilt), self._n_persons)
        point.value += self._plane(surface)
        point.gradient += self._tilt
        return point

    def _plane(self, surface: Surface) -> float:
        correlations = surface.correlations[self._factors.pairs]
        return self._lift + float(self._tilt @ surface.vector + self._pair_tilt @ correlations)

    def _follow(self, vector: Floats) -> None:
        slopes = np.abs([vector[self._factors.slope], self._factors.specific_slopes(vector)])
        outline = np.log(slopes.max(axis=1) + 0.1)
        if np.abs(outline - self._chosen_for).max() > 0.15:
            self._chosen_for = outline
            (grid, inner), (old, old_inner) = choose_nodes(self._factors, vector, self._responses), self._nodes
            finer = grid.spacing < 0.95 * old.spacing
            finer_inner = inner and old_inner and inner.spacing < 0.95 * old_inner.spacing
            if finer or finer_inner:
                self._nodes = grid if finer else replace(old), inner if finer_inner else old_inner

    def _upright_mode(self) -> tuple[FactorPoint, bool]:
        """The mode at which most items rise with their factors, and whether it was reached."""
        here, _, converged = self.to_mode(self._factors.start())
        mirrored = self._factors.mirrored(here.vector)
        if not np.array_equal(mirrored, here.vector):
            self._secants.clear()
            here, _, converged = self.to_mode(mirrored)
        return here, converged

    def on_grids(self) -> FactorEstimate:
        here, converged = self._upright_mode()
        while True:
            inner = here.surface.inner
            finer = replace(here.surface, grid=here.grid.finer(), inner=inner and inner.finer())
            expected, moments = self._checked(finer, partial(_reduced, finer, self._progress))
            error = abs(expected.loglik + self._factors.log_prior(here.vector, here.calibration)[0] - here.value)
            if error < GRID_TOLERANCE or 2 * finer.probability.size > _MOST_CELLS or not converged:
                return FactorEstimate(here.surface, expected.loglik, converged, self.cycles, error, moments)
            self._nodes = finer.grid, finer.inner
            here, _, converged = self.to_mode(here.vector)

    def on_lattices(self) -> FactorEstimate:
        """The gap between the full integral and the quick one changes slowly, so a plane stands in for it."""
        here, converged = self._upright_mode()
        n, size = self._n_persons, self._factors.n_factors
        rule = Rule.first(size, n, _MOST_POINTS / n)
        # The error of interpolation falls as the fourth power of the spacing, and adds up over people.
        grid = Grid.spaced(0, here.grid.reach, here.grid.spacing / max(3, (n / 4) ** 0.25))
        for round_ in count():
            fine = replace(here.surface, grid=grid)
            expected, moments = self._checked(fine, partial(integrate, fine, rule, self._progress))
            full = FactorPoint(fine, expected, n)
            error, rule, grid = abs(full.value - here.value), rule.finer(), grid.finer()
            spent = round_ == _MOST_ROUNDS or n * rule.points(size) > _MOST_POINTS or grid.size > 2 * MOST_NODES
            if not converged or (round_ and (error < GRID_TOLERANCE or spent)):
                break
            before, items = self._plane(fine), slice(self._factors.n_for_items)
            self._tilt[items] += (full.gradient - here.gradient)[items]
            self._pair_tilt += expected.gradient - here.pair_gradient
            self._lift += full.value - here.value + before - self._plane(fine)
            here, _, converged = self.to_mode(here.vector)
        return FactorEstimate(here.surface, expected.loglik, converged, self.cycles, error, moments)

    def _checked(
        self, surface: Surface, of_run: Callable[[Patterns], tuple[Expected, Floats]]
    ) -> tuple[Expected, Floats]:
        self._progress.report("Checking the integral")
        surface.tabulate()
        total, moments = None, np.full((2, self._responses.n_persons, self._factors.n_scores), np.nan)
        for run, (expected, own) in zip(self._runs, each_in_parallel(of_run, self._runs), strict=True):
            total, moments[:, run.people.persons] = expected if total is None else total + expected, own
        assert total is not None
        return total, moments


def estimate_factors(
    responses: Responses, runs: list[Patterns], parameters: FactorParameters, progress: Progress
) -> FactorEstimate:
    climb = _Climb(responses, runs, parameters, progress)
    return climb.on_grids() if parameters.has_general else climb.on_lattices()


def _reduced(surface: Surface, progress: Progress, run: Patterns) -> tuple[Expected, Floats]:
    progress.check()
    posteriors = Reduced(run, surface)
    return posteriors.expected(counting=False), posteriors.moments()
