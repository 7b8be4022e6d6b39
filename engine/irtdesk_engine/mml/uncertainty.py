"""The covariance of the estimates: the inverse of the observed information."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.findings import Finding, listing
from irtdesk_engine.mml.information import complete_information, first_columns, missing_information
from irtdesk_engine.mml.m_step import scale_variances
from irtdesk_engine.mml.parameters import Parameters, Priors
from irtdesk_engine.mml.posterior import Posterior
from irtdesk_engine.progress import Progress

# Past either size, the whole matrix costs too much, and items hardly affect each other except through the scale.
MOST_PARAMETERS = 3000
MOST_PER_PERSON = 600
_LEAST_EIGENVALUE = 1e-6


@dataclass(frozen=True, eq=False)
class Uncertainty:
    blocks: tuple[Floats, ...]
    """For each block of items, [item, parameter, parameter] covariances; NaN where the data do not fix one."""
    latent_sd_se: float
    """NaN when the SD is fixed."""
    covariance: Floats | None
    """The whole matrix, in the order of `Parameters`. None when it is too large."""
    findings: tuple[Finding, ...]


def uncertainty(
    responses: Responses, posterior: Posterior, priors: Priors, progress: Progress, whole: bool | None = None
) -> Uncertainty:
    """`whole` overrides the choice by size between the whole matrix and the item-by-item method."""
    calibration, theta = posterior.calibration, posterior.grid.theta
    parameters = Parameters(calibration, priors, responses.n_answering)
    first = first_columns(calibration)
    if whole is None:
        per_person = responses.category_counts.sum(axis=1) @ np.diff(first) / responses.n_answering
        whole = first[-1] <= MOST_PARAMETERS and min(per_person, first[-1]) <= MOST_PER_PERSON
    vector, expected = parameters.vector(calibration), posterior.expect(progress)
    curvature = parameters.log_prior(vector, calibration)[2]
    complete = [complete_information(block, expected.counts, theta) for block in calibration.blocks]
    for_sd = 2 * float(expected.mass @ ((theta - calibration.latent_mean) / calibration.latent_sd) ** 2)
    missing = missing_information(responses, posterior, not whole, progress)
    columns = [first[block.items, None] + np.arange(block.x.shape[1]) for block in calibration.blocks]
    if whole:
        covariance = _inverse(_whole_matrix(parameters, columns, complete, for_sd, missing) + np.diag(curvature))
        blocks = [covariance[index[:, :, None], index[:, None, :]] for index in parameters.index]
        log_sd_variance = covariance[-1, -1]
    else:
        covariance = None
        blocks = list(_item_by_item(parameters, columns, complete, missing, curvature, responses.n_answering))
        log_sd_variance = _inverse(np.array([[for_sd - missing[-1, 0] + curvature[-1]]]))[0, 0]
    for block, index in zip(blocks, parameters.index, strict=True):
        held = (np.abs(vector) > parameters.wall)[index]
        block[held[:, :, None] | held[:, None, :]] = np.nan
    unknown = [np.isnan(block).any() for block in calibration.in_item_order(blocks)]
    names = tuple(name for name, is_unknown in zip(responses.names, unknown, strict=True) if is_unknown)
    sd_se = calibration.latent_sd * np.sqrt(log_sd_variance) if parameters.free_sd else np.nan
    return Uncertainty(tuple(blocks), float(sd_se), covariance, tuple(_findings(names, whole)))


def _whole_matrix(
    parameters: Parameters, columns: list[Ints], complete: list[Floats], for_sd: float, missing: Floats
) -> Floats:
    information = -(np.triu(missing) + np.triu(missing, 1).T)
    information[-1, -1] += for_sd
    place = np.full(len(information), parameters.size - 1)
    for own, index, block in zip(columns, parameters.index, complete, strict=True):
        information[own[:, :, None], own[:, None, :]] += block
        place[own] = index
    if not parameters.free_sd:
        information, place = information[:-1, :-1], place[:-1]
    cells = (place[:, None] * parameters.size + place).ravel()
    return np.bincount(cells, information.ravel()).reshape(parameters.size, parameters.size)


def _item_by_item(
    parameters: Parameters,
    columns: list[Ints],
    complete: list[Floats],
    missing: Floats,
    curvature: Floats,
    n_persons: int,
) -> Iterator[Floats]:
    """Each item's own block of the observed information, inverted, plus the uncertainty of the scale."""
    directions = parameters.scale_directions(parameters.template)
    directions *= np.sqrt(scale_variances(directions, curvature, n_persons))[:, None]
    for block, own, index, known in zip(parameters.template.blocks, columns, parameters.index, complete, strict=True):
        one, other = own[:, :, None], own[:, None, :]
        information = known - missing[np.minimum(one, other), np.abs(one - other)]
        if shared := block.family.n_shared:
            information[:, -shared:, -shared:] = information[:, -shared:, -shared:].sum(axis=0)
        information += curvature[index][:, :, None] * np.eye(own.shape[1])
        along = directions[:, index]
        yield np.array([_inverse(matrix) for matrix in information]) + np.einsum("dij,dik->ijk", along, along)


def _inverse(information: Floats) -> Floats:
    """The inverse, with NaN for the parameters that lie along a direction in which the likelihood is flat."""
    scale = 1 / np.sqrt(np.maximum(np.abs(np.diag(information)), 1e-12))
    scaled = information * scale * scale[:, None]
    try:
        np.linalg.cholesky(scaled - _LEAST_EIGENVALUE * np.eye(len(scaled)))
        return np.linalg.inv(scaled) * scale * scale[:, None]
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(scaled)
    sound = values > _LEAST_EIGENVALUE
    scale[(vectors[:, ~sound] ** 2).sum(axis=1) > 1e-4] = np.nan
    return (vectors[:, sound] / values[sound]) @ vectors[:, sound].T * scale * scale[:, None]


def _findings(unknown: tuple[str, ...], whole: bool) -> Iterator[Finding]:
    if unknown:
        yield Finding(
            "no_standard_error",
            "warning",
            f"The data do not pin down every parameter of {listing(unknown)}, so some standard errors are blank.",
            unknown,
            why="Quite different values would fit these answers equally well, or the best value is infinite. "
            "The standard errors that are shown still hold.",
        )
    if not whole:
        yield Finding(
            "approximate_standard_errors",
            "info",
            "The test is so large that standard errors are worked out item by item.",
            why="They allow for the uncertainty of the scale, but not for the small effect of one item on another.",
        )
