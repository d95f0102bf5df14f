"""What each kind of blocker takes from one user's signal, and who it is. The link is traced again without the rest."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from beamroom.channels.cells import cell_scenario
from beamroom.channels.links import Links, power_sum_db
from beamroom.link_budget.serving import station_of
from beamroom.scenario.poses import Poses
from beamroom.scenario.solids import solids_of
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import with_room

_NOBODY = np.zeros(0, int)
_ZONE_TRIM = 0.02  # of a hop at each end, where its Fresnel zone is narrow and its own mount is near


class BuildingLoss(NamedTuple):
    """On the route where walls and obstacles cost the most power."""

    panel: int | None  # None is the line of sight
    route_db: float  # what they take from that route
    signal_db: float  # and so from all the paths together


class Shading:
    """One user, their station and its panels, in a frame's slot. Losses are in dB, of all the paths together."""

    def __init__(self, frame: Frame, user: int, poses: Poses | None = None) -> None:
        """`poses` are another moment's, in place of the frame's."""
        scene = with_room(frame.scene)
        network = frame.links.network
        station = station_of(frame, user)
        panels = (
            np.flatnonzero(network.panel_station == station).tolist() if network else range(len(scene.scenario.irs))
        )
        cell = cell_scenario(scene.scenario, station, panels if frame.settings.phases == "optimised" else (), [user])
        headless = cell.model_copy(update={"radio": cell.radio.model_copy(update={"head_loss_db": 0})})
        self._cell = cell
        self._models = {True: replace(scene.model, scenario=cell), False: replace(scene.model, scenario=headless)}
        self._poses = poses or frame.poses
        self._user = user
        self._others = np.delete(np.arange(len(self._poses.head_m)), user)

    def _links(self, people: np.ndarray = _NOBODY, has_head: bool = False) -> Links:
        heads, own = self._poses.head_m, [self._user]
        return self._models[has_head].links(Poses(heads[own], self._poses.facing_deg[own], bystanders_m=heads[people]))

    @cached_property
    def _bare(self) -> Links:
        """With the building alone in the way."""
        return self._links()

    @cached_property
    def _real(self) -> Links:
        return self._links(self._others, has_head=True)

    def _loss_db(self, links: Links) -> float:
        return float(self._bare.total_db[0] - links.total_db[0])

    @cached_property
    def head_db(self) -> float:
        """With nobody else in the room."""
        return self._loss_db(self._links(has_head=True))

    @cached_property
    def people_db(self) -> float:
        """Without the user's own head, which could mask them."""
        return self._loss_db(self._links(self._others))

    @property
    def bodies_db(self) -> float:
        """To the head and the people together."""
        return self._loss_db(self._real)

    def person(self) -> int:
        """Who takes the most. Halving the suspects finds them on a reflection too, and quickly in a crowd."""
        suspects = self._others
        while len(suspects) > 1:
            suspects = max(np.array_split(suspects, 2), key=lambda half: self._loss_db(self._links(half)))
        return int(suspects[0])

    def route_db(self, panel: int | None) -> float:
        """What walls and obstacles take from the line of sight, or from the way by one of the station's panels."""
        bare = self._bare
        return float(
            bare.shadow_db[0] if panel is None else bare.feed_blocked_db[panel] + bare.panel_blocked_db[0, panel]
        )

    @cached_property
    def building(self) -> BuildingLoss:
        real = self._real
        gains_db = {None: real.direct_db[0]} | dict(enumerate(real.panel_db[0]))
        losses = []
        for panel, gain_db in gains_db.items():
            route_db = self.route_db(panel)
            regained_db = gain_db + 10 * math.log10(max(10 ** (route_db / 10) - 1, 1e-30))
            signal_db = power_sum_db(real.total_db[0], regained_db) - real.total_db[0]
            losses.append(BuildingLoss(panel, route_db, float(signal_db)))
        return max(losses, key=lambda loss: loss.signal_db)

    def solid(self) -> int | None:
        """The first solid on the building's route, or else near it. None is the room's own outline."""
        cell, panel = self._cell, self.building.panel
        by_way_of = [] if panel is None else [cell.irs[panel].position_m]
        stops = np.array([cell.stations[0].position_m, *by_way_of, self._poses.head_m[self._user]])
        hops = [
            (start + _ZONE_TRIM * (end - start), end - _ZONE_TRIM * (end - start)) for start, end in pairwise(stops)
        ]
        solids = solids_of(cell)
        if crossed := [solid for hop in hops for solid in solids.crossed(*hop)]:
            return crossed[0]
        if not all(cell.geometry.polygon.covers(shapely.LineString((start[:2], end[:2]))) for start, end in hops):
            return None
        zones_m = [math.sqrt(cell.radio.wavelength_m * math.dist(*hop)) for hop in hops]
        return next(
            (solid for hop, zone_m in zip(hops, zones_m, strict=True) for solid in solids.crossed(*hop, zone_m)), None
        )
