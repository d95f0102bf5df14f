"""Dealing users into groups that beams can tell apart."""

import numpy as np


def groups_by_angle(channels: np.ndarray, count: int) -> np.ndarray:
    """(count, N) bool, from channels (N, Nt) at the array. Neighbours in angle go to different groups."""
    bearing = np.angle((channels[:, 1:] * channels[:, :-1].conj()).sum(1))
    return bearing.argsort(kind="stable").argsort() % count == np.arange(count)[:, None]
