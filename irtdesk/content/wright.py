"""The Wright map: people and items on one scale."""

from itertools import compress

import numpy as np

from irtdesk.content.common import item_colours
from irtdesk.content.credible import MOST_NAMED, ranked_people
from irtdesk.content.figure import Axis, Bars, Line, Mark, Plot, Points, Rule
from irtdesk.content.scale import ability_axis
from irtdesk.project.results import Context
from irtdesk_engine.analysis.curves import theta_range, thresholds
from irtdesk_engine.bayes.bands import threshold_intervals
from irtdesk_engine.data.responses import Item
from irtdesk_engine.findings import listing


def wright_map(context: Context, by_difficulty: bool = True, individuals: bool = True) -> Plot:
    """Without `individuals`, even a few people are shown only as counts."""
    fit, probability = context.fit, context.reporting.probability
    theta = fit.theta("eap", context.progress)[0]
    theta = theta[np.isfinite(theta)]
    places = thresholds(fit, probability)
    middles = [float(np.median(steps)) if steps.size else np.inf for steps in places]
    order = np.argsort(middles, kind="stable") if by_difficulty else np.arange(len(places))
    names, places = [fit.fitted.names[item] for item in order], [places[item] for item in order]

    column = np.repeat(np.arange(len(names)), [steps.size for steps in places])
    heights, owners = np.concatenate(places), [names[item] for item in column]
    # Far-off items are marked at the edge, so that they do not squash the people.
    least, most = theta_range(fit)
    shown = np.concatenate([theta, heights[(heights > least - 1) & (heights < most + 1)]])
    low, high = float(shown.min()) - 0.3, float(shown.max()) + 0.3
    intervals, abilities = threshold_intervals(fit, probability), fit.abilities(context.progress)
    if intervals and abilities:
        ends = np.hstack([*intervals, *([np.array(abilities.interval())] if theta.size <= MOST_NAMED else [])])
        low = min(low, max(float(np.nanmin(ends)) - 0.1, low - 1.5))
        high = max(high, min(float(np.nanmax(ends)) + 0.1, high + 1.5))
    beyond = list(dict.fromkeys(owners[row] for row in np.flatnonzero((heights < low) | (heights > high))))

    rating = heights.size > len(names)
    steps = [label for item in order for label in _steps(fit.fitted.items[item])]
    mean = float(theta.mean())
    marks: list[Mark] = [Rule(y=mean, name="The people's mean")]
    if rating:
        stems = np.array(
            [(values.min(), values.max(), np.nan) if values.size else (np.nan,) * 3 for values in places]
        ).ravel()
        marks.append(Line(np.repeat(np.arange(len(names), dtype=float), 3), stems, width=0.7, colour="muted"))
    lows, highs = np.hstack([intervals[item] for item in order]) if intervals else (None, None)
    marks.append(
        Points(
            column.astype(float),
            heights,
            lows,
            highs,
            labels=[f"{name}: {step} or higher" for name, step in zip(owners, steps, strict=True)] if rating else (),
            items=owners,
            colours=item_colours(context.spec, owners),
            texts=[step if len(step) <= 3 else "" for step in steps] if rating else (),
            size=9 if heights.size <= 60 else 7 if heights.size <= 300 else 4,
        )
    )
    counts, edges = np.histogram(theta, int(np.clip(np.sqrt(theta.size), 10, 40)), (low, high))
    people = [Bars(edges, counts.astype(float), horizontal=True), Rule(y=mean)]
    what = "answering in that category or higher" if rating else "the higher answer"
    aside = ", guessing aside" if "c" in fit.calibration.blocks[0].family.report(fit.calibration.blocks[0].x) else ""
    note = (
        f"A person level with a point has a {probability:.0%} chance of {what}{aside}. People are at their EAP scores."
    )
    y = ability_axis(context.metric, (low, high))
    beside = Plot("", Axis("People", (0, float(counts.max()) * 1.05)), y, people)
    if abilities:
        note += " Bars are 95% credible intervals."
        if individuals and theta.size <= MOST_NAMED:
            points = ranked_people(abilities, fit.responses.ids, written=True)[0]
            beside = Plot("", Axis("People, lowest first", names=[""] * theta.size), y, [*points, Rule(y=mean)])
    return Plot(
        "People and items on one scale",
        Axis("Items, easiest first" if by_difficulty else "Items, in file order", names=names),
        y,
        marks,
        note=note + (f" Arrows mark items off the scale: {listing(beyond, 4)}." if beyond else ""),
        beside=beside,
    )


def _steps(item: Item) -> list[str]:
    """The categories that gain a point."""
    return list(compress(item.labels[1:], np.diff(item.points) > 0))
