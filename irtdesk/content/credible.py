"""Credible intervals on people and raters, for the pages that show any fit."""

from collections.abc import Sequence

import numpy as np

from irtdesk.content.figure import Axis, Band, Line, Mark, Plot, Points, Rule
from irtdesk.content.scale import ability_axis, score_format
from irtdesk.content.table import Column
from irtdesk.project.results import Context
from irtdesk_engine.analysis.linking import Linear
from irtdesk_engine.arrays import Floats
from irtdesk_engine.bayes.summaries import Abilities

BAND = "95% credible band"
MOST_NAMED = 40
_MOST_POINTS = 300


def interval_columns(context: Context, abilities: Abilities) -> list[tuple[Column, Floats]]:
    metric, hint = context.metric, "The {} end of the 95% credible interval, on the scale on which scores are shown."
    return [
        (Column(key, title, hint.format(end), score_format(metric), True), metric.score(values))
        for key, title, end, values in zip(
            ("low", "high"), ("2.5%", "97.5%"), ("lower", "upper"), abilities.interval(), strict=True
        )
    ]


def ranked_people(abilities: Abilities, ids: Sequence[str], written: bool = False) -> tuple[list[Mark], list[str]]:
    """People from the lowest up, each with a 95% interval, and their names if there are few enough to show."""
    order = np.argsort(abilities.mean, kind="stable")[: np.count_nonzero(np.isfinite(abilities.mean))]
    ranks = np.linspace(0, order.size - 1, min(order.size, _MOST_POINTS)).round()
    rows = order[ranks.astype(np.intp)]
    mean, (low, high) = abilities.mean[rows], (end[rows] for end in abilities.interval())
    if order.size > _MOST_POINTS:
        return [Band(ranks, low, high), Line(ranks, mean)], []
    names = [ids[row] for row in rows.tolist()]
    few = order.size <= MOST_NAMED
    return [
        Points(ranks, mean, low, high, labels=names, texts=names * written, size=6 if few else 3)
    ], names if few else []


def interval_plot(context: Context, abilities: Abilities, note: str) -> Plot:
    marks, names = ranked_people(abilities, context.fit.responses.ids)
    x = Axis("People, lowest first", names=names)
    return Plot("Each person's 95% credible interval", x, ability_axis(context.metric), marks, note=note)


def rater_plot(context: Context) -> Plot | None:
    fit = context.fit
    if fit.fitted.rater is None or not (checks := fit.sampler(context.progress)):
        return None
    table = checks.table[checks.table["variable"] == "severity"].sort_values("mean")
    if table.empty:
        return None
    names = [str(fit.fitted.rater.categories[element]) for element in table["element"]]
    mean, low, high = table[["mean", "low", "high"]].to_numpy().T
    return Plot(
        "Each rater's severity, with 95% interval",
        Axis("Raters, most lenient first", names=names),
        Axis("Severity", shown=Linear(0, context.metric.score.unit)),
        [Rule(), Points(np.arange(len(names), dtype=np.float64), mean, low, high, labels=names, colour=1)],
        note="A severe rater gives lower grades. The scores allow for who graded each person.",
    )
