"""What the camera is fitted to."""

from dataclasses import replace

import numpy as np

from beamroom.geometry import Geometry
from beamroom.plotting.camera import Camera


class Framing:
    """The whole room, and in the top view whatever else lies there.

    The top view holds still under a drag, and once it has been zoomed or panned.
    """

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._framed: Geometry | None = None

    def forget(self) -> None:
        self._framed = None

    def framed(self, geometry: Geometry, others: list[np.ndarray], is_dragging: bool) -> Geometry:
        camera = self._camera
        if not camera.is_plan:
            self.forget()
            return geometry
        is_moved = camera.zoom != 1 or camera.shift.any()
        if self._framed is None or not (is_dragging or is_moved):
            places = np.array([*np.array(geometry.bounds)[:, :2], *others])
            (west, south), (east, north) = places.min(0).tolist(), places.max(0).tolist()
            box = (west, south), (east, south), (east, north), (west, north)
            self._framed = replace(
                geometry, outline_m=box, wall_slabs=geometry.wall_slabs[:1] * 4, partitions=(), openings=()
            )
        return self._framed
