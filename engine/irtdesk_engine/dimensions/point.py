"""One E-step of a model with several factors, and the EM step from there."""

from functools import reduce
from operator import add

import numpy as np

from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.compiled import each_in_parallel
from irtdesk_engine.dimensions.parameters import unit_shift
from irtdesk_engine.dimensions.patterns import Patterns
from irtdesk_engine.dimensions.propagation import Propagated
from irtdesk_engine.dimensions.reduction import Reduced
from irtdesk_engine.dimensions.surface import Expected, Surface
from irtdesk_engine.mml.m_step import item_fisher, item_steps
from irtdesk_engine.progress import Progress

_TRUST = 0.9
"""In the rough posterior covariance, so that no step is over ten times EM's."""
_USED: set[type] = set()
"""The E-steps whose kernels have been loaded or, the first time on a computer, compiled."""


def expect(runs: list[Patterns], surface: Surface, progress: Progress) -> Expected:
    posteriors = Reduced if surface.inner else Propagated
    if posteriors not in _USED:
        progress.report("Preparing the engine for several factors")
        _USED.add(posteriors)

    def of_run(run: Patterns) -> Expected:
        progress.check()
        return posteriors(run, surface).expected()

    surface.tabulate(progress)
    return reduce(add, each_in_parallel(of_run, runs))


class FactorPoint:
    """The objective, its gradient and its rough curvature."""

    def __init__(self, surface: Surface, expected: Expected, n_persons: float, progress: Progress) -> None:
        parameters, self.vector = surface.parameters, surface.vector
        self.surface, self.grid, self.calibration = surface, surface.grid, parameters.calibration(self.vector)
        log_prior, self.gradient, self._curvature = parameters.log_prior(self.vector, self.calibration)
        self.loglik, self.pair_gradient = expected.loglik, expected.gradient
        self.value, self._fisher, pooled = expected.loglik + log_prior, [], np.zeros(parameters.size)
        for block, index in surface.pieces(progress):
            fisher = item_fisher(block, index, *surface.curves(block.family, block.x), expected.counts, self.gradient)
            np.add.at(pooled, index, fisher.diagonal(axis1=1, axis2=2))
            self._fisher.append((block, index, fisher))
        tied = [0] * (not parameters.has_slopes) + [-1] * (parameters.kind == "testlet")
        for _, index, fisher in self._fisher:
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

    def allow_for_unreliability(self, n_persons: float) -> None:
        """Scale the information on a bifactor item's two slopes by the covariance of the scores on its two factors.

        EM takes the factors as seen, and so creeps wherever the answers say little of one, or confuse the two.
        """
        parameters, on_logit = self.surface.parameters, np.zeros(self.surface.parameters.factor.size)
        for block, _, fisher in self._fisher:
            shift = unit_shift(block.family)
            on_logit[block.items] = fisher[:, :-1, :-1] @ shift @ shift / n_persons
        roots = _score_roots(
            self.vector[parameters.slope], self.vector[parameters.specific], on_logit, parameters.factor
        )
        for block, _, fisher in self._fisher:
            slopes, root = slice(None, None, fisher.shape[1] - 1), roots[block.items]
            fisher[:, slopes] = root @ fisher[:, slopes]
            fisher[:, :, slopes] = fisher[:, :, slopes] @ root

    def em_step(self, gradient: Floats) -> Floats:
        """Fisher scoring for each item and for the correlations, plus what restandardises the factors."""
        parameters, step = self.surface.parameters, np.zeros(gradient.size)
        for _, index, fisher in self._fisher:
            step[index] = item_steps(fisher, self._curvature, gradient, index)
        for change, owner, information in self._expansions:
            step += change * (np.bincount(owner, change * gradient) / information)[owner]
        if not parameters.has_general:
            step[parameters.n_for_items :] = np.linalg.solve(self._for_angles, gradient[parameters.n_for_items :])
        return step * parameters.free


def _score_roots(general: Floats, specific: Floats, information: Floats, factor: Ints) -> Floats:
    """[item, 2, 2]: the root of I − Cov(θ, s | answers) for its set, from the mean information on each logit."""
    owner = factor + 1
    own, both = (np.bincount(owner, information * specific * other) for other in (specific, general))
    pull = both / (1 + own)
    along = np.column_stack([np.ones(pull.size), -pull])
    unknown = along[:, :, None] * along[:, None] / (1 + information @ general**2 - both @ pull)
    unknown[:, 1, 1] += 1 / (1 + own)
    values, vectors = np.linalg.eigh(np.eye(2) - _TRUST * unknown)
    return (vectors * np.sqrt(values[:, None]) @ vectors.swapaxes(1, 2))[owner]
