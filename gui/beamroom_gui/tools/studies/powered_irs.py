"""Drag the IRS between the access point and the receiver, and watch the power and the splitting ratio."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from beamroom.papers.studies.definition import changed
from beamroom.papers.studies.powered_irs.figures import PLACE_LABEL, SWEPT, along_the_link
from beamroom.papers.studies.powered_irs.methods import score
from beamroom.papers.studies.powered_irs.settings import System
from beamroom.papers.studies.powered_irs.study import STUDY
from beamroom.papers.studies.scores import Scores, sweep_chart
from beamroom.papers.studies.trained import Model
from beamroom.plotting.chart import Chart
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.session import Session
from beamroom_gui.tools.studies.plan import Plan, around, fill, link, write
from beamroom_gui.tools.studies.workspace import Workspace, mark
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import CENTRE, Line, row, signed
from beamroom_gui.widgets.theme import Theme

_LIVE_SLOTS = 24


class LinkPlan(Plan):
    def show_link(self, system: System) -> None:
        x, y = system.irs_m
        self.length = system.receiver_m
        if not self.dragging:
            usual = QRectF(-0.08 * self.length, -0.06 * self.length, 1.16 * self.length, 0.24 * self.length)
            self.area = usual.united(QRectF(x, y, 1e-9, 1e-9))
        self.handles = {"irs": (x, y)}
        self.update()

    def draw(self, painter: QPainter) -> None:
        theme = self.theme
        place = self.handles["irs"]
        start, irs, end = map(self.pixel, ((0, 0), place, (self.length, 0)))
        self.draw_ground(painter)
        link(painter, start, end, theme.muted, dashed=True)
        for point, name in ((start, "Access point"), (end, "Receiver")):
            link(painter, point, irs, theme.irs, 2)
            fill(painter, around(point, 16, 16), theme.text, 3 if point is start else 8)
            write(painter, point + QPointF(0, 20), name, theme.text)
        fill(painter, around(irs, 26, 12), theme.irs)
        write(painter, irs - QPointF(0, 24), "IRS at {}, {} m".format(*map(signed, place)), theme.text)


class PoweredIrsWindow(Workspace):
    def __init__(self, session: Session, dialogs: Dialogs) -> None:
        about = "The IRS reflects with amplitude rho, the splitting ratio, and runs on the rest. Drag it."
        super().__init__(session, dialogs, STUDY, about)
        self.here: Scores | None = None
        self._sweep: dict[float, Scores] = {}
        self._shown: dict[str, tuple[System, Model]] = {}
        self.plan = LinkPlan()
        self.power = ChartView()
        self.ratio = ChartView()
        self.readouts = Line(CENTRE), Line(CENTRE)
        self.plan.setFixedHeight(240)
        self.plan.moved.connect(lambda _, place: self.edit(irs_m=place))
        self.add_live((self.plan, 0), *((line, 0) for line in self.readouts), (row(self.power, self.ratio), 1))

    def _wanted(self) -> dict[str, tuple[System, Model]]:
        """What the figures at the IRS's place depend on, and what the curves along the link do."""
        system = changed(self.system, held_out_slots=_LIVE_SLOTS)
        return {"here": (system, self.model), "along": (changed(system, irs_m=(0, system.irs_m[1])), self.model)}

    def _due(self) -> str | None:
        """The part to work out next. The curves take ten times as long, so they come last, and never in a drag."""
        parts = ("here",) if self.plan.dragging else ("here", "along")
        return next((part for part in parts if self._shown.get(part) != self._wanted()[part]), None)

    def live_work(self) -> Callable[[], Any]:
        part = self._due() or "here"
        inputs = self._wanted()[part]
        work = along_the_link if part == "along" else score
        return lambda: (part, inputs, work(*inputs, names=SWEPT))

    def show_live(self, outcome: Any) -> None:
        part, inputs, found = outcome
        self._shown[part] = inputs
        if part == "here":
            self.here = found
        else:
            self._sweep = found
        self._draw()
        if self._due():
            self.refresh()

    def live_charts(self) -> dict[str, Chart]:
        if not self._sweep:
            return {}
        ratio = sweep_chart(PLACE_LABEL, self._sweep, "rho")
        ratio = ratio._replace(series={name: ratio.series[name] for name in SWEPT[:2]})
        return {"power": sweep_chart(PLACE_LABEL, self._sweep), "splitting-ratio": ratio}

    def _draw(self) -> None:
        for view, chart in zip((self.power, self.ratio), self.live_charts().values(), strict=False):
            view.show_chart(chart)
            mark(view, self.system.irs_m[0])

    def show_waiting(self, waiting: bool) -> None:
        self.plan.show_link(self.system)
        if here := self.here:
            power = {name: here.estimate(name) for name in SWEPT}
            dbm = {name: f"{signed(each.mean)} dBm" if each.size else "infeasible" for name, each in power.items()}
            rho = {name: f"{here.estimate(name, 'rho').mean:.2f}" for name in SWEPT}
            learned = f"od-ddpg: {dbm['od-ddpg']} with rho {rho['od-ddpg']}"
            searched = f"search: {dbm['search']} with rho {rho['search']}"
            bounds = f"Ideal IRS: {dbm['ideal-irs']}      No IRS: {dbm['no-irs']}      Means of {_LIVE_SLOTS} slots"
            if waiting:
                bounds += "; updating"
            is_stale = self._due() == "here"
            self.readouts[0].show_text(f"{learned}      {searched}", self.theme.muted if is_stale else self.theme.text)
            self.readouts[1].show_text(bounds, self.theme.muted)

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        self._draw()
        self.show_waiting(not self.settled)
