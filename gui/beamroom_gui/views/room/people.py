"""What moves with each slot: people, their gaze, and the links that reach them."""

from typing import Any

import numpy as np

from beamroom.channels.links import Links
from beamroom.plotting.looks import drawn_links
from beamroom.scenario.moving import Item
from beamroom.scenario.poses import Poses
from beamroom.simulation.scene import Scene
from beamroom_gui.views.room.meshes import BOX, SQUARE, Batch, ball, mixed, rgba, ribbons, turned
from beamroom_gui.views.room.scenery import UP
from beamroom_gui.widgets.theme import Theme

_BODY = turned([(0, 0), (0.13, 0), (0.15, 0.3), (0.17, 0.55), (0.21, 0.8), (0.19, 0.86), (0.07, 0.9), (0, 0.9)], 12)
_CONE = turned([(0, 0.1), (0.42, 1)], 14)
_DASHES = 9


class People:
    def __init__(self, plotter: Any) -> None:
        self._bodies = Batch(plotter, _BODY)
        self._heads = Batch(plotter, ball(0.16))
        self._headsets = Batch(plotter, BOX)
        self._lines = Batch(plotter, SQUARE, lit=False)
        self._cones = Batch(plotter, _CONE, lit=False, see_through=True)

    def draw(self, scene: Scene, poses: Poses, served: np.ndarray | None, theme: Theme, active: set[Item]) -> None:
        heads = poses.head_m
        users = len(poses.head_m)
        forward = scene.facing(poses.gaze_deg)
        left = scene.facing(poses.gaze_deg * (1, 0) - (90, 0))
        up = scene.facing(poses.gaze_deg + np.array((0, 90)))
        greyed = np.zeros(users, bool) if served is None else ~served
        colours = np.array([mixed(theme.user(n), theme.obstacle, 0.7 * greyed[n]) for n in range(users)])
        size = np.array([[1.18 if Item("users", n) in active else 1.0] for n in range(users)])
        stance = np.stack((scene.facing(poses.gaze_deg * (1, 0)) * 0.8 * size, left * 1.15 * size, heads * UP), 1)
        self._bodies.place(heads * (1, 1, 0), stance, colours)
        self._heads.place(heads, size * np.ones(3), colours)
        self._headsets.place(
            heads + 0.13 * forward, np.stack((0.15 * forward, 0.27 * left, 0.12 * up), 1), rgba("#20242c")
        )
        fading = np.repeat(colours[:, None], len(_CONE.points), 1)
        fading[:, :, 3] = np.where(_CONE.points[:, 2] < 0.5, 130, 8)
        self._cones.place(heads, np.stack((left, up, forward), 1) * 1.25, fading)

    def draw_lines(
        self,
        scene: Scene,
        poses: Poses,
        links: Links | None,
        theme: Theme,
        selected: int | None,
        eye: np.ndarray,
        pixel_m: float,
    ) -> None:
        """Lines are strips that face the eye, so that each has its own width. `pixel_m` is one pixel in the room."""
        scenario = scene.scenario
        station = np.array(scenario.base_station.position_m)
        # Start, end, width in pixels, colour, and whether it is broken. The first is a plumb line.
        lines = [(station, station * (1, 1, 0), 1.0, mixed(theme.wall, theme.text, 0.25), True)]
        for link in drawn_links(scenario, poses.head_m, links) if links else ():
            colour = mixed(theme.irs if link.by_irs else theme.user(link.user or 0), theme.wall, link.fade(selected))
            lines.append((link.start, link.end, link.width, colour, link.blocked))
        starts, ends, widths, shades, broken_lines = zip(*lines, strict=True)
        start = np.array(starts)[:, None]
        step = (np.array(ends) - starts)[:, None] / _DASHES
        dashes = start + step * np.arange(_DASHES)[:, None]
        tips = dashes + step * np.where(broken_lines, 0.5, 1)[:, None, None]
        dashes = dashes.reshape(-1, 3)
        tips = tips.reshape(-1, 3)
        strips = ribbons(dashes, tips, np.repeat(widths, _DASHES) * pixel_m, eye - dashes)
        self._lines.show(strips, np.repeat(shades, _DASHES, 0))
