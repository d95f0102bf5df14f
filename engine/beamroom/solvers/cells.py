"""Solving for several stations: each one's cell is a problem of its own, and their turns are then listed together."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beamroom.common.threads import in_order
from beamroom.model.network import Network
from beamroom.model.problem import Problem, Solution
from beamroom.model.schedule import schedule_of
from beamroom.solvers.settings import Settings

_LEAST_AIRTIME = 1e-9


class Cell(NamedTuple):
    """One station's problem, and where its users, elements and tiles are in the whole one."""

    problem: Problem
    airtime: float
    users: np.ndarray
    elements: np.ndarray
    tiles: np.ndarray


def cell_of(problem: Problem, network: Network, station: int) -> Cell:
    users, elements = network.users_of(station), network.elements_of(station)
    antennas, airtime = network.antennas[station], float(network.airtime[station])
    # Whole rows are kept, so that the tiles stay a grid, without the pictures of other stations' players.
    is_row_used = problem.requests[users].reshape(len(users), problem.tile_rows, problem.tile_columns).any((0, 2))
    is_row_used[0] |= not is_row_used.any()
    tiles = np.flatnonzero(np.repeat(is_row_used, problem.tile_columns))
    bits = problem.phase_bits[elements] if len(problem.phase_bits) > 1 else problem.phase_bits
    own = replace(
        problem,
        network=None,
        direct=problem.direct[..., :antennas].take(users, -2),
        irs_user=problem.irs_user.take(users, -2).take(elements, -1),
        bs_irs=problem.bs_irs[..., :antennas].take(elements, -2),
        requests=problem.requests[np.ix_(users, tiles)],
        tile_rows=int(is_row_used.sum()),
        phase_bits=bits if len(bits) else np.zeros(1, np.uint8),
        power_w=float(network.power_w[station]),
        window_s=problem.window_s * airtime,
        noise_margin=(problem.noise_margin * (1 + network.interference * (problem.noise_w / problem.stream_noise_w)))[
            users
        ],
    )
    return Cell(own, airtime, users, elements, tiles)


def _with_turns(problem: Problem, settings: Settings) -> Problem:
    """The same problem, in a form whose answer under noum has `common_parts`. No second turn fits."""
    if problem.turns > 1 or settings.scheme != "noum":
        return problem
    return replace(problem, turns=2, turn_gap_s=problem.window_s)


def _together(problem: Problem, settings: Settings, solved: list[tuple[Cell, Solution]]) -> Solution:
    schedules = [schedule_of(solution, cell.problem.requests) for cell, solution in solved]
    turns = max(sum(len(schedule.share) for schedule in schedules), 1)
    streams = max((schedule.beam_user.shape[1] for schedule in schedules), default=1)
    users, tiles = problem.requests.shape
    share, phases = np.zeros(turns), np.zeros((turns, problem.elements))
    beams = np.zeros((turns, problem.subbands, problem.antennas, streams + 1), complex)
    beam_user, listens = np.full((turns, streams), -1), np.zeros((turns, users), bool)
    common_share, common_parts = np.zeros((turns, tiles)), np.zeros((turns, users))
    private_share, bitrate_mbps, served = np.zeros((users, tiles)), np.zeros((users, tiles)), np.zeros(users, bool)

    first = 0
    for (cell, solution), schedule in zip(solved, schedules, strict=True):
        rows = slice(first, first + len(schedule.share))
        first = rows.stop
        *_, antennas, columns = schedule.beams.shape
        share[rows] = schedule.share * cell.airtime * schedule.takes_part.any(1)
        beams[rows, :, :antennas, :columns] = schedule.beams
        beam_user[rows, : columns - 1] = np.where(schedule.beam_user < 0, -1, cell.users[schedule.beam_user])
        listens[rows, cell.users] = schedule.listens
        phases[rows, cell.elements] = schedule.phases
        common_share[rows, cell.tiles] = schedule.common_share
        if schedule.common_parts is not None:
            common_parts[rows, cell.users] = schedule.common_parts
        private_share[np.ix_(cell.users, cell.tiles)] = solution.private_share
        bitrate_mbps[np.ix_(cell.users, cell.tiles)] = solution.bitrate_mbps
        served[cell.users] = solution.served

    solutions = [solution for _, solution in solved]
    return Solution(
        beams=beams if problem.subbands > 1 else beams[:, 0],
        phases=phases,
        common_share=common_share,
        private_share=private_share,
        bitrate_mbps=bitrate_mbps,
        served=served,
        utility=float(sum(solution.utility for solution in solutions)),
        solve_seconds=0.0,
        scheme=settings.scheme,
        irs_off=settings.phases == "off",
        turn_share=share,
        beam_user=beam_user,
        listens=listens,
        common_parts=common_parts if settings.scheme == "noum" else None,
        lifted=any(solution.lifted for solution in solutions),
        ran_on=solutions[0].ran_on if solutions else "cpu",
    )


def solve_cells(
    solve: Callable[[Problem, Settings], Solution],
    problem: Problem,
    network: Network,
    settings: Settings,
    workers: int = 1,
) -> Solution:
    """Each objective is a sum, a product or a least value over the users, so each cell can be solved alone."""
    cells = [cell_of(problem, network, station) for station in range(network.stations)]
    cells = [cell for cell in cells if len(cell.users) and cell.airtime > _LEAST_AIRTIME]
    solutions = in_order(lambda cell: solve(_with_turns(cell.problem, settings), settings), cells, workers)
    return _together(problem, settings, list(zip(cells, solutions, strict=True)))
