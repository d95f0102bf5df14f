"""Drag the users and the RIS, step to a new scene, and watch each user's latency and QoE."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from beamroom.papers.studies.definition import HELD_OUT
from beamroom.papers.studies.digital_twin.channels import TwinScene, draw_scene, slots_of
from beamroom.papers.studies.digital_twin.decisions import Outcome
from beamroom.papers.studies.digital_twin.figures import SHOWN
from beamroom.papers.studies.digital_twin.methods import (
    LABELS,
    LEARNERS,
    figures_of,
    infeasibility,
    methods_named,
    misfit,
)
from beamroom.papers.studies.digital_twin.optimiser import optimised
from beamroom.papers.studies.digital_twin.study import STUDY
from beamroom.plotting.chart import Chart, curve_chart
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.session import Session
from beamroom_gui.tools.studies.plan import Place
from beamroom_gui.tools.studies.twin_views import RIS, CellPlan, UserBars
from beamroom_gui.tools.studies.workspace import Workspace
from beamroom_gui.tools.tool_window import Table
from beamroom_gui.widgets.controls import Choice, button, label, row, shrinkable, signed


class _Live(NamedTuple):
    outcomes: dict[str, Outcome]  # by method
    deadline_s: float
    remark: str


def _totals_row(method: str, outcome: Outcome) -> list[str]:
    totals = {figure: float(by_scene[0]) for figure, by_scene in figures_of(outcome).items()}
    return [method, signed(totals["score"], 2), signed(totals["qoe"], 2), f"{totals['late']:.1%}"]


class DigitalTwinWindow(Workspace):
    def __init__(self, session: Session, dialogs: Dialogs) -> None:
        about = "Each user uploads, the server renders, and the reply must be back in time. Drag the users and the RIS."
        super().__init__(session, dialogs, STUDY, about)
        self.number = 0
        self.outcomes: dict[str, Outcome] = {}
        self._moved: dict[int, Place] = {}
        self.plan = CellPlan()
        self.bars = UserBars()
        self.totals = Table()
        self.plan.moved.connect(self._move)
        self.method = Choice(SHOWN, lambda _: self._draw(), "Whose decisions the bars show")
        self.method.value = "pg-zfo"
        self.back_button = button("P&revious scene", lambda: self.step(-1))
        self.next_button = button("&New scene", lambda: self.step(1))
        self.title = label()
        self.remark = shrinkable(label(style="muted", wrap=True))
        self.totals.setFixedHeight((len(SHOWN) + 1) * self.totals.verticalHeader().defaultSectionSize() + 6)
        figures = QVBoxLayout()
        middle = QHBoxLayout()
        figures.addWidget(self.bars, 1)
        figures.addWidget(self.totals)
        middle.addWidget(self.plan, 1)
        middle.addLayout(figures, 1)
        controls = row(self.back_button, self.next_button, self.title, None, self.method, spacing=8)
        self.add_live((controls, 0), (middle, 1), (self.remark, 0))

    @property
    def _key(self) -> tuple[int, ...]:
        return HELD_OUT, self.system.held_out_seed, self.number

    @property
    def scene(self) -> TwinScene:
        scene = draw_scene(self.system, *self._key)
        for user in self._moved.keys() & range(self.system.users):
            scene.places_m[user] = self._moved[user]
        return scene

    @property
    def _caption(self) -> str:
        name = f"Scene {self.number + 1}"
        return f"{name}, with users moved" if self._moved else name

    def step(self, by: int) -> None:
        self.number += by
        self._moved = {}
        self.refresh()

    def _move(self, handle: Hashable, place: Place) -> None:
        if handle == RIS:
            self.edit(ris_m=place)
        elif isinstance(handle, int) and place != self.plan.handles[handle]:
            self._moved[handle] = place
            self.refresh()
        self.plan.update()

    def live_work(self) -> Callable[[], _Live]:
        system = self.system
        model = self.model
        scene = self.scene
        key = self._key

        def work() -> _Live:
            slots = slots_of(system, [(scene, key)])
            left_out = misfit(system, model)
            taught = optimised(system, slots)
            names = [name for name in SHOWN if not (left_out and name in LEARNERS)]
            outcomes = {name: methods_named(name, model)[0](system, slots, taught) for name in names}
            means = f"Means over the {system.slots - system.prompt_slots} slots after the prompt."
            notes = infeasibility(float(taught.late.float().mean())), left_out, means
            return _Live(outcomes, system.deadline_s, " ".join(filter(None, notes)))

        return work

    def show_live(self, outcome: _Live) -> None:
        self.outcomes = outcome.outcomes
        self.bars.deadline_s = outcome.deadline_s
        self.remark.setText(outcome.remark)
        chosen = self.method.value
        self.method.offer(list(self.outcomes), chosen if chosen in self.outcomes else SHOWN[0])
        rows = [_totals_row(name, each) for name, each in self.outcomes.items()]
        self.totals.show_rows([["In this scene", *(LABELS[figure] for figure in ("score", "qoe", "late"))], *rows])
        self._draw()

    def _draw(self) -> None:
        self.bars.outcome = self.outcomes.get(self.method.value)
        self.bars.update()

    def show_waiting(self, waiting: bool) -> None:
        self.plan.show_scene(self.system, self.scene)
        self.title.setText(self._caption)
        self.back_button.setEnabled(self.number > 0)
        self.totals.setEnabled(not waiting)
        self.bars.stale = waiting
        self.bars.update()

    def live_charts(self) -> dict[str, Chart]:
        def chart(figure: str, words: str) -> Chart:
            means = {name: getattr(each, figure)[0].mean(0).tolist() for name, each in self.outcomes.items()}
            curves = {name: dict(enumerate(each, 1)) for name, each in means.items()}
            return curve_chart("User", words, curves)._replace(bars=True, caption=self._caption)

        return {"latency": chart("latency_s", LABELS["latency_s"]), "qoe": chart("qoe", "QoE")} if self.outcomes else {}
