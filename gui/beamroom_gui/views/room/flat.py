"""The room as a plan, painted by Qt alone, for displays without usable OpenGL."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF, QRadialGradient
from PySide6.QtWidgets import QWidget

from beamroom.channels.physical.layout import surface_of
from beamroom.plotting.camera import Camera
from beamroom.plotting.looks import drawn_links, drawn_size_m, grid_spacing_m, phase_colours
from beamroom.scenario.moving import Item
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.views.room.stage import Sight
from beamroom_gui.widgets.theme import blend, see_through

_SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2
_GAZE_M, _GAZE_DEG, _BODY_M = 1.25, 46, 0.24


class FlatStage(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._shown: tuple[Sight, Camera] | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def canvas(self) -> QWidget:
        return self

    def draw(self, sight: Sight, camera: Camera) -> None:
        self._shown = sight, camera
        self.update()

    def image(self, across: int = 1, row: int = 0, column: int = 0) -> QImage:
        image = QImage(self.size() * self.devicePixelRatioF(), QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            painter.translate(-column * image.width(), -row * image.height())
            painter.scale(*[across * self.devicePixelRatioF()] * 2)
            self._paint(painter)
        return image

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self._shown[0].theme.backdrop if self._shown else self.palette().window())
        if self._shown:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            plan = _Plan(painter, *self._shown)
            for paint in (plan.floor, plan.zones, plan.fixtures, plan.links, plan.people, plan.station):
                paint()


class _Plan:
    def __init__(self, painter: QPainter, sight: Sight, camera: Camera) -> None:
        self.painter = painter
        self.sight = sight
        self.camera = camera
        self.scenario = sight.scene.scenario
        self.theme = sight.theme
        self.metre = float(camera.project(camera.room / 2)[1])

    def _points(self, places: object) -> list[QPointF]:
        return [QPointF(x, y) for x, y in self.camera.project(np.reshape(places, (-1, 3)))[0].tolist()]  # type: ignore[call-overload]

    def _pen(self, colour: QColor | str | None, width: float = 1.0, dashed: bool = False) -> None:
        style = Qt.PenStyle.NoPen if colour is None else Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self.painter.setPen(QPen(QColor(colour or ""), width, style))

    def _polygon(self, corners: np.ndarray, fill: QColor | str, rim: QColor | str | None = None) -> None:
        self._pen(rim, 1.5)
        self.painter.setBrush(QColor(fill))
        self.painter.drawPolygon(QPolygonF(self._points(corners)))

    def _lit(self, colour: str, item: Item) -> QColor:
        return blend(colour, self.theme.accent, 0.55 * (item in self.sight.active))

    def floor(self) -> None:
        theme = self.theme
        (width, depth, _) = self.camera.room
        step = grid_spacing_m(self.scenario)
        area = QRectF(*self._points([(0, depth, 0), (width, 0, 0)]))
        self.painter.fillRect(area.adjusted(-4, -4, 4, 4), blend(theme.wall, theme.text, 0.15))
        self.painter.fillRect(area, theme.floor)
        self._pen(blend(theme.floor, theme.text, 0.06))
        lines = [((x, 0, 0), (x, depth, 0)) for x in np.arange(step, width - 1e-6, step)]
        lines += [((0, y, 0), (width, y, 0)) for y in np.arange(step, depth - 1e-6, step)]
        self.painter.drawLines(self._points(lines))
        if self.sight.heat:
            self._heat(self.sight.heat, area)

    def _heat(self, heat: Heat, area: QRectF) -> None:
        """Walls are edge-on here, and what shows of their map is the strip at their foot."""
        if heat.cells is None:
            pixels = np.ascontiguousarray(heat.colours[::-1])
            rows, columns, _ = pixels.shape
            self.painter.drawImage(area, QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888))
            return
        for corners, colour in zip(heat.cells, heat.colours.tolist(), strict=True):
            if np.ptp(corners[:, 2]) == 0:
                self._polygon(corners, QColor(*colour), QColor(*colour))

    def zones(self) -> None:
        for n, user in enumerate(self.scenario.users):
            (x, y) = self.scenario.zone_of(user)
            on = Item("users", n) in self.sight.active
            colour = self.theme.user(n)
            corners = np.array([(x[0], y[0], 0), (x[1], y[0], 0), (x[1], y[1], 0), (x[0], y[1], 0)])
            fill = see_through(colour, (0.2 if on else 0.09) * (self.sight.heat is None))
            self._polygon(corners, fill, see_through(colour, 0.9 if on else 0.45))

    def fixtures(self) -> None:
        scenario = self.scenario
        frame = self.sight.frame
        first = 0
        for i, box in enumerate(scenario.obstacles):
            self._polygon(box.centre_m + _SQUARE * box.size_m, self._lit(self.theme.obstacle, Item("obstacles", i)))
        for i, panel in enumerate(scenario.irs):
            (centre, right, normal) = surface_of(scenario, panel)
            (width, _) = drawn_size_m(scenario, panel)
            across = right * width
            thick = normal * 9 / self.metre
            colour = self._lit(self.theme.irs, Item("irs", i))
            self._polygon(centre + _SQUARE[:, :2] @ [across + 0.1 * right, 1.5 * thick], colour)
            if frame:
                shades = phase_colours(panel, frame.solution.phases[first : first + panel.elements])
                for column, shade in enumerate(row := shades[len(shades) // 2].tolist()):
                    middle = centre + across * ((column + 0.5) / len(row) - 0.5)
                    self._polygon(middle + _SQUARE[:, :2] @ [across / len(row), thick], QColor(*shade))
            first += panel.elements

    def links(self) -> None:
        theme = self.theme
        frame = self.sight.frame
        for link in drawn_links(self.scenario, self.sight.poses.head_m, frame.links) if frame else ():
            colour = theme.irs if link.by_irs else theme.user(link.user or 0)
            self._pen(blend(colour, theme.wall, link.fade(self.sight.selected_user)), link.width, link.blocked)
            self.painter.drawLine(*self._points(link[:2]))

    def people(self) -> None:
        sight = self.sight
        painter = self.painter
        reach = _GAZE_M * self.metre
        facing = sight.scene.facing(sight.poses.gaze_deg * (1, 0))
        for n, (head, (x, y, _)) in enumerate(zip(self._points(sight.poses.head_m), facing.tolist(), strict=True)):
            dropped = sight.served is not None and not sight.served[n]
            colour = blend(self.theme.user(n), self.theme.obstacle, 0.7 * dropped)
            glow = QRadialGradient(head, reach)
            glow.setStops([(0, see_through(colour.name(), 0.6)), (1, see_through(colour.name(), 0.04))])
            self._pen(None)
            painter.setBrush(glow)
            start = np.degrees(np.arctan2(y, x)) - _GAZE_DEG / 2
            painter.drawPie(
                QRectF(head.x() - reach, head.y() - reach, 2 * reach, 2 * reach), int(16 * start), 16 * _GAZE_DEG
            )
            radius = max(_BODY_M * self.metre, 11) * (1.18 if Item("users", n) in sight.active else 1)
            painter.setBrush(colour)
            painter.drawEllipse(head, radius, radius)

    def station(self) -> None:
        [centre] = self._points(self.scenario.base_station.position_m)
        radius = 7
        self._pen(self.theme.backdrop, 2)
        self.painter.setBrush(self._lit(self.theme.text, Item("base_station")))
        self.painter.drawEllipse(centre, radius, radius)
