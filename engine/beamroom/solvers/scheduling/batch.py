"""Laying turns out for a climb: in lanes for the beams, and in lists for the window."""

from typing import NamedTuple

import numpy as np

from beamroom.numeric.compiling import numba_callable, numba_entry_point, numba_inner_loop
from beamroom.numeric.lanes import LANES, lane_zeros
from beamroom.solvers.scheduling.beams import IS_SENT, LISTENS, NOTES, Blocks
from beamroom.solvers.scheduling.parts import Aim, Demand, Link, Turns

_NEARLY_DEAREST = 0.98  # of a turn's dearest destination: those that are worth this much are given a chance
_CHANCE = 0.01  # of the turn's time
_SPENT = 1e-3  # of the turn's time: a destination with less is dropped


class Seats(NamedTuple):
    """The users who take part in each turn. The turns are in `order`, so that those in a block are of like size."""

    order: np.ndarray  # (K,)
    edges: np.ndarray  # (K + 1,)
    beams: np.ndarray  # (K,): the first so many seats have private beams
    user: np.ndarray  # (seats,)
    listens: np.ndarray
    balance: np.ndarray
    weight: np.ndarray  # the slope of the common rate in each listener's own
    decodable: np.ndarray
    capacity: np.ndarray  # the private rate before the cap
    private_rate: np.ndarray
    uncapped: np.ndarray  # the slope of that in the capacity
    decodable_slope: np.ndarray  # of the value
    capacity_slope: np.ndarray


class Window(NamedTuple):
    """A part is a turn's time for one destination of common bits. A feed takes a part's bits to one account."""

    edges: np.ndarray  # (K + 1,) of the parts
    destination: np.ndarray  # (parts,)
    root: np.ndarray  # of the part's time
    root_slope: np.ndarray
    time: np.ndarray
    worth: np.ndarray  # of 1 bit/s/Hz
    feed_edges: np.ndarray  # (parts + 1,)
    account: np.ndarray  # (feeds,)
    share: np.ndarray  # (K,)
    overhead: np.ndarray  # (K,) the time that a turn takes with its gap, over its share
    softness: np.ndarray  # (K,)
    common_rate: np.ndarray  # (K,)
    uncapped: np.ndarray  # (K,) its slope in the least decodable rate
    value: np.ndarray  # (K,) of a unit of each turn's time


@numba_entry_point
def seated(turns: Turns) -> Seats:
    count, users = turns.private.shape
    size = np.zeros(count, np.int64)
    seats = 0
    for k in range(count):
        for n in range(users):
            seats += turns.private[k, n] | turns.listens[k, n]
            size[k] += 2 * turns.private[k, n] + turns.listens[k, n]
    order = np.zeros(count, np.int64)
    for k in range(count):
        place = 0
        for other in range(count):
            place += size[other] < size[k] or (size[other] == size[k] and other < k)
        order[place] = k
    edges = np.zeros(count + 1, np.int64)
    beams = np.zeros(count, np.int64)
    user = np.zeros(seats, np.int64)
    listens = np.zeros(seats, np.bool_)
    numbers = np.zeros((8, seats))
    seat = 0
    for place in range(count):
        k = order[place]
        for has_beam in (True, False):
            for n in range(users):
                if turns.private[k, n] == has_beam and (has_beam or turns.listens[k, n]):
                    user[seat] = n
                    listens[seat] = turns.listens[k, n]
                    numbers[0, seat] = turns.balance[k, n]
                    beams[place] += has_beam
                    seat += 1
        edges[place + 1] = seat
    return Seats(
        order,
        edges,
        beams,
        user,
        listens,
        numbers[0],
        numbers[1],
        numbers[2],
        numbers[3],
        numbers[4],
        numbers[5],
        numbers[6],
        numbers[7],
    )


@numba_callable
def _account_of(demand: Demand, n: int, want: int) -> int:
    """User n's accounts are their wants and then, in place of the want past their last, their pool."""
    return want if want < demand.edges[n + 1] else len(demand.tiles) + n


@numba_entry_point
def windowed(turns: Turns, seats: Seats, demand: Demand, aim: Aim, is_pricing: bool) -> Window:
    """The parts that are in use, and those that the prices favour. When pricing, only the dearest of each turn."""
    count = len(seats.order)
    destinations = len(demand.destination_tiles)
    edges = np.zeros(count + 1, np.int64)
    destination = np.zeros(count * destinations, np.int64)
    root = np.zeros(count * destinations)
    feed_edges = np.zeros(count * destinations + 1, np.int64)
    account = np.zeros(count * len(demand.destination), np.int64)
    numbers = np.zeros((6, count))
    worth = np.zeros(destinations)
    feeds = np.zeros(destinations, np.int64)
    cursor = np.zeros(destinations, np.int64)
    part = 0
    for place in range(count):
        roots = turns.values[seats.order[place]]
        share = 1e-12
        for d in range(destinations):
            share += roots[d] ** 2
            worth[d] = 0.0
            feeds[d] = 0
        numbers[0, place] = share
        for seat in range(seats.edges[place], seats.edges[place + 1]):
            n = seats.user[seat]
            for want in range(demand.edges[n], (demand.edges[n + 1] + 1) * seats.listens[seat]):
                each = _account_of(demand, n, want)
                d = demand.destination[each]
                worth[d] += (aim.price[each] + 1e-100) / demand.destination_tiles[d]
                feeds[d] += 1
        worth[0] = 0.0
        feeds[0] = 0
        dearest = 0
        for d in range(destinations):
            dearest = d if worth[d] > worth[dearest] else dearest
        for d in range(destinations):
            time = roots[d] ** 2 if feeds[d] else 0.0
            if d == dearest:
                time += roots[0] ** 2
            is_favoured = d == dearest or (worth[d] > _NEARLY_DEAREST * worth[dearest] and not is_pricing)
            cursor[d] = -1
            if is_favoured or (time > _SPENT * share and not is_pricing):
                destination[part] = d
                root[part] = np.sqrt(max(time, _CHANCE * share if is_favoured else 0.0))
                cursor[d] = feed_edges[part]
                feed_edges[part + 1] = feed_edges[part] + feeds[d]
                part += 1
        cursor[0] = -1
        edges[place + 1] = part
        for seat in range(seats.edges[place], seats.edges[place + 1]):
            n = seats.user[seat]
            for want in range(demand.edges[n], (demand.edges[n + 1] + 1) * seats.listens[seat]):
                each = _account_of(demand, n, want)
                d = demand.destination[each]
                if cursor[d] >= 0:
                    account[cursor[d]] = each
                    cursor[d] += 1
    return Window(
        edges,
        destination[:part],
        root[:part],
        np.zeros(part),
        np.zeros(part),
        np.zeros(part),
        feed_edges,
        account,
        numbers[0],
        numbers[1],
        numbers[2],
        numbers[3],
        numbers[4],
        numbers[5],
    )


@numba_inner_loop
def lane_of(edges: np.ndarray, place: int, subbands: int, b: int) -> tuple[int, int]:
    """The first row of the block that holds a turn's sub-band, and its lane."""
    item = place * subbands + b
    return edges[item >> 3], item & 7


@numba_entry_point
def in_lanes(link: Link, seats: Seats) -> Blocks:
    _, subbands, _, antennas = link.direct.shape
    count = len(seats.order)
    rank = link.mixing.shape[1]
    size = (count * subbands + LANES - 1) // LANES
    edges = np.zeros(size + 1, np.int64)
    first = np.ones(size, np.int64)
    end = np.ones(size, np.int64)
    streams = 1
    most_rows = 1
    for item in range(count * subbands):
        place = item // subbands
        block = item // LANES
        rows = seats.edges[place + 1] - seats.edges[place] + 1
        edges[block + 1] = max(edges[block + 1], edges[block] + rows)
        end[block] = max(end[block], seats.beams[place] + 1)
        streams = max(streams, end[block])
        most_rows = max(most_rows, rows)
        for seat in range(seats.edges[place], seats.edges[place + 1]):
            first[block] &= not seats.listens[seat]
    rows = edges[size]
    direct = lane_zeros((rows, antennas, 2))
    blocks = Blocks(
        edges,
        first,
        end,
        lane_zeros((rows, 4)),
        lane_zeros((rows, 4)),
        lane_zeros((rows, NOTES)),
        lane_zeros((size,)),
        direct,
        lane_zeros((rows, rank, 2)),
        lane_zeros((rows, rank, 2)),
        lane_zeros((size, rank, antennas, 2)),
        lane_zeros((rows, antennas, 2)) if rank else direct,
        lane_zeros((size, antennas, antennas, 2)),
        lane_zeros((rows, antennas, 2)),
        lane_zeros((rows, streams, 2)),
        lane_zeros((most_rows, streams, 2)),
        lane_zeros((streams, antennas, 2)),
        lane_zeros((2, streams, rank, 2)),
    )
    for item in range(count * subbands):
        place, b = divmod(item, subbands)
        block, lane = divmod(item, LANES)
        channels = link.direct[min(seats.order[place], len(link.direct) - 1), b]
        for a in range(antennas):
            for mode in range(rank):
                blocks.mixing[block, mode, a, 0, lane] = link.mixing[b, mode, a].real
                blocks.mixing[block, mode, a, 1, lane] = link.mixing[b, mode, a].imag
        for r in range(seats.edges[place + 1] - seats.edges[place]):
            seat = seats.edges[place] + r
            row = edges[block] + 1 + r
            blocks.notes[row, IS_SENT, lane] = r < seats.beams[place]
            if seats.listens[seat]:
                blocks.notes[row, LISTENS, lane] = 1.0
                blocks.notes[edges[block], IS_SENT, lane] = 1.0
            for a in range(antennas):
                direct[row, a, 0, lane] = channels[seats.user[seat], a].real
                direct[row, a, 1, lane] = channels[seats.user[seat], a].imag
    return blocks
