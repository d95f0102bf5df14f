"""How strongly each station reaches each user."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beamroom.channels.cells import cell_scenario
from beamroom.channels.links import Probing
from beamroom.channels.room_model import RoomModel
from beamroom.scenario.poses import Poses

_FAINTEST_DB = -200.0  # a weaker signal counts as this, so that every choice has a finite cost
# So many of each user's stations have their reflections traced.
_STRONGEST = 2
_NEAREST = 2


class Signals(NamedTuple):
    """In dB over the noise, from each of S stations to each of N users: (S, N)."""

    served_db: np.ndarray  # with all its antennas and its panels
    direct_db: np.ndarray  # with all its antennas alone
    stray_db: np.ndarray  # on average, from beams that are meant for others


def with_radio(model: RoomModel, **keys: float) -> RoomModel:
    scenario = model.scenario
    return replace(model, scenario=scenario.model_copy(update={"radio": scenario.radio.model_copy(update=keys)}))


def _from_one(cell: RoomModel, poses: Poses, probing: Probing | None = None) -> np.ndarray:
    """(3, N), in the order of `Signals`."""
    links = cell.links(poses, probing)
    array_db = 10 * math.log10(cell.scenario.most_antennas)
    gains_db = np.array([links.total_db, links.room_db, links.room_db - array_db])
    return np.maximum(gains_db + cell.scenario.budget_db, _FAINTEST_DB)


def all_signals(cells: list[RoomModel], poses: Poses, probing: Probing | None = None) -> Signals:
    return Signals(*np.stack([_from_one(cell, poses, probing) for cell in cells], 1))


def some_signals(cells: list[RoomModel], poses: Poses, is_wanted: np.ndarray) -> Signals:
    """Those of the pairs (S, N) that are wanted. Everyone still casts a shadow."""
    found = np.full((len(Signals._fields), *is_wanted.shape), _FAINTEST_DB)
    for station in np.flatnonzero(is_wanted.any(1)).tolist():
        cell, users = cells[station], np.flatnonzero(is_wanted[station])
        own = cell_scenario(cell.scenario, 0, range(len(cell.scenario.irs)), users.tolist())
        own_poses = Poses(poses.head_m[users], poses.gaze_deg[users], np.delete(poses.head_m, users, 0))
        found[:, station, users] = _from_one(replace(cell, scenario=own), own_poses)
    return Signals(*found)


def signals_to_choose_by(cells: list[RoomModel], poses: Poses) -> Signals:
    """Among many stations, only each user's strongest and nearest count their reflections, which take the time."""
    if len(cells) <= _STRONGEST + _NEAREST or not cells[0].scenario.radio.listing.is_to_scale:
        return all_signals(cells, poses)
    rough = all_signals([with_radio(cell, bounces=0) for cell in cells], poses)
    places = np.array([cell.scenario.stations[0].position_m for cell in cells])
    distances_m = np.linalg.norm(places[:, None] - poses.head_m, axis=2)
    is_likely = np.zeros(distances_m.shape, bool)
    for costs, count in ((-rough.served_db, _STRONGEST), (distances_m, _NEAREST)):
        np.put_along_axis(is_likely, costs.argsort(0, kind="stable")[:count], True, 0)
    return Signals(*np.where(is_likely, some_signals(cells, poses, is_likely), rough))
