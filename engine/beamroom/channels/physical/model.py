"""The physical channel model: exact path lengths, reflections in the room's surfaces, and blockage."""

import math
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import Channels, Links, Probing, decibels, fading, quantisation_amplitude
from beamroom.channels.physical.layout import BODY_SIDE_M, antenna_positions, blockers, mounted_on, surface_of
from beamroom.channels.physical.materials import complex_permittivity, material_notes
from beamroom.channels.physical.paths import panel_hops, room_paths
from beamroom.channels.room_model import RoomModel, facing
from beamroom.numeric.warm_up import warm_up
from beamroom.scenario import Scenario, validated
from beamroom.scenario.poses import Poses
from beamroom.video.tiles import requested_tiles

RAY_SUMS = f"{__name__}:exercise"  # its compiled part
_DIFFUSE = 0  # random stream


class Surroundings(NamedTuple):
    room: np.ndarray
    boxes: np.ndarray
    ignored: np.ndarray  # (N, boxes): what does not block each user
    heads: np.ndarray
    facing: np.ndarray
    wavelength: float
    nearest: float  # distances count as at least this, so that no path has gain
    head_loss_db: float


def physical_channels(
    scenario: Scenario, heads: np.ndarray, directions: np.ndarray, slot: int, probing: Probing | None = None
) -> Channels:
    """heads: (N, 3) positions. directions: (N, 3) unit vectors."""
    radio, room = scenario.radio, scenario.room
    antennas = antenna_positions(scenario)
    station = np.array(scenario.base_station.position_m)
    heads, directions, users = np.array(heads, float, order="C"), np.array(directions, float, order="C"), len(heads)
    bodies = probing.bystanders if probing else heads
    boxes = blockers(scenario, bodies)
    ignored = np.zeros((users, len(boxes)), bool)
    ignored[:, : len(bodies)] = np.abs(heads[:, None, :2] - bodies[:, :2]).max(2) <= BODY_SIDE_M / 2
    nearest = radio.wavelength_m * max(1, math.sqrt(len(antennas)) / 2)
    scene = tuple(
        Surroundings(
            np.array(room.size_m), boxes, ignored, heads, directions, radio.wavelength_m, nearest, radio.head_loss_db
        )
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
        span = slice(first, first + panel.elements)
        kept = 10 ** (-panel.loss_db / 20)
        irs_user[:, span], outgoing, reaching[:, p] = panel_hops(*layout, heads, True)
        hops, incoming, fed = panel_hops(*layout, np.vstack((station, antennas)), False)
        bs_irs[span] = hops[1:].T * kept
        feeding[p] = fed[0]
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


class PhysicalModel(RoomModel):
    def channels(self, poses: Poses, slot: int, probing: Probing | None = None) -> Channels:
        warm_up(RAY_SUMS)
        directions = facing(self.scenario.audience.heading_deg, poses.gaze_deg)
        return physical_channels(self.scenario, poses.head_m, directions, slot, probing)

    def notes(self) -> list[str]:
        return material_notes(self.scenario)


def exercise() -> None:
    """Call the compiled code that sets a slot up, for `numeric.warm_up`."""
    scenario = validated({"irs": [{"rows": 2, "columns": 2}], "users": [{}]})
    requested_tiles(np.zeros((1, 2)), scenario.video)
    physical_channels(scenario, np.ones((1, 3)), np.eye(1, 3), 0)
