"""Each person's score, and how it relates to their raw score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from irtdesk.content.credible import interval_columns, interval_plot, rater_plot
from irtdesk.content.data import background_columns, person_column
from irtdesk.content.figure import Axis, Plot, Rule, scatter
from irtdesk.content.pass_mark import RESULT, Outcome, outcome
from irtdesk.content.person_fit import PERSON_FIT_COLUMNS, person_fit_frame
from irtdesk.content.scale import ability_axis, error_axis, scale_columns
from irtdesk.content.table import Column, Table, number, shown
from irtdesk.project.results import Context
from irtdesk_engine.analysis.raw_scores import raw_scores, standardised
from irtdesk_engine.analysis.reliability import empirical_reliability
from irtdesk_engine.arrays import Bools
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.findings import counted

_MOST_GROUPS = 60
_DIAGONAL = "On the diagonal, both are equally many SDs from the mean."
_COLUMNS = (
    Column("theta", "θ", "The person's estimated ability. Blank if their answers give no score.", ".2f"),
    Column(
        "se",
        "SE",
        "The standard error of θ: the truth is probably within two of these. Above 0.5 is rough.",
        ".2f",
        True,
    ),
    Column("raw", "Raw", "The sum of the person's scores on the fitted items, each counted from 0.", ",.0f"),
    Column("possible", "Out of", "The highest raw score possible on the items that they answered.", ",.0f", True),
    Column("z", "Raw z", "Raw ÷ Out of, in standard deviations from the mean of the reference people.", ".2f"),
)


@dataclass(frozen=True)
class Reference:
    """The people who have one value in a background column."""

    column: str
    value: str

    def __str__(self) -> str:
        return f"{self.column}: {self.value}"


@dataclass(frozen=True)
class PeopleContent:
    table: Table
    against_raw: Plot
    """Or the raters' severities, if the fit has them: raw scores from different raters are not comparable."""
    precision: Plot
    references: tuple[Reference, ...]
    """The groups on which raw scores could be standardised."""
    outcome: Outcome


def people_content(context: Context, method: str = "eap", reference: Reference | None = None) -> PeopleContent:
    fit, metric = context.fit, context.metric
    responses, groups = fit.responses, _groups(fit.responses)
    theta, se = fit.theta(method, context.progress)
    raw = raw_scores(fit.fitted).join(person_fit_frame(context))
    members = groups.get(reference) if reference else None
    z = standardised(raw["share"].to_numpy(), members)
    background = background_columns(responses)
    abilities = fit.abilities(context.progress) if method == "eap" else None
    ends = interval_columns(context, abilities) if abilities else []
    passing = outcome(context)
    marked: list[tuple[Column, Any]] = [] if passing.results is None else [(RESULT, passing.results)]
    frame = raw.assign(
        id=responses.ids,
        **metric.scores(theta, se),
        z=z,
        **{column.key: values for column, values in (*marked, *ends, *background)},
    )
    scored = [*scale_columns(metric), *_COLUMNS[:2], *(column for column, _ in ends), *_COLUMNS[2:]]
    others = [*PERSON_FIT_COLUMNS, *(column for column, _ in background)]
    table = Table("Scores", frame, [person_column(responses), *(column for column, _ in marked), *scored, *others])

    on = "everyone" if members is None else str(reference)
    mean, sd = fit.overall_moments
    cut = [] if passing.cut is None else [Rule(y=passing.cut, name="Pass mark", colour="warning")]
    against_raw = Plot(
        "Ability against raw score",
        Axis(f"Raw score, standardised on {on}"),
        ability_axis(metric, detail=method.upper()),
        [Rule(y=mean, slope=sd), scatter(z, theta, responses.ids), *cut],
        note=_DIAGONAL if np.isfinite(z).any() else "These people's raw scores do not vary.",
    )
    reliability, unscored = empirical_reliability(fit, method, context.progress), int(np.isnan(theta).sum())
    notes = [f"Empirical reliability {number(reliability)}."] if np.isfinite(reliability) else []
    if unscored:
        notes.append(f"No score for {counted(unscored, 'person', 'people')}.")
    precision = Plot(
        "How sure each score is",
        ability_axis(metric, detail=method.upper()),
        error_axis(metric),
        [scatter(theta, se, responses.ids)],
        note=" ".join(notes),
    )
    if abilities:
        precision = interval_plot(context, abilities, " ".join(notes))
    return PeopleContent(table, rater_plot(context) or against_raw, precision, tuple(groups), passing)


def _groups(responses: Responses) -> dict[Reference, Bools]:
    groups = {}
    for column, values in background_columns(responses):
        codes, distinct = pd.factorize(pd.Series(values), sort=True)
        if 1 < len(distinct) <= _MOST_GROUPS:
            for code, value in enumerate(distinct):
                if (members := codes == code).sum() > 1:
                    groups[Reference(column.title, shown(value))] = members
    return groups
