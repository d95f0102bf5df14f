"""The cell from above, and each user's latency and QoE."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from beamroom.papers.studies.digital_twin.channels import TwinScene
from beamroom.papers.studies.digital_twin.decisions import Outcome
from beamroom.papers.studies.digital_twin.settings import AREA_M, SERVER_M, System
from beamroom_gui.tools.studies.plan import Drawing, Plan, around, fill, link, write
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, signed
from beamroom_gui.widgets.theme import Theme, blend, ink_on

RIS = "ris"
_COLUMN_ENDS = (0.6, 1.2, 1.85, 2.9)  # of the figures, in widths of the widest title


def _draw_user(painter: QPainter, theme: Theme, at: QPointF, user: int, size: float = 20) -> None:
    colour = blend(theme.user(user), "#ffffff", 0.2)
    fill(painter, around(at, size, size), colour, size / 2)
    write(painter, at, str(user + 1), ink_on(colour.name()) if size > 12 else theme.text)


class CellPlan(Plan):
    def show_scene(self, system: System, scene: TwinScene) -> None:
        self.area = QRectF(0, 0, AREA_M, AREA_M)
        self.shadowed = system.shadowed
        self.handles = {RIS: system.ris_m, **{n: (x, y) for n, (x, y) in enumerate(scene.places_m.tolist())}}
        self.update()

    def draw(self, painter: QPainter) -> None:
        theme = self.theme
        server = self.pixel(SERVER_M[:2])
        ris = self.pixel(self.handles[RIS])
        users = [self.pixel(self.handles[user]) for user in range(len(self.handles) - 1)]
        self.draw_ground(painter)
        for end in (server, *users[: self.shadowed]):
            link(painter, ris, end, theme.irs, 1.5, dashed=end is server)
        fill(painter, around(server, 16, 16), theme.text)
        write(painter, server + QPointF(32, -10), "Server", theme.text)
        fill(painter, around(ris, 26, 12), theme.irs)
        write(painter, ris - QPointF(0, 20), "RIS", theme.text)
        for user, at in enumerate(users):
            _draw_user(painter, theme, at, user)
            if user < self.shadowed:
                write(painter, at + QPointF(0, 19), "shadowed", theme.muted)
        if self.dragging:
            words = "{:.0f}, {:.0f} m".format(*self.handles[self.selected])
            write(painter, QRectF(self.pixel((2, 98)), self.pixel((60, 92))), words, theme.text, LEFT)


class _UserMeans(NamedTuple):
    upload_s: float
    render_s: float
    download_s: float
    qoe: float
    resolution: float
    late: float

    @property
    def stages_s(self) -> tuple[float, float, float]:
        return self.upload_s, self.render_s, self.download_s


def _means_of(outcome: Outcome) -> list[_UserMeans]:
    by_field = [getattr(outcome, field)[0].float().mean(0).tolist() for field in _UserMeans._fields]
    return [_UserMeans(*values) for values in zip(*by_field, strict=True)]


class UserBars(Drawing):
    """Each user's latency and QoE, as means over the slots of one scene."""

    def __init__(self) -> None:
        super().__init__()
        self.outcome: Outcome | None = None
        self.deadline_s = 1.0
        self.stale = False

    def draw(self, painter: QPainter) -> None:
        if self.outcome is None:
            return
        painter.setOpacity(0.55 if self.stale else 1)
        theme = self.theme
        text = painter.fontMetrics().height() + 4
        rows = _means_of(self.outcome)
        shades = {"up": theme.muted, "render": theme.accent, "down": theme.irs}
        column = painter.fontMetrics().horizontalAdvance("Resolution") + 6
        left = 34
        right = self.width() - _COLUMN_ENDS[-1] * column
        per_s = (right - left) / max(self.deadline_s, *(sum(each.stages_s) for each in rows)) / 1.02
        step = min((self.height() - 2.5 * text) / len(rows), 34)

        def cells(y: float, words: list[str], colours: list[str]) -> None:
            for end, word, colour in zip(_COLUMN_ENDS, words, colours, strict=True):
                write(painter, QRectF(right, y - text / 2, end * column - 2, text), word, colour, RIGHT)

        x = float(left)
        for name, colour in shades.items():
            fill(painter, around(QPointF(x + 5, text / 2), 10, 10), colour, 2)
            write(painter, QRectF(x + 14, 0, 100, text), name, theme.muted, LEFT)
            x += 26 + painter.fontMetrics().horizontalAdvance(name)
        cells(text / 2, ["ms", "Late", "QoE", "Resolution"], [theme.muted] * 4)
        for user, means in enumerate(rows):
            x = left
            y = 1.2 * text + (user + 0.5) * step
            _draw_user(painter, theme, QPointF(16, y), user, min(20, step))
            for part, colour in zip(means.stages_s, shades.values(), strict=True):
                fill(painter, QRectF(x, y - 0.25 * step, part * per_s, 0.5 * step), colour, 0)
                x += part * per_s
            latency = f"{1e3 * sum(means.stages_s):.0f}"
            words = [latency, f"{means.late:.0%}", signed(means.qoe, 2), f"{means.resolution:.2f}"]
            cells(y, words, [theme.text, theme.danger if means.late else theme.muted, theme.text, theme.muted])
        end = QPointF(left + self.deadline_s * per_s, 1.3 * text + len(rows) * step)
        link(painter, QPointF(end.x(), 1.1 * text), end, theme.danger, dashed=True)
        box = QRectF(max(end.x() - 70, 0), end.y(), 140, text)
        write(painter, box, f"deadline, {1e3 * self.deadline_s:g} ms", theme.danger, CENTRE)
