"""Making what touches tight: overlaps are trimmed, slight gaps are bridged, and each joint is marked with a post."""

import numpy as np
import shapely

from beamroom.channels.physical.mirrors import ends_of, lines_of
from beamroom.channels.physical.solids import TOUCHING_M

_EXACT_M = 1e-9
_EXACT_DIGITS = 7


def trimmed(walls: np.ndarray) -> np.ndarray:
    """The walls, without the part of any that lies within another. Such a part would take its loss twice."""
    leaders, along, spans = lines_of(walls)
    order = np.lexsort((-walls["top"], -spans[:, 1], spans[:, 0], leaders))
    order = order[np.bincount(leaders)[leaders[order]] > 1]
    cut_m = np.zeros(len(walls))
    columns = (leaders, *spans.T, walls["bottom"], walls["top"], walls["is_outer"])
    earlier: list[tuple] = []
    for index, wall in zip(order, zip(*(column[order].tolist() for column in columns), strict=True), strict=True):
        leader, start, end, bottom, top, is_outer = wall
        earlier = [other for other in earlier if other[0] == leader and other[2] > start + _EXACT_M]
        covering = [other_end for _, _, other_end, low, high, _ in earlier if low <= bottom and top <= high]
        if covering and not is_outer:
            cut_m[index] = min(max(covering), end) - start
        earlier.append(wall)
    walls = walls.copy()
    walls["x"] += along[:, 0] * cut_m / 2
    walls["y"] += along[:, 1] * cut_m / 2
    walls["half_length"] -= cut_m / 2
    return walls[walls["half_length"] > _EXACT_M]


def _footprints(blockers: np.ndarray) -> np.ndarray:
    lines = shapely.linestrings(ends_of(blockers))
    is_box = blockers["half_width"] > 0
    footprints = np.asarray(lines)
    footprints[is_box] = shapely.buffer(footprints[is_box], blockers["half_width"][is_box], cap_style="flat")
    return footprints


def _is_at_an_end(blockers: np.ndarray, points: np.ndarray) -> np.ndarray:
    along_m = (points[:, 0] - blockers["x"]) * blockers["along_x"] + (points[:, 1] - blockers["y"]) * blockers[
        "along_y"
    ]
    return (np.abs(along_m) > blockers["half_length"] - _EXACT_M) & (blockers["half_width"] == 0)


def _bridges(pairs: np.ndarray, links: np.ndarray) -> np.ndarray:
    """A short wall along each link (P, 2, 2) between two blockers (P, 2), made as the tighter of them is."""
    bridges = pairs[np.arange(len(pairs)), pairs["most"].argmin(1)]
    run = links[:, 1] - links[:, 0]
    length_m = np.linalg.norm(run, axis=1)
    bridges["x"], bridges["y"] = links.mean(1).T
    bridges["along_x"], bridges["along_y"] = run.T / length_m
    bridges["half_length"], bridges["half_width"] = length_m / 2, 0
    bridges["bottom"], bridges["top"] = pairs["bottom"].max(1), pairs["top"].min(1)
    bridges["is_outer"] = False
    bridges["first_post"] = bridges["end_post"] = 0
    return bridges


def jointed(blockers: np.ndarray, thickness_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The blockers with their posts set, and then the bridges; and the posts (posts, 2).

    Walls are thin here, so one that was drawn up to another's face stops short of it by half that one's `thickness_m`.
    """
    footprints = _footprints(blockers)
    near = shapely.STRtree(footprints).query(footprints, "dwithin", thickness_m / 2 + TOUCHING_M)
    keys = np.unique(near.min(0) * len(blockers) + near.max(0))
    indices = np.column_stack(np.divmod(keys, len(blockers)))
    pairs = blockers[indices]
    is_joint = (indices[:, 0] != indices[:, 1]) & (pairs["bottom"].max(1) < pairs["top"].min(1))
    indices, pairs = indices[is_joint], pairs[is_joint]
    links = shapely.get_coordinates(shapely.shortest_line(*footprints[indices.T])).reshape(-1, 2, 2)
    is_end = _is_at_an_end(pairs.ravel(), links.reshape(-1, 2)).reshape(-1, 2)

    # An end that touches something already needs no bridge to that thing's neighbours.
    has_gap = np.linalg.norm(links[:, 1] - links[:, 0], axis=1) > _EXACT_M
    places = links.round(_EXACT_DIGITS).view(complex)[..., 0]
    is_loose = (is_end & ~np.isin(places, places[~has_gap])) | (pairs["half_width"] > 0)
    is_bridged = has_gap & is_loose.any(1)

    owners, posts = indices[~is_end], links[~is_end]
    counts = np.bincount(owners, minlength=len(blockers))
    blockers = blockers.copy()
    blockers["end_post"] = np.cumsum(counts)
    blockers["first_post"] = blockers["end_post"] - counts
    bridges = _bridges(pairs[is_bridged], links[is_bridged])
    return np.concatenate((blockers, bridges)), posts[np.argsort(owners, kind="stable")]
