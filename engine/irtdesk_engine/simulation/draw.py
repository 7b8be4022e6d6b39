"""Simulated answers from a calibration."""

from dataclasses import replace

import numpy as np

from irtdesk_engine.arrays import Floats
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.models.calibration import Calibration

_BATCH = 200_000


def draw_answers(
    design: Responses, calibration: Calibration, theta: Floats, rng: np.random.Generator, severity: Floats | None = None
) -> Responses:
    """New scores for every answer in `design`, so with its missing pattern and its repeated attempts.

    `severity` is for each of the design's raters, and is taken off the θ of those whom they grade.
    """
    score, person = np.zeros(design.score.size, np.int8), design.person
    for first in range(0, score.size, _BATCH):
        answers = slice(first, first + _BATCH)
        seen = theta[person[answers]]
        if severity is not None and design.rater is not None:
            seen -= severity[design.rater.codes[answers]]
        probabilities = calibration.answer_probabilities(design.item[answers], seen)
        luck = rng.random(len(probabilities))
        for column in probabilities.T[:-1]:
            luck -= column
            score[answers] += luck > 1e-12
    items = tuple(replace(item, options=(), key=()) if item.key else item for item in design.items)
    return replace(design, items=items, score=score, option=None, findings=())
