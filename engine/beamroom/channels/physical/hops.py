"""The straight hops to and from each element of a panel."""

import math

import numpy as np

from beamroom.channels.physical.blockage import ALL_EDGES, SHARP, lifted, passage, workspace_for
from beamroom.channels.physical.people import head_clearance, past_bodies
from beamroom.channels.physical.records import LIFT_M, Surfaces, point_in
from beamroom.channels.physical.silhouettes import leg_between
from beamroom.channels.physical.slabs import dot, stepped, strength, upright_field
from beamroom.channels.physical.tracing import NUDGE_M, Receivers, Waves
from beamroom.numeric.compiling import numba_entry_point
from beamroom.numeric.trigonometry import cosine_and_sine


@numba_entry_point
def patch_shadows(
    surfaces: Surfaces, waves: Waves, receivers: Receivers, normal: np.ndarray, patches: np.ndarray
) -> np.ndarray:
    """The amplitude (N, down, across) that passes to each receiver from a panel's `patches` (down, across, 3)."""
    spots = patches.reshape(-1, 3)
    passing = np.zeros((len(receivers.heads), len(spots)))
    workspace = workspace_for(surfaces)
    edges = ALL_EDGES if waves.diffracts else SHARP
    for n in range(len(receivers.heads)):
        head = point_in(receivers.heads, n)
        end = stepped(lifted(head, surfaces.blockers), NUDGE_M, 1.0)
        for s in range(len(spots)):
            start = stepped(point_in(spots, s), normal, 2 * LIFT_M)
            leg = leg_between(start, end, waves.wavelength_m)
            passing[n, s] = strength(passage(surfaces, leg, upright_field(leg.direction), edges, 0.0, workspace))
            passing[n, s] *= past_bodies(leg, receivers.bodies, end, waves.diffracts)
            passing[n, s] *= head_clearance(head, point_in(receivers.facing, n), start, receivers.head_loss_db)
    return passing.reshape(len(passing), *patches.shape[:2])


@numba_entry_point
def panel_hops(
    waves: Waves, mount: np.ndarray, rows: int, columns: int, ends: np.ndarray, shadows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The hop between each element of a panel and each of `ends` (E, 3), with the patches' `shadows` (E, down, across).

    An element of area A has the amplitude sqrt(A cos(theta) / 4 pi) / d.
    Returns the hops' lengths in wavelengths (E, L), and their amplitudes (E, L).
    """
    centre, right, up, normal = point_in(mount, 0), point_in(mount, 1), point_in(mount, 2), point_in(mount, 3)
    wavelength, nearest = waves.wavelength_m, waves.nearest_m
    pitch = wavelength / 2
    _, down, across = shadows.shape
    lengths, sizes = np.zeros((len(ends), rows * columns)), np.zeros((len(ends), rows * columns), np.float32)
    shades = np.empty((down, columns), np.float32)
    for e in range(len(ends)):
        for row in range(down):
            for column in range(across):
                for j in range(column * columns // across, (column + 1) * columns // across):
                    shades[row, j] = shadows[e, row, column]
        offset = stepped(point_in(ends, e), centre, -1.0)
        out = dot(offset, normal)
        aside = dot(offset, right) + (columns - 1) / 2 * pitch
        for row in range(rows if out > 0 else 0):
            rest = out**2 + (dot(offset, up) + (row - (rows - 1) / 2) * pitch) ** 2
            first = row * columns
            shade, size, length = shades[row * down // rows], sizes[e, first:], lengths[e, first:]
            for j in range(columns):
                distance = math.sqrt(rest + (aside - j * pitch) ** 2)
                length[j] = distance / wavelength
                size[j] = shade[j] * pitch * math.sqrt(out / distance / (4 * math.pi)) / max(distance, nearest)
    return lengths, sizes


@numba_entry_point
def write_phasors(lengths: np.ndarray, sizes: np.ndarray, ratios: np.ndarray, parts: np.ndarray) -> None:
    """Fill `parts` (B, 2 M) with the real and imaginary parts of sizes exp(2j pi ratio lengths), for M paths."""
    for b in range(len(ratios)):
        part, ratio = parts[b], ratios[b]
        for m in range(len(lengths)):
            cosine, sine = cosine_and_sine(lengths[m] * ratio)
            part[2 * m] = sizes[m] * cosine
            part[2 * m + 1] = sizes[m] * sine
