"""Choosing the columns of groups, weights and clusters after a file has been read."""

from dataclasses import replace

import numpy as np
import pandas as pd

from irtdesk_engine.arrays import Floats
from irtdesk_engine.data.cells import value_of
from irtdesk_engine.data.groups import LEAST_GROUP, MOST_GROUPS, NO_GROUP, levels
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.errors import InputError


def with_design(
    responses: Responses, group: str | None = None, weight: str | None = None, cluster: str | None = None
) -> Responses:
    """The same responses with exactly these background columns in these roles."""
    if (group, weight, cluster) == (responses.group, responses.weight, responses.cluster):
        return responses
    weights = responses.weights if weight == responses.weight else _weights(responses, weight) if weight else None
    return replace(responses, group=group, weight=weight, weights=weights, cluster=cluster)


def design_columns(responses: Responses) -> dict[str, tuple[str, ...]]:
    """The background columns that could serve as "group", "weight" and "cluster", the likeliest groups first."""
    background = pd.DataFrame() if responses.background is None else responses.background
    roles: dict[str, list[str]] = {"group": [], "weight": [], "cluster": []}
    counts = {}
    for name, values in background.items():
        sizes = values.value_counts()
        sizes, column = sizes[sizes > 0], str(name)
        counts[column] = sizes.size
        # A group too small to fit is still offered, so that the fit can say what is wrong.
        if 2 <= sizes.size <= MOST_GROUPS and (sizes.size <= LEAST_GROUP or sizes.iloc[1] >= LEAST_GROUP):
            roles["group"].append(column)
        if 2 <= sizes.size < sizes.sum():
            roles["cluster"].append(column)
        if sizes.size > 1 and (_numbers(pd.Series(sizes.index[:100])) >= 0).all():
            roles["weight"].append(column)
    roles["group"].sort(key=counts.__getitem__)
    return {role: tuple(names) for role, names in roles.items()}


def _numbers(values: "pd.Series[float]") -> Floats:
    if pd.api.types.is_numeric_dtype(values):
        return np.asarray(values, np.float64)
    codes, distinct = pd.factorize(values)
    numbers = [number if isinstance(number := value_of(str(text)), float) else np.nan for text in distinct]
    return np.array([*numbers, np.nan])[codes]


def _weights(responses: Responses, column: str) -> Floats:
    if responses.background is None or column not in responses.background:
        raise InputError(f"There is no background column called {column}.")
    weights = _numbers(responses.background[column])
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        first = int(bad.argmax())
        typed = levels(responses.background.iloc[[first]], column)[1][0]
        has = f"no {column}" if typed == NO_GROUP else f"“{typed}” as {column}"
        raise InputError(f"Person {responses.ids[first]} has {has}, but a weight must be a number, 0 or more.")
    if not weights.any():
        raise InputError(f"All the weights in {column} are 0.")
    return weights / weights.mean()
