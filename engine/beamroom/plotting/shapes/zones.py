"""The part of the floor in which each user walks: their zone, as far as walls and obstacles leave it."""

import numpy as np
import shapely

from beamroom.plotting.shapes.forms import Area, Role
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.scenario.items import Item
from beamroom.simulation.walking import zones_and_floors


def _shapes(moment: Moment) -> list[Area]:
    areas = []
    for number, (zone, floor) in enumerate(zip(*zones_and_floors(moment.scenario), strict=True)):
        if moment.scenario.users[number].path_m or number in moment.replays:
            continue
        if floor is None:
            (west, east), (south, north) = zone
            corners = np.array([(west, south, 0.0), (east, south, 0.0), (east, north, 0.0), (west, north, 0.0)])
        else:
            corners = shapely.get_coordinates(shapely.force_3d(shapely.orient_polygons(floor)), include_z=True)
        areas.append(Area(role=Role.ZONE, item=Item("users", number), user=number, corners=corners))
    return areas


def _inputs(moment: Moment) -> object:
    scenario = moment.scenario
    return scenario.users, scenario.geometry, scenario.obstacles, list(moment.replays)


ZONES = Thing(_shapes, depends_on=_inputs)
