"""A turntable camera, and the arithmetic between pixels and the room."""

import numpy as np

from beamroom.geometry import Geometry
from beamroom.video.sphere import to_vectors

_HOME = (31.0, 30.0)  # azimuth and elevation: towards the wall at y = 0
_ABOVE = (-90.0, 90.0)  # x runs right and y runs up


class Camera:
    def __init__(self, flat: bool = False) -> None:
        """A `flat` one looks straight down from so far away that height makes no difference."""
        self.flat = flat
        self.room = np.ones(3)
        self.viewport = np.ones(2)  # logical pixels
        self._frame: tuple[tuple, tuple[np.ndarray, np.ndarray]] | None = None
        self.reset()

    def fit(self, geometry: Geometry, width_px: float, height_px: float) -> None:
        """Set the room that is looked at, and the size of the picture."""
        self.room = np.array(geometry.size_m)
        self.viewport = np.array([max(width_px, 1), max(height_px, 1)], float)

    def reset(self, from_above: bool = False) -> None:
        self.azimuth, self.elevation = _ABOVE if from_above or self.flat else _HOME
        self.zoom, self.shift = 1.0, np.zeros(3)

    @property
    def state(self) -> np.ndarray:
        """(2, 3), for a snapshot."""
        return np.array([[self.azimuth, self.elevation, self.zoom], self.shift])

    def restore(self, state: np.ndarray) -> None:
        if np.isfinite(state).all() and not self.flat:
            self.azimuth, self.elevation, self.zoom, self.shift = state[0, 0], 0.0, 1.0, state[1].astype(float)
            self.orbit(0, state[0, 1])
            self.magnify(state[0, 2])

    def orbit(self, azimuth: float, elevation: float) -> None:
        self.azimuth, self.elevation = self.azimuth + azimuth, min(max(self.elevation + elevation, 3), 90)

    def magnify(self, factor: float) -> None:
        self.zoom = min(max(self.zoom * factor, 0.4), 12)

    def pan(self, pixels: np.ndarray) -> None:
        eye, (right, up, back) = self.frame()
        self.shift = self.shift + (up * pixels[1] - right * pixels[0]) * ((eye - self.room / 2) @ back) / self._focal

    @property
    def field_of_view_deg(self) -> float:
        """It narrows towards the top view, which then reads as a plan."""
        return 0.01 if self.flat else float(np.interp(self.elevation, (55, 90), (28, 9)))

    @property
    def _focal(self) -> float:
        return self.viewport[1] / 2 / np.tan(np.radians(self.field_of_view_deg) / 2)

    def frame(self) -> tuple[np.ndarray, np.ndarray]:
        """The eye, and rows for right, up and back. At zoom 1 the room just fits, whatever the widget's shape."""
        inputs = (self.azimuth, self.elevation, self.zoom, *self.shift, *self.room, *self.viewport)
        if self._frame is None or self._frame[0] != inputs:
            self._frame = inputs, self._fitted_frame()
        return self._frame[1]

    def _fitted_frame(self) -> tuple[np.ndarray, np.ndarray]:
        a, e = self.azimuth, self.elevation
        axes = to_vectors([a + 90, a, a], [0, e + 90, e])
        corners = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * self.room @ axes.T
        slope = np.maximum(self.viewport / 2 - (24, np.interp(self.elevation, (55, 90), (10, 26))), 1) / self._focal
        # The tightest cone round the corners, in each of the picture's two directions.
        high = (corners[:, :2] + corners[:, 2:] * slope).max(0)
        low = (corners[:, :2] - corners[:, 2:] * slope).min(0)
        distance = ((high - low) / (2 * slope)).max()
        return self.room / 2 + self.shift + np.append((high + low) / 2, distance / self.zoom) @ axes, axes

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pixels (..., 2) from the top left, and pixels for each metre at those points."""
        eye, axes = self.frame()
        local = (points - eye) @ axes.T
        scale = self._focal / np.maximum(-local[..., 2], 1e-6)
        return self.viewport / 2 + local[..., :2] * (1, -1) * scale[..., None], scale

    def ray(self, pixel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        eye, axes = self.frame()
        return eye, np.append((pixel - self.viewport / 2) * (1, -1), -self._focal) @ axes / self._focal


def hit_plane(ray: tuple[np.ndarray, np.ndarray], axis: int, level: float) -> np.ndarray | None:
    """Where a ray meets the plane on which that coordinate equals `level`."""
    eye, direction = ray
    if abs(direction[axis]) < 1e-9 or (distance := (level - eye[axis]) / direction[axis]) <= 0:
        return None
    return eye + distance * direction
