"""The physical channel model: exact path lengths, reflections, and what passes walls, obstacles and people."""

import math
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import Channels, Links, Probing, decibels, quantisation_amplitude, subband_offsets_hz
from beamroom.channels.physical.diffuse import diffuse_scatter
from beamroom.channels.physical.hops import panel_hops, patch_shadows, write_phasors
from beamroom.channels.physical.layout import antenna_positions, patch_centres
from beamroom.channels.physical.materials import material_notes
from beamroom.channels.physical.records import Surfaces
from beamroom.channels.physical.surfaces import surfaces_and_images
from beamroom.channels.physical.tracing import Receivers, Waves, room_paths
from beamroom.channels.room_model import RoomModel, facing
from beamroom.numeric.warm_up import warm_up
from beamroom.scenario import Scenario, validated
from beamroom.scenario.building import OPAQUE_DB
from beamroom.scenario.poses import Poses
from beamroom.video.tiles import requested_tiles

RAY_SUMS = f"{__name__}:exercise"  # its compiled part

_CUT_OFF = 10 ** (-OPAQUE_DB / 20)  # stands for no amplitude in a link budget, so that its losses are finite


class PanelPaths(NamedTuple):
    """The two hops by way of the panels, and amplitudes for the link budget."""

    irs_user: np.ndarray  # (B, N, L)
    bs_irs: np.ndarray  # (B, L, Nt)
    aligned: np.ndarray  # (N, panels): with all of a panel's elements in phase for that user
    reaching: np.ndarray  # (N, panels): what passes the blockers, from a panel to a user
    feeding: np.ndarray  # (panels,): and from the base station to a panel


def _waves(scenario: Scenario) -> Waves:
    wavelength_m = scenario.radio.wavelength_m
    nearest_m = wavelength_m * max(1, math.sqrt(scenario.stations[0].antennas) / 2)
    return Waves(wavelength_m, nearest_m, scenario.radio.diffraction)


def _phasors(lengths: np.ndarray, sizes: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    """sizes exp(2j pi ratio lengths), with an axis for the ratios in front."""
    phasors = np.empty((len(ratios), lengths.size), np.complex64)
    write_phasors(lengths.ravel(), sizes.ravel(), ratios, phasors.view(np.float32))
    return phasors.reshape(len(ratios), *lengths.shape)


def _joined(by_panel: list[np.ndarray]) -> np.ndarray:
    return by_panel[0] if len(by_panel) == 1 else np.hstack(by_panel)


def _panel_paths(
    scenario: Scenario, surfaces: Surfaces, users: Receivers, antennas: np.ndarray, ratios: np.ndarray
) -> PanelPaths:
    panels = len(scenario.irs)
    aligned = np.zeros((len(users.heads), panels))
    reaching = np.zeros((len(users.heads), panels))
    feeding = np.zeros(panels)
    if not panels:
        irs_user = np.zeros((len(ratios), len(users.heads), 0), np.complex64)
        bs_irs = np.zeros((len(ratios), 0, len(antennas)), np.complex64)
        return PanelPaths(irs_user, bs_irs, aligned, reaching, feeding)

    waves = _waves(scenario)
    ends = np.vstack((scenario.stations[0].position_m, antennas))  # the array's centre is first, for the link budget
    station = Receivers(ends[:1], np.zeros((1, 3)), users.bodies, 0.0)
    by_panel = []
    for p, panel in enumerate(scenario.irs):
        mount = scenario.panel_mount(panel)
        patches = patch_centres(mount, panel.rows, panel.columns, waves.wavelength_m)
        out_shadows, in_shadows = (
            patch_shadows(surfaces, waves, receivers, mount.normal, patches) for receivers in (users, station)
        )
        reaching[:, p], feeding[p] = out_shadows.mean((1, 2)), in_shadows.mean()
        layout = waves, np.array(mount), panel.rows, panel.columns
        out_lengths, outgoing = panel_hops(*layout, users.heads, out_shadows)
        in_lengths, incoming = panel_hops(*layout, ends, in_shadows.repeat(len(ends), 0))
        incoming *= 10 ** (-panel.loss_db / 20)
        aligned[:, p] = quantisation_amplitude(panel.phase_bits) * np.einsum("nl,l->n", outgoing, incoming[0])
        by_panel.append((out_lengths, outgoing, in_lengths[1:], incoming[1:]))
    out_lengths, outgoing, in_lengths, incoming = (_joined(list(parts)) for parts in zip(*by_panel, strict=True))
    irs_user = _phasors(out_lengths, outgoing, ratios)  # conjugated, as `Problem` holds it
    bs_irs = _phasors(in_lengths.T, incoming.T, -ratios)
    return PanelPaths(irs_user, bs_irs, aligned, reaching, feeding)


def _loss_db(passing: np.ndarray) -> np.ndarray:
    return 0 - decibels(np.clip(passing, _CUT_OFF, 1))  # a minus sign alone would give -0 for no loss


def _traced(
    scenario: Scenario, users: Receivers, antennas: np.ndarray, ratios: np.ndarray
) -> tuple[np.ndarray, np.ndarray, PanelPaths, Links]:
    """The room's paths (B, N, Nt), the diffuse part's reference (N,), the panels' paths, and the links."""
    surfaces, images = surfaces_and_images(scenario, scenario.stations[0].position_m)
    parts, budget = room_paths(surfaces, images, _waves(scenario), users, antennas, ratios)
    free_space, shadow, head = budget["free_space"], np.maximum(budget["unshaded"], _CUT_OFF), budget["past_head"]
    panels = _panel_paths(scenario, surfaces, users, antennas, ratios)
    links = Links(
        direct_db=decibels(free_space * shadow * head),
        walls_db=decibels(budget["reflections"]),
        irs_db=decibels(panels.aligned.sum(1)),
        panel_db=decibels(panels.aligned),
        shadow_db=_loss_db(shadow),
        head_db=_loss_db(head),
        panel_blocked_db=_loss_db(panels.reaching),
        feed_blocked_db=_loss_db(panels.feeding),
    )
    direct = (parts[:, :, 0] + 1j * parts[:, :, 1]).transpose(2, 0, 1)
    return direct, free_space * budget["clearest"], panels, links


def path_gain_db(scenario: Scenario, points: np.ndarray) -> np.ndarray:
    """All the paths' powers added, from one antenna to points (N, 3) in the empty room; -inf where there is none."""
    warm_up(RAY_SUMS)
    points = np.array(points, float, order="C")
    nothing = np.zeros((0, 3))
    receivers = Receivers(points, np.zeros_like(points), nothing, 0.0)
    surfaces, images = surfaces_and_images(scenario, scenario.stations[0].position_m)
    _, budget = room_paths(surfaces, images, _waves(scenario), receivers, nothing, np.ones(1))
    return decibels(np.hypot(budget["free_space"] * budget["unshaded"], budget["reflections"]))


class PhysicalModel(RoomModel):
    def _users(self, poses: Poses, probing: Probing | None) -> Receivers:
        heads = np.array(poses.head_m, float, order="C")
        bodies = heads if poses.bystanders_m is None else np.vstack((heads, poses.bystanders_m))
        if probing:
            bodies = np.array(probing.bystanders, float, order="C")
        directions = np.ascontiguousarray(facing(self.scenario.audience.heading_deg, poses.facing_deg))
        return Receivers(heads, directions, bodies, self.scenario.radio.head_loss_db)

    def links(self, poses: Poses, probing: Probing | None = None) -> Links:
        warm_up(RAY_SUMS)
        return _traced(self.scenario, self._users(poses, probing), np.zeros((0, 3)), np.zeros(0))[-1]

    def channels(self, poses: Poses, slot: int, probing: Probing | None = None) -> Channels:
        warm_up(RAY_SUMS)
        return self._channels(poses, slot, probing)

    def _channels(self, poses: Poses, slot: int, probing: Probing | None) -> Channels:
        scenario, radio = self.scenario, self.scenario.radio
        station = scenario.stations[0]
        antennas = antenna_positions(scenario.geometry, station, radio.wavelength_m)
        offsets_hz = subband_offsets_hz(radio.bandwidth_mhz * 1e6, probing.subbands if probing else radio.subbands)
        ratios = 1 + offsets_hz / (radio.carrier_ghz * 1e9)
        direct, clearest, panels, links = _traced(scenario, self._users(poses, probing), antennas, ratios)

        draws = [probing.draws] if probing else scenario.draws
        distance_m = np.linalg.norm(poses.head_m - station.position_m, axis=1)
        scatter = diffuse_scatter(scenario, slot, draws, distance_m, offsets_hz)
        direct += (clearest * 10 ** (radio.diffuse_db / 20))[:, None] * scatter
        band = slice(None) if len(ratios) > 1 else 0
        direct = direct.conj().astype(np.complex64, order="C")
        return Channels(direct[band], panels.irs_user[band], panels.bs_irs[band], links)

    def notes(self) -> list[str]:
        return material_notes(self.scenario)


def exercise() -> None:
    """Call the compiled code that sets a slot up, for `numeric.warm_up`."""
    scenario = validated({"irs": [{"rows": 2, "columns": 2}], "users": [{}]})
    requested_tiles(np.zeros((1, 2)), scenario.video)
    PhysicalModel(scenario)._channels(Poses(np.ones((1, 3)), np.zeros((1, 2))), 0, None)
