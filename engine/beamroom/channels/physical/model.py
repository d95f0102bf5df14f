"""The physical channel model: exact path lengths, reflections in the room's surfaces, and blockage."""

import math
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import Channels, Links, Probing, decibels, quantisation_amplitude, subband_offsets_hz
from beamroom.channels.physical.diffuse import diffuse_scatter
from beamroom.channels.physical.layout import BODY_SIDE_M, antenna_positions, blockers, mounted_on, panel_frame
from beamroom.channels.physical.materials import complex_permittivity, material_notes
from beamroom.channels.physical.paths import panel_hops, room_paths, write_phasors
from beamroom.channels.room_model import RoomModel, facing
from beamroom.numeric.warm_up import warm_up
from beamroom.scenario import Scenario, validated
from beamroom.scenario.poses import Poses
from beamroom.video.tiles import requested_tiles

RAY_SUMS = f"{__name__}:exercise"  # its compiled part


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

    irs_user: np.ndarray  # (B, N, L)
    bs_irs: np.ndarray  # (B, L, Nt)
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
    geometry = scenario.geometry
    materials = [slab.material for slab in [geometry.wall_slabs[0]] * 4 + [geometry.floor_slab, geometry.ceiling_slab]]
    permittivities = np.array([complex_permittivity(name, scenario.radio.carrier_ghz) for name in materials])
    permittivities[mounted_on(scenario).ravel()] = 1  # that image belongs to the antenna's own pattern
    return permittivities


def _phasors(lengths: np.ndarray, sizes: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    """sizes exp(2j pi ratio lengths), with an axis for the ratios in front."""
    phasors = np.empty((len(ratios), lengths.size), np.complex64)
    write_phasors(lengths.ravel(), sizes.ravel(), ratios, phasors.view(np.float32))
    return phasors.reshape(len(ratios), *lengths.shape)


def _joined(by_panel: list[np.ndarray]) -> np.ndarray:
    return by_panel[0] if len(by_panel) == 1 else np.hstack(by_panel)


def _panel_paths(
    scenario: Scenario, around: Surroundings, station: np.ndarray, antennas: np.ndarray, ratios: np.ndarray
) -> PanelPaths:
    users = len(around.heads)
    panels = len(scenario.irs)
    aligned = np.zeros((users, panels))
    reaching = np.zeros((users, panels))
    feeding = np.zeros(panels)
    if not panels:
        irs_user = np.zeros((len(ratios), users, 0), np.complex64)
        bs_irs = np.zeros((len(ratios), 0, len(antennas)), np.complex64)
        return PanelPaths(irs_user, bs_irs, aligned, reaching, feeding)

    ends = np.vstack((station, antennas))  # the array's centre comes first, for the link budget
    by_panel = []
    for p, panel in enumerate(scenario.irs):
        layout = (tuple(around), tuple(panel_frame(scenario, panel)), panel.rows, panel.columns)
        out_lengths, outgoing, reaching[:, p] = panel_hops(*layout, around.heads, True)
        in_lengths, incoming, passing = panel_hops(*layout, ends, False)
        feeding[p] = passing[0]
        incoming *= 10 ** (-panel.loss_db / 20)
        aligned[:, p] = quantisation_amplitude(panel.phase_bits) * np.einsum("nl,l->n", outgoing, incoming[0])
        by_panel.append((out_lengths, outgoing, in_lengths[1:], incoming[1:]))
    out_lengths, outgoing, in_lengths, incoming = (_joined(list(parts)) for parts in zip(*by_panel, strict=True))
    irs_user = _phasors(out_lengths, outgoing, ratios)  # conjugated, as `Problem` holds it
    bs_irs = _phasors(in_lengths.T, incoming.T, -ratios)
    return PanelPaths(irs_user, bs_irs, aligned, reaching, feeding)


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
    radio = scenario.radio
    offsets_hz = subband_offsets_hz(radio.bandwidth_mhz * 1e6, probing.subbands if probing else radio.subbands)
    ratios = 1 + offsets_hz / (radio.carrier_ghz * 1e9)

    direct, budget = room_paths(tuple(around), station, antennas, _permittivities(scenario), ratios)
    free_space, shadow, head, walls, clearest = budget.T
    draws = [probing.draws] if probing else scenario.draws
    scatter = diffuse_scatter(scenario, slot, draws, np.linalg.norm(heads - station, axis=1), offsets_hz)
    direct += (free_space * clearest * 10 ** (radio.diffuse_db / 20))[:, None] * scatter

    panels = _panel_paths(scenario, around, station, antennas, ratios)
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
    band = slice(None) if len(ratios) > 1 else 0
    return Channels(direct.conj().astype(np.complex64)[band], panels.irs_user[band], panels.bs_irs[band], links)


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
