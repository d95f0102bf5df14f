"""The diffuse part of the direct channel: Rayleigh scatter that arrives after the line of sight."""

import numpy as np

from beamroom.channels.links import fading
from beamroom.scenario import Scenario
from beamroom.scenario.sections import SPEED_OF_LIGHT

_STREAM = 0  # of random numbers
_ECHOES = 8  # of equal power
_DETOURS = -np.log((np.arange(_ECHOES) + 0.5) / _ECHOES)  # in mean free paths: quantiles of an exponential decay


def _mean_free_path_m(scenario: Scenario) -> float:
    """How far a ray goes between two of the room's surfaces, on average: 4 volume / area."""
    geometry = scenario.geometry
    floor_m2 = geometry.polygon.area
    return 4 * floor_m2 * geometry.height_m / (2 * floor_m2 + geometry.polygon.length * geometry.height_m)


def diffuse_scatter(
    scenario: Scenario, slot: int, draws: list[int], distance_m: np.ndarray, offsets_hz: np.ndarray
) -> np.ndarray:
    """CN(0, 1) entries (B, N, Nt), for users at `distance_m` from the base station. One of `draws` may serve them all.

    The echoes are independent. Their sum is drawn first, and is the value at the carrier however the band is sampled.
    """
    shape = (1 + _ECHOES, scenario.stations[0].antennas)
    drawn = np.array([fading(shape, scenario.seed, slot, _STREAM, n) for n in draws], complex)
    total, spread = drawn[:, :1], drawn[:, 1:]
    echoes = total / _ECHOES + (spread - spread.mean(1, keepdims=True)) / np.sqrt(_ECHOES)
    phase_per_m = -2j * np.pi * offsets_hz[:, None] / SPEED_OF_LIGHT
    after_detours = np.einsum("be,nek->bnk", np.exp(phase_per_m * _DETOURS * _mean_free_path_m(scenario)), echoes)
    return np.exp(phase_per_m * distance_m)[:, :, None] * after_detours
