"""Scenes, their channels, and what zero forcing leaves of those."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from beamroom.channels.links import fading
from beamroom.papers.studies.digital_twin.settings import AREA_M, SERVER_M, SHADOW_M, System
from beamroom.papers.studies.rician import from_db, line_response, rician, watts

_HEAD_M = 1.5
_RIS_HEIGHT_M = 20.0
_GAIN_AT_1M_DB = -20.0
_DIRECT_EXPONENT = 3.5  # of path loss
_USER_EXPONENT = 2.2
_FEED_EXPONENT = 2.0
_NOISE_DBM = (-60.0, -50.0)  # of the uplink and the downlink
_FEED_RICIAN_DB = (6.0, 7.0)  # likewise
_USER_RICIAN_DB = 8.0
_BATCH_SLOTS = 500  # few enough to stay in the processor's cache
_SCENE, _DIRECT, _FEED, _USER = range(1, 5)  # random streams


class TwinScene(NamedTuple):
    """What this paper calls a scene: K users, with their places and their needs."""

    places_m: np.ndarray  # (K, 2)
    upload_mbit: np.ndarray  # (K,) D
    weights: np.ndarray  # (K,) w: how much a user cares for resolution rather than delay


def draw_scene(system: System, *key: int) -> TwinScene:
    draws = np.random.default_rng((*key, _SCENE)).random((system.users, 4))
    places = AREA_M * draws[:, :2]
    low, high = np.array(SHADOW_M)
    places[: system.shadowed] = low + (high - low) * draws[: system.shadowed, :2]
    return TwinScene(places, upload_mbit=0.8 + 7.2 * draws[:, 2], weights=0.1 + 0.8 * draws[:, 3])


def _paths(start: np.ndarray, ends: np.ndarray, exponent: float) -> tuple[np.ndarray, np.ndarray]:
    """The amplitudes, and the cosines of the angles to x."""
    distance = np.linalg.norm(ends - start, axis=-1)
    return np.sqrt(from_db(_GAIN_AT_1M_DB) * distance**-exponent).astype(np.float32), (ends - start)[..., 0] / distance


class TwinChannels(NamedTuple):
    """The channel is A = direct + feed diag(exp(j theta)) reflected, in units of the noise.

    There are T slots, an uplink and a downlink, M antennas, N elements and K users.
    """

    direct: np.ndarray  # (T, 2, M, K)
    feed: np.ndarray  # (T, 2, M, N)
    reflected: np.ndarray  # (T, 2, N, K)
    pointed: np.ndarray  # (N,) phases that aim the line of sight at the shadowed users


def draw_channels(system: System, scene: TwinScene, *key: int) -> TwinChannels:
    slots, antennas, elements, users = system.slots, system.antennas, system.elements, system.users
    server = np.array(SERVER_M)
    ris = np.array([*system.ris_m, _RIS_HEIGHT_M])
    heads = np.column_stack((scene.places_m, np.full(users, _HEAD_M)))
    direct_gain, _ = _paths(server, heads, _DIRECT_EXPONENT)
    direct_gain[: system.shadowed] *= from_db(-system.shadow_db / 2)
    feed_gain, feed_cosine = _paths(server, ris, _FEED_EXPONENT)
    user_gain, cosines = _paths(ris, heads, _USER_EXPONENT)
    to_server = line_response(elements, -feed_cosine)
    to_users = line_response(elements, cosines).T
    sight = np.outer(line_response(antennas, feed_cosine), to_server)
    feeds = [rician(sight, db, (slots, antennas, elements), *key, _FEED, way) for way, db in enumerate(_FEED_RICIAN_DB)]
    per_noise = np.array([watts(dbm) ** -0.5 for dbm in _NOISE_DBM], np.float32)[:, None, None]
    return TwinChannels(
        per_noise * direct_gain * fading((slots, 2, antennas, users), *key, _DIRECT),
        per_noise * feed_gain * np.stack(feeds, 1),
        user_gain * rician(to_users, _USER_RICIAN_DB, (slots, 2, elements, users), *key, _USER),
        -np.angle(to_server * to_users[:, : system.shadowed or users].sum(1)),
    )


class Slots(NamedTuple):
    """Of S scenes, as (S, T, ...). Zero forcing needs only Gram matrices, so the antennas are summed out once."""

    direct_gram: Tensor  # (..., 2, K, K) direct^H direct
    cross: Tensor  # (..., 2, N, K) feed^H direct
    feed_gram: Tensor  # (..., 2, N, N) feed^H feed
    reflected: Tensor  # (..., 2, N, K)
    pointed: Tensor  # (..., N) phases that aim the line of sight at the shadowed users
    upload_mbit: Tensor  # (..., K)
    weights: Tensor  # (..., K)

    def during(self, slots: slice) -> Slots:
        return Slots(*(part[:, slots] for part in self))

    def gains(self, phases: Tensor) -> Tensor:
        """Each user's SNR for one watt after zero forcing, (..., 2, K): z_k = 1 / [(A^H A)^-1]_kk."""
        turned = torch.polar(torch.ones_like(phases), phases)[..., None, :, None] * self.reflected
        half = turned.mH @ (self.cross + self.feed_gram @ turned / 2)
        inverse = torch.linalg.inv_ex(self.direct_gram + half + half.mH).inverse
        # Rounding can leave nothing of a user when there are as many as antennas.
        return (1 / inverse.diagonal(dim1=-2, dim2=-1).real).nan_to_num(0, 0, 0).clamp(min=1e-9)


def slots_of(system: System, scenes: list[tuple[TwinScene, tuple[int, ...]]]) -> Slots:
    """Draw the slots of these scenes, each of which comes with the key of its fading."""

    def reduced(scene: TwinScene, key: tuple[int, ...]) -> tuple[Tensor, ...]:
        direct, feed, reflected, pointed = map(torch.as_tensor, draw_channels(system, scene, *key))
        fixed = (
            torch.as_tensor(part).float().expand(system.slots, -1)
            for part in (pointed, scene.upload_mbit, scene.weights)
        )
        return direct.mH @ direct, feed.mH @ direct, feed.mH @ feed, reflected, *fixed

    return Slots(*map(torch.stack, zip(*(reduced(*each) for each in scenes), strict=True)))


def draw_slots(system: System, numbers: range, *key: int) -> Slots:
    return slots_of(system, [(draw_scene(system, *key, n), (*key, n)) for n in numbers])


def batches(system: System, scenes: int) -> list[range]:
    """Split the scenes' numbers into batches."""
    size = max(_BATCH_SLOTS // system.slots, 1)
    return [range(first, min(first + size, scenes)) for first in range(0, scenes, size)]
