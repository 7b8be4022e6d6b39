"""The table of item parameters."""

import re
from collections.abc import Sequence

import pandas as pd

from irtdesk.content.common import item_colours
from irtdesk.content.summary import SIGNS
from irtdesk.content.table import Column, Table
from irtdesk.project.spec import Spec
from irtdesk_engine.findings import Finding
from irtdesk_engine.result import Fit

_TIPS = {
    "a": "Slope: how sharply the item separates people. Under 0.5 is weak. Below 0 the item runs backwards, "
    "and above 4 it probably repeats another.",
    "b": "Difficulty: the ability at which the curve is steepest. Beyond ±3, it says little about most people.",
    "c": "Guessing: the chance that the weakest people get it right. Above 0.35, the wrong options may be too obvious.",
    "a#": "The slope of one category. A larger value means that abler people choose it; only differences matter.",
    "b#": "Threshold: where on the scale the answers move up from one category to the next. Thresholds that are "
    "out of order, or very close, point to a category that is seldom used.",
    "d#": "The intercept of one category. A larger value means that it is chosen more often at ability 0.",
}
_SE_TIP = (
    "The standard error of {}: the true value is probably within two of these. Above 0.5, the estimate is rough. "
    "Blank if it is fixed or cannot be estimated."
)


def item_table(spec: Spec, fit: Fit, findings: Sequence[Finding]) -> Table:
    """Every item in the data. One that was dropped or could not be fitted has no parameters."""
    names = spec.data.responses.names
    frame = fit.items.reindex(list(names))
    keys = [key for key in frame.columns if not (key.startswith("se_") and _fixed(frame, key[3:]))]
    about: dict[str, list[Finding]] = {name: [] for name in names}
    for finding in findings:
        for name in set(finding.items).intersection(about):
            about[name].append(finding)
    frame = frame.reset_index(drop=True).assign(
        item=names,
        flag=[SIGNS[found[0].severity] if found else "" for found in about.values()],
        why=["\n\n".join(finding.message for finding in found) for found in about.values()],
        answers=spec.data.responses.category_counts.sum(axis=1),
    )
    columns = [
        Column("item", "Item", "Untick an item to refit without it."),
        Column("flag", "⚑", "Marks an item that a finding is about. Point at the mark to read it.", tip_key="why"),
        *(_parameter_column(key) for key in keys),
        Column("answers", "n", "How many answers the item has. Under 100, its parameters are rough.", ",.0f", True),
    ]
    return Table("Item parameters", frame, columns, item_colours(spec, names))


def _fixed(frame: pd.DataFrame, key: str) -> bool:
    return bool(frame[f"se_{key}"].isna().all() and frame[key].nunique() == 1)


def _parameter_column(key: str) -> Column:
    if key.startswith("se_"):
        return Column(key, f"SE {key[3:]}", _SE_TIP.format(key[3:]), ".2f", quiet=True)
    return Column(key, key, _TIPS.get(re.sub(r"\d+$", "#", key), ""), ".2f")
