"""The part of the floor in which each user walks."""

import numpy as np

from beamroom.plotting.shapes.forms import Area, Role
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.scenario.items import Item


def _shapes(moment: Moment) -> list[Area]:
    scenario = moment.scenario
    areas = []
    for number, user in enumerate(scenario.users):
        (west, east), (south, north) = scenario.zone_of(user)
        corners = np.array([(west, south, 0.0), (east, south, 0.0), (east, north, 0.0), (west, north, 0.0)])
        areas.append(Area(role=Role.ZONE, item=Item("users", number), user=number, corners=corners))
    return areas


ZONES = Thing(_shapes, depends_on=lambda moment: (moment.scenario.users, moment.scenario.geometry))
