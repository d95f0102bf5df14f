"""Making one line of those that repeat, overlap or continue each other."""

import numpy as np
import shapely

from beamroom.plans.lines import Walls, directions, lengths, lines_in, neighbour_lists, neighbours, shapes

GRID_M = 0.001
SHORTEST_M = 0.02
_CURVE_ERROR_M = 0.01
_IN_LINE_M = 0.004
_SAME_THICKNESS_M = 0.006


def simplified(lines_m: np.ndarray) -> np.ndarray:
    """The lines without repeats, and with no more chords in a curve than it needs."""
    cells = np.round(lines_m / GRID_M)
    is_backwards = (cells[:, 0, 0] > cells[:, 1, 0]) | (
        (cells[:, 0, 0] == cells[:, 1, 0]) & (cells[:, 0, 1] > cells[:, 1, 1])
    )
    cells[is_backwards] = cells[is_backwards, ::-1]
    cells = np.unique(cells[lengths(cells) > 0], axis=0)
    if not len(cells):
        return cells
    chains = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(shapes(cells * GRID_M))))
    # Simplifying a whole chain would tilt its long sides to save a short one, so chains are cut at their corners.
    lines = lines_in(chains)
    along = directions(lines)
    goes_on = (lines[1:, 0] == lines[:-1, 1]).all(axis=1) & ((along[1:] * along[:-1]).sum(axis=1) > 0.8)
    owners = np.concatenate([[0], np.cumsum(~goes_on)])
    curves = shapely.linestrings(lines.reshape(-1, 2), indices=owners.repeat(2))
    lines = lines_in(shapely.simplify(curves, _CURVE_ERROR_M, preserve_topology=False))
    return lines[lengths(lines) > 0]


def merged_in_line(walls: Walls, gap_m: float = _IN_LINE_M) -> Walls:
    """Join like walls that lie along one line, across gaps of up to `gap_m`. The longest of them sets that line."""
    first, second = neighbours(walls.lines, gap_m)
    along = directions(walls.lines)
    is_alike = np.abs(walls.thickness_m[first] - walls.thickness_m[second]) <= _SAME_THICKNESS_M
    is_alike &= walls.material[first] == walls.material[second]
    is_alike &= np.abs((along[first] * along[second]).sum(axis=1)) > 0.95
    near = neighbour_lists(walls.lines, (first[is_alike], second[is_alike]))
    ends = walls.lines.tolist()
    lines = walls.lines.copy()
    is_kept = np.ones(len(walls), bool)
    seen = set()
    for seed in np.argsort(-lengths(walls.lines), kind="stable").tolist():
        if seed in seen or not near[seed]:
            continue
        seen.add(seed)
        (x0, y0), (dx, dy) = ends[seed][0], along[seed].tolist()
        members = [seed]
        for member in members:
            for other in near[member]:
                if other not in seen and all(abs(dx * (y - y0) - dy * (x - x0)) <= _IN_LINE_M for x, y in ends[other]):
                    seen.add(other)
                    members.append(other)
        points = walls.lines[members].reshape(-1, 2)
        places = points @ along[seed]
        lines[seed] = points[[places.argmin(), places.argmax()]]
        is_kept[members[1:]] = False
    return walls.along(lines)[is_kept]
