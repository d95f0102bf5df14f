"""What takes up space in a room: its obstacles, and its partitions at their thickness."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import shapely

from beamroom.geometry.cuboid import UNIT_SQUARE, Cuboid
from beamroom.geometry.room import Geometry, Piece

_SKIN_M = 0.002  # a point this near a face is on it
_ROUND_A_POINT = _SKIN_M * np.array(list(product((-1, 1), repeat=3)))
_NO_LENGTH_M = 1e-12  # stands for 0 in a division


def _first(solids: np.ndarray) -> np.ndarray:
    """The lowest number in each row that is not -1, or else -1."""
    return np.where(solids < 0, solids.max(1, keepdims=True), solids).min(1)


class Solids:
    """Upright boxes, numbered from 0: the obstacles, and then the partitions' pieces but for open doorways."""

    def __init__(self, geometry: Geometry, obstacles: Sequence[Cuboid]) -> None:
        self.geometry = geometry
        self.obstacles = tuple(obstacles)
        self.pieces = [piece for piece in geometry.pieces if piece.wall >= len(geometry.walls) and piece.face.slab]

        faces = [piece.face for piece in self.pieces]
        ends = np.reshape([(*face.left_m, face.bottom_m, *face.right_m, face.top_m) for face in faces], (-1, 2, 3))
        spans = ends[:, 1] - ends[:, 0]
        sizes = np.column_stack((np.hypot(*spans.T[:2]), [face.thickness_m for face in faces], spans[:, 2]))
        self._centres = np.vstack([*(box.centre_m for box in obstacles), ends.mean(1)])
        self._halves = np.vstack([*(box.size_m for box in obstacles), sizes]) / 2
        self._along = np.vstack([*(box.axes[0, :2] for box in obstacles), spans[:, :2] / sizes[:, :1]])

        self.bottoms_m = self._centres[:, 2] - self._halves[:, 2]
        self.tops_m = self._centres[:, 2] + self._halves[:, 2]
        plan_axes = np.stack((self._along, self._along[:, ::-1] * (-1, 1)), 1)
        self.corners = self._centres[:, None, :2] + UNIT_SQUARE @ (2 * self._halves[:, :2, None] * plan_axes)
        self.footprints = np.asarray(shapely.polygons(self.corners))
        self.tree = shapely.STRtree(self.footprints)

    def piece(self, solid: int) -> Piece | None:
        """The piece of a partition that has this number, or None for an obstacle."""
        return self.pieces[solid - len(self.obstacles)] if solid >= len(self.obstacles) else None

    def _local(self, points: np.ndarray, solids: np.ndarray) -> np.ndarray:
        """Points (M, 3) or one point, in the axes of the solids (M,)."""
        x, y, z = (points - self._centres[solids]).T
        cos, sin = self._along[solids].T
        return np.column_stack((x * cos + y * sin, y * cos - x * sin, z))

    def touching(self, points: np.ndarray) -> np.ndarray:
        """For points (M, 3), the first solid that each is in or on, or -1."""
        point, solid = self.tree.query(shapely.points(points[:, :2]), "intersects")
        is_level = (self.bottoms_m[solid] <= points[point, 2]) & (points[point, 2] <= self.tops_m[solid])
        none = len(self.footprints)
        first = np.full(len(points), none)
        np.minimum.at(first, point[is_level], solid[is_level])
        return np.where(first < none, first, -1)

    def enclosing(self, points: np.ndarray) -> np.ndarray:
        """For points (M, 3), a solid that each is inside, or -1.

        A point on a face has open air beside it, and so is not inside. One on a face that meets the ceiling, a wall or
        another solid has none.
        """
        found = np.full(len(points), -1)
        near = np.unique(self.tree.query(shapely.points(points[:, :2]), "dwithin", _SKIN_M)[0])
        around = (points[near, None] + _ROUND_A_POINT).reshape(-1, 3)
        solids = self.touching(around)
        is_in_room = self.geometry.covers(around) & (around[:, 2] > 0) & (around[:, 2] < self.geometry.height_m)
        is_air = (is_in_room & (solids < 0)).reshape(-1, len(_ROUND_A_POINT))
        found[near] = np.where(is_air.any(1), -1, _first(solids.reshape(is_air.shape)))
        return found

    def crossed(self, start: np.ndarray, end: np.ndarray, margin_m: float = -_SKIN_M) -> list[int]:
        """The solids that a straight line passes through, once they have grown by a margin.

        By default, a line that only starts on a face does not pass through.
        """
        solids = np.arange(len(self.footprints))
        first = self._local(start, solids)
        step = self._local(end, solids) - first
        step[step == 0] = _NO_LENGTH_M
        halves = np.maximum(self._halves + margin_m, self._halves / 2)
        fractions = (np.stack((-halves, halves)) - first) / step
        enters = np.maximum(fractions.min(0).max(1), 0)
        leaves = np.minimum(fractions.max(0).min(1), 1)
        return solids[enters < leaves].tolist()
