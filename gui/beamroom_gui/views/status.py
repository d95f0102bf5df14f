"""The status bar: the slot's headline figures, and in words anything that qualifies them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtWidgets import QStatusBar

from beamroom.model.glitches import NOTICED_MISSED_VIEW
from beamroom.model.metrics import METRICS
from beamroom.model.objectives import UTILITY
from beamroom.plotting.camera import Camera
from beamroom.simulation.frames import Frame, solver_notes
from beamroom.simulation.summary import figures_of_frame
from beamroom.solvers.settings import objective_of
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import RIGHT, Line, smaller
from beamroom_gui.widgets.theme import DARK, Theme

_MOST_USERS_NAMED = 6
_NOTABLE_SKIPPING = 0.15  # of the slots
_ROUNDING = 1e-6  # in utility
_HINT = "Drag people, the IRS, the base station or an obstacle."
_WIDEST_FIGURES = {
    "utility": "Utility 00000.0",
    "served": "000 of 000 served",
    "missed": " 00.0% missed",
    "time": "000.0 ms on CUDA",
    "airtime": " 00.0% airtime",
    "model": " physical model",
}


class Remark(NamedTuple):
    text: str
    tone: Literal["muted", "warning", "danger"] = "warning"  # one of the theme's colours


def _users_named(users: np.ndarray) -> str:
    if len(users) > _MOST_USERS_NAMED:
        return f"{len(users)} users"
    noun = "user" if len(users) == 1 else "users"
    return f"{noun} {', '.join(str(user + 1) for user in users)}"


def _remarks_on(frame: Frame) -> Iterator[Remark]:
    lost = frame.solution.utility - frame.metrics.utility
    if lost > _ROUNDING:
        yield Remark(f"CSI error: tiles worth {lost:.0f} of the planned utility miss their window.", "danger")
    in_handover = frame.links.network.in_handover if frame.links.network else np.zeros(len(frame.requests), bool)
    unserved = np.flatnonzero(~frame.metrics.served & ~in_handover)
    if len(unserved):
        yield Remark(f"Outage: {_users_named(unserved)} cannot get even the lowest bitrate.", "danger")
    if in_handover.any():
        yield Remark(
            f"Handover: nothing reaches {_users_named(np.flatnonzero(in_handover))} while they change station."
        )
    if len(blind := np.flatnonzero(frame.missed_view >= NOTICED_MISSED_VIEW)):
        yield Remark(f"Missed view: up to {frame.missed_view.max():.0%} was not sent to {_users_named(blind)}.")
    if frame.metrics.saturated:
        yield Remark("Saturated: every tile is at the top bitrate, and spare power goes to sum-rate.")


def remarks(session: Session) -> Iterator[Remark]:
    """What qualifies the figures, the most pressing first."""
    playback = session.playback
    frame = playback.frame
    scene = session.document.scene
    settings = session.solving.settings
    if session.solving.refused:
        yield Remark("No answer: the solver failed here. Change the scene or the solver.", "danger")
        return
    if frame is None:
        yield Remark("Starting the solver…", "muted")
        return
    if session.solving.stale:
        yield Remark("Out of date: these numbers are from before the change.")
    elif frame.preview:
        source = "" if frame.settings.solver == settings.solver else " from fast"
        yield Remark(f"Preview: a quick answer{source} while you drag.")
    if settings.phases != "optimised":
        state = "has random phases" if settings.phases == "random" else "is switched off"
        yield Remark(f"The IRS {state} (Solver menu).")
    yield from _remarks_on(frame)
    if frame.solution.lifted:
        yield Remark(
            f"Lifted: {frame.settings.solver_label} solves one turn of one band, and was extended to this scene."
        )
    if playback.skipped > _NOTABLE_SKIPPING:
        yield Remark(f"Solving lags, so playback skips {playback.skipped:.0%} of the slots.")
    for note in (*solver_notes(scene, settings), *scene.notes(playback.slot)):
        yield Remark(note)
    if (objective := objective_of(frame.settings)) is not UTILITY:
        metric = METRICS[objective.metric]
        [figure] = figures_of_frame(frame, [metric.name]).values()
        yield Remark(f"Objective {objective.name}: {metric.title.lower()} {figure:.1f} {metric.unit}.", "muted")


def _figures_of(frame: Frame | None) -> dict[str, str]:
    if frame is None:
        return {"utility": "", "served": "", "missed": "", "time": ""}
    seconds = frame.solution.solve_seconds
    taken = f"{1e3 * seconds:.1f} ms" if seconds < 1 else f"{seconds:.1f} s"
    return {
        "utility": f"Utility {frame.metrics.utility:.1f}",
        "served": f"{frame.metrics.served.sum()} of {len(frame.metrics.served)} served",
        "missed": f"{frame.missed_view.mean():.1%} missed",
        "time": f"{taken} on {frame.solution.ran_on.upper()}",
    }


class Status(QStatusBar):
    def __init__(self, session: Session, camera: Camera) -> None:
        super().__init__(sizeGripEnabled=False)
        self.session = session
        self.theme = DARK
        self._camera = camera
        self.setContentsMargins(8, 0, 8, 0)
        self.words = Line()
        self.addWidget(self.words, 1)
        self.figures = {name: Line(RIGHT, text) for name, text in _WIDEST_FIGURES.items()}
        self.figures["airtime"].setToolTip("The downlink window, as a part of the time that a tile lasts")
        self.figures["missed"].setToolTip("The share of the users' true views that had not been sent")
        self.figures["utility"].setFont(smaller(self.font(), 1, bold=True))
        for line in self.figures.values():
            self.addPermanentWidget(line)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        document = self.session.document
        theme = self.theme
        said = list(remarks(self.session))
        texts = [remark.text for remark in said]
        if said:
            self.words.show_text("  ".join(texts), getattr(theme, said[0].tone))
        else:
            motion = "pan" if self._camera.is_plan else "turn the room"
            self.words.show_text(f"{_HINT} Drag the floor to {motion}.", theme.muted)
        self.words.setToolTip("\n".join(texts))
        self.figures["missed"].setVisible(document.scene.video.is_forecast)
        self.figures["model"].show_text(document.scene.model.label, theme.text)
        self.figures["airtime"].show_text(f"{100 * document.scenario.airtime:.3g}% airtime", theme.text)
        colour = theme.muted if self.session.solving.stale else theme.text
        for name, text in _figures_of(self.session.playback.frame).items():
            self.figures[name].show_text(text, colour)
