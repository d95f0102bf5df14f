"""The links of a solved slot: to each user directly and by their best panel, and from the station to each panel.

In one turn, only those whom it serves have links. With several stations, what leaves one has its colour.
"""

from typing import Any

import numpy as np

from beamroom.plotting.shapes.forms import Line, Role
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.plotting.turns import turns_of

_BLOCKED_DB = 6.0  # a link that loses this much is drawn broken
_THINNEST_PX = 1.0
_THICKEST_PX = 3.6
_THINNEST_BELOW_DB = 35.0  # how far below the strongest link the thinnest is
_FAINTEST_DB = -300.0  # stands for the strongest where nothing arrives at all


def _width_px(gain_db: float, strongest_db: float) -> float:
    strength = max(1 + (gain_db - strongest_db) / _THINNEST_BELOW_DB, 0)
    return _THINNEST_PX + (_THICKEST_PX - _THINNEST_PX) * strength


def _roles(moment: Moment) -> dict[int, tuple[Role, Role]]:
    """Who has links, with the roles of the direct one and of the one by a panel."""
    if moment.frame is None or moment.turn is None:
        return dict.fromkeys(range(len(moment.poses.head_m)), (Role.USER, Role.IRS))
    turns = turns_of(moment.frame)
    listeners = np.flatnonzero(turns.has_common[moment.turn]).tolist()
    owners = np.flatnonzero(turns.has_beam[moment.turn]).tolist()
    return dict.fromkeys(listeners, (Role.COMMON, Role.COMMON)) | dict.fromkeys(owners, (Role.USER, Role.IRS))


def _shapes(moment: Moment) -> list[Line]:
    scenario, poses, frame, *_ = moment
    if frame is None:
        return []
    links = frame.links
    network = links.network
    user_station = network.user_station if network else np.zeros(len(links.direct_db), int)

    def from_station(station: int, end: np.ndarray, role: Role, **looks: Any) -> Line:
        start = np.array(scenario.stations[station].position_m)
        coloured_as = station if network and role is not Role.COMMON else None
        return Line(role=role, station=coloured_as, start=start, end=end, **looks)

    panels = [np.array(panel.position_m) for panel in scenario.irs]
    strongest_db = max(links.direct_db.max(), links.irs_db.max(), _FAINTEST_DB)
    lines = []
    for user, (direct, by_panel) in _roles(moment).items():
        head = poses.head_m[user]
        width = _width_px(links.direct_db[user], strongest_db)
        blocked = links.shadow_db[user] + links.head_db[user] > _BLOCKED_DB
        if network and network.in_handover[user]:  # the link is not yet made
            lines.append(from_station(user_station[user], head, direct, user=user, width_px=_THINNEST_PX, dashed=True))
            continue
        lines.append(from_station(user_station[user], head, direct, user=user, width_px=width, dashed=blocked))
        if np.isfinite(links.irs_db[user]):
            best = int(links.panel_db[user].argmax())
            width = _width_px(links.panel_db[user, best], strongest_db)
            blocked = links.panel_blocked_db[user, best] > _BLOCKED_DB
            lines.append(Line(role=by_panel, user=user, start=panels[best], end=head, width_px=width, dashed=blocked))
    for number, panel in enumerate(panels):
        for station in set(user_station[np.isfinite(links.panel_db[:, number])].tolist()):
            blocked = links.feed_blocked_db[number] > _BLOCKED_DB
            lines.append(from_station(station, panel, Role.IRS, width_px=_THICKEST_PX, dashed=blocked))
    return lines


def _inputs(moment: Moment) -> object:
    return moment.poses, moment.frame, moment.turn, moment.scenario.base_station, moment.scenario.irs


LINKS = Thing(_shapes, depends_on=_inputs)
