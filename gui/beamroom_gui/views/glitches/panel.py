"""The Glitches tab: the lanes, their figures, and the cause of the glitch on show."""

import time
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from beamroom.link_budget.glitch_causes import symptom_words
from beamroom.model.glitches import Symptom, resolution_note, seconds
from beamroom.playback.glitch_log import GlitchLog
from beamroom.scenario import edited
from beamroom.simulation.viewing import frame_symptoms
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.glitch_scan import GlitchScan
from beamroom_gui.state.glitch_study import GlitchStudy
from beamroom_gui.state.session import Session
from beamroom_gui.views.glitches.lanes import Lanes, extent_words, symptom_colours
from beamroom_gui.widgets.controls import RIGHT, Line, button, label, row, shrinkable, smaller, tool_button
from beamroom_gui.widgets.form import NumberBox
from beamroom_gui.widgets.theme import DARK, Theme

_FIGURES_EVERY_S = 0.5  # a crowd's take some milliseconds
_CHANNELS_LOST = "The channel model has changed since this result was made, so the cause is not known."
_TARGET_TIP = "The headset target: a player who gets less has a glitch. 0 is none."
_NO_TARGET = "Set a target above, to count a low bitrate as a glitch too."
_TARGET_STEP_MBPS = 10
_ZOOM = 3


class GlitchPanel(QWidget):
    def __init__(self, session: Session, scan: GlitchScan, study: GlitchStudy, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._scan = scan
        self._study = study
        self.theme = DARK
        self._is_new = Changes()
        self._counted_at = 0.0
        self._later = QTimer(self, singleShot=True, interval=round(1e3 * _FIGURES_EVERY_S))
        self._later.timeout.connect(self.redraw)
        self.lanes = Lanes(session, scan, study)
        self.headline = shrinkable(label(style="heading", wrap=True))
        self.evidence = shrinkable(label(wrap=True))
        self.coverage, self.figures, self.resolution = Line(), Line(), Line(RIGHT)
        self._legend = {symptom: Line(widest=f"■ {symptom.label} ") for symptom in symptom_colours(DARK)}
        for line in (self.coverage, self.figures, self.resolution, *self._legend.values()):
            line.setFont(smaller(self.font()))
        self._scan_action = actions["scan"]
        self.target = NumberBox(_TARGET_STEP_MBPS, entered=self._set_target)
        self.target.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.target.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 7)
        self.target.setAccessibleName("Headset target")
        self.target.setToolTip(_TARGET_TIP)
        self.blocker = button("", self._select_blocker)
        self._lay_out([tool_button(actions[name], framed=True) for name in ("scan", "previous_glitch", "next_glitch")])

    def _lay_out(self, buttons: list[QWidget]) -> None:
        words = QFrame()
        words.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 38)
        left = QVBoxLayout(words)
        left.setContentsMargins(0, 0, 0, 0)
        left.setSpacing(3)
        left.addLayout(row(*buttons, None, label("Target (Mbps)", "muted"), self.target))
        left.addWidget(self.headline)
        left.addWidget(self.evidence)
        left.addLayout(row(self.blocker, None))
        left.addStretch()
        left.addLayout(
            row(self.coverage, self._zoom_button("−", "out", _ZOOM), self._zoom_button("+", "in", 1 / _ZOOM))
        )
        right = QVBoxLayout()
        right.setSpacing(0)
        right.addWidget(self.figures)
        right.addWidget(self.lanes, 1)
        right.addLayout(row(*self._legend.values(), self.resolution))
        both = QHBoxLayout(self)
        both.setContentsMargins(10, 4, 10, 2)
        both.setSpacing(14)
        both.addWidget(words)
        both.addLayout(right, 1)

    def _zoom_button(self, sign: str, way: str, factor: float) -> QToolButton:
        zoom = QToolButton()
        zoom.setText(sign)
        zoom.setToolTip(f"Zoom {way}")
        zoom.clicked.connect(partial(self.lanes.zoom, factor))
        return zoom

    def _set_target(self, mbps: float | str) -> None:
        changes = {"video.headset_target_mbps": mbps or None}
        self._session.document.edit("Change the headset target", partial(edited, changes=changes), repeats=True)

    def keep_up(self) -> None:
        self._scan.keep_up(self.isVisible())
        if self.isVisible():
            self._study.keep_up()

    def restyle(self, theme: Theme) -> None:
        self.theme = self.lanes.theme = theme
        for symptom, colour in symptom_colours(theme).items():
            self._legend[symptom].show_text(f"■ {symptom.label}", colour.name())

    def redraw(self) -> None:
        if not self.isVisible():
            return
        playback, log = self._session.playback, self._scan.log
        video = self._session.document.scene.video
        if self._is_new("timeline", playback.slots):
            self.lanes.span.fit(playback.slots)
        is_new_log = self._is_new("log", log, self.theme)
        if is_new_log or time.perf_counter() - self._counted_at >= _FIGURES_EVERY_S:
            if self._is_new("count", log and log.count) or is_new_log:
                self._counted_at = time.perf_counter()
                self.lanes.show_log(log)
                self.figures.show_text(self._figure_words(log), self.theme.text)
                self.figures.setToolTip(self.figures.text)
        elif not self._later.isActive():
            self._later.start()
        if self._is_new("place", playback.slot, self._study.user):
            self.lanes.span.follow(playback.slot)
            self.lanes.viewport().update()
        if self._is_new("user", self._study.user, self._study.finding):
            self.lanes.scroll_to(self._study.user)
        self._scan_action.setIconText("Stop" if self._scan.is_running else "Scan")
        self.target.show_value(video.headset_target_mbps or 0)
        self.target.setEnabled(self._session.document.has_room)
        self.coverage.show_text(self._coverage_words(log), self.theme.muted)
        self.resolution.show_text(resolution_note(video.slot_s), self.theme.muted)
        self.resolution.setToolTip(self.resolution.text)
        self._redraw_cause(log)

    def _figure_words(self, log: GlitchLog | None) -> str:
        if log is None or not log.count:
            return ""
        slot_s = self._session.document.scene.video.slot_s
        headsets = f"Headsets: {log.mean_mbps.figure():.0f} Mbps, 5th percentile {log.fifth_mbps.figure():.0f}."
        slots = log.stretch
        figures = log.figures(slots, slot_s)
        if not self._session.document.has_room:  # nothing says that a file's channels follow each other in time
            return f"In a glitch for {figures.time_in_glitch:.1%} of the players' slots. {headsets}"
        words = f"{figures.glitches_per_minute:.3g} a minute each, the longest {figures.longest_glitch_s:g} s"
        period = f"{seconds(slots.start, slot_s):g} to {seconds(slots.stop, slot_s):g} s"
        return f"Glitches, {period}: {words if figures.time_in_glitch else 'none'}. {headsets}"

    def _coverage_words(self, log: GlitchLog | None) -> str:
        scan = self._scan
        if log is None:
            return "Let go to see the glitches."
        if scan.is_complete:
            return "Every slot is solved."
        solved = f"{100 * log.count // self._session.playback.slots}% solved"
        if scan.is_running:
            return f"{solved}. Pause playback to go on." if scan.waits_for_playback else f"Scanning: {solved}."
        return f"{solved}. Scan for the rest." if scan.is_possible else f"{solved}. This solver must be played."

    def _redraw_cause(self, log: GlitchLog | None) -> None:
        session, user = self._session, self._study.user
        frame = session.playback.fitting_frame
        found = self._study.finding
        cause = found.cause if found and not session.solving.stale else None
        if frame is None or (session.solving.stale and not session.playback.playing):
            headline, sentences = f"User {user + 1}", ["Solving…"]
        elif frame_symptoms(frame)[user] == Symptom.NONE:
            headline, sentences = f"User {user + 1} has no glitch now", [symptom_words(frame, user)]
            if session.document.has_room and not frame.scene.video.headset_target_mbps:
                sentences.append(_NO_TARGET)
        else:
            headline = f"User {user + 1}: {cause.name}" if cause else f"User {user + 1} has a glitch"
            sentences = [symptom_words(frame, user)]
            if found:
                sentences.append(cause.evidence if cause else _CHANNELS_LOST)
            if found and log and (glitch := log.glitch_near(user, frame.slot)):
                sentences.append(self._extent_sentence(log, glitch.slots, extent_words(glitch, session)))
        self.headline.setText(headline)
        self.evidence.setText(" ".join(sentences))
        self.blocker.setVisible(bool(cause and cause.blocker))
        if cause and cause.blocker:
            self.blocker.setText(f"Select {cause.blocker.name.lower()}")

    @staticmethod
    def _extent_sentence(log: GlitchLog, slots: range, words: str) -> str:
        is_whole = log.seen[max(slots.start - 1, 0) : slots.stop + 1].all()
        return f"The glitch lasts {words}{'' if is_whole else ' or more'}."

    def _select_blocker(self) -> None:
        found = self._study.finding
        if found and found.cause and found.cause.blocker:
            self._session.selection.select(found.cause.blocker)
