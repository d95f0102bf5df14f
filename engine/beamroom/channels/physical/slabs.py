"""What a slab in air does to a polarised ray, after Recommendation ITU-R P.2040-3, section 2.2.2.2.

With theta from the normal, the permittivity eta and the thickness t:

    s = sqrt(eta - sin^2 theta),    q = 2 pi t s / wavelength
    r_TE = (cos theta - s) / (cos theta + s),    r_TM = (eta cos theta - s) / (eta cos theta + s)
    R = r (1 - exp(-2jq)) / (1 - r^2 exp(-2jq)),    T = (1 - r^2) exp(-jq) / (1 - r^2 exp(-2jq))

Vectors and fields are tuples of three numbers, which compiled code keeps in registers.
"""

import cmath
import math
from typing import Any

from beamroom.numeric.compiling import numba_inner_loop

Vector = tuple[float, float, float]
Field = tuple[complex, complex, complex]

_PARALLEL = 1e-9  # the sine under which two directions span no plane


@numba_inner_loop
def dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@numba_inner_loop
def scaled(a: Any, factor: Any) -> Any:
    return a[0] * factor, a[1] * factor, a[2] * factor


@numba_inner_loop
def stepped(a: Any, direction: Any, distance: Any) -> Any:
    return a[0] + direction[0] * distance, a[1] + direction[1] * distance, a[2] + direction[2] * distance


@numba_inner_loop
def distance_between(a: Vector, b: Vector) -> float:
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2)


@numba_inner_loop
def direction_to(start: Vector, end: Vector) -> Vector:
    return scaled(stepped(end, start, -1.0), 1 / max(distance_between(start, end), 1e-300))


@numba_inner_loop
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@numba_inner_loop
def power(value: complex) -> float:
    return value.real**2 + value.imag**2


@numba_inner_loop
def strength(field: Field) -> float:
    return math.sqrt(power(field[0]) + power(field[1]) + power(field[2]))


@numba_inner_loop
def upright_field(direction: Vector) -> Field:
    """The unit field of a vertically polarised ray: the zenith unit vector, which is the same for the opposite ray."""
    x, y, z = direction
    level = math.sqrt(x * x + y * y)
    if level < _PARALLEL:
        return complex(z), 0j, 0j
    return complex(z * x / level), complex(z * y / level), complex(-level)


@numba_inner_loop
def coefficients(permittivity: complex, phase_depth: float, cosine: float, reflects: bool) -> tuple[complex, complex]:
    """R, or else T, for TE and for TM. `phase_depth` is 2 pi t / wavelength."""
    cosine = max(cosine, _PARALLEL)
    root = cmath.sqrt(permittivity - 1 + cosine * cosine)
    crossing = cmath.exp(-1j * phase_depth * root)
    round_trip = crossing * crossing
    te = (cosine - root) / (cosine + root)
    tm = (permittivity * cosine - root) / (permittivity * cosine + root)
    te_echoes, tm_echoes = 1 - te * te * round_trip, 1 - tm * tm * round_trip
    if reflects:
        return te * (1 - round_trip) / te_echoes, tm * (1 - round_trip) / tm_echoes
    return (1 - te * te) * crossing / te_echoes, (1 - tm * tm) * crossing / tm_echoes


@numba_inner_loop
def after_surface(field: Field, arriving: Vector, leaving: Vector, normal: Vector, te: complex, tm: complex) -> Field:
    """The field once its parts across and in the plane of incidence have been multiplied by `te` and `tm`."""
    across = _cross(arriving, normal)
    if dot(across, across) < _PARALLEL**2:  # head on, any plane will do
        across = _cross(arriving, (0.0, 0.0, 1.0) if abs(arriving[2]) < 0.5 else (1.0, 0.0, 0.0))
    across = scaled(across, 1 / math.sqrt(dot(across, across)))
    te_part = scaled(across, te * dot(field, across))
    return stepped(te_part, _cross(across, leaving), tm * dot(field, _cross(across, arriving)))
