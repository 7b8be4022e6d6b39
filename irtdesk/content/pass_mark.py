"""The pass mark, which is set on the full test's scale, and who reaches it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtdesk.content.scale import ability_text, decimals, score_name
from irtdesk.content.table import Column, number
from irtdesk.project.results import Context, NotSampled
from irtdesk_engine.analysis.conventions import Metric
from irtdesk_engine.analysis.decisions import decisions, passing_total, raw_cuts
from irtdesk_engine.analysis.linking import Linked, linked
from irtdesk_engine.analysis.raw_scores import raw_scores
from irtdesk_engine.arrays import Floats
from irtdesk_engine.errors import InputError
from irtdesk_engine.findings import counted
from irtdesk_engine.progress import Progress
from irtdesk_engine.result import Fit

RESULT = Column("result", "Result", "Whether the person's EAP score reaches the pass mark.")


@dataclass(frozen=True)
class MarkChoices:
    """What the controls for a pass mark or a target need, in the units shown."""

    middle: float
    sd: float
    decimals: int
    unit: str
    """'θ' or 'score'."""
    raw_cuts: Floats
    """The pass mark for each raw score on the full test, from 1 up. Empty if raw scores give none."""
    passing_total: float


@dataclass(frozen=True)
class Outcome:
    marks: MarkChoices
    line: str = ""
    results: "pd.Categorical[str] | None" = None
    cut: float | None = None
    """On the current fit's θ."""


def full_test(context: Context) -> tuple[Fit, Metric]:
    """The fit with nothing dropped, whose scale every comparison is on."""
    try:
        full = context.fit_of(context.spec.dropping(()))
    except NotSampled:
        raise
    except InputError as error:
        raise InputError(f"The full test cannot be fitted, so there is nothing to compare with. {error}") from error
    return full, Metric.of(full, context.reporting)


def mark_choices(full: Fit, metric: Metric, progress: Progress) -> MarkChoices:
    (mean, sd), test = full.overall_moments, Linked(full)
    total = np.nan if metric.cut is None else passing_total(test, metric.cut, progress)
    cuts = np.empty(0) if metric.cut is None else metric.score(raw_cuts(test, progress))
    return MarkChoices(metric.score(mean), metric.score.spread(sd), decimals(metric), score_name(metric), cuts, total)


def outcome(context: Context) -> Outcome:
    """As on the Drop-out page. If the full test has no fit, the mark is on this test's own scale."""
    fit, progress = context.fit, context.progress
    try:
        full, metric = full_test(context)
    except InputError:
        full, metric = fit, context.metric
    marks = mark_choices(full, metric, progress)
    if metric.cut is None:
        return Outcome(marks)
    test = linked(fit, full, progress)
    decided, cut = decisions(test, metric.cut, progress), float(test.link.back(metric.cut))
    parts = [f"{decided.passes.sum():,} pass and {decided.fails.sum():,} fail."]
    total = passing_total(test, metric.cut, progress)
    if full is not fit:
        score = ability_text(context.metric, cut)
        here = [score] * (score != ability_text(metric, metric.cut))
        here += [f"a raw {total:.0f} of {fit.fitted.most_points.sum():,}"] * bool(np.isfinite(total))
        either = " or ".join(here)
        parts.append(f"The mark is set on the full test{f', and is {either} on this one' * bool(here)}.")
    if np.isfinite(total):
        raw = raw_scores(fit.fitted)
        complete = (raw["answered"] == fit.fitted.n_items).to_numpy()
        if differ := int((complete & ((raw["raw"] >= total).to_numpy() != decided.passes)).sum()):
            parts.append(f"Going by raw scores alone would change {counted(differ, 'result')}.")
    return Outcome(marks, " ".join(parts), decided.results, cut)


def pass_mark_sentence(context: Context) -> str:
    """For a reader who does not see the controls. Empty if there is no mark."""
    if (mark := context.reporting.pass_mark) is None:
        return ""
    found = outcome(context)
    marks = found.marks
    raw = f", or a raw {marks.passing_total:.0f} of {marks.raw_cuts.size:,}" * bool(np.isfinite(marks.passing_total))
    return f"The pass mark is {marks.unit} {number(mark, f'.{marks.decimals}f')}{raw}. {found.line}"
