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

_RATE_MARGIN = 0.9  # of the last link rate, which the rate rule trusts
_PLAN_MARGIN = 0.8  # likewise for looking ahead
_PLAN_CHUNKS = 3
_BUFFER_VALUE = 0.05  # of a second that is left when a plan ends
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
    return max(bisect(stream.sent_mbps, _RATE_MARGIN * stream.request.earlier_mbps) - 1, 0)


def buffer_rule(stream: Stream, _: int) -> int:
    fullness = max(stream.viewer.buffer_s - CHUNK_S, 0) / (MAX_BUFFER_S - CHUNK_S)
    return bisect(BITRATES_MBPS, BITRATES_MBPS[0] + (BITRATES_MBPS[-1] - BITRATES_MBPS[0]) * fullness) - 1


def look_ahead(stream: Stream, place: int) -> int:
    """Try every plan of levels for the next few chunks, and take the first step of the best."""
    sent = np.array(stream.sent_mbps)
    quality = stream.share * _QUALITIES
    sending_s = sent * (CHUNK_S / (_PLAN_MARGIN * stream.request.earlier_mbps))
    backhaul_s, bandwidth_cost, transcoding_cost = np.array([stream.terms(place, level) for level in LEVELS]).T
    cost = COST_WEIGHT * (bandwidth_cost + transcoding_cost)
    value = QUALITY_WEIGHT * quality - np.abs(quality - stream.viewer.quality) - cost
    later = stream.share * _STEPS - _LATER_PRICE * sent
    later_s = sending_s + sent * CHUNK_S / stream.system.backhaul_mbps / 2
    left_s = stream.viewer.buffer_s - sending_s - backhaul_s
    for chunk in range(_PLAN_CHUNKS):
        value = value + np.minimum(left_s, 0)
        buffer_s = np.minimum(np.maximum(left_s, 0) + CHUNK_S, MAX_BUFFER_S)
        if chunk < _PLAN_CHUNKS - 1:
            value = value[..., None] + later
            left_s = buffer_s[..., None] - later_s
    return int((value + _BUFFER_VALUE * buffer_s).argmax()) // len(LEVELS) ** (_PLAN_CHUNKS - 1)


def combined(where: Callable[[Stream], int], which: Callable[[Stream, int], int]) -> Policy:
    def policy(stream: Stream) -> tuple[int, int]:
        place = where(stream)
        return place, which(stream, place)

    return policy


def at_random(seed: int) -> Policy:
    choose = random.Random(seed).randrange
    return lambda _: (choose(AT_WEAKEST + 1), choose(len(LEVELS)))
