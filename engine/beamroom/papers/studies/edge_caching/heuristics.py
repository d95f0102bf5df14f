"""Policies that are not learned: where to store, and which bitrate to send."""

import random
from bisect import bisect
from collections.abc import Callable

import numpy as np

from beamroom.papers.studies.edge_caching.settings import BITRATES_MBPS, CHUNK_S
from beamroom.papers.studies.edge_caching.stream import (
    ACCESS_PRICE,
    AT_WEAKEST,
    BACKHAUL_PRICE,
    COST_WEIGHT,
    LEVELS,
    MAX_BUFFER_S,
    PASS,
    QUALITIES,
    QUALITY_WEIGHT,
    Policy,
    Stream,
)

_QUALITIES = np.array(QUALITIES)
_STEPS = QUALITY_WEIGHT * _QUALITIES - np.abs(_QUALITIES - _QUALITIES[:, None])  # from each level to each
_LATER_PRICE = COST_WEIGHT * (ACCESS_PRICE + BACKHAUL_PRICE / 2)  # a later chunk is taken to miss half the time


def always(_: Stream) -> int:
    return AT_WEAKEST


def never(_: Stream) -> int:
    return PASS


def admission(stream: Stream) -> int:
    """Store only what is wanted more than the chunk that it would evict."""
    caches = stream.caches
    return AT_WEAKEST if caches.count(stream.request.chunk) > caches.victim_count(caches.weakest()) else PASS


def rate_rule(stream: Stream, _: int) -> int:
    return max(bisect(stream.sent_mbps, 0.9 * stream.request.earlier_mbps) - 1, 0)


def buffer_rule(stream: Stream, _: int) -> int:
    fullness = max(stream.viewer.buffer_s - CHUNK_S, 0) / (MAX_BUFFER_S - CHUNK_S)
    return bisect(BITRATES_MBPS, BITRATES_MBPS[0] + (BITRATES_MBPS[-1] - BITRATES_MBPS[0]) * fullness) - 1


def look_ahead(stream: Stream, place: int) -> int:
    """The first step of the best of all 125 plans for three chunks, at 0.8 times the last link rate."""
    sent = np.array(stream.sent_mbps)
    quality = stream.share * _QUALITIES
    sending_s = sent * (CHUNK_S / (0.8 * stream.request.earlier_mbps))
    backhaul_s, *costs = np.array([stream.terms(place, level) for level in LEVELS]).T
    value = QUALITY_WEIGHT * quality - np.abs(quality - stream.viewer.quality) - COST_WEIGHT * (costs[0] + costs[1])
    later = stream.share * _STEPS - _LATER_PRICE * sent
    later_s = sending_s + sent * CHUNK_S / stream.system.backhaul_mbps / 2
    left_s = stream.viewer.buffer_s - sending_s - backhaul_s
    for chunk in range(3):
        value = value + np.minimum(left_s, 0)
        buffer_s = np.minimum(np.maximum(left_s, 0) + CHUNK_S, MAX_BUFFER_S)
        if chunk < 2:
            value = value[..., None] + later
            left_s = buffer_s[..., None] - later_s
    return int((value + 0.05 * buffer_s).argmax()) // len(LEVELS) ** 2


def combined(where: Callable[[Stream], int], which: Callable[[Stream, int], int]) -> Policy:
    return lambda stream: (place := where(stream), which(stream, place))


def at_random(seed: int) -> Policy:
    choose = random.Random(seed).randrange
    return lambda _: (choose(AT_WEAKEST + 1), choose(len(LEVELS)))
