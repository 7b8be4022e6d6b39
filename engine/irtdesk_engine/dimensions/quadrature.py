"""The full integral over correlated factors, on a lattice fitted to each person's posterior.

Expectation propagation gives a normal density q close to the posterior, which is q times one ratio for each factor.
In q's Cholesky coordinates the first k ratios depend on the first k coordinates alone, so the sums nest.
"""

import math
from dataclasses import dataclass

import numpy as np

from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.compiled import kernel
from irtdesk_engine.dimensions.patterns import Patterns
from irtdesk_engine.dimensions.propagation import Propagated, tables_of, totals
from irtdesk_engine.dimensions.surface import Expected, Surface
from irtdesk_engine.progress import Progress

_MOST_Z = 12.0
_LEAST_SPACING = 0.04
# A slope times a step of the lattice may reach this before the step is shortened.
_SMOOTH = 1.3
_POINTS_BETWEEN_CHECKS = 5e6


@dataclass(frozen=True)
class Rule:
    """The trapezoid rule, shifted at random for each person, so that people's errors cancel."""

    spacing: float
    """In posterior SDs."""
    radius: float
    """Points are left out where the density is below that of a normal this many SDs from its peak."""
    most_points: float
    """For one person: how far steep items may draw the points closer."""
    closeness: float
    """How many times closer than the grid's are the nodes between which likelihoods are interpolated."""
    seed: int = 0

    @classmethod
    def first(cls, n_factors: int, n_persons: int, most_points: float) -> "Rule":
        """Fewer factors can afford closer points. What is left out or interpolated adds up over people."""
        radius = math.sqrt(2 * math.log(n_persons) + 16 + n_factors)
        return cls(0.45 + 0.16 * n_factors, radius, most_points / 3, max(3, (n_persons / 4) ** 0.25))

    def finer(self) -> "Rule":
        return Rule(self.spacing / 1.2, self.radius + 0.25, 2 * self.most_points, 1.3 * self.closeness, self.seed + 1)

    def points(self, size: int) -> float:
        """About how many there are for one person: the volume of a ball."""
        return math.pi ** (size / 2) / math.gamma(size / 2 + 1) * (self.radius / self.spacing) ** size


def integrate(coarse: Surface, fine: Surface, rule: Rule, progress: Progress, run: Patterns) -> tuple[Expected, Floats]:
    """The E-step on `fine`, and [(mean, mean square), person, factor] of the posteriors. `coarse` serves to find q."""
    progress.check()
    rough, theta, parameters = Propagated(run, coarse), fine.grid.theta, fine.parameters
    (n, size), steepness = rough.mean.shape, np.zeros(parameters.n_factors)
    of_items = parameters.calibration(fine.vector).per_item(lambda family, x: family.steepness(x))
    np.maximum.at(steepness, parameters.factor, of_items)
    order = np.argsort(-steepness, kind="stable")
    root = np.asarray(np.linalg.cholesky(rough.covariance[:, order[:, None], order]), np.float64)
    steps = _steps(root, steepness[order], rule)
    shifts = np.random.default_rng([rule.seed, run.people.persons.start]).random((n, size))
    likelihoods, weights = run.likelihoods(fine.probability, fine.level_weights), run.weights
    tables, peaks = tables_of(likelihoods)
    mass, sums, products, moments = (
        np.zeros(tables.shape),
        np.zeros(n),
        np.zeros((n, size, size)),
        np.zeros((n, 2, size)),
    )
    normal = np.empty((size, 2 * int(_MOST_Z / _LEAST_SPACING) + 3))
    scratch = np.empty((2, size, theta.size)), normal, np.empty((5, size)), np.empty(size, np.int64)
    batch = int(1 + _POINTS_BETWEEN_CHECKS / (rule.points(size) * (rule.spacing / steps).prod(axis=1).mean()))
    for first in range(0, n, batch):
        progress.check()
        own = slice(first, first + batch)
        given = (
            *(rough.patterns[own], weights[own], rough.mean[own], rough.sites[own]),
            *(root[own], steps[own], shifts[own]),
            *(mass, sums[own], products[own], moments[own]),
            *scratch,
        )
        _walk(tables, theta, order, math.exp(-0.5 * rule.radius**2), *given)
    logliks = rough.logliks + (peaks - rough.peaks)[rough.patterns].sum(axis=1)
    logliks += np.log(sums * steps.prod(axis=1)) - size / 2 * math.log(2 * math.pi)
    gradients = (products + products.swapaxes(1, 2))[:, *parameters.pairs] / sums[:, None]
    return totals(run, fine, likelihoods, mass, logliks, gradients), moments.swapaxes(0, 1)


def _steps(root: Floats, steepness: Floats, rule: Rule) -> Floats:
    """[person, coordinate]: shorter where a steep item turns within a step, as far as the rule allows."""
    logits = np.abs(root) * steepness[:, None]
    blurred = np.cumsum(logits[:, :, ::-1] ** 2, axis=2)[:, :, ::-1] - logits**2
    wanted = np.log(np.maximum((logits / np.sqrt(1 + blurred / 3)).max(axis=1) / _SMOOTH, 1))
    allowed = math.log(max(rule.most_points / rule.points(root.shape[1]), 1))
    share = np.minimum(1, allowed / (wanted.sum(axis=1, keepdims=True) + 1e-9))
    return np.maximum(rule.spacing * np.exp(-share * wanted), _LEAST_SPACING)


@kernel
def _parabola(ratios: Floats, level: int, at: float) -> tuple[int, float, float, float]:
    """At a fractional node: the nearest node, the offset from it, the ratio and its slope. Off the grid, 0."""
    node = int(min(max(at + 0.5, 1.0), ratios.shape[1] - 2.0))
    t, mid = at - node, ratios[level, np.uint64(node)]
    low, high = ratios[level, np.uint64(node - 1)], ratios[level, np.uint64(node + 1)]
    if abs(t) > 1:
        return node, 0.0, 0.0, 0.0
    rise, bend = 0.5 * (high - low), high + low - 2 * mid
    return node, t, mid + t * (rise + 0.5 * t * bend), rise + t * bend


@kernel
def _share_out(shares: Floats, level: int, node: int, t: float, share: float) -> None:
    """The reverse of `_parabola`."""
    shares[level, np.uint64(node - 1)] += share * 0.5 * t * (t - 1)
    shares[level, np.uint64(node)] += share * (1 - t * t)
    shares[level, np.uint64(node + 1)] += share * 0.5 * t * (t + 1)


@kernel
def _walk(
    tables: Floats,
    theta: Floats,
    order: Ints,
    least: float,
    patterns: Ints,
    weights: Floats,
    mean: Floats,
    sites: Floats,
    root: Floats,
    steps: Floats,
    shifts: Floats,
    mass: Floats,
    sums: Floats,
    products: Floats,
    moments: Floats,
    work: Floats,
    normal: Floats,
    state: Floats,
    places: Ints,
) -> None:
    """Depth first, and along each line from the middle up and then down.

    `products` gets the sums of the products of two factors' log-likelihood slopes, each pair on one side only.
    """
    last, nodes, spacing, middle = order.size - 1, theta.size, theta[1] - theta[0], normal.shape[1] // 2
    ratios, shares = work[0], work[1]
    weight, z, slope, line, line_slope = state[0], state[1], state[2], state[3], state[4]
    for p in range(len(mean)):
        for level in range(last + 1):
            f, variance = order[level], 0.0
            for k in range(level + 1):
                variance += root[p, level, k] ** 2
            own, farthest = patterns[p, f], (_MOST_Z + 1) ** 2 * variance
            for node in range(nodes):
                ratios[level, node] = shares[level, node] = 0.0
                if (theta[node] - mean[p, f]) ** 2 < farthest + (2 * spacing) ** 2:
                    site = sites[p, 2, f] + theta[node] * (sites[p, 1, f] - 0.5 * sites[p, 0, f] * theta[node])
                    ratios[level, node] = tables[own, node] * np.exp(min(-site, 200.0))
            reach = int(_MOST_Z / steps[p, level])
            for k in range(-reach, reach + 1):
                normal[level, middle + k] = np.exp(-0.5 * ((k + shifts[p, level]) * steps[p, level]) ** 2)
            normal[level, middle - reach - 1] = normal[level, middle + reach + 1] = 0.0

        level, returning, weight[0], places[0], line[0], line_slope[0] = 0, False, 1.0, 0, 0.0, 0.0
        while level >= 0:
            f, k, step = order[level], places[level], root[p, level, level] * steps[p, level]
            centre = mean[p, f] + shifts[p, level] * step
            for above in range(level):
                centre += root[p, level, above] * z[above]
            origin, stride, total, total_slope = (centre - theta[0]) / spacing, step / spacing, 0.0, 0.0
            pull, turn, deeper = sites[p, 1, f] - sites[p, 0, f] * centre, sites[p, 0, f] * step, False
            while True:
                node, t, ratio, rise = _parabola(ratios, level, origin + k * stride)
                density, change = weight[level] * normal[level, np.uint64(middle + k)], rise / spacing
                change += ratio * (pull - k * turn)
                if level < last and not returning and density * ratio > least:
                    deeper = True
                    break
                if level == last or returning:
                    share = line[level + 1] / ratio if returning else density
                    total, total_slope, returning = total + share * ratio, total_slope + share * change, False
                    _share_out(shares, level, node, t, share)
                if density * max(ratio, 1.0) > least:
                    k += 1 if k >= 0 else -1
                elif k >= 0:
                    k = -1
                else:
                    break
            line[level] += total
            line_slope[level] += total_slope
            if deeper:
                places[level], z[level], slope[level] = k, (k + shifts[p, level]) * steps[p, level], change / ratio
                level += 1
                weight[level], places[level], line[level], line_slope[level] = density * ratio, 0, 0.0, 0.0
            else:
                for above in range(level):
                    products[p, f, order[above]] += slope[above] * line_slope[level]
                level, returning = level - 1, True

        sums[p] = max(line[0], 1e-100)
        for level in range(last + 1):
            f, first, second = order[level], 0.0, 0.0
            own = patterns[p, f]
            for node in range(nodes):
                share = shares[level, node] * ratios[level, node] / sums[p]
                mass[own, node] += weights[p] * share
                first, second = first + share * theta[node], second + share * theta[node] ** 2
            moments[p, 0, f], moments[p, 1, f] = first, second
