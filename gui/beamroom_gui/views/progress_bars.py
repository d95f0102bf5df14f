"""The bars over the room that show a long solve, or an export."""

from beamroom.solvers.registry import DEFAULT
from beamroom_gui.services.exports import Exports
from beamroom_gui.state.solving import Solving
from beamroom_gui.widgets.job_bar import ProgressBar


class SolvingBar(ProgressBar):
    def __init__(self, solving: Solving) -> None:
        super().__init__(style="banner")
        self._solving = solving
        self.cancel_clicked.connect(solving.cancel)
        self.hide()

    def keep_up(self) -> None:
        progress = self._solving.progress
        self.setVisible(progress is not None)
        if progress:
            self.show_progress(progress)
            self.button.setVisible(self._solving.settings.solver != DEFAULT.name)  # there is one to go back to


class ExportBar(ProgressBar):
    def __init__(self, exports: Exports) -> None:
        super().__init__(style="banner")
        self.cancel_clicked.connect(exports.cancel)
        exports.progressed.connect(self.show_progress)
        exports.running_changed.connect(self.setVisible)
        self.hide()
