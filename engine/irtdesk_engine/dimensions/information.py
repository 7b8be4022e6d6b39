"""The covariance of the estimates of a model with several factors, from the observed information.

As with one factor, that is the complete information less the posterior covariance of the gradient (Louis 1982).
The covariance is summed node by node among one factor's items, and through what factors share between them.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.compiled import each_in_parallel
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.dimensions.parameters import FactorParameters
from irtdesk_engine.dimensions.patterns import Patterns, answers_at
from irtdesk_engine.dimensions.point import FactorPoint, expect
from irtdesk_engine.dimensions.propagation import Propagated
from irtdesk_engine.dimensions.reduction import Reduced
from irtdesk_engine.dimensions.surface import Surface
from irtdesk_engine.mml.information import curvature_of_curves, log_gradients
from irtdesk_engine.mml.lanes import WIDTH
from irtdesk_engine.mml.missing import MissingInformation
from irtdesk_engine.mml.uncertainty import inverse_information
from irtdesk_engine.progress import Progress

_CELLS_AT_ONCE = 2_000_000
_LEAST_WEIGHT = 1e-8
_NUDGE = 3e-4
# Past this many people × nodes × parameters, and with so many people for each parameter, cross-products serve.
_MOST_WORK, _PERSONS_PER_PARAMETER = 1e9, 20


@dataclass(frozen=True, eq=False)
class _Columns:
    """Each item has its own columns, shared parameters too: item i owns `first[i]:first[i + 1]`."""

    first: Ints
    place: Ints
    """Of each column, in the vector of parameters."""
    factor: Ints
    gradients: Floats
    """[node, category row, parameter]: d log P."""
    complete: Floats
    missing: MissingInformation


def by_cross_products(responses: Responses, surface: Surface) -> bool:
    """Whether the information is taken as Σ ggᵀ over people, which in a large sample is much the same."""
    n, size = responses.n_answering, int(surface.parameters.free.sum())
    return surface.inner is not None and n >= _PERSONS_PER_PARAMETER * size and n * surface.n_nodes * size > _MOST_WORK


def covariance(
    responses: Responses, runs: list[Patterns], surface: Surface, progress: Progress, cross_products: bool
) -> Floats:
    """In the order of the parameters. With weights or clusters, the sandwich. NaN along a flat direction."""
    parameters, vector, cluster = surface.parameters, surface.vector, responses.clusters
    progress.report("Finding standard errors", 0)
    expected = expect(runs, surface, progress)
    columns = _columns(surface, expected.counts)
    sandwich = responses.weights is not None or cluster is not None
    observed, filling = columns.complete * (not cross_products), np.zeros((parameters.size, parameters.size))
    clusters = np.zeros((0 if cluster is None else cluster.max() + 1, parameters.size))
    parts = each_in_parallel(partial(_products if cross_products else _missing, surface, columns, progress), runs)
    for run, (missing, gradients) in zip(runs, parts, strict=True):
        progress.report("Finding standard errors", run.people.persons.stop / responses.n_persons)
        observed -= missing
        if cluster is not None:
            np.add.at(clusters, cluster[run.people.persons], gradients)
        elif sandwich:
            filling += gradients.T @ gradients
    if cluster is not None:
        filling = clusters.T @ clusters * len(clusters) / (len(clusters) - 1)
    information = _gathered(_gathered(observed, columns.place, parameters.size).T, columns.place, parameters.size)
    prior = _prior_information(parameters, vector)
    if angles := range(parameters.n_for_items, parameters.size):  # few enough to find by differences of the gradient
        here = FactorPoint(surface, expected, responses.n_answering).gradient
        for angle in angles:
            nudged = replace(surface, vector=vector + _NUDGE * np.eye(1, vector.size, angle)[0])
            there = FactorPoint(nudged, expect(runs, nudged, progress), responses.n_answering).gradient
            information[angle] = information[:, angle] = (here - there) / _NUDGE
    free, result = np.ix_(parameters.free, parameters.free), np.zeros(information.shape)
    result[free] = inverse_information((information + prior)[free], (filling + prior)[free] if sandwich else None)
    return result


def _prior_information(parameters: FactorParameters, vector: Floats) -> Floats:
    """By differences of the gradient."""
    points = vector + 1e-6 * np.eye(vector.size + 1, vector.size)
    *nudged, here = (parameters.log_prior(point, parameters.calibration(point))[1] for point in points)
    rows = (here - np.array(nudged)) / 1e-6
    return (rows + rows.T) / 2


def _gathered(matrix: Floats, place: Ints, size: int) -> Floats:
    """Add up the columns that belong to one parameter."""
    result = np.zeros((size, len(matrix)))
    np.add.at(result, place, matrix.T)
    return result.T


def _columns(surface: Surface, counts: Floats) -> _Columns:
    parameters = surface.parameters
    places = parameters.template.in_item_order(parameters.wide)
    widths = np.array([len(own) for own in places])
    first = np.concatenate([[0], np.cumsum(widths)]).astype(np.int64)
    gradients, complete = np.zeros((surface.n_nodes, len(counts), widths.max())), np.zeros((first[-1], first[-1]))
    for block, index in surface.pieces():
        curves, own = partial(surface.curves, block.family), first[block.items, None] + np.arange(index.shape[1])
        by_node = log_gradients(*curves(block.x)).transpose(3, 0, 2, 1)
        gradients[:, block.rows, : index.shape[1]] = by_node.reshape(surface.n_nodes, block.rows.size, -1)
        complete[own[:, :, None], own[:, None]] = curvature_of_curves(curves, block.x, counts[block.rows])
    place = np.concatenate(places).astype(np.intp)
    missing = MissingInformation(gradients, np.zeros((1, 2, surface.n_nodes)), parameters.template.first_row, first)
    return _Columns(first, place, np.repeat(parameters.factor, widths), gradients, complete, missing)


class _Factor:
    """One factor's items in one run of people."""

    def __init__(self, factor: int, run: Patterns, surface: Surface, columns: _Columns) -> None:
        template, self._answers, self._columns = surface.parameters.template, run.answers, columns
        self._first_row, items = template.first_row, np.flatnonzero(surface.parameters.factor == factor)
        self.rows = np.flatnonzero(np.isin(template.item_of_row, items))
        self.own = np.flatnonzero(columns.factor == factor)
        self.gradients = columns.gradients[:, self.rows].reshape(surface.n_nodes, -1)
        """[node, category row × parameter]."""
        self._item_of_row = np.searchsorted(items, template.item_of_row[self.rows])
        self._real = (np.arange(columns.gradients.shape[2]) < np.diff(columns.first)[items, None]).ravel()

    def answers(self, patterns: Ints) -> tuple[Responses, Floats]:
        """These patterns' answers, and [pattern, category row] counts of them."""
        answers = answers_at(self._answers, patterns)
        uses = np.zeros((patterns.size, self.rows.size))
        np.add.at(uses, (answers.person, np.searchsorted(self.rows, self._first_row[answers.item] + answers.score)), 1)
        return answers, uses

    def chosen(self, by_row: Floats, uses: Floats) -> Floats:
        """From [channel, person, category row × parameter] to [channel, person, column], for the answers given."""
        by_row = by_row.reshape(*by_row.shape[:2], self.rows.size, -1)
        person, row = np.nonzero(uses)
        given, item = by_row[:, person, row] * uses[person, row, None], self._item_of_row[row]
        by_item = np.zeros((*by_row.shape[:2], self._item_of_row[-1] + 1, by_row.shape[3]))
        if (np.diff(person * self.rows.size + item) > 0).all():
            by_item[:, person, item] = given
        else:  # repeated attempts
            np.add.at(by_item.transpose(1, 2, 0, 3), (person, item), given.swapaxes(0, 1))
        return by_item.reshape(*by_row.shape[:2], -1)[:, :, self._real]

    def add_within(self, answers: Responses, weights: Floats, posterior: Floats, total: Floats, means: Floats) -> None:
        """Add to the upper triangle of `total`, and fill `means` with people's weighted gradients."""
        listed = answers.starts, answers.item, answers.score
        self._columns.missing.add(listed, np.empty(0, np.int16), weights, posterior, total, means)


def _missing(surface: Surface, columns: _Columns, progress: Progress, run: Patterns) -> tuple[Floats, Floats]:
    """Σ Cov(gradient | answers) by columns, and each person's weighted gradient by parameters."""
    parameters, size, weights = surface.parameters, columns.place.size, run.weights
    sharing = _ThroughGeneral(run, surface) if surface.inner else _ThroughMoments(run, surface)
    factors = {factor: _Factor(factor, run, surface, columns) for factor in np.unique(run.factor).tolist()}
    patterns, gradients = run.by_factor(parameters.n_factors), np.zeros((weights.size, size))
    within, between = np.zeros((size + 2, size + 2 + WIDTH)), np.zeros((size, size))
    widest = max(factor.gradients.shape[1] for factor in factors.values())
    batch = 1 + _CELLS_AT_ONCE // max(surface.n_nodes, sharing.n_channels * max(size, widest))
    for people in np.array_split(np.arange(weights.size), 1 + weights.size // batch):
        links = np.zeros((sharing.n_channels, people.size, size))
        for number, factor in factors.items():
            progress.check()
            if not (present := np.flatnonzero(patterns[people, number] >= 0)).size:
                continue
            persons, means = people[present], np.zeros((present.size, size + 2))
            answers, uses = factor.answers(patterns[persons, number])
            posterior, by_row = sharing.of_factor(persons, number, factor, uses)
            factor.add_within(answers, weights[persons], posterior, within, means)
            gradients[persons] += means[:, :size]
            links[:, present[:, None], factor.own] = factor.chosen(by_row, uses)
        between += sharing.between(people, weights[people], links, columns.factor)
    upper, by_parameter = np.triu(within[:size, :size]), _gathered(gradients, columns.place, parameters.size)
    if isinstance(sharing, _ThroughMoments):
        by_angles = sharing.found.pair_gradients() @ parameters.by_angles(surface.vector).T
        by_parameter[:, parameters.n_for_items :] = weights[:, None] * by_angles
    return np.where(columns.factor[:, None] == columns.factor, upper + np.triu(upper, 1).T, between), by_parameter


def _products(surface: Surface, columns: _Columns, progress: Progress, run: Patterns) -> tuple[Floats, Floats]:
    """As `_missing`, with −Σ ggᵀ for the first."""
    parameters, weights, sharing = surface.parameters, run.weights, _ThroughGeneral(run, surface)
    patterns, gradients = run.by_factor(parameters.n_factors), np.zeros((weights.size, columns.place.size))
    for number in np.unique(run.factor).tolist():
        factor, present = _Factor(number, run, surface, columns), np.flatnonzero(patterns[:, number] >= 0)
        for persons in np.array_split(present, 1 + present.size * surface.n_nodes // _CELLS_AT_ONCE):
            progress.check()
            uses = factor.answers(patterns[persons, number])[1]
            by_row = sharing.posteriors(persons, factor, uses)[0] @ factor.gradients
            gradients[persons[:, None], factor.own] = factor.chosen(by_row[None], uses)[0]
    weighted = gradients * weights[:, None]
    return -weighted.T @ gradients, _gathered(weighted, columns.place, parameters.size)


class _ThroughGeneral:
    """Given the general θ the sets are independent, so their gradients covary only as their means at each θ do."""

    def __init__(self, run: Patterns, surface: Surface) -> None:
        self._surface, self._general, self.n_channels = surface, Reduced(run, surface).general(), surface.grid.size

    def posteriors(self, persons: Ints, factor: _Factor, uses: Floats) -> tuple[Floats, Floats]:
        """[person, node], and the same given the general θ as [person, specific node, general node]."""
        surface = self._surface
        logs = (uses @ np.log(surface.probability[factor.rows])).reshape(persons.size, -1, self.n_channels)
        given = np.exp(logs - logs.max(axis=1, keepdims=True)) * surface.level_weights[:, None]
        given /= given.sum(axis=1, keepdims=True)
        return (given * self._general[persons, None]).reshape(persons.size, -1), given

    def of_factor(self, persons: Ints, number: int, factor: _Factor, uses: Floats) -> tuple[Floats, Floats]:
        """[person, node] posteriors, and the mean of each row's gradient in each channel."""
        posterior, given = self.posteriors(persons, factor, uses)
        by_general = factor.gradients.reshape(*given.shape[1:], -1).swapaxes(0, 1)
        return posterior, np.ascontiguousarray(given.transpose(2, 0, 1)) @ by_general

    def between(self, persons: Ints, weights: Floats, links: Floats, factor: Ints) -> Floats:
        posterior = self._general[persons].T
        node, person = np.nonzero(posterior > _LEAST_WEIGHT)
        spread = links[node, person] - np.einsum("gp,gpc->pc", posterior, links)[person]
        spread *= np.sqrt(posterior * weights)[node, person, None]
        return spread.T @ spread


class _ThroughMoments:
    """Under expectation propagation a factor feels another only through its mean and variance (linear response)."""

    n_channels = 2

    def __init__(self, run: Patterns, surface: Surface) -> None:
        self.found = found = Propagated(run, surface)
        (n, size), sd = found.mean.shape, np.sqrt(found.covariance.diagonal(axis1=1, axis2=2))
        z = (surface.grid.theta - found.mean[:, :, None]) / sd[:, :, None]
        statistics = np.stack([z, (z * z - 1) / np.sqrt(2)], axis=2)
        weighted = statistics * found.marginals[:, :, None]
        precision = np.linalg.inv(weighted @ statistics.swapaxes(2, 3) + 1e-9 * np.eye(2))
        self._regressions = precision @ weighted
        """[person, factor, statistic, node]: they turn a function of θ into its slopes on z and z²."""
        correlation = found.covariance / sd[:, :, None] / sd[:, None]
        normal = np.einsum("kpfg,kl->pfkgl", [correlation, correlation**2], np.eye(2)).reshape(n, 2 * size, -1)
        excess = np.einsum("pfkl,fg->pfkgl", precision - np.eye(2), np.eye(size)).reshape(normal.shape)
        self._response = np.linalg.solve(np.eye(2 * size) + normal @ excess, normal).reshape(n, size, 2, size, 2)

    def of_factor(self, persons: Ints, number: int, factor: _Factor, uses: Floats) -> tuple[Floats, Floats]:
        by_row = self._regressions[persons, number].swapaxes(0, 1) @ factor.gradients
        return self.found.marginals[persons, number], by_row

    def between(self, persons: Ints, weights: Floats, links: Floats, factor: Ints) -> Floats:
        total = np.empty((factor.size, factor.size))
        for number in range(self._response.shape[1]):
            felt = np.einsum("pkcl,lpc->kpc", self._response[persons, number][:, :, factor], links) * weights[:, None]
            total[factor == number] = np.tensordot(links[:, :, factor == number], felt, ((0, 1), (0, 1)))
        return total
