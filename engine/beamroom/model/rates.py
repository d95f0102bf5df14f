"""The equations of a slot, as array code that the evaluator and the solvers share.

N users, Nt antennas, L elements, I tiles. `xp` is numpy or torch, and every function also runs compiled.
"""

from beamroom.numeric.arrays import Array, Module, diagonal, off_diagonal_sum, row_sum
from beamroom.numeric.compiling import numba_callable

LN2 = 0.6931471805599453


@numba_callable
def received_parts(xp: Module, power: Array) -> tuple[Array, Array, Array]:
    """Split received power into each user's common signal, own private signal, and interference plus noise.

    power: (N, N+1), |H @ beams|^2 over the noise power. Column 0 is the common beam.
    """
    private = power[:, 1:]
    return power[:, 0], diagonal(private), off_diagonal_sum(xp, private) + 1


@numba_callable
def sinrs(common: Array, own: Array, rest: Array) -> tuple[Array, Array]:
    """Common and private SINR, (N,) each. The common stream is decoded first, and then removed (6, 10)."""
    return common / (own + rest), own / rest


@numba_callable
def rate(xp: Module, sinr: Array) -> Array:
    """log2(1 + SINR), in bit/s/Hz."""
    return xp.log1p(sinr) / LN2


@numba_callable
def utility(xp: Module, bitrates: Array, tiles: Array, kappa: float) -> tuple[Array, Array]:
    """Each user's sum_i v_i - kappa var_i(v_i) (3), of shape (N,), and its derivative for each tile.

    bitrates: (N, I), v in Mbps.
    tiles: (N, I), how many requested tiles each entry stands for.
    """
    count = row_sum(tiles)
    count = count + (count == 0)
    total = row_sum(tiles * bitrates)
    deviation = bitrates - (total / count)[:, None]
    pull = (kappa / count)[:, None] * deviation
    return total - row_sum(tiles * pull * deviation), 1 - 2 * pull
