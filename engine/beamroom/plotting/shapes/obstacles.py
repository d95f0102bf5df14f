"""Pillars, furniture and whatever else casts a shadow."""

import numpy as np

from beamroom.plotting.shapes.forms import Box, Role
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.scenario.items import Item


def _shapes(moment: Moment) -> list[Box]:
    return [
        Box(
            role=Role.OBSTACLE,
            item=Item("obstacles", number),
            centre=np.array(obstacle.centre_m),
            edges=obstacle.cuboid.edges,
            material=obstacle.material,
        )
        for number, obstacle in enumerate(moment.scenario.obstacles)
    ]


OBSTACLES = Thing(_shapes, depends_on=lambda moment: moment.scenario.obstacles)
