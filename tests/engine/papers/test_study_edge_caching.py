import math
from itertools import islice, product

import numpy as np
import pytest
import torch

from beamroom import open_dataset
from beamroom.papers.studies.agents import Dqn, Memory, Perceptrons
from beamroom.papers.studies.edge_caching import heuristics, methods
from beamroom.papers.studies.edge_caching.clusters import form_clusters, region_of
from beamroom.papers.studies.edge_caching.demand import Request, requests, sharp_shares, viewing_probabilities
from beamroom.papers.studies.edge_caching.settings import BITRATES_MBPS, PRESETS, System
from beamroom.papers.studies.edge_caching.stream import AT_HOME, PASS, Rules, Stream
from beamroom.papers.studies.edge_caching.study import STUDY
from beamroom.papers.studies.model_file import load_model
from support import write_nasrabadi


def stream_of(system, coming=None, **rules):
    region = region_of(system)
    coming = iter([*coming, coming[-1]]) if coming else requests(system, region, 9)
    return Stream(system, region, sharp_shares(system, None), coming, Rules(**rules))


def test_a_stored_miss_a_peer_hit_and_a_passing_miss_follow_the_equations():
    stream = stream_of(System(), [Request(0, 5, 1, 4.0), Request(1, 5, 1, 50.0), Request(0, 6, 1, 1.0)])
    miss = stream.serve(AT_HOME, 2)
    hit = stream.serve(PASS, 3)
    passing = stream.serve(PASS, 1)
    assert miss.stall_s == pytest.approx(4 * 10 / 4 + 20 * 10 / 40 - 10)
    assert miss.score == pytest.approx(0.5 * math.log(4) - 5 - 0.1 * (0.4 + 10) - 0.1 * 1.2 * 16 * 10 * 6 / 200)
    assert hit.source == 0
    assert hit.stall_s == 0
    assert hit.qoe == pytest.approx(1.2 * (1 + 0.6 / 2) + 0.5 * math.log(10))
    assert hit.score == pytest.approx(hit.qoe - 0.1 * 1.5 - 0.1 * 1.2 * 10 * 10 * 8 / 200)
    assert passing.score == pytest.approx(1.2 * 0.6 / 3 + 1.5 * math.log(2) - math.log(2) - 10.5 - 0.1 * 1.2)


@pytest.mark.parametrize(("rules", "level", "hits"), [({}, 1, True), ({"sharing": False}, 2, False)])
def test_a_peer_serves_any_level_only_when_caches_are_shared(rules, level, hits):
    stream = stream_of(System(), [Request(0, 5, 1, 9.0), Request(1, 5, 1, 9.0)], **rules)
    stream.serve(AT_HOME, 2)
    assert stream.serve(PASS, level).hit == hits


def test_without_transcoding_only_the_stored_version_hits():
    stream = stream_of(System(), [Request(user, 5, 1, 9.0) for user in range(3)], transcoding=False)
    assert [stream.serve(*action).hit for action in ((AT_HOME, 2), (PASS, 1), (PASS, 2))] == [False, False, True]


@pytest.mark.parametrize("by_recency", [False, True])
def test_eviction_matches_a_plain_cache_even_after_the_counts_are_rescaled(by_recency):
    stream = stream_of(System(nodes=1, users=5, cache_chunks=12), by_recency=by_recency)
    held = set()
    ranks = np.zeros(300)
    for time in range(1, 15_000):
        chunk = stream.request.chunk
        assert stream.serve(AT_HOME, 0).hit == (chunk in held)
        if chunk not in held and len(held) == 12:
            held.remove(min(held, key=ranks.__getitem__))
        held.add(chunk)
        ranks *= 1 if by_recency else 0.999
        ranks[chunk] = time if by_recency else ranks[chunk] + 1
    assert by_recency or stream.caches.victim_count(0) == pytest.approx(min(ranks[list(held)]))


@pytest.mark.parametrize("transcoding", [True, False])
def test_no_cache_is_ever_overfull_and_no_chunk_is_held_twice(transcoding):
    stream = stream_of(System(**PRESETS["region"], cache_chunks=3), transcoding=transcoding)
    policy = heuristics.at_random(1)
    for _ in range(1500):
        stream.play(policy, 1)
        items = [item for held in stream.caches.held.values() for item in held]
        assert sorted(items) == sorted(stream.caches.where)
        for node, held in stream.caches.held.items():
            assert sum(BITRATES_MBPS[level] for _, level in held) <= 20 * stream.region.cache_chunks[node]


def test_look_ahead_plays_the_best_of_all_plans():
    stream = stream_of(System())

    def value(plan, place):
        buffer = stream.viewer.buffer_s
        quality = stream.viewer.quality
        total = 0
        for step, level in enumerate(plan):
            mbps = BITRATES_MBPS[level]
            (delay, *costs) = stream.terms(place, level)
            delay, cost = (mbps / 8, 0.035 * mbps) if step else (delay, 0.1 * sum(costs))
            delay += 10 * mbps / (0.8 * stream.request.earlier_mbps)
            total += 1.5 * math.log(mbps) - abs(math.log(mbps) - quality) - max(delay - buffer, 0) - cost
            buffer = min(max(buffer - delay, 0) + 10, 30)
            quality = math.log(mbps)
        return total + 0.05 * buffer

    for _ in range(120):
        place = heuristics.admission(stream)
        level = heuristics.look_ahead(stream, place)
        values = {plan: value(plan, place) for plan in product(range(5), repeat=3)}
        assert max(v for plan, v in values.items() if plan[0] == level) == pytest.approx(max(values.values()))
        stream.serve(place, level)


def test_videos_are_chosen_by_zipf():
    system = System(leaving=1, drift_requests=10**9, zipf=1.2)
    chosen = [request.chunk // 30 for request in islice(requests(system, region_of(system), 1), 20_000)]
    law = np.arange(1, 11) ** -1.2
    assert np.allclose(np.bincount(chosen) / 20_000, law / law.sum(), atol=0.01)


def test_clusters_follow_place_and_a_border_node_follows_its_content():
    places = np.array([[x, y] for x in (0, 0.1, 0.9, 1) for y in (0, 0.1)] + [[0.5, 0.05]])
    for taste, partner in (([1, 0], 0), ([0, 1], 7)):
        cluster = form_clusters(places, np.ones(9), np.array([[1.0, 0]] * 4 + [[0, 1]] * 4 + [taste]), 2)
        assert list(cluster[:8]) == [cluster[0]] * 4 + [1 - cluster[0]] * 4
        assert cluster[8] == cluster[partner]


@pytest.mark.parametrize("seed", range(6))
def test_clusters_are_balanced_and_led_by_their_most_capable_node(seed):
    region = region_of(System(**PRESETS["region"], layout_seed=seed))
    capacity = np.bincount(region.cluster, region.capability)
    assert len(capacity) == 3
    assert capacity.max() <= 1.3 * capacity.mean()
    for head, members in zip(region.heads, region.members, strict=True):
        assert head in members
        assert not ((region.cores > region.cores[head]) & (region.cache_chunks > region.cache_chunks[head]))[
            members
        ].any()


def test_nodes_learn_only_from_their_own_users_until_they_are_averaged():
    def trained(reward):
        random = np.random.default_rng(0)
        memory = Memory(4, 2, 1, members=3)
        agents = Dqn(Perceptrons((2, 8, 3), random, members=3), 0.9, 0.01)
        for member, earned in enumerate((1, -1, reward)):
            memory.add([1, member], [member], earned, [0, 1], member=member)
        for _ in range(5):
            agents.learn(memory.sample(random, 4))
        return agents, agents.network.weights[0].detach()

    (agents, weights) = trained(5)
    (_, others) = trained(-5)
    assert [torch.equal(*pair) for pair in zip(weights, others, strict=True)] == [True, True, False]
    expected = torch.stack([(weights[0] + weights[1]) / 2] * 2 + [weights[2]])
    agents.share([0, 1], [0, 1])
    assert torch.allclose(weights, expected)


def test_viewing_probabilities_come_from_the_traces(tmp_path):
    write_nasrabadi(tmp_path / "Traces" / "AAA" / "AAA_1.csv", 0, 0, seconds=20)
    recording = open_dataset(tmp_path).load()
    chances = viewing_probabilities(recording).reshape(2, 4, 8)
    assert np.allclose(chances[:, 1:3, 2:6], 1 / 8)  # 110 by 90 degrees, straight ahead
    assert np.allclose(sharp_shares(System(viewing="traces", sharp_tiles=6), recording), 6 / 8)
    assert np.allclose(sharp_shares(System(sharp_tiles=6), recording), 6 / 32)


def test_the_shipped_agents_reach_nine_tenths_of_look_ahead_and_sharing_doubles_the_hits():
    names = ("lookahead", "fdrl-cba", "single-node", "lfu")
    scores = methods.score(System(held_out_streams=2, held_out_requests=1500), load_model(STUDY), names=names)
    assert len(scores.samples["fdrl-cba"]["score"]) == 3
    assert scores.estimate("fdrl-cba").mean > 0.9 * scores.estimate("lookahead").mean > scores.estimate("lfu").mean
    assert scores.estimate("fdrl-cba", "hit_rate").mean > 2 * scores.estimate("single-node", "hit_rate").mean
