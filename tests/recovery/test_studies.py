from dataclasses import replace

import numpy as np
import pytest

import irtdesk_engine as irt
from irtdesk_engine.simulation.design import preset

Z = 1.6448536


def codes(study):
    return [finding.code for finding in study.findings]


@pytest.mark.parametrize(
    "design", [irt.Design("2pl", 2000, 20), irt.Design("grm", 2000, 10, 4), irt.Design("gpcm", 2000, 10, 4)], ids=str
)
def test_90_per_cent_intervals_cover_87_to_93(design):
    study = irt.recover(design, replications=200)
    assert list(study.summary.index) == ["theta", "a", "b"]
    assert study.summary["coverage"].between(0.87, 0.93).all()
    assert (study.summary["estimated"]["theta"], study.counts["sound"]) == (200 * 2000, 200)
    assert codes(study)[0] == "recovery_good"
    by_ability = study.by_ability["coverage"]
    assert max(by_ability.iloc[0], by_ability.iloc[-1]) < 0.8 < 0.9 < by_ability.iloc[5]


def test_a_rasch_model_fitted_to_widely_varying_slopes_visibly_fails():
    wrong, right = (irt.recover("varying-slopes", model=model, replications=30) for model in ("rasch", "2pl"))
    assert (codes(wrong)[0], codes(right)[0]) == ("recovery_fails", "recovery_good")
    assert wrong.verdict.startswith("The fit does not find the truth.")
    assert "gives every item the same slope" in wrong.verdict
    assert wrong.summary["coverage"]["b"] < 0.6
    assert (wrong.summary["rmse"] > right.summary["rmse"]).all()
    assert np.isnan(wrong.summary["coverage"]["a"])
    assert wrong.one(4).findings[0].code != "recovery_good"


def test_the_figures_are_those_of_a_plain_loop():
    study = irt.recover(irt.Design("2pl", 400, 8), replications=12, seed=5)
    truth = study.spec.truth()
    a, b = truth.parameters[:, 0], -truth.parameters[:, 1] / truth.parameters[:, 0]
    runs = {"a": [], "b": [], "theta": []}
    for number in range(12):
        responses, theta = truth.draw(study.spec.stream(1, number))
        fit = irt.fit(responses, "2pl")
        runs["a"].append([a, fit.items["a"], fit.items["se_a"]])
        runs["b"].append([b, fit.items["b"], fit.items["se_b"]])
        runs["theta"].append([theta, *fit.theta()])
    for kind, rows in runs.items():
        true, estimate, se = np.array(rows).transpose(1, 0, 2)
        error = estimate - true
        covered, squares = np.abs(error) <= Z * se, (error**2).mean(axis=1)
        r = [np.corrcoef(*pair)[0, 1] for pair in zip(true, estimate, strict=True)]
        wanted = {
            "bias": error.mean(),
            "mcse_bias": error.mean(axis=1).std(ddof=1) / 12**0.5,
            "median_bias": np.median(error.mean(axis=1)),
            "rmse": squares.mean() ** 0.5,
            "mcse_rmse": squares.std(ddof=1) / 12**0.5 / (2 * squares.mean() ** 0.5),
            "median_rmse": np.median(squares**0.5),
            "coverage": covered.mean(),
            "mcse_coverage": covered.mean(axis=1).std(ddof=1) / 12**0.5,
            "correlation": np.mean(r),
            "mcse_correlation": np.std(r, ddof=1) / 12**0.5,
            "within": np.quantile(np.abs(error), 0.9),
        }
        assert study.summary.loc[kind, list(wanted)].to_dict() == pytest.approx(wanted, abs=1e-7)
        if kind != "theta":
            items = study.by_item[study.by_item["kind"] == kind]
            assert items["bias"].to_numpy() == pytest.approx(error.mean(axis=0), abs=1e-7)
            assert items["median_rmse"].to_numpy() == pytest.approx(np.median(np.abs(error), axis=0), abs=1e-7)
            assert items["coverage"].to_numpy() == pytest.approx(covered.mean(axis=0))


def test_monte_carlo_errors_match_the_spread_between_seeds():
    truth = irt.recover(irt.Design("rasch", 200, 6), replications=1).spec.truth()
    rows = [irt.recover(truth, replications=12, seed=seed).summary.loc["b"] for seed in range(25)]
    for name in ("bias", "rmse", "coverage"):
        assert np.std([row[name] for row in rows]) / np.mean([row[f"mcse_{name}"] for row in rows]) == pytest.approx(
            1, abs=0.35
        )


@pytest.mark.parametrize("model", irt.MODELS)
def test_every_model_recovers_its_own_parameters(model):
    study = irt.recover(irt.Design(model, 1500, 10, ability_sd=1.2, missing=0.1), replications=10)
    assert study.counts["failed"] == 0
    assert study.summary.drop(index="sd_ability", errors="ignore")["coverage"].between(0.8, 0.98).all()
    assert ("sd_ability" in study.summary.index) == (model in ("rasch", "pcm", "rsm"))


@pytest.mark.parametrize(
    ("design", "model"),
    [
        (irt.Design("rasch", ability_sd=1.7), "2pl"),
        (irt.Design("2pl", slope=1.7, slope_spread=0), "rasch"),
        (irt.Design("rsm", n_items=8, ability_sd=0.7), "gpcm"),
        (irt.Design("gpcm", n_items=8), "nrm"),
        (irt.Design("hierarchical", n_items=8, categories=3, ability_sd=1.5), "grm"),
    ],
)
def test_another_model_that_is_also_true_is_put_on_the_true_scale(design, model):
    study = irt.recover(design, model=model, replications=20)
    assert len(study.summary) == 3
    assert study.summary["coverage"].drop("sd_ability", errors="ignore").between(0.83, 0.97).all()
    assert (study.summary["bias"].abs() < 0.01 + 3 * study.summary["mcse_bias"]).all()


def test_a_model_of_another_kind_is_held_to_the_truth_in_its_own_terms():
    study = irt.recover(irt.Design("grm", 300, 5, 4), model="gpcm", replications=1)
    item = study.spec.truth().calibration.blocks[0]
    for step, crossing in enumerate(study.targets.true[:3]):
        chances = item.family.probabilities(item.x[:1], np.array([crossing]))[0, :, 0]
        assert chances[step] == pytest.approx(chances[step + 1], rel=1e-3)
    assert "only thresholds and abilities are compared" in study.verdict


def test_one_replication_reports_its_shift_and_takes_it_out():
    design = irt.Design("rasch", 12, 6, attempts=6000)
    many, one = irt.recover(design, replications=3, seed=2), irt.recover(design, replications=1, seed=2)
    true = irt.simulate(design, seed=2).background["true_ability"]
    assert one.shifts[0] == pytest.approx(-true.mean(), abs=0.002)
    assert abs(one.shifts[0]) > 0.2 and f"{abs(one.shifts[0]):.2f}" in one.verdict
    assert many.estimates[0, :6, 0] - one.estimates[0, :6, 0] == pytest.approx(one.shifts[0])
    assert abs(one.summary["bias"]["b"]) < 0.08
    assert ((many.by_ability["high"] - many.by_ability["low"]) < 1).all() and len(many.by_ability) == 4
    assert one.summary.equals(many.one(0).summary)


def test_runaways_are_counted_and_kept_and_the_medians_stand_clear_of_them():
    study = irt.recover(irt.Design("2pl", 100, 10), priors="none", replications=40)
    slopes = study.estimates[:, study.targets.places["a"], 0]
    assert 0 < (slopes.max(axis=1) > 6).sum() <= study.counts["runaway"] == len(study.problems) < 20
    assert study.summary["estimated"]["a"] == 400
    assert study.summary["rmse"]["a"] > 2 * study.summary["median_rmse"]["a"]
    assert f"{study.counts['runaway']} of 40 replications had a runaway" in study.verdict


def test_failures_are_counted_with_their_reason():
    some = irt.recover(irt.Design("2pl", 8, 3, difficulty=2), replications=20)
    assert 0 < some.counts["failed"] < 20 and some.finished == 20
    assert some.summary["lost"]["b"] >= 3 * some.counts["failed"]
    assert "could not be fitted" in some.verdict and "at least" in some.verdict
    none = irt.recover(irt.Design("2pl", 100, 2), replications=3)
    assert (none.counts["failed"], codes(none)[0]) == (3, "recovery_fails")
    assert none.summary["bias"].isna().all()


def test_an_item_that_loses_a_category_is_not_matched_to_the_wrong_thresholds():
    study = irt.recover(irt.Design("grm", 60, 6, 7, threshold_span=6), replications=10)
    truth, lost = study.spec.truth(), np.isnan(study.estimates[:, study.targets.places["b"], 0]).reshape(10, 6, 6)
    short = [truth.draw(study.spec.stream(1, number))[0].n_used < 7 for number in range(10)]
    assert lost.any() and (lost == np.array(short)[:, :, None]).all()
    assert "lost_parameters" in codes(study)


@pytest.mark.parametrize("scores", ["wle", "ml", "map"])
def test_other_scores_can_be_checked(scores):
    study = irt.recover(irt.Design("2pl", 500, 12), scores=scores, replications=5)
    assert 0.85 < study.summary["coverage"]["theta"] < 0.97
    assert (study.summary["lost"]["theta"] > 0) == (scores == "ml")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: irt.Design(persons=1), "People must be a whole number from 2"),
        (lambda: irt.Design(n_items=10.5), "Items must be a whole number"),
        (lambda: irt.Design(missing=float("nan")), "Share missing must be a number"),
        (lambda: irt.Design(persons=2_000_000, n_items=100), "limit"),
        (lambda: irt.Design("2pl", categories=4), "graded response"),
        (lambda: irt.recover("questionnaire", model="rasch"), "two scores"),
        (lambda: irt.recover("quiz"), "no preset"),
        (lambda: irt.recover(np.eye(3)), "starts from a fit"),
        (lambda: irt.recover("exam", replications=-1), "Replications must be"),
        (lambda: irt.recover("exam", seed=-1), "seed"),
        (lambda: irt.recover("exam", priors="vague"), "no priors"),
        (lambda: irt.recover("hierarchical-binary", method="mml"), "only by the Bayesian"),
        (lambda: irt.recover(irt.Design("nrm"), method="bayes"), "only by marginal ML"),
        (lambda: irt.recover(replace(preset("exam"), n_items=5000), replications=10_000), "at most 1,000"),
    ],
)
def test_what_cannot_be_done_is_refused_at_once(make, message):
    with pytest.raises(irt.InputError, match=message):
        make()
