import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irtdesk_engine as irt
import plain

THETA = np.linspace(-4, 4, 9)


@st.composite
def families(draw):
    model = draw(st.sampled_from(list(irt.MODELS)))
    family = irt.MODELS[model].family(2 if model in plain.BINARY else draw(st.integers(2, 6)))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    x = family.start(rng.uniform(20, 60, (3, family.n_categories)))
    return model, family, x + rng.uniform(-0.1, 0.1, x.shape)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(families())
def test_a_family_agrees_with_its_definition_and_its_own_derivatives(case):
    model, family, x = case
    probability, derivative = family.derivatives(x, THETA)
    for index in range(len(x)):
        item = {name: values[index] for name, values in family.report(x).items()}
        assert probability[index] == pytest.approx(plain.probabilities(model, item, THETA), abs=1e-12)
    numerical = plain.gradient(lambda nudge: family.probabilities(x + nudge, THETA), np.zeros(x.shape[1]))
    assert derivative == pytest.approx(numerical.transpose(1, 0, 2, 3), abs=1e-6)
    by_theta = plain.gradient(lambda nudge: np.log(family.probabilities(x, THETA + nudge)), np.zeros(1))[0]
    assert family.log_slopes(x, THETA) == pytest.approx(by_theta, abs=1e-6)
    assert family.probabilities(x + 0.7 * family.shift(x), THETA) == pytest.approx(family.probabilities(x, THETA + 0.7))
    if family.n_slopes:
        assert family.probabilities(x + family.stretch(x), THETA) == pytest.approx(family.probabilities(x, 2 * THETA))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(families(), st.sampled_from([0.5, 0.67]))
def test_thresholds_are_where_a_higher_score_has_the_chosen_probability(case, chance):
    model, family, x = case
    for own, places in zip(x, family.thresholds(x, chance), strict=True):
        above = 1 - family.probabilities(own[None], places)[0].cumsum(axis=0).diagonal()
        guess = family.report(own[None]).get("c", 0)
        assert above == pytest.approx(guess + (1 - guess) * chance, abs=1e-5), model
