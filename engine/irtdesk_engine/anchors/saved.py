"""A calibration kept for later: all that it takes to read and score another file in the same way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from irtdesk_engine.arrays import Floats
from irtdesk_engine.data.cells import folded
from irtdesk_engine.models import Model
from irtdesk_engine.models.calibration import Calibration


@dataclass(frozen=True, eq=False)
class Anchor:
    name: str
    x: Floats
    """Its family's parameters."""
    n_categories: int
    labels: tuple[str, ...] = ()
    """The categories that the parameters describe, from low to high. Empty if the table did not say."""
    scale: tuple[str, ...] = ()
    """Those and any that nobody used."""
    key: tuple[str, ...] = ()
    errors: Mapping[str, Floats] = field(default_factory=dict)
    """The standard errors of a, b and so on, for each step."""


@dataclass(frozen=True, eq=False)
class Anchors:
    model: Model
    items: tuple[Anchor, ...]
    population: tuple[float, float] | None = (0.0, 1.0)
    """The mean and SD of θ towards which scores are drawn when every item is held. None estimates them anew."""
    standard: tuple[float, float] = (0.0, 1.0)
    """The mean and SD of the people who first set the scale, on which a reporting scale is built."""
    missing_codes: tuple[str, ...] = ()
    omitted: str | None = None
    name: str = "the calibration"
    path: str = ""
    """The file that it was read from, if any."""

    def __repr__(self) -> str:
        return f"<Anchors: {self.model.title}, {len(self.items):,} items>"

    def matching(self, names: Iterable[str]) -> dict[str, Anchor]:
        """The anchor for each of these names that has one. Case and spacing matter only if they tell two apart."""
        names = list(names)
        exact, left = {name: self._by_name[name] for name in names if name in self._by_name}, {}
        for anchor in self.items:
            if anchor.name not in exact:
                left[folded(anchor.name)] = anchor
        found = ((name, exact.get(name) or left.pop(folded(name), None)) for name in names)
        return {name: anchor for name, anchor in found if anchor is not None}

    @cached_property
    def _by_name(self) -> dict[str, Anchor]:
        return {anchor.name: anchor for anchor in self.items}

    def calibration(self, items: Sequence[Anchor]) -> Calibration:
        sizes = np.array([anchor.n_categories for anchor in items])
        rough = Calibration.rough(self.model, sizes, np.ones((sizes.size, sizes.max()), np.int64))
        return rough.with_parameters(np.array([items[item].x for item in block.items]) for block in rough.blocks)
