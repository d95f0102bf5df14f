"""The status bar: the slot's headline figures, and in words anything that qualifies them."""

import numpy as np
from PySide6.QtWidgets import QStatusBar

from beamroom.simulation.frames import solver_notes
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import RIGHT, Line, smaller
from beamroom_gui.widgets.theme import DARK, Theme


def remarks(session: Session, theme: Theme) -> list[tuple[str, str]]:
    """Sentences and their colours, the most pressing first."""
    frame = session.frame
    found = []
    if session.refused:
        return [("No answer: the solver failed here. Change the scene or the solver.", theme.danger)]
    if frame is None:
        return [("Starting the solver…", theme.muted)]
    if session.stale:
        found.append(("Out of date: these numbers are from before the change.", theme.warning))
    elif frame.preview:
        borrowed = " from fast" * (frame.settings.solver != session.settings.solver)
        found.append((f"Preview: a quick answer{borrowed} while you drag.", theme.warning))
    if session.settings.phases != "optimised":
        state = "has random phases" if session.settings.phases == "random" else "is switched off"
        found.append((f"The IRS {state} (Solver menu).", theme.warning))
    if (lost := frame.solution.utility - frame.metrics.utility) > 1e-6:
        found.append((f"CSI error: tiles worth {lost:.0f} of the planned utility miss their window.", theme.danger))
    if len(unserved := np.flatnonzero(~frame.metrics.served) + 1):
        who = (
            f"user{'s' * (len(unserved) > 1)} {', '.join(map(str, unserved))}"
            if len(unserved) < 7
            else f"{len(unserved)} users"
        )
        found.append((f"Outage: {who} cannot get even the lowest bitrate.", theme.danger))
    if frame.metrics.saturated:
        found.append(("Saturated: every tile is at the top bitrate, and spare power goes to sum-rate.", theme.warning))
    if session.skipped > 0.15:
        found.append((f"Solving lags, so playback skips {session.skipped:.0%} of the slots.", theme.warning))
    notes = solver_notes(session.scene, session.settings) + session.scene.notes(session.slot)
    return found + [(note, theme.warning) for note in notes]


class Status(QStatusBar):
    def __init__(self, session: Session, flat: bool) -> None:
        super().__init__(sizeGripEnabled=False)
        self.session = session
        self.theme = DARK
        self._hint = "Drag people, the IRS, the base station or an obstacle." + " Drag the floor to turn the room." * (
            not flat
        )
        self.setContentsMargins(8, 0, 8, 0)
        self.words = Line()
        self.addWidget(self.words, 1)
        widest = {
            "utility": "Utility 00000.0",
            "served": "00 of 00 served",
            "time": "000.0 ms on CUDA",
            "airtime": " 00.0% airtime",
            "model": " physical model",
        }
        self.figures = {name: Line(RIGHT, text) for name, text in widest.items()}
        self.figures["airtime"].setToolTip("The downlink window, as a part of the time that a tile lasts")
        self.figures["utility"].setFont(smaller(self.font(), 1, bold=True))
        for line in self.figures.values():
            self.addPermanentWidget(line)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        session = self.session
        theme = self.theme
        frame = self.session.frame
        said = remarks(session, theme)
        self.words.show_text("  ".join(text for text, _ in said) or self._hint, said[0][1] if said else theme.muted)
        self.words.setToolTip("\n".join(text for text, _ in said))
        self.figures["model"].show_text(session.scene.model.label, theme.text)
        self.figures["airtime"].show_text(f"{100 * session.scenario.airtime:.3g}% airtime", theme.text)
        texts = dict.fromkeys(("utility", "served", "time"), "")
        if frame:
            texts["utility"] = f"Utility {frame.metrics.utility:.1f}"
            texts["served"] = f"{frame.metrics.served.sum()} of {len(frame.metrics.served)} served"
            seconds = frame.solution.solve_seconds
            taken = f"{1e3 * seconds:.1f} ms" if seconds < 1 else f"{seconds:.1f} s"
            texts["time"] = f"{taken} on {frame.settings.runs_on.upper()}"
        for name, text in texts.items():
            self.figures[name].show_text(text, theme.muted if session.stale else theme.text)
