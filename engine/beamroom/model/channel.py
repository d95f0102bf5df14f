"""The channel that each user meets, for given phases."""

import numpy as np

from beamroom.model.problem import Problem
from beamroom.numeric.compiling import numba_entry_point, numba_inner_loop

_BLOCK = 128  # elements at a time, so that a block of every antenna stays in the first-level cache


@numba_inner_loop
def _split(values: np.ndarray, real: np.ndarray, imaginary: np.ndarray) -> None:
    for i in range(len(values)):
        real[i] = values[i].real
        imaginary[i] = values[i].imag


@numba_inner_loop
def _turn(hop: np.ndarray, rotation: np.ndarray, turned: np.ndarray, first: int, count: int) -> None:
    """conj(hop) * rotation, each as a real and an imaginary plane."""
    cosine = rotation[0, first:]
    sine = rotation[1, first:]
    for i in range(count):
        turned[0, i] = hop[0, i] * cosine[i] + hop[1, i] * sine[i]
    for i in range(count):
        turned[1, i] = hop[0, i] * sine[i] - hop[1, i] * cosine[i]


@numba_inner_loop
def _add_products(left: np.ndarray, right: np.ndarray, first: int, count: int, sums: np.ndarray) -> None:
    """Add left @ right[a] to sums[a] for four antennas at once, which loads `left` a quarter as often."""
    real_0 = real_1 = real_2 = real_3 = imag_0 = imag_1 = imag_2 = imag_3 = 0.0
    for i in range(count):
        x = left[0, i]
        y = left[1, i]
        real_0 += x * right[first, 0, i] - y * right[first, 1, i]
        imag_0 += x * right[first, 1, i] + y * right[first, 0, i]
        real_1 += x * right[first + 1, 0, i] - y * right[first + 1, 1, i]
        imag_1 += x * right[first + 1, 1, i] + y * right[first + 1, 0, i]
        real_2 += x * right[first + 2, 0, i] - y * right[first + 2, 1, i]
        imag_2 += x * right[first + 2, 1, i] + y * right[first + 2, 0, i]
        real_3 += x * right[first + 3, 0, i] - y * right[first + 3, 1, i]
        imag_3 += x * right[first + 3, 1, i] + y * right[first + 3, 0, i]
    sums[first] += complex(real_0, imag_0)
    sums[first + 1] += complex(real_1, imag_1)
    sums[first + 2] += complex(real_2, imag_2)
    sums[first + 3] += complex(real_3, imag_3)


@numba_entry_point
def _reflected(irs_user: np.ndarray, bs_irs: np.ndarray, rotation: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The paths (K, B, N, Nt) by way of the elements. rotation: (K, 2, L), the phases' cosines and sines."""
    subbands, users, elements = irs_user.shape
    antennas = bs_irs.shape[2]
    padded = (antennas + 3) // 4 * 4
    paths = np.zeros((len(rotation), subbands, users, padded), np.complex128)
    incoming = np.zeros((padded, 2, _BLOCK))
    outgoing = np.empty((2, _BLOCK))
    turned = np.empty((2, _BLOCK))
    for first in range(0, elements, _BLOCK):
        count = min(_BLOCK, elements - first)
        for b in range(subbands):
            for a in range(antennas):
                _split(bs_irs[b, first : first + count, a], incoming[a, 0], incoming[a, 1])
            for n in range(users):
                _split(irs_user[b, n, first : first + count], outgoing[0], outgoing[1])
                for k in range(len(rotation)):
                    if wanted[k, n]:
                        _turn(outgoing, rotation[k], turned, first, count)
                        for a in range(0, padded, 4):
                            _add_products(turned, incoming, a, count, paths[k, b, n])
    return paths[:, :, :, :antennas]


def turn_channels(problem: Problem, phases: np.ndarray, wanted: np.ndarray | None = None) -> np.ndarray:
    """The effective channels (5), of shape (K, B, N, Nt), for the phases (K, L) of K turns.

    H[k, b, n] = conj(direct[b, n]) + (conj(irs_user[b, n]) * exp(1j * phases[k])) @ bs_irs[b]
    wanted: (K, N) bool, if only some are read. The others are left without the panel's part.
    """
    direct, irs_user, bs_irs = problem.hops
    if not (irs_user[0, 0].any() or irs_user.any()):
        return np.repeat(direct.conj()[None].astype(complex), len(phases), 0)
    rotation = np.empty((len(phases), 2, problem.elements))
    np.cos(phases, out=rotation[:, 0], dtype=float)
    np.sin(phases, out=rotation[:, 1], dtype=float)
    wanted = np.ones((len(phases), problem.users), bool) if wanted is None else np.ascontiguousarray(wanted)
    return direct.conj() + _reflected(np.ascontiguousarray(irs_user), np.ascontiguousarray(bs_irs), rotation, wanted)


def effective_channel(problem: Problem, phases: np.ndarray) -> np.ndarray:
    """The effective channel H of one turn, in the shape of `problem.direct`."""
    return turn_channels(problem, np.asarray(phases)[None]).reshape(problem.direct.shape)
