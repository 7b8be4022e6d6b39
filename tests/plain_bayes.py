"""The Bayesian models in their plain form: one θ for each person, one term for each answer, and no sampler.

Everything is drawn from its prior and weighted by the likelihood, which works for a handful of answers.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

import irtdesk_engine as irt

SIZE = 400_000


def weighted(parameters, likelihood):
    """For each parameter: the posterior mean, its SD, and the Monte Carlo error of that mean."""
    weights = (likelihood / likelihood.sum())[:, None]
    found = {}
    for name, values in parameters.items():
        mean = (weights * values).sum(axis=0)
        squares = (values - mean) ** 2
        found[name] = mean, np.sqrt((weights * squares).sum(axis=0)), np.sqrt((weights**2 * squares).sum(axis=0))
    return found


def chance(z, score, adjacent=False):
    """Of a score, from [draw, threshold] logits."""
    if adjacent:
        return softmax(np.column_stack([np.zeros(len(z)), z.cumsum(axis=1)]), axis=1)[:, score]
    above = expit(z[:, score - 1]) if score else 1
    return above - (expit(z[:, score]) if score < z.shape[1] else 0)


def around_zero(values):
    return values - values.mean(axis=1, keepdims=True)


def around_typical(rng, mean, sd, width):
    return rng.normal(mean, sd, (SIZE, 1)) + around_zero(rng.normal(0, sd, (SIZE, width)))


def item_response_posterior(model, responses, options, rng):
    n, sizes, prior = responses.n_items, responses.n_categories, lambda name: options.prior(name).values
    sloped, adjacent = model not in ("rasch", "pcm"), model in ("rasch", "pcm", "gpcm")
    slope = np.exp(around_typical(rng, *prior("slope"), n)) if sloped else np.ones((SIZE, n))
    unit = np.exp(np.log(slope).mean(axis=1, keepdims=True) - prior("slope")[0]) if sloped else 1
    sd = np.ones((SIZE, 1)) if sloped else np.abs(rng.normal(0, *prior("sd_ability"), (SIZE, 1)))
    guessing = rng.beta(*prior("guessing"), (SIZE, n)) * (model == "3pl")
    ends = np.cumsum(sizes - 1)
    thresholds = np.split(around_typical(rng, *prior("threshold"), ends[-1]) / unit, ends[:-1], axis=1)
    thresholds = thresholds if adjacent else [np.sort(values, axis=1) for values in thresholds]
    ability, likelihood = sd * rng.normal(size=(SIZE, responses.n_persons)), np.ones(SIZE)
    for p, i, score in zip(responses.person, responses.item, responses.score, strict=True):
        z = slope[:, [i]] * (ability[:, [p]] - thresholds[i])
        likelihood *= (1 - guessing[:, i]) * chance(z, score, adjacent) + guessing[:, i] * (score == 1)
    drawn = {"slope": slope, "threshold": np.hstack(thresholds), "guessing": guessing, "sd_ability": sd}
    return weighted({**drawn, "ability": ability}, likelihood)


def hierarchical_posterior(responses, options, rng):
    def spread(name, width=1):
        return np.abs(rng.normal(0, *options.prior(name).values, (SIZE, width)))

    n, grades = responses.n_items, responses.n_categories[0]
    raters = 1 if responses.rater is None else len(responses.rater.categories)
    drawn = {name: spread(name) for name in ("sd_ability", "sd_first", "sd_severity")}
    drawn["sd_step"] = spread("sd_step", n if options.step_sd == "item" else 1)
    centre, scale = options.prior("mean_first").values
    drawn["mean_first"] = centre + scale * rng.standard_cauchy((SIZE, 1))
    ability = drawn["sd_ability"] * rng.normal(size=(SIZE, responses.n_persons))
    drawn["ability"] = ability if options.centring == "soft" else around_zero(ability)
    drawn["severity"] = around_zero(drawn["sd_severity"] * rng.normal(size=(SIZE, raters)))
    first = drawn["mean_first"] + drawn["sd_first"] * rng.normal(size=(SIZE, n))
    steps = drawn["sd_step"][:, :, None] * np.abs(rng.normal(size=(SIZE, n, grades - 2)))
    thresholds = np.concatenate([first[:, :, None], steps], axis=2).cumsum(axis=2)
    rater = np.zeros(responses.score.size, int) if responses.rater is None else responses.rater.codes
    likelihood = np.ones(SIZE)
    for p, i, r, score in zip(responses.person, responses.item, rater, responses.score, strict=True):
        likelihood *= chance(drawn["ability"][:, [p]] - drawn["severity"][:, [r]] - thresholds[:, i], score)
    return weighted({**drawn, "threshold": thresholds.reshape(SIZE, -1)}, likelihood)


def gradings(rng, ability, thresholds, attempts, severity=None):
    """Simulated attempts by people chosen at random, at items chosen at random."""
    thresholds = np.asarray(thresholds)
    person, item = rng.integers(len(ability), size=attempts), rng.integers(len(thresholds), size=attempts)
    rater = rng.integers(1 if severity is None else len(severity), size=attempts)
    seen = np.asarray(ability)[person] - (0 if severity is None else np.asarray(severity)[rater])
    score = ((seen + rng.logistic(size=attempts))[:, None] > thresholds[item]).sum(axis=1)
    labels = tuple(map(str, range(1, thresholds.shape[1] + 2)))
    items = [irt.Item(f"A{index + 1}", labels) for index in range(len(thresholds))]
    raters = None if severity is None else pd.Categorical([f"R{code + 1}" for code in rater])
    return irt.Responses.from_answers(person, item, score, items, len(ability), rater=raters)
