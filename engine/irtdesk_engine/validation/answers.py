"""The answers that were predicted, as plain values that a result can carry with it."""

import hashlib
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.data.responses import Responses

Array = TypeVar("Array", bound=np.ndarray)


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True, eq=False, repr=False)
class Answers:
    key: str
    """Equal for the same people's answers to the same items, weighted alike, in whatever order the scales run."""
    ids: tuple[str, ...]
    names: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    raters: tuple[str, ...]
    person: Ints
    """This and the rest are for each answer."""
    item: Ints
    score: Ints
    rater: Ints | None
    weights: Floats | None

    @classmethod
    def of(cls, responses: Responses) -> Self:
        person, rater, item, score = responses.person, responses.rater, responses.item, responses.score
        weights = None if responses.weights is None else read_only(responses.weights[person])
        digest = hashlib.sha256(repr(responses.names).encode())
        weighting = np.empty(0) if weights is None else weights.round(9)
        for part in (person, item, responses.fingerprints[item, score], weighting):
            digest.update(np.ascontiguousarray(part).data)
        return cls(
            digest.hexdigest(),
            tuple(responses.ids),
            responses.names,
            tuple(one.labels for one in responses.items),
            () if rater is None else tuple(map(str, rater.categories)),
            read_only(person),
            read_only(item),
            read_only(score),
            None if rater is None else read_only(rater.codes),
            weights,
        )

    def labelled(self, score: Ints) -> pd.Categorical:
        """A score for each answer, as its item's label."""
        codes, labels = pd.factorize(pd.Index([label for scale in self.labels for label in scale]))
        first = np.cumsum([0, *map(len, self.labels)], dtype=np.int32)
        return pd.Categorical.from_codes(codes.astype(np.int32)[first[self.item] + score], labels)

    def table(self) -> pd.DataFrame:
        """A row for each answer: `id`, `item`, `rater` if there are raters, `answer` and `score`."""
        codes, ids = pd.factorize(pd.Index(self.ids))
        who = {
            "id": pd.Categorical.from_codes(codes.astype(np.int32)[self.person], ids),
            "item": pd.Categorical.from_codes(self.item, pd.Index(self.names), ordered=True),
        }
        if self.rater is not None:
            who["rater"] = pd.Categorical.from_codes(self.rater, pd.Index(self.raters))
        return pd.DataFrame({**who, "answer": self.labelled(self.score), "score": self.score})
