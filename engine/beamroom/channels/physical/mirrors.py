"""The faces that reflect, gathered into planes."""

import numpy as np

from beamroom.channels.physical.lines import leaders_of
from beamroom.channels.physical.records import FACE, MAKE, MIRROR

_LEVEL_DIGITS = 3  # flat faces whose heights agree to these share a mirror


def ends_of(rows: np.ndarray) -> np.ndarray:
    """The ends (rows, 2, 2) of blockers' lines."""
    middle = np.column_stack((rows["x"], rows["y"]))
    half = np.column_stack((rows["along_x"], rows["along_y"])) * rows["half_length"][:, None]
    return np.stack((middle - half, middle + half), 1)


def lines_of(walls: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each wall's leader, the leader's direction (S, 2), and the wall's span (S, 2) along that direction."""
    ends = ends_of(walls)
    leaders = leaders_of(ends.reshape(-1, 4), np.argsort(-walls["half_length"], kind="stable"))
    along = np.column_stack((walls["along_x"], walls["along_y"]))[leaders]
    return leaders, along, np.sort(np.vecdot(ends, along[:, None]), axis=1)


def _sides_of(boxes: np.ndarray) -> np.ndarray:
    """The four sides of each box, as walls whose right is the outside."""
    sides = []
    for _ in range(4):
        side = boxes.copy()
        side["x"] += boxes["along_y"] * boxes["half_width"]
        side["y"] -= boxes["along_x"] * boxes["half_width"]
        sides.append(side)
        turned = boxes.copy()
        turned["along_x"], turned["along_y"] = -boxes["along_y"], boxes["along_x"]
        turned["half_length"], turned["half_width"] = boxes["half_width"], boxes["half_length"]
        boxes = turned
    return np.concatenate(sides)


def _faces_like(rows: np.ndarray) -> np.ndarray:
    faces = np.zeros(len(rows), FACE)
    for name in MAKE:
        faces[name] = rows[name]
    return faces


def _gathered(faces: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The faces sorted by key, a mirror for each key with its faces and side, and the order of the sorting."""
    order = np.argsort(keys, kind="stable")
    faces = faces[order]
    counts = np.unique(keys, return_counts=True)[1]
    firsts = np.cumsum(counts) - counts
    mirrors = np.zeros(len(counts), MIRROR)
    mirrors["first_face"], mirrors["end_face"] = firsts, firsts + counts
    mirrors["side"] = np.trunc(np.add.reduceat(faces["side"], firsts) / counts)
    return faces, mirrors, order


def _upright(walls: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where faces overlap, the first counts: a partition, then the outline, then an obstacle."""
    rows = np.concatenate((walls[~walls["is_outer"]], walls[walls["is_outer"]], _sides_of(boxes)))
    leaders, along, spans = lines_of(rows)
    faces = _faces_like(rows)
    faces["along_x"], faces["along_y"] = along.T
    faces["start"], faces["end"] = spans.T
    faces["low"], faces["high"] = rows["bottom"], rows["top"]
    is_one_sided = rows["is_outer"] | (rows["half_width"] > 0)
    faces["side"] = is_one_sided * np.sign(rows["along_x"] * along[:, 0] + rows["along_y"] * along[:, 1])

    faces, mirrors, order = _gathered(faces, leaders)
    firsts = mirrors["first_face"]
    leading = rows[leaders[order][firsts]]
    x, y = leading["along_x"], leading["along_y"]
    offset = mirrors["offset"] = y * leading["x"] - x * leading["y"]
    mirrors["normal_x"], mirrors["normal_y"] = y, -x
    start, end = np.minimum.reduceat(faces["start"], firsts), np.maximum.reduceat(faces["end"], firsts)
    mirrors["x0"], mirrors["y0"] = offset * y + start * x, start * y - offset * x
    mirrors["x1"], mirrors["y1"] = offset * y + end * x, end * y - offset * x
    return faces, mirrors


def _flat(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The boxes' tops and undersides, but for those that lie on the floor or the ceiling."""
    rows = np.concatenate((boxes, boxes))
    levels = np.concatenate((boxes["top"], boxes["bottom"]))
    faces = _faces_like(rows)
    x, y = faces["along_x"], faces["along_y"] = rows["along_x"], rows["along_y"]
    along, left = rows["x"] * x + rows["y"] * y, rows["y"] * x - rows["x"] * y
    faces["start"], faces["end"] = along - rows["half_length"], along + rows["half_length"]
    faces["low"], faces["high"] = left - rows["half_width"], left + rows["half_width"]
    faces["side"] = np.repeat((1, -1), len(boxes))

    is_free = np.isfinite(levels)
    faces, mirrors, order = _gathered(faces[is_free], levels[is_free].round(_LEVEL_DIGITS))
    mirrors["normal_z"] = 1
    mirrors["offset"] = levels[is_free][order][mirrors["first_face"]]
    return faces, mirrors


def faces_and_mirrors(walls: np.ndarray, boxes: np.ndarray, decks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From blockers. The `decks` are the floor and the ceiling, as boxes. A mirror that only absorbs is left out."""
    flat_faces, flat_mirrors = _flat(np.concatenate((decks, boxes)))
    upright_faces, upright_mirrors = _upright(walls, boxes)
    upright_mirrors["first_face"] += len(flat_faces)
    upright_mirrors["end_face"] += len(flat_faces)
    faces, mirrors = np.concatenate((flat_faces, upright_faces)), np.concatenate((flat_mirrors, upright_mirrors))
    return faces, mirrors[np.maximum.reduceat(faces["reflecting"], mirrors["first_face"]) > 0]
