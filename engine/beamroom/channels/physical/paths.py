"""The compiled ray sums of the physical model.

A path of length d has the phase exp(-2j pi ratio d / wavelength), at `ratio` times the carrier's frequency. Its
amplitude is taken at the carrier.
"""

import cmath
import math

import numpy as np

from beamroom.channels.physical.blockage import clearance, head_clearance
from beamroom.numeric.compiling import numba_callable, numba_entry_point
from beamroom.numeric.trigonometry import cosine_and_sine

_PATCH_M = 0.2  # a panel's blockage is worked out once for each patch of about this side
_MOST_PATCHES = 8  # along each side


@numba_callable
def fresnel(permittivity: complex, cosine: float, vertical_surface: bool) -> complex:
    """The reflection of vertical polarisation: TE on a wall, TM on the floor and the ceiling."""
    if permittivity == 1:
        return 0j
    root = cmath.sqrt(permittivity - 1 + cosine * cosine)
    near = cosine if vertical_surface else permittivity * cosine
    return (near - root) / (near + root)


@numba_callable
def _distance(a: np.ndarray, b: np.ndarray) -> float:
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2)


@numba_entry_point
def room_paths(
    scene: tuple, station: np.ndarray, antennas: np.ndarray, permittivity: np.ndarray, ratios: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The line of sight plus one reflection in each of the six surfaces, by the image method.

    Returns their sum (B, N, Nt), and amplitudes (N, 5) at the array's centre: free space, what passes obstacles and
    bodies, what passes the head, the reflections' powers added, and what passes on the clearest path.
    """
    room, boxes, ignored, heads, facing, wavelength, nearest, head_loss_db = scene
    channel = np.zeros((len(ratios), len(heads), len(antennas)), np.complex128)
    budget = np.zeros((len(heads), 5))
    image, bounce = np.empty(3), np.empty(3)
    for n in range(len(heads)):
        head, skip = heads[n], ignored[n]
        for surface in range(-1, 6):
            axis = max(surface, 0) // 2
            plane = room[axis] * (surface % 2)
            for i in range(3):
                image[i] = 2 * plane - head[i] if surface >= 0 and i == axis else head[i]
            length = max(_distance(station, image), nearest)
            spread = wavelength / (4 * math.pi * length)
            if surface < 0:
                budget[n, 0] = spread
                budget[n, 1] = clearance(station, head, boxes, skip, room, wavelength)
                budget[n, 2] = head_clearance(head, facing[n], station, head_loss_db)
                passing, reflection = budget[n, 1] * budget[n, 2], 1 + 0j
            else:
                rise = image[axis] - station[axis]
                reflection = fresnel(permittivity[surface], abs(rise) / length, axis < 2)
                if reflection == 0:
                    continue
                for i in range(3):
                    bounce[i] = station[i] + (image[i] - station[i]) * (plane - station[axis]) / rise
                passing = clearance(station, bounce, boxes, skip, room, wavelength)
                passing *= clearance(bounce, head, boxes, skip, room, wavelength)
                passing *= head_clearance(head, facing[n], bounce, head_loss_db)
                budget[n, 3] = math.hypot(budget[n, 3], spread * passing * abs(reflection))
            budget[n, 4] = max(budget[n, 4], passing)
            for k in range(len(antennas)):
                exact = _distance(antennas[k], image)
                amplitude = passing * wavelength / (4 * math.pi * max(exact, nearest))
                phase = -2 * math.pi * exact / wavelength
                for b in range(len(ratios)):
                    channel[b, n, k] += reflection * cmath.rect(amplitude, phase * ratios[b])
    return channel, budget


@numba_entry_point
def panel_hops(
    scene: tuple, frame: tuple, rows: int, columns: int, ends: np.ndarray, to_users: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The hop between each element of a panel and each of `ends` (E, 3): the users' heads, or else the antennas.

    An element of area A has the amplitude sqrt(A cos(theta) / 4 pi) / d.
    Returns the hops' lengths in wavelengths (E, L), their amplitudes (E, L), and the mean clearance (E,).
    """
    room, boxes, ignored, _, facing, wavelength, nearest, head_loss_db = scene
    centre, right, normal = frame
    pitch = wavelength / 2
    lengths, sizes = np.zeros((len(ends), rows * columns)), np.zeros((len(ends), rows * columns), np.float32)
    patch_rows = min(math.ceil(rows * pitch / _PATCH_M), _MOST_PATCHES, rows)
    patch_columns = min(math.ceil(columns * pitch / _PATCH_M), _MOST_PATCHES, columns)
    patches, passing = np.empty((patch_rows, columns), np.float32), np.zeros(len(ends))
    spot, nobody = np.empty(3), np.zeros(len(boxes), np.bool_)
    for e in range(len(ends)):
        end = ends[e]
        # The antennas stand so close together that they share one shadow.
        for row in range(patch_rows if to_users or e == 0 else 0):
            for column in range(patch_columns):
                for i in range(3):
                    spot[i] = centre[i] + right[i] * ((column + 0.5) / patch_columns - 0.5) * columns * pitch
                spot[2] -= ((row + 0.5) / patch_rows - 0.5) * rows * pitch
                clear = clearance(spot, end, boxes, ignored[e] if to_users else nobody, room, wavelength)
                clear *= head_clearance(end, facing[e], spot, head_loss_db) if to_users else 1.0
                passing[e] += clear / (patch_rows * patch_columns)
                for j in range(column * columns // patch_columns, (column + 1) * columns // patch_columns):
                    patches[row, j] = clear
        out = (end[0] - centre[0]) * normal[0] + (end[1] - centre[1]) * normal[1]
        aside = (end[0] - centre[0]) * right[0] + (end[1] - centre[1]) * right[1] + (columns - 1) / 2 * pitch
        for row in range(rows if out > 0 else 0):
            rest = out**2 + (end[2] - centre[2] + (row - (rows - 1) / 2) * pitch) ** 2
            first = row * columns
            shade, size, length = patches[row * patch_rows // rows], sizes[e, first:], lengths[e, first:]
            for j in range(columns):
                distance = math.sqrt(rest + (aside - j * pitch) ** 2)
                length[j] = distance / wavelength
                size[j] = shade[j] * pitch * math.sqrt(out / distance / (4 * math.pi)) / max(distance, nearest)
    return lengths, sizes, passing


@numba_entry_point
def write_phasors(lengths: np.ndarray, sizes: np.ndarray, ratios: np.ndarray, parts: np.ndarray) -> None:
    """Fill `parts` (B, 2 M) with the real and imaginary parts of sizes exp(2j pi ratio lengths), for M paths."""
    for b in range(len(ratios)):
        part, ratio = parts[b], ratios[b]
        for m in range(len(lengths)):
            cosine, sine = cosine_and_sine(lengths[m] * ratio)
            part[2 * m] = sizes[m] * cosine
            part[2 * m + 1] = sizes[m] * sine
