"""Directions of gaze. Longitude is 0 at the frame's centre and grows rightwards; latitude grows upwards.

As a vector, a direction is (forward, right, up).
"""

import numpy as np
from numpy.typing import ArrayLike


def to_vectors(longitude_deg: ArrayLike, latitude_deg: ArrayLike) -> np.ndarray:
    """Turn angles into unit vectors (..., 3). A latitude past a pole comes down on the other side."""
    longitude = np.radians(longitude_deg)
    latitude = np.radians(latitude_deg)
    level = np.cos(latitude)
    return np.stack((level * np.cos(longitude), level * np.sin(longitude), np.sin(latitude)), -1)


def to_degrees(vectors: np.ndarray) -> np.ndarray:
    """Turn vectors of any length into longitudes in [-180, 180) and latitudes, as (..., 2)."""
    forward, right, up = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    angles = np.degrees(np.stack((np.arctan2(right, forward), np.arctan2(up, np.hypot(forward, right))), -1))
    return np.where(angles >= 180, -180.0, angles)


def angle_between_deg(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The angle between unit vectors (..., 3), as 2 atan(|a - b| / |a + b|), which is exact near 0 and 180."""
    return np.degrees(2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1)))


def slerp(a: np.ndarray, b: np.ndarray, fraction: np.ndarray) -> np.ndarray:
    """Move along the great circles from unit vectors `a` to `b` (..., 3) at a steady speed.

    At the fraction t of the angle W, the point is along sin((1 - t) W) a + sin(t W) b. With sinc, W may be 0.
    """
    turns = angle_between_deg(a, b)[..., None] / 180
    part = fraction[..., None]
    between = (1 - part) * np.sinc((1 - part) * turns) * a + part * np.sinc(part * turns) * b
    length = np.linalg.norm(between, axis=-1, keepdims=True)
    # Opposite directions have no one circle between them.
    return np.where(length > 1e-9, between / np.maximum(length, 1e-9), np.where(part < 0.5, a, b))


def rotated(quaternion: np.ndarray, vector: tuple[float, float, float]) -> np.ndarray:
    """Turn a vector v by each of the (n, 4) quaternions (u, w), where u is (x, y, z).

    The result (n, 3) is (w^2 - |u|^2) v + 2 (u . v) u + 2 w (u x v), which grows with the quaternion's squared length.
    """
    axis, w = quaternion[:, :3], quaternion[:, 3:]
    along = (axis * vector).sum(1, keepdims=True)
    return (w * w - (axis * axis).sum(1, keepdims=True)) * vector + 2 * along * axis + 2 * w * np.cross(axis, vector)


def head_axes(gaze_deg: np.ndarray, roll_deg: ArrayLike = 0.0) -> np.ndarray:
    """(N, 3, 3): each head's forward, right and up. A roll is positive towards the right shoulder."""
    longitude, latitude = gaze_deg.T
    forward, up = to_vectors(longitude, latitude), to_vectors(longitude, latitude + 90)
    right = to_vectors(longitude + 90, 0 * latitude)
    if np.any(roll_deg):
        roll = np.radians(roll_deg)[..., None]
        right, up = right * np.cos(roll) - up * np.sin(roll), up * np.cos(roll) + right * np.sin(roll)
    return np.stack((forward, right, up), 1)


def roll_of(gaze: np.ndarray, crown: np.ndarray) -> np.ndarray:
    """The rolls (n,) of heads that look along `gaze` (n, 3), with their tops along `crown`."""
    _, right, up = head_axes(to_degrees(gaze)).swapaxes(0, 1)
    return np.degrees(np.arctan2((crown * right).sum(1), (crown * up).sum(1)))


def wrapped_deg(angle_deg: np.ndarray) -> np.ndarray:
    """The same angles in [-180, 180)."""
    return (angle_deg + 180) % 360 - 180
