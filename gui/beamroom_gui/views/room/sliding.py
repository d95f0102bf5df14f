"""Where on the walls the pointer puts a panel that is dragged in perspective."""

from functools import lru_cache

import numpy as np

from beamroom.geometry import Geometry, Mount, Wall
from beamroom.plotting.camera import Ray

_OVERSHOOT = 0.3  # of a wall's height: this far over or under it, the pointer is still on it
_INSIDE_M = 0.01  # the place is this far in front of its wall and from the ends, so that it is that wall's
_BEYOND_THE_END = 1e-9  # of a wall's length
_IN_LINE = 0.9  # the cosine under which a wall is round a corner from the last
_SAME_FACE_M = 0.3  # a wall in line is within this of the panel


@lru_cache(maxsize=1)
def _extents(geometry: Geometry) -> np.ndarray:
    """The lower left and upper right corners (2, walls, 3) of all the walls."""
    corners = [((*wall.left_m, wall.bottom_m), (*wall.right_m, wall.top_m)) for wall in geometry.all_walls]
    return np.array(corners, float).transpose(1, 0, 2)


def _crossings(ray: Ray, geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """Where (walls, 3) the ray meets each wall's plane, and at what part of its length. NaN is nowhere ahead."""
    eye, direction = ray
    lefts, rights = _extents(geometry)[..., :2]
    spans = rights - lefts
    normals = spans[:, ::-1] * (1, -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        distances = ((lefts - eye[:2]) * normals).sum(1) / (normals @ direction[:2])
    points = eye + np.where(np.isfinite(distances) & (distances > 0), distances, np.nan)[:, None] * direction
    return points, ((points[:, :2] - lefts) * spans).sum(1) / (spans**2).sum(1)


def _before(face: Wall, point: np.ndarray, is_partition: bool) -> np.ndarray:
    """The nearest place that is just in front of a face."""
    along_m = min(max(face.along_m(point.tolist()), _INSIDE_M), face.length_m - _INSIDE_M)
    x, y = face.point_at(along_m, _INSIDE_M + is_partition * face.thickness_m / 2)
    return np.array([x, y, min(max(point[2], face.bottom_m), face.top_m)])


def along_the_walls(ray: Ray, geometry: Geometry, panel: Mount, number: int) -> np.ndarray | None:
    """Where the ray meets a wall, for a panel that is now on wall `number`.

    Of several places it takes the nearest, and so turns corners. Along a partition it keeps its side. On coming to
    another, it takes the side that is in view.
    """
    eye, _ = ray
    points, parts = _crossings(ray, geometry)
    bottoms, tops = _extents(geometry)[..., 2]
    is_hit = np.abs(parts - 0.5) <= 0.5 + _BEYOND_THE_END
    is_hit &= np.abs(points[:, 2] - (bottoms + tops) / 2) <= (0.5 + _OVERSHOOT) * (tops - bottoms)
    before_it = panel.centre + _INSIDE_M * panel.normal
    present = geometry.facing(number, before_it.tolist())
    if is_hit.any():
        number = int(np.where(is_hit, np.linalg.norm(points - panel.centre, axis=1), np.inf).argmin())
    elif np.isnan(parts[number]):
        return None

    face = geometry.facing(number, eye.tolist())
    is_partition = number >= len(geometry.walls)
    is_in_line = abs(face.distance_m(panel.centre.tolist())) < _SAME_FACE_M + face.thickness_m / 2
    if is_partition and is_in_line and np.dot(face.normal, present.normal) < -_IN_LINE:
        face = face.reversed()
    return _before(face, points[number], is_partition)
