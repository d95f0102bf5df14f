"""The base stations, each as its array of antennas."""

import numpy as np

from beamroom.geometry import Geometry
from beamroom.plotting.shapes.forms import Plate, Role, Shape, plumb_line
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.scenario import BaseStation, Scenario
from beamroom.scenario.items import Item
from beamroom.scenario.mounting import array_mount

# The array is enlarged until its longer side is the lesser of these parts of the room's longest side and its height.
_PART_OF_LONGEST_SIDE = 0.08
_PART_OF_HEIGHT = 0.3
_FEWEST_PITCHES = 3  # along that side, so that a lone antenna is not a huge one
_ANTENNA_RGBA = (79, 143, 247, 255)  # shows on a dark plate and on a light one
_ANTENNA_FILL = 0.62
_MOST_WITH_REMARKS = 4  # the captions of more would hide the room


def drawn_pitch_m(geometry: Geometry, station: BaseStation) -> float:
    """How far apart the antennas are drawn."""
    longer_side_m = min(_PART_OF_LONGEST_SIDE * max(geometry.size_m), _PART_OF_HEIGHT * geometry.height_m)
    return longer_side_m / max(*station.array_shape, _FEWEST_PITCHES)


def _in_words(station: BaseStation) -> str:
    rows, columns = station.array_shape
    if station.antennas == 1:
        return "1 antenna"
    return f"{rows} × {columns}" if station.antennas == rows * columns else f"{station.antennas} in {rows} rows"


def _remarks(moment: Moment) -> list[str]:
    """Each one's array, or where several have been solved, its channel and airtime."""
    if network := moment.frame and moment.frame.links.network:
        return [
            f"ch {channel}, {airtime:.0%}" if load else f"ch {channel}, idle"
            for channel, airtime, load in zip(network.channel, network.airtime, network.loads, strict=True)
        ]
    return [_in_words(station) for station in moment.scenario.stations]


def _station_shapes(scenario: Scenario, number: int, remark: str) -> list[Shape]:
    geometry = scenario.geometry
    station = scenario.stations[number]
    is_alone = len(scenario.stations) == 1
    mount = array_mount(geometry, station)
    rows, columns = station.array_shape
    pitch_m = drawn_pitch_m(geometry, station)
    picture = np.zeros((rows * columns, 4), np.uint8)
    picture[: station.antennas] = _ANTENNA_RGBA
    brief = f"Station {number + 1}, {remark}" if len(scenario.stations) <= _MOST_WITH_REMARKS else f"S{number + 1}"
    array = Plate(
        role=Role.STATION,
        item=Item("base_station", number),
        station=None if is_alone else number,
        centre=mount.centre,
        right=mount.right,
        normal=mount.normal,
        width_m=columns * pitch_m,
        height_m=rows * pitch_m,
        noun="base station" if is_alone else scenario.station_name(number),
        remark=remark,
        brief=None if is_alone else brief,
        picture=picture.reshape(rows, columns, 4),
        cell_fill=_ANTENNA_FILL,
    )
    return [array, plumb_line(mount.centre)]


def _shapes(moment: Moment) -> list[Shape]:
    remarks = enumerate(_remarks(moment))
    return [shape for number, remark in remarks for shape in _station_shapes(moment.scenario, number, remark)]


def _inputs(moment: Moment) -> object:
    return moment.scenario.stations, moment.scenario.geometry, _remarks(moment)


STATION = Thing(_shapes, depends_on=_inputs)
