"""What users ask for, how fast their links are, and where they look. No decision changes any of it."""

from bisect import bisect
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from beamroom.papers.studies.edge_caching.clusters import Region, popularity
from beamroom.papers.studies.edge_caching.settings import CHUNK_S, TILE_COLUMNS, TILE_ROWS, TILES, System
from beamroom.scenario import Video
from beamroom.video.attention import viewers_per_tile
from beamroom.video.sphere import to_degrees
from beamroom.video.synthetic import synthetic_gaze
from beamroom.video.tiles import requested_tiles
from beamroom.video.traces import Recording

_SYNTHETIC_VIEWERS = 30
_SYNTHETIC_CHUNKS = 12
_LOOKS = 10  # samples of gaze within a chunk
# The logarithm of a link's rate is its median's plus a swing, which is a first-order autoregression.
_MEDIAN_DEVIATION = 0.3
_SWING_MEMORY = 0.8
_SWING_INNOVATION = 0.24


class Request(NamedTuple):
    user: int
    chunk: int  # video * chunks + its place in the video
    earlier_mbps: float  # the user's link rate last time, which is all that a policy may know
    link_mbps: float


def requests(system: System, region: Region, *key: int) -> Iterator[Request]:
    """Users ask in turn, without end. User u belongs to node u mod nodes."""
    random = np.random.default_rng(key)
    users = system.users
    ranks = np.arange(system.videos)
    home = np.arange(users) % system.nodes
    median = np.geomspace(*system.link_mbps, system.nodes)[home] * np.exp(
        _MEDIAN_DEVIATION * random.standard_normal(users)
    )
    swing = np.zeros(users)
    link = median.tolist()
    chunk = [-1 for _ in range(users)]
    for turn in count():
        swing = _SWING_MEMORY * swing + _SWING_INNOVATION * random.standard_normal(users)
        earlier = link
        link = (median * np.exp(swing)).tolist()
        for user, (leaves, choice) in enumerate(random.random((users, 2)).tolist()):
            if (number := turn * users + user) % system.drift_requests == 0:
                pair = random.choice(system.videos, 2, replace=False)
                if number:  # two videos swap their ranks
                    ranks[pair] = ranks[pair[::-1]]
                limits = popularity(system, ranks, region.local_ranks).cumsum(1)[:, :-1].tolist()
            chunk[user] += 1
            if chunk[user] % system.chunks == 0 or leaves < system.leaving:
                chunk[user] = bisect(limits[user % system.nodes], choice) * system.chunks
            yield Request(user, chunk[user], earlier[user], link[user])


def viewing_probabilities(recording: Recording | None) -> np.ndarray:
    """(chunks, tiles): each tile's share of the looks in each chunk of the traces, or of a synthetic audience."""
    grid = Video(tile_rows=TILE_ROWS, tile_columns=TILE_COLUMNS)
    chunks = max(round(recording.duration_s / CHUNK_S), 1) if recording else _SYNTHETIC_CHUNKS
    time_s = np.arange(chunks * _LOOKS) * CHUNK_S / _LOOKS
    if recording:
        looks = viewers_per_tile(recording, grid, recording.start_s + time_s).T
    else:
        gazes = synthetic_gaze(0, list(range(_SYNTHETIC_VIEWERS)), time_s)
        looks = np.sum([requested_tiles(to_degrees(gaze), grid) for gaze in gazes], 0)
    counts = looks.reshape(chunks, _LOOKS, TILES).sum(1) + 1e-9  # a chunk that nobody watched is even
    return counts / counts.sum(1, keepdims=True)


def sharp_shares(system: System, recording: Recording | None) -> list[float]:
    """For each chunk of the library, the share of the view that its sharp tiles cover. The traces go round."""
    chances = viewing_probabilities(recording) if system.viewing == "traces" else np.full((1, TILES), 1 / TILES)
    return np.resize(np.sort(chances)[:, -system.sharp_tiles :].sum(1), system.videos * system.chunks).tolist()
