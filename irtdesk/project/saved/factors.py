"""Fits with several factors, in a project file."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from irtdesk.project.saved.answers import FINDINGS, NAMES
from irtdesk.project.saved.arrays import MATRIX, VECTOR, Array, within
from irtdesk.project.saved.fits import FIT, GRID, SavedFit, padded, template
from irtdesk.project.saved.forms import COUNT, FLAG, NUMBER, Maybe, Record, require
from irtdesk.project.saved.settings import LARGEST, STRUCTURE
from irtdesk_engine.arrays import Floats
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.dimensions.estimate import FactorEstimate
from irtdesk_engine.dimensions.fitting import FACTOR_MODELS
from irtdesk_engine.dimensions.parameters import FactorParameters
from irtdesk_engine.dimensions.patterns import find_patterns
from irtdesk_engine.dimensions.result import FactorFit
from irtdesk_engine.dimensions.structure import Structure
from irtdesk_engine.dimensions.surface import Surface
from irtdesk_engine.findings import Finding
from irtdesk_engine.mml.grid import Grid

_MOST_CELLS = 500_000_000
"""In the table of probabilities over the nodes. A fit stops refining its grids long before."""


@dataclass(frozen=True)
class SavedFactors:
    asked: Structure
    structure: Structure
    items: tuple[str, ...]
    """Those that it was given, constant ones included."""
    one_factor: SavedFit
    parameters: Floats
    angles: Floats
    grid: Grid
    inner: Grid | None
    loglik: float
    converged: bool
    cycles: int
    error: float
    moments: Floats
    data_findings: tuple[Finding, ...]
    model_findings: tuple[Finding, ...]

    @classmethod
    def of(cls, asked: Structure, fit: FactorFit) -> Self:
        estimate, surface = fit.estimate, fit.estimate.surface
        layout = surface.parameters
        return cls(
            asked,
            fit.structure,
            fit.one_factor.responses.names,
            SavedFit.of(fit.one_factor),
            padded(layout.template.in_item_order(surface.vector[places] for places in layout.wide)),
            surface.vector[layout.n_for_items :],
            surface.grid,
            surface.inner,
            estimate.loglik,
            estimate.converged,
            estimate.cycles,
            estimate.error,
            estimate.moments,
            fit.data_findings,
            fit.model_findings,
        )

    def restored(self, responses: Responses) -> FactorFit:
        structure, used = self.structure, responses.select(self.items)
        one = self.one_factor.restored(replace(used, group=None) if used.group else used, None)
        require(one.model.name in FACTOR_MODELS and not one.draws, "this model has no form with several factors")
        fitted, owner = one.fitted, {item: place for place, (_, own) in enumerate(structure.factors) for item in own}
        structure.check(fitted.n_items)
        is_on_one = owner.keys() <= set(fitted.names) and (structure.has_general or len(owner) == fitted.n_items)
        require(is_on_one and len(set(structure.names)) == len(structure.names) > 0, "the factors are of other items")
        require(structure.kind != "bifactor" or one.model.has_slopes, "a bifactor model needs slopes")
        factor = np.array([owner.get(name, -1) for name in fitted.names])
        start = template(one.model, fitted.n_categories)
        layout = FactorParameters(start, structure.kind, factor, one.priors, fitted.n_answering)
        surface = Surface(layout, self._vector(layout), self.grid, self.inner)
        is_gridded = (self.inner is not None) == structure.has_general
        require(is_gridded and surface.n_nodes * int(start.first_row[-1]) <= _MOST_CELLS, "the grids do not suit")
        require(self.moments.shape == (2, fitted.n_persons, layout.n_scores), "the scores are of other people")
        estimate = FactorEstimate(surface, self.loglik, self.converged, self.cycles, self.error, self.moments)
        runs = find_patterns(fitted, factor, start.first_row)
        return FactorFit(responses, structure, one, estimate, runs, self.data_findings, self.model_findings)

    def _vector(self, layout: FactorParameters) -> Floats:
        shape = layout.factor.size, max(places.shape[1] for places in layout.wide)
        is_whole = self.parameters.shape == shape and self.angles.size == layout.size - layout.n_for_items
        require(is_whole, "the parameters are not those of the factors")
        vector = layout.start()
        for block, places in zip(layout.template.blocks, layout.wide, strict=True):
            vector[places] = self.parameters[block.items, : places.shape[1]]
        vector[layout.n_for_items :] = self.angles
        are_valid = (block.family.valid(block.x).all() for block in layout.calibration(vector).blocks)
        require(within(vector, -LARGEST, LARGEST) and all(are_valid), "a parameter is out of range")
        return vector


FACTORS = Record(
    "factor fit",
    SavedFactors,
    {
        "asked": STRUCTURE,
        "structure": STRUCTURE,
        "items": NAMES,
        "one_factor": FIT,
        "parameters": MATRIX,
        "angles": VECTOR,
        "grid": GRID,
        "specific_grid": ("inner", Maybe(GRID)),
        "loglik": NUMBER,
        "converged": FLAG,
        "cycles": COUNT,
        "integration_error": ("error", NUMBER),
        "moments": Array(3, "float64"),
        "data_findings": FINDINGS,
        "model_findings": FINDINGS,
    },
)
