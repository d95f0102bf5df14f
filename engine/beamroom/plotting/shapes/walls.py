"""The outline's walls and the partitions, with their doors and windows, as one shape."""

import numpy as np
import shapely

from beamroom.geometry import Geometry
from beamroom.plotting.shapes.forms import Part, Role, Walls
from beamroom.plotting.shapes.thing import Moment, Thing

_NICHE_M = 0.3  # a wall with no more of the room than this behind it hides nobody
_PARTS = {"door": Part.DOOR, "window": Part.WINDOW}


def _has_room_behind(geometry: Geometry) -> np.ndarray:
    """For each of `all_walls`, whether its front can come between the eye and the room."""
    hull = shapely.get_coordinates(geometry.polygon.convex_hull.simplify(_NICHE_M / 10))
    lefts = np.array([wall.left_m for wall in geometry.walls])
    normals = np.array([wall.normal[:2] for wall in geometry.walls])
    furthest_behind_m = (lefts * normals).sum(1) - (normals @ hull.T).min(1)
    return np.append(furthest_behind_m > _NICHE_M, np.ones(len(geometry.partitions), bool))


def _shapes(moment: Moment) -> list[Walls]:
    scenario = moment.scenario
    geometry = scenario.geometry
    opened = {(wall, face.left_m) for face, wall, opening in geometry.pieces if opening is not None}
    parts = []
    for face, wall, opening in geometry.pieces:
        if opening is not None:
            parts.append(_PARTS[scenario.openings[opening].kind])
        elif (wall, face.left_m) in opened:
            parts.append(Part.LINTEL_OR_SILL)
        else:
            is_full = face.bottom_m == 0 and face.top_m == geometry.height_m
            parts.append(Part.WALL if is_full else Part.SCREEN)
    faces = [piece.face for piece in geometry.pieces]
    hosts = [piece.wall for piece in geometry.pieces]
    numbers = np.array([(*face.left_m, *face.right_m, face.bottom_m, face.top_m) for face in faces], float)
    thickness_m = np.array([wall.thickness_m for wall in geometry.all_walls])
    walls = Walls(
        role=Role.WALL,
        ends=numbers[:, :4].reshape(-1, 2, 2),
        levels_m=numbers[:, 4:],
        thickness_m=thickness_m[hosts],
        materials=np.array([face.slab.material if face.slab else "" for face in faces]),
        parts=np.array(parts),
        is_outline=np.less(hosts, len(geometry.walls)),
        has_room_behind=_has_room_behind(geometry)[hosts],
    )
    return [walls]


WALLS = Thing(_shapes, depends_on=lambda moment: moment.scenario.geometry)
