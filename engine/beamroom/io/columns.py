"""A dataset that grows by slots, and widens for a slot with more turns or beams than any before it."""

import math
from collections.abc import Sequence

import h5py
import numpy as np

from beamroom.io.layout import label
from beamroom.io.turns import padding_of

_CHUNK_BYTES = 64_000
_TURN_CHUNK_BYTES = 8_000  # each turn has chunks of its own, in which the slots that lack it leave gaps
_COMPRESSED_FROM_BYTES = 256_000  # of one slot's values by user and tile, which are then nearly all 0
_VARYING_AXES = ("K", "S", "S+1")


class Column:
    """A chunk holds one turn, and HDF5 stores only the chunks that are written, so unused turns take no room."""

    def __init__(
        self, file: h5py.File, path: str, axes: str, examples: Sequence[np.ndarray], most_chunk_slots: int
    ) -> None:
        """`axes` are those of one slot's value, and `examples` are the values of the first slots."""
        first = examples[0]
        shape = _largest([example.shape for example in examples])
        sizes = list(zip(axes.split(), shape, strict=True))
        chunk = [1 if axis == "K" else size or 1 for axis, size in sizes]
        chunk_bytes = _TURN_CHUNK_BYTES if axes.startswith("K") else _CHUNK_BYTES
        self._chunk_slots = min(chunk_bytes // (first.itemsize * math.prod(chunk) + 1) + 1, most_chunk_slots)
        self._padding = padding_of(path)
        file.pop(path, None)  # an interruption may have left it half made
        self._node = file.create_dataset(
            path,
            (0, *shape),
            first.dtype,
            maxshape=(None, *(None if axis in _VARYING_AXES else size or None for axis, size in sizes)),
            chunks=(self._chunk_slots, *chunk),
            fillvalue=self._padding or None,
            compression=1 if axes == "N I" and first.nbytes > _COMPRESSED_FROM_BYTES else None,
        )
        label(self._node, f"T {axes}".strip())

    def write(self, start: int, values: Sequence[np.ndarray]) -> None:
        """Make these the slots from `start` on."""
        node = self._node
        node.resize((start + len(values), *_largest([node.shape[1:], *(value.shape for value in values)])))
        if node.size:
            for first in range(0, len(values), self._chunk_slots):
                block = self._stacked(values[first : first + self._chunk_slots])
                node[start + first : start + first + len(block), *map(slice, block.shape[1:])] = block

    def _stacked(self, values: Sequence[np.ndarray]) -> np.ndarray:
        shapes = [value.shape for value in values]
        if len(set(shapes)) == 1:
            return np.array(values)
        block = np.full((len(values), *_largest(shapes)), self._padding, self._node.dtype)
        for row, value in enumerate(values):
            block[row][tuple(map(slice, value.shape))] = value
        return block


def _largest(shapes: Sequence[tuple[int, ...]]) -> list[int]:
    return [max(sizes) for sizes in zip(*shapes, strict=True)]
