"""The physical channel model: exact path lengths, reflections in the room's surfaces, and blockage."""

import math
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import Channels, Links, Probing, decibels, fading, quantisation_amplitude
from beamroom.channels.physical.layout import BODY_SIDE_M, antenna_positions, blockers, mounted_on, panel_frame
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
    """What the compiled ray sums are given of the room and the users."""

    room_size_m: np.ndarray
    boxes: np.ndarray  # from `blockers`
    ignored: np.ndarray  # (N, boxes): what does not block each user
    heads: np.ndarray
    facing: np.ndarray
    wavelength_m: float
    nearest_m: float  # distances count as at least this, so that no path has gain
    head_loss_db: float


class PanelPaths(NamedTuple):
    """The two hops by way of the panels, and amplitudes for the link budget."""

    irs_user: np.ndarray  # (N, L)
    bs_irs: np.ndarray  # (L, Nt)
    aligned: np.ndarray  # (N, panels): with all of a panel's elements in phase for that user
    reaching: np.ndarray  # (N, panels): what passes the blockers, from a panel to a user
    feeding: np.ndarray  # (panels,): and from the base station to a panel


def _surroundings(scenario: Scenario, heads: np.ndarray, directions: np.ndarray, bodies: np.ndarray) -> Surroundings:
    radio = scenario.radio
    boxes = blockers(scenario, bodies)
    ignored = np.zeros((len(heads), len(boxes)), bool)
    ignored[:, : len(bodies)] = np.abs(heads[:, None, :2] - bodies[:, :2]).max(2) <= BODY_SIDE_M / 2
    return Surroundings(
        room_size_m=np.array(scenario.geometry.size_m),
        boxes=boxes,
        ignored=ignored,
        heads=heads,
        facing=directions,
        wavelength_m=radio.wavelength_m,
        nearest_m=radio.wavelength_m * max(1, math.sqrt(scenario.base_station.antennas) / 2),
        head_loss_db=radio.head_loss_db,
    )


def _permittivities(scenario: Scenario) -> np.ndarray:
    """The complex permittivities (6,) of the surfaces, in the order of `mounted_on`."""
    room = scenario.room
    materials = [room.walls] * 4 + [room.floor, room.ceiling]
    permittivities = np.array([complex_permittivity(name, scenario.radio.carrier_ghz) for name in materials])
    permittivities[mounted_on(scenario).ravel()] = 1  # that image belongs to the antenna's own pattern
    return permittivities


def _panel_paths(scenario: Scenario, around: Surroundings, station: np.ndarray, antennas: np.ndarray) -> PanelPaths:
    users = len(around.heads)
    panels = len(scenario.irs)
    paths = PanelPaths(
        irs_user=np.empty((users, scenario.elements), np.complex64),
        bs_irs=np.empty((scenario.elements, len(antennas)), np.complex64),
        aligned=np.zeros((users, panels)),
        reaching=np.zeros((users, panels)),
        feeding=np.zeros(panels),
    )
    first = 0
    for p, panel in enumerate(scenario.irs):
        layout = (tuple(around), tuple(panel_frame(scenario, panel)), panel.rows, panel.columns)
        to_users, outgoing, reaching = panel_hops(*layout, around.heads, True)
        # The array's centre comes first, for the link budget.
        from_station, incoming, feeding = panel_hops(*layout, np.vstack((station, antennas)), False)
        reflected = 10 ** (-panel.loss_db / 20)
        in_phase = np.einsum("nl,l->n", outgoing, incoming[0])
        elements = slice(first, first + panel.elements)
        paths.irs_user[:, elements] = to_users
        paths.bs_irs[elements] = from_station[1:].T * reflected
        paths.aligned[:, p] = reflected * quantisation_amplitude(panel.phase_bits) * in_phase
        paths.reaching[:, p] = reaching
        paths.feeding[p] = feeding[0]
        first += panel.elements
    return paths


def _loss_db(passing: np.ndarray) -> np.ndarray:
    return 0 - decibels(passing)  # a minus sign alone would give -0 for no loss


def physical_channels(
    scenario: Scenario, heads: np.ndarray, directions: np.ndarray, slot: int, probing: Probing | None = None
) -> Channels:
    """One slot's channels, for headsets at `heads` (N, 3) that face along the unit vectors `directions` (N, 3)."""
    heads = np.array(heads, float, order="C")
    directions = np.array(directions, float, order="C")
    around = _surroundings(scenario, heads, directions, bodies=probing.bystanders if probing else heads)
    station = np.array(scenario.base_station.position_m)
    antennas = antenna_positions(scenario)

    direct, budget = room_paths(tuple(around), station, antennas, _permittivities(scenario))
    free_space, shadow, head, walls, clearest = budget.T
    draws = [probing.draws] if probing else scenario.draws
    scatter = np.array([fading((len(antennas),), scenario.seed, slot, _DIFFUSE, n) for n in draws])
    direct += (free_space * clearest * 10 ** (scenario.radio.diffuse_db / 20))[:, None] * scatter

    panels = _panel_paths(scenario, around, station, antennas)
    links = Links(
        direct_db=decibels(free_space * shadow * head),
        walls_db=decibels(walls),
        irs_db=decibels(panels.aligned.sum(1)),
        panel_db=decibels(panels.aligned),
        shadow_db=_loss_db(shadow),
        head_db=_loss_db(head),
        panel_blocked_db=_loss_db(panels.reaching),
        feed_blocked_db=_loss_db(panels.feeding),
    )
    return Channels(direct.conj().astype(np.complex64), panels.irs_user, panels.bs_irs, links)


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
