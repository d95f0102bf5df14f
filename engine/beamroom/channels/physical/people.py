"""What other people's bodies, and a user's own head, take from a ray."""

import math

import numpy as np

from beamroom.channels.physical.knife_edges import NEAR_NU, weight_to
from beamroom.channels.physical.silhouettes import Leg, narrowing, nu_above, seen
from beamroom.channels.physical.slabs import Vector, direction_to, dot
from beamroom.numeric.compiling import numba_inner_loop

BODY_RADIUS_M = 0.175
CROWN_M = 0.1  # the top of the head, above the headset
SHARP_BODY_DB = 25.0  # without diffraction

# A flat screen as wide as a body takes 15 to 19 dB at 60 GHz, in the middle of a link of 8 to 3 m. Dieng, Zaharia and
# El Zein measured 24 to 26 dB behind a person (arXiv:2501.08647). These two take the one range to the other.
_DEEPENING_DB = 20.5
_DEEPENING_SCALE_DB = 6.2
_EDGE_DB = 20 * math.log10(2)  # with the body's edge on the ray, which is left as it is
_THROUGH = 0.01  # the amplitude that passes through a body
_BEHIND = math.cos(math.radians(150))


@numba_inner_loop
def _deepened(amplitude: float) -> float:
    """What passes a body, given what passes a flat screen of its size."""
    screen_db = -20 * math.log10(amplitude)
    if screen_db <= _EDGE_DB:
        return amplitude
    body_db = _EDGE_DB + _DEEPENING_DB * math.tanh((screen_db - _EDGE_DB) / _DEEPENING_SCALE_DB)
    return min(10 ** (-body_db / 20), amplitude)


@numba_inner_loop
def past_bodies(leg: Leg, bodies: np.ndarray, receiver: Vector, is_soft: bool) -> float:
    """The amplitude that passes upright cylinders under the headsets `bodies` (N, 3), but for the receiver's own."""
    reach_m = BODY_RADIUS_M + (NEAR_NU / (2 * leg.beside) if is_soft else 0.0)
    amplitude = 1.0
    for n in range(len(bodies)):
        x, y = bodies[n, 0], bodies[n, 1]
        middle, left_m = seen(leg, x, y)
        if abs(left_m) >= reach_m or (x - receiver[0]) ** 2 + (y - receiver[1]) ** 2 <= BODY_RADIUS_M**2:
            continue
        half_chord = math.sqrt(max(BODY_RADIUS_M**2 - left_m**2, 0.0)) / leg.run_m
        near, far = middle - half_chord, middle + half_chord
        if far <= 0 or near >= 1:
            continue
        high = max(nu_above(leg, bodies[n, 2] + CROWN_M, near), nu_above(leg, bodies[n, 2] + CROWN_M, far))
        if not is_soft:
            amplitude *= 10 ** (-SHARP_BODY_DB / 20) if high > 0 else 1.0
            continue
        per_m = leg.beside * narrowing(middle)
        cover = 1.0
        for is_far in (False, True):
            across = weight_to((left_m + BODY_RADIUS_M) * per_m, is_far) - weight_to(
                (left_m - BODY_RADIUS_M) * per_m, is_far
            )
            cover = min(cover, across * (0.5 + weight_to(high, is_far)))
            if cover <= 0:
                break
        if cover > 0:
            amplitude *= _deepened(1 - cover * (1 - _THROUGH))
    return amplitude


@numba_inner_loop
def head_clearance(head: Vector, facing: Vector, source: Vector, loss_db: float) -> float:
    """No loss within 90 degrees of the gaze, rising smoothly to the whole of `loss_db` at 150 degrees."""
    behind = min(dot(direction_to(head, source), facing) / _BEHIND, 1.0)
    if behind <= 0:
        return 1.0
    return 10 ** (-loss_db * behind * behind * (3 - 2 * behind) / 20)
