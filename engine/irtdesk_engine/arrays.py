"""Names for the array types that the engine passes around, and a way of indexing them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]


def runs(firsts: Ints, lengths: Ints) -> Ints:
    """first, first + 1, … for each run, joined up."""
    return np.arange(lengths.sum()) + (firsts - np.cumsum(lengths) + lengths).repeat(lengths)
