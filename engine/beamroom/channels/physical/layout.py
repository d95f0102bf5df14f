"""Where each antenna, element and blocker is."""

import math
from typing import NamedTuple

import numpy as np

from beamroom.scenario import Panel, Scenario

BODY_SIDE_M = 0.35
BODY_LOSS_DB = 40.0
CROWN_M = 0.1  # the top of the head, above the headset
MOUNTED_M = 0.05  # a base station this near a surface is mounted on it
_X, _Y, _Z = range(3)


class PanelFrame(NamedTuple):
    """Where a panel is, and which way. Elements go row by row from the top, and along `right` within a row."""

    centre: np.ndarray
    right: np.ndarray
    normal: np.ndarray


def panel_frame(scenario: Scenario, panel: Panel) -> PanelFrame:
    wall = scenario.geometry.nearest_wall(panel.position_m)
    return PanelFrame(np.array(panel.position_m), np.array(wall.right), np.array(wall.normal))


def mounted_on(scenario: Scenario) -> np.ndarray:
    """Which surfaces (3, 2) carry the base station: across x, y and z, the low one and the high one."""
    sides = zip(scenario.base_station.position_m, *scenario.geometry.bounds, strict=True)
    return np.array([(place - low < MOUNTED_M, high - place < MOUNTED_M) for place, low, high in sides])


def _array_axes(scenario: Scenario) -> tuple[int, int]:
    """The axes along the antennas' rows and columns: flat on a wall that carries them, and otherwise level."""
    mounted_across = [low or high for low, high in mounted_on(scenario).tolist()]
    if mounted_across[_Z] or not any(mounted_across):
        return _X, _Y
    return (_Y, _Z) if mounted_across[_X] else (_X, _Z)


def antenna_positions(scenario: Scenario) -> np.ndarray:
    """The antennas (Nt, 3), in the squarest grid with half a wavelength between neighbours."""
    count = scenario.base_station.antennas
    rows = max(divisor for divisor in range(1, math.isqrt(count) + 1) if count % divisor == 0)
    columns = count // rows
    along, across = _array_axes(scenario)
    row, column = np.divmod(np.arange(count), columns)
    offsets = np.zeros((count, 3))
    offsets[:, along] = column - (columns - 1) / 2
    offsets[:, across] = row - (rows - 1) / 2
    return np.array(scenario.base_station.position_m) + offsets * scenario.radio.wavelength_m / 2


def blockers(scenario: Scenario, heads: np.ndarray) -> np.ndarray:
    """The users' bodies and then the obstacles (N + obstacles, 7), as `blockage.clearance` takes them.

    A row is a box's low corner, its high corner, and the amplitude that passes through it.
    """
    half = BODY_SIDE_M / 2
    through = 10 ** (-BODY_LOSS_DB / 20)
    boxes = [[x - half, y - half, 0, x + half, y + half, z + CROWN_M, through] for x, y, z in heads.tolist()]
    for box in scenario.obstacles:
        centre = np.array(box.centre_m)
        half_size = np.array(box.size_m) / 2
        boxes.append([*(centre - half_size), *(centre + half_size), 10 ** (-(box.fixed_loss_db or 0) / 20)])
    return np.array(boxes, float).reshape(-1, 7)
