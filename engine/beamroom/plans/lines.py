"""Arrays of straight lines, with the axes (line, end, x or y), and of walls along such lines."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import shapely

from beamroom.common.errors import InputError
from beamroom.common.progress import checkpoint

TAKE_LESS = "take fewer layers or blocks, or one floor"
_MOST_NEIGHBOURS = 1_000_000
_QUERIED_AT_ONCE = 256


class TooDense(InputError):
    def __init__(self, message: str = f"too many lines cross or crowd each other to be walls; {TAKE_LESS}") -> None:
        super().__init__(message)


@dataclass(frozen=True, eq=False)
class Walls:
    lines: np.ndarray  # their centre lines, in metres
    thickness_m: np.ndarray  # 0 for a single line
    material: np.ndarray  # names; empty where none has been chosen

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, chosen: np.ndarray) -> Walls:
        return Walls(self.lines[chosen], self.thickness_m[chosen], self.material[chosen])

    def along(self, lines: np.ndarray) -> Self:
        return replace(self, lines=lines)

    @classmethod
    def together(cls, groups: Iterable[Walls]) -> Self:
        columns = zip(*((walls.lines, walls.thickness_m, walls.material) for walls in groups), strict=True)
        return cls(*map(np.concatenate, columns))


def shapes(lines: np.ndarray) -> np.ndarray:
    """The lines as Shapely's."""
    return np.asarray(shapely.linestrings(lines))


def lines_in(curves: np.ndarray | shapely.Geometry) -> np.ndarray:
    """The straight pieces of Shapely's lines."""
    points, owners = shapely.get_coordinates(shapely.get_parts(curves), return_index=True)
    return np.stack([points[:-1], points[1:]], axis=1)[owners[:-1] == owners[1:]]


def ring_lines(corners: np.ndarray) -> np.ndarray:
    """The lines from each corner to the next, and from the last to the first."""
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)


def lengths(lines: np.ndarray) -> np.ndarray:
    return np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1)


def directions(lines: np.ndarray) -> np.ndarray:
    return (lines[:, 1] - lines[:, 0]) / lengths(lines)[:, None]


def extent(lines: np.ndarray) -> np.ndarray:
    return np.ptp(lines.reshape(-1, 2), axis=0)


def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def to_the_left(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., ::-1] * (-1, 1)


def neighbours(lines: np.ndarray, reach: float, most: int = _MOST_NEIGHBOURS) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of lines that come within `reach` of each other, once. More than `most` of them are TooDense."""
    all_shapes = shapes(lines)
    tree = shapely.STRtree(all_shapes)
    pairs = [np.empty((2, 0), int)]
    count = 0
    for start in range(0, len(lines), _QUERIED_AT_ONCE):
        checkpoint()
        found = tree.query(all_shapes[start : start + _QUERIED_AT_ONCE], "dwithin", reach)
        found[0] += start
        pairs.append(found[:, found[0] < found[1]])
        count += pairs[-1].shape[1]
        if count > most:
            raise TooDense
    first, second = np.concatenate(pairs, axis=1)
    return first, second


def neighbour_lists(lines: np.ndarray, pairs: tuple[np.ndarray, np.ndarray]) -> list[list[int]]:
    lists: list[list[int]] = [[] for _ in lines]
    for first, second in zip(pairs[0].tolist(), pairs[1].tolist(), strict=True):
        lists[first].append(second)
        lists[second].append(first)
    return lists
