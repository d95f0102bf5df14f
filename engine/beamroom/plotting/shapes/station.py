"""The base station."""

import numpy as np

from beamroom.plotting.shapes.forms import Marker, Role
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.scenario.items import Item


def _shapes(moment: Moment) -> list[Marker]:
    position = np.array(moment.scenario.base_station.position_m)
    return [Marker(role=Role.STATION, item=Item("base_station"), position=position, noun="base station")]


STATION = Thing(_shapes, depends_on=lambda moment: moment.scenario.base_station)
