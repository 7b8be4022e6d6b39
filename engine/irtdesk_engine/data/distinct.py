"""People who gave the same answers, for whom work need be done only once."""

import numpy as np

from irtdesk_engine.arrays import Ints, runs
from irtdesk_engine.data.responses import Responses


def answers_at(responses: Responses, persons: Ints) -> Responses:
    """The bare answers of these people, who may repeat."""
    lengths = responses.answered[persons]
    answers = runs(responses.starts[persons], lengths)
    return Responses(responses.items, np.append(0, lengths.cumsum()), responses.item[answers], responses.score[answers])


def distinct(responses: Responses, group: Ints | int = 0) -> tuple[Ints, Ints]:
    """One person for each pattern of answers in each group, and the pattern of each person who answered."""
    # Sums of random 64-bit marks tell patterns apart without a table of everyone's answers.
    marks = np.random.default_rng(0).integers(-(2**63), 2**63, responses.category_counts.shape)
    answering = np.flatnonzero(responses.answered)
    sums = responses.per_person(marks[responses.item, responses.score]) + group
    _, example, of_person = np.unique(sums[answering], return_index=True, return_inverse=True)
    return answering[example], of_person
