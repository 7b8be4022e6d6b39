"""Cross-validation in a project file."""

from dataclasses import dataclass
from typing import Self

from irtdesk.project.saved.answers import FINDINGS
from irtdesk.project.saved.arrays import Array, within
from irtdesk.project.saved.forms import COUNT, Record, require
from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.findings import Finding
from irtdesk_engine.result import Fit
from irtdesk_engine.validation.answers import read_only
from irtdesk_engine.validation.folds import FOLDS, answers_of, result_key
from irtdesk_engine.validation.held_out import CrossValidation

_CERTAIN = 1.001


@dataclass(frozen=True)
class SavedValidation:
    """Without the answers, which are its fit's."""

    folds: int
    seed: int
    fold: Ints
    probabilities: Floats
    frequencies: Floats
    findings: tuple[Finding, ...]

    @classmethod
    def of(cls, result: CrossValidation) -> Self:
        return cls(result.folds, result.seed, result.fold, result.probabilities, result.frequencies, result.findings)

    def restore_to(self, fit: Fit) -> None:
        answers = answers_of(fit)
        size, width = answers.score.size, max(map(len, answers.labels))
        shapes = (size,), (size, width), (self.folds, len(answers.names), width)
        arrays = self.fold, self.probabilities, self.frequencies
        require(tuple(array.shape for array in arrays) == shapes, "a cross-validation is of other answers")
        is_dealt = FOLDS[0] <= self.folds <= FOLDS[1] and within(self.fold, 0, self.folds - 1)
        are_chances = within(self.probabilities, 0, _CERTAIN) and within(self.frequencies, 0, _CERTAIN)
        require(is_dealt and are_chances, "a fold or a chance is impossible")
        kept = read_only(self.fold), read_only(self.probabilities), read_only(self.frequencies)
        result = CrossValidation(self.folds, self.seed, answers, *kept, self.findings)
        fit.once(result_key(self.folds, self.seed), lambda: result)


VALIDATION = Record(
    "cross-validation",
    SavedValidation,
    {
        "folds": COUNT,
        "seed": COUNT,
        "fold": Array(1, "int8"),
        "probabilities": Array(2, "float32"),
        "frequencies": Array(3, "float64"),
        "findings": FINDINGS,
    },
)
