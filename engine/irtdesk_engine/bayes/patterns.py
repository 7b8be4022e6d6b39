"""People who gave the same answers, taken together, and their likelihood with θ integrated out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from irtdesk_engine.arrays import Floats, Ints, runs
from irtdesk_engine.compiled import in_parallel, kernel
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.mml.e_step import LEAST_PROBABILITY
from irtdesk_engine.mml.grid import Grid
from irtdesk_engine.mml.lanes import WIDTH, aligned, lane_sum, load, spread, store
from irtdesk_engine.mml.phrases import Chunk, pack
from irtdesk_engine.models.calibration import Calibration

# A product of likelihoods is rescaled after this many phrases, long before it could underflow.
_PHRASES_AT_ONCE = 8


@dataclass(frozen=True, eq=False)
class Patterns:
    responses: Responses
    """With a row for each pattern in place of each person."""
    frequency: Ints

    @classmethod
    def of(cls, responses: Responses) -> tuple[Self, Ints]:
        """The distinct patterns, and which of them each person who answered gave."""
        # Sums of random 64-bit marks tell patterns apart without a table of everyone's answers.
        marks = np.random.default_rng(0).integers(-(2**63), 2**63, responses.category_counts.shape)
        answering = np.flatnonzero(responses.answered)
        sums = responses.per_person(marks[responses.item, responses.score])[answering]
        _, example, of_person, frequency = np.unique(sums, return_index=True, return_inverse=True, return_counts=True)
        return cls(_rows(responses, answering[example]), frequency), of_person

    @property
    def size(self) -> int:
        return self.frequency.size

    def take(self, which: Ints) -> Self:
        return type(self)(_rows(self.responses, which), self.frequency[which])

    def logliks(self, calibration: Calibration, grid: Grid) -> Floats:
        """Each pattern's marginal log-likelihood."""
        return self._integrate(calibration, grid, np.empty((self.size, 0)))

    def posteriors(self, calibrations: Iterable[Calibration], grid: Grid) -> Floats:
        """[pattern, node]: the mean, over the calibrations, of each pattern's posterior of θ."""
        mass = np.zeros((self.size, grid.size + -grid.size % WIDTH))
        for calibration in calibrations:
            self._integrate(calibration, grid, mass)
        mass /= mass[0].sum()
        return mass[:, : grid.size]

    @cached_property
    def _chunks(self) -> list[Chunk]:
        return pack(self.responses, np.append(0, self.responses.n_categories.cumsum()))

    def _integrate(self, calibration: Calibration, grid: Grid, mass: Floats) -> Floats:
        nodes, logliks = grid.size + -grid.size % WIDTH, np.empty(self.size)
        probability, prior = np.zeros((calibration.first_row[-1], nodes)), np.zeros(nodes)
        np.maximum(calibration.probabilities(grid.theta), LEAST_PROBABILITY, out=probability[:, : grid.size])
        prior[: grid.size] = grid.normal(calibration.latent_mean, calibration.latent_sd)

        def run(chunk: Chunk) -> None:
            phrases = chunk.members, chunk.member_starts, chunk.phrases, chunk.phrase_starts
            table = aligned(chunk.member_starts.size, nodes)
            _integrate(probability, prior, *phrases, table, logliks[chunk.persons], mass[chunk.persons])

        in_parallel(run, self._chunks)
        return logliks


def _rows(responses: Responses, persons: Ints) -> Responses:
    lengths = responses.answered[persons]
    answers = runs(responses.starts[persons], lengths)
    return Responses(responses.items, np.append(0, lengths.cumsum()), responses.item[answers], responses.score[answers])


@kernel
def _integrate(
    probability: Floats,
    prior: Floats,
    members: Ints,
    member_starts: Ints,
    phrases: Ints,
    phrase_starts: Ints,
    table: Floats,
    logliks: Floats,
    mass: Floats,
) -> None:
    """`table` holds each phrase's likelihood, and then the product in hand. Posteriors are added to `mass`, if any."""
    nodes, n_phrases = prior.size, member_starts.size - 1
    joint = n_phrases * nodes
    for phrase in range(n_phrases):
        for node in range(0, nodes, WIDTH):
            lane = spread(1.0)
            for member in range(member_starts[phrase], member_starts[phrase + 1]):
                lane = lane * load(probability, members[np.uint64(member)] * nodes + node)
            store(table, phrase * nodes + node, lane)

    for person in range(logliks.size):
        start, stop = phrase_starts[person], phrase_starts[person + 1]
        loglik, total = 0.0, 1.0
        for first in range(start, stop, _PHRASES_AT_ONCE):
            running, scale = spread(0.0), spread(1 / total)
            for node in range(0, nodes, WIDTH):
                lane = load(prior, node) if first == start else load(table, joint + node) * scale
                for use in range(first, min(first + _PHRASES_AT_ONCE, stop)):
                    lane = lane * load(table, phrases[np.uint64(use)] * nodes + node)
                store(table, joint + node, lane)
                running = running + lane
            total = max(lane_sum(running), 1e-300)
            loglik += np.log(total)
        logliks[person] = loglik
        for node in range(0, mass.shape[1], WIDTH):
            place = person * nodes + node
            store(mass, place, load(mass, place) + load(table, joint + node) * spread(1 / total))
