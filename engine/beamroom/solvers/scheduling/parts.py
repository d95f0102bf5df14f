"""The records that Python and the compiled code hand to each other.

K turns, B sub-bands, N users, Nt antennas. Channels are scaled so that the noise and the power are both 1.
Bitrates are in ladder steps.
"""

from typing import NamedTuple

import numpy as np

from beamroom.numeric.compiling import numba_callable

# What describes the beams, for each sub-band and user: logarithms of the price of leaking to them, of their beam's
# power and of their pull on the common beam, and the angle of that pull.
LEAKAGE, POWER, PULL, ANGLE = range(4)


class Link(NamedTuple):
    """H[k, b] = direct[k, b] + ((outgoing[b] * exp(1j * phases[k])) @ incoming[b].T) @ mixing[b]."""

    direct: np.ndarray  # (K or 1, B, N, Nt) complex
    outgoing: np.ndarray  # (B, N, 2, L) float32: a real and an imaginary plane
    incoming: np.ndarray  # (B, rank, 2, L) float32
    mixing: np.ndarray  # (B, rank, Nt) complex
    cap: float  # bit/s/Hz
    gap: float  # the share of the window that each further turn costs


class Demand(NamedTuple):
    """Who wants what. Tiles with the same viewers form a group, and a want is one user's wish for one group.

    Bits end in one of W + N accounts: a want's, or a user's pool, which they may spend on any tile.
    A turn's common bits go to D destinations: nowhere, a group, or under noum one user's pool.
    """

    edges: np.ndarray  # (N + 1,): user n has the wants from edges[n] to edges[n + 1]
    tiles: np.ndarray  # (W,) how many each want stands for
    destination: np.ndarray  # (W + N,): the one that feeds each account, or 0 if none does
    destination_tiles: np.ndarray  # (D,), over which its bits are spread
    per_bit: float  # the bitrate that 1 bit/s/Hz carries
    lowest: float
    highest: float
    kappa: float


class Aim(NamedTuple):
    """What a climb maximises, and the multipliers that it keeps up to date."""

    free: np.ndarray  # (N,) bool: whose quality counts
    least: np.ndarray  # (W,) the bitrate that each want must have; 0 for a user who is not served
    multiplier: np.ndarray  # (W,) of those floors
    stiffness: np.ndarray  # (N,) of their penalty
    urgency: np.ndarray  # (N,) the multipliers of max-min, which add to 1
    supply: np.ndarray  # (W + N,) the bitrate in each account; a want's is for each of its tiles
    price: np.ndarray  # (W + N,) the value of one more unit of that
    relaxed: np.ndarray  # (W + N,) the bitrate that a want gets, off the ladder; for a pool, the level that it fills to
    shortfall: np.ndarray  # (W + N,) below the floor, as the multiplier has raised it
    quality: np.ndarray  # (N,)
    tolerance: np.ndarray  # (1,) of max-min: qualities this close to the lowest matter too
    fairness: float
    utility_weight: float
    rate_weight: float
    time_price: float  # if over 0, the window has no end, and time costs this much


class Turns(NamedTuple):
    private: np.ndarray  # (K, N) bool: who has a beam of their own
    listens: np.ndarray  # (K, N) bool
    values: np.ndarray  # (K, ...): see `columns`
    balance: np.ndarray  # (K, N) the multipliers of the least rate among the listeners


class Effort(NamedTuple):
    rounds: int  # after each of which the multipliers are updated
    steps: int  # in each round
    moves_beams: bool = True
    is_pricing: bool = False  # each turn climbs by itself, at fixed prices
    firmness: float = 5.0  # of the floors
    softness: float = 0.2  # of the least rate among listeners, in bit/s/Hz
    # How far each kind of variable moves for its slope, beside the roots of the shares.
    beam_reach: float = 15.0
    angle_reach: float = 0.3  # of that
    phase_reach: float = 10.0


@numba_callable
def columns(link: Link, demand: Demand) -> tuple[int, int]:
    """Where the beams and the phases start in a turn's values.

    First come the square roots of its time for each destination (D,), then the beams (B, N + 1, 4), of which row 0 is
    the common one, and then the phases (L,).
    """
    _, subbands, users, _ = link.direct.shape
    destinations = len(demand.destination_tiles)
    return destinations, destinations + subbands * (users + 1) * 4
