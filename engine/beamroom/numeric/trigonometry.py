"""Single-precision sine, cosine and angle as polynomials: loops over them vectorise, unlike calls into libm."""

from typing import Any

import numpy as np

from beamroom.numeric.compiling import numba_callable

f32 = np.float32


@numba_callable
def cosine_and_sine(turns: Any) -> tuple[Any, Any]:
    """cos and sin of 2 pi `turns`, within 1e-6. Whole turns are removed in the argument's own precision."""
    half = f32(turns - np.rint(turns)) * f32(np.pi)
    s = half * half
    # Taylor series of the half angle, which lies within pi / 2.
    odd = f32(1 / 120) + s * (f32(-1 / 5040) + s * (f32(1 / 362880) + s * f32(-1 / 39916800)))
    sine = half * (f32(1) + s * (f32(-1 / 6) + s * odd))
    even = f32(-1 / 720) + s * (f32(1 / 40320) + s * (f32(-1 / 3628800) + s * f32(1 / 479001600)))
    cosine = f32(1) + s * (f32(-1 / 2) + s * (f32(1 / 24) + s * even))
    return cosine * cosine - sine * sine, f32(2) * sine * cosine


@numba_callable
def rough_angle(real: Any, imaginary: Any) -> Any:
    """atan2(imaginary, real) within 0.02 rad."""
    ratio = (abs(real) - abs(imaginary)) / (abs(real) + abs(imaginary) + f32(1e-30))
    acute = f32(np.pi / 4) - ratio * (f32(0.9817) - f32(0.1963) * ratio * ratio)
    upper = acute if real >= 0 else f32(np.pi) - acute
    return upper if imaginary >= 0 else -upper
