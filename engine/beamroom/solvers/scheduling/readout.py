"""Reading beams and phases out of the lanes of the last climb."""

import numpy as np

from beamroom.numeric.compiling import numba_entry_point
from beamroom.numeric.trigonometry import rough_angle
from beamroom.solvers.scheduling.batch import Seats, lane_of
from beamroom.solvers.scheduling.beams import GAIN, Blocks
from beamroom.solvers.scheduling.parts import Link
from beamroom.solvers.scheduling.reflection import find_field


@numba_entry_point
def beams_of(seats: Seats, blocks: Blocks, subbands: int) -> tuple[np.ndarray, np.ndarray]:
    """The beams (K, B, Nt, S + 1) for a power of 1, and whose each private one is (K, S)."""
    count = len(seats.order)
    antennas = blocks.direction.shape[1]
    streams = blocks.heard.shape[1]
    beams = np.zeros((count, subbands, antennas, streams), np.complex128)
    beam_user = np.full((count, streams - 1), -1)
    for place in range(count):
        k = seats.order[place]
        for s in range(seats.beams[place]):
            beam_user[k, s] = seats.user[seats.edges[place] + s]
        for b in range(subbands):
            base, lane = lane_of(blocks.edges, place, subbands, b)
            for s in range(seats.beams[place] + 1):
                size = np.sqrt(blocks.notes[base + s, GAIN, lane])
                for a in range(antennas):
                    parts = blocks.direction[base + s, a]
                    beams[k, b, a, s] = size * complex(parts[0, lane], parts[1, lane])
    return beams, beam_user


@numba_entry_point
def spread_phases(whole: Link, seats: Seats, blocks: Blocks) -> np.ndarray:
    """(K, L) phases for every element, from a climb on a sample of them.

    At a maximum each element lines up with the field that the gradient makes at it, and that field is known everywhere.
    """
    elements = whole.outgoing.shape[3]
    phases = np.zeros((len(seats.order), elements))
    spare = np.zeros((2, 2, elements), np.float32)
    field = spare[0]
    for place in range(len(seats.order)):
        find_field(whole, seats, blocks, place, field, spare[1])
        turn = phases[seats.order[place]]
        for i in range(elements):
            turn[i] = -rough_angle(field[0, i], field[1, i])
    return phases
