"""Where each antenna, element and blocker is."""

import math
from typing import NamedTuple

import numpy as np

from beamroom.scenario import Panel, Scenario

BODY_SIDE_M = 0.35
BODY_LOSS_DB = 40.0
CROWN_M = 0.1  # the top of the head, above the headset
MOUNTED_M = 0.05  # a base station this near a surface is mounted on it


class Surface(NamedTuple):
    """A panel's frame. Elements go row by row from the top, and along `right` within a row."""

    centre: np.ndarray
    right: np.ndarray
    normal: np.ndarray


def surface_of(scenario: Scenario, panel: Panel) -> Surface:
    wall = scenario.wall_of(panel.position_m)
    x, y = (wall.inward, 0) if wall.axis == 0 else (0, wall.inward)
    return Surface(np.array(panel.position_m), np.array([-y, x, 0.0]), np.array([x, y, 0.0]))


def mounted_on(scenario: Scenario) -> np.ndarray:
    """Which of the surfaces x = 0, x = width, y = 0, y = depth, floor and ceiling carry the base station."""
    place = scenario.base_station.position_m
    size = scenario.room.size_m
    return np.array([gap < MOUNTED_M for axis in range(3) for gap in (place[axis], size[axis] - place[axis])])


def antenna_positions(scenario: Scenario) -> np.ndarray:
    """(Nt, 3): the squarest half-wavelength grid, flat on a wall that carries it, and otherwise horizontal."""
    count = scenario.base_station.antennas
    mounted = mounted_on(scenario)
    rows = max(divisor for divisor in range(1, math.isqrt(count) + 1) if count % divisor == 0)
    along, across = (0, 1) if mounted[4:].any() or not mounted.any() else (int(mounted[:2].any()), 2)
    row, column = np.divmod(np.arange(count), count // rows)
    offsets = np.zeros((count, 3))
    offsets[:, along] = column - (count // rows - 1) / 2
    offsets[:, across] = row - (rows - 1) / 2
    return np.array(scenario.base_station.position_m) + offsets * scenario.radio.wavelength_m / 2


def blockers(scenario: Scenario, heads: np.ndarray) -> np.ndarray:
    """(N + obstacles, 7): the users' bodies and then the obstacles, as `blockage.clearance` takes them."""
    half = BODY_SIDE_M / 2
    through = 10 ** (-BODY_LOSS_DB / 20)
    boxes = [[x - half, y - half, 0, x + half, y + half, z + CROWN_M, through] for x, y, z in heads.tolist()]
    for box in scenario.obstacles:
        centre = np.array(box.centre_m)
        extent = np.array(box.size_m) / 2
        boxes.append([*(centre - extent), *(centre + extent), 10 ** (-box.loss_db / 20)])
    return np.array(boxes, float).reshape(-1, 7)
