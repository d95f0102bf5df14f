"""What one cluster's nodes hold, and how often each chunk is asked for."""

from collections import deque

from beamroom.papers.studies.edge_caching.settings import BITRATES_MBPS

FREE = -1.0  # the count of a node's victim while it has room
TOP = len(BITRATES_MBPS) - 1
_DECAY = 0.999  # of every count, at each request
_WINDOW = 50  # requests in the recent hit rate
_RESCALE_GAIN = 1e6
Item = tuple[int, int]  # a chunk, and the level of its version


class Caches:
    """A cluster's caches. Storing evicts a node's least wanted chunks, or with `by_recency` its least recently used."""

    def __init__(self, capacity_chunks: dict[int, int], chunks: int, by_recency: bool = False) -> None:
        self.held: dict[int, list[Item]] = {node: [] for node in capacity_chunks}
        self.where: dict[Item, int] = {}
        self._room = {node: count * BITRATES_MBPS[TOP] for node, count in capacity_chunks.items()}
        # Rather than every count shrinking at each request, the gain grows.
        self._gain = 1.0
        self._counts = [0.0 for _ in range(chunks)]
        self._clock = 0
        self._ranks = [0.0 for _ in range(chunks)] if by_recency else self._counts
        self._victims = dict.fromkeys(capacity_chunks, FREE)  # their ranks
        self._hits: deque[bool] = deque(maxlen=_WINDOW)

    def count(self, chunk: int) -> float:
        return self._counts[chunk] / self._gain

    def victim_count(self, node: int) -> float:
        return FREE if (rank := self._victims[node]) == FREE else rank / self._gain

    def weakest(self) -> int:
        """The node whose victim is wanted least."""
        return min(self._victims, key=self._victims.__getitem__)

    def _find_victim(self, node: int) -> None:
        roomy = self._room[node] >= BITRATES_MBPS[TOP]
        self._victims[node] = FREE if roomy else min([self._ranks[chunk] for chunk, _ in self.held[node]])

    def store(self, item: Item, node: int) -> float:
        """Store an item. Return the counts that were evicted, added up, or FREE for an empty slot."""
        held = self.held[node]
        evicted = min(self._victims[node], 0.0)
        self._room[node] -= BITRATES_MBPS[item[1]]
        while self._room[node] < 0:
            victim = min(held, key=lambda each: self._ranks[each[0]])
            held.remove(victim)
            del self.where[victim]
            self._room[node] += BITRATES_MBPS[victim[1]]
            evicted += self.count(victim[0])
        held.append(item)
        self.where[item] = node
        self._find_victim(node)
        return evicted

    def note(self, chunk: int, hit: bool) -> float:
        """Count a request, and return the recent hit rate."""
        self._gain /= _DECAY
        self._clock += 1
        self._counts[chunk] += self._gain
        if self._ranks is not self._counts:
            self._ranks[chunk] = self._clock
        changed = {self.where[chunk, level] for level in range(TOP + 1) if (chunk, level) in self.where}
        if self._gain > _RESCALE_GAIN:
            self._counts[:] = [count / self._gain for count in self._counts]
            self._gain = 1.0
            changed = set(self.held)
        for node in changed:
            self._find_victim(node)
        self._hits.append(hit)
        return sum(self._hits) / len(self._hits)
