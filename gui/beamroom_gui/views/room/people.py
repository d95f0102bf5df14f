"""People in 3D: a body, a head, a headset, and a cone for the gaze."""

from collections.abc import Collection
from typing import Any

import numpy as np

from beamroom.geometry import UP
from beamroom.plotting.shapes import Person
from beamroom.video.sphere import head_axes, to_vectors
from beamroom_gui.views.room.meshes import BOX, Batch, ball, turned
from beamroom_gui.views.room.palette import Palette, rgba

# Radii in metres, at these parts of the headset's height.
_BODY = turned([(0, 0), (0.13, 0), (0.15, 0.3), (0.17, 0.55), (0.21, 0.8), (0.19, 0.86), (0.07, 0.9), (0, 0.9)], 12)
_BODY_DEPTH = 0.8  # factors on those radii
_BODY_WIDTH = 1.15
_HEAD_RADIUS_M = 0.16
_HEADSET_M = np.array([0.15, 0.27, 0.12])  # deep, wide and tall
_HEADSET_OUT_M = 0.13
_HEADSET_COLOUR = "#20242c"
_CONE = turned([(0, 0.1), (0.42, 1)], 14)
_CONE_LENGTH_M = 1.25
_CONE_OPACITY = np.where(_CONE.points[:, 2] < 0.5, 130, 8)  # of 255, at each point: it fades away from the eyes


class People:
    def __init__(self, plotter: Any) -> None:
        self._bodies = Batch(plotter, _BODY)
        self._heads = Batch(plotter, ball(_HEAD_RADIUS_M))
        self._headsets = Batch(plotter, BOX)
        self._cones = Batch(plotter, _CONE, lit=False, see_through=True)

    def draw(self, people: list[Person], palette: Palette, gazing: Collection[int]) -> None:
        """Draw everyone, and the cones of the users `gazing`."""
        heads = np.array([person.head for person in people])
        azimuth = np.array([person.azimuth_deg for person in people])
        elevation = np.array([person.elevation_deg for person in people])
        level = np.zeros(len(people))
        ahead, left, gaze, up = to_vectors(
            [azimuth, azimuth + 90, azimuth, azimuth], [level, level, elevation, elevation + 90]
        )
        colours = np.array([palette.person(person) for person in people])
        swelling = np.array([[palette.swelling(person)] for person in people])

        stance = np.stack((ahead * _BODY_DEPTH * swelling, left * _BODY_WIDTH * swelling, heads * UP), 1)
        self._bodies.place(heads * (1, 1, 0), stance, colours)
        self._heads.place(heads, swelling * np.ones(3), colours)
        # The room's y is to the left where a video's is to the right, so a roll turns the other way.
        rolls = np.array([-person.roll_deg for person in people])
        headset_edges = head_axes(np.column_stack((azimuth, elevation)), rolls) * _HEADSET_M[:, None]
        self._headsets.place(heads + _HEADSET_OUT_M * gaze, headset_edges, rgba(_HEADSET_COLOUR))
        fading = np.repeat(colours[:, None], len(_CONE.points), 1)
        fading[:, :, 3] = _CONE_OPACITY
        has_cone = [person.user is None or person.user in gazing for person in people]
        cone_axes = np.stack((left, up, gaze), 1) * _CONE_LENGTH_M
        self._cones.place(heads[has_cone], cone_axes[has_cone], fading[has_cone])
