"""The paths from a station to each receiver, by the image method, and their sum.

A path of length d has the amplitude wavelength / (4 pi d), times what its surfaces and shadows leave of the field, and
the phase exp(-2j pi ratio d / wavelength) at `ratio` times the carrier's frequency. Amplitudes are the carrier's.
"""

import math
from typing import NamedTuple

import numpy as np

from beamroom.channels.physical.blockage import ALL_EDGES, NEAR_EDGES, SHARP, Workspace, lifted, passage, workspace_for
from beamroom.channels.physical.images import height_over, mirrored, place_of, wedge_margins
from beamroom.channels.physical.people import head_clearance, past_bodies
from beamroom.channels.physical.records import LIFT_M, NONE, Surfaces, normal_of, point_in
from beamroom.channels.physical.silhouettes import leg_between
from beamroom.channels.physical.slabs import (
    Vector,
    after_surface,
    coefficients,
    direction_to,
    distance_between,
    dot,
    power,
    scaled,
    stepped,
    strength,
    upright_field,
)
from beamroom.numeric.compiling import numba_entry_point, numba_inner_loop
from beamroom.numeric.trigonometry import cosine_and_sine

WEAKEST_PATH_DB = -50.0  # under the power of the paths that were found before it
_WEAKEST_PATH = 10 ** (WEAKEST_PATH_DB / 20)
NUDGE_M = (0.31e-6, 0.73e-6, 0.53e-6)  # so that no ray in a room of round numbers meets a corner or a seam exactly

# Amplitudes at the array's centre. The first three are of the straight line.
BUDGET = np.dtype([(name, float) for name in ("free_space", "unshaded", "past_head", "reflections", "clearest")])

# One reflection: the mirror's normal towards the ray, the point, the face, the incidence and the coefficients.
_BOUNCE = np.dtype(
    [("normal", float, 3), ("point", float, 3), ("face", int), ("cosine", float), ("te", complex), ("tm", complex)]
)


class Receivers(NamedTuple):
    heads: np.ndarray  # (N, 3)
    facing: np.ndarray  # (N, 3)
    bodies: np.ndarray  # (people, 3): the headsets of all who cast a shadow
    head_loss_db: float


class Waves(NamedTuple):
    wavelength_m: float
    nearest_m: float  # distances count as at least this, so that no path has gain
    diffracts: bool


@numba_inner_loop
def _vector(values: np.ndarray) -> Vector:
    return values[0], values[1], values[2]


@numba_inner_loop
def _face_at(surfaces: Surfaces, mirror: np.void, point: Vector, side: float) -> int:
    """The first of the mirror's faces that reflects at this point, on this side."""
    for f in range(mirror["first_face"], mirror["end_face"]):
        face = surfaces.faces[f]
        along = point[0] * face["along_x"] + point[1] * face["along_y"]
        if face["start"] <= along <= face["end"] and side * face["side"] >= 0:
            up = point[2] if mirror["normal_z"] == 0 else point[1] * face["along_x"] - point[0] * face["along_y"]
            if face["low"] <= up <= face["high"]:
                return f
    return NONE


@numba_inner_loop
def _unfold(surfaces: Surfaces, images: np.ndarray, image: np.void, end: Vector, bounces: np.ndarray) -> bool:
    """Find an image's bounces, from the last to the first, and say whether each of them is on a face."""
    while image["parent"] != NONE:
        mirror = surfaces.mirrors[image["mirror"]]
        end_height, image_height = height_over(mirror, end), height_over(mirror, place_of(image))
        if end_height * image_height >= 0:
            return False
        back = stepped(place_of(image), end, -1.0)
        end = stepped(end, back, end_height / (end_height - image_height))
        bounce = bounces[image["bounces"] - 1]
        bounce["face"] = _face_at(surfaces, mirror, end, end_height)
        if bounce["face"] == NONE:
            return False
        bounce["cosine"] = abs(end_height - image_height) / math.sqrt(dot(back, back))
        normal = scaled(normal_of(mirror), math.copysign(1, end_height))
        for axis in range(3):
            bounce["normal"][axis], bounce["point"][axis] = normal[axis], end[axis]
        image = images[image["parent"]]
    return True


@numba_inner_loop
def _reflect(faces: np.ndarray, bounces: np.ndarray) -> float:
    """Fill in the bounces' coefficients, and return the most amplitude that they can leave."""
    most = 1.0
    for b in range(len(bounces)):
        bounce = bounces[b]
        face = faces[bounce["face"]]
        te, tm = coefficients(face["permittivity"], face["phase_depth"], bounce["cosine"], True)
        bounce["te"], bounce["tm"] = face["reflecting"] * te, face["reflecting"] * tm
        most *= max(power(bounce["te"]), power(bounce["tm"]))
    return math.sqrt(most)


@numba_inner_loop
def _follow(
    surfaces: Surfaces,
    waves: Waves,
    start: Vector,
    bounces: np.ndarray,
    end: Vector,
    bodies: np.ndarray,
    least: float,
    workspace: Workspace,
) -> tuple[complex, float]:
    """A ray's coefficient between two upright antennas, and the amplitude that its shadows alone leave.

    Both may be given as 0 where the second is under `least`. Only a straight path is lit deep in a shadow.
    """
    edges = SHARP if not waves.diffracts else NEAR_EDGES if len(bounces) else ALL_EDGES
    arriving = direction_to(start, _vector(bounces[0]["point"]) if len(bounces) else end)
    field = upright_field(arriving)
    unshaded = 1.0
    for b in range(len(bounces) + 1):
        is_last = b == len(bounces)
        stop = end if is_last else stepped(_vector(bounces[b]["point"]), _vector(bounces[b]["normal"]), LIFT_M)
        leg = leg_between(start, stop, waves.wavelength_m)
        before = strength(field)
        field = passage(surfaces, leg, field, edges, least / unshaded, workspace)
        field = scaled(field, past_bodies(leg, bodies, end, waves.diffracts))
        unshaded *= strength(field) / before
        if not unshaded > least:
            return 0j, 0.0
        if not is_last:
            normal = _vector(bounces[b]["normal"])
            leaving = stepped(arriving, normal, -2 * dot(arriving, normal))
            field = after_surface(field, arriving, leaving, normal, bounces[b]["te"], bounces[b]["tm"])
            start, arriving = stop, leaving
    return dot(field, upright_field(arriving)), unshaded


@numba_inner_loop
def _add_path(
    channel: np.ndarray, coefficient: complex, end: Vector, antennas: np.ndarray, waves: Waves, ratios: np.ndarray
) -> None:
    """Add to one receiver's channel (Nt, 2, B), in real and imaginary parts, the path to its image at `end`."""
    for k in range(len(antennas)):
        length_m = distance_between(point_in(antennas, k), end)
        gain = coefficient * waves.wavelength_m / (4 * math.pi * max(length_m, waves.nearest_m))
        turns = -length_m / waves.wavelength_m
        for b in range(len(ratios)):
            cosine, sine = cosine_and_sine(turns * ratios[b])
            channel[k, 0, b] += gain.real * cosine - gain.imag * sine
            channel[k, 1, b] += gain.real * sine + gain.imag * cosine


@numba_entry_point
def room_paths(
    surfaces: Surfaces, images: np.ndarray, waves: Waves, receivers: Receivers, antennas: np.ndarray, ratios: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sum of the paths (N, Nt, 2, B), in real and imaginary parts, and each receiver's `BUDGET`.

    Each antenna has its own exact length, and shares the shadows and coefficients of the array's centre.
    """
    channel = np.zeros((len(receivers.heads), len(antennas), 2, len(ratios)))
    budgets = np.zeros(len(receivers.heads), BUDGET)
    workspace = workspace_for(surfaces)
    bounces = np.empty(images[-1]["bounces"], _BOUNCE)
    start = lifted(place_of(images[0]), surfaces.blockers)
    for n in range(len(receivers.heads)):
        head, facing, budget = point_in(receivers.heads, n), point_in(receivers.facing, n), budgets[n]
        end = stepped(lifted(head, surfaces.blockers), NUDGE_M, 1.0)
        straight_power = reflected_power = 0.0
        for i in range(len(images)):
            image = images[i]
            left, right = wedge_margins(image, end[0], end[1])
            if min(left, right) < 0 or not _unfold(surfaces, images, image, end, bounces):
                continue
            path = bounces[: image["bounces"]]
            past_head = head_clearance(head, facing, _vector(path[-1]["point"]) if i else start, receivers.head_loss_db)
            distance_m = max(distance_between(place_of(image), head), waves.nearest_m)
            spread = waves.wavelength_m / (4 * math.pi * distance_m)
            most = spread * past_head * _reflect(surfaces.faces, path)
            least = _WEAKEST_PATH * math.sqrt(straight_power + reflected_power) / most
            if not least < 1:
                continue
            coefficient, unshaded = _follow(surfaces, waves, start, path, end, receivers.bodies, least, workspace)
            if i == 0:
                budget["free_space"], budget["unshaded"], budget["past_head"] = spread, abs(coefficient), past_head
            if unshaded == 0:
                continue
            coefficient *= past_head
            if i == 0:
                straight_power = power(coefficient * spread)
            else:
                reflected_power += power(coefficient * spread)
            budget["clearest"] = max(budget["clearest"], unshaded * past_head)
            head_image = head
            while image["parent"] != NONE:
                head_image = mirrored(surfaces.mirrors[image["mirror"]], head_image)
                image = images[image["parent"]]
            _add_path(channel[n], coefficient, head_image, antennas, waves, ratios)
        budget["reflections"] = math.sqrt(reflected_power)
    return channel, budgets
