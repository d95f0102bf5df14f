"""The base station, as its array of antennas."""

import numpy as np

from beamroom.geometry import Geometry
from beamroom.plotting.shapes.forms import Plate, Role, Shape, plumb_line
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.scenario import BaseStation
from beamroom.scenario.items import Item
from beamroom.scenario.mounting import array_mount

# The array is enlarged until its longer side is the lesser of these parts of the room's longest side and its height.
_PART_OF_LONGEST_SIDE = 0.08
_PART_OF_HEIGHT = 0.3
_FEWEST_PITCHES = 3  # along that side, so that a lone antenna is not a huge one
_ANTENNA_RGBA = (79, 143, 247, 255)  # shows on a dark plate and on a light one
_ANTENNA_FILL = 0.62


def drawn_pitch_m(geometry: Geometry, station: BaseStation) -> float:
    """How far apart the antennas are drawn."""
    longer_side_m = min(_PART_OF_LONGEST_SIDE * max(geometry.size_m), _PART_OF_HEIGHT * geometry.height_m)
    return longer_side_m / max(*station.array_shape, _FEWEST_PITCHES)


def _in_words(station: BaseStation) -> str:
    rows, columns = station.array_shape
    if station.antennas == 1:
        return "1 antenna"
    return f"{rows} × {columns}" if station.antennas == rows * columns else f"{station.antennas} in {rows} rows"


def _shapes(moment: Moment) -> list[Shape]:
    geometry = moment.scenario.geometry
    station = moment.scenario.base_station
    mount = array_mount(geometry, station)
    rows, columns = station.array_shape
    pitch_m = drawn_pitch_m(geometry, station)
    picture = np.zeros((rows * columns, 4), np.uint8)
    picture[: station.antennas] = _ANTENNA_RGBA
    array = Plate(
        role=Role.STATION,
        item=Item("base_station"),
        centre=mount.centre,
        right=mount.right,
        normal=mount.normal,
        width_m=columns * pitch_m,
        height_m=rows * pitch_m,
        noun="base station",
        remark=_in_words(station),
        picture=picture.reshape(rows, columns, 4),
        cell_fill=_ANTENNA_FILL,
    )
    return [array, plumb_line(mount.centre)]


STATION = Thing(_shapes, depends_on=lambda moment: (moment.scenario.base_station, moment.scenario.geometry))
