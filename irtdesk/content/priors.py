"""A prior as a small plot, and the name of the parameter that it is on."""

import numpy as np

from irtdesk.content.figure import Axis, Band, Line, Plot
from irtdesk_engine.bayes.options import DEFAULT_PRIORS, Prior
from irtdesk_engine.data.responses import Responses

_FOR_RATINGS = {"mean_first": "Mean first threshold", "sd_first": "SD of first thresholds"}


def prior_title(name: str, responses: Responses) -> str:
    """An item with more than two grades has no one difficulty: the hierarchical model pools its first threshold."""
    graded = responses.n_categories.max() > 2
    return _FOR_RATINGS[name] if graded and name in _FOR_RATINGS else DEFAULT_PRIORS[name].title


def in_a_sentence(title: str) -> str:
    return title if title.startswith("SD") else title.lower()


def retitled(label: str, name: str, responses: Responses) -> str:
    """The sampler's label for an element of the parameter `name`, in the words of `prior_title`."""
    return in_a_sentence(prior_title(name, responses)) if name in _FOR_RATINGS else label


def prior_plot(prior: Prior) -> Plot:
    x, height = prior.curve()
    marks = [Band(x, np.zeros_like(x), height), Line(x, height)]
    return Plot("", Axis("", (min(float(x[0]), 0.0), float(x[-1]))), Axis("", (0, 1.1), names=("",)), marks)
