"""Where each antenna is, and each patch of a panel."""

import math
from functools import lru_cache

import numpy as np

from beamroom.geometry import Geometry, Mount
from beamroom.scenario import BaseStation
from beamroom.scenario.mounting import array_mount

_PATCH_M = 0.2  # a panel's blockage is worked out once for each patch of about this side
_MOST_PATCHES = 8  # along each side


def _grid(mount: Mount, rows: int, columns: int, row_pitch_m: float, column_pitch_m: float) -> np.ndarray:
    """Points (rows, columns, 3) round a mount's centre, row by row from the top."""
    down_m = (np.arange(rows) - (rows - 1) / 2) * row_pitch_m
    across_m = (np.arange(columns) - (columns - 1) / 2) * column_pitch_m
    return mount.centre - down_m[:, None, None] * mount.up + across_m[:, None] * mount.right


@lru_cache(maxsize=64)
def antenna_positions(geometry: Geometry, station: BaseStation, wavelength_m: float) -> np.ndarray:
    """The antennas (Nt, 3), with half a wavelength between neighbours."""
    grid = _grid(array_mount(geometry, station), *station.array_shape, wavelength_m / 2, wavelength_m / 2)
    return grid.reshape(-1, 3)[: station.antennas]


def patch_centres(mount: Mount, rows: int, columns: int, wavelength_m: float) -> np.ndarray:
    """The middles (down, across, 3) of the patches of a panel, each of whose elements share a shadow."""
    height_m, width_m = rows * wavelength_m / 2, columns * wavelength_m / 2
    down = min(math.ceil(height_m / _PATCH_M), _MOST_PATCHES, rows)
    across = min(math.ceil(width_m / _PATCH_M), _MOST_PATCHES, columns)
    return _grid(mount, down, across, height_m / down, width_m / across)
