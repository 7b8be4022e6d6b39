"""PSIS-LOO and WAIC from log-likelihoods, and the ranking of densities."""

import numpy as np
import pytest
from scipy.stats import norm

from irtdesk_engine import rank_models
from irtdesk_engine.validation.density import Density
from irtdesk_engine.validation.psis import pareto_limit, pointwise

# From R's loo 2.9.0, by loo(t(logliks), r_eff = 1) and waic(t(logliks)).
R_LOO = {
    200: {
        "loo": [-0.12135316, -0.34235016, -1.14079424, -3.02021244, -8.47048514, -52.76622859],
        "k": [0.14613102, 0.08673149, 0.64770922, 0.54877843, 1.62454236, 5.59717843],
        "waic": [-0.12106358, -0.33860145, -1.13456817, -3.02081154, -7.97510704, -90.21607293],
        "total, se, p_loo": [-65.86142373, 50.71833396, 44.34279515],
    },
    4000: {
        "loo": [-0.13231529, -0.371196, -1.19829124, -4.90359338, -11.06804712, -69.75953256],
        "k": [0.53769614, 0.61066505, 0.77575868, 1.54103583, 1.76331514, 5.8780234],
        "waic": [-0.13164297, -0.35822181, -1.11177389, -3.08077067, -7.6850792, -87.29603788],
        "total, se, p_loo": [-87.4329756, 66.99650382, 66.16043789],
    },
}


def logliks(draws):
    rng = np.random.RandomState(7)  # whose stream, unlike a Generator's, never changes
    mean, sd = rng.normal(0, 0.45, draws), np.exp(rng.normal(0, 0.15, draws))
    return -0.5 * ((np.array([0.1, -0.6, 1.2, -2.0, 3.0, 7.0])[:, None] - mean) / sd) ** 2 - np.log(sd)


def density(values, unit="response", doubt=""):
    return Density("PSIS-LOO", unit, "same", np.asarray(values, float), doubt=doubt)


@pytest.mark.parametrize("draws", R_LOO)
def test_the_figures_are_those_of_r(draws):
    loo, k, lpd, variance = pointwise(logliks(draws))
    totals = [density(loo).total, density(loo).se, (lpd - loo).sum()]
    for found, expected in zip((loo, k, lpd - variance, totals), R_LOO[draws].values(), strict=True):
        assert found == pytest.approx(expected, abs=1e-7)


def test_it_estimates_the_exact_leave_one_out_density_of_a_normal_mean():
    rng = np.random.default_rng(0)
    y = rng.normal(size=100)
    loo, k, *_ = pointwise(norm.logpdf(y[:, None], rng.normal(y.mean(), 0.1, 4000)))
    assert loo == pytest.approx(norm.logpdf(y, (y.sum() - y) / 99, np.sqrt(1 + 1 / 99)), abs=0.015)
    assert k.max() < pareto_limit(4000) == 0.7 and pareto_limit(100) == 0.5


def test_a_certain_answer_is_harmless_and_a_stuck_chain_or_wild_weights_are_flagged():
    rng = np.random.default_rng(0)
    stuck = np.concatenate([np.full(500, -3.0), rng.uniform(-2, -1, 500)])
    loo, k, *_ = pointwise(np.array([np.zeros(1000), stuck, rng.normal(-5000, 900, 1000)]))
    assert (loo[0], k[0]) == (0, 0) and (k[1:] > 0.7).all() and np.isfinite(loo).all()
    assert loo[1] == pytest.approx(-np.log(np.exp(-stuck).mean()))


@pytest.mark.parametrize(
    ("gap", "se", "standing", "words"),
    [
        (1, 0.1, "as good", "equally well"),
        (1, 5, "too close to call", "too close"),
        (3.9, 0.1, "too close to call", "too close"),
        (9, 5, "too close to call", "too close"),
        (11, 5, "worse", "predicts best"),
    ],
)
def test_a_difference_counts_only_beyond_both_4_and_two_standard_errors(gap, se, standing, words):
    ranking = rank_models({"b": density([-20 - gap / 2 - se / 2, -20 - gap / 2 + se / 2]), "a": density([-20, -20])})
    assert list(ranking.table.loc["b", ["difference", "se_difference"]]) == pytest.approx([-gap, se])
    assert list(ranking.table["standing"].items()) == [("a", "best"), ("b", standing)]
    assert words in ranking.verdict and ranking.winner == "a" * (standing == "worse")


def test_people_are_not_ranked_against_responses_and_doubtful_figures_name_no_winner():
    good, bad = density([-1, -1]), density([-9, -9])
    ranking = rank_models({"a": bad, "b": density([-1, -1], "person")}, {"c": "not fitted"})
    assert list(ranking.table["note"]) == ["", "its unit is a person, not a response", "not fitted"]
    assert ranking.table["elpd"].count() == 1 and not ranking.winner
    ranking = rank_models({"a": density([-1, -1], doubt="high Pareto k"), "b": bad})
    assert not ranking.winner and "high Pareto k" in ranking.verdict
    assert rank_models({"a": good, "b": bad}).winner == "a" and rank_models({}).table.empty
