"""Channels with several stations. Each station's cell is a scenario of its own, which any channel model can take."""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace

import numpy as np

from beamroom.channels.links import Channels, Links
from beamroom.model.network import Network
from beamroom.scenario import Scenario
from beamroom.scenario.poses import Poses


def cell_scenario(
    scenario: Scenario, station: int, panels: Iterable[int], users: Iterable[int] | None = None
) -> Scenario:
    """The scenario with one of its stations, these panels, and these users or else all. Nothing turns or is redrawn."""
    kept_panels = []
    for panel in (scenario.irs[number] for number in panels):
        facing_deg = scenario.facing_of(panel)
        kept_panels.append(panel.model_copy(update={"facing_deg": facing_deg, "station": None}))
    changes = {"base_station": scenario.stations[station], "irs": tuple(kept_panels)}
    if users is not None:
        draws = scenario.draws
        changes["users"] = tuple(scenario.users[n].model_copy(update={"draws": draws[n]}) for n in users)
    return scenario.model_copy(update=changes)


def _no_links(users: int, panels: int) -> Links:
    return Links.unobstructed(np.zeros(users), np.zeros((users, panels)))


def _copy_links(whole: Links, part: Links, users: np.ndarray, panels: np.ndarray) -> None:
    for name in (field.name for field in fields(Links) if field.name != "network"):
        values = getattr(part, name)
        where = panels if name == "feed_blocked_db" else np.ix_(users, panels) if values.ndim == 2 else users
        getattr(whole, name)[where] = values


def joined_channels(
    channels_of: Callable[[Scenario, Poses], Channels], scenario: Scenario, poses: Poses, network: Network
) -> Channels:
    """Each user's channels from their own station and its panels. A smaller array is padded with zeros."""
    subbands = scenario.radio.sampled_subbands
    everyone, antennas, elements = len(scenario.users), scenario.most_antennas, scenario.elements
    direct = np.zeros((subbands, everyone, antennas), np.complex64)
    irs_user = np.zeros((subbands, everyone, elements), np.complex64)
    bs_irs = np.zeros((subbands, elements, antennas), np.complex64)
    links = _no_links(everyone, len(scenario.irs))
    first_elements = np.cumsum(network.panel_elements) - network.panel_elements
    for station in np.unique(network.user_station).tolist():
        is_own = network.user_station == station
        users, panels = np.flatnonzero(is_own), np.flatnonzero(network.panel_station == station)
        own_poses = Poses(poses.head_m[users], poses.facing_deg[users], bystanders_m=poses.head_m[~is_own])
        cell = channels_of(cell_scenario(scenario, station, panels.tolist(), users.tolist()), own_poses)
        count = network.antennas[station]
        direct[:, users, :count] = cell.direct
        own_first = 0
        for first, size in zip(first_elements[panels], network.panel_elements[panels], strict=True):
            irs_user[:, users, first : first + size] = cell.irs_user[..., own_first : own_first + size]
            bs_irs[:, first : first + size, :count] = cell.bs_irs[..., own_first : own_first + size, :]
            own_first += size
        _copy_links(links, cell.links, users, panels)
    band = slice(None) if subbands > 1 else 0
    return Channels(direct[band], irs_user[band], bs_irs[band], replace(links, network=network))
