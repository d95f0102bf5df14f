"""Every method on the same streams of requests."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from beamroom.common import progress
from beamroom.papers.studies.definition import HELD_OUT
from beamroom.papers.studies.edge_caching import heuristics as by
from beamroom.papers.studies.edge_caching.clusters import region_of
from beamroom.papers.studies.edge_caching.demand import requests, sharp_shares
from beamroom.papers.studies.edge_caching.policies import LEARNERS, greedy
from beamroom.papers.studies.edge_caching.settings import TILES, System
from beamroom.papers.studies.edge_caching.stream import Policy, Rules, Served, Stream
from beamroom.papers.studies.scores import Scores
from beamroom.papers.studies.trained import Model
from beamroom.video.traces import Recording

LABELS = {"score": "Reward", "qoe": "QoE", "hit_rate": "Hit rate", "stall_s": "Stall (s)", "mbps": "Bitrate (Mbps)"}
WARM_UP = 600  # requests that fill the caches before any is scored
_FIXED = {
    "lookahead": (Rules(), by.combined(by.admission, by.look_ahead)),
    "lookahead-no-transcoding": (Rules(transcoding=False), by.combined(by.admission, by.look_ahead)),
    "admission-rate": (Rules(), by.combined(by.admission, by.rate_rule)),
    "admission-buffer": (Rules(), by.combined(by.admission, by.buffer_rule)),
    "lfu": (Rules(), by.combined(by.always, by.rate_rule)),
    "lru": (Rules(by_recency=True), by.combined(by.always, by.rate_rule)),
    "no-cache": (Rules(), by.combined(by.never, by.rate_rule)),
}
METHODS = ("lookahead", *LEARNERS, *list(_FIXED)[1:], "random")


def methods_named(name: str, system: System, model: Model) -> tuple[Rules, list[Policy]]:
    """The rules of the method of that name, and its policy from each training seed."""
    if name in LEARNERS:
        return LEARNERS[name].rules, [greedy(weights, system.nodes) for weights in model.weights(name)]
    rules, policy = (Rules(), by.at_random(system.held_out_seed)) if name == "random" else _FIXED[name]
    return rules, [policy]


def averaged(served: list[Served]) -> dict[str, float]:
    return {name: sum(column) / len(served) for name, column in zip(LABELS, zip(*served, strict=True), strict=False)}


def means(stream: Stream, policy: Policy, count: int) -> dict[str, float]:
    return averaged(stream.play(policy, WARM_UP + count)[WARM_UP:])


def viewing_note(system: System, recording: Recording | None) -> str:
    if system.viewing == "equal":
        return ""
    if system.sharp_tiles == TILES:
        return f"With all {TILES} tiles sharp, viewing probabilities change nothing: choose fewer."
    audience = f"{recording.format}, video {recording.video}" if recording else "a synthetic audience"
    share = np.mean(sharp_shares(system, recording))
    return f"The {system.sharp_tiles} sharp tiles cover {share:.0%} of the view, for {audience}."


def score(system: System, model: Model, recording: Recording | None = None, names: Sequence[str] = METHODS) -> Scores:
    region = region_of(system)
    shares = sharp_shares(system, recording)
    count = system.held_out_requests
    streams = [
        list(islice(requests(system, region, HELD_OUT, system.held_out_seed, number), WARM_UP + count + 1))
        for number in range(system.held_out_streams)
    ]
    scores = Scores("edge-caching", system, LABELS, names[0], f"{len(streams)} held-out streams of {count:,} requests")
    scores.notes += filter(None, [viewing_note(system, recording)])
    for number, name in enumerate(names):
        progress.report(progress.Progress(number / len(names), f"Scoring {name}"))
        rules, policies = methods_named(name, system, model)
        by_seed = []
        for policy in policies:
            runs = [means(Stream(system, region, shares, iter(each), rules), policy, count) for each in streams]
            by_seed.append({figure: np.array([run[figure] for run in runs]) for figure in LABELS})
        scores.add(name, by_seed)
    return scores
