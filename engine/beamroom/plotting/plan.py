"""The room from above in matplotlib, with a scale and a legend, as in the decision report."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Polygon

from beamroom.geometry import Geometry
from beamroom.plotting.looks import INK, IRS_COLOUR, OBSTACLE_COLOUR, Inks, colour_of_solid
from beamroom.plotting.patches import Patches, joined
from beamroom.plotting.plate_patches import plan_sign
from beamroom.plotting.shapes import Area, Box, Floor, Line, Moment, Person, Plate, Role, ShapeMaker, Walls
from beamroom.plotting.shapes.forms import Shape, of_form
from beamroom.plotting.wall_patches import plan_layers
from beamroom.scenario import Scenario

_INKS = Inks(backdrop="white", floor="#f1f3f7", wall=INK, text=INK)
_COLOURS = {  # zones have none, and are left out: the plan is about where to put hardware
    Role.FLOOR: _INKS.floor,
    Role.WALL: INK,
    Role.OBSTACLE: OBSTACLE_COLOUR,
    Role.STATION: INK,
    Role.IRS: IRS_COLOUR,
    Role.USER: "#2468d8",
    Role.TRACK: "#8fb2ec",
}
_AREA_OPACITY = 0.14
_PIXELS_PER_INCH = 170  # which set the least widths of walls
_SIGN_SCALE = 1.2  # of a plate's pixels, over a wall's
_SYMBOL_POINTS = 5
_NUMBER_OFFSET_POINTS = (7, -2)
_SIGN_LEVEL = 3  # over the people
_MARGIN = 0.03  # of the longer side, round the outline


def _fill(axes: Axes, corners: np.ndarray, colour: str, opacity: float = 1.0) -> None:
    axes.add_patch(Polygon(corners[:, :2], facecolor=colour, alpha=opacity))


def _stroke(axes: Axes, start: np.ndarray, end: np.ndarray, role: Role, dashed: bool = False) -> None:
    x, y, _ = np.column_stack((start, end))
    axes.plot(x, y, color=_COLOURS[role], linewidth=1, linestyle="--" if dashed else "-")


def _paint(axes: Axes, layers: list[Patches], **style: Any) -> None:
    corners, colours = joined(layers)
    axes.add_collection(
        PolyCollection(list(corners[..., :2]), facecolors=colours, linewidths=0, **style), autolim=False
    )


def _symbols(axes: Axes, shapes: list[Shape], pixel_m: float) -> None:
    """Draw people and plates, with one entry in the legend for each noun."""
    heads = defaultdict(list)
    for person in of_form(shapes, Person):
        heads[person.noun, person.role].append(person.head)
    for (noun, role), points in heads.items():
        x, y, _ = np.transpose(points)
        axes.plot(x, y, "o", color=_COLOURS[role], label=noun, markersize=_SYMBOL_POINTS, clip_on=False)
    entries = {}
    for plate in of_form(shapes, Plate):
        colour = _COLOURS[plate.role]
        sign = plan_sign(plate, colour, INK, _SIGN_SCALE * pixel_m)
        _paint(axes, sign, zorder=_SIGN_LEVEL, clip_on=False)
        if plate.station is not None:
            number = str(plate.station + 1)
            axes.annotate(
                number, tuple(plate.centre[:2]), _NUMBER_OFFSET_POINTS, textcoords="offset points", size="small"
            )
            entries["station"] = colour
        else:
            entries[f"{plate.noun},\n{plate.remark}" if plate.role is Role.STATION else plate.noun] = colour
    for words, colour in entries.items():
        axes.plot([], [], "s", color=colour, label=words, markersize=_SYMBOL_POINTS)
    axes.legend(loc="center left", bbox_to_anchor=(1.02, 0.5), frameon=False, handletextpad=0.1, borderaxespad=0)


def _frame(axes: Axes, geometry: Geometry) -> float:
    """Fit the axes to the room, and return what a pixel then stands for, in metres."""
    (west, south, _), (east, north, _) = geometry.bounds
    margin = _MARGIN * max(geometry.size_m[:2])
    axes.set(xlim=(west - margin, east + margin), ylim=(south - margin, north + margin), aspect="equal")
    axes.set(xlabel="x (m)", ylabel="y (m)")
    width_in = axes.get_position().width * axes.figure.get_figwidth()  # type: ignore[union-attr]
    return (east - west + 2 * margin) / (_PIXELS_PER_INCH * width_in)


def draw_plan(axes: Axes, scenario: Scenario) -> None:
    """Draw the scenario's plan on `axes`, with its legend to their right. The title is the caller's to set."""
    shapes = [shape for shape in ShapeMaker().shapes(Moment.as_placed(scenario)) if shape.role in _COLOURS]
    pixel_m = _frame(axes, scenario.geometry)
    for floor in of_form(shapes, Floor):
        _fill(axes, floor.corners, _COLOURS[floor.role])
    for area in of_form(shapes, Area):
        _fill(axes, area.corners, _COLOURS[area.role], _AREA_OPACITY)
    for box in of_form(shapes, Box):
        _fill(axes, box.footprint, colour_of_solid(box.material, _COLOURS[box.role]))
    for walls in of_form(shapes, Walls):
        _paint(axes, plan_layers(walls, _INKS, pixel_m))
    for line in of_form(shapes, Line):
        _stroke(axes, line.start, line.end, line.role, line.dashed)
    _symbols(axes, shapes, pixel_m)
