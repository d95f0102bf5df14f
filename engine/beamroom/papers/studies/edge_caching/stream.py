"""Requests served one at a time. Training, scoring and the window all step through this."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from beamroom.papers.studies.edge_caching.caches import TOP, Caches
from beamroom.papers.studies.edge_caching.clusters import Region
from beamroom.papers.studies.edge_caching.demand import Request
from beamroom.papers.studies.edge_caching.settings import BITRATES_MBPS, CHUNK_S, TILES, System

LEVELS = range(len(BITRATES_MBPS))
PASS, AT_HOME, AT_WEAKEST = range(3)  # where a missed chunk is stored
MAX_BUFFER_S = 30.0
# The weights of (10) and (11). The rest are 1.
LONG_HITS = 0.6  # mu
HIT_WEIGHT = 1.2  # mu1
QUALITY_WEIGHT = 1.5  # mu2
COST_WEIGHT = 0.1  # mu5 and mu6
# For each Mbit/s.
ACCESS_PRICE = 0.1
PEER_PRICE = 0.05
BACKHAUL_PRICE = 0.5
QUALITIES = tuple(math.log(mbps) for mbps in BITRATES_MBPS)
_SIGMA = 1.2  # scales the transcoding cost (6)
_CORES = (2, 4, 6, 8, 0)  # that transcode to each level
Policy = Callable[["Stream"], tuple[int, int]]  # a place and a level, for the waiting request


class Rules(NamedTuple):
    sharing: bool = True
    transcoding: bool = True  # without it, a cache holds the version that was delivered, and only that one hits
    by_recency: bool = False


@dataclass(slots=True)
class Viewer:
    buffer_s: float = 10.0
    level: int = 0
    quality: float = 0.0
    stall_s: float = 0.0
    bandwidth_cost: float = 0.0


class Served(NamedTuple):
    score: float  # the reward, (10)
    qoe: float  # (11)
    hit: bool
    stall_s: float
    bitrate_mbps: float
    gain: float  # the count that was stored, less those evicted
    node: int
    source: int | None  # the node that held it


class Stream:
    """A stream in which `request` is waiting, with its `node`, its user's `viewer`, and its cluster's `caches`."""

    def __init__(
        self, system: System, region: Region, shares: list[float], coming: Iterator[Request], rules: Rules
    ) -> None:
        self.system = system
        self.rules = rules
        self._coming = coming
        self._shares = shares
        self.region = region if rules.sharing else region.apart()
        clusters = [
            Caches({node: int(region.cache_chunks[node]) for node in members}, len(shares), rules.by_recency)
            for members in self.region.members
        ]
        self.caches_of = [clusters[number] for number in self.region.cluster]
        self._viewers = [Viewer() for _ in range(system.users)]
        sharp = system.sharp_tiles / TILES
        self.sent_mbps = [sharp * mbps + (1 - sharp) * BITRATES_MBPS[0] for mbps in BITRATES_MBPS]
        self._transcoding_costs = [
            _SIGMA * (BITRATES_MBPS[TOP] - mbps) * CHUNK_S * cores / system.transcoding_divisor
            if rules.transcoding
            else 0.0
            for mbps, cores in zip(BITRATES_MBPS, _CORES, strict=True)
        ]
        self._take_next()

    def _take_next(self) -> None:
        self.request = next(self._coming)
        user, chunk, _, _ = self.request
        self.node = user % self.system.nodes
        self.viewer = self._viewers[user]
        self.share = self._shares[chunk]
        self.caches = self.caches_of[self.node]
        where = self.caches.where
        # For each level, the node that can serve it.
        self.sources: list[int | None] = (
            [where.get((chunk, TOP))] * len(LEVELS)
            if self.rules.transcoding
            else [where.get((chunk, level)) for level in LEVELS]
        )

    def _version(self, level: int) -> int:
        return TOP if self.rules.transcoding else level

    def terms(self, place: int, level: int) -> tuple[float, float, float]:
        """The seconds spent on the backhaul, the bandwidth cost (5), and the transcoding cost (6)."""
        source = self.sources[level]
        sent = self.sent_mbps[level]
        if source is not None:
            price = ACCESS_PRICE if source == self.node else ACCESS_PRICE + PEER_PRICE
            return 0.0, price * sent, self._transcoding_costs[level]
        fetched = sent if place == PASS else BITRATES_MBPS[self._version(level)]
        cost = ACCESS_PRICE * sent + BACKHAUL_PRICE * fetched
        transcoding_cost = 0.0 if place == PASS else self._transcoding_costs[level]
        return fetched * CHUNK_S / self.system.backhaul_mbps, cost, transcoding_cost

    def serve(self, place: int, level: int) -> Served:
        """Serve the waiting request at a level, store a missed chunk at a place, and take the next request.

        QoE (11) = mu1 (hit + mu recent hit rate) + mu2 quality - |change of quality| - stall
        reward (10) = QoE - mu5 bandwidth cost - mu6 transcoding cost
        """
        viewer = self.viewer
        caches = self.caches
        node = self.node
        chunk = self.request.chunk
        source = self.sources[level]
        gain = 0.0
        backhaul_s, bandwidth_cost, transcoding_cost = self.terms(place, level)
        if source is None and place != PASS:
            evicted = caches.store((chunk, self._version(level)), node if place == AT_HOME else caches.weakest())
            gain = caches.count(chunk) - evicted
        left_s = viewer.buffer_s - self.sent_mbps[level] * CHUNK_S / self.request.link_mbps - backhaul_s
        hit = source is not None
        quality = self.share * QUALITIES[level]
        stall_s = max(-left_s, 0.0)
        hits = hit + LONG_HITS * caches.note(chunk, hit)
        qoe = HIT_WEIGHT * hits + QUALITY_WEIGHT * quality - abs(quality - viewer.quality) - stall_s
        buffer_s = min(max(left_s, 0.0) + CHUNK_S, MAX_BUFFER_S)
        self._viewers[self.request.user] = Viewer(buffer_s, level, quality, stall_s, bandwidth_cost)
        self._take_next()
        reward = qoe - COST_WEIGHT * (bandwidth_cost + transcoding_cost)
        return Served(reward, qoe, hit, stall_s, BITRATES_MBPS[level], gain, node, source)

    def play(self, policy: Policy, count: int) -> list[Served]:
        return [self.serve(*policy(self)) for _ in range(count)]
