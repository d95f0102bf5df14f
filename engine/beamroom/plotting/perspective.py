"""The room in matplotlib, seen through the window's own camera."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba

from beamroom.geometry import UP
from beamroom.plotting.camera import Camera
from beamroom.plotting.looks import (
    HANDOVER_COLOUR,
    INK,
    IRS_COLOUR,
    MUTED,
    OBSTACLE_COLOUR,
    Inks,
    blended,
    colour_of_solid,
    is_crowd,
    station_colour,
    user_colour,
)
from beamroom.plotting.patches import joined
from beamroom.plotting.plate_patches import edges_in_view, picture_cells, plan_sign
from beamroom.plotting.shapes import Area, Box, Floor, Line, Moment, Person, Plate, Role, ShapeMaker, Walls
from beamroom.plotting.shapes.forms import Shape, of_form
from beamroom.plotting.sketch import poses_as_drawn
from beamroom.plotting.ticks import room_ticks
from beamroom.plotting.wall_patches import backdrop_faces, plan_layers, see_through_faces
from beamroom.scenario import Scenario
from beamroom.simulation.frames import Frame
from beamroom.simulation.replaying import Replay
from beamroom.video.sphere import to_vectors

_INKS = Inks(backdrop="white", floor="#e6e9ef", wall="#cdd4df", text=INK)
_COLOURS = {
    Role.FLOOR: _INKS.floor,
    Role.OBSTACLE: OBSTACLE_COLOUR,
    Role.STATION: INK,
    Role.IRS: IRS_COLOUR,
    Role.COMMON: MUTED,
    Role.PLUMB: OBSTACLE_COLOUR,
}
_BOX_SHADES = ((INK, 0.0), (INK, 0.17), ("white", 0.27))  # what the faces across each edge go towards, and how far
_AREA_OPACITY = 0.14
_PLATE_RIM_POINTS = 1.5
_LINE_OPACITY = 0.8

# What covers what. Solids lie between their level and the next, by their distance from the eye.
_FLOOR_LEVEL = 0
_AREA_LEVEL = 0.25
_WALL_LEVEL = 0.5
_SOLID_LEVEL = 2
_LINE_LEVEL = 3.5
_SIGN_LEVEL = 4
_TEXT_LEVEL = 5

_POINTS_PER_INCH = 72
_POINTS_PER_PIXEL = 0.4  # for a line's width
_POINTS_PER_PLAN_PIXEL = 0.6
_CAPTION_GAP_POINTS = 3
_FEET = 0.08  # of the head's height: where the body's stroke starts, so that its round end meets the floor
_NECK_M = 0.4
_BODY_WIDTH_M = 0.3
_GAZE_M = 0.6
_GAZE_WIDTH_M = 0.08


def _colour(shape: Shape) -> str:
    if shape.station is not None:
        return station_colour(shape.station)
    if shape.role in (Role.USER, Role.ZONE, Role.TRACK):
        return user_colour(shape.user or 0)
    return colour_of_solid(shape.material if isinstance(shape, Box) else None, _COLOURS[shape.role])


class Perspective:
    """Draws the background at once. `show` draws the rest for one slot, and returns it, for animation."""

    def __init__(
        self, axes: Axes, scenario: Scenario, camera: Camera, replays: Mapping[int, Replay] | None = None
    ) -> None:
        self.axes = axes
        self._replays = replays or {}
        self.scenario = scenario
        self.camera = camera
        self._maker = ShapeMaker()
        size_in = axes.get_position().size * axes.figure.get_size_inches()  # type: ignore[union-attr]
        width, height = _POINTS_PER_INCH * size_in
        camera.fit(scenario.geometry, width, height)
        axes.set(xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        self.eye = camera.eye
        self._background(self._maker.shapes(Moment.as_placed(scenario)._replace(replays=self._replays)))
        for tick in room_ticks(scenario.geometry, camera):
            self._text(tick.place, tick.text, color=MUTED, va="center", size="small", clip_on=False)

    def show(self, frame: Frame) -> list[Artist]:
        poses = poses_as_drawn(frame.scene, frame.poses)
        shapes = self._maker.shapes(Moment(self.scenario, poses, frame, replays=self._replays))
        drawn = [self._box(box) for box in of_form(shapes, Box)]
        for plate in of_form(shapes, Plate):
            drawn += self._plate(plate)
        drawn.append(self._lines(of_form(shapes, Line)))
        people = of_form(shapes, Person)
        for person in people:
            drawn += self._person(person, has_tag=not is_crowd(len(people)))
        return drawn

    def _background(self, shapes: list[Shape]) -> None:
        floors = of_form(shapes, Floor)
        self._polygons([floor.corners for floor in floors], [_colour(floor) for floor in floors], _FLOOR_LEVEL, "none")
        areas = of_form(shapes, Area)
        tints = [to_rgba(_colour(area), _AREA_OPACITY) for area in areas]
        self._polygons([area.corners for area in areas], tints, _AREA_LEVEL, "none")
        for walls in of_form(shapes, Walls):
            self._walls(walls)

    def _walls(self, walls: Walls) -> None:
        pixel_m = _POINTS_PER_PLAN_PIXEL * self.camera.pixel_m
        for layer in plan_layers(walls, _INKS, pixel_m):
            self._polygons(*layer, _WALL_LEVEL, "none")
        if not self.camera.is_plan:
            self._polygons(*backdrop_faces(walls, _INKS).facing(self.eye), _WALL_LEVEL, "face")
            self._polygons(*see_through_faces(walls, _INKS, pixel_m).facing(self.eye), _WALL_LEVEL, "none")

    def _box(self, box: Box) -> Artist:
        corners = []
        shades = []
        for number, face in enumerate(box.faces):
            outward = face.mean(0) - box.centre
            if (self.eye - face[0]) @ outward > 0:
                corners.append(face)
                shades.append(blended(_colour(box), *_BOX_SHADES[number // 2]))
        return self._polygons(corners, shades, self._level(box.centre), "none")

    def _plate(self, plate: Plate) -> list[Artist]:
        """Draw it with its caption. The station's goes over it, and so is clear of a nearby panel's."""
        colour = _colour(plate)
        is_station = plate.role is Role.STATION
        level = _SIGN_LEVEL if is_station or self.camera.is_plan else self._level(plate.centre)
        if self.camera.is_plan:
            sign = joined(plan_sign(plate, colour, INK, _POINTS_PER_PLAN_PIXEL * self.camera.pixel_m))
            drawn = [self._polygons(*sign, level, "none")]
        else:
            sheet = self._polygons([plate.corners], [colour], level, colour)
            sheet.set(linewidth=_PLATE_RIM_POINTS)
            drawn = [sheet, self._polygons(*picture_cells(plate), level, "face")]
        under, over = edges_in_view(plate, self.camera)
        caption = self.axes.annotate(
            plate.brief or (plate.title if self.camera.is_distant else f"{plate.title}, {plate.remark}"),
            tuple(self._on_page(over if is_station else under)),
            (0, _CAPTION_GAP_POINTS if is_station else -_CAPTION_GAP_POINTS),
            textcoords="offset points",
            ha="center",
            va="bottom" if is_station else "top",
            color=colour,
            size="small",
            bbox={"facecolor": "white", "alpha": 0.85, "edgecolor": "none", "pad": 1},
            zorder=_TEXT_LEVEL,
        )
        return [*drawn, caption]

    def _lines(self, lines: list[Line]) -> Artist:
        return self._segments(
            [(line.start, line.end) for line in lines],
            _LINE_LEVEL,
            colors=[_colour(line) for line in lines],
            linewidths=[_POINTS_PER_PIXEL * line.width_px for line in lines],
            linestyles=["--" if line.dashed else "-" for line in lines],
            alpha=_LINE_OPACITY,
        )

    def _person(self, person: Person, has_tag: bool) -> list[Artist]:
        head = person.head
        colour = OBSTACLE_COLOUR if person.in_outage else _colour(person)
        if person.in_handover:
            colour = HANDOVER_COLOUR
        points_per_metre = float(self.camera.project(head)[1])
        body = (head * (1, 1, _FEET), head - _NECK_M * UP)
        gaze = (head, head + _GAZE_M * to_vectors(person.azimuth_deg, person.elevation_deg))
        widths = (_BODY_WIDTH_M * points_per_metre, _GAZE_WIDTH_M * points_per_metre)
        figure = self._segments([body, gaze], self._level(head), colors=colour, linewidths=widths, capstyle="round")
        if not has_tag:
            return [figure]
        backing = {"boxstyle": "round,pad=0.2", "facecolor": colour, "edgecolor": "white", "linewidth": 0.5}
        tag = person.short_tag if self.camera.is_distant else person.tag
        return [figure, self._text(head, tag, va="center", color="white", size="small", bbox=backing)]

    def _on_page(self, points: np.ndarray) -> np.ndarray:
        return self.camera.project(points)[0]

    def _level(self, point: np.ndarray) -> float:
        """The z-order of a solid that stands at this point. The nearer to the eye, the higher."""
        return _SOLID_LEVEL + 1 / (1 + float(np.linalg.norm((point - self.eye)[:2])))

    def _polygons(self, polygons: list[np.ndarray] | np.ndarray, colours: Any, level: float, edge: str) -> Artist:
        flat: Any = self._on_page(polygons) if isinstance(polygons, np.ndarray) else list(map(self._on_page, polygons))
        collection = PolyCollection(flat, facecolors=colours, edgecolors=edge, linewidths=0.4, zorder=level)
        return self.axes.add_collection(collection, autolim=False)

    def _segments(self, segments: list[tuple[np.ndarray, np.ndarray]], level: float, **style: Any) -> Artist:
        flat = self._on_page(np.array(segments))
        return self.axes.add_collection(LineCollection(list(flat), zorder=level, **style), autolim=False)

    def _text(self, point: np.ndarray, text: str, **style: Any) -> Artist:
        x, y = self._on_page(point)
        usual: dict[str, Any] = {"ha": "center", "va": "bottom", "zorder": _TEXT_LEVEL, "clip_on": True}
        return self.axes.text(x, y, text, **usual | style)
