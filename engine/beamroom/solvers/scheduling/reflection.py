"""The paths by way of the panel for each turn's phases, and the gradient in those phases. Single precision."""

import numpy as np

from beamroom.numeric.compiling import numba_inner_loop
from beamroom.numeric.trigonometry import cosine_and_sine, f32
from beamroom.solvers.scheduling.batch import Seats, lane_of
from beamroom.solvers.scheduling.beams import Blocks
from beamroom.solvers.scheduling.parts import Link


@numba_inner_loop
def rotate(phases: np.ndarray, rotation: np.ndarray) -> None:
    """rotation (2, L) = exp(1j * phases)."""
    for i in range(len(phases)):
        rotation[0, i], rotation[1, i] = cosine_and_sine(f32(phases[i]) * f32(0.5 / np.pi))


@numba_inner_loop
def multiply(left: np.ndarray, right: np.ndarray, product: np.ndarray) -> None:
    for i in range(left.shape[1]):
        product[0, i] = left[0, i] * right[0, i] - left[1, i] * right[1, i]
    for i in range(left.shape[1]):
        product[1, i] = left[0, i] * right[1, i] + left[1, i] * right[0, i]


@numba_inner_loop
def sum_of_products(outgoing: np.ndarray, b: int, n: int, turned: np.ndarray) -> tuple[float, float]:
    real = f32(0)
    imag = f32(0)
    for i in range(turned.shape[1]):
        real += outgoing[b, n, 0, i] * turned[0, i] - outgoing[b, n, 1, i] * turned[1, i]
        imag += outgoing[b, n, 0, i] * turned[1, i] + outgoing[b, n, 1, i] * turned[0, i]
    return float(real), float(imag)


@numba_inner_loop
def reflect(link: Link, seats: Seats, blocks: Blocks, rotations: np.ndarray, turned: np.ndarray) -> None:
    """Fill in `blocks.paths`. rotations: (K, 2, L). turned: (2, L), to work in."""
    subbands, rank, _, _ = link.incoming.shape
    for k in range(len(rotations)):
        for b in range(subbands):
            base, lane = lane_of(blocks.edges, k, subbands, b)
            for mode in range(rank):
                multiply(link.incoming[b, mode], rotations[k], turned)
                for seat in range(seats.edges[k], seats.edges[k + 1]):
                    row = base + 1 + seat - seats.edges[k]
                    real, imag = sum_of_products(link.outgoing, b, seats.user[seat], turned)
                    blocks.paths[row, mode, 0, lane] = real
                    blocks.paths[row, mode, 1, lane] = imag


@numba_inner_loop
def find_field(link: Link, seats: Seats, blocks: Blocks, k: int, field: np.ndarray, back: np.ndarray) -> None:
    """field (2, L), for which the value changes as Re(field @ exp(1j * phases)) in turn k. back: to work in."""
    subbands, rank, _, elements = link.incoming.shape
    outgoing = link.outgoing
    incoming = link.incoming
    for i in range(elements):
        field[0, i] = 0
        field[1, i] = 0
    for b in range(subbands):
        base, lane = lane_of(blocks.edges, k, subbands, b)
        for mode in range(rank):
            for i in range(elements):
                back[0, i] = 0
                back[1, i] = 0
            for seat in range(seats.edges[k], seats.edges[k + 1]):
                row = base + 1 + seat - seats.edges[k]
                n = seats.user[seat]
                real = f32(blocks.paths_slope[row, mode, 0, lane])
                imag = f32(blocks.paths_slope[row, mode, 1, lane])
                for i in range(elements):
                    back[0, i] += real * outgoing[b, n, 0, i] + imag * outgoing[b, n, 1, i]
                    back[1, i] += real * outgoing[b, n, 1, i] - imag * outgoing[b, n, 0, i]
            for i in range(elements):
                field[0, i] += back[0, i] * incoming[b, mode, 0, i] - back[1, i] * incoming[b, mode, 1, i]
                field[1, i] += back[0, i] * incoming[b, mode, 1, i] + back[1, i] * incoming[b, mode, 0, i]
