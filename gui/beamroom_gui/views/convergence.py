"""The present slot's utility against the solver's iterations or decision epochs."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QVBoxLayout, QWidget

from beamroom.simulation.frames import Frame
from beamroom.solvers.registry import BUILT_IN
from beamroom.solvers.settings import solver_of
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import Changes
from beamroom_gui.widgets.theme import DARK, Theme

if TYPE_CHECKING:
    from beamroom_gui.widgets.chart_view import ChartView


class Convergence(QWidget):
    """The chart is made when it is first shown, which keeps its libraries out of the window's start."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.theme = DARK
        self._is_new = Changes()
        self.view: ChartView | None = None
        self._layout = QVBoxLayout(self)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        if not self.isVisible():
            return
        from beamroom.plotting.chart import curve_chart
        from beamroom_gui.widgets.chart_view import ChartView

        if self.view is None:
            self._layout.addWidget(view := ChartView())
            self.view = view
        if self._is_new("theme", self.theme):
            self.view.restyle(self.theme)
        frame = None if self.session.stale else self.session.frame
        if not self._is_new("curve", frame):
            return
        if frame and (progress := frame.solution.progress):
            step = solver_of(frame.settings).step or "Step"
            curve = {"utility": dict(enumerate(progress, 1))}
            self.view.show_chart(curve_chart(f"{step} (0 until everyone fits; the best is kept)", "Utility", curve))
        else:
            self.view.show_chart(None, _why_not(frame))


def _why_not(frame: Frame | None) -> str:
    if frame is None:
        return "Solving…"
    if solver_of(frame.settings).step is None:
        *others, last = (name for name, solver in BUILT_IN.items() if solver.step)
        return f"Choose {', '.join(others)} or {last} as the solver, to see utility grow step by step within this slot."
    return "No steps are recorded for this slot."
