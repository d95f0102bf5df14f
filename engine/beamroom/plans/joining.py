"""Making walls meet. Centre lines stop short at corners and junctions, and leave scraps of their faces there."""

import numpy as np
import shapely

from beamroom.common.progress import checkpoint
from beamroom.plans.cleaning import GRID_M, SHORTEST_M, merged_in_line
from beamroom.plans.lines import Walls, cross, directions, lengths, neighbour_lists, neighbours, shapes
from beamroom.plans.smoothing import smoothed

_SLACK_M = 0.06  # lines that miss each other by less were meant to meet
_SCRAP_M = 0.1  # a single line that stays this near a wall's body is its cap, its corner or its trim
_SHALLOWEST = np.sin(np.radians(15))
_SQUARE = np.cos(np.radians(60))
_MITRE = 1.4  # times the thickness, at a corner of 45 degrees
_LONGEST_REACH = 3  # times the thickest wall, at a sharp corner
_LARGEST_TILT_M = 0.02
_LONGEST_CHORD_M = 0.8
_TILT = 0.15  # a short piece of a curve may turn by this much to meet the next


def _is_shared(lines: np.ndarray) -> np.ndarray:
    """Which ends (n, 2) are also those of another line."""
    ends = np.asarray(shapely.points(lines.reshape(-1, 2)))
    found, _ = shapely.STRtree(ends).query(ends, "dwithin", GRID_M / 2)
    return np.bincount(found, minlength=len(ends)).reshape(-1, 2) > 1


def _to_corners(walls: Walls) -> Walls:
    """Move each end along its wall, to the centre line of the wall that it runs into."""
    lines, half = walls.lines, walls.thickness_m / 2
    along, length = directions(lines), lengths(lines)
    longest_m = _LONGEST_REACH * walls.thickness_m.max(initial=0) + 2 * _SLACK_M
    near = np.array(neighbours(lines, longest_m))
    near = near[:, np.abs(cross(along[near[0]], along[near[1]])) > _SHALLOWEST]
    own, other = np.concatenate([near, near[::-1]], axis=1)  # each pair both ways round
    sine, cosine = cross(along[own], along[other]), np.abs((along[own] * along[other]).sum(axis=1))
    place = cross(lines[other, 0] - lines[own, 0], along[other]) / sine
    buried = (half[other] + half[own] * cosine) / np.abs(sine)  # how much of a wall is inside the junction
    reaches = np.maximum(-place, place - length[own]) <= np.minimum(buried + _SLACK_M, longest_m)
    is_stubby = length < 2 * walls.thickness_m  # its direction is unsure, so it is only joined squarely
    reaches &= ~is_stubby[own] | (cosine < _SQUARE)
    meets = reaches & np.roll(reaches, near.shape[1])

    end = (place > length[own] / 2).astype(int)
    growth = np.where(end, place - length[own], -place)
    meets &= growth >= -(buried + SHORTEST_M)
    moves = np.full((len(walls), 2), -np.inf)
    np.maximum.at(moves, (own[meets], end[meets]), growth[meets])
    moves[np.isinf(moves) | _is_shared(lines)] = 0
    moved = walls.along(lines + (moves * (-1, 1))[:, :, None] * along[:, None])
    return moved[length + moves.sum(axis=1) >= SHORTEST_M]


def _without_scraps(singles: Walls, thick: Walls) -> Walls:
    """Drop the lines that lie within the bodies of walls, or hug them."""
    margins_m = thick.thickness_m / 2 + np.minimum(_SCRAP_M, thick.thickness_m + SHORTEST_M)
    bodies = shapely.buffer(shapes(thick.lines), margins_m, cap_style="square")
    # The faces of a sharp corner meet well beyond its centre.
    corners = _is_shared(thick.lines)
    radii_m = _MITRE * thick.thickness_m[corners.nonzero()[0]]
    bodies = np.concatenate([bodies, shapely.buffer(shapely.points(thick.lines[corners]), radii_m, quad_segs=3)])
    rest = shapes(singles.lines)
    for single, body in shapely.STRtree(bodies).query(rest, "intersects").T.tolist():
        if not rest[single].is_empty:
            rest[single] = rest[single].difference(bodies[body])
    return singles[shapely.length(rest) >= np.minimum(SHORTEST_M, lengths(singles.lines) / 2)]


def _tied(walls: Walls) -> Walls:
    """Close what is still open: the joints of a curve, and the steps where a wall changes its thickness."""
    lines, half = walls.lines.copy(), walls.thickness_m / 2
    near = neighbour_lists(lines, neighbours(lines, 2 * half.max(initial=0) + _SLACK_M))
    along, length = directions(lines), lengths(lines)
    links: list[tuple[int, np.ndarray]] = []
    linked = set()
    for number in np.argsort(length, kind="stable").tolist():
        checkpoint()
        others = np.array(near[number], int)
        for end in (0, 1) if len(others) else ():
            point, outwards = lines[number, end], along[number] * (2 * end - 1)
            starts, runs = lines[others, 0], lines[others, 1] - lines[others, 0]
            fractions = ((point - starts) * runs).sum(axis=1) / np.maximum((runs**2).sum(axis=1), GRID_M**2)
            steps = starts + fractions.clip(0, 1)[:, None] * runs - point
            distances = np.linalg.norm(steps, axis=1)
            # A wall that this one has just left behind is no way to close it.
            is_ahead = ((lines[others] - point) @ outwards).max(axis=1) > -GRID_M
            is_near = (distances <= half[number] + half[others] + _SLACK_M) & is_ahead
            if distances.min() < GRID_M / 10 or not is_near.any():
                continue
            best = np.where(is_near, distances, np.inf).argmin()
            pair = frozenset((number, int(others[best])))
            is_chord = length[number] < _LONGEST_CHORD_M
            most_tilt_m = max(_LARGEST_TILT_M, min(_TILT * length[number], half[number] / 2) if is_chord else 0)
            if abs(cross(outwards, steps[best])) <= most_tilt_m:
                lines[number, end] = point + steps[best]
            elif pair not in linked:
                linked.add(pair)
                links.append((number, np.array([point, point + steps[best]])))
    linking = walls[np.array([number for number, _ in links], int)]
    tied = Walls.together([walls.along(lines), linking.along(np.reshape([line for _, line in links], (-1, 2, 2)))])
    return tied[lengths(tied.lines) > 2 * GRID_M]


def _without_specks(walls: Walls) -> Walls:
    """Drop the short pieces that lie inside a longer wall, and those too small to be a wall at all."""
    length = lengths(walls.lines)
    bodies = shapely.buffer(shapes(walls.lines), walls.thickness_m / 2 + GRID_M, cap_style="flat")
    host, inner = shapely.STRtree(shapes(walls.lines)).query(bodies, "contains")
    is_speck = np.isin(np.arange(len(walls)), inner[length[inner] < length[host]])
    is_alone = ~np.isin(np.arange(len(walls)), neighbours(walls.lines, _SLACK_M))
    return walls[~is_speck & ~(is_alone & (length < _SLACK_M))]


def _without_plugs(walls: Walls) -> Walls:
    """Drop the stubs that overlapping outlines leave inside a junction. Other walls would end on them, and leak."""
    length = lengths(walls.lines)
    bodies = shapely.buffer(shapes(walls.lines), walls.thickness_m / 2 + _SLACK_M / 2, cap_style="square")
    host, stub = shapely.STRtree(shapes(walls.lines)).query(bodies, "contains")
    is_plug = (length[stub] < _LONGEST_CHORD_M / 2) & (length[host] > _LONGEST_CHORD_M)
    return walls[~np.isin(np.arange(len(walls)), stub[is_plug])]


def joined(walls: Walls) -> Walls:
    """Walls that meet exactly wherever the drawn ones touch."""
    walls = _without_specks(walls)
    # Where a face is itself two lines, of plaster say, its scraps are thin walls.
    is_slight = (walls.thickness_m == 0) | ((walls.thickness_m < _SLACK_M) & (lengths(walls.lines) < _LONGEST_CHORD_M))
    thick = smoothed(walls[~is_slight])
    thick = merged_in_line(_to_corners(thick[lengths(thick.lines) >= _SLACK_M]), _SLACK_M)
    slight = _without_scraps(walls[is_slight], Walls.together([thick, walls[~is_slight]]))
    thin = smoothed(slight[slight.thickness_m > 0])
    walls = merged_in_line(_without_plugs(Walls.together([thick, thin, slight[slight.thickness_m == 0]])), _SLACK_M)
    # Tying tilts some walls a little, and the second time is for those that had ended on them.
    return _tied(_tied(merged_in_line(_to_corners(walls))))
