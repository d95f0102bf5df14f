"""The channel that each user meets, for given phases."""

import numpy as np

from beamroom.model.problem import Problem
from beamroom.numeric.compiling import numba_callable, numba_entry_point

_BLOCK = 256  # elements at a time, so that a block of every antenna stays in the first-level cache


@numba_callable
def _split(values: np.ndarray, real: np.ndarray, imaginary: np.ndarray) -> None:
    for i in range(len(values)):
        real[i] = values[i].real
        imaginary[i] = values[i].imag


@numba_callable
def _turn(hop: np.ndarray, rotation: np.ndarray, turned: np.ndarray, first: int, count: int) -> None:
    """conj(hop) * rotation, each as a real and an imaginary plane."""
    cosine = rotation[0, first:]
    sine = rotation[1, first:]
    for i in range(count):
        turned[0, i] = hop[0, i] * cosine[i] + hop[1, i] * sine[i]
    for i in range(count):
        turned[1, i] = hop[0, i] * sine[i] - hop[1, i] * cosine[i]


@numba_callable
def _sum_of_products(left: np.ndarray, right: np.ndarray, count: int) -> complex:
    real = 0.0
    imaginary = 0.0
    for i in range(count):
        real += left[0, i] * right[0, i] - left[1, i] * right[1, i]
        imaginary += left[0, i] * right[1, i] + left[1, i] * right[0, i]
    return complex(real, imaginary)


@numba_entry_point
def _reflected(irs_user: np.ndarray, bs_irs: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """The paths (K, B, N, Nt) by way of the elements. rotation: (K, 2, L), the phases' cosines and sines."""
    subbands, users, elements = irs_user.shape
    antennas = bs_irs.shape[2]
    paths = np.zeros((len(rotation), subbands, users, antennas), np.complex128)
    incoming = np.empty((antennas, 2, _BLOCK))
    outgoing = np.empty((2, _BLOCK))
    turned = np.empty((2, _BLOCK))
    for b in range(subbands):
        for first in range(0, elements, _BLOCK):
            count = min(_BLOCK, elements - first)
            for a in range(antennas):
                _split(bs_irs[b, first : first + count, a], incoming[a, 0], incoming[a, 1])
            for n in range(users):
                _split(irs_user[b, n, first : first + count], outgoing[0], outgoing[1])
                for k in range(len(rotation)):
                    _turn(outgoing, rotation[k], turned, first, count)
                    for a in range(antennas):
                        paths[k, b, n, a] += _sum_of_products(turned, incoming[a], count)
    return paths


def turn_channels(problem: Problem, phases: np.ndarray) -> np.ndarray:
    """The effective channels (5), of shape (K, B, N, Nt), for the phases (K, L) of K turns.

    H[k, b, n] = conj(direct[b, n]) + (conj(irs_user[b, n]) * exp(1j * phases[k])) @ bs_irs[b]
    """
    direct, irs_user, bs_irs = problem.hops
    rotation = np.empty((len(phases), 2, problem.elements))
    np.cos(phases, out=rotation[:, 0], dtype=float)
    np.sin(phases, out=rotation[:, 1], dtype=float)
    return direct.conj() + _reflected(np.ascontiguousarray(irs_user), np.ascontiguousarray(bs_irs), rotation)


def effective_channel(problem: Problem, phases: np.ndarray) -> np.ndarray:
    """The effective channel H of one turn, in the shape of `problem.direct`."""
    return turn_channels(problem, np.asarray(phases)[None]).reshape(problem.direct.shape)
