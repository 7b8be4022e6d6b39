"""The table that turns a raw score into a score on the scale."""

from dataclasses import dataclass

from irtdesk.content.common import whole_test_note
from irtdesk.content.figure import Axis, Band, Line, Plot, Points
from irtdesk.content.scale import ability_axis, scale_columns
from irtdesk.content.table import Column, Table
from irtdesk.project.results import Context
from irtdesk_engine.analysis.score_table import score_table
from irtdesk_engine.models import HIERARCHICAL

_RAW = Column("raw", "Raw", "The total on all the fitted items, each answered once and counted from 0.", ",.0f")
_COLUMNS = (
    Column("theta", "θ", "The score of someone known only by this total. Blank where the method gives none.", ".2f"),
    Column("se", "SE", "The standard error of that score. Above 0.5 is rough.", ".2f", quiet=True),
    Column("percentile", "Percentile", "By the model: the share below this total, and half of those on it.", ".1f"),
    Column("people", "People", "How many had this total, of those who answered every item once.", ",.0f", True),
)


@dataclass(frozen=True)
class ScoreTableContent:
    table: Table
    plot: Plot


def score_table_content(context: Context, method: str = "eap") -> ScoreTableContent:
    fit, metric = context.fit, context.metric
    frame = score_table(fit, method, context.progress)
    raw, theta, se = (frame[key].to_numpy(float) for key in ("raw", "theta", "se"))
    # Under cumulative logits, even equal slopes do not make the total of ratings sufficient.
    if fit.model.has_slopes or (fit.model is HIERARCHICAL and not fit.fitted.is_binary):
        note = "People's own scores vary about these, as it also matters which items went well."
    else:
        note = "In this model, everyone with the same total on the same items has the same score."
    marks = [
        Band(raw, theta - se, theta + se, name="± 1 standard error"),
        Line(raw, theta, width=1.5),
        *([Points(raw, theta, size=5)] if raw.size <= 100 else []),
    ]
    return ScoreTableContent(
        Table(
            "Raw score to scale", frame.assign(**metric.scores(theta, se)), [_RAW, *scale_columns(metric), *_COLUMNS]
        ),
        Plot(
            "From raw score to scale",
            Axis(
                "Raw score" + ", with each item's lowest answer as 0" * (not fit.fitted.is_binary),
                names=[f"{total:.0f}" for total in raw] if raw.size <= 10 else (),
            ),
            ability_axis(metric, detail=method.upper()),
            marks,
            note=note + whole_test_note(fit, "Totals"),
        ),
    )
