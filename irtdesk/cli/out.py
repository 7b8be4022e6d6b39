"""`--out`: saving what a command has worked out."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from irtdesk.cli.output import plain, terminal_progress
from irtdesk.project.document import Document
from irtdesk.project.files import Inputs, check_target
from irtdesk.project.results import Results
from irtdesk.project.spec import Dataset, Spec, inputs_of
from irtdesk_engine import Fit
from irtdesk_engine.analysis.conventions import Reporting
from irtdesk_engine.data.edits import Edit
from irtdesk_engine.data.examining import Reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("saving").add_argument
    add("--out", action="append", default=[], metavar="PATH", help="the ending says what to write; may be repeated")


def check(arguments: argparse.Namespace) -> None:
    """Before any fit, so that a slip does not cost one."""
    if arguments.out:
        from irtdesk.export.formats import writer_for

        for path in map(Path, arguments.out):
            writer_for(path)
            check_target(path, _inputs(arguments))


def document_of(
    arguments: argparse.Namespace, reading: Reading, reporting: Reporting, fit: Fit, reduced: Sequence[Fit] = ()
) -> tuple[Document, Results]:
    """What the window would hold after the same steps: the fit, and any that dropped items from it."""
    spec = replace(
        Spec.suggested(Dataset.of(reading)),
        model=fit.model.name,
        priors=fit.priors,
        bayes=fit.draws.options if fit.draws else None,
        seed=arguments.seed,
        edits=tuple(map(Edit.parse, arguments.edit)),
        anchors=fit.anchors,
    )
    document, results = Document(reporting=reporting), Results()
    for one in (fit, *reduced):
        own = spec.dropping(set(fit.responses.names) - set(one.responses.names))
        results.store(own, one)
        document = document.keeping(own)
    return document.showing(spec), results


def write(arguments: argparse.Namespace, document: Document, results: Results) -> None:
    from irtdesk.export.formats import export
    from irtdesk.export.work import Choices, Work

    for path in map(Path, arguments.out):
        with terminal_progress() as progress:
            export(Work(document, results, Choices(), progress), path, _inputs(arguments))
        print(plain(f"Saved {path}"), file=sys.stderr)


def _inputs(arguments: argparse.Namespace) -> Inputs:
    calibrations = (getattr(arguments, name, None) for name in ("anchors", "link"))
    return inputs_of(Path(arguments.file) if arguments.file else None, arguments.key, *calibrations)
