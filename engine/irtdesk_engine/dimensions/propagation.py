"""A quick E-step for correlated factors, by expectation propagation (Minka 2001).

With each item on one factor, a person's posterior is a normal density times one table for each factor. Each table
in turn is stood in for by the normal "site" that gives the same mean and variance, so every sum is over one θ.
"""

import numpy as np

from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.compiled import kernel
from irtdesk_engine.dimensions.patterns import Patterns, scaled
from irtdesk_engine.dimensions.surface import Expected, Surface

_MOST_SWEEPS, _UNDAMPED_SWEEPS = 60, 10
_SETTLED = 1e-6
_LEAST_PRECISION = 0.05
_NEGLIGIBLE = 1e-35


class Propagated:
    """The posteriors of one run of people."""

    def __init__(self, run: Patterns, surface: Surface) -> None:
        self.run, self.surface = run, surface
        size, n = surface.parameters.n_factors, run.people.n_persons
        self.likelihoods = run.likelihoods(surface.probability, surface.level_weights)
        tables, self.peaks = tables_of(self.likelihoods)
        self.patterns = np.ascontiguousarray(run.by_factor(size)[:, :-1])
        self.marginals = np.zeros((n, size, surface.grid.size))
        """[person, factor, node]."""
        self.mean, self.covariance = np.zeros((n, size)), np.tile(surface.correlations, (n, 1, 1))
        self.sites = np.zeros((n, 3, size))
        """The precision τ, pull ν and level κ of each site, exp(κ + νθ − τθ²/2)."""
        self.logliks = self.peaks[self.patterns].sum(axis=1)
        _propagate(
            tables,
            self.patterns,
            surface.grid.theta,
            np.empty(size),
            self.sites,
            self.mean,
            self.covariance,
            self.marginals,
            self.logliks,
        )

    def pair_gradients(self) -> Floats:
        """[person, pair]: by Price's theorem, the posterior mean of the product of two sites' log slopes."""
        (i, j), precision = self.surface.parameters.pairs, self.sites[:, 0]
        slopes = self.sites[:, 1] - precision * self.mean
        return slopes[:, i] * slopes[:, j] + precision[:, i] * precision[:, j] * self.covariance[:, i, j]

    def expected(self) -> Expected:
        mass = np.zeros((self.peaks.size, self.surface.grid.size))
        _add_up(self.patterns, self.run.weights, self.marginals, mass)
        return totals(self.run, self.surface, self.likelihoods, mass, self.logliks, self.pair_gradients())


def tables_of(likelihoods: Floats) -> tuple[Floats, Floats]:
    """As `scaled`, with a last row for someone who answered none of a factor's items."""
    tables, peaks = scaled(likelihoods)
    return np.vstack([tables, np.ones(tables.shape[1])]), np.append(peaks, 0.0)


def totals(
    run: Patterns, surface: Surface, likelihoods: Floats, mass: Floats, logliks: Floats, gradients: Floats
) -> Expected:
    """From the people at each [pattern, node], and each person's log-likelihood and gradient by the correlations."""
    counts, weights = run.counts(surface.probability, surface.level_weights, likelihoods, mass[:-1]), run.weights
    return Expected(float(weights @ logliks), counts, weights @ gradients, (gradients.T * weights) @ gradients)


@kernel
def _add_up(patterns: Ints, weights: Floats, marginals: Floats, mass: Floats) -> None:
    for person in range(len(patterns)):
        for factor in range(patterns.shape[1]):
            own = patterns[person, factor]
            for node in range(mass.shape[1]):
                mass[own, node] += weights[person] * marginals[person, factor, node]


@kernel
def _propagate(
    tables: Floats,
    patterns: Ints,
    theta: Floats,
    work: Floats,
    sites: Floats,
    mean: Floats,
    covariance: Floats,
    marginals: Floats,
    logliks: Floats,
) -> None:
    size, nodes, spacing = patterns.shape[1], theta.size, theta[1] - theta[0]
    for p in range(len(patterns)):
        for sweep in range(_MOST_SWEEPS):
            moved = 0.0
            for f in range(size):
                old_mean, old = mean[p, f], covariance[p, f, f]
                precision = 1 / old - sites[p, 0, f]
                if precision < _LEAST_PRECISION and sweep:  # guessing has made the other sites too wide to use
                    continue
                centre = (old_mean / old - sites[p, 1, f]) / precision
                # The normal density without this site, from its peak outwards, by products rather than exp.
                peak = int(min(max((centre - theta[0]) / spacing + 0.5, 0.0), nodes - 1.0))
                offset, own = theta[peak] - centre, patterns[p, f]
                bend, lean = np.exp(-0.5 * precision * spacing**2), np.exp(-precision * spacing * offset)
                total = first = second = 0.0
                for way in (1, -1):
                    ratio = bend * lean if way > 0 else bend**3 / lean
                    density = 1.0 if way > 0 else bend / lean
                    for node in range(peak if way > 0 else peak - 1, nodes if way > 0 else -1, way):
                        at = np.uint64(node)
                        share, gap = density * tables[own, at], theta[at] - old_mean
                        marginals[p, f, at] = share
                        total, first, second = total + share, first + share * gap, second + share * gap * gap
                        density = density * ratio if density > _NEGLIGIBLE else 0.0
                        ratio *= bend * bend if density else 0.0
                shift = first / total
                new_mean, new = old_mean + shift, max(second / total - shift**2, spacing**2 / 12)
                if sweep >= _UNDAMPED_SWEEPS:  # guessing can give a posterior two peaks, between which sites swing
                    shift, new = shift * old / (old + new), 2 * old * new / (old + new)
                    new_mean = old_mean + shift
                sites[p, 2, f] = np.log(total * spacing / np.sqrt(2 * np.pi * new)) - 0.5 * (
                    precision * (offset**2 - centre**2) + new_mean**2 / new
                )
                logliks[p] += 0.5 * (np.log(new / old) + new_mean**2 / new - old_mean**2 / old)
                sites[p, 0, f] += 1 / new - 1 / old
                sites[p, 1, f] += new_mean / new - old_mean / old
                for g in range(size):
                    work[g] = covariance[p, f, g] / old
                for g in range(size):
                    mean[p, g] += work[g] * shift
                    for h in range(size):
                        covariance[p, g, h] += work[g] * work[h] * (new - old)
                moved = max(moved, abs(shift), abs(new / old - 1))
            if moved < _SETTLED:
                break
        for f in range(size):
            logliks[p] += sites[p, 2, f]
            total = 0.0
            for node in range(nodes):
                total += marginals[p, f, node]
            for node in range(nodes):
                marginals[p, f, node] /= total
