"""The Compare tab: both designs' curves, their bitrates now, and the paired difference with its interval."""

import time
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from beamroom.experiments.results import Cell, Verdict
from beamroom.model.glitches import GlitchFigures, runs_of
from beamroom.model.metrics import METRICS
from beamroom.model.metrics.percentiles import fifth_of
from beamroom.model.objectives import UTILITY, Objective
from beamroom.plotting.chart import Chart, curve_chart
from beamroom.solvers.settings import objective_of
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.overlay import Figures, Overlay, Sides
from beamroom_gui.state.session import Session
from beamroom_gui.views.planning.board import Board
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import CENTRE, label, row, scrolling, shrinkable, tool_button
from beamroom_gui.widgets.theme import DARK, Theme

if TYPE_CHECKING:
    from beamroom.planning.paired import Pair

_ADVICE = "Pin this scene as A, and then change anything to see what that is worth."
_REDRAW_S = 0.25  # at most this often during playback
_FEWEST_DRAWS = 5  # for an interval
_HEADLINES = {
    Verdict.SERVES_MORE: "{shown} serves more users than {reference}",
    Verdict.SERVES_FEWER: "{shown} serves fewer users than {reference}",
    Verdict.BETTER: "{shown} is better than {reference}",
    Verdict.WORSE: "{shown} is worse than {reference}",
    Verdict.NOT_DISTINGUISHABLE: "{shown} and {reference} are not distinguishable",
}


class _Difference(NamedTuple):
    headline: str
    figures: str = ""


def _figures_in_words(cells: Sides[Cell], borrows_fast: bool, objective: Objective) -> str:
    reference, shown = cells
    lines = []
    maximised = () if objective is UTILITY else (objective.metric,)
    for name in (*maximised, "mean_headset_mbps", "worst_headset_mbps"):
        metric = METRICS[name]
        lines.append(f"{metric.title} {shown.difference(reference, name).signed()} {metric.unit}")
        if name == "mean_headset_mbps":
            before, after = (fifth_of(np.concatenate(list(cell.samples("headset_mbps").values()))) for cell in cells)
            lines.append(f"Its 5th percentile {before:.0f} → {after:.0f} {metric.unit}")
    gain = shown.difference(reference, "utility")
    base = reference.estimate("utility").mean
    share = f" ({gain.mean / base:+.0%})" if base > 0 else ""
    lines.append(f"{METRICS['utility'].title} {gain.signed()}{share}")
    served = shown.difference(reference, "served")
    if served.mean:
        lines.append(f"Users served (%) {served.in_percent().signed()}")
    if any(cell.estimate("time_in_glitch").mean for cell in cells):
        lines.append(f"Time in a glitch (%) {shown.difference(reference, 'time_in_glitch').in_percent().signed()}")
    solver = ", solved by fast" if borrows_fast else ""
    lines.append(f"95% intervals, {gain.size} paired draws{solver}")
    if shown.saturated or reference.saturated:
        lines.append("Saturated, so the difference is understated")
    return "\n".join(lines).replace("-", "−")


def _glitch_lines(solved: Sides[dict[int, Figures]], slots: list[int], slot_s: float) -> list[str]:
    """Draws are single slots, so glitches are counted on the timeline: in the longest stretch that both have."""
    _, starts, stops = runs_of(np.bincount(slots)[None])
    stretch = max(map(range, starts, stops, strict=True), key=len)
    both = [GlitchFigures.of(np.transpose([each[slot]["symptoms"] for slot in stretch]), slot_s) for each in solved]
    if not any(figures.time_in_glitch for figures in both):
        return []
    before, after = both
    rates = f"{before.glitches_per_minute:.3g} → {after.glitches_per_minute:.3g} a minute"
    return [f"Glitches in the plot: {rates}, the longest {before.longest_glitch_s:g} → {after.longest_glitch_s:g} s"]


class Comparison(QWidget):
    def __init__(self, session: Session, overlay: Overlay, actions: dict[str, QAction]) -> None:
        super().__init__()
        self.session = session
        self._overlay = overlay
        self.theme = DARK
        self._is_new = Changes()
        self._drawn_at = 0.0
        self._pairs_seen = 0
        overlay.pair_changed.connect(self._count_pair)
        self.view: ChartView | None = None  # made when it is first needed
        self.board = Board(session, overlay)
        self._bars = scrolling(self.board)
        self.headline = shrinkable(label(style="heading", wrap=True))
        self.figures = shrinkable(label(wrap=True))
        self.advice = label(_ADVICE, "muted", wrap=True)
        self.advice.setAlignment(CENTRE)
        buttons = [tool_button(actions[name], framed=True) for name in ("pin", "against_unicast", "against_no_irs")]
        words = QFrame()
        words.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 38)
        column = QVBoxLayout(words)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addLayout(row(*buttons, None))
        column.addWidget(self.headline)
        column.addWidget(self.figures)
        column.addStretch()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 4, 10, 4)
        self._row.setSpacing(14)
        self._row.addWidget(words)
        self._row.addWidget(self.advice, 5)
        self._row.addWidget(self._bars, 2)

    def _count_pair(self) -> None:
        self._pairs_seen += 1

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.board.theme = theme

    def redraw(self) -> None:
        if not self.isVisible():
            return
        is_on = self._overlay.mode != "none"
        if is_on and self.view is None:
            self.view = ChartView("Solving…")
            self._row.insertWidget(1, self.view, 3)
        for part in filter(None, (self.view, self._bars, self.headline, self.figures)):
            part.setVisible(is_on)
        self.advice.setVisible(not is_on)
        if is_on and self.view:
            self.board.redraw()
            self._redraw_pair(self.view)

    def _redraw_pair(self, view: ChartView) -> None:
        overlay = self._overlay
        if self._is_new("theme", self.theme):
            view.restyle(self.theme)
        is_too_soon = self.session.playback.playing and time.perf_counter() - self._drawn_at < _REDRAW_S
        if overlay.pair and is_too_soon:
            return
        if self._is_new("pair", self._pairs_seen, overlay.pair is None, overlay.names):
            self._drawn_at = time.perf_counter()
            difference = self._difference()
            self.headline.setText(difference.headline)
            self.figures.setText(difference.figures)
            view.show_chart(self._chart())

    def _difference(self) -> _Difference:
        overlay = self._overlay
        document = self.session.document
        if not document.has_room:
            return _Difference("", "A file's channels have no independent draws, and so no interval.")
        cells = Sides(*overlay.pair.cells) if overlay.pair else None
        if cells is None or cells.shown.difference(cells.reference, "utility").size < _FEWEST_DRAWS:
            return _Difference("Let go to measure the difference." if document.in_gesture else "Drawing audiences…")
        objective = objective_of(self.session.solving.settings)
        headline = _HEADLINES[cells.shown.verdict(cells.reference, objective.metric)].format(**overlay.names._asdict())
        lines = [_figures_in_words(cells, overlay.borrows_fast, objective)]
        if overlay.pair and (slots := self._slots_of_both(overlay.pair)):
            lines += _glitch_lines(Sides(*overlay.pair.slots), slots, document.scene.video.slot_s)
        return _Difference(headline, "\n".join(lines))

    def _slots_of_both(self, pair: Pair) -> list[int]:
        return [slot for slot in self.session.time_axis.slots if all(slot in solved for solved in pair.slots)]

    def _chart(self) -> Chart | None:
        """Both designs' mean headset bitrate, over the slots in view that both have solved."""
        overlay = self._overlay
        if overlay.pair is None:
            return None
        reference, shown = overlay.pair.slots
        slots = self._slots_of_both(overlay.pair)
        if len(slots) < 2:
            return None
        time_s = self.session.document.scene.time_s
        curves = {
            name: {time_s(slot): figures[slot]["mean_headset_mbps"] for slot in slots}
            for name, figures in ((overlay.labels.shown, shown), (overlay.labels.reference, reference))
        }
        return curve_chart("Time (s)", "Headset (Mbps)", curves)._replace(neutral=True)
