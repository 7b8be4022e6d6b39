from dataclasses import replace

import numpy as np
import pytest

import irtdesk_engine as irt

DESIGN = irt.Design("2pl", 500, 10)


@pytest.fixture(scope="module")
def plan():
    return irt.plan(DESIGN, within=0.2, replications=30)


def within(design, kind):
    return np.mean([irt.recover(design, replications=12, seed=seed).summary["within"][kind] for seed in range(5)])


def test_the_people_that_it_asks_for_meet_the_target(plan):
    assert within(replace(DESIGN, persons=plan.needed), "b") == pytest.approx(0.2, abs=0.025)
    assert plan.verdict.startswith(
        f"With 10 items, you need about {plan.needed:,} people for difficulties within ±0.2."
    )


def test_a_target_for_abilities_is_answered_in_items(plan):
    aimed = plan.aiming(0.6, "theta")
    assert within(replace(DESIGN, n_items=aimed.needed), "theta") == pytest.approx(0.6, abs=0.03)
    assert f"about {aimed.needed} items for abilities" in aimed.verdict


def test_errors_fall_as_theory_says():
    """Rasch items of difficulty 0: var b = (1/E[p(1 − p)] + σ²)/N, the σ² being the doubt about the origin."""
    theta = np.random.default_rng(1).normal(size=100_000)
    variance = 1 / np.mean(0.25 / np.cosh(theta / 2) ** 2) + 1
    curve = irt.plan(irt.Design("rasch", 200, 20, difficulty_sd=0), replications=20).curve("persons", "b")
    ratios = curve["error"] / (1.645 * np.sqrt(variance / curve["persons"]))
    assert ratios.mean() == pytest.approx(1, abs=0.05)
    assert ratios.between(0.8, 1.2).all()


def test_targets_beyond_the_sizes_tried(plan):
    largest = plan.curve("persons", "b").iloc[-1]
    tight = plan.aiming(largest["error"] / 2)
    assert tight.needed == pytest.approx(4 * largest["persons"], rel=0.06) and "projected" in tight.verdict
    assert "even 50 people are enough" in plan.aiming(4).verdict


def test_no_sample_mends_the_wrong_model():
    plan = irt.plan(irt.Design(n_items=10, slope_spread=0.6), model="rasch", replications=5)
    assert (plan.needed, plan.kinds) == (None, ["b", "theta"])
    assert "more people alone will not" in plan.verdict


def test_a_plan_stopped_before_its_larger_sizes_does_not_call_the_target_hopeless(plan):
    begun = np.arange(len(plan.sizes)) < 2
    stopped = replace(plan, done=plan.done * begun, errors=plan.errors * begun[:, None, None])
    assert stopped.verdict == "Too few replications finished to give an answer."


def test_like_my_data_tries_its_own_size_and_lost_estimates_count_as_misses():
    plan = irt.plan(irt.fit(irt.simulate(irt.Design("grm", 333, 5, 6, threshold_span=7))), replications=4)
    curve = plan.curve("persons", "b").set_index("persons")["error"]
    assert np.isinf(curve[50]) and 333 in curve.index and curve[5000] < 0.4


@pytest.mark.parametrize("options", [{"within": 0}, {"kind": "c"}, {"replications": 501}])
def test_a_bad_target_is_refused_before_any_work(options):
    with pytest.raises(irt.InputError):
        irt.plan(DESIGN, **options)
