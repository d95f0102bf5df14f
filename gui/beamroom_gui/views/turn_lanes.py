"""Where the turn strip puts its turns: in one lane, or in one for each station."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF

from beamroom.plotting.turns import Turns

GAP_PX = 2
_NARROWEST_PX = 7  # of a turn with its gap, so that the shortest can be clicked


def turn_edges(share: np.ndarray, width_px: float) -> np.ndarray:
    """(K + 1,) where each turn starts, and the last ends. Each has the least width, and the rest goes by its share."""
    least_px = min(_NARROWEST_PX, width_px / len(share))
    widths = least_px + (width_px - least_px * len(share)) * share / share.sum()
    return np.append(0, widths.cumsum()).round()


def lanes_in(area: QRectF, stations: int) -> list[QRectF]:
    if stations == 1:
        return [area]
    pitch = (area.height() + 1) // stations
    return [QRectF(area.left(), area.top() + lane * pitch, area.width(), pitch - 1) for lane in range(stations)]


def turn_boxes(turns: Turns, area: QRectF, airtime: np.ndarray) -> list[QRectF]:
    """Each turn's box. A station's turns fill as much of its lane as it has of the window."""
    boxes = {}
    for station, lane in enumerate(lanes_in(area, len(airtime))):
        own = np.flatnonzero(turns.station == station).tolist()
        if own:
            width_px = min(max(airtime[station] * lane.width(), _NARROWEST_PX * len(own)), lane.width())
            edges = (lane.left() + turn_edges(turns.share[own], width_px)).tolist()
            for turn, (left, right) in zip(own, pairwise(edges), strict=True):
                boxes[turn] = QRectF(left, lane.top(), right - left - GAP_PX, lane.height())
    return [boxes[turn] for turn in sorted(boxes)]
