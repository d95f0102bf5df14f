"""A turntable camera, and the arithmetic between pixels and the room."""

import math

import numpy as np

from beamroom.geometry import Geometry
from beamroom.plotting.shapes.forms import CUBE_CORNERS
from beamroom.video.sphere import to_vectors

_HOME_DEG = (31.0, 30.0)  # azimuth and elevation: towards the wall at y = 0
_ABOVE_DEG = (-90.0, 90.0)  # x runs right and y runs up
_LOWEST_DEG = 3
_LEAST_ZOOM = 0.4
_MOST_ZOOM = 40
# Between these elevations the view becomes a plan: it narrows, and leaves more room for labels above and below.
_TOWARDS_PLAN_DEG = (55, 90)
_FIELD_OF_VIEW_DEG = (28, 0.5)
_TOP_MARGIN_PX = (18, 26)
_SIDE_MARGIN_PX = 56  # these leave room for the ticks
_PLAN_FROM_DEG = 88  # from here up, the room is drawn as a floor plan
_SCALES_IN_AN_OCTAVE = 4
_DISTANT_PX_PER_M = 13
_FLAT_FIELD_OF_VIEW_DEG = 0.01
_NEAREST_M = 1e-6  # what is behind the eye counts as this far in front
_PARALLEL = 1e-9

Ray = tuple[np.ndarray, np.ndarray]  # the eye, and a direction


class Camera:
    """Circles the middle of the room. A `flat` one looks down from so far away that height makes no difference."""

    def __init__(self, flat: bool = False) -> None:
        self.flat = flat
        self.room = np.ones(3)  # the size of its bounds
        self.room_centre = self.room / 2
        self._corners = CUBE_CORNERS  # of the room, from its centre
        self._geometry: Geometry | None = None
        self.viewport = np.ones(2)  # logical pixels
        self._frame: tuple[tuple, tuple[np.ndarray, np.ndarray]] | None = None
        self.reset()

    def fit(self, geometry: Geometry, width_px: float, height_px: float) -> None:
        """Set the room that is looked at, and the size of the picture."""
        if geometry is not self._geometry:
            self._geometry = geometry
            self.room = np.array(geometry.size_m)
            self.room_centre = np.array(geometry.at(0.5, 0.5, 0.5))
            floor = geometry.floor - self.room_centre
            floor[:, :2] += np.sign(floor[:, :2]) * thickest_wall_m(geometry)
            self._corners = np.concatenate((floor, floor * (1, 1, -1)))
        self.viewport = np.array([max(width_px, 1), max(height_px, 1)], float)

    def reset(self, from_above: bool = False) -> None:
        self.azimuth, self.elevation = _ABOVE_DEG if from_above or self.flat else _HOME_DEG
        self.zoom = 1.0
        self.shift = np.zeros(3)

    @property
    def state(self) -> np.ndarray:
        """The point of view (2, 3), for a snapshot."""
        return np.array([[self.azimuth, self.elevation, self.zoom], self.shift])

    def restore(self, state: np.ndarray) -> None:
        """Take a stored point of view, within the limits that the mouse has."""
        if self.flat or not np.isfinite(state).all():
            return
        azimuth, elevation, zoom = state[0]
        self.azimuth = azimuth
        self.elevation = _allowed_elevation(elevation)
        self.zoom = _allowed_zoom(zoom)
        self.shift = state[1].astype(float)

    def orbit(self, azimuth: float, elevation: float) -> None:
        self.azimuth += azimuth
        self.elevation = _allowed_elevation(self.elevation + elevation)

    def magnify(self, factor: float) -> None:
        self.zoom = _allowed_zoom(self.zoom * factor)

    def pan(self, pixels: np.ndarray) -> None:
        eye, (right, up, back) = self.frame()
        distance_m = (eye - self.room_centre) @ back
        self.shift = self.shift + (up * pixels[1] - right * pixels[0]) * distance_m / self._focal_px

    @property
    def field_of_view_deg(self) -> float:
        """The angle from the picture's bottom to its top."""
        if self.flat:
            return _FLAT_FIELD_OF_VIEW_DEG
        return float(np.interp(self.elevation, _TOWARDS_PLAN_DEG, _FIELD_OF_VIEW_DEG))

    @property
    def eye(self) -> np.ndarray:
        return self.frame()[0]

    @property
    def pixels_per_metre(self) -> float:
        """The scale at the point that the camera circles."""
        return float(self.project(self.room_centre + self.shift)[1])

    @property
    def pixel_m(self) -> float:
        """Roughly what a pixel stands for. It goes in steps, so that what is sized by it is seldom made again."""
        return 2 ** -(round(math.log2(self.pixels_per_metre) * _SCALES_IN_AN_OCTAVE) / _SCALES_IN_AN_OCTAVE)

    @property
    def is_distant(self) -> bool:
        """Whether things are so small that whole captions would bury them."""
        return self.pixels_per_metre < _DISTANT_PX_PER_M

    @property
    def is_plan(self) -> bool:
        return bool(self.elevation >= _PLAN_FROM_DEG)

    @property
    def _focal_px(self) -> float:
        return self.viewport[1] / 2 / np.tan(np.radians(self.field_of_view_deg) / 2)

    def frame(self) -> tuple[np.ndarray, np.ndarray]:
        """The eye, and rows for right, up and back. At zoom 1 the room just fits, whatever the widget's shape."""
        inputs = (self.azimuth, self.elevation, self.zoom, self.shift.tolist(), self.viewport.tolist(), self._geometry)
        if self._frame is None or self._frame[0] != inputs:
            self._frame = inputs, self._fitted_frame()
        return self._frame[1]

    def _fitted_frame(self) -> tuple[np.ndarray, np.ndarray]:
        azimuth, elevation = self.azimuth, self.elevation
        axes = to_vectors([azimuth + 90, azimuth, azimuth], [0, elevation + 90, elevation])
        corners = self._corners @ axes.T
        margins_px = (_SIDE_MARGIN_PX, np.interp(elevation, _TOWARDS_PLAN_DEG, _TOP_MARGIN_PX))
        slope = np.maximum(self.viewport / 2 - margins_px, 1) / self._focal_px
        # The tightest cone round the corners, in each of the picture's two directions.
        high = (corners[:, :2] + corners[:, 2:] * slope).max(0)
        low = (corners[:, :2] - corners[:, 2:] * slope).min(0)
        distance = ((high - low) / (2 * slope)).max()
        offset = np.append((high + low) / 2, distance / self.zoom) @ axes
        return self.room_centre + self.shift + offset, axes

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pixels (..., 2) from the top left, and pixels for each metre at those points."""
        eye, axes = self.frame()
        local = (points - eye) @ axes.T
        scale = self._focal_px / np.maximum(-local[..., 2], _NEAREST_M)
        return self.viewport / 2 + local[..., :2] * (1, -1) * scale[..., None], scale

    def ray(self, pixel: np.ndarray) -> Ray:
        """The line of sight through a pixel."""
        eye, axes = self.frame()
        return eye, np.append((pixel - self.viewport / 2) * (1, -1), -self._focal_px) @ axes / self._focal_px


def thickest_wall_m(geometry: Geometry) -> float:
    """How far the outline's walls reach beyond it."""
    return max(slab.thickness_m for slab in geometry.wall_slabs)


def _allowed_elevation(elevation_deg: float) -> float:
    return min(max(elevation_deg, _LOWEST_DEG), 90)


def _allowed_zoom(zoom: float) -> float:
    return min(max(zoom, _LEAST_ZOOM), _MOST_ZOOM)


def hit_plane(ray: Ray, axis: int, level: float) -> np.ndarray | None:
    """Where a ray meets the plane on which that coordinate equals `level`."""
    eye, direction = ray
    if abs(direction[axis]) < _PARALLEL:
        return None
    distance = (level - eye[axis]) / direction[axis]
    return eye + distance * direction if distance > 0 else None
