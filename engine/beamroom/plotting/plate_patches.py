"""The picture on a plate, and the sign that stands for a plate on a plan."""

import numpy as np

from beamroom.geometry import UP
from beamroom.geometry.cuboid import UNIT_SQUARE
from beamroom.plotting.camera import Camera
from beamroom.plotting.patches import Patches, joined, patches
from beamroom.plotting.shapes.forms import Plate

_LEAST_SIGN_PX = 16
_BAR_PX = 7  # the depth of an upright plate's picture
_RIM_PX = 4
_ARROW_PX = np.array([(6, 1), (0, 10), (0, 10), (-6, 1)])  # to the plate's right, and ahead of it
_LEAST_LEAN = 0.02  # a plate whose normal leans less from the vertical has no arrow


def _cells(plate: Plate, centre: np.ndarray, sides: np.ndarray, picture: np.ndarray | None) -> Patches:
    """The picture's cells, but for clear ones, over a rectangle with these sides (2, 3): rightwards and upwards."""
    if picture is None:
        return joined([])
    rows, columns, _ = picture.shape
    row, column = np.nonzero(picture[..., 3])
    steps = sides / [[columns], [rows]]
    centres = centre + np.column_stack((column - (columns - 1) / 2, (rows - 1) / 2 - row)) @ steps
    return Patches(centres[:, None] + plate.cell_fill * UNIT_SQUARE @ steps, picture[row, column] / 255)


def picture_cells(plate: Plate) -> Patches:
    """The cells of the picture, in the plate's own plane."""
    return _cells(plate, plate.centre, plate.sides, plate.picture)


def plan_sign(plate: Plate, colour: str, ink: str, pixel_m: float) -> list[Patches]:
    """The plate from above, as a lower layer and an upper one. An arrowhead of `ink` shows which way it faces.

    An upright one is a bar in front of its place, with the middle row of its picture.
    """
    ahead = np.cross(plate.right, UP)
    sides = plate.sides * (1, 1, 0) * max(_LEAST_SIGN_PX * pixel_m / max(plate.width_m, plate.height_m), 1)
    centre, picture = plate.centre, plate.picture
    if not plate.is_level:
        sides[1] = _BAR_PX * pixel_m * ahead
        centre = centre + (_BAR_PX + _RIM_PX) / 2 * pixel_m * ahead
        picture = None if picture is None else picture[None, (len(picture) - 1) // 2]
    axes = np.array([plate.right, ahead])
    width_m, depth_m = np.linalg.norm(sides, axis=1) + _RIM_PX * pixel_m
    frame = patches(centre + UNIT_SQUARE * (width_m, depth_m) @ axes, colour)
    upper = [_cells(plate, centre, sides, picture)]
    if abs(plate.normal @ ahead) > _LEAST_LEAN:
        arrowhead = centre + (_ARROW_PX * pixel_m + (0, depth_m / 2)) @ axes
        upper.append(patches(arrowhead, ink))
    return [frame, joined(upper)]


def edges_in_view(plate: Plate, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """The points straight under and over the plate's middle, as the camera sees it, between which it is drawn."""
    corners = plate.corners
    if camera.is_plan:
        corners = joined(plan_sign(plate, "black", "black", camera.pixel_m)).corners
    _, up, _ = camera.frame()[1]
    heights_m = (corners - plate.centre) @ up
    return plate.centre + heights_m.min() * up, plate.centre + heights_m.max() * up
