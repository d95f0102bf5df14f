"""The Compare tab: both designs' curves, their bitrates now, and the paired difference with its interval."""

import time
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from beamroom.model.metrics import METRICS
from beamroom_gui.views.planning.board import Board
from beamroom_gui.views.planning.overlay import Overlay
from beamroom_gui.widgets.controls import Changes, label, row, scrolling, shrinkable, tool_button
from beamroom_gui.widgets.theme import DARK, Theme

if TYPE_CHECKING:
    from beamroom_gui.widgets.chart_view import ChartView

_ADVICE = "Pin this scene as A, and then change anything to see what that is worth."
_REDRAW_S = 0.25


def difference_in_words(overlay: Overlay) -> tuple[str, str]:
    """A headline and its figures."""
    if not overlay.session.has_room:
        return "", "A file's channels have no independent draws, and so no interval."
    if overlay.pair is None or overlay.pair.cells[1].difference(overlay.pair.cells[0], "utility").size < 5:
        return "Let go to measure the difference." if overlay.session.in_gesture else "Drawing audiences…", ""
    (reference, shown) = overlay.pair.cells
    (other, own) = (name.partition(" (")[0] for name in overlay.names)
    verdict = shown.verdict(reference)
    gain = shown.difference(reference, "utility")
    base = reference.estimate("utility").mean
    headline = {
        "better": f"{own} is better than {other}",
        "worse": f"{own} is worse than {other}",
        "not distinguishable": f"{own} and {other} are not distinguishable",
    }.get(verdict, f"{own} {verdict} than {other}")
    lines = [
        f"{METRICS[metric].title} {shown.difference(reference, metric).signed()} Mbps"
        for metric in ("mean_headset_mbps", "worst_headset_mbps")
    ]
    lines.append(f"Utility {gain.signed()}" + (f" ({gain.mean / base:+.0%})" if base > 0 else ""))
    if (served := shown.difference(reference, "served")).mean:
        lines.append(f"Users served (%) {served.in_percent().signed()}")
    lines += [f"95% intervals, {gain.size} paired draws" + ", solved by fast" * overlay.borrows_fast]
    lines += ["Saturated, so the difference is understated"] * (shown.saturated or reference.saturated)
    return headline, "\n".join(lines).replace("-", "−")


class Comparison(QWidget):
    def __init__(self, overlay: Overlay, actions: dict[str, QAction]) -> None:
        super().__init__()
        self.overlay = overlay
        self.theme = DARK
        self._is_new = Changes()
        self._drawn_at = 0.0
        self.view: ChartView | None = None
        self.board = Board(overlay)
        self.headline = shrinkable(label(style="heading", wrap=True))
        self.figures = shrinkable(label(wrap=True))
        self.advice = label(_ADVICE, "muted", wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bars = scrolling(self.board)
        words = QFrame()
        words.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 38)
        column = QVBoxLayout(words)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addLayout(
            row(
                *(tool_button(actions[name], framed=True) for name in ("pin", "against_unicast", "against_no_irs")),
                None,
            )
        )
        for part in (self.headline, self.figures):
            column.addWidget(part)
        column.addStretch()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 4, 10, 4)
        self._row.setSpacing(14)
        self._row.addWidget(words)
        self._row.addWidget(self.advice, 5)
        self._row.addWidget(self._bars, 2)

    def restyle(self, theme: Theme) -> None:
        self.theme = self.board.theme = theme

    def redraw(self) -> None:
        if not self.isVisible():
            return
        overlay = self.overlay
        on = self.overlay.mode != "none"
        if on and self.view is None:
            from beamroom_gui.widgets.chart_view import ChartView

            self._row.insertWidget(1, view := ChartView("Solving…"), 3)
            self.view = view
        for part in filter(None, (self.view, self._bars, self.headline, self.figures)):
            part.setVisible(on)
        self.advice.setVisible(not on)
        if not (on and self.view):
            return
        self.board.redraw()
        if self._is_new("theme", self.theme):
            self.view.restyle(self.theme)
        soon = overlay.session.clock.playing and overlay.pair and time.perf_counter() - self._drawn_at < _REDRAW_S
        if not soon and self._is_new("pair", id(overlay.pair), overlay.names):
            self._drawn_at, self._held = time.perf_counter(), overlay.pair  # held, so that its id is not used again
            for part, text in zip((self.headline, self.figures), difference_in_words(overlay), strict=True):
                part.setText(text)
            self._draw_curves(self.view)

    def _draw_curves(self, view: "ChartView") -> None:
        from beamroom.plotting.chart import curve_chart

        overlay = self.overlay
        plots = self.overlay.plots
        sides = overlay.pair.slots if overlay.pair else ({},)
        slots = [s for s in range(plots.first, plots.first + plots.span) if all(s in side for side in sides)]
        if len(slots) < 2:
            view.show_chart(None)
            return
        time_s = overlay.session.scene.time_s
        curves = {
            name: {time_s(s): side[s]["mean_headset_mbps"] for s in slots}
            for name, side in zip(overlay.names[::-1], sides[::-1], strict=True)
        }
        view.show_chart(curve_chart("Time (s)", "Headset (Mbps)", curves)._replace(neutral=True))
