"""Each headset's bitrate in large or small type, with the overlay's beside it."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from beamroom_gui.views.planning.overlay import Overlay
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, smaller
from beamroom_gui.widgets.theme import DARK, ON_USER, blend


class Board(QWidget):
    def __init__(self, overlay: Overlay, scale: float = 0.92) -> None:
        super().__init__()
        self.overlay = overlay
        self.session = overlay.session
        self.theme = DARK
        self.setFont(smaller(self.font(), scale))
        self.setAccessibleName("Bitrate of each headset")

    def minimumSizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        return QSize(14 * line, int(line * (3.6 + 1.25 * len(self.session.scenario.users))))

    def redraw(self) -> None:
        if self.isVisible():
            self.setMinimumSize(self.minimumSizeHint())
            self.update()

    def _sides(self) -> list[tuple[str, float, list[float]]]:
        """A name, the utility and the bitrates: for the one on show, and then for the reference."""
        overlay = self.overlay
        frame = self.session.fitting_frame
        if overlay.mode == "none":
            return [("Utility", frame.metrics.utility, frame.metrics.headset_mbps.tolist())] if frame else []
        found = [(overlay.names[side], overlay.now(side)) for side in (1, 0)]
        return [(f"Utility, {name}", now["utility"], now["headset_mbps"].tolist()) for name, now in found if now]

    def _full_mbps(self) -> float:
        """What the user with the most tiles would get at the top of the ladder."""
        frame = self.session.fitting_frame
        tiles = int(frame.requests.sum(1).max()) if frame else 1
        return self.session.scenario.video.bitrates_mbps[-1] * max(tiles, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self.theme
        sides = self._sides()
        metrics = self.fontMetrics()
        line = metrics.height()
        users = max((len(bitrates) for *_, bitrates in sides), default=0)
        top = max([self._full_mbps(), *(max(bitrates) for *_, bitrates in sides)])
        pitch = min((self.height() - 3.5 * line) / max(users, 1), 2.4 * line)
        figure = metrics.horizontalAdvance("000.0")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.4 if self.session.stale else 1)
            for side, (name, utility, _) in enumerate(sides):
                box = QRectF(1.5 * line, side * line, self.width() - 1.5 * line, line)
                self._bar(painter, QRectF(0, box.top() + 0.25 * line, line, 0.5 * line), theme.text, side)
                painter.setPen(theme.muted if side else theme.text)
                painter.drawText(box, LEFT, name)
                painter.drawText(box, RIGHT, f"{utility:.0f}")
            painter.setPen(theme.muted)
            painter.drawText(
                QRectF(0, 2.4 * line, self.width(), line), LEFT, "Headset bitrate (Mbps)" if sides else "Solving…"
            )
            for n in range(users):
                box = QRectF(0, 3.5 * line + n * pitch, self.width(), pitch)
                chip = QRectF(0, box.center().y() - line / 2, line, line)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.user(n)))
                painter.drawEllipse(chip)
                painter.setPen(ON_USER)
                painter.drawText(chip.adjusted(-line, 0, line, 0), CENTRE, str(n + 1))
                for side, (*_, bitrates) in enumerate(sides):
                    if n < len(bitrates):
                        thick = 0.72 * pitch / len(sides)
                        length = self.width() - 1.7 * line - len(sides) * figure
                        bar = QRectF(
                            1.5 * line, box.top() + 0.14 * pitch + side * thick, length * bitrates[n] / top, thick - 2
                        )
                        self._bar(painter, bar, theme.user(n), side)
                        painter.setPen(theme.danger if not bitrates[n] else theme.muted if side else theme.text)
                        words = f"{bitrates[n]:.{int(top < 100)}f}" if bitrates[n] else "out"
                        painter.drawText(box.adjusted(0, 0, -figure * (len(sides) - 1 - side), 0), RIGHT, words)

    def _bar(self, painter: QPainter, bar: QRectF, colour: str, hollow: int) -> None:
        painter.setPen(QPen(blend(colour, self.theme.panel, 0.3 * hollow), 1))
        painter.setBrush(blend(colour, self.theme.panel, 0.85 * hollow))
        painter.drawRect(bar)
