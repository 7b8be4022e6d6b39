"""What each remedy's button does."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from PySide6.QtWidgets import QPushButton

from irtdesk.ui import opening
from irtdesk.ui.session import Session
from irtdesk.ui.widgets import button
from irtdesk_engine.data.edits import Edit, describe_edits
from irtdesk_engine.data.overrides import MENDS
from irtdesk_engine.findings import Finding, Remedy
from irtdesk_engine.review.wording import named


def _show_page(session: Session, remedy: Remedy) -> None:
    if remedy.items and session.selected not in remedy.items:
        session.select(remedy.items[0])
    session.page_wanted.emit(remedy.value)


def way_to_cell(finding: Finding) -> tuple[Remedy, ...]:
    return (Remedy("cell", "Show the cell", value="{},{}".format(*finding.cell)),) if finding.cell else ()


def _show_cell(session: Session, remedy: Remedy) -> None:
    row, column = map(int, remedy.value.split(","))
    opening.edit_reading(session, cell=(row, column))


def _edit(session: Session, remedy: Remedy) -> None:
    """The edited responses are made in a job, and only then does the analysis change."""
    if (spec := session.spec) is None:
        return
    edits = tuple(Edit(remedy.action, words) for words in remedy.sets)
    changed = replace(spec, edits=spec.edits + edits, model=remedy.value or spec.model)

    def ready(_: object) -> None:
        if session.spec == spec:
            session.show(changed, f"change: {describe_edits(edits)[0]}")

    session.jobs.submit("edit", "Changing the responses", lambda _: changed.responses, ready)


def _split(session: Session, remedy: Remedy) -> None:
    """Keep an analysis of each set of items, and show the first."""
    if (spec := session.spec) is None:
        return
    document, everything = session.document, set(spec.responses.names)
    parts = [spec.dropping(everything.difference(names)) for names in remedy.sets]
    for part, names in zip(parts, remedy.sets, strict=True):
        document = document.keeping(part, named(spec.responses, names))
    session.edit(f"split into {len(parts)}", document.showing(parts[0]))


ACTIONS: dict[str, Callable[[Session, Remedy], None]] = {
    "drop": lambda session, remedy: session.drop(remedy.items),
    "restore": lambda session, remedy: session.restore(remedy.items),
    "model": lambda session, remedy: session.set_model(remedy.value),
    "priors": lambda session, remedy: session.set_priors(remedy.value),
    "group": lambda session, remedy: session.set_design("group", remedy.value or None),
    "page": _show_page,
    "cell": _show_cell,
    **dict.fromkeys(MENDS, opening.mend),
    "split": _split,
    **dict.fromkeys(("reverse", "key", "merge", "join"), _edit),
    "fit": lambda session, remedy: session.refit(),
    "sample": lambda session, remedy: session.sample(remedy.value),
    "careful": lambda session, remedy: session.rerun_carefully(),
    "undo": lambda session, remedy: session.undo.undo(),
}


def remedy_buttons(session: Session, remedies: Iterable[Remedy]) -> list[QPushButton]:
    """A button for each remedy that the window can carry out."""

    def make(remedy: Remedy) -> QPushButton:
        return button(remedy.label, lambda: ACTIONS[remedy.action](session, remedy))

    return [make(remedy) for remedy in remedies if remedy.action in ACTIONS]
