"""The room as a plan, painted by Qt alone, for displays without usable OpenGL."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF, QRadialGradient
from PySide6.QtWidgets import QWidget

from beamroom.plotting.camera import Camera
from beamroom.plotting.looks import is_crowd
from beamroom.plotting.patches import Patches, joined
from beamroom.plotting.shapes import Area, Box, Floor, Line, Person, Plate, Shape, ShapeMaker, Walls, of_form
from beamroom.plotting.wall_patches import plan_layers
from beamroom_gui.state.changes import Changes
from beamroom_gui.views.room.heat import Heat, is_level
from beamroom_gui.views.room.palette import rgba
from beamroom_gui.views.room.stage import Sight
from beamroom_gui.widgets.theme import see_through

_RIM_PX = 1.5
_BODY_RADIUS_M = 0.24
_LEAST_BODY_RADIUS_PX = 11
_GAZE_M = 1.25
_GAZE_DEG = 46
_GAZE_OPACITY = ((0, 0.6), (1, 0.04))  # at the head, and at the far end
_QT_ANGLES = 16  # in a degree


class FlatStage(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._maker = ShapeMaker()
        self.shapes: list[Shape] = []
        self._shown: tuple[Sight, Camera] | None = None
        self._is_new = Changes()
        self._ground = QImage()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def canvas(self) -> QWidget:
        return self

    def draw(self, sight: Sight, camera: Camera) -> None:
        self.shapes = sight.shapes(self._maker)
        self._shown = sight, camera
        self.update()

    def image(self, across: int = 1, row: int = 0, column: int = 0) -> QImage:
        image = self._blank()
        scale = across * self.devicePixelRatioF()
        with QPainter(image) as painter:
            painter.translate(-column * image.width(), -row * image.height())
            painter.scale(scale, scale)
            if self._shown:
                plan = _Plan(painter, *self._shown)
                plan.paint_ground(self.shapes)
                plan.paint_things(self.shapes)
        return image

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._shown:
                painter.drawImage(0, 0, self._kept_ground(*self._shown))
                _Plan(painter, *self._shown).paint_things(self.shapes)
            else:
                painter.fillRect(self.rect(), self.palette().window())

    def _blank(self) -> QImage:
        image = QImage(self.size() * self.devicePixelRatioF(), QImage.Format.Format_RGB32)
        image.fill(QColor(self._shown[0].theme.backdrop) if self._shown else self.palette().window().color())
        return image

    def _kept_ground(self, sight: Sight, camera: Camera) -> QImage:
        """The floor, its map and the walls. Thousands of walls are too slow to paint for every frame."""
        building: list[Shape] = [shape for shape in self.shapes if isinstance(shape, Floor | Walls)]
        view = camera.state.tolist(), camera.viewport.tolist(), self.size(), self.devicePixelRatioF()
        if self._is_new("ground", building, sight.heat, sight.theme, view):
            self._ground = self._blank()
            self._ground.setDevicePixelRatio(self.devicePixelRatioF())
            with QPainter(self._ground) as painter:
                _Plan(painter, sight, camera).paint_ground(building)
        return self._ground


class _Plan:
    """One painting of the shapes from above."""

    def __init__(self, painter: QPainter, sight: Sight, camera: Camera) -> None:
        self.painter = painter
        self.sight = sight
        self.camera = camera
        self.palette = sight.palette
        self.pixels_per_metre = camera.pixels_per_metre
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)

    def paint_ground(self, shapes: list[Shape]) -> None:
        for floor in of_form(shapes, Floor):
            self._floor(floor)
        if self.sight.heat:
            self._heat(self.sight.heat)
        for walls in of_form(shapes, Walls):
            self._patches(plan_layers(walls, self.palette.inks, self.camera.pixel_m))

    def paint_things(self, shapes: list[Shape]) -> None:
        """Paint form by form, from the ground up."""
        for area in of_form(shapes, Area):
            self._area(area)
        for box in of_form(shapes, Box):
            self._polygon(box.footprint, QColor(*self.palette.fixture(box)))
        for line in of_form(shapes, Line):
            self._line(line)
        singled_out = self.sight.singled_out
        for person in of_form(shapes, Person):
            if person.user is None or person.user in singled_out:
                self._gaze(person)
            self._body(person)
        for plate in of_form(shapes, Plate):
            self._patches(self.palette.sign(plate, self.camera.pixel_m))

    def _points(self, places: np.ndarray) -> list[QPointF]:
        pixels, _ = self.camera.project(places.reshape(-1, 3))
        return [QPointF(x, y) for x, y in pixels.tolist()]

    def _polygon(self, corners: np.ndarray, fill: QColor, rim: QColor | None = None) -> None:
        if rim is None:
            self.painter.setPen(Qt.PenStyle.NoPen)
        else:
            self.painter.setPen(QPen(rim, _RIM_PX))
        self.painter.setBrush(fill)
        self.painter.drawPolygon(QPolygonF(self._points(corners)))

    def _floor(self, floor: Floor) -> None:
        colour = QColor(self.palette.plain(floor))
        self._polygon(floor.corners, colour, rim=colour)  # the rim goes under the walls, and leaves no seam
        self.painter.setPen(QPen(QColor(*self.palette.grid(floor)), 1))
        self.painter.drawLines(self._points(floor.grid))

    def _patches(self, layers: list[Patches]) -> None:
        patches = joined(layers)
        points = self._points(patches.corners)
        self.painter.setPen(Qt.PenStyle.NoPen)
        for number, colour in enumerate(patches.bytes.tolist()):
            self.painter.setBrush(QColor(*colour))
            self.painter.drawConvexPolygon(points[4 * number : 4 * number + 4])

    def _heat(self, heat: Heat) -> None:
        """Paint a map. Walls are edge-on here, and what shows of theirs is the strip at their foot."""
        geometry = self.sight.scene.scenario.geometry
        outline = QPainterPath()
        outline.addPolygon(QPolygonF(self._points(geometry.floor)))
        self.painter.save()
        self.painter.setClipPath(outline)
        if heat.cells is None:
            area = QRectF(*self._points(np.array([geometry.at(0, 1, 0), geometry.at(1, 0, 0)])))
            pixels = np.ascontiguousarray(heat.floor_colours(geometry, rgba(self.sight.theme.floor))[::-1])
            rows, columns, _ = pixels.shape
            self.painter.drawImage(area, QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888))
        else:
            shown = is_level(heat.cells)
            for corners, colour in zip(heat.cells[shown], heat.colours[shown].tolist(), strict=True):
                self._polygon(corners, QColor(*colour), rim=QColor(*colour))
        self.painter.restore()

    def _area(self, area: Area) -> None:
        colour = self.palette.plain(area)
        tint = self.palette.tint(area)
        fill = see_through(colour, 0 if self.sight.heat else tint.fill)
        self._polygon(area.corners, fill, rim=see_through(colour, tint.border))

    def _line(self, line: Line) -> None:
        style = Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine
        self.painter.setPen(QPen(QColor(*self.palette.line(line)), line.width_px, style))
        self.painter.drawLine(*self._points(np.array([line.start, line.end])))

    def _gaze(self, person: Person) -> None:
        [head] = self._points(person.head)
        colour = QColor(*self.palette.person(person))
        reach = _GAZE_M * self.pixels_per_metre
        glow = QRadialGradient(head, reach)
        glow.setStops([(along, see_through(colour.name(), opacity)) for along, opacity in _GAZE_OPACITY])
        circle = QRectF(head.x() - reach, head.y() - reach, 2 * reach, 2 * reach)
        start_deg = person.azimuth_deg - _GAZE_DEG / 2
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(glow)
        self.painter.drawPie(circle, int(_QT_ANGLES * start_deg), _QT_ANGLES * _GAZE_DEG)

    def _body(self, person: Person) -> None:
        [head] = self._points(person.head)
        is_small = is_crowd(len(self.sight.poses.head_m)) or self.camera.is_distant
        least_px = 0 if is_small else _LEAST_BODY_RADIUS_PX  # for their number
        radius = max(_BODY_RADIUS_M * self.pixels_per_metre, least_px) * self.palette.swelling(person)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(*self.palette.person(person)))
        self.painter.drawEllipse(head, radius, radius)
