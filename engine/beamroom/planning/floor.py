"""Floor maps: what one user would get at each spot, facing as they do now, with everyone else in place."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from beamroom.channels.links import Probing
from beamroom.geometry.cells import floor_centres, plan_grid
from beamroom.scenario.poses import Poses
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import with_room

Kind = Literal["snr", "irs-gain", "beam"]
LOWEST_DB = -30.0  # deeper shadows read as this, so that every cell is finite
_CELLS = (400, 2500, 10_000)  # of each pass
_WORK = 6_000_000  # cells times elements, in the first pass
_BLOCKER_WORK = 400  # a user or an obstacle takes as long as this many elements
_STEPS_PER_WORK = 4  # a caller can give up after each step
_FEWEST_CELLS = 16
_TINY = 1e-30  # keeps the logarithm of a perfect null finite


class FloorMap(NamedTuple):
    kind: Kind
    user: int  # the probe
    beam: int  # 0 is the common beam, and n + 1 is user n's
    decibels: np.ndarray  # (y, x), at the cells' centres

    @property
    def title(self) -> str:
        if self.kind == "snr":
            return f"SNR for user {self.user + 1} (dB)"
        if self.kind == "irs-gain":
            return f"Gain from the IRS for user {self.user + 1} (dB)"
        beam = f"Private beam {self.beam}" if self.beam else "Common beam"
        return f"{beam} over the noise (dB)"


def probe(frame: Frame, kind: Kind, user: int, beam: int, spots: np.ndarray) -> np.ndarray:
    """Find the decibels (M,) at `spots` (M, 2).

    SNR and gain are those of the link budget, with the IRS aimed at the spot. A beam w (Nt,) keeps the frame's phases
    theta (L,), and gives |(h_d^H + h_r^H diag(exp(j theta)) G) w|^2 / noise, for the spot's direct channel h_d (Nt,)
    and its channel h_r (L,) from the IRS, which the base station feeds through G (L, Nt).
    """
    scene = with_room(frame.scene)
    scenario = scene.scenario
    poses = frame.poses
    heads = np.column_stack((spots, np.full(len(spots), poses.head_m[user, 2])))
    gazes = np.tile(poses.gaze_deg[user], (len(spots), 1))
    probing = Probing(scenario.draws[user], np.delete(poses.head_m, user, 0))
    channels = scene.model.channels(Poses(heads, gazes), frame.slot, probing)
    uses_irs = frame.settings.phases != "off"
    if kind == "beam":
        weights = frame.solution.beams[:, beam]
        heard = channels.direct @ weights.conj()
        if uses_irs:
            reflected = np.exp(1j * frame.solution.phases) * np.einsum("lk,k->l", channels.bs_irs, weights)
            heard = heard + np.einsum("ml,l->m", channels.irs_user, reflected.conj().astype(np.complex64))
        return np.maximum(10 * np.log10(np.abs(heard) ** 2 / scenario.noise_w + _TINY), LOWEST_DB)
    links = channels.links
    gain_db = links.total_db if uses_irs else links.room_db
    snr_db = np.maximum(gain_db + scenario.budget_db, LOWEST_DB)
    if kind == "snr":
        return snr_db
    bare_snr_db = np.maximum(links.room_db + scenario.budget_db, LOWEST_DB)
    return np.maximum(snr_db - bare_snr_db, LOWEST_DB)


def floor_maps(frame: Frame, kind: Kind, user: int = 0, beam: int = 0) -> Iterator[FloorMap | None]:
    """Yield ever finer maps. None comes between them every few milliseconds, so that a caller can give up."""
    scenario = with_room(frame.scene).scenario
    cell_work = scenario.elements + _BLOCKER_WORK * (len(scenario.users) + len(scenario.obstacles))
    affordable = max(_WORK // cell_work, _FEWEST_CELLS)
    for cells in sorted({min(affordable, _CELLS[0]), *_CELLS}):
        shape = plan_grid(scenario.geometry, cells)
        spots = floor_centres(scenario.geometry, shape).reshape(-1, 2)
        parts = []
        for chunk in np.array_split(spots, math.ceil(_STEPS_PER_WORK * cells / affordable)):
            parts.append(probe(frame, kind, user, beam, chunk))
            yield None
        yield FloorMap(kind, user, beam, np.concatenate(parts).reshape(shape))
