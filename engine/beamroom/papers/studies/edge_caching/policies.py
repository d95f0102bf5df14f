"""The learners, and what they see."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from torch import Tensor

from beamroom.papers.studies.agents import Layers, layers_of, respond
from beamroom.papers.studies.edge_caching.caches import TOP
from beamroom.papers.studies.edge_caching.settings import BITRATES_MBPS
from beamroom.papers.studies.edge_caching.stream import (
    AT_WEAKEST,
    LEVELS,
    MAX_BUFFER_S,
    QUALITIES,
    Policy,
    Rules,
    Stream,
)

ACTIONS = (AT_WEAKEST + 1) * len(LEVELS)
STATES = {"full": 15, "paper": 4}  # the paper's state is the first four values


class Learner(NamedTuple):
    rules: Rules
    learns: Literal["federated", "alone", "centrally"]


LEARNERS = {
    "fdrl-cba": Learner(Rules(), "federated"),
    "no-transcoding": Learner(Rules(transcoding=False), "federated"),
    "drl-cct": Learner(Rules(), "alone"),
    "single-node": Learner(Rules(sharing=False), "alone"),
    "central-dqn": Learner(Rules(), "centrally"),
}


def observe(stream: Stream, size: int) -> np.ndarray:
    """The user's last cost, buffer, stall and quality; then the link, the cluster's copies, and the counts at stake."""
    viewer, caches, sources = stream.viewer, stream.caches, stream.sources
    count = caches.count(stream.request.chunk)
    weakest = caches.victim_count(caches.weakest())
    state = [
        viewer.bandwidth_cost / 12,
        viewer.buffer_s / MAX_BUFFER_S,
        min(viewer.stall_s / 10, 2),
        QUALITIES[viewer.level] / QUALITIES[TOP],
        math.log(stream.request.earlier_mbps * BITRATES_MBPS[TOP] / stream.sent_mbps[TOP]) / 3,
        stream.node in sources,
        *[source is not None for source in sources],
        math.log1p(count) / 3,
        math.log1p(max(caches.victim_count(stream.node), 0)) / 3,
        math.log1p(max(weakest, 0)) / 3,
        math.tanh((count - weakest) / 3),
    ]
    return np.array(state[:size], np.float32)


def best_action(layers: Layers, state: np.ndarray) -> int:
    return int(respond(layers, state).argmax())


def greedy(weights: Mapping[str, Tensor], nodes: int) -> Policy:
    """Networks that were trained on another number of nodes go to the nodes with the nearest link rates."""
    members, size, _ = weights["weights.0"].shape
    layers = [layers_of(weights, node * members // nodes) for node in range(nodes)]
    return lambda stream: divmod(best_action(layers[stream.node], observe(stream, size)), len(LEVELS))
