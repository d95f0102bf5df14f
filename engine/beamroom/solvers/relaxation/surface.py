"""The path through the IRS and its adjoint: the only work in a step that grows with L.

L-sized data is float32, with real and imaginary parts as two planes along the first axis.
"""

import numpy as np

from beamroom.numeric.arrays import Array, Module, like
from beamroom.numeric.compiling import numba_callable, numba_loops_for
from beamroom.numeric.trigonometry import cosine_and_sine

_BLOCK = 1024  # elements at a time, so that a block stays in the first-level cache


def reflect(xp: Module, outgoing: Array, incoming: Array, phases: Array, unit: float) -> tuple[Array, Array]:
    """Return sum_l outgoing[n, l] exp(j phases[l]) incoming[k, l], of shape (N, Nt), and exp(j phases).

    outgoing: (2, N, L). incoming: (2, Nt, L). phases: (L,), in multiples of `unit` radians.
    """
    cosine, sine = xp.cos(unit * phases), xp.sin(unit * phases)
    turned = (outgoing[0] + 1j * outgoing[1]) * (cosine + 1j * sine)
    return turned @ (incoming[0] + 1j * incoming[1]).T, xp.stack((cosine, sine))


def element_field(xp: Module, outgoing: Array, incoming: Array, turn: Array, weights: Array) -> Array:
    """Each element's term of sum(conj(weights) * reflect(...)), of shape (2, L).

    If `weights` is the gradient with respect to the channel, minus its imaginary plane is that for the phases.
    """
    hops = incoming[0] + 1j * incoming[1]
    mixed = like(xp, weights.conj(), hops) @ hops
    field = (mixed * (outgoing[0] + 1j * outgoing[1])).sum(0) * (turn[0] + 1j * turn[1])
    return xp.stack((field.real, field.imag))


@numba_callable
def _two_sums(ar: Array, ai: Array, br: Array, bi: Array, cr: Array, ci: Array) -> tuple[complex, complex]:
    """sum(a * b) and sum(a * c). Two at once halve the loads of a."""
    b_real = b_imaginary = c_real = c_imaginary = np.float32(0)
    for i in range(len(ar)):
        b_real += ar[i] * br[i] - ai[i] * bi[i]
        b_imaginary += ar[i] * bi[i] + ai[i] * br[i]
        c_real += ar[i] * cr[i] - ai[i] * ci[i]
        c_imaginary += ar[i] * ci[i] + ai[i] * cr[i]
    return complex(b_real, b_imaginary), complex(c_real, c_imaginary)


@numba_loops_for(reflect)
def _reflect(xp: Module, outgoing: Array, incoming: Array, phases: Array, unit: float) -> tuple[Array, Array]:
    users, antennas, elements = outgoing.shape[1], incoming.shape[1], len(phases)
    turn = np.empty((2, elements), np.float32)
    cosine, sine = turn[0], turn[1]
    for i in range(elements):
        cosine[i], sine[i] = cosine_and_sine(phases[i] * np.float32(unit / (2 * np.pi)))
    paths = np.zeros((users, antennas), np.complex128)
    scratch = np.empty((2, min(elements, _BLOCK)), np.float32)
    for a in range(0, elements, _BLOCK):
        b = min(a + _BLOCK, elements)
        real, imaginary, c, s = scratch[0, : b - a], scratch[1, : b - a], turn[0, a:b], turn[1, a:b]
        for n in range(users):
            hop_real, hop_imaginary = outgoing[0, n, a:b], outgoing[1, n, a:b]
            for i in range(b - a):
                real[i] = hop_real[i] * c[i] - hop_imaginary[i] * s[i]
                imaginary[i] = hop_real[i] * s[i] + hop_imaginary[i] * c[i]
            for k in range(0, antennas, 2):
                m = min(k + 1, antennas - 1)
                first, second = _two_sums(
                    real, imaginary, incoming[0, k, a:b], incoming[1, k, a:b], incoming[0, m, a:b], incoming[1, m, a:b]
                )
                paths[n, k] += first
                paths[n, m] += second * (m - k)
    return paths, turn


@numba_loops_for(element_field)
def _element_field(xp: Module, outgoing: Array, incoming: Array, turn: Array, weights: Array) -> Array:
    users, antennas, elements = outgoing.shape[1], incoming.shape[1], turn.shape[1]
    field = np.zeros((2, elements), np.float32)
    scratch = np.empty((2, min(elements, _BLOCK)), np.float32)
    for a in range(0, elements, _BLOCK):
        b = min(a + _BLOCK, elements)
        real, imaginary = scratch[0, : b - a], scratch[1, : b - a]
        field_real, field_imaginary = field[0, a:b], field[1, a:b]
        for n in range(users):
            for i in range(b - a):
                real[i] = imaginary[i] = 0
            for k in range(0, antennas, 2):
                m = min(k + 1, antennas - 1)
                ur, ui = np.float32(weights[n, k].real), np.float32(weights[n, k].imag)
                vr, vi = np.float32(weights[n, m].real * (m - k)), np.float32(weights[n, m].imag * (m - k))
                kr, ki, mr, mi = incoming[0, k, a:b], incoming[1, k, a:b], incoming[0, m, a:b], incoming[1, m, a:b]
                for i in range(b - a):
                    real[i], imaginary[i] = (
                        real[i] + ur * kr[i] + ui * ki[i] + vr * mr[i] + vi * mi[i],
                        imaginary[i] + ur * ki[i] - ui * kr[i] + vr * mi[i] - vi * mr[i],
                    )
            _accumulate_product(field_real, field_imaginary, real, imaginary, outgoing[0, n, a:b], outgoing[1, n, a:b])
    turned = np.zeros((2, elements), np.float32)
    _accumulate_product(turned[0], turned[1], field[0], field[1], turn[0], turn[1])
    return turned


@numba_callable
def _accumulate_product(real: Array, imaginary: Array, ar: Array, ai: Array, br: Array, bi: Array) -> None:
    for i in range(len(real)):
        real[i], imaginary[i] = real[i] + ar[i] * br[i] - ai[i] * bi[i], imaginary[i] + ar[i] * bi[i] + ai[i] * br[i]
