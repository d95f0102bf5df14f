"""Floor maps: what one user would get at each spot, facing as they do now, with everyone else in place."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from beamroom.channels.links import Probing
from beamroom.scenario.poses import Poses
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import with_room

Kind = Literal["snr", "irs-gain", "beam"]
LOWEST_DB = -30.0  # deeper shadows read as this, so that every cell is finite
_CELLS = (400, 2500, 10_000)  # of each pass
_WORK = 6_000_000  # cells times elements in the first pass, and in one step of any


class FloorMap(NamedTuple):
    kind: Kind
    user: int  # the probe
    beam: int  # 0 is the common beam, and n + 1 is user n's
    decibels: np.ndarray  # (y, x), at the cells' centres

    @property
    def title(self) -> str:
        if self.kind == "beam":
            return f"{f'Private beam {self.beam}' if self.beam else 'Common beam'} over the noise (dB)"
        return f"{'SNR' if self.kind == 'snr' else 'Gain from the IRS'} for user {self.user + 1} (dB)"


def probe(frame: Frame, kind: Kind, user: int, beam: int, spots: np.ndarray) -> np.ndarray:
    """Decibels at `spots` (M, 2). SNR and gain are those of the link budget, with the IRS aimed at the spot."""
    scene = with_room(frame.scene)
    scenario = scene.scenario
    poses = frame.poses
    heads = np.column_stack((spots, np.full(len(spots), poses.head_m[user, 2])))
    probing = Probing(scenario.draws[user], np.delete(poses.head_m, user, 0))
    channels = scene.model.channels(Poses(heads, np.tile(poses.gaze_deg[user], (len(spots), 1))), frame.slot, probing)
    links = channels.links
    with_irs = frame.settings.phases != "off"
    if kind == "beam":
        weights = frame.solution.beams[:, beam]
        fed = (with_irs * np.exp(1j * frame.solution.phases) * np.einsum("lk,k->l", channels.bs_irs, weights)).conj()
        heard = channels.direct @ weights.conj() + np.einsum("ml,l->m", channels.irs_user, fed.astype(np.complex64))
        found = 10 * np.log10(np.abs(heard) ** 2 / scenario.noise_w + 1e-30)
    else:
        snr, bare = (
            np.maximum(gain + scenario.budget_db, LOWEST_DB)
            for gain in (links.total_db if with_irs else links.room_db, links.room_db)
        )
        found = snr if kind == "snr" else snr - bare
    return np.maximum(found, LOWEST_DB)


def cell_centres(size_m: tuple[float, ...], shape: tuple[int, ...]) -> np.ndarray:
    """(y, x, 2)."""
    return (np.moveaxis(np.indices(shape)[::-1], 0, -1) + 0.5) / shape[::-1] * size_m[:2]


def floor_maps(frame: Frame, kind: Kind, user: int = 0, beam: int = 0) -> Iterator[FloorMap | None]:
    """Ever finer maps. None comes between them every few milliseconds, so that a caller can give up."""
    scenario = with_room(frame.scene).scenario
    (width, depth, _) = scenario.room.size_m
    cost = scenario.elements + 400 * (len(scenario.users) + len(scenario.obstacles))
    affordable = max(_WORK // cost, 16)
    for cells in sorted({min(affordable, _CELLS[0]), *_CELLS}):
        across = min(max(round((cells * width / depth) ** 0.5), 2), cells // 2)
        spots = cell_centres((width, depth), (max(cells // across, 2), across))
        parts = []
        for chunk in np.array_split(spots.reshape(-1, 2), -(-cells * 4 // affordable)):
            parts.append(probe(frame, kind, user, beam, chunk))
            yield None
        yield FloorMap(kind, user, beam, np.concatenate(parts).reshape(spots.shape[:2]))
