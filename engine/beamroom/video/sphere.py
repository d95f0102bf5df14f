"""Directions of gaze. Longitude is 0 at the frame's centre and grows rightwards; latitude grows upwards.

As a vector, a direction is (forward, right, up).
"""

import numpy as np
from numpy.typing import ArrayLike


def to_vectors(longitude_deg: ArrayLike, latitude_deg: ArrayLike) -> np.ndarray:
    """(..., 3) unit vectors. A latitude past a pole comes down on the other side."""
    longitude = np.radians(longitude_deg)
    latitude = np.radians(latitude_deg)
    level = np.cos(latitude)
    return np.stack((level * np.cos(longitude), level * np.sin(longitude), np.sin(latitude)), -1)


def to_degrees(vectors: np.ndarray) -> np.ndarray:
    """(..., 2) longitudes in [-180, 180) and latitudes. The vectors may have any length."""
    forward, right, up = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    angles = np.degrees(np.stack((np.arctan2(right, forward), np.arctan2(up, np.hypot(forward, right))), -1))
    return np.where(angles >= 180, -180.0, angles)


def angle_between_deg(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For unit vectors."""
    return np.degrees(2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1)))


def slerp(a: np.ndarray, b: np.ndarray, fraction: np.ndarray) -> np.ndarray:
    """Move along the great circles from unit vectors `a` to `b` at a steady speed."""
    turns = angle_between_deg(a, b)[..., None] / 180
    part = fraction[..., None]
    between = (1 - part) * np.sinc((1 - part) * turns) * a + part * np.sinc(part * turns) * b
    length = np.linalg.norm(between, axis=-1, keepdims=True)
    # Opposite directions have no one circle between them.
    return np.where(length > 1e-9, between / np.maximum(length, 1e-9), np.where(part < 0.5, a, b))


def rotated(quaternion: np.ndarray, vector: tuple[float, float, float]) -> np.ndarray:
    """`vector` turned by each of the (n, 4) quaternions (x, y, z, w), at the quaternion's squared length."""
    axis, w = quaternion[:, :3], quaternion[:, 3:]
    along = (axis * vector).sum(1, keepdims=True)
    return (w * w - (axis * axis).sum(1, keepdims=True)) * vector + 2 * along * axis + 2 * w * np.cross(axis, vector)
