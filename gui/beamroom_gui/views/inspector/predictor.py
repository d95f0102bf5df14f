"""The video's predictor: a built-in one, or a file of the user's."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from beamroom.scenario import Video
from beamroom.scenario.predictors import BUILT_IN_PREDICTORS, label_of
from beamroom_gui.services.predictor_choice import use_predictor
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import Choice, label

_OWN = "Your own…"


class PredictorChoice(QWidget):
    def __init__(self, session: Session, choose_file: QAction) -> None:
        super().__init__()
        self._session = session
        self._choose_file = choose_file
        self._is_new = Changes()
        self._named = {name: name for name in BUILT_IN_PREDICTORS}  # by label, with the files that have been used
        field = Video.model_fields["predictor"]
        self.choice = Choice(self._named, self._pick, field.description or "")
        self.choice.setAccessibleName(str(field.title))
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(label(str(field.title), "muted"), 0, 0)
        grid.addWidget(self.choice, 0, 1)
        grid.setColumnStretch(1, 1)

    def _pick(self, name: str) -> None:
        self._is_new.forget("name")  # a choice that is cancelled or refused must go back
        if name == _OWN:
            self._choose_file.trigger()
        else:
            use_predictor(self._session, name)
        self.redraw()

    def redraw(self) -> None:
        name = self._session.document.scenario.video.predictor
        if self._is_new("name", name):
            self._named[label_of(name)] = name
            self.choice.offer(self._named | {_OWN: _OWN}, name)
