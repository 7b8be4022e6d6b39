from dataclasses import replace

import numpy as np
import pytest

import irtdesk_engine as irt
from irtdesk_engine.simulation.truth import Truth

QUICK = irt.BayesOptions(chains=2, draws=400)


def test_soft_centring_leaves_a_shift_that_is_reported_and_taken_out(stan):
    hard, soft = (
        irt.recover("hierarchical-binary", seed=3, bayes=replace(QUICK, centring=centring))
        for centring in ("hard", "soft")
    )
    shift = -irt.simulate("hierarchical-binary", seed=3).background["true_ability"].mean()
    assert abs(shift) > 0.15
    assert [hard.shifts[0], soft.shifts[0]] == pytest.approx([shift, shift], abs=0.04)
    assert soft.people == pytest.approx(hard.people, abs=0.06)
    assert f"{abs(soft.shifts[0]):.2f}" in soft.verdict
    assert soft.summary["rmse"]["theta"] < 0.15
    least, greatest, density = soft.histograms[0, :, 0], soft.histograms[0, :, 1], soft.histograms[0, :, 2:]
    assert density.mean(axis=1) * (greatest - least) == pytest.approx([1, 1, 1], abs=0.01)
    assert (least < soft.estimates[0, -3:, 1]).all() and (soft.estimates[0, -3:, 2] < greatest).all()


def test_hierarchical_intervals_cover_over_many_replications(stan):
    study = irt.recover(irt.Design("hierarchical", 12, 6, 3, attempts=1500), replications=12, bayes=QUICK)
    assert study.summary["coverage"][["theta", "b"]].between(0.82, 0.97).all()
    assert "not judged" in study.verdict


def test_raters_carry_over_from_a_fit(stan):
    truth = irt.Design("hierarchical", 20, 3, 3, attempts=3000).truth(np.random.default_rng(1))
    severity = np.array([-0.8, 0.1, 0.7])
    truth = replace(truth, raters=("A", "B", "C"), severity=severity, rater=np.arange(3000) % 3)
    fit = irt.fit(irt.simulate(truth), "hierarchical", bayes=replace(QUICK, step_sd="item"))
    assert Truth.of(fit).severity == pytest.approx(severity, abs=0.15)
    study = irt.recover(fit)
    assert study.summary["rmse"]["severity"] < 0.15
    assert study.targets.kinds.count("sd_step") == 3 and np.isfinite(study.histograms).all()


@pytest.mark.parametrize("model", ["rasch", "2pl", "3pl", "pcm", "gpcm", "grm"])
def test_each_stan_program_agrees_with_marginal_ml_on_the_same_data(stan, model):
    design = irt.Design(model, 600, 8 if model == "3pl" else 5, 2 if irt.MODELS[model].for_ratings else 3)
    sampled = irt.recover(design, method="bayes", bayes=replace(QUICK, draws=200))
    plain = irt.recover(design, replications=1)
    assert sampled.targets.kinds == plain.targets.kinds and not sampled.summary["lost"].any()
    assert np.abs(sampled.people - plain.people).mean() < 0.1
    assert np.median(np.abs(sampled.estimates - plain.estimates)) < 0.1


def test_a_study_never_downloads_stan_unasked(no_stan):
    with pytest.raises(irt.StanMissing):
        irt.recover("hierarchical-binary")
    assert not no_stan.exists()
