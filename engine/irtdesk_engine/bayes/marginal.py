"""The Rasch, 2PL, 3PL, GRM, PCM and GPCM for Stan, with θ integrated out and the chains started at the mode."""

import math
from typing import Any

import numpy as np

from irtdesk_engine.analysis.raw_scores import raw_scores
from irtdesk_engine.arrays import Floats
from irtdesk_engine.bayes.cmdstan import Effort, Problem, Values, approximate
from irtdesk_engine.bayes.draws import calibrations, item_of_threshold, mean_calibration
from irtdesk_engine.bayes.options import BayesOptions
from irtdesk_engine.bayes.patterns import Patterns
from irtdesk_engine.bayes.plan import Plan, kept_priors
from irtdesk_engine.bayes.programs import executable, program_file
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.errors import InputError
from irtdesk_engine.mml.grid import Grid, wanted_grid
from irtdesk_engine.mml.parameters import Priors
from irtdesk_engine.models import Model
from irtdesk_engine.models.calibration import Calibration
from irtdesk_engine.progress import Progress

MOST_CATEGORIES = 2000
# With fewer people the posterior is further from normal, and needs smaller steps.
_NEARLY_NORMAL = 600
_REACH = 5.5
_CLEARLY_NEGATIVE = -1.645


def prior_names(model: Model) -> tuple[str, ...]:
    """Each is also the name of a parameter of the model."""
    guessing = ("guessing",) * (model.program == "guessing")
    return ("slope", "threshold", *guessing) if model.has_slopes else ("sd_ability", "threshold")


def plan(fitted: Responses, model: Model, priors: Priors, options: BayesOptions, seed: int, progress: Progress) -> Plan:
    template = Calibration.rough(model, fitted.n_categories, fitted.category_counts)
    if template.first_row[-1] > MOST_CATEGORIES:
        raise InputError(
            f"The items have {template.first_row[-1]:,} categories in all, and the limit for a Bayesian fit is "
            f"{MOST_CATEGORIES:,}. Use marginal ML."
        )
    patterns = Patterns.of(fitted, template.first_row)
    program = executable(program_file(model), progress)
    improper = ["sd_ability"] if priors == "none" and not model.has_slopes and _mixed_answers(fitted) < 3 else []
    given: dict[str, Any] = {f"{name}_prior": options.prior(name).values for name in ("slope", "threshold", "guessing")}
    given["slope_spread"] = options.prior("slope", priors).values[1]
    given["sd_ability_prior"] = options.prior("sd_ability", "default" if improper else priors).values[0]
    given |= {"has_slopes": int(model.has_slopes), "direction": _directions(fitted, model, progress)}
    nodes, around = _nodes([template], fitted), template
    starts, covariance = [_start(template, fitted, model)] * options.chains, None
    # The grid must suit the slopes that the chains will meet, and those are known only after a first look.
    for _ in range(3):
        coarse, values = nodes, data(fitted, patterns, around, nodes) | given
        if not (normal := approximate(program, values, starts[0], 24 + options.chains, seed, progress)):
            nodes, covariance = 2 * nodes, None
            break
        found, covariance = normal
        around, nodes = mean_calibration(found, template), _nodes(list(calibrations(found, template)), fitted)
        starts = [{name: drawn[chain] for name, drawn in found.items()} for chain in range(options.chains)]
        if nodes < 1.5 * coarse:
            break
    nodes = round(1.5 * nodes) if options.careful else nodes
    problem = Problem(program, data(fitted, patterns, around, nodes) | given, prior_names(model), starts, covariance)
    acceptance = 0.8 if fitted.n_answering >= _NEARLY_NORMAL and model.program != "guessing" else 0.9
    quick = None if covariance is None else Effort(150, acceptance, learns_metric=False)
    return Plan(problem, quick, f"Ability was integrated out over {nodes} points.", kept_priors(improper))


def data(fitted: Responses, patterns: Patterns, around: Calibration, nodes: int) -> dict[str, Any]:
    """What `shared/patterns.stan` declares about the answers and the grid."""
    lowest_first = np.argsort(around.score_of_row > 0, kind="stable")
    item = item_of_threshold(fitted)
    return {
        "I": fitted.n_items,
        "T": item.size,
        "item": item + 1,
        "N": patterns.frequency.size,
        "frequency": patterns.frequency,
        "answers": patterns.counts.astype(np.int32)[:, lowest_first],
        "typical": patterns.posterior(around, Grid(0.0, _REACH * around.latent_sd, nodes))[1],
        "Q": nodes,
        "node": np.linspace(-_REACH, _REACH, nodes),
    }


def _mixed_answers(fitted: Responses) -> int:
    """How many people's answers are neither all lowest nor all highest. The likelihood falls as 1/SD for each."""
    raw, most = raw_scores(fitted)[["raw", "possible"]].to_numpy().T
    return int(np.count_nonzero((raw > 0) & (raw < most)))


def _directions(fitted: Responses, model: Model, progress: Progress) -> Floats:
    """The prior on a slope is mirrored for an item whose slope by marginal ML is clearly negative."""
    from irtdesk_engine.fitting import fit

    if not model.has_slopes:
        return np.ones(fitted.n_items)
    first = fit(fitted, model.name, progress=progress)
    if (first.calibration.slopes > 0).all():
        return np.ones(fitted.n_items)
    first.uncertainty(progress)
    slopes, errors = first.items[["a", "se_a"]].fillna(0).to_numpy().T
    return np.where(slopes < _CLEARLY_NEGATIVE * errors, -1.0, 1.0)


def _start(rough: Calibration, fitted: Responses, model: Model) -> Values:
    """Rough values of every parameter that one of the programs has."""
    reports = [block.family.report(block.x) for block in rough.blocks]
    location = np.concatenate(rough.in_item_order(report["a"][:, None] * report["b"] for report in reports))
    is_first = np.diff(item_of_threshold(fitted), prepend=-1) > 0
    return {
        "steepness": rough.slopes if model.has_slopes else [],
        "sd_ability": [] if model.has_slopes else [1.0],
        "location": location,
        "first": location[is_first],
        "step": np.diff(location, prepend=0)[~is_first],
        "guessing": np.full(fitted.n_items, 0.15),
    }


def _nodes(likely: list[Calibration], fitted: Responses) -> int:
    """Enough for nine in ten of these calibrations, and more with few people, whose posterior has long tails."""
    spacings = [wanted_grid(one, fitted)[2] / one.latent_sd for one in likely]
    return math.ceil(2 * _REACH / np.quantile(spacings, 0.1) * (1 + min(8 / fitted.n_answering, 1))) + 1
