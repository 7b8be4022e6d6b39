"""The choices that make an analysis, in a project file."""

import numpy as np

from irtdesk.project.saved.answers import NAMES
from irtdesk.project.saved.arrays import within
from irtdesk.project.saved.data import DATA, FILE_NAME
from irtdesk.project.saved.forms import (
    COUNT,
    FLAG,
    NUMBER,
    TEXT,
    Choice,
    Many,
    Maybe,
    Record,
    Row,
    Shared,
    Via,
    pairs,
    require,
)
from irtdesk.project.spec import Dimension, Spec
from irtdesk_engine.analysis.conventions import Reporting
from irtdesk_engine.anchors.saved import Anchor, Anchors
from irtdesk_engine.arrays import Floats
from irtdesk_engine.bayes.options import BayesOptions, check_seed
from irtdesk_engine.data.edits import Edit
from irtdesk_engine.dimensions.structure import Structure
from irtdesk_engine.limits import LIMITS
from irtdesk_engine.models import ALL_MODELS, Model

LARGEST = 1e9
"""No estimate comes near it, and the engine's sums and squares of it stay finite."""

MODEL_NAME = Choice("rasch", "2pl", "3pl", "pcm", "rsm", "gpcm", "grm", "nrm", "hierarchical")
MODEL = Via(MODEL_NAME, lambda model: model.name, ALL_MODELS.__getitem__)
PRIORS = Choice("default", "slopes", "none")
MOMENTS = Row(NUMBER, NUMBER)
_FEW_NUMBERS = Via(Many(NUMBER), list, np.array)


def check_item(model: Model, n_categories: int, x: Floats) -> None:
    """`x` is [item, parameter]."""
    check_scale(model, n_categories)
    family = model.family(n_categories)
    is_sound = x.shape[1] == family.n_parameters and within(x, -LARGEST, LARGEST) and family.valid(x).all()
    require(is_sound, "an item's parameters are not those of its model")


def check_scale(model: Model, n_categories: int) -> None:
    most = 2 if model.for_ratings else LIMITS["categories in one item"]
    require(2 <= n_categories <= most, "an item's categories do not suit its model")


def check_populations(populations: Floats) -> None:
    is_sound = populations.shape[1] == 2 and within(populations, -LARGEST, LARGEST)
    require(is_sound and within(populations[:, 1], 1 / LARGEST, LARGEST), "a mean or an SD of θ is out of range")


def _check_anchors(anchors: Anchors) -> None:
    require(0 < len({anchor.name for anchor in anchors.items}) == len(anchors.items), "the anchors' names must differ")
    check_populations(np.array([anchors.standard, anchors.population or anchors.standard]))
    for anchor in anchors.items:
        check_item(anchors.model, anchor.n_categories, anchor.x[None])
        is_labelled = len(anchor.labels) == anchor.n_categories and set(anchor.labels) <= set(anchor.scale)
        require(is_labelled or not anchor.labels, "an anchor's categories are not on its scale")
        widths = anchors.model.family(anchor.n_categories).report(anchor.x[None])
        sizes = (name in widths and errors.size == widths[name].size for name, errors in anchor.errors.items())
        require(all(sizes), "an anchor's standard errors are not those of its parameters")


_ANCHOR = Record(
    "anchor",
    Anchor,
    {
        "name": TEXT,
        "parameters": ("x", _FEW_NUMBERS),
        "n_categories": COUNT,
        "categories": ("labels", NAMES),
        "scale": NAMES,
        "key": NAMES,
        "errors": pairs(Choice("a", "b", "c", "d"), _FEW_NUMBERS),
    },
)
_CALIBRATION = Record(
    "saved calibration",
    Anchors,
    {
        "model": MODEL,
        "items": Many(_ANCHOR),
        "population": Maybe(MOMENTS),
        "standard": MOMENTS,
        "missing_codes": NAMES,
        "omitted": Maybe(Choice("missing", "wrong")),
        "name": TEXT,
        "path": FILE_NAME,
    },
    check=_check_anchors,
)
_PRIOR = Choice("slope", "threshold", "guessing", "mean_first", "sd_ability", "sd_first", "sd_step", "sd_severity")
BAYES = Record(
    "Bayesian options",
    BayesOptions,
    {
        "chains": COUNT,
        "draws": COUNT,
        "careful": FLAG,
        "step_sd": Choice("shared", "item"),
        "centring": Choice("hard", "soft"),
        "form": Choice("auto", "centred", "non-centred"),
        "priors": ("changed_priors", Many(Row(_PRIOR, Many(NUMBER)))),
    },
)
_EDIT = Record("edit", Edit, {"action": Choice("reverse", "key", "merge", "join", "drop"), "words": NAMES})
_DIMENSION = Record("dimension", Dimension, {"name": TEXT, "outside": NAMES, "dropped_outside": NAMES})
SPEC = Shared(
    "settings",
    Record(
        "settings",
        Spec,
        {
            "data": DATA,
            "model": MODEL_NAME,
            "edits": Many(_EDIT),
            "dimension": Maybe(_DIMENSION),
            "dropped": NAMES,
            "priors": PRIORS,
            "bayes": Maybe(BAYES),
            "seed": COUNT,
            "group": Maybe(TEXT),
            "weight": Maybe(TEXT),
            "cluster": Maybe(TEXT),
            "anchors": Maybe(Shared("calibrations", _CALIBRATION)),
        },
        check=lambda spec: check_seed(spec.seed),
    ),
)
STRUCTURE = Record(
    "structure", Structure, {"kind": Choice("correlated", "bifactor", "testlet"), "factors": Many(Row(TEXT, NAMES))}
)
REPORTING = Record(
    "reporting",
    Reporting,
    {
        "convention": Choice("ab", "intercept", "normal", "centred"),
        "scale": Maybe(MOMENTS),
        "pass_mark": Maybe(NUMBER),
        "response_probability": ("probability", NUMBER),
    },
)
