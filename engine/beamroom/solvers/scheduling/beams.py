"""From a few numbers for each user to beams and their rates, and back for the gradient, in lanes.

A lane is one turn on one sub-band. A block is eight lanes, and has a row for the common stream and then one for each
user who takes part, those with private beams first. With A = I + sum_n leakage[n] h[n]^H h[n], user n's beam points
along A^-1 h[n]^H, and the common beam along A^-1 sum_n pull[n] h[n]^H.
"""

from typing import NamedTuple

import numpy as np

from beamroom.numeric.compiling import numba_inner_loop
from beamroom.numeric.lanes import (
    Lanes,
    complex_lanes,
    conjugate,
    exp,
    filled,
    from_parts,
    log1p,
    maximum,
    phasor,
    real_lanes,
    sqrt,
    squared_size,
    times_conjugate,
)
from beamroom.solvers.scheduling.parts import ANGLE, LEAKAGE, POWER, PULL

_LOG2_E = 1.4426950408889634
_TINY = 1e-25
_DEEPEST = 1e5  # leakage times strength: past this, single precision would lose the I in A

# The real numbers that are kept for each row.
IS_SENT, LISTENS, PRIVATE_RATE, DECODABLE, PRIVATE_SLOPE, DECODABLE_SLOPE, GAIN = range(7)
_LEAKAGE, _SLACK, _POWER, _INVERSE_NORM, _PULL_REAL, _PULL_IMAG, _COMMON, _OWN, _REST = range(7, 16)
NOTES = 16


class Blocks(NamedTuple):
    """Every array but the first three has lanes as its last axis, and a complex one has its two parts before that."""

    edges: np.ndarray  # (blocks + 1,) of their rows
    first_stream: np.ndarray  # (blocks,) 0, or 1 where no lane has a common stream
    end_stream: np.ndarray  # (blocks,)
    raw: np.ndarray  # (rows, 4)
    raw_slope: np.ndarray
    notes: np.ndarray  # (rows, NOTES)
    totals: np.ndarray  # (blocks,)
    direct: np.ndarray  # (rows, Nt)
    paths: np.ndarray  # (rows, rank), by way of the panel
    paths_slope: np.ndarray
    mixing: np.ndarray  # (blocks, rank, Nt)
    channel: np.ndarray  # (rows, Nt)
    factor: np.ndarray  # (blocks, Nt, Nt): Cholesky's, of A, with its diagonal inverted
    direction: np.ndarray  # (rows, Nt), of each stream
    heard: np.ndarray  # (rows, streams): channel times direction
    heard_slope: np.ndarray  # (most rows in a block, streams)
    adjoint: np.ndarray  # (streams, Nt)
    mixed: np.ndarray  # (2, streams, rank)


@numba_inner_loop
def _mean_over_subbands(totals: np.ndarray, turns: int, subbands: int) -> None:
    for k in range(turns):
        total = 0.0
        for j in range(k * subbands, (k + 1) * subbands):
            total += totals[j >> 3, j & 7]
        for j in range(k * subbands, (k + 1) * subbands):
            totals[j >> 3, j & 7] = total / subbands


@numba_inner_loop
def _factorise(channel: Lanes, notes: Lanes, factor: Lanes) -> None:
    antennas = len(factor)
    for a in range(antennas):
        for c in range(a + 1):
            factor[a, c] = from_parts(1.0 if a == c else 0.0, 0.0)
        for r in range(1, len(channel)):
            weighted = channel[r, a] * notes[r, _LEAKAGE]
            for c in range(a + 1):
                factor[a, c] = factor[a, c] + times_conjugate(channel[r, c], weighted)
    for c in range(antennas):
        pivot = factor[c, c].real
        for e in range(c):
            pivot = pivot - squared_size(factor[c, e])
        inverse = 1.0 / sqrt(maximum(pivot, 1.0))  # A is at least I, whatever the rounding
        factor[c, c] = from_parts(inverse, 0.0)
        for a in range(c + 1, antennas):
            entry = factor[a, c]
            for e in range(c):
                entry = entry - times_conjugate(factor[a, e], factor[c, e])
            factor[a, c] = entry * inverse


@numba_inner_loop
def _solve(factor: Lanes, vectors: Lanes, first: int, end: int) -> None:
    """Replace each of those vectors by A^-1 times it."""
    antennas = len(factor)
    for a in range(antennas):
        for s in range(first, end):
            entry = vectors[s, a]
            for c in range(a):
                entry = entry - factor[a, c] * vectors[s, c]
            vectors[s, a] = entry * factor[a, a].real
    for a in range(antennas - 1, -1, -1):
        for s in range(first, end):
            entry = vectors[s, a]
            for c in range(a + 1, antennas):
                entry = entry - times_conjugate(vectors[s, c], factor[c, a])
            vectors[s, a] = entry * factor[a, a].real


@numba_inner_loop
def _dot(left: Lanes, row: int, right: Lanes, column: int) -> Lanes:
    total = from_parts(0.0, 0.0)
    for a in range(left.shape[1]):
        total = total + left[row, a] * right[column, a]
    return total


@numba_inner_loop
def _add_panel(blocks: Blocks) -> None:
    direct = complex_lanes(blocks.direct)
    paths = complex_lanes(blocks.paths)
    mixing = complex_lanes(blocks.mixing)
    channel = complex_lanes(blocks.channel)
    for block in range(len(mixing)):
        for row in range(blocks.edges[block] + 1, blocks.edges[block + 1]):
            for a in range(channel.shape[1]):
                entry = direct[row, a]
                for mode in range(paths.shape[1]):
                    entry = entry + paths[row, mode] * mixing[block, mode, a]
                channel[row, a] = entry


@numba_inner_loop
def _share_power(blocks: Blocks, turns: int, subbands: int) -> None:
    raw = real_lanes(blocks.raw)
    notes = real_lanes(blocks.notes)
    totals = real_lanes(blocks.totals)
    for block in range(len(totals)):
        total = filled(_TINY)
        for row in range(blocks.edges[block], blocks.edges[block] + blocks.end_stream[block]):
            notes[row, _POWER] = exp(raw[row, POWER]) * notes[row, IS_SENT]
            total = total + notes[row, _POWER]
        totals[block] = total
    _mean_over_subbands(blocks.totals, turns, subbands)
    for block in range(len(totals)):
        inverse = 1.0 / totals[block]
        for row in range(blocks.edges[block], blocks.edges[block] + blocks.end_stream[block]):
            notes[row, _POWER] = notes[row, _POWER] * inverse


@numba_inner_loop
def _point(raw: Lanes, notes: Lanes, channel: Lanes, factor: Lanes, direction: Lanes, first: int, end: int) -> None:
    antennas = len(factor)
    for a in range(antennas):
        direction[0, a] = from_parts(0.0, 0.0)
    for r in range(1, len(channel)):
        strength = filled(0.0)
        for a in range(antennas):
            strength = strength + squared_size(channel[r, a])
        leakage = exp(raw[r, LEAKAGE])
        notes[r, _SLACK] = 1.0 / (1.0 + leakage * strength * (1 / _DEEPEST))
        notes[r, _LEAKAGE] = leakage * notes[r, _SLACK]
        if first == 0:
            pull = phasor(raw[r, ANGLE]) * (exp(raw[r, PULL]) * notes[r, _LEAKAGE] * notes[r, LISTENS])
            notes[r, _PULL_REAL] = pull.real
            notes[r, _PULL_IMAG] = pull.imag
            for a in range(antennas):
                direction[0, a] = direction[0, a] + times_conjugate(pull, channel[r, a])
    for s in range(1, end):
        for a in range(antennas):
            direction[s, a] = conjugate(channel[s, a])
    _factorise(channel, notes, factor)
    _solve(factor, direction, first, end)
    for s in range(first, end):
        norm = filled(_TINY)
        for a in range(antennas):
            norm = norm + squared_size(direction[s, a])
        notes[s, _INVERSE_NORM] = 1.0 / norm
        notes[s, GAIN] = notes[s, _POWER] * notes[s, _INVERSE_NORM]


@numba_inner_loop
def _hear(notes: Lanes, channel: Lanes, direction: Lanes, heard: Lanes, first: int, end: int) -> None:
    for r in range(1, len(channel)):
        common = filled(0.0)
        own = filled(0.0)
        rest = filled(1.0)
        for s in range(first, end):
            heard[r, s] = _dot(channel, r, direction, s)
            power = squared_size(heard[r, s]) * notes[s, GAIN]
            if s == 0:
                common = power
            elif s == r:
                own = power
            else:
                rest = rest + power
        notes[r, _COMMON] = common
        notes[r, _OWN] = own
        notes[r, _REST] = rest
        if first == 0:
            notes[r, DECODABLE] = log1p(common / (own + rest)) * _LOG2_E
        if r < end:
            notes[r, PRIVATE_RATE] = log1p(own / (rest + common * (1.0 - notes[r, LISTENS]))) * _LOG2_E


@numba_inner_loop
def find_rates(blocks: Blocks, turns: int, subbands: int) -> None:
    """From `raw` and `paths`, fill in PRIVATE_RATE and DECODABLE."""
    if blocks.paths.shape[1]:
        _add_panel(blocks)
    _share_power(blocks, turns, subbands)
    for block in range(len(blocks.totals)):
        rows = slice(blocks.edges[block], blocks.edges[block + 1])
        first = blocks.first_stream[block]
        end = blocks.end_stream[block]
        notes = real_lanes(blocks.notes[rows])
        channel = complex_lanes(blocks.channel[rows])
        direction = complex_lanes(blocks.direction[rows])
        _point(real_lanes(blocks.raw[rows]), notes, channel, complex_lanes(blocks.factor[block]), direction, first, end)
        _hear(notes, channel, direction, complex_lanes(blocks.heard[rows]), first, end)


@numba_inner_loop
def _hearing_slopes(notes: Lanes, heard: Lanes, heard_slope: Lanes, raw_slope: Lanes, first: int, end: int) -> None:
    """The slopes for what is heard, and for the logarithms of the powers if their sum were free."""
    for s in range(end):
        raw_slope[s, POWER] = filled(0.0)
    for r in range(1, len(notes)):
        common = notes[r, _COMMON]
        own = notes[r, _OWN]
        rest = notes[r, _REST]
        deaf = 1.0 - notes[r, LISTENS]
        noise = rest + common * deaf
        by_decoding = notes[r, DECODABLE_SLOPE] * _LOG2_E / (common + own + rest)
        by_private = notes[r, PRIVATE_SLOPE] * _LOG2_E / (own + noise)
        decoding_loss = by_decoding * common / (own + rest)
        private_loss = by_private * own / noise
        for s in range(first, end):
            if s == 0:
                slope = by_decoding - private_loss * deaf
            elif s == r:
                slope = by_private - decoding_loss
            else:
                slope = 0.0 - private_loss - decoding_loss
            slope = slope * notes[s, GAIN]
            raw_slope[s, POWER] = raw_slope[s, POWER] + slope * squared_size(heard[r, s])
            heard_slope[r, s] = heard[r, s] * (2.0 * slope)


@numba_inner_loop
def _block_slopes(blocks: Blocks, block: int, with_paths: bool) -> None:
    rows = slice(blocks.edges[block], blocks.edges[block + 1])
    first = blocks.first_stream[block]
    end = blocks.end_stream[block]
    notes = real_lanes(blocks.notes[rows])
    raw_slope = real_lanes(blocks.raw_slope[rows])
    channel = complex_lanes(blocks.channel[rows])
    direction = complex_lanes(blocks.direction[rows])
    heard = complex_lanes(blocks.heard[rows])
    paths_slope = complex_lanes(blocks.paths_slope[rows])
    heard_slope = complex_lanes(blocks.heard_slope)
    adjoint = complex_lanes(blocks.adjoint)
    mixing = complex_lanes(blocks.mixing[block])
    mixed = complex_lanes(blocks.mixed)
    modes = len(mixing) if with_paths else 0

    _hearing_slopes(notes, heard, heard_slope, raw_slope, first, end)
    for s in range(first, end):
        shrink = raw_slope[s, POWER] * notes[s, _INVERSE_NORM] * -2.0
        for a in range(channel.shape[1]):
            entry = direction[s, a] * shrink
            for r in range(1, len(channel)):
                entry = entry + times_conjugate(heard_slope[r, s], channel[r, a])
            adjoint[s, a] = entry
    _solve(complex_lanes(blocks.factor[block]), adjoint, first, end)
    for s in range(first, end):
        for mode in range(modes):
            mixed[0, s, mode] = _dot(mixing, mode, direction, s)
            mixed[1, s, mode] = _dot(mixing, mode, adjoint, s)

    for r in range(1, len(channel)):
        leakage = notes[r, _LEAKAGE]
        leakage_slope = filled(0.0)
        for mode in range(modes):
            paths_slope[r, mode] = from_parts(0.0, 0.0)
        for s in range(first, end):
            echo = _dot(channel, r, adjoint, s)
            leakage_slope = leakage_slope - times_conjugate(heard[r, s], echo).real * leakage
            source = from_parts(1.0 if s == r else 0.0, 0.0)  # this user's part in the stream's right-hand side
            if s == 0:
                source = from_parts(notes[r, _PULL_REAL], notes[r, _PULL_IMAG])
                turning = times_conjugate(echo, source)
                raw_slope[r, PULL] = turning.real
                raw_slope[r, ANGLE] = turning.imag
                leakage_slope = leakage_slope + turning.real
            for mode in range(modes):
                by_direction = times_conjugate(heard_slope[r, s] - echo * leakage, mixed[0, s, mode])
                by_adjoint = times_conjugate(source - heard[r, s] * leakage, mixed[1, s, mode])
                paths_slope[r, mode] = paths_slope[r, mode] + by_direction + by_adjoint
        raw_slope[r, LEAKAGE] = leakage_slope * notes[r, _SLACK]


@numba_inner_loop
def find_slopes(blocks: Blocks, turns: int, subbands: int, with_paths: bool) -> None:
    """From PRIVATE_SLOPE and DECODABLE_SLOPE, fill in `raw_slope`, and `paths_slope` if asked."""
    raw_slope = real_lanes(blocks.raw_slope)
    notes = real_lanes(blocks.notes)
    totals = real_lanes(blocks.totals)
    for block in range(len(totals)):
        _block_slopes(blocks, block, with_paths)
        total = filled(0.0)
        for row in range(blocks.edges[block], blocks.edges[block] + blocks.end_stream[block]):
            total = total + raw_slope[row, POWER]
        totals[block] = total
    _mean_over_subbands(blocks.totals, turns, subbands)
    for block in range(len(totals)):
        for row in range(blocks.edges[block], blocks.edges[block] + blocks.end_stream[block]):
            raw_slope[row, POWER] = raw_slope[row, POWER] - notes[row, _POWER] * totals[block]
