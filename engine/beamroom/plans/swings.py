"""Finding doors that are drawn among the walls: an arc about a hinge, and the leaf from the hinge to that arc."""

from collections.abc import Iterator

import numpy as np
import shapely

from beamroom.plans.lines import cross, directions, lengths, shapes

_LEAF_M = (0.5, 1.4)
_SWEEP_DEG = (25, 190)
_TURN_DEG = (0.2, 25)  # from one chord of an arc to the next
_FEWEST_CHORDS = 4
_CHORD_RATIO = 2.5
_ROUNDNESS = 0.04  # of the radius
_HINGE_TO_WALL_M = 0.2
_LEAF_THICKNESS_M = 0.07
_JOINED_M = 1e-4


def _curves(lines: np.ndarray) -> Iterator[slice]:
    """The runs of like lines that each begin where the last ends, and turn a little."""
    along, length = directions(lines), lengths(lines)
    turn_deg = np.degrees(np.abs(np.arctan2(cross(along[:-1], along[1:]), (along[:-1] * along[1:]).sum(axis=1))))
    goes_on = np.linalg.norm(lines[1:, 0] - lines[:-1, 1], axis=1) < _JOINED_M
    goes_on &= (turn_deg > _TURN_DEG[0]) & (turn_deg < _TURN_DEG[1])
    goes_on &= np.abs(np.log(length[1:] / length[:-1])) < np.log(_CHORD_RATIO)
    for start, stop in np.flatnonzero(np.diff(goes_on, prepend=False, append=False)).reshape(-1, 2):
        if stop + 1 - start >= _FEWEST_CHORDS:
            yield slice(start, stop + 1)


def _hinge(chords: np.ndarray) -> np.ndarray | None:
    """The centre of the chords' arc, if it has the size of a door's."""
    points = np.vstack([chords[:, 0], chords[-1:, 1]]) - chords[0, 0]
    equations = np.column_stack([2 * points, np.ones(len(points))])
    centre = np.linalg.lstsq(equations, (points**2).sum(axis=1))[0][:2]
    radii = np.linalg.norm(points - centre, axis=1)
    radius = radii.mean()
    if not _LEAF_M[0] <= radius <= _LEAF_M[1] or np.ptp(radii) > _ROUNDNESS * radius:
        return None
    sweep_deg = np.degrees(lengths(chords).sum() / radius)
    return centre + chords[0, 0] if _SWEEP_DEG[0] <= sweep_deg <= _SWEEP_DEG[1] else None


def door_swings(lines_m: np.ndarray) -> tuple[np.ndarray, int]:
    """Which lines belong to doors, and how many doors those are."""
    is_door = np.zeros(len(lines_m), bool)
    tree = shapely.STRtree(shapes(lines_m))
    count = 0
    for run in _curves(lines_m):
        hinge = _hinge(lines_m[run])
        # A wall's rounded corner is such an arc too, but has nothing at its centre.
        if hinge is None or not len(tree.query(shapely.Point(hinge), "dwithin", _HINGE_TO_WALL_M)):
            continue
        count += 1
        is_door[run] = True
        for tip in (lines_m[run][0, 0], lines_m[run][-1, 1]):
            radius = shapely.LineString([hinge, tip])
            leaf = tree.query(radius.buffer(_LEAF_THICKNESS_M, cap_style="square"), "contains")
            if lengths(lines_m[leaf]).max(initial=0) > radius.length / 2:  # and not just the end of a wall
                is_door[leaf] = True
    return is_door, count
