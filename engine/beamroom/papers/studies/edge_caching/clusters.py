"""Section 2.1: clusters by place with balanced capacity, border nodes by content, and a head by capability.

The paper gives those three principles and no algorithm, so the steps here are ours.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from beamroom.papers.studies.edge_caching.settings import System

_K_MEANS_ROUNDS = 10
_K_MEANS_STARTS = 8
_BORDER = 1.5  # a node is on a border if another cluster's centre is at most this much further than its own
_IMBALANCE = 1.3  # a border node does not join a cluster that would then pass the mean capacity by more


@dataclass(frozen=True, eq=False)
class Region:
    places: np.ndarray  # (nodes, 2) in the unit square
    cores: np.ndarray  # (nodes,)
    cache_chunks: np.ndarray  # (nodes,)
    local_ranks: np.ndarray  # (nodes, videos) each video's rank in the node's district
    cluster: np.ndarray  # (nodes,)

    @property
    def capability(self) -> np.ndarray:
        return self.cores / self.cores.mean() + self.cache_chunks / self.cache_chunks.mean()

    @property
    def members(self) -> list[list[int]]:
        return [np.flatnonzero(self.cluster == number).tolist() for number in range(self.cluster.max() + 1)]

    @property
    def heads(self) -> list[int]:
        return [max(members, key=self.capability.__getitem__) for members in self.members]

    def apart(self) -> Region:
        return replace(self, cluster=np.arange(len(self.cluster)))


def popularity(system: System, ranks: np.ndarray, local_ranks: np.ndarray) -> np.ndarray:
    """(nodes, videos): the chance that a user of each node picks each video."""
    zipf = np.arange(1.0, system.videos + 1) ** -system.zipf
    return ((1 - system.local_taste) * zipf[ranks] + system.local_taste * zipf[local_ranks]) / zipf.sum()


def _distances(places: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    centres = np.array([places[cluster == number].mean(0) for number in range(cluster.max() + 1)])
    return np.linalg.norm(places[:, None] - centres, axis=2)


def _by_place(places: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """k-means in which every cluster has as many seats as the others, give or take one."""
    seats = np.arange(len(places)) % count
    cluster = random.permutation(seats)
    for _ in range(_K_MEANS_ROUNDS):
        cluster = seats[linear_sum_assignment(_distances(places, cluster)[:, seats] ** 2)[1]]
    return cluster


def form_clusters(places: np.ndarray, capability: np.ndarray, content: np.ndarray, count: int) -> np.ndarray:
    """Each node's cluster. `content` is (nodes, videos), and says what each node's users ask for."""

    def cost(cluster: np.ndarray) -> float:
        """How far the nodes are from their centres, times how far the strongest cluster is over the mean."""
        scatter = np.sum(_distances(places, cluster)[np.arange(len(places)), cluster] ** 2)
        return scatter * np.bincount(cluster, capability).max() / capability.sum()

    random = np.random.default_rng(0)
    cluster = min((_by_place(places, count, random) for _ in range(_K_MEANS_STARTS if count > 1 else 1)), key=cost)
    distances = _distances(places, cluster)
    unit = content / np.linalg.norm(content, axis=1, keepdims=True)
    for node, own in enumerate(cluster.tolist()):
        others = np.where(np.arange(len(places)) == node, -1, cluster)
        if own not in others:
            continue
        likeness = np.array([(unit[others == number] @ unit[node]).mean() for number in range(count)])
        has_room = np.bincount(cluster, capability) + capability[node] <= _IMBALANCE * capability.sum() / count
        is_near = distances[node] <= _BORDER * distances[node, own]
        is_open = (has_room & is_near) | (np.arange(count) == own)
        likeness[~is_open] = -1
        if likeness.max() > likeness[own] + 1e-9:
            cluster[node] = likeness.argmax()
    return cluster


def region_of(system: System) -> Region:
    """Nodes on a jittered grid, with a district of its own taste for each cluster, drawn apart from the clusters."""
    random = np.random.default_rng(system.layout_seed)
    nodes = system.nodes
    columns = int(np.ceil(nodes**0.5))
    cells = np.column_stack(np.divmod(np.arange(nodes), columns))[:, ::-1]
    places = (cells + random.uniform(0.4, 0.6, (nodes, 2)))[random.permutation(nodes)] / (cells.max(0) + 1)
    cores = random.choice([8, 16, 24, 32], nodes)
    caches = np.rint(system.cache_chunks * (1 + system.cache_spread * random.uniform(-1, 1, nodes))).clip(1).astype(int)
    centres = places[random.choice(nodes, system.clusters, replace=False)]
    district = np.linalg.norm(places[:, None] - centres, axis=2).argmin(1)
    local_ranks = np.array([random.permutation(system.videos) for _ in centres])[district]
    region = Region(places, cores, caches, local_ranks, np.zeros(nodes, int))
    content = popularity(system, np.arange(system.videos), local_ranks)
    return replace(region, cluster=form_clusters(places, region.capability, content, system.clusters))
