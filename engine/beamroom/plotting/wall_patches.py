"""Walls as coloured quadrilaterals, on the plan and upright. Every renderer paints these, so that they all agree."""

import numpy as np
from matplotlib.colors import to_rgb

from beamroom.geometry import UP
from beamroom.plotting.looks import MATERIAL_COLOURS, Inks, blended
from beamroom.plotting.patches import Patches, patches
from beamroom.plotting.shapes.forms import CUBE_CORNERS, CUBE_FACES, Part, Walls, ribbons

# On the plan.
_LEAST_WALL_PX = 2.5
_LEAST_OPENING_PX = 3.5
_LEAF_PX = 1.5
_HAIRLINE_PX = 1.0
_TOWARDS_INK = 0.25  # of a material's colour, so that it stands out from a light floor and a dark one
_SCREEN_FADE = 0.4  # towards the floor, of a partition that stops short of the floor or the ceiling
_PANE_FADE = 0.7
_SWING_FADE = 0.45
_WIDEST_SWING_M = 1.3  # a wider door is drawn as if it slides
_LEAST_SWING_PX = 8
_SWING_STEPS = 8
_JOINT_DECIMALS = 3

# Upright.
_PLAIN_MATERIAL = "plasterboard"  # has just the theme's colour for walls
_WALL_TINT = 0.2  # towards the material's colour
_OPENING_TINT = 0.55
_SIDE_SHADE = 0.35  # how far a face that looks along x goes towards the backdrop, so that corners show
_LEAST_TOP_PX = 1.5
_SIDE_OPACITY = 0.26
_GLASS_OPACITY = 0.17
_DOOR_OPACITY = 0.45
_TOP_OPACITY = 0.7
_SHOWN_FACES = CUBE_FACES[[0, 1, 2, 3, 5]]  # all but the bottom, with the top last


def _material_rgb(walls: Walls) -> np.ndarray:
    names, which = np.unique(walls.materials, return_inverse=True)
    return np.array([to_rgb(MATERIAL_COLOURS[name or _PLAIN_MATERIAL]) for name in names])[which]


def _on_floor(points: np.ndarray) -> np.ndarray:
    return np.concatenate((points, np.zeros((*points.shape[:-1], 1))), -1)


def _strips(ends: np.ndarray, widths_m: np.ndarray | float, rgb: np.ndarray) -> Patches:
    """A strip on the floor along each of the segments (n, 2, 2)."""
    points = _on_floor(ends)
    return patches(ribbons(points[:, 0], points[:, 1], widths_m, UP), rgb)


def _directions(ends: np.ndarray) -> np.ndarray:
    along = ends[:, 1] - ends[:, 0]
    return along / np.linalg.norm(along, axis=1, keepdims=True)


def _backwards(ends: np.ndarray) -> np.ndarray:
    return _directions(ends)[:, ::-1] * (-1, 1)


def _setbacks(walls: Walls) -> np.ndarray:
    """The way (n, 2) from each wall's line to the middle of its thickness."""
    return _backwards(walls.ends) * (walls.is_outline * walls.thickness_m / 2)[:, None]


def _corner_reaches(ends: np.ndarray, setbacks: np.ndarray, widths_m: np.ndarray) -> np.ndarray:
    """How far (n, 2, 2) the ends must move where two strips meet, so that the corner has no notch."""
    outward = (_directions(ends)[:, None] * [[-1], [1]]).reshape(-1, 2)
    points = ends.reshape(-1, 2).round(_JOINT_DECIMALS) @ (1, 1j)
    _, joint, counts = np.unique(points, return_inverse=True, return_counts=True)
    order = np.argsort(joint)
    pairs = order[counts[joint[order]] == 2].reshape(-1, 2)
    own, other = pairs.ravel(), pairs[:, ::-1].ravel()
    turn = np.arccos(np.clip(-(outward[own] * outward[other]).sum(1), 0, 1))  # up to a right angle
    their_setbacks = setbacks[other // 2]
    beyond_m = np.sign((their_setbacks * outward[own]).sum(1)) * np.linalg.norm(their_setbacks, axis=1)
    reaches = np.zeros_like(outward)
    reaches[own] = outward[own] * (np.tan(turn / 2) * (widths_m[other // 2] / 2 + beyond_m))[:, None]
    return reaches.reshape(-1, 2, 2)


def _swings(doors: np.ndarray) -> np.ndarray:
    """The segments (n, 2, 2) of the usual sign for each of the doors (doors, 2, 2): its open leaf, and an arc."""
    hinges, latches = (doors @ (1, 1j)).T[..., None]
    arcs = hinges + (latches - hinges) * np.exp(-1j * np.linspace(0, np.pi / 2, _SWING_STEPS + 1))
    path = np.column_stack((arcs, hinges))
    segments = np.stack((path[:, :-1], path[:, 1:]), -1).reshape(-1, 2)
    return np.stack((segments.real, segments.imag), -1)


def plan_layers(walls: Walls, inks: Inks, pixel_m: float) -> list[Patches]:
    """The walls as on a floor plan, from the lowest layer up. A pixel stands for `pixel_m`, and nothing is finer."""
    parts = walls.parts
    setbacks = _setbacks(walls)
    ends = walls.ends + setbacks[:, None]
    rgb = blended(_material_rgb(walls), inks.text, _TOWARDS_INK)
    rgb[parts == Part.SCREEN] = blended(rgb[parts == Part.SCREEN], inks.floor, _SCREEN_FADE)
    lengths_m = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)

    is_door = parts == Part.DOOR
    swings = is_door & (lengths_m >= _LEAST_SWING_PX * pixel_m) & (lengths_m <= _WIDEST_SWING_M)
    swing_rgb = blended(inks.text, inks.floor, 1 - _SWING_FADE)
    is_wall = (parts == Part.WALL) | (parts == Part.SCREEN)
    widths_m = np.maximum(walls.thickness_m[is_wall], _LEAST_WALL_PX * pixel_m)
    reaches = _corner_reaches(walls.ends[is_wall], setbacks[is_wall], widths_m)
    is_window = parts == Part.WINDOW
    frames_m = np.maximum(walls.thickness_m[is_window], _LEAST_OPENING_PX * pixel_m)
    pane_rgb = blended(rgb[is_window], inks.floor, _PANE_FADE)
    has_leaf = (is_door | is_window) & (walls.materials != "")
    return [
        _strips(_swings(ends[swings]), _HAIRLINE_PX * pixel_m, swing_rgb),
        _strips(ends[is_window], frames_m, pane_rgb),
        _strips(ends[has_leaf], _LEAF_PX * pixel_m, rgb[has_leaf]),
        _strips(ends[is_wall] + reaches, widths_m, rgb[is_wall]),
    ]


def backdrop_faces(walls: Walls, inks: Inks) -> Patches:
    """The opaque fronts of the walls that have nothing behind them. From the back they are not drawn."""
    chosen = ~walls.has_room_behind & (walls.materials != "")
    ends = walls.ends[chosen]
    corners = np.concatenate((ends[:, [0, 1, 1, 0]], walls.levels_m[chosen][:, [0, 0, 1, 1], None]), -1)
    is_opening = np.isin(walls.parts, (Part.DOOR, Part.WINDOW))
    tint = np.where(is_opening, _OPENING_TINT, _WALL_TINT * (walls.materials != _PLAIN_MATERIAL))
    rgb = blended(inks.wall, _material_rgb(walls), tint[:, None])[chosen]
    return patches(corners, blended(rgb, inks.backdrop, _SIDE_SHADE * np.abs(_directions(ends)[:, 1:])))


def see_through_faces(walls: Walls, inks: Inks, pixel_m: float) -> Patches:
    """The sides, ends and tops of the other walls, through which people and links must show."""
    chosen = walls.has_room_behind & (walls.materials != "")
    ends = walls.ends[chosen]
    levels_m = walls.levels_m[chosen]
    directions = _directions(ends)
    widths_m = np.maximum(walls.thickness_m[chosen], _LEAST_TOP_PX * pixel_m)
    edges = np.zeros((len(ends), 3, 3))
    edges[:, 0, :2] = ends[:, 1] - ends[:, 0]
    edges[:, 1, :2] = _backwards(ends) * widths_m[:, None]
    edges[:, 2, 2] = levels_m[:, 1] - levels_m[:, 0]
    centres = np.column_stack((ends.mean(1) + _setbacks(walls)[chosen], levels_m.mean(1)))
    corners = (centres[:, None] + CUBE_CORNERS @ edges)[:, _SHOWN_FACES]

    opacity = np.where(walls.parts == Part.DOOR, _DOOR_OPACITY, _SIDE_OPACITY)
    opacity[walls.materials == "glass"] = _GLASS_OPACITY
    opacity = opacity[chosen, None] * (1 - _SIDE_SHADE * np.abs(directions[:, [0, 0, 1, 1]]))
    opacity = np.column_stack((opacity, np.full(len(ends), _TOP_OPACITY)))
    return patches(corners, _material_rgb(walls)[chosen, None], opacity)
