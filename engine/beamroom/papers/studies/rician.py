"""Line arrays and Rician fading, as the companion studies' papers model them."""

import numpy as np

from beamroom.channels.links import fading


def from_db(decibels: float) -> float:
    return 10 ** (decibels / 10)


def watts(dbm: float) -> float:
    return from_db(dbm - 30)


def line_response(elements: int, cosine: np.ndarray | float) -> np.ndarray:
    """(..., elements): exp(j pi i cosine), for half-wavelength spacing and the cosine of the angle to the line."""
    return np.exp(1j * np.pi * np.multiply.outer(cosine, np.arange(elements))).astype(np.complex64)


def rician(line_of_sight: np.ndarray, factor_db: float, shape: tuple[int, ...], *key: int) -> np.ndarray:
    """sqrt(K/(K+1)) X + sqrt(1/(K+1)) Z, with X broadcast to `shape`, and Z the fading of `key`."""
    scattered = 1 / (1 + from_db(factor_db))
    return (1 - scattered) ** 0.5 * line_of_sight + scattered**0.5 * fading(shape, *key)
