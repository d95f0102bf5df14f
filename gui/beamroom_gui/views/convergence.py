"""The present slot's utility against the solver's iterations or decision epochs."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from beamroom.plotting.chart import curve_chart
from beamroom.simulation.frames import Frame
from beamroom.solvers.registry import BUILT_IN
from beamroom.solvers.settings import solver_of
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.playback import Playback
from beamroom_gui.state.solving import Solving
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.theme import DARK, Theme


class Convergence(QWidget):
    """The chart is made when it is first shown, so that the window starts sooner."""

    def __init__(self, playback: Playback, solving: Solving) -> None:
        super().__init__()
        self._playback = playback
        self._solving = solving
        self.theme = DARK
        self._is_new = Changes()
        self.view: ChartView | None = None
        self._layout = QVBoxLayout(self)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        if not self.isVisible():
            return
        if self.view is None:
            self.view = ChartView()
            self._layout.addWidget(self.view)
        if self._is_new("theme", self.theme):
            self.view.restyle(self.theme)
        frame = None if self._solving.stale else self._playback.frame
        if not self._is_new("curve", frame):
            return
        if frame and frame.solution.progress:
            step = solver_of(frame.settings).step or "Step"
            curve = {"utility": dict(enumerate(frame.solution.progress, 1))}
            self.view.show_chart(curve_chart(f"{step} (0 until everyone fits; the best is kept)", "Utility", curve))
        else:
            self.view.show_chart(None, _why_no_curve(frame))


def _why_no_curve(frame: Frame | None) -> str:
    if frame is None:
        return "Solving…"
    if solver_of(frame.settings).step is None:
        *others, last = (name for name, solver in BUILT_IN.items() if solver.step)
        return f"Choose {', '.join(others)} or {last} as the solver, to see utility grow step by step within this slot."
    return "No steps are recorded for this slot."
