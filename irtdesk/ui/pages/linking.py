"""The Linking page."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from irtdesk.content.linking import LinkChoice, LinkingContent, linking_content
from irtdesk.project.results import Context
from irtdesk.project.spec import Spec
from irtdesk.ui.files.scoring import CALIBRATIONS, ask_and_save, ask_and_score, ask_for
from irtdesk.ui.parts.figure_view import FigureView
from irtdesk.ui.parts.finding_strip import FindingStrip
from irtdesk.ui.parts.page import Page
from irtdesk.ui.parts.table_view import TableView
from irtdesk.ui.parts.tiles import Tiles
from irtdesk.ui.parts.widgets import Grow, boxed, button, choice, column, fill, label, row, split, tip, under
from irtdesk_engine.anchors.common_items import LINK_METHODS
from irtdesk_engine.anchors.saved import Anchors
from irtdesk_engine.anchors.table import anchor_csv, as_anchors


def _scale(spec: Spec) -> str:
    return spec.dimension.name if spec.dimension else ""


class LinkingPage(Page[LinkChoice, LinkingContent]):
    title = "Linking"
    question = "How do new people and items get on the same scale?"

    def build(self) -> QWidget:
        session = self.session
        self.findings, self.tiles = FindingStrip(session), Tiles()
        self.table, self.plot = TableView(session), FigureView(session)
        self.add_controls(
            button(
                "Score a new file…",
                partial(ask_and_score, self, session, False),
                "Score other people with this analysis's items, key and codes.",
            ),
            button(
                "Save calibration…",
                lambda: ask_and_save(self, session, "calibration", lambda context: anchor_csv(context.fit)),
                "Save all that is needed to score another file later. It holds no one's answers.",
            ),
            button(
                "Score with a saved one…",
                partial(ask_and_score, self, session, True),
                "Choose a saved calibration, then a file.",
            ),
        )
        return under(self.findings, split((under(self.tiles, self.table), 5), (self.plot, 3)))

    def surround(self, body: QWidget) -> QWidget:
        self._saved: list[Anchors] = []
        self._targets: dict[str, Spec | Anchors] = {}
        self.earlier = choice("Link to")
        self.earlier.setMinimumWidth(120)
        self.earlier.setMaximumWidth(480)
        self.method = choice("Linking method", [(title, name, hint) for name, (title, hint) in LINK_METHODS.items()])
        self.purify = QCheckBox("Leave out items that have changed")
        self.purify.setChecked(True)
        self.purify.setToolTip(tip("An item that has drifted would pass its change to every linked score."))
        for signal in (self.earlier.currentIndexChanged, self.method.currentIndexChanged, self.purify.toggled):
            signal.connect(self.refresh)
        browse = button("Saved…", self._ask_for_target, "Link to a saved calibration.")
        self._bar = boxed(
            row(label("Link to"), self.earlier, browse, label("  Method"), self.method, self.purify, None)
        )
        self._bar.setContentsMargins(14, 8, 12, 0)
        return boxed(column(self._bar, Grow(body), spacing=0))

    def options(self) -> LinkChoice:
        return LinkChoice(
            self._targets.get(self.earlier.currentText()), self.method.currentData(), self.purify.isChecked()
        )

    @staticmethod
    def compute(context: Context, options: LinkChoice) -> LinkingContent:
        return linking_content(context, options)

    def refresh(self) -> None:
        if (spec := self.session.spec) and self.isVisible():
            others = (one for one in self.session.document.analyses if one.spec.data is not spec.data)
            names = {name.casefold() for name in spec.kept}
            related = (one for one in others if not names.isdisjoint(map(str.casefold, one.spec.data.responses.names)))
            self._list(
                {
                    f"{one.spec.data.name}: {one.name}": one.spec
                    for one in sorted(related, key=lambda one: _scale(one.spec) != _scale(spec))
                    if one.spec.data.path != spec.data.path or not spec.data.path
                }
            )
            self._bar.setVisible(spec.anchors is None)
        super().refresh()

    def present(self, content: LinkingContent) -> None:
        self.findings.set_findings(content.findings)
        self.tiles.set_tiles(content.tiles)
        self.table.set_table(content.table)
        self.plot.set_figure(content.plot)

    def link_to_file(self, path: Path) -> None:
        def loaded(anchors: Anchors) -> None:
            self._saved.append(anchors)
            self.session.also_read[path] = "a calibration that is in use"
            self._list({}, anchors.name)
            self.refresh()

        model = self.session.spec.model if self.session.spec else None
        self.session.jobs.submit("link", f"Reading {path.name}", lambda _: as_anchors(path, model), loaded)

    def _list(self, analyses: dict[str, Spec], chosen: str = "") -> None:
        self._targets = {**analyses, **{anchors.name: anchors for anchors in self._saved}}
        fill(self.earlier, [(name, None, name) for name in self._targets or ["No open file shares items"]], chosen)
        self.earlier.setEnabled(bool(self._targets))

    def _ask_for_target(self) -> None:
        if path := ask_for(self, "Link to a saved calibration", CALIBRATIONS):
            self.link_to_file(path)
