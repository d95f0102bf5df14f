"""The physical channel model: exact path lengths, reflections in the room's surfaces, and blockage."""

import math
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import Channels, Links, Probing, decibels, fading, quantisation_amplitude
from beamroom.channels.physical.layout import BODY_SIDE_M, antenna_positions, blockers, mounted_on, surface_of
from beamroom.channels.physical.materials import complex_permittivity
from beamroom.channels.physical.paths import panel_hops, room_paths
from beamroom.scenario import Scenario

_DIFFUSE = 0  # random stream


class Scene(NamedTuple):
    room: np.ndarray
    boxes: np.ndarray
    ignored: np.ndarray  # (N, boxes): what does not block each user
    heads: np.ndarray
    facing: np.ndarray
    wavelength: float
    nearest: float  # distances count as at least this, so that no path has gain
    head_loss_db: float


def physical_channels(
    scenario: Scenario, heads: np.ndarray, facing: np.ndarray, slot: int, probing: Probing | None = None
) -> Channels:
    """heads: (N, 3) positions. facing: (N, 3) unit vectors."""
    radio, room = scenario.radio, scenario.room
    antennas, station = antenna_positions(scenario), np.array(scenario.base_station.position_m)
    heads, facing, users = np.array(heads, float, order="C"), np.array(facing, float, order="C"), len(heads)
    bodies = probing.bystanders if probing else heads
    boxes = blockers(scenario, bodies)
    ignored = np.zeros((users, len(boxes)), bool)
    ignored[:, : len(bodies)] = np.abs(heads[:, None, :2] - bodies[:, :2]).max(2) <= BODY_SIDE_M / 2
    nearest = radio.wavelength_m * max(1, math.sqrt(len(antennas)) / 2)
    scene = tuple(
        Scene(np.array(room.size_m), boxes, ignored, heads, facing, radio.wavelength_m, nearest, radio.head_loss_db)
    )

    surfaces = [room.walls] * 4 + [room.floor, room.ceiling]
    permittivity = np.array([complex_permittivity(name, radio.carrier_ghz) for name in surfaces])
    permittivity[mounted_on(scenario)] = 1  # that image belongs to the antenna's own pattern
    direct, budget = room_paths(scene, station, antennas, permittivity)
    free_space, shadow, head, walls, clearest = budget.T
    draws = [probing.draws] if probing else scenario.draws
    scatter = np.array([fading((len(antennas),), scenario.seed, slot, _DIFFUSE, n) for n in draws])
    direct += (free_space * clearest * 10 ** (radio.diffuse_db / 20))[:, None] * scatter

    irs_user = np.empty((users, scenario.elements), np.complex64)
    bs_irs = np.empty((scenario.elements, len(antennas)), np.complex64)
    aligned, reaching = np.zeros((2, users, len(scenario.irs)))
    feeding = np.zeros(len(scenario.irs))
    first = 0
    for p, panel in enumerate(scenario.irs):
        layout = (scene, tuple(surface_of(scenario, panel)), panel.rows, panel.columns)
        span, kept = slice(first, first + panel.elements), 10 ** (-panel.loss_db / 20)
        irs_user[:, span], outgoing, reaching[:, p] = panel_hops(*layout, heads, True)
        hops, incoming, fed = panel_hops(*layout, np.vstack((station, antennas)), False)
        bs_irs[span], feeding[p] = hops[1:].T * kept, fed[0]
        aligned[:, p] = kept * quantisation_amplitude(panel.phase_bits) * np.einsum("nl,l->n", outgoing, incoming[0])
        first += panel.elements

    links = Links(
        direct_db=decibels(free_space * shadow * head),
        walls_db=decibels(walls),
        irs_db=decibels(aligned.sum(1)),
        panel_db=decibels(aligned),
        shadow_db=0 - decibels(shadow),
        head_db=0 - decibels(head),
        panel_blocked_db=0 - decibels(reaching),
        feed_blocked_db=0 - decibels(feeding),
    )
    return Channels(direct.conj().astype(np.complex64), irs_user, bs_irs, links)
