"""Recovery studies and plans, in a project file."""

from irtdesk.project.saved.answers import ITEM_OF_ANSWER, NAMES, STARTS, check_layout, check_weights
from irtdesk.project.saved.arrays import CODES, MATRIX, VECTOR, Array, within
from irtdesk.project.saved.fits import calibration_of
from irtdesk.project.saved.forms import COUNT, FLAG, NUMBER, TEXT, Choice, Either, Many, Maybe, Record, Row, require
from irtdesk.project.saved.settings import BAYES, LARGEST, MODEL_NAME, PRIORS
from irtdesk_engine.models import ALL_MODELS
from irtdesk_engine.simulation.design import Design
from irtdesk_engine.simulation.measures import MEASURES
from irtdesk_engine.simulation.planning import ERROR_BINS, PLANNED, TARGET, Plan
from irtdesk_engine.simulation.replication import BINS, sampled_targets
from irtdesk_engine.simulation.spec import StudySpec
from irtdesk_engine.simulation.study import Study
from irtdesk_engine.simulation.targets import Targets
from irtdesk_engine.simulation.truth import Truth

_WHOLE = Array(1, "int64")
_POOLED = ("mean_first", "sd_first", "sd_step", "sd_severity")
_KIND = Choice("a", "b", "c", "d", "severity", "group_mean", "group_sd", "sd_ability", *_POOLED)


def _check_truth(truth: Truth) -> None:
    require(0 < len(set(truth.names)) == len(truth.names) == len(truth.labels), "each item needs a name and a scale")
    check_layout(truth.starts, truth.item, truth.n_items)
    check_weights(truth.weights, truth.persons)
    require(len(truth.populations) == max(1, len(truth.groups)), "each group needs a distribution of θ")
    for codes, size, most in (
        (truth.group, truth.persons, len(truth.populations)),
        (truth.cluster, truth.persons, truth.persons),
        (truth.rater, truth.answers, len(truth.raters)),
    ):
        is_sound = codes is None or (codes.size == size and within(codes, 0, most - 1))
        require(is_sound, "a group, cluster or rater is out of range")
    if truth.severity is not None or truth.rater is not None:
        sizes = (None if truth.severity is None else truth.severity.size), len(set(truth.raters))
        require(truth.rater is not None and set(sizes) == {len(truth.raters)}, "each rater needs a severity")
        require(truth.severity is not None and within(truth.severity, -LARGEST, LARGEST), "a severity is out of range")
    calibration_of(ALL_MODELS[truth.model], truth.layout.n_categories, truth.parameters, truth.populations)


def _check_targets(targets: Targets) -> None:
    sizes = {len(targets.kinds), len(targets.owners), targets.steps.size, targets.true.size}
    in_runs = all(set(targets.kinds[span]) == {kind} for kind, span in targets.places.items())
    require(len(sizes) == 1 and in_runs and set(targets.assumed) <= set(targets.kinds), "the targets do not agree")


def _check_study(study: Study) -> None:
    n, targets = study.finished, study.targets
    shapes = (
        (study.shifts, ()),
        (study.estimates, (targets.true.size, 3)),
        (study.people, (study.people.shape[1], 4)),
        (study.abilities, (2, len(MEASURES))),
        (study.histograms, (len(sampled_targets(study.spec, targets)), 2 + BINS)),
    )
    is_whole = n == len(study.outcomes) == len(study.reasons) and within(study.numbers, 0, study.total)
    require(is_whole and all(values.shape == (n, *rest) for values, rest in shapes), "the replications do not agree")


def _check_plan(plan: Plan) -> None:
    TARGET.check(plan.within)
    n = len(plan.sizes)
    is_whole = plan.done.size == plan.troubled.size == n > 0 and plan.errors.shape == (n, len(PLANNED), ERROR_BINS)
    are_counts = all(within(counts, 0, LARGEST**1.5) for counts in (plan.done, plan.troubled, plan.errors))
    require(is_whole and are_counts and all(min(size[1:]) for size in plan.sizes), "the counts are not of the sizes")


_DESIGN = Record(
    "design",
    Design,
    {
        "model": MODEL_NAME,
        "persons": COUNT,
        "n_items": COUNT,
        "categories": COUNT,
        "missing": NUMBER,
        "attempts": COUNT,
        "ability_sd": NUMBER,
        "slope": NUMBER,
        "slope_spread": NUMBER,
        "difficulty": NUMBER,
        "difficulty_sd": NUMBER,
        "threshold_span": NUMBER,
        "step_scale": NUMBER,
        "guessing": NUMBER,
    },
)
_TRUTH = Record(
    "truth",
    Truth,
    {
        "title": TEXT,
        "model": MODEL_NAME,
        "items": ("names", NAMES),
        "categories": ("labels", Many(NAMES)),
        "parameters": MATRIX,
        "populations": MATRIX,
        "starts": STARTS,
        "item": ITEM_OF_ANSWER,
        "pooled": Many(Row(Choice(*_POOLED), Many(NUMBER))),
        "groups": NAMES,
        "group": Maybe(CODES),
        "cluster": Maybe(CODES),
        "weights": Maybe(VECTOR),
        "raters": NAMES,
        "severity": Maybe(VECTOR),
        "rater": Maybe(CODES),
    },
    check=_check_truth,
)
_SIMULATION = Record(
    "simulation",
    StudySpec,
    {
        "source": Either(_DESIGN, _TRUTH),
        "model": MODEL_NAME,
        "method": Choice("mml", "bayes"),
        "replications": COUNT,
        "seed": COUNT,
        "priors": PRIORS,
        "scores": Choice("eap", "map", "wle", "ml"),
        "bayes": BAYES,
    },
)
_TARGETS = Record(
    "targets",
    Targets,
    {
        "kinds": Many(_KIND),
        "owners": NAMES,
        "steps": _WHOLE,
        "true": VECTOR,
        "assumed": Many(Choice("a", "c")),
        "unit": Maybe(NUMBER),
        "sd": NUMBER,
    },
    check=_check_targets,
)
_STUDY = Record(
    "study",
    Study,
    {
        "simulation": ("spec", _SIMULATION),
        "targets": _TARGETS,
        "aligned": FLAG,
        "numbers": _WHOLE,
        "outcomes": Many(Choice("sound", "failed", "runaway", "unconverged")),
        "reasons": NAMES,
        "shifts": VECTOR,
        "estimates": Array(3, "float64"),
        "people": Array(3, "float64"),
        "abilities": Array(3, "float64"),
        "histograms": Array(3, "float64"),
    },
    check=_check_study,
)
_PLAN = Record(
    "plan",
    Plan,
    {
        "simulation": ("spec", _SIMULATION),
        "sizes": Many(Row(Choice("persons", "n_items"), COUNT, COUNT)),
        "done": _WHOLE,
        "troubled": _WHOLE,
        "errors": Array(3, "int64"),
        "kind": Choice("b", "a", "c", "d", "theta"),
        "within": NUMBER,
    },
    check=_check_plan,
)
STUDY = Either(_STUDY, _PLAN)
