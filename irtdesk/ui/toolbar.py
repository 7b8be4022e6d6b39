"""The toolbar: which model, and with what options. Each change refits at once."""

from collections.abc import Callable

from PySide6.QtWidgets import QToolBar

import irtdesk_engine as irt
from irtdesk.project.spec import PRIORS, Dataset
from irtdesk.ui.session import Session
from irtdesk.ui.widgets import Line, button, choice, fill, label, tip


class Toolbar(QToolBar):
    def __init__(self, session: Session, ask_for_file: Callable[[], None]) -> None:
        super().__init__("Analysis")
        self.setObjectName("toolbar")
        self.setMovable(False)
        self.toggleViewAction().setVisible(False)
        self._session = session
        self._data: Dataset | None = None
        self.model = choice("Model")
        self.priors = choice("Priors", [(title, name, hint) for name, (title, hint) in PRIORS.items()])
        self._about = Line(role="muted")
        self.addWidget(button("Open…", ask_for_file, "Open a file of responses."))
        self.addSeparator()
        for widget in (label("Model"), self.model, label("Priors"), self.priors):
            self.addWidget(widget)
        self._fit = self.addWidget(button("Fit", session.refit, "Fit this analysis.", "primary"))
        self.addWidget(self._about)
        self.model.currentIndexChanged.connect(lambda: session.set_model(self.model.currentData()))
        self.priors.currentIndexChanged.connect(lambda: session.set_priors(self.priors.currentData()))
        session.changed.connect(self._update)

    def _update(self) -> None:
        spec = self._session.spec
        if spec is None:
            return
        if spec.data is not self._data or self.model.findData(spec.model) < 0:
            self._data, models = spec.data, irt.MODELS.values()
            suited = [model for model in models if model.name in (spec.model, *spec.data.models)]
            fill(self.model, [(model.title, model.name, model.summary) for model in suited])
        for box, value in (self.model, spec.model), (self.priors, spec.priors):
            box.blockSignals(True)
            box.setCurrentIndex(box.findData(value))
            box.blockSignals(False)
        self._about.setText(irt.MODELS[spec.model].summary)
        self.model.setToolTip(tip(irt.MODELS[spec.model].summary))
        self.priors.setToolTip(tip(PRIORS[spec.priors][1]))
        self._fit.setVisible(isinstance(self._session.fit_error, irt.Cancelled))
