"""Floor maps: what one user would get at each spot, facing as they do now, with everyone else in place.

With several stations, `snr` is from the best one that the user may have, and `own-snr` from the one that they have now.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from beamroom.channels.links import Channels, Probing
from beamroom.geometry.cells import floor_centres, plan_grid
from beamroom.model.schedule import Schedule
from beamroom.scenario import Scenario
from beamroom.scenario.poses import Poses
from beamroom.scenario.solids import solids_of
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import with_room

Kind = Literal["snr", "own-snr", "station", "irs-gain", "beam"]
LOWEST_DB = -30.0  # deeper shadows read as this, so that every cell of open floor is finite
_CELLS = (400, 2500, 10_000)  # of each pass
_WORK = 6_000_000  # cells times elements, in the first pass
_BLOCKER_WORK = 400  # a user or an obstacle takes as long as this many elements
# Likewise a wall, by the number of bounces. These are a third of its true cost, since a large plan needs more cells.
_WALL_WORK = (20, 30, 100, 650)
_SUBBANDS_PER_WORK = 2  # an element takes as long again for this many further sub-bands
_STEPS_PER_WORK = 4  # a caller can give up after each step
_FEWEST_CELLS = 16
_TINY = 1e-30  # keeps the logarithm of a perfect null finite


class FloorMap(NamedTuple):
    kind: Kind
    user: int  # the probe
    beam: int  # 0 is the common beam, and n + 1 is user n's
    decibels: np.ndarray  # (y, x), at the cells' centres; NaN outside the outline and inside obstacles
    turn: int | None = None  # whose beam it is, where the frame has several turns
    stations: np.ndarray | None = None  # (y, x) whose signal each cell has, from 0 or NaN, where there are several

    @property
    def _sender(self) -> str:
        if self.stations is None:
            return ""
        stations = np.unique(self.stations[~np.isnan(self.stations)])
        return f" from station {stations[0] + 1:.0f}" if len(stations) == 1 else " from the best station"

    @property
    def title(self) -> str:
        if self.kind == "station":
            return f"Best station for user {self.user + 1}"
        if self.kind in ("snr", "own-snr"):
            return f"SNR for user {self.user + 1}{self._sender} (dB)"
        if self.kind == "irs-gain":
            return f"Gain from the IRS for user {self.user + 1} (dB)"
        beam = f"Private beam {self.beam}" if self.beam else "Common beam"
        when = "" if self.turn is None else f" in turn {self.turn + 1}"
        return f"{beam}{when} over the noise (dB)"


def _longest_turn(schedule: Schedule, beam: int) -> int:
    """The longest of the turns that send this beam."""
    is_sent = schedule.has_beam[:, beam - 1] if beam else schedule.has_common.any(1)
    return int((schedule.share * is_sent).argmax())


def _standing_at(frame: Frame, user: int, spots: np.ndarray, subbands: int) -> tuple[Poses, Probing]:
    scene = with_room(frame.scene)
    poses = frame.poses
    heads = np.column_stack((spots, np.full(len(spots), poses.head_m[user, 2])))
    gazes = np.tile(poses.facing_deg[user], (len(spots), 1))
    probing = Probing(scene.scenario.draws[user], np.delete(poses.head_m, user, 0), subbands)
    return Poses(heads, gazes), probing


def _channels_at(frame: Frame, user: int, spots: np.ndarray, subbands: int, station: int = 0) -> Channels:
    scene = with_room(frame.scene)
    model = scene.association.cells[station] if frame.links.network else scene.model
    poses, probing = _standing_at(frame, user, spots, subbands)
    return model.channels(poses, frame.slot, probing)


def _beam_db(frame: Frame, user: int, beam: int, spots: np.ndarray, turn: int | None) -> np.ndarray:
    """The mean over the sub-bands of |H w|^2 / noise, for the spot's channel H at the turn's phases, and the beam w."""
    schedule = frame.schedule
    if not len(schedule.share):
        return np.full(len(spots), LOWEST_DB)
    turn = _longest_turn(schedule, beam) if turn is None else turn
    beams, phases, station = schedule.beams[turn], schedule.phases[turn], 0
    if network := frame.links.network:
        station = int(network.turn_stations(schedule.takes_part)[turn])
        beams, phases = beams[:, : network.antennas[station]], phases[network.elements_of(station)]
    weights = beams[..., 1:] @ schedule.owns[turn, beam - 1] if beam else beams[..., 0]  # (B, Nt); 0 if it is not sent
    channels = _channels_at(frame, user, spots, len(weights), station)
    hops = channels.direct, channels.irs_user, channels.bs_irs
    direct, irs_user, bs_irs = (hop.reshape(len(weights), *hop.shape[-2:]) for hop in hops)
    heard = np.einsum("bmk,bk->bm", direct, weights.conj())
    if frame.settings.phases != "off":
        fed = np.einsum("blk,bk->bl", bs_irs, weights.astype(np.complex64))
        reflected = np.exp(1j * phases) * fed
        heard = heard + np.einsum("bml,bl->bm", irs_user, reflected.conj().astype(np.complex64))
    noise_w = with_room(frame.scene).scenario.noise_w
    return np.maximum(10 * np.log10((np.abs(heard) ** 2).mean(0) / noise_w + _TINY), LOWEST_DB)


def _snrs_db(frame: Frame, kind: Kind, user: int, spots: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At each spot, the station that would serve it, and the SNR with that station's panels and without."""
    scene = with_room(frame.scene)
    if network := frame.links.network:
        aided_db, bare_db = scene.association.probed_db(*_standing_at(frame, user, spots, 1), network)
    else:
        links = _channels_at(frame, user, spots, subbands=1).links
        aided_db, bare_db = np.array([[links.total_db], [links.room_db]]) + scene.scenario.budget_db
    if frame.settings.phases == "off":
        aided_db = bare_db
    fixed = network.user_station[user] if network and kind == "own-snr" else scene.scenario.users[user].station
    if fixed is not None and kind != "station":
        return np.full(len(spots), fixed), aided_db[fixed], bare_db[fixed]
    return aided_db.argmax(0), aided_db.max(0), bare_db.max(0)


def _probed(
    frame: Frame, kind: Kind, user: int, beam: int, spots: np.ndarray, turn: int | None
) -> tuple[np.ndarray, np.ndarray | float]:
    """The decibels, and the stations that they are from."""
    if kind == "beam":
        return _beam_db(frame, user, beam, spots, turn), np.nan
    stations, aided_db, bare_db = _snrs_db(frame, kind, user, spots)
    snr_db = np.maximum(aided_db, LOWEST_DB)
    if kind == "irs-gain":
        return np.maximum(snr_db - np.maximum(bare_db, LOWEST_DB), LOWEST_DB), stations
    return snr_db, stations


def probe(frame: Frame, kind: Kind, user: int, beam: int, spots: np.ndarray, turn: int | None = None) -> np.ndarray:
    """Find the decibels (M,) at `spots` (M, 2).

    SNR and gain are those of the link budget: at the carrier, with the IRS aimed at the spot. A beam keeps the phases
    of its turn, which is counted among `frame.schedule`'s, and is by default the longest that sends it.
    """
    return _probed(frame, kind, user, beam, spots, turn)[0]


def _is_open(scenario: Scenario, spots: np.ndarray, head_m: float) -> np.ndarray:
    """Whether a headset at each of the spots (M, 2) is within the outline, and in no obstacle."""
    solid = solids_of(scenario).enclosing(np.column_stack((spots, np.full(len(spots), head_m))))
    return scenario.geometry.covers(spots) & ~((solid >= 0) & (solid < len(scenario.obstacles)))


def _cell_work(scenario: Scenario, kind: Kind) -> float:
    """How long one cell takes, counted in a panel's elements."""
    subbands = scenario.radio.sampled_subbands if kind == "beam" else 1
    element_work = scenario.elements * (1 + (subbands - 1) / _SUBBANDS_PER_WORK)
    wall_work = _WALL_WORK[scenario.radio.bounces] * len(scenario.geometry.pieces)
    traced = 1 if kind == "beam" else len(scenario.stations)
    return element_work + traced * (wall_work + _BLOCKER_WORK * (len(scenario.users) + len(scenario.obstacles)))


def floor_maps(
    frame: Frame, kind: Kind, user: int = 0, beam: int = 0, turn: int | None = None
) -> Iterator[FloorMap | None]:
    """Yield ever finer maps. None comes between them every few milliseconds, so that a caller can give up."""
    scenario = with_room(frame.scene).scenario
    if kind != "beam" or frame.solution.turns < 2:
        turn = None
    elif turn is None:
        turn = _longest_turn(frame.schedule, beam)
    affordable = max(int(_WORK / _cell_work(scenario, kind)), _FEWEST_CELLS)
    for cells in sorted({min(affordable, _CELLS[0]), *_CELLS}):
        shape = plan_grid(scenario.geometry, cells)
        spots = floor_centres(scenario.geometry, shape).reshape(-1, 2)
        decibels, stations = np.full((2, len(spots)), np.nan)
        open_cells = np.flatnonzero(_is_open(scenario, spots, frame.poses.head_m[user, 2]))
        step = affordable // _STEPS_PER_WORK
        for start in range(0, len(open_cells), step):
            chunk = open_cells[start : start + step]
            decibels[chunk], stations[chunk] = _probed(frame, kind, user, beam, spots[chunk], turn)
            yield None
        has_stations = kind == "station" or (kind != "beam" and len(scenario.stations) > 1)
        yield FloorMap(
            kind, user, beam, decibels.reshape(shape), turn, stations.reshape(shape) if has_stations else None
        )
