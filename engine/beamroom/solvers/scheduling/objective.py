"""The relaxed problem as a function of one vector, with its gradient."""

from typing import NamedTuple

import numpy as np

from beamroom.numeric.compiling import numba_entry_point, numba_inner_loop
from beamroom.solvers.scheduling import beams
from beamroom.solvers.scheduling.batch import Seats, Window, lane_of
from beamroom.solvers.scheduling.beams import Blocks
from beamroom.solvers.scheduling.delivery import deliver
from beamroom.solvers.scheduling.parts import ANGLE, LEAKAGE, POWER, PULL, Aim, Demand, Effort, Link, Turns, columns
from beamroom.solvers.scheduling.reflection import find_field, reflect, rotate
from beamroom.solvers.scheduling.window import appraise, rate_slopes, settle_rates, supply

_SMALL_SHARE = 0.2  # of an equal one: a turn with less moves as if it had this much


class Variables(NamedTuple):
    """The vector has each turn's roots, then what describes its beams, and then its phases."""

    edges: np.ndarray  # (K, 4): where those three start, and where the turn ends
    start: np.ndarray
    source: np.ndarray  # where each entry is kept in the turns' values
    where: np.ndarray  # where an entry of the beams goes in `Blocks.raw`
    reach: np.ndarray  # the inverse of each entry's expected curvature
    rotations: np.ndarray  # (K, 2, L)
    spare: np.ndarray  # (2, 2, L)


@numba_entry_point
def variables_of(
    link: Link, demand: Demand, turns: Turns, seats: Seats, window: Window, blocks: Blocks, effort: Effort
) -> Variables:
    count = len(seats.order)
    subbands = link.direct.shape[1] if effort.moves_beams else 0
    elements = link.outgoing.shape[3] if effort.moves_beams else 0
    users = turns.private.shape[1]
    beams_start, phases_start = columns(link, demand)
    most = len(window.root) + subbands * (4 * len(seats.user) + count) + count * elements
    edges = np.zeros((count, 4), np.int64)
    source = np.zeros(most, np.int64)
    where = np.zeros(most, np.int64)
    start = np.zeros(most)
    reach = np.zeros(most, np.float32)
    values = turns.values.reshape(-1)
    total = 0.0
    for k in range(count):
        total += window.share[k]
    i = 0
    for k in range(count):
        row = seats.order[k] * turns.values.shape[1]
        share = 1.0 if effort.is_pricing else max(window.share[k] / total, _SMALL_SHARE / count)
        edges[k, 0] = i
        for part in range(window.edges[k], window.edges[k] if effort.is_pricing else window.edges[k + 1]):
            source[i] = row + window.destination[part]
            start[i] = window.root[part]
            reach[i] = total
            i += 1
        edges[k, 1] = i
        for b in range(subbands):
            base, lane = lane_of(blocks.edges, k, subbands, b)
            for r in range(seats.edges[k + 1] - seats.edges[k] + 1):
                seat = seats.edges[k] + r - 1
                is_sent = blocks.notes[base + r, beams.IS_SENT, lane] > 0
                for field in (LEAKAGE, POWER, PULL, ANGLE):
                    if is_sent if field == POWER else r > 0 and (field == LEAKAGE or seats.listens[seat]):
                        user = seats.user[seat] + 1 if r else 0
                        source[i] = row + beams_start + (b * (users + 1) + user) * 4 + field
                        where[i] = ((base + r) * 4 + field) * 8 + lane
                        start[i] = values[source[i]]
                        reach[i] = (
                            effort.beam_reach * subbands / share * (effort.angle_reach if field == ANGLE else 1.0)
                        )
                        i += 1
        edges[k, 2] = i
        for element in range(elements):
            source[i] = row + phases_start + element
            start[i] = values[source[i]]
            reach[i] = effort.phase_reach * elements / share
            i += 1
        edges[k, 3] = i
    rotations = np.zeros((count, 2, elements), np.float32)
    return Variables(edges, start[:i], source[:i], where, reach[:i], rotations, np.zeros((2, 2, elements), np.float32))


@numba_inner_loop
def _take_rates(seats: Seats, blocks: Blocks, subbands: int) -> None:
    notes = blocks.notes
    for k in range(len(seats.order)):
        for seat in range(seats.edges[k], seats.edges[k + 1]):
            capacity = 0.0
            decodable = 0.0
            for b in range(subbands):
                base, lane = lane_of(blocks.edges, k, subbands, b)
                capacity += notes[base + 1 + seat - seats.edges[k], beams.PRIVATE_RATE, lane]
                decodable += notes[base + 1 + seat - seats.edges[k], beams.DECODABLE, lane]
            seats.capacity[seat] = capacity / subbands
            seats.decodable[seat] = decodable / subbands


@numba_inner_loop
def _give_slopes(seats: Seats, blocks: Blocks, subbands: int) -> None:
    notes = blocks.notes
    for k in range(len(seats.order)):
        for seat in range(seats.edges[k], seats.edges[k + 1]):
            for b in range(subbands):
                base, lane = lane_of(blocks.edges, k, subbands, b)
                row = base + 1 + seat - seats.edges[k]
                notes[row, beams.PRIVATE_SLOPE, lane] = seats.capacity_slope[seat] / subbands
                notes[row, beams.DECODABLE_SLOPE, lane] = seats.decodable_slope[seat] / subbands


@numba_inner_loop
def measure(link: Link, seats: Seats, blocks: Blocks, variables: Variables, x: np.ndarray) -> None:
    """Fill in each seat's capacity and decodable rate."""
    edges = variables.edges
    raw = blocks.raw.flat
    for k in range(len(edges)):
        for i in range(edges[k, 1], edges[k, 2]):
            raw[variables.where[i]] = x[i]
        rotate(x[edges[k, 2] : edges[k, 3]], variables.rotations[k])
    reflect(link, seats, blocks, variables.rotations, variables.spare[0])
    beams.find_rates(blocks, len(edges), link.direct.shape[1])
    _take_rates(seats, blocks, link.direct.shape[1])


@numba_inner_loop
def _beam_slopes(link: Link, seats: Seats, blocks: Blocks, variables: Variables, slope: np.ndarray) -> None:
    edges = variables.edges
    has_panel = link.outgoing.shape[3] > 0
    _give_slopes(seats, blocks, link.direct.shape[1])
    beams.find_slopes(blocks, len(edges), link.direct.shape[1], has_panel)
    raw_slope = blocks.raw_slope.flat
    field = variables.spare[0]
    for k in range(len(edges)):
        for i in range(edges[k, 1], edges[k, 2]):
            slope[i] = raw_slope[variables.where[i]]
        if has_panel:
            find_field(link, seats, blocks, k, field, variables.spare[1])
            rotation = variables.rotations[k]
            phase_slope = slope[edges[k, 2] : edges[k, 3]]
            for i in range(len(phase_slope)):
                phase_slope[i] = -(field[0, i] * rotation[1, i] + field[1, i] * rotation[0, i])


@numba_inner_loop
def evaluate(
    link: Link,
    demand: Demand,
    aim: Aim,
    seats: Seats,
    window: Window,
    blocks: Blocks,
    variables: Variables,
    effort: Effort,
    x: np.ndarray,
    value: np.ndarray,
    slope: np.ndarray,
) -> float:
    """Fill in the value (when pricing, each turn's) and its slope at `x`. Returns the price of time."""
    edges = variables.edges
    if effort.moves_beams:
        measure(link, seats, blocks, variables, x)
    settle_rates(seats, window, link.cap, effort.softness if effort.moves_beams else 0.0)
    time_price = 0.0
    if effort.is_pricing:
        appraise(seats, window, demand, aim)
        for k in range(len(edges)):
            window.share[k] = 1.0
            window.time[k] = 1.0
            value[k] = window.value[k]
    else:
        for k in range(len(edges)):
            for i in range(edges[k, 0], edges[k, 1]):
                window.root[window.edges[k] + i - edges[k, 0]] = x[i]
        taken, stretch = supply(seats, window, demand, aim, link.gap)
        value[0] = deliver(demand, aim) - aim.time_price * taken
        earned = appraise(seats, window, demand, aim)
        time_price = aim.time_price if aim.time_price else earned / taken
        for k in range(len(edges)):
            for i in range(edges[k, 0], edges[k, 1]):
                gain = window.root_slope[window.edges[k] + i - edges[k, 0]] - time_price * window.overhead[k]
                slope[i] = 2 * stretch * x[i] * gain
    if effort.moves_beams:
        rate_slopes(seats, window, demand, aim)
        _beam_slopes(link, seats, blocks, variables, slope)
    return time_price
