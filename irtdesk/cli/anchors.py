"""The options and output of `irtdesk fit` that put a file on an earlier calibration's scale."""

import argparse
from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd

from irtdesk.cli.output import Section
from irtdesk_engine import Fit, InputError, Progress, link
from irtdesk_engine.anchors.cohort import cohort
from irtdesk_engine.anchors.common_items import LINK_METHODS
from irtdesk_engine.anchors.saved import Anchors
from irtdesk_engine.anchors.table import as_anchors
from irtdesk_engine.findings import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("options for one scale over time").add_argument
    add("--anchors", metavar="FILE", help="hold items at the values in an item table; with all held, score new people")
    add("--link", metavar="FILE", help="fit freely, then link to an item table's scale through the common items")
    add("--link-method", choices=list(LINK_METHODS), default="stocking-lord", help="default: stocking-lord")
    add("--keep-drifted", action="store_true", help="link through all common items, even those that have changed")


def saved_calibrations(arguments: argparse.Namespace) -> tuple[Anchors | None, Anchors | None]:
    """The one to hold, and the one to link to. The second sets the model, unless that is given."""
    if arguments.anchors and arguments.link:
        raise InputError("--anchors holds the common items, and --link estimates them anew. Choose one.")
    held, other = (as_anchors(path, arguments.model) if path else None for path in (arguments.anchors, arguments.link))
    if other and not arguments.model:
        arguments.model = other.model.name
    return held, other


def sections(arguments: argparse.Namespace, fit: Fit, other: Anchors | None, progress: Progress) -> Iterator[Section]:
    if fit.anchors:
        held, people = list(fit.anchors.matching(fit.fitted.names)), cohort(fit, progress)
        lines: list[str | pd.DataFrame] = [f"{counted(len(held), 'item')} held at the values in {fit.anchors.name}."]
        if people:
            lines.append(
                f"On its θ, these people have mean {people.mean:.3f} (SE {people.se_mean:.3f}) and SD {people.sd:.3f}."
            )
        yield Section("anchors", {"held": held, "cohort": people and asdict(people)}, lines)
    if other:
        found = link(fit, other, arguments.link_method, purify=not arguments.keep_drifted, progress=progress)
        (mean, sd), change = found.population, found.change
        content = {
            "method": found.method,
            **asdict(change),
            "mean": mean,
            "sd": sd,
            "constants": found.constants.to_dict("index"),
            "items": found.items.to_dict("index"),
        }
        lines = [
            f"Linked to {other.name} by {LINK_METHODS[found.method][0]}.",
            f"On its scale, θ becomes {change.unit:.3f}·θ {change.origin:+.3f}.",
            f"There these people have mean {mean:.3f} and SD {sd:.3f}.",
            found.constants,
            "",
            found.items,
        ]
        yield Section("link", content, lines, findings=found.findings)
